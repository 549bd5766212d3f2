"""The form that starts a game."""

import re
import secrets
from typing import Any

import msgspec
from litestar import Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain import strict_json
from domain.match.bots import BOTS
from domain.match.rules import Rules
from domain.opening import game_named
from domain.registry import GAMES
from service.access.callers import token_holders
from service.games.commands.creation import GameCreator, NewGame
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.problems import EXPLAINED, as_problem, bad_field
from service.store.idempotency import idempotency_key
from service.web import browser
from service.web.fields import fields_of, read_fields
from service.web.guards import signed_in
from service.web.links import access_link
from service.web.requests import Fields, Form
from service.web.responses import render


class NewGameQuery(Struct):
    game: str | None = None


@get("/", guards=[key_with_role("app", to="create a game")])
async def new_game_page(params: Query[NewGameQuery]) -> Template:
    game = game_named(params.game or next(iter(GAMES)))
    seats = {f"plays-{seat}": "greedy" if seat else "person" for seat in range(max(game.min_seats, 2))}
    return _form_page(game, seats | {"nonce": secrets.token_hex(16)})


@post("/")
async def start_game(request: StrictRequest, form: Form, creator: NamedDependency[GameCreator]) -> Template:
    caller, game = request.user, game_named(form.get("game", ""))
    try:
        wanted = strict_json.convert(_new_game_fields(game, form), NewGame)
        # Sending the form again, as a reload does, shows the same game's links.
        body = msgspec.json.encode(wanted)
        key = idempotency_key(caller.proof, "/games/new", form.get("nonce", "").encode() + body, body)
        created = await creator.create(caller, wanted, key)
    except EXPLAINED as error:
        problem = as_problem(error)
        return _form_page(game, form, problem.status, problem.detail)
    players = created.view.players
    names = [player.name for player in players]
    tokens = [*created.seat_tokens, created.referee_token, created.spectator_token]
    bots = {f"seat:{seat}" for seat, player in enumerate(players) if player.bot}
    links = [
        access_link(browser.origin(request), holder, token, names)
        for holder, token in zip(token_holders(len(players)), tokens, strict=True)
        if holder not in bots
    ]
    first = next(each for each in links if wanted.dealing == "server" or each.holder == "referee")
    return render("links.html", 201, title=f"{game.title} is ready", links=links, first=first, game_id=created.id)


def _form_page(game: type[Rules[Any]], form: Fields, status: int = 200, refusal: str | None = None) -> Template:
    options = fields_of(game.options_type).values()
    return render("new_game.html", status, game=game, form=form, options=options, bots=BOTS, refusal=refusal)


def _new_game_fields(game: type[Rules[Any]], form: Fields) -> dict[str, Any]:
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


ROUTER = Router("/games/new", route_handlers=[new_game_page, start_game], guards=[signed_in])
