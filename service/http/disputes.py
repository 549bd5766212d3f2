"""Undo, votes, corrections and the referee's other commands."""

from typing import Any, Generic, TypeVar

from litestar.handlers import HTTPRouteHandler
from msgspec import Struct

from domain.match import commands
from domain.match.match import replay
from service.games.commands import control
from service.games.commands.control import CommandBody, GiveCommand, VoteBody
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.runner import run
from service.games.queries.refusals import RefusedMove, list_refusals
from service.http.answers import ANSWER, ANSWERS, answer_of, committed
from service.http.call import Call, CommandQuery
from service.http.reply import Reply, answer
from service.http.route import PerGame, route
from service.problems import Problem, after_commit

TAG = "Disputes"
V = TypeVar("V")


class Refusals(Struct):
    refusals: list[RefusedMove]


class CorrectionAnswer(Struct, Generic[V], omit_defaults=True):
    """`changed` lists the old versions whose moves now read differently: the replaced and the renamed."""

    version: int
    hash: str | None
    replayed: int
    changed: list[int]
    scores_before: list[int]
    scores: list[int]
    score_change: list[int]
    standing_before: list[int]  # with the round in play counted as if it ended now
    standing: list[int]
    view: V | None = None


async def _give(call: Call, command: commands.ControlCommand, body: CommandBody) -> Reply:
    terms = call.terms(body)
    done = await run(call.runtime, call.caller, call.game_id, GiveCommand(command, body), terms)
    given = answer_of(done, terms)
    if isinstance(command, commands.Motion):
        given.proposal = given.version
        return committed(given, terms, 202)
    if isinstance(command, commands.ReplaceToken) and not terms.dry_run:
        given.token = control.replaced_token(call.caller, done, command.holder)
    return committed(given, terms)


def _command(path: str, name: str, shape: type[CommandBody], doc: str, *statuses: int) -> HTTPRouteHandler:
    async def handler(call: Call) -> Reply:
        body = await call.body(shape)
        return await _give(call, body.command(call.caller), body)

    handler.__name__, handler.__doc__ = name, doc
    replies = dict.fromkeys((*(statuses or (201,)), 200), ANSWER)
    return route("POST", f"/v1/games/{{id}}/{path}", TAG, replies, body=shape, query=CommandQuery)(handler)


@route("POST", "/v1/games/{id}/proposals/{proposal}/votes", TAG, ANSWERS, body=VoteBody, query=CommandQuery)
async def vote(call: Call) -> Reply:
    """Vote on a proposal

    The last vote for it carries it out, and any vote against closes it.
    """
    number = call.path("proposal")
    if not (number.isascii() and number.isdecimal() and len(number) <= 6 and int(number)):
        raise Problem(404, "proposal_not_found", "A proposal's number is the version that made it.")
    body = await call.body(VoteBody)
    return await _give(call, commands.Vote(int(number), body.accept), body)


_CORRECTED = PerGame(CorrectionAnswer, ("view",))


@route(
    "POST",
    "/v1/games/{id}/corrections",
    TAG,
    {201: _CORRECTED, 200: _CORRECTED},
    body=PerGame(CorrectionBody, ("move",)),
    query=CommandQuery,
)
async def correct(call: Call) -> Reply:
    """Mend earlier entries of a table game

    The later moves are played again, with a mistyped card renamed, and keep their authors and times.
    If one no longer works, nothing is changed, and the refusal gives its `version`.
    """
    body = await call.body(CorrectionBody[dict[str, Any]])
    terms = call.terms(body)
    done = await run(call.runtime, call.caller, call.game_id, Correction(body), terms)
    rules, events = done.game.match.rules, done.events
    with after_commit():
        history = await call.runtime.games.history(call.game_id, rules, events[0].version - 1)
    before, after = replay(rules, history).state, replay(rules, [*history, *events]).state
    old, new = before.totals(rules.seats), after.totals(rules.seats)
    replays = [(event.replays, event.move) for event in events if event.replays and event.type == "move"]
    corrected = CorrectionAnswer(
        events[-1].version,
        None if terms.dry_run else done.hashes[-1].hex(),
        len(replays),
        [version for version, move in replays if move != history[version - 1].move],
        old,
        new,
        [now - then for then, now in zip(old, new, strict=True)],
        rules.standing(before),
        rules.standing(after),
        done.view,
    )
    return committed(corrected, terms)


@route("GET", "/v1/games/{id}/refusals", TAG, {200: Refusals})
async def get_refusals(call: Call) -> Reply:
    """List the moves that were refused

    For the referee: the latest 100 of each seat.
    """
    return answer(Refusals(await list_refusals(call.runtime, call.caller, call.game_id)))


ROUTES = [
    _command("undo", "undo", control.UndoBody, "Undo to a version, or propose to", 201, 202),
    vote,
    correct,
    _command("pause", "pause", control.PauseBody, "Pause a game"),
    _command("resume", "resume", control.ResumeBody, "Resume a paused game"),
    _command("rulings", "give_ruling", control.RulingBody, "Attach a ruling to a version"),
    _command("adjustments", "adjust_score", control.AdjustmentBody, "Adjust a seat's score"),
    _command("abandon", "abandon", control.AbandonBody, "Abandon a game"),
    _command("resign", "resign", control.ResignBody, "Leave a game"),
    _command("removals", "propose_removal", control.RemovalBody, "Propose to remove a seat", 202),
    _command("house-rules", "propose_house_rules", control.HouseRulesBody, "Propose house rules", 202),
    _command("tokens", "replace_token", control.TokenBody, "Replace a leaked token"),
    get_refusals,
]
