from random import Random

import pytest
from openskill.models import PlackettLuce

from projections.stats.weng_lin import Rating, rated


def anyone(luck):
    return Rating(luck.uniform(5, 45), luck.uniform(1, 9))


def test_a_game_with_no_tie_is_rated_as_openskill_rates_it():
    luck, model = Random(0), PlackettLuce()
    for _ in range(200):
        sides = [[anyone(luck) for _ in range(luck.randint(1, 3))] for _ in range(luck.randint(2, 6))]
        expected = model.rate([[model.rating(*each) for each in side] for side in sides])
        found = [figure for side in rated(sides, range(len(sides))) for each in side for figure in each]
        assert found == pytest.approx(
            [figure for side in expected for each in side for figure in (each.mu, each.sigma)]
        )


def test_two_shared_winners_each_gain_the_mean_of_first_and_second_place():
    first, second, *rest = (each.mu for [each] in rated([[Rating()]] * 5, [1, 2, 3, 4, 5]))
    shared = [each.mu for [each] in rated([[Rating()]] * 5, [1, 1, 3, 4, 5])]
    assert shared == pytest.approx([(first + second) / 2] * 2 + rest)


def test_no_loser_passes_a_winner_who_came_with_the_same_rating():
    luck = Random(1)
    for _ in range(3_000):
        count, own = luck.randint(2, 8), anyone(luck)
        places = sorted([1, count, *(luck.randint(1, count) for _ in range(count - 2))])
        sides = [[anyone(luck) for _ in range(luck.choice((1, 1, 2, 3)))] for _ in places]
        loser = luck.randrange(places.count(1), count)
        sides[0][0] = sides[loser][0] = own
        after = rated(sides, places)
        won, lost = after[0][0], after[loser][0]
        assert lost.mu <= won.mu
        assert lost.mu - 3 * lost.sigma <= won.mu - 3 * won.sigma + 1e-9
