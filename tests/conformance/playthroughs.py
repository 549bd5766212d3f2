"""The shipped checks' simulated games, for every version of the installed games and with their starter sets."""

from functools import cache

import pytest

from domain.registry import GAMES, versions_of
from tablelog.checks import playthrough
from tablelog.checks.playthrough import check_cards, check_ending  # noqa: F401 (many tests take them from here)
from tablelog.checks.subject import Subject, ways_of
from tests.support.cards import starter_set

EVERY_VERSION = {f"{name}-v{each.version}": each for name, game in GAMES.items() for each in versions_of(game)}
every_game = pytest.mark.parametrize("game", EVERY_VERSION.values(), ids=list(EVERY_VERSION))
every_game_and_way = pytest.mark.parametrize(
    ("game", "way"),
    [pytest.param(game, way, id=f"{name}-{way}") for name, game in EVERY_VERSION.items() for way in ways_of(game)],
)


@cache
def subject(game, way="server"):
    return Subject(game, starter_set(game), way)


def short_options(game):
    return dict(subject(game).short_options)


def middle_table(game):
    return subject(game).seats


def played(game, way, bot="random"):
    """One whole game, shared by the tests. Change only a copy from `at`."""
    return subject(game, way).played(bot)


def Playthrough(game, seats, way="server", *, options=None, seed=0, dealer=None):
    options = short_options(game) if options is None else options
    return playthrough.Playthrough(
        game, seats, way, options=options, seed=seed, card_set=starter_set(game), dealer=dealer
    )
