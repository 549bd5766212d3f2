"""The one route for every form that changes a game. `game_actions.py` lists them."""

from collections.abc import Sequence

import msgspec
from litestar import Response, Router, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template

from domain.match.commands import Correct, Pause, Resume
from domain.refusal import Refusal
from service.games.commands import control
from service.games.commands.handler import CommandOptions, CommandResult
from service.games.commands.runner import CommandRunner
from service.http.requests import StrictRequest
from service.problems import Problem
from service.store.idempotency import idempotency_key
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.game_actions import ACTIONS, seen_version
from service.web.links import access_link
from service.web.preview import preview, sentence
from service.web.requests import Fields, Form
from service.web.responses import render
from service.web.session import GameSession, Session


@post("/do/{name:str}")
async def run_action(
    request: StrictRequest, name: FromPath[str], form: Form, session: Session, commands: NamedDependency[CommandRunner]
) -> Response[bytes]:
    action = ACTIONS.get(name)
    if action is None:
        raise Problem(404, "not_found", "There is no such action.")
    seen_version(form)
    handler = await action.read(session, form)
    if "dry_run" in form:  # the table asks why a move is not offered
        await commands.run(session.caller, session.id, handler, CommandOptions(dry_run=True, with_view=False))
        return done(request, "", back_to=session.url(), stay=True)
    if name == "token" and not is_confirmed(form):
        await commands.run(session.caller, session.id, handler, CommandOptions(dry_run=True, with_view=False))
        return _ask_before_locking_out(session, form)
    if action.confirm and not is_confirmed(form):
        dry_run = await commands.run(session.caller, session.id, handler, CommandOptions(dry_run=True))
        return await _preview_page(session, form, action.confirm, dry_run, handler.notes)
    # The same form from a page of the same version is the same request, so sending it again counts once.
    content = msgspec.json.encode(form, order="sorted")
    key = idempotency_key(session.caller.proof, request.scope["path"].lower(), content, content)
    result = await commands.run(session.caller, session.id, handler, CommandOptions(key, with_view=False))
    if name == "token":
        return _new_link(browser.origin(request), session, result, form["holder"])
    if name == "correction":
        return _show_correction(request, session, form, result)
    notice = sentence(session, result.events[-1 if name == "move" else 0])
    if name in ("move", "waiver") and session.scorekeeper and session.asked_seat is not None:  # entered out of turn
        return done(request, notice, back_to=session.url(seat="next"))
    return done(request, notice, back_to=session.url(), stay=name not in ("undo", "waiver") or "stay" in form)


async def _preview_page(
    session: GameSession, form: Fields, button: str, dry_run: CommandResult, notes: Sequence[str]
) -> Template:
    shown = await preview(session, dry_run)
    shown.lines += notes
    if isinstance(dry_run.events[0].move, Correct) and not shown.changes:
        raise Refusal("nothing_to_change", "That is what was entered, so there is nothing to correct.")
    return ask_to_confirm(form, button, shown.lines, template="preview.html", preview=shown, names=session.names)


def _show_correction(
    request: StrictRequest, session: GameSession, form: Fields, result: CommandResult
) -> Response[bytes]:
    entered = [event for event in result.events[1:] if not isinstance(event.move, Pause | Resume)]
    if form.get("edit") == "drop" or not entered:
        notice, version = f"The entry at version {form['version']} was dropped.", result.events[0].version
    else:
        notice, version = f"Corrected. {sentence(session, entered[0])}", entered[0].version
    return done(request, notice, back_to=session.url("/disputes", v=version))


def _new_link(origin: str, session: GameSession, result: CommandResult, holder: str) -> Template:
    new = access_link(origin, holder, control.replaced_token(session.caller, result, holder), session.names)
    return render("new_link.html", 201, new=new)


def _ask_before_locking_out(session: GameSession, form: Fields) -> Template:
    holder = form["holder"].replace(":", "-")
    whose = f"{session.title_of(holder)}'s link" if holder != "spectator" else "The spectators' link"
    lines = [f"{whose} stops working at once, on every device. Only the new link will open this game."]
    if holder.startswith("seat-"):
        lines.append("A rematch goes to the new link too. The old device keeps the player's other games.")
    return ask_to_confirm(form, "Make a new link", lines)


ROUTER = Router("/games/{id:str}", route_handlers=[run_action])
