"""The card sets that come in a game's package."""

import tomllib
from functools import cache
from typing import Any

import msgspec

from domain.cardsets.base import CardSet
from domain.match.rules import Rules
from projections.packages import game_file

# A game's folder may hold a second set as changes to the starter set, and each later version as changes to the last.
BALANCED_SET, LATER_BALANCED_SET = "balanced.toml", "balanced-{version}.toml"


@cache
def starter_set(game: type[Rules[Any]]) -> CardSet | None:
    """The set that a game is played with when none is named."""
    if game.starter_set is None or game.card_set_type is None:
        return None
    return msgspec.convert(_read(game, game.starter_set), game.card_set_type)


@cache
def shipped_sets(game: type[Rules[Any]]) -> tuple[CardSet, ...]:
    """The sets that come with the game, newest first, which is how they are offered."""
    starter = starter_set(game)
    if starter is None:
        return ()
    sets, name = [starter], BALANCED_SET
    while game_file(game, name):
        document, changes = msgspec.to_builtins(sets[0]), _read(game, name)
        cards = [card | changes["cards"].get(card["id"], {}) for card in document["cards"]]
        sets.insert(0, msgspec.convert(document | changes | {"cards": cards}, type(starter)))
        name = LATER_BALANCED_SET.format(version=len(sets))
    return tuple(sets)


def _read(game: type[Rules[Any]], name: str) -> dict[str, Any]:
    file = game_file(game, name)
    if file is None:
        raise FileNotFoundError(f"The package has no file {name}.")
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))
