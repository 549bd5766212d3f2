"""The forms that change a game. Each becomes the same command as the API's."""

import re
from typing import Any

import msgspec
from litestar import Response, Router, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template

from domain import strict_json
from domain.match.commands import Version, Vote
from domain.match.rules import Rules
from domain.refusal import Refusal
from service.games.commands import control
from service.games.commands.control import CommandBody, ControlHandler
from service.games.commands.corrections import Correction, CorrectionBody
from service.games.commands.handler import CommandHandler, CommandOptions, CommandResult
from service.games.commands.moves import MakeMove, MoveBody
from service.games.commands.runner import CommandRunner
from service.http.requests import StrictRequest
from service.problems import EXPLAINED, Problem, as_problem, bad_field
from service.store.idempotency import idempotency_key
from service.web import browser
from service.web.fields import read_fields, read_json, whole_number
from service.web.links import access_link
from service.web.requests import Fields, Form
from service.web.responses import redirect, render
from service.web.session import GameSession, Session
from service.web.wording import with_names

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


@post("/do/{action:str}")
async def run_command(
    request: StrictRequest,
    action: FromPath[str],
    form: Form,
    session: Session,
    commands: NamedDependency[CommandRunner],
) -> Response[bytes]:
    if "seen" not in form:
        raise bad_field("seen", "it must be the version that the page showed")
    # The same form from a page of the same version is the same request, so a double tap counts once.
    content, dry_run = msgspec.json.encode(form, order="sorted"), "dry_run" in form
    key = None if dry_run else idempotency_key(session.caller.proof, request.scope["path"].lower(), content, content)
    try:
        handler = await _handler(session, action, form)
        result = await commands.run(session.caller, session.id, handler, CommandOptions(key, dry_run, with_view=False))
    except EXPLAINED as error:
        raise _in_plain_words(as_problem(error), session) from None
    if action == "token" and not dry_run:
        return _new_link(browser.origin(request), session, result, form["holder"])
    return Response(b"", status_code=204) if browser.sent_by_script(request) else redirect(session.url())


def _in_plain_words(problem: Problem, session: GameSession) -> Problem:
    detail = with_names(problem.detail, session.names)
    if problem.code == "version_conflict":
        detail = "The game moved on before this arrived, so nothing was done. Have a look, and try again."
    return Problem(problem.status, problem.code, detail, **problem.extra)


async def _handler(session: GameSession, action: str, form: Fields) -> CommandHandler:
    if action == "move":
        fields = {"move": _move(session.rules, form), **_numbers(form, "seat"), "expected_version": _seen(form)}
        return MakeMove(strict_json.convert(fields, MoveBody[dict[str, Any]]))
    if action == "correction":
        return Correction(strict_json.convert(_correction(session.rules, form), CorrectionBody[dict[str, Any]]))
    if action == "vote":
        vote = _body(control.VoteBody, form)
        proposal = strict_json.convert(form.get("proposal"), Version, strict=False, within="proposal")
        return ControlHandler(Vote(proposal, form.get("accept") == "true"), vote)
    if action == "house-rules":
        shown = (await session.view(strict_json.convert(_seen(form), Version, within="seen"))).options
        given = read_fields(session.rules.options_type, form, "option-")
        changes = {name: value for name, value in given.items() if value != shown.get(name)}
        if not changes:
            raise Refusal("nothing_to_change", "These are the rules already.")
        body = _body(control.HouseRulesBody, form, changes=changes)
    elif action in _COMMANDS:
        # An undo takes back what its page listed and no more. The rest hold however play has gone on.
        body = _body(_COMMANDS[action], form, expected_version=_seen(form) if action == "undo" else None)
    else:
        raise Problem(404, "not_found", "There is no such action.")
    return ControlHandler(body.command(session.caller), body)


def _seen(form: Fields) -> int:
    return whole_number("seen", form["seen"])


def _numbers(form: Fields, *names: str) -> dict[str, int]:
    return {name: whole_number(name, form[name]) for name in names if name in form}


def _body(shape: type[CommandBody], form: Fields, **more: Any) -> CommandBody:
    texts = {name: form[name] for name in shape.__struct_fields__ if name in form}
    numbers = _numbers(texts, "seat", "points")
    body: CommandBody = strict_json.convert(texts | numbers | more, shape, strict=False)
    return body


def _move(rules: Rules[Any], form: Fields) -> dict[str, Any]:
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
    """Cards are separated by commas, or by spaces where those are no part of a card's name."""
    cards = []
    for part in re.split(r"[,;\n]", text):
        try:
            cards.append(rules.read_card(part.strip()))
        except Refusal:
            cards += part.split()
    return cards


def _correction(rules: Rules[Any], form: Fields) -> dict[str, Any]:
    edit: dict[str, Any] = {**_numbers(form, "version")}
    match form.get("edit"):
        case "drop":
            edit["drop"] = True
        case "replace" | "insert_before" as kind:
            edit[kind] = {"move": _move(rules, form), **_numbers(form, "seat")}
    return {"edits": [edit], "reason": form.get("reason", ""), "expected_version": _seen(form)}


def _new_link(origin: str, session: GameSession, result: CommandResult, holder: str) -> Template:
    new = access_link(origin, holder, control.replaced_token(session.caller, result, holder), session.names)
    return render("links.html", 201, title="The old link no longer works", links=[new], first=None, game_id=session.id)


ROUTER = Router("/games/{id:str}", route_handlers=[run_command])
