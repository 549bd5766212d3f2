"""The games that tablelog plays. This is their only list: every layer finds a game's files by its name."""

from typing import Any

from domain.domination.game import Domination
from domain.immunity.game import Immunity
from domain.immunomon.game import Immunomon
from domain.immunowars.game import ImmunoWars
from domain.match.rules import Rules

_GAMES: list[type[Rules[Any]]] = [
    Immunity,
    Domination,
    ImmunoWars,
    Immunomon,
]

GAMES = {game.name: game for game in _GAMES}
