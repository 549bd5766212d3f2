"""Liveness, readiness and metrics."""

import asyncio
import hmac

from msgspec import Struct
from msgspec.structs import replace
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from projections.lake.folder import Folder
from service.access.callers import digest_of
from service.app.runtime import Runtime
from service.http.call import Call
from service.http.reply import Reply, answer, problem_reply
from service.http.route import route
from service.problems import Problem

TAG = "Operations"
LAG_TIMEOUT_S = 3.0  # a scrape must come back while the database hangs


class Health(Struct):
    status: str


@route("GET", "/healthz", TAG, {200: Health}, public=True)
async def liveness(call: Call) -> Reply:
    """Whether the process is alive"""
    return answer(Health("alive"))


@route("GET", "/readyz", TAG, {200: Health}, public=True)
async def readiness(call: Call) -> Reply:
    """Whether moves can be taken

    Not while the database is away, read-only or full, nor once the server has been told to stop.
    """
    problem = await call.runtime.readiness.problem()
    return problem_reply(problem) if problem else answer(Health("ready"))


@route("GET", "/metrics", TAG, {200: ("text/plain",)}, public=True)
async def metrics(call: Call) -> Reply:
    """Prometheus metrics

    Takes an admin's key, or the setting `TABLELOG_METRICS_KEY`, which works without the database.
    """
    runtime, key = call.runtime, call.runtime.settings.metrics_key
    if not (key and hmac.compare_digest(digest_of(key), digest_of(call.credential))):
        (await runtime.authenticator.identify(call.credential)).require_key(to="read the metrics")
    return Reply(200, runtime.metrics.page(await _lag(runtime)), CONTENT_TYPE_PLAIN_0_0_4)


# It checks its caller itself, and the OpenAPI document should say that it needs one.
metrics.opt["operation"] = replace(metrics.opt["operation"], public=False)


async def _lag(runtime: Runtime) -> dict[str, float]:
    lake = Folder(runtime.settings.data_path / "lake").current()
    asking = asyncio.ensure_future(runtime.database.rows("operations/lag", {"lake": lake}))
    asking.add_done_callback(lambda task: task.cancelled() or task.exception())
    try:
        [(games, seconds)] = await asyncio.wait_for(asyncio.shield(asking), LAG_TIMEOUT_S)
    except (Problem, TimeoutError):
        return {"database_up": 0}
    return {"database_up": 1, "projection_lag_games": games, "projection_lag_seconds": seconds}


ROUTES = [liveness, readiness, metrics]
