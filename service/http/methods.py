"""HEAD for every GET, and a true `Allow`.

Litestar has no HEAD unless each route declares it, and its OPTIONS lists only a path's first handler.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from litestar import Litestar
from litestar.routes import HTTPRoute
from litestar.types import ASGIApp, Receive, Scope, Send


class HeadAndAllow:
    def __init__(self, app: Litestar) -> None:
        self._app: ASGIApp = app.asgi_handler
        self._methods: defaultdict[str, set[str]] = defaultdict(set)
        for route in app.routes:
            if isinstance(route, HTTPRoute):
                self._methods[route.path_format] |= route.methods

    def __call__(self, scope: Any, receive: Receive, send: Send) -> Any:
        if scope["method"] == "HEAD":
            return self._head(scope, receive, send)
        return self._app(scope, receive, self._with_allow(scope, send) if scope["method"] == "OPTIONS" else send)

    async def _head(self, scope: Any, receive: Receive, send: Send) -> None:
        """The answer is ended after its headers, so a stream stops as if its reader had left."""

        async def headers_only(message: Any) -> None:
            if message["type"] == "http.response.start":
                await send(message)
                await send({"type": "http.response.body", "body": b"", "more_body": False})

        as_get = scope | {"method": "GET"}  # a copy: the server reads the method again when it sends
        try:
            await self._app(as_get, receive, headers_only)
        finally:
            scope["path_template"] = as_get.get("path_template", "")

    def _with_allow(self, scope: Scope, send: Send) -> Send:
        async def sending(message: Any) -> None:
            if message["type"] == "http.response.start" and (
                methods := self._methods.get(scope.get("path_template", ""))
            ):
                others = [header for header in message["headers"] if header[0] != b"allow"]
                message["headers"] = [*others, (b"allow", allow_header(methods).encode())]
            await send(message)

        return sending


def allow_header(methods: Iterable[str]) -> str:
    allowed = set(methods)
    return ", ".join(sorted(allowed | {"HEAD"} if "GET" in allowed else allowed))
