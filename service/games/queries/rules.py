"""What an app needs to offer a game without knowing it: seats, options, card sets and the rules' text."""

from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSetPin
from domain.match.bots import BOTS
from domain.match.rules import Rules
from domain.match.winning import Sides
from domain.registry import GAMES
from projections.packages import game_file
from projections.shipped_sets import starter_set
from service.access.callers import Caller
from service.cardsets.library import list_card_sets
from service.cardsets.visibility import visible_sets
from service.problems import Problem
from service.store.database import Database


class GameRules(Struct):
    """`options` is the JSON Schema of a new game's `options`, and `text` is Markdown.

    `card_sets` has the default first, then those that a key may use. A token is shown the default alone.
    """

    game: str
    title: str
    version: int
    min_seats: int
    max_seats: int
    hidden_cards: bool
    cooperative: bool
    bots: list[str]
    options: dict[str, Any]
    card_sets: list[CardSetPin]
    text: str
    lowest_score_wins: bool
    partnerships: Sides  # the seats that win and lose together
    ends_when_seat_leaves: bool
    shared_deals: bool  # one deal may be played at several tables


class RulesList(Struct):
    games: list[GameRules]


async def list_rules(database: Database, caller: Caller) -> RulesList:
    return RulesList([await read_rules(database, caller, name) for name in GAMES])


async def read_rules(database: Database, caller: Caller, name: str) -> GameRules:
    game = GAMES.get(name)
    if game is None:
        raise Problem(404, "unknown_game", f"There is no such game. The games are: {', '.join(GAMES)}.")
    return GameRules(
        game.name,
        game.title,
        game.version,
        game.min_seats,
        game.max_seats,
        game.hidden_cards,
        game.cooperative,
        list(BOTS),
        _options_schema(game),
        await _card_sets(database, caller, game),
        rules_text(name),
        game.lowest_score_wins,
        game.partnerships,
        game.ends_when_seat_leaves,
        game.shared_deals,
    )


async def _card_sets(database: Database, caller: Caller, game: type[Rules[Any]]) -> list[CardSetPin]:
    starter = starter_set(game)
    pins = [starter.pin()] if starter else []
    if game.card_set_type is not None and caller.app is not None:
        page = await list_card_sets(database, game=game.name, visible=visible_sets(caller))
        listed = (CardSetPin(name=each.name, version=each.version, hash=each.hash) for each in page.card_sets)
        pins += [pin for pin in listed if pin not in pins]
    return pins


@cache
def _options_schema(game: type[Rules[Any]]) -> dict[str, Any]:
    """With the options at the top, where form builders look for them."""
    schema = msgspec.json.schema(game.options_type)
    own = schema["$defs"].pop(schema["$ref"].rpartition("/")[2])
    inner = {"$defs": schema["$defs"]} if schema["$defs"] else {}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **own, **inner}


@cache
def rules_text(name: str) -> str:
    file = game_file(GAMES[name], "rules.md")
    return file.read_text(encoding="utf-8-sig") if file else ""
