from typing import Any, Generic, TypeVar

from msgspec import Struct

from service.games.commands.moves import BatchBody, MakeMove, MakeMoves, MoveBody
from service.games.commands.runner import run
from service.http.answers import ANSWERS, answer_of, committed
from service.http.call import Call, CommandQuery
from service.http.reply import Reply
from service.http.route import PerGame, route

MAX_BATCH_BYTES = 2**20
V = TypeVar("V")
_ANY_MOVE, _ANY_BATCH = MoveBody[dict[str, Any]], BatchBody[dict[str, Any]]


class BatchAnswer(Struct, Generic[V], omit_defaults=True):
    """`checked` counts the moves that were tried: a dry run stops at the server's deal or at a hidden card."""

    version: int
    hashes: list[str]
    checked: int
    view: V | None = None


_BATCH_ANSWER = PerGame(BatchAnswer, ("view",))


@route(
    "POST", "/v1/games/{id}/moves", "Playing", ANSWERS, body=PerGame(MoveBody, ("move",)), query=CommandQuery, hot=True
)
async def make_move(call: Call) -> Reply:
    """Make a move

    It is answered once it is durable. A dry run stops before chance and before anything that depends on a hidden card.
    """
    body = await call.body(_ANY_MOVE)
    terms = call.terms(body)
    done = await run(call.runtime, call.caller, call.game_id, MakeMove(body), terms)
    return committed(answer_of(done, terms), terms)


@route(
    "POST",
    "/v1/games/{id}/moves/batch",
    "Playing",
    {201: _BATCH_ANSWER, 200: _BATCH_ANSWER},
    body=PerGame(BatchBody, ("move",)),
    query=CommandQuery,
)
async def make_moves(call: Call) -> Reply:
    """Make several moves, all or none

    A refusal gives the `index` of the move that caused it.
    """
    body = await call.body(_ANY_BATCH, MAX_BATCH_BYTES)
    terms = call.terms(body)
    done = await run(call.runtime, call.caller, call.game_id, MakeMoves(body), terms)
    hashes = [] if terms.dry_run else [each.hex() for each in done.hashes]
    return committed(BatchAnswer(done.events[-1].version, hashes, len(done.events), done.view), terms)


ROUTES = [make_move, make_moves]
