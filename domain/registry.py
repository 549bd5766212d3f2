"""The games that tablelog plays. This is their only list: every layer finds a game's files by its name."""

from typing import Any

from domain.domination.game import Domination
from domain.domination.version1 import DominationVersion1
from domain.immunity.game import Immunity
from domain.immunomon.game import Immunomon
from domain.immunomon.version1 import ImmunomonVersion1
from domain.immunowars.game import ImmunoWars
from domain.immunowars.version1 import ImmunoWarsVersion1
from domain.match.rules import Rules

_GAMES: list[type[Rules[Any]]] = [
    Immunity,
    Domination,
    ImmunoWars,
    Immunomon,
]

# Stored games go on under the rules that they began with, so a version is never taken out.
_EARLIER_VERSIONS: tuple[type[Rules[Any]], ...] = (DominationVersion1, ImmunoWarsVersion1, ImmunomonVersion1)

GAMES = {game.name: game for game in _GAMES}  # each at its newest version


def versions_of(game: type[Rules[Any]]) -> list[type[Rules[Any]]]:
    """The classes of a game's rules, from its oldest version up to this one."""
    earlier = [each for each in _EARLIER_VERSIONS if each.name == game.name and each.version < game.version]
    return [*sorted(earlier, key=lambda each: each.version), game]
