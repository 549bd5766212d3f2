"""The list of games, and the form that starts one."""

import re
import secrets
from collections.abc import Mapping
from typing import Any

import msgspec

from domain import strict_json
from domain.match.bots import BOTS
from domain.match.rules import Rules
from domain.opening import game_named
from domain.registry import GAMES
from service.access.callers import token_holders
from service.games.commands.creation import NewGame
from service.games.queries.listing import GameFilter, list_games
from service.problems import EXPLAINED, as_problem, bad_field
from service.store.idempotency import idempotency_key
from service.web import browser
from service.web.call import Call
from service.web.entrance import invitation
from service.web.fields import fields_of, read_fields
from service.web.page import key_holder, link, page, redirect, render
from service.web.reply import Reply


@page("GET", "/")
async def home(call: Call) -> Reply:
    if browser.KEY not in browser.credentials(call):
        return render(call, "sign_in.html", refusal=None, back="")
    caller = await key_holder(call)
    if caller.role == "analyst":
        return redirect("/stats")
    found = await list_games(call.runtime.database, caller, call.query(GameFilter))
    asked = call.parameters()
    older = link("/", asked | {"after": found.next}) if found.next else None
    return render(call, "games.html", found=found.games, asked=asked, older=older, may_start=caller.role != "referee")


@page("GET", "/games/new")
async def new_game(call: Call) -> Reply:
    (await key_holder(call)).require_key("app", to="create a game")
    game = game_named(call.parameters().get("game") or next(iter(GAMES)))
    seats = {f"plays-{seat}": "greedy" if seat else "person" for seat in range(max(game.min_seats, 2))}
    return _form(call, game, seats | {"nonce": secrets.token_hex(16)})


@page("POST", "/games/new")
async def start_game(call: Call) -> Reply:
    caller, form = await key_holder(call), await browser.read_form(call)
    game = game_named(form.get("game", ""))
    try:
        wanted = strict_json.convert(_wanted(game, form), NewGame)
        # Sending the form again, as a reload does, shows the same game's links.
        body = msgspec.json.encode(wanted)
        request = idempotency_key(caller.proof, "/games/new", form.get("nonce", "").encode() + body, body)
        created = await call.runtime.creator.create(caller, wanted, request)
    except EXPLAINED as error:
        problem = as_problem(error)
        return _form(call, game, form, problem.status, problem.detail)
    players = created.view.players
    names = [player.name for player in players]
    tokens = [*created.seat_tokens, created.referee_token, created.spectator_token]
    bots = {f"seat:{seat}" for seat, player in enumerate(players) if player.bot}
    links = [
        invitation(call, holder, token, names)
        for holder, token in zip(token_holders(len(players)), tokens, strict=True)
        if holder not in bots
    ]
    first = next(each for each in links if wanted.dealing == "server" or each.holder == "referee")
    return render(call, "links.html", 201, title=f"{game.title} is ready", links=links, first=first, game_id=created.id)


def _form(
    call: Call, game: type[Rules[Any]], form: Mapping[str, str], status: int = 200, refusal: str | None = None
) -> Reply:
    options = fields_of(game.options_type).values()
    return render(call, "new_game.html", status, game=game, form=form, options=options, bots=BOTS, refusal=refusal)


def _wanted(game: type[Rules[Any]], form: Mapping[str, str]) -> dict[str, Any]:
    if "nonce" not in form:
        raise bad_field("nonce", "it is missing; open the form again")
    players: list[dict[str, str | None]] = []
    for row in range(game.max_seats):
        if plays := form.get(f"plays-{row}"):
            bot, seat = None if plays == "person" else plays, len(players)
            unnamed = f"{bot.capitalize()} bot {seat}" if bot else f"Player {seat + 1}"
            name = form.get(f"name-{row}", unnamed)
            players.append({"id": f"{bot}-bot-{seat}" if bot else name, "name": name, "bot": bot})
    return {
        "game": game.name,
        "players": players,
        "dealing": form.get("dealing", "server"),
        "options": read_fields(game.options_type, form, "option-"),
        "card_set": form.get("card_set"),
        "tags": [tag for tag in re.split(r"\s*,\s*", form.get("tags", "")) if tag],
    }


ROUTES = [home, new_game, start_game]
