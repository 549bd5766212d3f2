"""The card sets that come in a game's package."""

import tomllib
from functools import cache
from typing import Any

import msgspec

from domain.cardsets.base import CardSet
from domain.match.rules import Rules
from projections.packages import game_file

BALANCED_SET = "balanced.toml"  # if a game's folder has it: a second set, given as changes to the starter set


@cache
def starter_set(game: type[Rules[Any]]) -> CardSet | None:
    """The set that a game is played with when none is named."""
    if game.starter_set is None or game.card_set_type is None:
        return None
    return msgspec.convert(_read(game, game.starter_set), game.card_set_type)


@cache
def shipped_sets(game: type[Rules[Any]]) -> tuple[CardSet, ...]:
    """The sets that come with the game, in the order in which they are offered."""
    starter = starter_set(game)
    if starter is None or not game_file(game, BALANCED_SET):
        return (starter,) if starter else ()
    document, changes = msgspec.to_builtins(starter), _read(game, BALANCED_SET)
    cards = [card | changes["cards"].get(card["id"], {}) for card in document["cards"]]
    return msgspec.convert(document | changes | {"cards": cards}, type(starter)), starter


def _read(game: type[Rules[Any]], name: str) -> dict[str, Any]:
    file = game_file(game, name)
    if file is None:
        raise FileNotFoundError(f"The package has no file {name}.")
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))
