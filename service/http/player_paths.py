"""A player's id in a path. It may hold slashes, and Litestar would decode `%2F` before it looks for the route."""

import re
from typing import Any
from urllib.parse import quote, unquote

from litestar.types import ASGIApp, Receive, Send

_PLAYERS = "/v1/players/"
# All that comes before the name of one of a player's own routes is the id, so an erasure needs no escaped slash.
_PARTS = re.compile(r"(.*?)(/(?:merge|tokens|tokens/[^/]+)/?)?", re.DOTALL)
_EXPORT = re.compile(r"(.+)(/export/?)", re.DOTALL)


class PlayerPaths:
    """Makes the id one escaped segment. The guard `check_path` unescapes it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    def __call__(self, scope: Any, receive: Receive, send: Send) -> Any:
        if scope["path"].startswith(_PLAYERS):
            rest = scope["raw_path"].decode("latin-1").partition("/players/")[2]
            parts = (scope["method"] in ("GET", "HEAD", "OPTIONS") and _EXPORT.fullmatch(rest)) or _PARTS.fullmatch(
                rest
            )
            assert parts is not None
            scope["path"] = _PLAYERS + quote(unquote(parts[1]), safe="") + unquote(parts[2] or "")
        return self._app(scope, receive, send)
