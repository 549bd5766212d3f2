"""The servers that the product is compared with. `python -m` runs the one that it names."""

import sys

from litestar import Litestar, post

from service.app.lifetime import tune_garbage_collector
from service.cli.serve import listening, run_server
from service.settings import load_settings
from service.store.migrate import migrate

APPS = {
    "empty": "tests.benchmarks.speed.baselines:empty_app",
    "eventsourcing": "tests.benchmarks.speed.on_eventsourcing:create_app",
}


@post("/v1/games/{game_id:str}/moves")
async def do_nothing() -> dict[str, bool]:
    return {"ok": True}


def empty_app():
    return Litestar([do_nothing], on_startup=[tune_garbage_collector], openapi_config=None, logging_config=None)


if __name__ == "__main__":
    settings = load_settings()
    migrate(settings.database_url)  # `run_server`, which gives every side the same options, expects the schema
    with listening(settings) as listener:
        run_server(settings, listener, APPS[sys.argv[1]])
