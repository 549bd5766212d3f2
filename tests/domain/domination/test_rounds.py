"""Scoring, carried cards, the next round, the end, and seats that leave."""

from collections import Counter

import pytest

from domain.domination.facts import Carried, SuitScored
from domain.domination.game import Domination
from domain.domination.moves import DrawFromPack, GiveUp, TakeDiscard
from domain.match.commands import Adjust, Resign
from domain.match.facts import Abandoned, Drawn, RoundScored, Shuffled
from domain.match.views import CardChance
from domain.refusal import Refusal
from tests.domain.domination.given import Game, dealt, domination

SIX_HEARTS = "2H 3H 4H 5H 6H KH"


def test_the_round_ends_when_the_turn_that_empties_the_pack_is_complete():
    game = domination("2H", "3H 4H", "2D", pack="KH", rounds=1)
    game.draw("KH")
    game.move("steal", "3H", target=1)
    game.move("steal", "2D", target=2)
    game.keep("KH 3H")
    assert game.view().round_scores == []
    game.move("discard", "2D")
    assert (game.view().round_scores, game.table.discard) == ([(3, 0, 0)], None)


def test_six_hearts_that_win_the_suit_score_six_and_the_runner_up_nothing():
    game = domination(SIX_HEARTS, "7H 8H JH 9H 10H", "", pack="2C")
    facts = game.finish_round()
    assert SuitScored(1, "hearts", (0,), 6, counts=(6, 5, 0), protected=(0, 3, 0), carried=(0, 0, 0)) in facts
    assert RoundScored(1, (6, 0, 0)) in facts
    assert "Nobody held spades. Ana won hearts: 6 points." in game.sentence()


@pytest.mark.parametrize(
    ("seats", "scores"),
    [
        (("2S 3S 4S 5S", "6S 7S 8S 9S", "10S"), (2, 2, 0)),
        (("2S", "3S", "4S"), (2, 2, 2)),
        (("2S 3S 2H 3H 4H 2D", "4S 5S 5H", "3D 4D"), (5, 2, 2)),
        (("", "", ""), (0, 0, 0)),
    ],
)
def test_seats_tied_for_the_most_of_a_suit_score_two_each(seats, scores):
    game = domination(*seats, pack="2C")
    assert tuple(seat.round_score for seat in game.table.seats) == scores
    assert RoundScored(1, scores) in game.finish_round()


def test_an_outright_winner_carries_three_number_cards_and_a_tied_seat_one():
    game = domination(SIX_HEARTS, "2S 3S", "4S 5S", pack="2C")
    game.finish_round()
    assert game.view().chance == CardChance("hearts", 0, 3, False)
    assert game.refused("reveal", cards=["KH"]) == "card_not_in_pile"
    assert game.refused("reveal", cards=["2H", "3H", "4H", "5H"]) == "too_many_cards"
    game.reveal("6H 2H 4H")
    assert game.view().chance == CardChance("spades", 1, 1, False)
    game.reveal("3S")
    assert Carried(0, "hearts", ("6H", "2H", "4H")) in game.reveal("4S")
    assert [game.held(seat) for seat in range(3)] == ["6H 2H 4H", "3S", "4S"]


def test_a_pile_with_few_number_cards_carries_those_with_nothing_to_report():
    game = domination("AH 2H JH 9H KH", "QS", "KS", pack="2C")
    game.finish_round()
    assert [game.held(seat) for seat in range(3)] == ["2H 9H", "", ""]
    assert game.view().chance == CardChance("pack", 0, 3, False)


def test_the_server_picks_carried_cards_at_random_among_the_number_cards():
    picked = set()
    for seed in range(12):
        game = Game("domination", 3, options={"rounds": 2}, seed=seed).play_out("greedy")
        facts = [fact for event in game.events for fact in event.facts]
        picked |= {fact.card[:-1] for fact in facts if isinstance(fact, Drawn) and fact.to == "next_round"}
    assert picked == {"2", "3", "4", "5", "6", "7", "8", "9", "10"}


def test_all_other_cards_are_shuffled_and_each_seat_is_dealt_three_more():
    game = domination("2H 3H 4H KH", "5H", "", pack="2C")
    game.finish_round()
    assert (game.table.round, game.table.pack, game.table.out) == (2, 51, [])
    assert game.refused("reveal", cards=["2H"]) == "card_not_in_pile"
    for hand in ("5H 2C 3C", "2S 3S 4S", "2D 3D 4D"):
        game.reveal(hand)
    assert (game.held(0), game.table.pack) == ("2H 3H 4H 5H 2C 3C", 42)


def test_the_next_seat_starts_the_next_round_powers_first_and_carried_cards_can_be_stolen():
    game = domination("2H 3H 4H KH", "", "", pack="2C")
    game.finish_round()
    for hand in ("QC 2C 3C", "2S 3S 4S", "KH 3D 4D"):
        game.reveal(hand)
    assert [(power.seat, power.card) for power in game.table.powers] == [(2, "KH"), (0, "QC")]
    game.move("steal", "2H", target=0)
    game.move("steal", "3H", target=0)
    game.keep("2H 3H")
    game.move("draw_two")
    game.reveal("5C 6C")
    game.keep("5C 6C")
    assert (game.actor, game.held(2)) == (1, "KH 2H 3H 3D 4D")


