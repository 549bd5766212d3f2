"""Moves, one at a time or as a batch."""

from typing import Generic, TypeVar

from litestar import Response, Router, post
from litestar.di import NamedDependency
from litestar.params import JSONBody
from msgspec import Struct

from domain.match.views import View
from service.games.commands.moves import BatchBody, MakeMove, MakeMoves, MoveBody, PostedMove
from service.games.commands.queued_moves import QueuedMoves
from service.games.queries.chances import WinChances
from service.http.commands import CommandAnswer, CommandRequest
from service.http.guards import API_GUARDS

MAX_BATCH_BYTES = 2**20
V = TypeVar("V")


class BatchAnswer(Struct, Generic[V], omit_defaults=True):
    """`checked` counts the moves that were tried: a dry run stops at the server's deal or at a hidden card.

    With `skip_stored`, `skipped` counts the moves that the game already had. They have no entry in `hashes`.
    """

    version: int
    hashes: list[str]
    checked: int
    view: V | None = None
    skipped: int | None = None
    win_chances: WinChances | None = None  # in a dry run with a waived play


# Most moves never come here: see http/fast_moves.py.
@post("/")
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
    answer = BatchAnswer(version, hashes, len(result.events), result.view, win_chances=result.win_chances)
    if data.skip_stored:  # a retry is told what its first try skipped
        answer.skipped = len(handler.skipped) if command.dry_run else len(data.moves) - len(hashes)
    return command.respond(answer)


ROUTER = Router("/v1/games/{id:str}/moves", route_handlers=[make_move, make_moves], guards=API_GUARDS, tags=["Playing"])
