"""The Litestar application."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from litestar import Litestar
from litestar.datastructures import State
from litestar.di import Provide

from service.app.lifetime import in_background, on_stop_signal, stop_with_parent, tune_garbage_collector
from service.app.runtime import Runtime
from service.club.results.pending import keep_storing_pending
from service.http import routes as api
from service.http.acknowledging import confirm_writes
from service.http.admission import Admission
from service.http.commands import provide_command
from service.http.cors import CorsHeaders, cors_config
from service.http.errors import handle_error
from service.http.fast_moves import FastMoves
from service.http.methods import HeadAndAllow
from service.http.player_paths import PlayerPaths
from service.http.protocol import BoundedProtocol
from service.http.requests import MAX_BODY_BYTES, StrictRequest, provide_params
from service.http.responses import ALWAYS
from service.settings import Settings, load_settings
from service.web import pages as console
from service.web.templating import TEMPLATE_CONFIG

log = logging.getLogger(__name__)


def create_app(settings: Settings | None = None) -> Litestar:
    """With no settings, those in the environment: that is how `tablelog serve` hands them to its workers."""
    runtime = Runtime(settings or load_settings())
    parts = vars(runtime)

    def stopping() -> None:
        runtime.readiness.stopping = True
        runtime.notifier.close()

    @asynccontextmanager
    async def serving(app: Litestar) -> AsyncIterator[None]:
        on_stop_signal(stopping)
        stop_with_parent()
        tune_garbage_collector()
        log.info("Serving.")
        try:
            async with in_background(runtime.metrics.keep_publishing()):
                yield
        finally:
            log.info("Stopped.")

    @asynccontextmanager
    async def running(app: Litestar) -> AsyncIterator[None]:
        async with (
            runtime.running(),
            runtime.analytics.running(),
            runtime.bots.playing(),
            runtime.webhook_sender.running(),
            in_background(runtime.reviews_ahead.run()),
            in_background(keep_storing_pending(runtime.database)),
        ):
            yield

    app = Litestar(
        [*api.ROUTERS, *console.ROUTERS],
        dependencies={name: _provide(part) for name, part in parts.items()}
        | {"params": Provide(provide_params), "command": Provide(provide_command)},
        state=State(parts),  # for guards and middleware, which get no dependencies
        lifespan=[_logged, running, serving],
        middleware=[confirm_writes],
        request_class=StrictRequest,
        request_max_body_size=MAX_BODY_BYTES,
        response_headers=ALWAYS,
        exception_handlers={Exception: handle_error},
        openapi_config=None,  # Litestar's own cannot say that a body's type depends on the game
        logging_config=None,
        template_config=TEMPLATE_CONFIG,
        cors_config=cors_config(runtime.settings.origins),
    )
    cors = CorsHeaders(app.cors_config)
    routes = FastMoves(PlayerPaths(HeadAndAllow(app)), runtime.authenticator, runtime.commands, cors)
    app.asgi_handler = Admission(routes, runtime.counters, runtime.settings, cors)
    BoundedProtocol.timeout_s, BoundedProtocol.cors = runtime.settings.request_timeout_s, cors
    return app


def _provide(part: object) -> Provide:
    def provide() -> Any:
        return part

    return Provide(provide, sync_to_thread=False)


@asynccontextmanager
async def _logged(app: Litestar) -> AsyncIterator[None]:
    try:
        yield
    except Exception:
        log.exception("The server failed to start or to stop.")
        raise
