"""The Litestar application."""

import asyncio
import logging
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from types import FrameType
from typing import Any

from litestar import Litestar, Request, Response
from litestar.datastructures import State
from litestar.exceptions import HTTPException

from service.http import admin, disputes, docs, games, health, moves, records, stats
from service.http.reply import PROBLEM_JSON, problem_reply
from service.problems import Problem
from service.runtime import Runtime
from service.settings import Settings, load_settings

log = logging.getLogger(__name__)

ROUTES = [
    *games.ROUTES,
    *moves.ROUTES,
    *disputes.ROUTES,
    *records.ROUTES,
    *stats.ROUTES,
    *admin.ROUTES,
    *health.ROUTES,
    *docs.ROUTES,
]


def create_app(settings: Settings | None = None) -> Litestar:
    """With no settings, those in the environment: that is how `tablelog serve` hands them to its workers."""
    runtime = Runtime(settings or load_settings())

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with runtime.running(), runtime.analytics.running():
            _on_stop_signal(runtime.watchtower.close)
            yield

    return Litestar(
        ROUTES,
        state=State({"runtime": runtime}),
        lifespan=[lifespan],
        exception_handlers={Exception: _unhandled},
        openapi_config=None,  # Litestar's own cannot say that a body's type depends on the game
        logging_config=None,
    )


def _on_stop_signal(callback: Callable[[], None]) -> None:
    """uvicorn ends the lifespan only after the last response, so streams must hear of a stop sooner."""
    if threading.current_thread() is not threading.main_thread():
        return
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        uvicorns = signal.getsignal(number)

        def handle(signum: int, frame: FrameType | None, then: Any = uvicorns) -> None:
            loop.call_soon_threadsafe(callback)
            then(signum, frame)

        if callable(uvicorns):
            signal.signal(number, handle)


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
