"""A move with no query, served ahead of Litestar, whose routing and injecting cost about as much as all the rest.

It does what the guards and the route `make_move` do, with the same functions. A test holds the two to the same answers.
"""

import re
from typing import Any

import msgspec
from litestar.types import ASGIApp, Receive, Send

from domain import strict_json
from domain.ids import UUID
from service.access.authenticator import Authenticator
from service.games.commands.moves import MakeMove, MoveBody, PostedMove
from service.games.commands.runner import CommandRunner
from service.http.commands import CommandRequest
from service.http.cors import CorsHeaders
from service.http.errors import explain, raw_problem
from service.http.guards import bearer_credential
from service.http.requests import MAX_BODY_BYTES, raw_idempotency_key, read_body
from service.http.responses import ALWAYS

ROUTE = "/v1/games/{id}/moves"
_BEFORE_ID, _AFTER_ID = ROUTE.split("{id}")
_PATH = re.compile(f"{_BEFORE_ID}(?ai:{UUID.pattern}){_AFTER_ID}")
_ID = slice(len(_BEFORE_ID), -len(_AFTER_ID))
_PLAIN_HOST = re.compile(rb"[\w.:\[\]-]+")  # Litestar judges any other
_HEADERS = [
    *((name.encode(), value.encode()) for name, value in ALWAYS.items()),
    (b"content-type", b"application/json"),
]
_BODY = msgspec.json.Decoder(MoveBody[PostedMove])
_encode = msgspec.json.Encoder().encode


class FastMoves:
    def __init__(self, app: ASGIApp, authenticator: Authenticator, commands: CommandRunner, cors: CorsHeaders) -> None:
        self._app, self._authenticator, self._commands = app, authenticator, commands
        self._cors = cors

    def __call__(self, scope: Any, receive: Receive, send: Send) -> Any:
        if scope["method"] == "POST" and not scope["query_string"] and _PATH.fullmatch(scope["path"]):
            for name, value in scope["headers"]:
                if name == b"host":
                    return (self._serve if _PLAIN_HOST.fullmatch(value) else self._app)(scope, receive, send)
        return self._app(scope, receive, send)

    async def _serve(self, scope: Any, receive: Receive, send: Any) -> None:
        scope["path_template"] = ROUTE
        headers, path = dict(scope["headers"]), scope["path"]
        game_id = path[_ID].lower()
        try:
            caller = await self._authenticator.identify(bearer_credential(headers), game_id)
            caller = await self._authenticator.in_app_scope(caller, path, raw_idempotency_key(headers), game_id)
            command = CommandRequest(self._commands, caller, game_id, path, headers)
            data = strict_json.decode(await read_body(headers, receive, MAX_BODY_BYTES) or b"{}", _BODY)
            body = _encode(command.answer(await command.run(MakeMove(data), data)))
            status, sent = 201, [*_HEADERS, (b"content-length", b"%d" % len(body))]
        except Exception as error:
            problem = explain(error)
            status, (sent, body) = problem.status, raw_problem(problem)
        if b"origin" in headers:
            sent = [*sent, *self._cors.for_request(headers)]
        await send({"type": "http.response.start", "status": status, "headers": sent})
        await send({"type": "http.response.body", "body": body})
