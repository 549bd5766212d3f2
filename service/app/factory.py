"""The Litestar application."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

from litestar import Litestar, Request, Response
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.exceptions import HTTPException

from service.app.lifetime import on_stop_signal, stop_with_parent, tune_garbage_collector
from service.app.runtime import Runtime
from service.games.commands.bots import Bots
from service.http import admin, card_sets, disputes, docs, games, health, moves, records, stats
from service.http.admission import Admission
from service.http.protocol import BoundedProtocol
from service.http.reply import PROBLEM_JSON, problem_reply
from service.problems import Problem
from service.settings import Settings, load_settings
from service.web import routes as console

log = logging.getLogger(__name__)

ROUTES = [
    *games.ROUTES,
    *moves.ROUTES,
    *disputes.ROUTES,
    *records.ROUTES,
    *card_sets.ROUTES,
    *stats.ROUTES,
    *admin.ROUTES,
    *health.ROUTES,
    *docs.ROUTES,
    *console.ROUTES,
]


def create_app(settings: Settings | None = None) -> Litestar:
    """With no settings, those in the environment: that is how `tablelog serve` hands them to its workers."""
    runtime = Runtime(settings or load_settings())

    def stopping() -> None:
        runtime.readiness.stopping = True
        runtime.notifier.close()

    @asynccontextmanager
    async def serving(app: Litestar) -> AsyncIterator[None]:
        on_stop_signal(stopping)
        stop_with_parent()
        publishing = asyncio.create_task(runtime.metrics.keep_publishing())
        tune_garbage_collector()
        log.info("Serving.")
        try:
            yield
        finally:
            publishing.cancel()
            await asyncio.wait([publishing])
            log.info("Stopped.")

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with runtime.running(), runtime.analytics.running(), Bots(runtime).playing():
            yield

    app = Litestar(
        ROUTES,
        state=State({"runtime": runtime}),
        lifespan=[_logged, lifespan, serving],
        exception_handlers={Exception: _unhandled},
        openapi_config=None,  # Litestar's own cannot say that a body's type depends on the game
        logging_config=None,
        cors_config=_cors(runtime.settings.origins),
    )
    app.asgi_handler = Admission(app.asgi_handler, runtime)
    BoundedProtocol.timeout_s = runtime.settings.request_timeout_s
    return app


@asynccontextmanager
async def _logged(app: Litestar) -> AsyncIterator[None]:
    try:
        yield
    except Exception:
        log.exception("The server failed to start or to stop.")
        raise


def _cors(origins: list[str]) -> CORSConfig | None:
    """Never with cookies: another site's page must bring a token of its own, and cannot ride on the console's."""
    if not origins:
        return None
    return CORSConfig(
        allow_origins=origins,
        allow_methods=["GET", "POST", "PUT", "DELETE"],
        allow_headers=["Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID", "Prefer", "X-Request-Id"],
        expose_headers=["Content-Disposition", "Location", "Retry-After", "X-Request-Id"],
    )


def _unhandled(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    headers = {}
    if isinstance(error, HTTPException) and error.status_code < 500:
        status = HTTPStatus(error.status_code)
        detail = "There is no such route. /docs lists them." if status == 404 else f"{error.detail}."
        problem, headers = Problem(status, status.name.lower(), detail), error.headers or {}
    else:
        log.error("Unhandled error", exc_info=error)
        problem = Problem(500, "internal_error", "The server failed. Its log has the cause.")
    return Response(problem_reply(problem).body, status_code=problem.status, media_type=PROBLEM_JSON, headers=headers)
