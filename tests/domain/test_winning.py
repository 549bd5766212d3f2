"""Low scores, partnerships and leaving: who wins, wherever a game can end."""

import pytest

from domain.match.commands import Adjust, EnterResult, Finish, Forfeit, Resign
from domain.match.facts import RoundScored
from domain.match.results import standing
from domain.match.review.chances import win_chances
from domain.match.winning import WinRule
from tests.conformance.hearts import Hearts, PartnershipHearts
from tests.support.tables import Table

PAIRS = ((0, 2), (1, 3))


def scoring(game, scores):
    """A game whose round is scored so when it ends early."""

    class Scored(game):
        def score_round_in_play(self, state, step):
            step.emit(RoundScored(1, scores))

    return Table(Scored, 4)


@pytest.mark.parametrize(
    ("rule", "scores", "winners", "shares"),
    [
        (WinRule(3), [5, 9, 9], (1, 2), [0, 0.5, 0.5]),
        (WinRule(3, "low"), [5, 9, 9], (0,), [1, 0, 0]),
        (WinRule(4, "high", PAIRS), [10, 7, 0, 4], (1, 3), [0, 1, 0, 1]),
        (WinRule(4, "low", PAIRS), [10, 7, 0, 4], (0, 2), [1, 0, 1, 0]),
        (WinRule(4, "high", PAIRS), [0, 0, 0, 0], (0, 1, 2, 3), [0.5] * 4),
        (WinRule(3, "high", ((1, 2),)), [61, 59, 59], (0,), [1, 0, 0]),
    ],
)
def test_the_best_side_wins_and_each_partner_has_its_whole_share(rule, scores, winners, shares):
    assert (rule.leaders(scores), rule.shares(winners)) == (winners, shares)


@pytest.mark.parametrize("sides", [((0, 1), (1, 2)), ((0, 4),)])
def test_a_seat_is_at_the_table_and_in_one_side(sides):
    with pytest.raises(ValueError, match="each at most once"):
        WinRule(4, "high", sides)


def test_partnerships_leave_out_the_seats_that_a_table_lacks():
    class FourOrSix(Hearts):
        partnerships = ((0, 2, 4), (1, 3, 5))

    assert FourOrSix.win_rule_at(4).sides == PAIRS


def test_called_time_and_a_later_adjustment_go_by_the_lowest_score():
    table = scoring(Hearts, (13, 2, 6, 5))
    table.do(None, Finish())
    assert (table.state.winners, standing(table.rules, table.state)) == ((1,), [-13, -2, -6, -5])
    table.do(None, Adjust(1, 4))
    assert table.state.winners == (3,)


def test_an_adjustment_is_made_to_both_partners():
    table = scoring(PartnershipHearts, (10, 16, 10, 16))
    table.do(None, Finish())
    assert table.state.winners == (0, 2)
    table.do(None, Adjust(2, 7))
    assert (table.view().scores, table.state.winners) == ([17, 16, 17, 16], (1, 3))


def test_a_game_that_needs_every_seat_ends_and_the_best_of_the_rest_wins():
    table = scoring(Hearts, (13, 2, 6, 5))
    table.do(1, Resign())
    assert (table.state.winners, table.state.ended) == ((3,), "resignation")


@pytest.mark.parametrize(("seat", "command"), [(2, Resign()), (None, Forfeit(2))])
def test_a_side_loses_together_whatever_its_score(seat, command):
    table = scoring(PartnershipHearts, (0, 26, 0, 26))
    table.do(seat, command)
    assert table.state.winners == (1, 3)
    table.do(None, Adjust(0, -50))
    assert table.state.winners == (1, 3)


@pytest.mark.parametrize(
    ("game", "result", "winners", "ranks"),
    [
        (Hearts, EnterResult((13, 2, 6, 5), (), None), (1,), [0, 3, 1, 2]),
        (PartnershipHearts, EnterResult((13, 2, 6, 5), (), None), (1, 3), [0, 2, 0, 2]),
        (PartnershipHearts, EnterResult((), (), (2,)), (0, 2), [0, 0, 0, 0]),
        (PartnershipHearts, EnterResult((), (2, 1, 2, 1), None), (1, 3), [0, 2, 0, 2]),
    ],
)
def test_a_result_alone_is_won_in_the_same_way(game, result, winners, ranks):
    table = Table(game, 4, dealing="table")
    table.do(None, result)
    assert (table.state.winners, standing(table.rules, table.state)) == (winners, ranks)


@pytest.mark.parametrize(
    ("game", "result", "said"),
    [
        (Hearts, EnterResult((13, 2, 6, 5), (), (0,)), "goes by the lowest score"),
        (Hearts, EnterResult((13, 2, 6, 5), (2, 1, 3, 4), None), "goes by the lowest score"),
        (PartnershipHearts, EnterResult((), (1, 2, 3, 4), None), "are partners"),
    ],
)
def test_a_result_against_the_way_of_winning_is_refused(game, result, said):
    assert said in Table(game, 4, dealing="table").refusal_of(None, result).detail


def test_chances_favour_the_lowest_score_and_partners_have_one_chance():
    alone, paired = Table(Hearts, 4), Table(PartnershipHearts, 4)
    for table in (alone, paired):
        table.do(None, Adjust(0, 20))
    first, *others = win_chances(alone.rules, alone.state)
    assert first < min(others)
    north, east, south, west = win_chances(paired.rules, paired.state)
    assert (north, east, north + east) == (south, west, pytest.approx(1))
    assert north < east
