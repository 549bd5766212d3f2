"""Undo, votes, corrections and the referee's other commands."""

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from domain.match.commands import ControlCommand, Motion, ReplaceToken
from domain.match.facts import Proposed
from domain.match.views import View
from service.games.cache.games import GameCache
from service.games.commands import control
from service.games.commands.correction_summary import CorrectionAnswer, summarise_correction
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.moves import PostedMove
from service.games.queries.refusals import RefusedMove, list_refusals
from service.games.queries.views import Look, read_looks
from service.http.commands import CommandAnswer, CommandRequest
from service.http.guards import API_GUARDS
from service.http.requests import GameId, StrictRequest
from service.problems import Problem
from service.store.database import Database


class Refusals(Struct):
    refusals: list[RefusedMove]


class Looks(Struct):
    looks: list[Look]


async def run_control(
    request: CommandRequest, command: ControlCommand, body: control.CommandBody
) -> Response[CommandAnswer]:
    result = await request.run(control.ControlHandler(command, body), body)
    answer = request.answer(result)
    if isinstance(command, Motion) or any(
        isinstance(fact, Proposed) and fact.voters for fact in result.events[0].facts
    ):
        answer.proposal = answer.version
        return request.respond(answer, 202)
    if isinstance(command, ReplaceToken) and not request.dry_run:
        answer.token = control.replaced_token(request.caller, result, command.holder)
    return request.respond(answer)


@post("/undo", opt={"statuses": [202]})
async def undo(data: JSONBody[control.UndoBody], command: NamedDependency[CommandRequest]) -> Response[CommandAnswer]:
    """Undo to a version, or propose to"""
    return await run_control(command, data.command(command.caller), data)


@post("/pause")
async def pause(data: JSONBody[control.PauseBody], command: NamedDependency[CommandRequest]) -> Response[CommandAnswer]:
    """Pause a game"""
    return await run_control(command, data.command(command.caller), data)


@post("/resume")
async def resume(
    data: JSONBody[control.ResumeBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Resume a paused game"""
    return await run_control(command, data.command(command.caller), data)


@post("/rulings")
async def give_ruling(
    data: JSONBody[control.RulingBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Attach a ruling to a version"""
    return await run_control(command, data.command(command.caller), data)


@post("/adjustments")
async def adjust_score(
    data: JSONBody[control.AdjustmentBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Adjust a seat's score"""
    return await run_control(command, data.command(command.caller), data)


@post("/abandon")
async def abandon(
    data: JSONBody[control.AbandonBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Abandon a game"""
    return await run_control(command, data.command(command.caller), data)


@post("/finish")
async def call_time(
    data: JSONBody[control.FinishBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Call time

    The round in play is scored as it lies, and the standing decides.
    """
    return await run_control(command, data.command(command.caller), data)


@post("/forfeits", opt={"statuses": [202]})
async def forfeit(
    data: JSONBody[control.ForfeitBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Put an absent seat out of the game

    There is no vote, unless the game's rules want the players' consent. Then it is a proposal to the seats that are
    present, and a further forfeit joins it.
    """
    return await run_control(command, data.command(command.caller), data)


@post("/claims")
async def claim_forfeit(
    data: JSONBody[control.ClaimBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Claim that a seat has run out of time

    Once the view's `deadline` has passed by the server's clock, that seat forfeits. Before then it is `not_overdue`.
    """
    return await run_control(command, data.command(command.caller), data)


@post("/void")
async def void_game(
    data: JSONBody[control.VoidBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Declare a game void

    In play or over, it then counts nowhere, and its `status` is `abandoned`. An undo takes that back.
    """
    return await run_control(command, data.command(command.caller), data)


@post("/resign")
async def resign(
    data: JSONBody[control.ResignBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Leave a game"""
    return await run_control(command, data.command(command.caller), data)


@post("/removals", status_code=202)
async def propose_removal(
    data: JSONBody[control.RemovalBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Propose to remove a seat"""
    return await run_control(command, data.command(command.caller), data)


@post("/house-rules", status_code=202)
async def propose_house_rules(
    data: JSONBody[control.HouseRulesBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Propose house rules"""
    return await run_control(command, data.command(command.caller), data)


@post("/tokens")
async def replace_token(
    data: JSONBody[control.TokenBody], command: NamedDependency[CommandRequest]
) -> Response[CommandAnswer]:
    """Replace a leaked token"""
    return await run_control(command, data.command(command.caller), data)


@post("/proposals/{proposal:str}/votes")
async def vote(
    proposal: FromPath[str], data: JSONBody[control.VoteBody], command: NamedDependency[CommandRequest]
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
    return command.respond(summarise_correction(result, command.receipt(result)))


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
    route_handlers=[
        undo,
        pause,
        resume,
        give_ruling,
        adjust_score,
        abandon,
        call_time,
        forfeit,
        claim_forfeit,
        void_game,
        resign,
        propose_removal,
        propose_house_rules,
        replace_token,
        vote,
        correct,
        get_refusals,
        get_looks,
    ],
    guards=API_GUARDS,
    tags=["Disputes"],
)
