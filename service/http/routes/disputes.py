"""Undo, votes, corrections and the referee's other commands."""

from typing import Any, cast

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromPath, JSONBody
from msgspec import Struct
from msgspec.structs import replace

from domain.match.commands import Motion, ReplaceToken
from domain.match.control import ControlCommand
from domain.match.facts import Proposed
from domain.match.views import View
from service.games.cache.games import GameCache
from service.games.commands.control import replaced_token
from service.games.commands.correction_summary import CorrectionAnswer
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.moves import PostedMove
from service.games.queries.refusals import RefusedMove, list_refusals
from service.games.queries.views import Look, read_looks
from service.http.commands import CommandAnswer, CommandRequest
from service.http.control_bodies import CONTROL_BODIES, CommandBody, ControlBody, VoteBody
from service.http.guards import API_GUARDS
from service.http.requests import GameId, StrictRequest
from service.problems import Problem
from service.store.database import Database


class Refusals(Struct):
    refusals: list[RefusedMove]


class Looks(Struct):
    looks: list[Look]


async def run_control(request: CommandRequest, command: ControlCommand, body: CommandBody) -> Response[CommandAnswer]:
    handler = body.handler(command)
    result = await request.run(handler, body)
    answer = request.answer(result)
    answer.notes = list(handler.notes)
    if isinstance(command, Motion) or any(
        isinstance(fact, Proposed) and fact.voters for fact in result.events[0].facts
    ):
        answer.proposal = answer.version
        return request.respond(answer, 202)
    if isinstance(command, ReplaceToken) and not request.dry_run:
        answer.token = replaced_token(request.caller, result, command.holder)
    return request.respond(answer)


def control_route(shape: type[ControlBody]) -> HTTPRouteHandler:
    async def handle(data: ControlBody, command: NamedDependency[CommandRequest]) -> Response[CommandAnswer]:
        return await run_control(command, data.command(command.caller), data)

    route, body = shape.route, cast(Any, JSONBody)
    handle.__name__, handle.__doc__ = route.operation_id, f"{route.summary}\n\n{route.description}"
    handle.__annotations__["data"] = body[shape]
    return post(route.path, status_code=route.statuses[0], opt={"statuses": route.statuses[1:]})(handle)


@post("/proposals/{proposal:str}/votes")
async def vote(
    proposal: FromPath[str], data: JSONBody[VoteBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Vote on a proposal

    The last vote for it carries it out, and any vote against closes it.
    """
    if not (proposal.isascii() and proposal.isdecimal() and len(proposal) <= 6 and int(proposal)):
        raise Problem(404, "proposal_not_found", "A proposal's number is the version that made it.")
    return await run_control(command, data.on(int(proposal), command.caller), data)


@post("/corrections")
async def correct(
    data: JSONBody[CorrectionBody[PostedMove]],
    command: NamedDependency[CommandRequest],
) -> Response[CorrectionAnswer[View]]:
    """Mend earlier entries of a table game

    The later moves are played again, with a mistyped card renamed, and keep their authors and times.
    If one no longer works, nothing is changed, and the refusal gives its `version`.
    """
    result = await command.run(Correction(data), data)
    answer = replace(result.report, hash=command.receipt(result), view=result.view, win_chances=result.win_chances)
    return command.respond(answer)


@get("/refusals")
async def get_refusals(
    request: StrictRequest, game_id: GameId, database: NamedDependency[Database], games: NamedDependency[GameCache]
) -> Refusals:
    """List the moves that were refused

    For the referee: the latest 100 of each seat.
    """
    return Refusals(await list_refusals(database, games, request.user, game_id))


@get("/looks")
async def get_looks(
    request: StrictRequest, game_id: GameId, database: NamedDependency[Database], games: NamedDependency[GameCache]
) -> Looks:
    """List the referee's looks at hidden cards"""
    return Looks(await read_looks(database, games, request.user, game_id))


ROUTER = Router(
    "/v1/games/{id:str}",
    route_handlers=[*map(control_route, CONTROL_BODIES), vote, correct, get_refusals, get_looks],
    guards=API_GUARDS,
    tags=["Disputes"],
)
