"""A verdict holds on other deals, blames the move that lost the chance, and does so once."""

from types import SimpleNamespace

import pytest

from domain.domination.moves import DrawFromPack, Steal, TakeDiscard
from domain.immunity.moves import Play
from domain.immunomon import moves as immunomon
from domain.match.review.game import review_game
from domain.match.review.judge import Judge
from domain.match.review.report import MISTAKES, ReviewedEventOf
from domain.match.review.search import positions_along
from domain.match.review.verdict import Verdict
from tests.domain.domination.given import domination
from tests.domain.immunity.given import dealt, immunity
from tests.support.tables import Table


def verdict(table, *made, chance=1.0, seed=0):
    return Judge(table.rules, seed).verdict(table.state, table.view().to_act[0], made, chance, 1)


def test_the_better_line_runs_to_the_end_of_the_turn():
    game = dealt(rounds=1)  # the 6, 7, 8 and 9 go one on the other, on the rival's 5
    game.waste("6S")
    judged = review_game(game.rules, game.events).events[-1]
    assert judged.line[:4] == [Play(card, "water", 1, 3) for card in ("6S", "7S", "8S", "9S")]
    assert (judged.best, judged.skill) == (judged.line[0], 0)
    before = dealt(rounds=1)
    along = list(positions_along(before.rules, before.state, 0, tuple(judged.line)))
    assert [state.areas[1].camps[3].top for state, _ in along[:4]] == ["5S", "6S", "7S", "8S"]


def test_a_move_costs_nothing_while_the_better_one_is_still_open():
    game = domination("2S 3S 4H", "5S 6S 7S 2H 3H", "2D 3D", rounds=1)
    game.draw("KC")
    steals = [move for move in game.legal(0) if isinstance(move, Steal)]
    best = max(steals, key=lambda move: -verdict(game, move).loss)
    line = verdict(game, next(move for move in game.legal(0) if move not in steals)).line
    first, second = [move for move in line if isinstance(move, Steal)]
    assert verdict(game, best).loss == 0
    assert verdict(game, second, first).loss == pytest.approx(0, abs=1e-9)


def test_putting_off_a_certain_defeat_is_no_better_than_meeting_it():
    game = domination("2S", "3S 4S 5S 3H 4H 5H", "3D 4D 5D 6D", pack="2C", rounds=1)
    game.state.discard = "6S"
    game.state.out.remove("6S")
    for move in (DrawFromPack(), TakeDiscard("6S")):
        assert verdict(game, move) == Verdict()


def test_no_cost_is_above_the_chance_that_the_seat_had():
    game = immunity(rounds=1)
    waste = next(move for move in game.legal(0) if not isinstance(move, Play))
    assert verdict(game, waste).loss > 0.05
    assert verdict(game, waste, chance=0.03).loss == 0.03


def test_the_mistakes_of_a_game_are_mistakes_on_other_deals():
    table = Table("domination", 3, options={"rounds": 1}, seed=3).play_out("random")
    one, other = (review_game(table.rules, table.events, seed) for seed in (0, 1))
    flagged = [each.version for each in one.events if each.judgement in MISTAKES]
    again = [version for version in flagged if other.events[version - 1].judgement in MISTAKES]
    assert len(again) >= 0.85 * len(flagged) > 4
    assert [each.loss for each in one.events] != [each.loss for each in other.events]
    for before, event in zip(one.events, one.events[1:], strict=False):
        assert event.loss <= before.win_chance[event.seat]
        assert event.line[:1] == ([event.best] if event.best else [])


def test_skill_tells_a_random_mover_from_greedy_in_a_game_that_it_has_lost():
    table = Table("domination", 3, options={"rounds": 1}, seed=1)
    while not table.match.over:
        table.bot_move(["random", "greedy", "expert"][table.view().to_act[0]])
    review = review_game(table.rules, table.events)
    assert review.seats[0].skill < review.seats[1].skill < review.seats[2].skill <= 1
    own = [each.skill for each in review.events if each.seat == 0 and each.skill is not None]
    assert (review.seats[0].skill, review.seats[0].skill_decisions) == (pytest.approx(sum(own) / len(own)), len(own))


CARD, OTHER, END = immunomon.Play("vaccine"), immunomon.Play("skin"), immunomon.EndTurn()


@pytest.mark.parametrize(
    ("decisions", "counted"),
    [  # each decision's turn, move made, better move and loss; and where each is counted, if it is a mistake
        ([(1, END, CARD, 0.05), (1, END, CARD, 0.06), (2, END, CARD, 0.05)], [1, 1, 1]),
        ([(1, END, CARD, 0.05), (2, END, CARD, 0.05), (3, END, CARD, 0.3), (4, END, CARD, 0.4)], [3, 3, 3, 3]),
        ([(1, END, CARD, 0.05), (2, END, OTHER, 0.05)], [1, 2]),
        ([(1, END, CARD, 0.05), (2, CARD, None, 0), (3, END, CARD, 0.05)], [1, None, 3]),
        ([(1, OTHER, END, 0.05), (1, OTHER, END, 0.05), (2, OTHER, END, 0.05)], [1, 1, 3]),
    ],
    ids=["turn after turn", "grown into a blunder", "another card", "another copy", "no card"],
)
def test_one_miss_is_one_mistake(decisions, counted):
    class Given(Judge):
        def verdict(self, state, seat, made, chance, version):
            _, _, better, loss = decisions[version - 1]
            return Verdict(loss, (better,) if better else ())

    judge, events = Given(SimpleNamespace(legal_moves=lambda state, seat: [CARD, OTHER, END])), []
    for version, (turn, made, _, _) in enumerate(decisions, 1):
        events.append(ReviewedEventOf(version, 0, [], [], []))
        judge.judge(SimpleNamespace(turn=turn), (made,), 1, events[-1])
    assert [each.version if each.judgement in MISTAKES else each.counted_at for each in events] == counted
    assert all(each.loss == 0 for each in events if each.counted_at)
