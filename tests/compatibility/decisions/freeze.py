"""Has 0.2.0 store what later releases decide otherwise: `python -m tests.compatibility.decisions.freeze CHECKOUT`.

CHECKOUT is a folder with that release's source. The files are never replaced.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.scorekeeper import enter, script
from tests.support.server import TABLELOG, Game, environment, ok, running_server
from tests.support.watching import eventually

HERE = Path(__file__).parent
OFFLINE_ID = "0ff11ae0-0000-4000-8000-000000000000"


def tie(app):
    result = {"game": "immunity", "players": ["Ana", "Ben"], "scores": [10, 10], "winners": [0]}
    path = f"/v1/games/{ok(app.post('/v1/results', result))['id']}"
    for points in (1, -1):
        ok(app.post(f"{path}/adjustments", {"seat": 1, "points": points, "reason": "A recount"}))
    return path


def clock(app):
    """A bystander resigns, which gives the awaited seat its time again, and only then is that seat claimed."""
    game = app.new_game(players=3, turn_s=1)
    [late] = game.view()["to_act"]
    ok(game.command(game.seats[(late + 1) % 3], "resign"))
    claimant = game.seats[(late + 2) % 3]
    eventually(lambda: game.command(claimant, "claims", seat=late).is_success, "the deadline")
    return game.path


def offline(app):
    game = script().start(app)
    enter(game, [body | {"played_at": "2026-03-01T20:00:00Z"} for body in script().bodies[:6]])
    ok(game.command(game.referee, "finish", reason="The hall closed"))
    return game.path


def erased(app):
    game = app.new_game(players=["Gone", "Ben"])
    assert app.request("DELETE", "/v1/players/Gone").is_success
    return game.created


def retries(app):
    """Requests with an idempotency key, and their answers."""
    new = {"game": "immunity", "players": ["Ana", "Ben"], "dealing": "server"}
    sent = []

    def send(path, body):
        key = f"request {len(sent)}"
        sent.append({"path": path, "body": body, "key": key, "answer": ok(app.post(path, body, key))})
        return sent[-1]["answer"]

    game = Game(app, send("/v1/games", new))
    send("/v1/games", new | {"id": OFFLINE_ID})
    seat, move = game.next_move()
    send(f"{game.path}/moves", {"seat": seat, "move": move})
    send(f"{game.path}/shares", {})
    send("/v1/players/Ana/tokens", {})
    return sent


def main(checkout):
    assert not (HERE / "0.2.0.backup").exists(), "frozen files are never replaced"
    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as data:
        url = fresh_database(cluster)
        with running_server(url, data, checkout=checkout) as server:
            app = server.admin.new_key("app")
            paths = {make.__name__: make(app) for make in (tie, clock, offline)}
            records = {name: app.get(f"{path}/record").text for name, path in paths.items()}
            frozen = {"key": app.credential, "paths": paths, "records": records}
            frozen |= {"erased": erased(app), "retries": retries(app)}
            assert server.http.get("/.well-known/jwks.json").is_success
        settings = environment(database_url=url, data_dir=data) | {"PYTHONPATH": str(checkout)}
        subprocess.run([*TABLELOG, "backup", HERE / "0.2.0.backup"], env=settings, cwd=checkout, check=True)
    (HERE / "0.2.0.json.gz").write_bytes(gzip.compress(json.dumps(frozen).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
