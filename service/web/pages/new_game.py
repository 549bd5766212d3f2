"""The form that starts a game."""

import re
import secrets
from typing import Any

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain import strict_json
from domain.match.bots import BOTS
from domain.match.rules import Rules
from domain.opening import game_named
from domain.registry import GAMES
from service.cardsets.library import list_card_sets
from service.cardsets.visibility import visible_sets
from service.games.commands.creation import GameCreator, NewGame
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.problems import bad_field
from service.store.database import Database
from service.store.idempotency import idempotency_key
from service.web.actions import done
from service.web.fields import fields_of, read_fields
from service.web.guards import signed_in
from service.web.requests import Fields, Form
from service.web.responses import render

MAX_CARD_SETS = 200


class NewGameQuery(Struct):
    game: str | None = None
    card_set: str | None = None


@get("/", guards=[key_with_role("app", to="create a game")])
async def new_game_page(
    request: StrictRequest, params: Query[NewGameQuery], database: NamedDependency[Database]
) -> Template:
    game = game_named(params.game or next(iter(GAMES)))
    seats = {f"plays-{seat}": "greedy" if seat else "person" for seat in range(max(game.min_seats, 2))}
    visible = visible_sets(request.user)
    sets = await list_card_sets(database, game=game.name, name=None, after=None, limit=MAX_CARD_SETS, visible=visible)
    return render(
        "new_game.html",
        game=game,
        form=seats | {"nonce": secrets.token_hex(16), "card_set": params.card_set},
        options=fields_of(game.options_type).values(),
        bots=BOTS,
        card_sets=sets.card_sets,
    )


@post("/")
async def start_game(request: StrictRequest, form: Form, creator: NamedDependency[GameCreator]) -> Response[bytes]:
    wanted = strict_json.convert(_new_game_fields(game_named(form.get("game", "")), form), NewGame)
    # Sending the form again leads to the same game.
    body = msgspec.json.encode(wanted)
    key = idempotency_key(request.user.proof, "/games/new", form.get("nonce", "").encode() + body, body)
    created = await creator.create(request.user, wanted, key)
    return done(request, "", back_to=f"/games/{created.id}/links")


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
        "tags": [tag for tag in re.split(r"\s*,\s*#?|^#", form.get("tags", "")) if tag],
    }


ROUTER = Router("/games/new", route_handlers=[new_game_page, start_game], guards=[signed_in])
