"""The estimates against exact values. `tests/benchmarks/experiments.py` measures coverage at length."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace

from domain.registry import GAMES
from projections.shipped_sets import shipped_sets
from service.experiments.compare import compare
from service.experiments.deals import Deal, new_variant
from service.experiments.findings import agreement_findings, conclusions
from service.experiments.plan import Plan
from service.experiments.tally import Tally, discoveries
from service.experiments.worth import play_blanks, rank_cards
from tests.benchmarks.experiments import A, B
from tests.benchmarks.race import STRONG, WEAK, Race, Solved, race_set, true_differences, true_worths


@pytest.fixture(scope="module")
def executor():
    with ThreadPoolExecutor(1) as executor:
        yield executor


@pytest.fixture(scope="module")
def comparison(executor):
    return compare(executor, A, B, Plan("greedy", 1, games=1500))


def test_each_side_and_each_difference_is_near_its_exact_value(comparison):
    of_a, differences = Solved(STRONG).measures(), true_differences(STRONG, WEAK)
    assert {(row.measure, row.card) for row in comparison.rows} == set(differences)
    for row in comparison.rows:
        assert row.difference == pytest.approx(differences[row.measure, row.card], abs=0.75 * (row.high - row.low))
        assert row.a == pytest.approx(of_a[row.measure, row.card], abs=0.07)
    [star] = [row for row in comparison.rows if row.changed]
    assert (star.card, star.significant) == ("star", True)
    assert star.low > 0.2


def test_worth_is_near_its_exact_value_and_each_card_stops_at_the_precision(executor):
    found, truths = rank_cards(executor, A, [], Plan("greedy", 1, precision=0.06)), true_worths(STRONG)
    assert (found.rows[0].card, found.precision_reached) == (max(truths, key=truths.get), True)
    for row in found.rows:
        assert row.worth == pytest.approx(truths[row.card], abs=0.09)
        assert 0.04 < row.high - row.worth <= 0.06


def test_the_order_in_which_tasks_finish_changes_nothing(executor):
    plan = Plan("greedy", 2, precision=0.2)
    with ThreadPoolExecutor(3) as several:
        assert rank_cards(several, A, [], plan) == rank_cards(executor, A, [], plan)


def test_a_blank_against_its_blank_is_exactly_zero():
    variant = new_variant(Race, 2, race_set(star=0, again=False), {})
    found = play_blanks(variant, ["star"], "greedy", 1, range(100)).estimate(0)
    assert (found.difference, found.differing, found.pairs > 10) == (0, 0, True)


def wins(both, only_a, only_b, neither):
    tally = Tally(1)
    for count, a, b in ((both, 1, 1), (only_a, 1, 0), (only_b, 0, 1), (neither, 0, 0)):
        for _ in range(count):
            tally.add_pair(np.array([[a, 0.0, 1]]), np.array([[b, 0.0, 1]]))
    return tally.estimate(0)


def test_a_worked_interval():
    found = wins(40, 15, 5, 40)
    # The differences' squares about their mean add up to 20 − 100 · 0.1² = 19, and each side's to 24.75.
    error = (19 / 99 / 100 + 2 * (1 - 19 * 100 / 99 / 30) / 100**2) ** 0.5
    assert (found.a, found.b, found.error) == pytest.approx((0.55, 0.45, error))
    assert (found.low, found.high) == pytest.approx((0.1 - 1.984 * error, 0.1 + 1.984 * error), abs=1e-4)
    assert found.variance_ratio == pytest.approx(2 * 24.75 / 19)
    assert found.pairs_to_find(0.05, 100) == pytest.approx(100 * (2.8016 * error / 0.05) ** 2, abs=1)


def test_pairs_that_all_agree_neither_prove_no_difference_nor_stop_a_run_early():
    found = wins(50, 0, 0, 50)
    assert found.high == -found.low == pytest.approx(0.028, abs=0.001)
    assert found.stopping_width == pytest.approx(1.96 * 30**0.5 / 100, abs=0.001)
    assert found.pairs_to_find(0.02, 100) == 393  # 2.8016² ÷ 0.02, as 2% of pairs would differ
    assert wins(4, 1, 0, 4).low is None


def test_among_many_cards_a_weak_result_is_not_significant():
    assert discoveries([0.001, 0.04, 0.5, 0.9, None]) == [True, False, False, False, False]


def test_several_bots_are_said_to_agree_or_not(comparison):
    def as_found_by(bot, **changes):
        rows = [replace(row, **changes) if row.changed else replace(row, significant=False) for row in comparison.rows]
        return replace(comparison, bot=bot, rows=rows)

    def said(**changes):
        [sentence] = agreement_findings(conclusions([as_found_by("greedy"), as_found_by("other", **changes)]))
        return sentence

    assert said() == "Holds for every bot: Impact of Star (higher in A)."
    assert said(difference=-0.3) == "The bots disagree: Impact of Star (higher in A for greedy, lower in A for other)."
    assert said(significant=False).endswith("Impact of Star (higher in A for greedy, unclear for other).")


@pytest.mark.parametrize("game", [game for game in GAMES.values() if game.card_set_type], ids=lambda game: game.name)
def test_every_blank_keeps_its_cards_place(game):
    for card_set in shipped_sets(game):
        blanks = replace(
            card_set, cards=tuple(map(new_variant(game, 2, card_set, {}).rules().blank_card, card_set.cards))
        )
        whole, blanked = (list(new_variant(game, 2, cards, {}).rules().stock()) for cards in (card_set, blanks))
        assert blanked == whole


def test_a_blank_precursor_still_lets_cards_develop_and_any_other_blank_is_never_played():
    variant = new_variant(GAMES["immunomon"], 1, shipped_sets(GAMES["immunomon"])[0], {"difficulty": "easy"})
    blank = variant.rules().blank_card
    cards = tuple(blank(card) if card.id in ("stem-cell", "skin") else card for card in variant.card_set.cards)
    deal = Deal(replace(variant, card_set=replace(variant.card_set, cards=cards)), "greedy", 1, 0)
    plays = [move for _, move in deal.moves if type(move).__name__ == "Play"]
    assert any((move.precursor or "").startswith("stem-cell") for move in plays)
    assert "skin" in {draw.card for draw in deal.draws} - {move.card for move in plays}
