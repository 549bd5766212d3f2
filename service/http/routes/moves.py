"""Moves, one at a time or as a batch."""

from typing import Any, Generic, TypeVar

import msgspec
from litestar import Response, Router, post
from litestar.di import NamedDependency
from litestar.params import JSONBody
from litestar.types import ASGIApp, Receive, Send
from msgspec import Struct

from domain.match.views import View
from service.games.commands.moves import BatchBody, MakeMove, MakeMoves, MoveBody, PostedMove
from service.games.commands.queued_moves import QueuedMoves
from service.http.commands import CommandAnswer, CommandRequest
from service.http.guards import API_GUARDS, bearer_credential, read_game_id
from service.http.requests import MAX_BODY_BYTES, decode_json, read_body
from service.http.responses import ALWAYS

MAX_BATCH_BYTES = 2**20
V = TypeVar("V")

_MOVE_BODY = MoveBody[PostedMove]
_HEADERS = [
    *((name.encode(), value.encode()) for name, value in ALWAYS.items()),
    (b"content-type", b"application/json"),
]
_encode = msgspec.json.Encoder().encode


class BatchAnswer(Struct, Generic[V], omit_defaults=True):
    """`checked` counts the moves that were tried: a dry run stops at the server's deal or at a hidden card.

    With `skip_stored`, `skipped` counts the moves that the game already had. They have no entry in `hashes`.
    """

    version: int
    hashes: list[str]
    checked: int
    view: V | None = None
    skipped: int | None = None


def fast_path(app: ASGIApp) -> ASGIApp:
    """Does for a move with no query what the guards and `make_move` do, with the same functions.

    Litestar's building and injecting of arguments costs about as much as all the rest of a move.
    """

    async def serve(scope: Any, receive: Receive, send: Send) -> None:
        if scope["query_string"]:
            return await app(scope, receive, send)
        headers, asked = dict(scope["headers"]), scope["path_params"]["id"]
        parts = scope["litestar_app"].state
        caller = await parts["authenticator"].identify(bearer_credential(headers), asked)
        command = CommandRequest(parts["commands"], caller, read_game_id(asked), scope["path"], headers)
        data = decode_json(await read_body(headers, receive, MAX_BODY_BYTES), _MOVE_BODY)
        body = _encode(command.answer(await command.run(MakeMove(data), data)))
        sent = [*_HEADERS, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 201, "headers": sent})
        await send({"type": "http.response.body", "body": body, "more_body": False})

    return serve


@post("/", middleware=[fast_path])
async def make_move(
    data: JSONBody[MoveBody[PostedMove]], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Make a move

    It is answered once it is durable. A dry run stops before chance and before anything that depends on a hidden card.
    """
    return command.respond(command.answer(await command.run(MakeMove(data), data)))


@post("/batch", request_max_body_size=MAX_BATCH_BYTES)
async def make_moves(
    data: JSONBody[BatchBody[PostedMove]], command: NamedDependency[CommandRequest]
) -> Response[BatchAnswer[View]]:
    """Make several moves, all or none

    A refusal gives the `index` of the move that caused it.
    """
    handler = QueuedMoves(data) if data.skip_stored else MakeMoves(data)
    result = await command.run(handler, data)
    hashes = [] if command.dry_run else [each.hex() for each in result.hashes]
    version = result.events[-1].version if result.events else result.game.match.version
    answer = BatchAnswer(version, hashes, len(result.events), result.view)
    if data.skip_stored:  # a retry is told what its first try skipped
        answer.skipped = len(handler.skipped) if command.dry_run else len(data.moves) - len(hashes)
    return command.respond(answer)


ROUTER = Router("/v1/games/{id:str}/moves", route_handlers=[make_move, make_moves], guards=API_GUARDS, tags=["Playing"])