def test_a_seat_that_starts_a_round_with_four_suits_drops_one_when_its_turn_comes():
    game = domination("2H 3H 4H", "", "", pack="2C")
    game.finish_round()
    for hand in ("2S 2D 2C", "3S 4S 5S", "3D 4D 5D"):
        game.reveal(hand)
    for card in ("6S", "6D"):
        assert len(game.table.seats[0].piles) == 4
        game.draw(card)
        game.keep(card)
    assert {type(move) for move in game.legal(0)} == {GiveUp}
    game.move("give_up", suit="clubs")
    assert game.held(0) == "2S 2H 3H 4H 2D"


def test_a_game_lasts_ten_rounds_unless_told_otherwise():
    game = Game("domination", 4).play_out("greedy")
    assert game.view().options == {"rounds": 10, "target_points": None}
    assert len(game.view().round_scores) == 10


@pytest.mark.parametrize(("target", "status"), [(6, "finished"), (7, "playing")])
def test_a_target_is_checked_when_a_round_is_scored(target, status):
    game = domination(SIX_HEARTS, "2S", "2D", pack="2C", target_points=target)
    assert game.view().status == "playing"
    game.finish_round()
    assert game.view().status == status


def test_a_game_to_100_points_ends_with_the_first_round_that_reaches_them():
    view = Game("domination", 3, options={"target_points": 100}).play_out("greedy").view()
    before = [total - last for total, last in zip(view.scores, view.round_scores[-1], strict=True)]
    assert max(before) < 100 <= max(view.scores)


def test_the_highest_total_wins_when_several_pass_the_target():
    game = domination("2H 3H", "2S 3S 4S", "2D", pack="2C", target_points=2)
    game.finish_round()
    assert game.view().winners == (1,)


def test_a_tie_for_the_game_is_a_shared_win():
    game = domination("2H 3H", "2S 3S", "2D", pack="2C", rounds=1)
    game.finish_round()
    assert (game.view().winners, game.refusal(1, DrawFromPack())) == ((0, 1), "game_over")


@pytest.mark.parametrize("options", [{"rounds": 3, "target_points": 50}, {"rounds": 0}, {"target_points": 501}])
def test_a_game_has_one_way_of_ending_within_bounds(options):
    with pytest.raises(Refusal, match=r"options\.(rounds|target_points)") as refused:
        Game("domination", 3, options=options)
    assert refused.value.code == "invalid_options"


def test_a_game_that_reaches_the_cap_on_turns_is_abandoned():
    game = domination("2H", "2S", "2D")
    game.state.turn = Domination.max_turns
    game.draw("3H")
    assert Abandoned("turn_cap") in game.keep("3H")


def test_a_seat_that_resigns_is_skipped_and_its_cards_leave_play():
    game = domination("2H", "3H 4H", "2D", pack="5D 2C", rounds=1)
    game.do(1, Resign())
    game.draw("5D")
    game.move("discard", "5D")
    assert TakeDiscard("5D") in game.legal(2)
    assert RoundScored(1, (1, 0, 1)) in game.finish_round()


def test_a_discard_does_not_pass_on_when_the_seat_that_could_take_it_resigns():
    game = domination("2H", "3H", "2D")
    game.draw("5D")
    game.move("discard", "5D")
    game.do(1, Resign())
    assert game.legal(2) == [DrawFromPack()]


def test_a_seat_that_resigns_loses_its_dealt_powers_and_is_no_target():
    game = dealt("KH 2H 3H", "AS 2S 3S", "2D 3D 4D")
    game.do(0, Resign())
    assert (game.actor, game.refused("steal", "2H", target=0)) == (1, "no_such_target")


def test_a_leader_who_resigns_keeps_its_points_carries_nothing_and_cannot_win():
    game = domination(SIX_HEARTS, "2S", "", pack="2C")
    game.finish_round()
    game.do(0, Resign())
    assert (game.table.round, game.table.pack, game.view().chance.seat) == (2, 53, 1)
    game.do(1, Resign())
    assert (game.view().scores, game.view().winners) == ([6, 1, 0], (2,))


def test_the_points_of_a_seat_that_has_left_do_not_reach_the_target():
    game = domination("2H", "2S", "2D", pack="2C", target_points=10)
    game.do(None, Adjust(2, 10))
    game.do(2, Resign())
    game.finish_round()
    assert (game.view().scores, game.view().status) == ([1, 1, 10], "playing")


def test_a_suits_result_says_what_was_carried_into_the_round():
    game = domination("2H 3H KH", "2S", "3S", pack="2C")
    game.finish_round()
    for hand in ("2C 3C 4C", "5C 6C 7C", "4H 5H 6H"):
        game.reveal(hand)
    game.state.piles["pack"].instances[:] = ["8C"]
    assert (
        SuitScored(2, "hearts", (2,), 3, counts=(2, 0, 3), protected=(0, 0, 0), carried=(2, 0, 0))
        in game.finish_round()
    )


def test_each_round_picks_its_carried_cards_from_a_new_shuffle():
    game = Game("domination", 3).play_out("greedy")
    picks = Counter(fact.pile for event in game.events for fact in event.facts if isinstance(fact, Shuffled))
    assert {key: pile.shuffles for key, pile in game.state.piles.items()} == picks
    assert sorted(picks.values())[-2] > 1  # the pack is not the only one that was shuffled again
