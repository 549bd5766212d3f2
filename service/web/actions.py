"""The forms that change a game. Each becomes the same command as the API's."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from domain import strict_json
from domain.match import commands
from domain.match.refusal import Refusal
from domain.match.rules import Rules
from service.games.commands import control
from service.games.commands.control import CommandBody, ControlHandler
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.handler import CommandHandler, CommandOptions, CommandResult
from service.games.commands.moves import MakeMove, MoveBody
from service.problems import EXPLAINED, Problem, as_problem, bad_field
from service.store.idempotency import idempotency_key
from service.web import browser
from service.web.call import Call
from service.web.entrance import invitation
from service.web.fields import read_fields, read_json, whole_number
from service.web.page import page, redirect, render
from service.web.reply import Reply
from service.web.sitting import Sitting, sit
from service.web.wording import with_names

Form = Mapping[str, str]

_COMMANDS: dict[str, type[CommandBody]] = {
    "undo": control.UndoBody,
    "pause": control.PauseBody,
    "resume": control.ResumeBody,
    "ruling": control.RulingBody,
    "adjustment": control.AdjustmentBody,
    "abandon": control.AbandonBody,
    "resign": control.ResignBody,
    "removal": control.RemovalBody,
    "token": control.TokenBody,
}


@page("POST", "/games/{id}/do/{action}")
async def act(call: Call) -> Reply:
    sitting, form, action = await sit(call), await browser.read_form(call), call.path("action")
    if "seen" not in form:
        raise bad_field("seen", "it must be the version that the page showed")
    # The same form from a page of the same version is the same request, so a double tap counts once.
    content = msgspec.json.encode(form, order="sorted")
    request = idempotency_key(sitting.caller.proof, call.scope["path"].lower(), content, content)
    terms = (
        CommandOptions(dry_run=True, with_view=False) if "dry_run" in form else CommandOptions(request, with_view=False)
    )
    try:
        done = await call.runtime.commands.run(sitting.caller, sitting.id, await _intent(sitting, action, form), terms)
    except EXPLAINED as error:
        raise _in_plain_words(as_problem(error), sitting) from None
    if action == "token" and not terms.dry_run:
        return _new_link(sitting, done, form["holder"])
    return Reply(204) if browser.sent_by_script(call) else redirect(sitting.url())


def _in_plain_words(problem: Problem, sitting: Sitting) -> Problem:
    detail = with_names(problem.detail, sitting.names)
    if problem.code == "version_conflict":
        detail = "The game moved on before this arrived, so nothing was done. Have a look, and try again."
    return Problem(problem.status, problem.code, detail, **problem.extra)


async def _intent(sitting: Sitting, action: str, form: Form) -> CommandHandler:
    if action == "move":
        fields = {"move": _move(sitting.rules, form), **_numbers(form, "seat"), "expected_version": _seen(form)}
        return MakeMove(strict_json.convert(fields, MoveBody[dict[str, Any]]))
    if action == "correction":
        return Correction(strict_json.convert(_correction(sitting.rules, form), CorrectionBody[dict[str, Any]]))
    if action == "vote":
        vote = _body(control.VoteBody, form)
        proposal = strict_json.convert(form.get("proposal"), commands.Version, strict=False, within="proposal")
        return ControlHandler(commands.Vote(proposal, form.get("accept") == "true"), vote)
    if action == "house-rules":
        shown = (await sitting.view(strict_json.convert(_seen(form), commands.Version, within="seen"))).options
        given = read_fields(sitting.rules.options_type, form, "option-")
        changes = {name: value for name, value in given.items() if value != shown.get(name)}
        if not changes:
            raise Refusal("nothing_to_change", "These are the rules already.")
        body = _body(control.HouseRulesBody, form, changes=changes)
    elif action in _COMMANDS:
        # An undo takes back what its page listed and no more. The rest hold however play has gone on.
        body = _body(_COMMANDS[action], form, expected_version=_seen(form) if action == "undo" else None)
    else:
        raise Problem(404, "not_found", "There is no such action.")
    return ControlHandler(body.command(sitting.caller), body)


def _seen(form: Form) -> int:
    return whole_number("seen", form["seen"])


def _numbers(form: Form, *names: str) -> dict[str, int]:
    return {name: whole_number(name, form[name]) for name in names if name in form}


def _body(shape: type[CommandBody], form: Form, **more: Any) -> CommandBody:
    texts = {name: form[name] for name in shape.__struct_fields__ if name in form}
    numbers = _numbers(texts, "seat", "points")
    body: CommandBody = strict_json.convert(texts | numbers | more, shape, strict=False)
    return body


def _move(rules: Rules[Any], form: Form) -> dict[str, Any]:
    if "move" not in form:
        if "cards" not in form:
            raise bad_field("cards", "name at least one card")
        return {"type": "reveal", "cards": typed_cards(rules, form["cards"])}
    move = read_json("move", form["move"])
    if not isinstance(move, dict):
        raise bad_field("move", "it must be an object")
    shape = next((each for each in rules.move_types if each.__struct_config__.tag == move.get("type")), None)
    return move | read_fields(shape, form, "free-") if shape else move


def typed_cards(rules: Rules[Any], text: str) -> list[str]:
    """Commas part cards, and so do spaces, except within a card's name."""
    cards = []
    for part in re.split(r"[,;\n]", text):
        try:
            cards.append(rules.read_card(part.strip()))
        except Refusal:
            cards += part.split()
    return cards


def _correction(rules: Rules[Any], form: Form) -> dict[str, Any]:
    edit: dict[str, Any] = {**_numbers(form, "version")}
    match form.get("edit"):
        case "drop":
            edit["drop"] = True
        case "replace" | "insert_before" as kind:
            edit[kind] = {"move": _move(rules, form), **_numbers(form, "seat")}
    return {"edits": [edit], "reason": form.get("reason", ""), "expected_version": _seen(form)}


def _new_link(sitting: Sitting, done: CommandResult, holder: str) -> Reply:
    call, token = sitting.call, control.replaced_token(sitting.caller, done, holder)
    new = invitation(call, holder, token, sitting.names)
    context = {"title": "The old link no longer works", "links": [new], "first": None, "game_id": sitting.id}
    return render(call, "links.html", 201, **context)


ROUTES = [act]
