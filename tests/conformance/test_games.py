"""`tablelog games check` on every version of the four games, each check and way of dealing as a test."""

import pytest

from domain.refusal import Refusal
from tablelog.checks.suite import CHECKS
from tests.conformance.playthroughs import EVERY_VERSION, Playthrough, every_game, subject

# A small game may offer less to try, but with these games a lower count means that a check has lost its reach.
AT_LEAST = {"legal-moves": 101, "leaks": 100, "after-a-waiver": 1, "many-waivers": 1}


@pytest.mark.parametrize(
    ("game", "way", "check"),
    [
        pytest.param(game, way, check, id=f"{version}-{way}-{name}")
        for version, game in EVERY_VERSION.items()
        for name, check in CHECKS.items()
        for way in check.ways_for(game)
    ],
)
def test_the_game_conforms(game, way, check):
    tried = check.run(subject(game, way))
    if check.name in AT_LEAST:
        assert tried.cases >= AT_LEAST[check.name]
    if check.name == "options":
        assert not tried.remark, "some option has no value that can be played"


@every_game
def test_every_table_size_in_the_range_can_play_and_no_other(game):
    assert subject(game).sizes == list(range(game.min_seats, game.max_seats + 1))
    for seats in (game.min_seats - 1, game.max_seats + 1):
        with pytest.raises(Refusal, match=f"{game.min_seats} to {game.max_seats} players"):
            Playthrough(game, seats)
