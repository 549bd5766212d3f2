"""What every request passes through: its id, the bound on requests at once, its count and its log line.

It wraps the whole application, because Litestar runs a middleware only once a route has been found.
"""

import logging
import re
import secrets
from collections.abc import Awaitable
from itertools import count
from time import perf_counter
from typing import Any

import msgspec
from litestar.types import ASGIApp

from domain.ids import UUID
from service.http.cors import CorsHeaders
from service.http.errors import ProblemDetails, raw_problem
from service.observe.counters import Counters
from service.observe.logs import request_id
from service.problems import overloaded
from service.settings import Settings

REFUSED_BY_PROTOCOL = "tablelog.refused"  # in the scope: the problem that was sent in place of the handler's answer
_SANE_ID = re.compile(rb"(?!.*tl[kt]_)[A-Za-z0-9._:=-]{1,64}")
_GAME_IN_PATH = re.compile(rf"/games/({UUID.pattern})(?:/|$)")

log = logging.getLogger("tablelog.requests")


class Admission:
    def __init__(self, app: ASGIApp, counters: Counters, settings: Settings, cors: CorsHeaders) -> None:
        self._app, self._counters, self._cors = app, counters, cors
        self._max_requests = settings.max_requests
        self._log_from = {"all": 0, "failed": 400, "none": 1000}[settings.log_requests]
        self._id_format = secrets.token_hex(6).encode() + b"-%x"
        self._numbers = count(1)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        started_s = perf_counter()
        for name, value in scope["headers"]:
            if name == b"x-request-id" and _SANE_ID.fullmatch(value):
                own_id = value
                break
        else:
            own_id = self._id_format % next(self._numbers)
        request_id.set(own_id)
        counters = self._counters
        status, seconds, failure = 0, 0.0, b""

        def sending(message: Any) -> Awaitable[None]:
            nonlocal status, seconds, failure
            if not status:
                status, seconds = message["status"], perf_counter() - started_s
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", own_id)]
            elif status >= 400 and not failure:
                failure = message.get("body", b"")
            return send(message)  # type: ignore[no-any-return]

        counters.in_flight += 1
        try:
            if counters.in_flight - counters.open_streams <= self._max_requests or _always_admitted(scope):
                await self._app(scope, receive, sending)
            else:
                headers, body = raw_problem(overloaded("requests"))
                headers += self._cors.for_request(dict(scope["headers"]))
                await sending({"type": "http.response.start", "status": 503, "headers": headers})
                await sending({"type": "http.response.body", "body": body})
        finally:
            counters.in_flight -= 1
            code = None
            if not 0 < status < 400:
                status, code = _failure(scope, status, failure)
                counters.refusals[code] += 1
            # The route's pattern, never the path: a path can hold a player's id, or anything at all.
            route = scope.get("path_template", "")
            counters.requests[scope["method"] if route else "", route, status].observe(seconds)
            if status >= self._log_from:
                _log(scope, route, status, code, seconds)


def _always_admitted(scope: Any) -> bool:
    """An operator must be able to see a busy server. A page whose preflight is refused never gets to read the 503."""
    return scope["path"] in ("/healthz", "/metrics") or scope["method"] == "OPTIONS"


def _failure(scope: Any, status: int, body: bytes) -> tuple[int, str]:
    if problem := scope.get(REFUSED_BY_PROTOCOL):
        return problem.status, problem.code
    if not status:
        return 500, "internal_error"
    try:
        return status, msgspec.json.decode(body, type=ProblemDetails).code
    except msgspec.DecodeError:  # a page of the console
        return status, f"http_{status}"


def _log(scope: Any, route: str, status: int, code: str | None, seconds: float) -> None:
    fields = {"method": scope["method"], "route": route, "status": status, "duration_ms": round(seconds * 1000, 2)}
    if code:
        fields["code"] = code
    if "/games/{" in route and (game := _GAME_IN_PATH.search(scope["path"])):
        fields["game"] = game[1]
    level = logging.INFO if status < 500 else logging.WARNING if status == 503 else logging.ERROR
    log.log(level, "request", extra={"fields": fields})
