"""Cards that arrive together are one draw, so the order in which they are typed changes no figure."""

from collections import Counter
from itertools import combinations, groupby, permutations
from statistics import mean, pvariance

import numpy as np
import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from domain.domination.cards import ABILITY_OF
from domain.immunity.facts import RoundBegan
from domain.match import commands
from domain.match.facts import Drawn, Rolled
from domain.match.moves import Reveal, Roll
from domain.match.review.game import review_game
from domain.match.review.judge import Judge
from projections.hands import hand_odds
from projections.stats.catalogue import statistics_of
from projections.weighing import weigh_game

OPTIONS = {"immunity": {"rounds": 1}, "domination": {"rounds": 2}, "immunowars": {}, "immunomon": {}}


def as_sorted(rules, draws):
    """As someone would type them who puts aside what is drawn again, and sorts the rest.

    In Domination order has a meaning within a suit's pile, and among powers, so it is kept there.
    """
    aside = rules.redrawn_cards | (rules.set_aside_in_opening() if draws[0].opening else frozenset())
    places = list(dict.fromkeys(draw.to for draw in draws))

    def order(draw):
        return draw.card not in aside, places.index(draw.to), draw.card[-1] if rules.name == "domination" else draw.card

    powers = rules.name == "domination" and sum(draw.card in ABILITY_OF for draw in draws)
    return draws if powers > 1 or places[0] in rules.single_draws else sorted(draws, key=order)


def at_a_table(log, game, tag, arrange, one_by_one=False):
    """The game that the server dealt, entered again."""
    copy = log.start(game.rules.name, 3, dealing="table", options=OPTIONS[game.rules.name], tags=[tag])
    camps = {}
    for event in game.events:
        if (move := event.move) and event.type == "move":
            on_camp = game.rules.name == "immunity" and hasattr(move, "camp")
            copy.do(event.seat, replace(move, camp=camps[move.target][move.camp]) if on_camp else move)
        chance = [fact for fact in event.facts if isinstance(fact, Drawn | Rolled | RoundBegan)]
        for (kind, seat, *_), run in groupby(chance, lambda f: (type(f), *(getattr(f, n, 0) for n in _SOURCE))):
            if kind is Rolled:
                for fact in run:
                    copy.do(seat, Roll(fact.value))
            elif kind is Drawn:
                typed = arrange(game.rules, dealt := list(run))
                for some in [[draw] for draw in typed] if one_by_one else [typed]:
                    copy.do(seat, Reveal(tuple(draw.card for draw in some)))
                before, after = (
                    [d.card for d in some if d.to == "camp" and d.card != "JOKER"] for some in (dealt, typed)
                )
                camps[seat] = list(map(after.index, before)) or camps.get(seat)
    assert copy.match.state.round_scores == game.match.state.round_scores
    return copy.save()


_SOURCE = ("seat", "pile", "bottom")


@pytest.mark.parametrize("kind", OPTIONS)
def test_typing_each_hand_sorted_changes_no_figure(log, kind):
    for seed in range(2):
        game = log.start(kind, 3, seed=seed, options=OPTIONS[kind]).play(bot="greedy")
        dealt = at_a_table(log, game, "dealt", lambda _, draws: draws)
        typed = at_a_table(log, game, "sorted", as_sorted)
        assert [event.move for event in dealt.events[1:]] != [event.move for event in typed.events[1:]]
    log.catch_up()
    paths = [f"{name}?" for name, each in statistics_of(kind).items() if each.measures and not each.needs_reviews]
    paths += [f"{name}?by={by}&" for name in ("card-impact", "draw-fairness") for by in ("type,seat", "suit")]
    for path in (*paths, "card-impact?by=timing&"):
        one, other = (log.ask(f"{kind}/{path}tag={tag}") for tag in ("dealt", "sorted"))
        assert one.games == other.games == 2
        assert_frame_equal(*(each.rows.drop("^mean_minutes.*$") for each in (one, other)), abs_tol=1e-8)
    if kind != "immunity":  # whose moves name a camp by its place in the deal
        assert log.ask(f"{kind}/disputes").excluded["duplicate_games"] == 2


@pytest.mark.parametrize("kind", OPTIONS)
def test_typing_each_hand_sorted_or_card_by_card_changes_no_luck(log, monkeypatch, kind):
    monkeypatch.setattr(Judge, "judge", lambda *_: None)  # the search is slow, and has no part in luck
    game = log.start(kind, 3, seed=1, options=OPTIONS[kind]).play(40, bot="greedy")
    dealt = at_a_table(log, game, "dealt", lambda _, draws: draws)
    typed = at_a_table(log, game, "sorted", as_sorted, one_by_one=True)
    assert cards_of(dealt) != cards_of(typed)
    reviews = [review_game(each.rules, each.events) for each in (game, dealt, typed)]
    assert any(abs(seat.luck) > 0.001 for seat in reviews[0].seats)
    for review in reviews[1:]:
        assert [(s.luck, s.play) for s in review.seats] == [pytest.approx((s.luck, s.play)) for s in reviews[0].seats]
    whole, single = ([(each.luck, each.play) for each in review.events if any(each.luck)] for review in reviews[1:])
    assert np.array(whole) == pytest.approx(np.array(single), abs=1e-7)
    for each in (dealt, typed):
        for seat in range(3):
            if not each.match.over:
                each.command(commands.Resign(), seat=seat)
    one, other = (weigh_game(each.rules, each.events)["card"] for each in (dealt, typed))
    assert (one.value, one.early + one.late) == (other.value, pytest.approx(other.early + other.late, abs=2e-6))


def cards_of(game):
    return [fact.card for event in game.events for fact in event.facts if isinstance(fact, Drawn)]


def test_the_odds_of_two_hands_are_those_of_all_deals():
    first, second = hand_odds((3, 2), 7)
    for odds, size, pile in ((first, 3, 7), (second, 2, 4)):
        for k in range(pile + 1):
            counts = [sum(card < k for card in hand) for hand in combinations(range(pile), size)]
            assert (mean(counts), pvariance(counts)) == pytest.approx(
                (odds.chance * k, odds.linear * k + odds.quadratic * k * k)
            )


@pytest.mark.parametrize("needed", [1, 2, 4])
def test_with_jokers_that_are_drawn_again_no_card_is_favoured_over_all_orders_of_the_pile(needed):
    surpluses = {group: [] for group in ("a", "ab", "abcd", "J", "JK")}
    for pile in permutations("abcdJK"):
        last = [place for place, card in enumerate(pile) if card.islower()][needed - 1]
        drawn = Counter(pile[: last + 1])
        plain, jokers = hand_odds((needed,), 6, 2, drawn["J"] + drawn["K"])
        for group, found in surpluses.items():
            found.append(
                sum(drawn[card] for card in group) - (plain if group.islower() else jokers).chance * len(group)
            )
    for group, found in surpluses.items():
        odds, k = plain if group.islower() else jokers, len(group)
        assert (mean(found), pvariance(found)) == pytest.approx((0, odds.linear * k + odds.quadratic * k * k))
