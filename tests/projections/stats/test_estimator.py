"""The quick form of `python -m tests.benchmarks.estimator`."""

from statistics import mean

from tests.benchmarks.estimator import (
    STAR_BONUS,
    covering,
    impacts,
    impacts_in_aces,
    misled_studies,
    true_impact_of_the_star,
)


def test_where_no_card_matters_the_intervals_cover_zero_and_the_descriptive_difference_misleads(log):
    rows = [row for row in impacts(log, studies=10, games=200, star_bonus=0, seed=1) if row["low"] is not None]
    assert len(rows) == 500
    assert 0.93 <= covering(rows, 0) <= 0.97
    assert abs(mean(row["impact"] for row in rows)) < 0.02
    assert mean(row["win_rate_difference"] for row in rows) > 0.15
    assert misled_studies(rows) <= 2  # one in twenty may be; by intervals alone, nine in ten would be


def test_a_planted_effect_is_found_at_its_true_size(log):
    rows = impacts(log, studies=1, games=800, star_bonus=STAR_BONUS, seed=2)
    [star] = [row for row in rows if row["card"] == "star"]
    assert 0 < star["low"] < true_impact_of_the_star() < star["high"] < star["win_rate_difference"]
    assert [row["card"] for row in rows if row["significant"]] == ["star"]


def test_sorted_hands_at_two_tables_give_every_card_and_seat_its_true_impact(log):
    cards, seats = impacts_in_aces(log, studies=12, deals=60, seed=3)
    assert len(cards) == 240
    assert 0.92 <= covering(cards, 0) <= 0.98
    assert 0.93 <= covering(seats, 0) <= 0.97
