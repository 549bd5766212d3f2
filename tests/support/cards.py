"""The card sets that ship with the games."""

import inspect
from functools import cache
from pathlib import Path

import msgspec

from domain.opening import game_named


@cache
def starter_set(game):
    """The default set of a game (a registered name or a Rules class), or None if it takes no card set."""
    kind = game_named(game) if isinstance(game, str) else game
    if kind.starter_set is None:
        return None
    owner = next(base for base in kind.__mro__ if "starter_set" in vars(base))
    path = Path(inspect.getfile(owner)).parent / kind.starter_set
    reader = msgspec.toml if path.suffix == ".toml" else msgspec.json
    card_set = msgspec.convert(reader.decode(path.read_bytes()), kind.card_set_type)
    card_set.check()
    return card_set
