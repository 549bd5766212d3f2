"""Liveness, readiness and metrics."""

import asyncio
import hmac

from litestar import Response, Router, get
from litestar.di import NamedDependency
from litestar.handlers import BaseRouteHandler
from msgspec import Struct
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from projections.lake.folder import Folder
from service.access.callers import digest_of
from service.analytics.analytics import lake_folder
from service.http.guards import Connection, authenticate, bearer_credential
from service.observe.metrics import Metrics
from service.problems import Problem
from service.settings import Settings
from service.store.database import Database
from service.store.readiness import Readiness

_GAUGES = (
    "database_up",
    "projection_lag_games",
    "projection_lag_seconds",
    "webhooks_failing",
    "webhooks_disabled",
    "webhook_lag_seconds",
)
LAG_TIMEOUT_S = 3.0  # a scrape must come back while the database hangs


class Health(Struct):
    status: str


@get("/healthz")
async def liveness() -> Health:
    """Whether the process is alive"""
    return Health("alive")


@get("/readyz")
async def readiness(readiness: NamedDependency[Readiness]) -> Health:
    """Whether moves can be taken

    Not while the database is away, read-only or full, or its synchronous standby is away.
    Nor once the server has been told to stop.
    """
    if problem := await readiness.problem():
        raise problem
    return Health("ready")


async def metrics_key_or_admin(connection: Connection, handler: BaseRouteHandler) -> None:
    key, given = connection.app.state.settings.metrics_key, bearer_credential(dict(connection.scope["headers"]))
    if not (key and hmac.compare_digest(digest_of(key), digest_of(given))):
        await authenticate(connection, handler)
        connection.user.require_key(to="read the metrics")


@get("/metrics", guards=[metrics_key_or_admin], opt={"produces": ("text/plain",)})
async def metrics(
    metrics: NamedDependency[Metrics], settings: NamedDependency[Settings], database: NamedDependency[Database]
) -> Response[bytes]:
    """Prometheus metrics

    Takes an admin's key, or the setting `TABLELOG_METRICS_KEY`, which works without the database.
    """
    gauges = await _lag(database, lake_folder(settings))
    return Response(metrics.page(gauges), headers={"content-type": CONTENT_TYPE_PLAIN_0_0_4})


async def _lag(database: Database, folder: Folder) -> dict[str, float]:
    async def ask() -> dict[str, float]:
        [lake] = await database.rows("operations/lag", {"lake": folder.current(), "url": folder.url})
        [webhooks] = await database.rows("webhooks/health")
        return dict(zip(_GAUGES, (1, *lake, *webhooks), strict=True))

    asking = asyncio.ensure_future(ask())
    asking.add_done_callback(lambda task: task.cancelled() or task.exception())
    try:
        return await asyncio.wait_for(asyncio.shield(asking), LAG_TIMEOUT_S)
    except (Problem, TimeoutError):
        return {"database_up": 0}


ROUTER = Router("/", route_handlers=[liveness, readiness, metrics], tags=["Operations"])
