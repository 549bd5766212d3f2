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
from domain.refusal import Refusal
from domain.registry import GAMES
from projections.shipped_sets import shipped_sets
from service.cardsets.library import ListedCardSet, list_card_sets
from service.cardsets.visibility import visible_sets
from service.club.players import Players
from service.club.recent import recent_names, recent_tags
from service.club.tags import with_tidy_tags
from service.games.commands.creation import GameCreator, NewGame
from service.games.queries.known_players import Known, KnownPlayers, check_each_once, known_players
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.invitations.invitations import Invitations
from service.invitations.shapes import NewInvitation
from service.problems import Problem, bad_field
from service.store.database import Database
from service.store.idempotency import IdempotencyKey, idempotency_key
from service.web import namesakes
from service.web.actions import done
from service.web.clocks import OFFERED_S
from service.web.fields import fields_of, read_fields, whole_number
from service.web.guards import signed_in
from service.web.pages.invitations import invitation_path
from service.web.requests import Fields, Form
from service.web.responses import render


class NewGameQuery(Struct):
    game: str | None = None
    card_set: str | None = None


@get("/")
async def new_game_page(
    request: StrictRequest, params: Query[NewGameQuery], database: NamedDependency[Database]
) -> Template:
    game = game_named(params.game or next(iter(GAMES)))
    only_tables = request.user.role == "referee"
    others = "person" if only_tables else "greedy"
    seats = {f"plays-{seat}": others if seat else "person" for seat in range(max(game.min_seats, 2))}
    sets = await list_card_sets(database, game=game.name, visible=visible_sets(request.user))
    return render(
        "new_game.html",
        game=game,
        form=seats | {"nonce": secrets.token_hex(16), "card_set": params.card_set},
        options=fields_of(game.options_type).values(),
        bots=BOTS,
        card_sets=_in_offered_order(game, sets.card_sets),
        only_tables=only_tables,
        clocks=OFFERED_S,
        names=await recent_names(database, _app(request)),
        tags=await recent_tags(database, _app(request)),
    )


@post("/")
async def start_game(
    request: StrictRequest,
    form: Form,
    creator: NamedDependency[GameCreator],
    database: NamedDependency[Database],
    players: NamedDependency[Players],
    invitations: NamedDependency[Invitations],
) -> Response[bytes]:
    form = await with_tidy_tags(database, _app(request), form)
    if form.get("joining") == "invite":
        invitation = _invitation(game_named(form.get("game", "")), form)
        issued = await invitations.create(request.user, invitation, _form_key(request, form, invitation))
        return done(request, "", back_to=invitation_path(issued.code))
    known = await known_players(
        database, _app(request), [text for key, text in form.items() if key.startswith("name-")]
    )
    try:
        wanted = strict_json.convert(_new_game_fields(game_named(form.get("game", "")), form, known), NewGame)
    except Problem as problem:
        return await namesakes.ask_which(problem, form, players, request.user)
    created = await creator.create(request.user, wanted, _form_key(request, form, wanted))
    return done(request, "", back_to=f"/games/{created.id}/links")


def _in_offered_order(game: type[Rules[Any]], listed: list[ListedCardSet]) -> list[tuple[str, int]]:
    """The names and versions, with tablelog's own sets first, unless an app had such a name before they shipped."""
    hashes = {(each.name, each.version): each.hash for each in listed}
    pins = [each.pin() for each in shipped_sets(game)]
    first = [(pin.name, pin.version) for pin in pins if hashes.get((pin.name, pin.version), pin.hash) == pin.hash]
    return list(dict.fromkeys([*first, *hashes]))


def _app(request: StrictRequest) -> str:
    return request.user.require_key("app", "referee", to="create a game")


def _form_key(request: StrictRequest, form: Fields, wanted: Struct) -> IdempotencyKey:
    """Sending the form again leads to the same game."""
    if "nonce" not in form:
        raise bad_field("nonce", "it is missing; open the form again")
    body = msgspec.json.encode(wanted)
    return idempotency_key(request.user.proof, "/games/new", form["nonce"].encode() + body, body)


def _invitation(game: type[Rules[Any]], form: Fields) -> NewInvitation:
    seats = [plays for row in range(game.max_seats) if (plays := form.get(f"plays-{row}"))]
    if "person" not in seats:
        raise Refusal("nobody_joined", "Leave at least one seat for a person.")
    bots = [plays for plays in seats if plays != "person"]
    fields = _terms(game, form) | {"seats": len(seats), "bots": bots}
    invitation: NewInvitation = strict_json.convert(fields, NewInvitation)
    return invitation


def _new_game_fields(game: type[Rules[Any]], form: Fields, known: KnownPlayers) -> dict[str, Any]:
    players: list[dict[str, str | None]] = []
    people: list[Known] = []
    for row in range(game.max_seats):
        if plays := form.get(f"plays-{row}"):
            bot, seat = None if plays == "person" else plays, len(players)
            unnamed = f"{bot.capitalize()} bot {seat}" if bot else f"Player {seat + 1}"
            name = form.get(f"name-{row}", unnamed)
            if bot:
                name = name if re.search(r"(?i)\bbot\b", name) else f"{name} (bot)"  # so that nobody waits for a person
                players.append({"id": f"{bot}-bot-{seat}", "name": name, "bot": bot})
            else:
                people.append(known.meant_by(name, f"players[{seat}]"))
                players.append({"id": people[-1].id, "name": people[-1].name})
    check_each_once(people)
    return _terms(game, form) | {"players": players}


def _terms(game: type[Rules[Any]], form: Fields) -> dict[str, Any]:
    return {
        "game": game.name,
        "turn_s": whole_number("turn_s", form["turn_s"]) if "turn_s" in form else None,
        "dealing": form.get("dealing", "server"),
        "options": read_fields(game.options_type, form, "option-"),
        "card_set": form.get("card_set"),
        "tags": [tag for tag in form.get("tags", "").split(",") if tag],
    }


ROUTER = Router(
    "/games/new",
    route_handlers=[new_game_page, start_game],
    guards=[signed_in, key_with_role("app", "referee", to="create a game")],
)
