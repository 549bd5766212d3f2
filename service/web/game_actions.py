"""The forms that change a game, by the name in their address. Each becomes the same command as the API's.

A control command has its action from its body, in `http/control_bodies.py`. Here are the forms that need more reading.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from msgspec import Struct

from domain import strict_json
from domain.match.commands import Version
from domain.match.events import tag_of
from domain.match.rules import Rules
from domain.match.views import legal_moves
from domain.match.waivers import waived_codes
from domain.refusal import Refusal
from service.access.callers import Caller
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler
from service.games.commands.moves import BatchBody, MakeMove, MakeMoves, MoveBody
from service.http.control_bodies import CONTROL_BODIES, CommandBody, ControlBody, HouseRulesBody, ResultBody, VoteBody
from service.problems import Problem, bad_field
from service.web.actions import is_confirmed
from service.web.fields import read_fields, read_json, whole_number
from service.web.requests import Fields
from service.web.result_forms import amendment_fields
from service.web.session import GameSession

B = TypeVar("B", bound=CommandBody)
ReadForm = Callable[[GameSession, Fields], Awaitable[CommandHandler]]


class Action(Struct, frozen=True):
    read: ReadForm
    confirm: str | None = None  # for a grave action: the button of the preview that is shown first


def _control_action(shape: type[ControlBody]) -> Action:
    """The inputs are named as the body's fields."""

    async def read(session: GameSession, form: Fields) -> CommandHandler:
        body = _body(shape, form, expected_version=seen_version(form) if shape.action.only_as_seen else None)
        return body.handler(body.command(session.caller))

    return Action(read, shape.action.confirm)


def seen_version(form: Fields) -> int:
    if "seen" not in form:
        raise bad_field("seen", "it must be the version that the page showed")
    return whole_number("seen", form["seen"])


def typed_cards(rules: Rules[Any], text: str) -> list[str]:
    """Cards are separated by commas, or by spaces where those are no part of a card's name."""
    cards = []
    for part in re.split(r"[,;\n]", text):
        try:
            cards.append(rules.read_card(part.strip()))
        except Refusal:
            cards += part.split()
    return cards


class _MakeWhileLegal(MakeMoves):
    """A shortcut's moves. The first must be legal, and the rest end at one that no longer is or that meets chance."""

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.isolate()
        for each in self.moves:
            if draft.events and (draft.match.reached_hidden or each.move not in legal_moves(draft.match, each.seat)):
                return
            each.write(caller, draft)


def _batch(moves: Any, form: Fields) -> BatchBody[dict[str, Any]]:
    if not isinstance(moves, list):
        raise bad_field("moves", "it must be a list")
    entries = [{"move": move, **_numbers(form, "seat")} for move in moves]
    fields = {"moves": entries, "expected_version": seen_version(form)}
    body: BatchBody[dict[str, Any]] = strict_json.convert(fields, BatchBody[dict[str, Any]])
    return body


async def _read_move(session: GameSession, form: Fields) -> CommandHandler:
    if "moves" in form:
        return _MakeWhileLegal(_batch(read_json("moves", form["moves"]), form))
    if "first" in form:  # the move that draws the cards which the form reports
        return MakeMoves(_batch([read_json("first", form["first"]), _move(session.rules, form)], form))
    fields = _entry(session.rules, form) | {"expected_version": seen_version(form)}
    return MakeMove(strict_json.convert(fields, MoveBody[dict[str, Any]]))


class _LetStand(MakeMove):
    def write(self, caller: Caller, draft: Draft) -> None:
        draft.isolate()
        super().write(caller, draft)
        if not waived_codes(draft.events[-1]):
            raise Refusal("nothing_to_change", "That play is within the rules. Go back, and enter it as usual.")


async def _read_waiver(session: GameSession, form: Fields) -> CommandHandler:
    fields = _entry(session.rules, form) | {"expected_version": seen_version(form), "waiver": _reason(form)}
    return _LetStand(strict_json.convert(fields, MoveBody[dict[str, Any]]))


def _reason(form: Fields) -> str:
    """A play against the rules is chosen by taps, so its reason is asked for only in the preview."""
    if "reason" not in form and is_confirmed(form):
        raise bad_field("reason", "it must be filled in")
    return form.get("reason", "Not yet given")


async def _read_correction(session: GameSession, form: Fields) -> CommandHandler:
    edit: dict[str, Any] = {**_numbers(form, "version")}
    match form.get("edit"):
        case "drop":
            edit["drop"] = True
        case "replace" | "insert_before" as kind:
            edit[kind] = _entry(session.rules, form)
    reason = form.get("reason", "")
    if "waived" in form:
        reason = edit["waiver"] = _reason(form)
    fields = {"edits": [edit], "reason": reason, "expected_version": seen_version(form)}
    fields["waive_later"] = "waived" in form or "waive_later" in form
    return Correction(strict_json.convert(fields, CorrectionBody[dict[str, Any]]))


async def _read_vote(session: GameSession, form: Fields) -> CommandHandler:
    body = _body(VoteBody, form)
    proposal = strict_json.convert(form.get("proposal"), Version, strict=False, within="proposal")
    return body.handler(body.on(proposal, session.caller))


async def _read_house_rules(session: GameSession, form: Fields) -> CommandHandler:
    shown = (await session.view(strict_json.convert(seen_version(form), Version, within="seen"))).options
    given = read_fields(session.rules.options_type, form, "option-")
    changes = {name: value for name, value in given.items() if value != shown.get(name)}
    if not changes:
        raise Refusal("nothing_to_change", "These are the rules already.")
    body = _body(HouseRulesBody, form, changes=changes)
    return body.handler(body.command(session.caller))


async def _read_result(session: GameSession, form: Fields) -> CommandHandler:
    version = strict_json.convert(seen_version(form), Version, within="seen")
    changes = amendment_fields(form, await session.view(version), cooperative=session.rules.cooperative)
    body = _body(ResultBody, form, expected_version=version, **changes)
    return body.handler(body.command(session.caller))


def _numbers(form: Fields, *names: str) -> dict[str, int]:
    return {name: whole_number(name, form[name]) for name in names if name in form}


def _body(shape: type[B], form: Fields, **more: Any) -> B:
    texts = {name: form[name] for name in shape.__struct_fields__ if name in form}
    body: B = strict_json.convert(texts | _numbers(texts, "seat", "points") | more, shape, strict=False)
    return body


def _entry(rules: Rules[Any], form: Fields) -> dict[str, Any]:
    return {"move": _move(rules, form), **_numbers(form, "seat")}


def _move(rules: Rules[Any], form: Fields) -> dict[str, Any]:
    if "move" not in form:
        if not (cards := typed_cards(rules, form.get("cards", ""))):
            raise Problem(400, "invalid_field", "Pick or type at least one card.")
        return {"type": "reveal", "cards": cards}
    move = read_json("move", form["move"])
    if not isinstance(move, dict):
        raise bad_field("move", "it must be an object")
    shape = next((each for each in rules.move_types if tag_of(each) == move.get("type")), None)
    return move | read_fields(shape, form, "free-") if shape else move


ACTIONS = {shape.action.name: _control_action(shape) for shape in CONTROL_BODIES} | {
    "move": Action(_read_move),
    "waiver": Action(_read_waiver, confirm="Let the play stand"),
    "correction": Action(_read_correction, confirm="Make the correction"),
    "result": Action(_read_result, ResultBody.action.confirm),
    "vote": Action(_read_vote),
    "house-rules": Action(_read_house_rules),
}
