"""The games that tablelog plays. A new one needs a line here and nothing else outside its folder."""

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
