"""The deal, refills, scoring, the end, and seats that leave."""

from collections import Counter

import pytest

from domain.immunity.facts import Played, RoundBegan, TurnEnded
from domain.immunity.moves import EndTurn
from domain.immunity.state import Camp
from domain.match.commands import Resign
from domain.match.facts import RoundScored, Taken, TurnBegan
from domain.match.views import CardChance
from domain.refusal import Refusal
from domain.standard_cards import read_card
from tests.domain.immunity.given import OPENING, Game, dealt, immunity


def facts_of(game, kind):
    return [fact for event in game.events for fact in event.facts if isinstance(fact, kind)]


@pytest.mark.parametrize("seats", [1, 13])
def test_two_to_twelve_play(seats):
    with pytest.raises(Refusal, match="takes 2 to 12 players"):
        Game("immunity", seats)


def test_each_seat_lays_four_camps_then_four_water_cards_from_its_own_54():
    game = dealt(3)
    for seat in range(3):
        assert game.seat(seat).camps == [Camp(card, False) for card in ("2S", "3S", "4S", "5S")]
        assert (game.seat(seat).water, game.seat(seat).well) == (["6S", "7S", "8S", "9S"], 46)
    assert game.actor == 0


def test_a_joker_in_the_deal_starts_the_waste_and_the_next_card_takes_its_place():
    game = Game("immunity", 2, dealing="table")
    game.reveal("2S JOKER 3S 4S 5S 6S JOKER 7S")
    assert game.view().chance == CardChance("well", 0, 2, False)
    game.reveal("8S 9S")
    seat = game.seat(0)
    assert [camp.top for camp in seat.camps] + seat.water == OPENING.split()
    assert (seat.waste, seat.well, seat.round_score) == (["JOKER", "JOKER"], 44, -4)


def test_a_joker_in_a_refill_goes_on_top_of_the_waste():
    game = immunity(waste="3C")
    game.play_run()
    game.end_turn()
    game.reveal("2H JOKER 3H 4H 5H")
    assert (game.seat(0).water, game.seat(0).waste) == (["2H", "3H", "4H", "5H"], ["3C", "JOKER"])


def test_jokers_at_the_bottom_of_the_well_go_onto_the_waste_with_nothing_to_report():
    game = immunity(well="2H 3H 4H 5H JOKER JOKER")
    game.play_run()
    game.end_turn()
    assert game.reveal("2H 3H 4H 5H").count(Taken(0, "well/0", "JOKER", "waste")) == 2
    assert (game.seat(0).well, game.seat(0).round_score, game.view().chance) == (0, 0, None)


def test_a_report_is_checked_against_the_well():
    game = immunity()
    assert game.refusal(0, {"type": "reveal", "cards": ["2H"]}) == "no_chance_pending"
    game.play_run()
    game.end_turn()
    assert game.refusal(0, EndTurn()) == "chance_pending"
    assert game.refusal(1, {"type": "reveal", "cards": ["2H"]}) == "not_your_turn"
    assert game.refusal(0, {"type": "reveal", "cards": ["?"]}) == "card_must_be_named"
    assert game.refusal(0, {"type": "reveal", "cards": ["2H", "2H"]}) == "card_not_in_pile"
    assert game.refusal(0, {"type": "reveal", "cards": ["2H", "3H", "4H", "5H", "6H"]}) == "too_many_cards"
    with pytest.raises(Refusal, match="2S cannot come from the well: it came out at version 2"):
        game.reveal("2H 2S")
    assert game.seat(0).water == []


def test_every_seat_has_twelve_turns_a_round_in_rising_order():
    game = Game("immunity", 3, options={"rounds": 1}).play_out()
    assert [fact.seat for fact in facts_of(game, TurnEnded)] == [0, 1, 2] * 12
    assert [game.seat(seat).well for seat in range(3)] == [0, 0, 0]


def test_there_is_a_round_for_each_seat_and_the_first_turn_rotates():
    game = Game("immunity", 3).play_out()
    assert [fact.round for fact in facts_of(game, RoundBegan)] == [1, 2, 3]
    assert [fact.seat for fact in facts_of(game, TurnBegan)][::36] == [0, 1, 2]


def test_a_round_scores_cards_on_opponents_less_twice_the_waste():
    game = Game("immunity", 3, options={"rounds": 1}, seed=5).play_out("greedy")
    on_opponents = Counter(fact.seat for fact in facts_of(game, Played) if fact.target != fact.seat)
    assert game.view().scores == [on_opponents[seat] - 2 * len(game.seat(seat).waste) for seat in range(3)]


def last_turns(**given):
    """Both wells are empty. Seat 0 plays its water for 4 points, and seat 1 wastes its own for -8."""
    game = immunity(well="", **given)
    game.state.piles["well/1"].instances.clear()
    game.play_run()
    game.end_turn()
    game.waste("6S 7S 8S 9S")
    game.end_turn()
    return game


def test_an_unplayed_joker_counts_against_its_owner_and_a_score_may_be_negative():
    game = last_turns(waste="JOKER")
    assert facts_of(game, RoundScored) == [RoundScored(1, (2, -8))]
    assert (game.view().table.round, game.view().chance) == (2, CardChance("well", 0, 8, False))


def test_the_highest_total_wins_and_then_no_move_is_taken():
    game = last_turns(rounds=1)
    assert (game.view().status, game.view().winners) == ("finished", (0,))
    assert game.refusal(0, EndTurn()) == "game_over"


def test_a_tie_for_the_game_is_a_shared_win():
    game = last_turns(waste="2H 3H 4H 5H 6H 7H", rounds=1)
    assert (game.view().scores, game.view().winners) == ([-8, -8], (0, 1))


def test_totals_add_up_the_rounds():
    view = Game("immunity", 2, options={"rounds": 3}).play_out().view()
    assert view.scores == [sum(scores[seat] for scores in view.round_scores) for seat in range(2)]
    assert len(view.round_scores) == 3


@pytest.mark.parametrize("options", [{"rounds": 0}, {"rounds": 51}, {"waste_play": "always"}, {"jokers": 3}])
def test_unknown_options_are_refused(options):
    with pytest.raises(Refusal, match=next(iter(options))) as refused:
        Game("immunity", 2, options=options)
    assert refused.value.code == "invalid_options"


def test_a_seat_that_resigns_is_skipped_and_points_scored_on_it_stand():
    game = immunity(seats=3)
    game.play("8H", target=1, camp=0)
    game.do(1, Resign())
    assert (game.seat(1).camps, game.seat(1).well, game.seat(0).round_score) == ([], 0, 1)
    assert game.refused("9H", target=1, camp=0) == "no_such_target"
    assert game.refusal(1, EndTurn()) == "seat_left"
    game.waste("9H 10H JH")
    game.end_turn()
    game.reveal("2H 3H 4H 5H")
    assert game.actor == 2


def test_resigning_in_ones_own_turn_passes_it_on():
    game = immunity(seats=3)
    game.do(0, Resign())
    assert (game.actor, game.view().chance) == (1, None)


def test_the_last_rival_wins_whatever_the_score():
    game = immunity()
    game.play_run()
    game.do(0, Resign())
    assert (game.view().scores, game.view().winners) == ([4, 0], (1,))


@pytest.mark.parametrize(
    ("typed", "card"),
    [
        ("as", "AS"),
        ("Th", "10H"),
        (" 10 h ", "10H"),
        ("q♦", "QD"),
        ("K♣\ufe0f", "KC"),
        ("2♤", "2S"),
        ("Joker", "JOKER"),
    ],
)
def test_a_card_is_read_as_people_type_it(typed, card):
    assert read_card(typed) == card


@pytest.mark.parametrize("typed", ["1H", "11S", "A", "AX", "T", "ASS", " ", "?"])
def test_what_is_no_card_is_refused(typed):
    assert immunity().refused(typed, target=1, camp=0) == "unknown_card"


def test_the_log_holds_the_tidy_spelling():
    game = immunity()
    game.play(" 8♥", target=1, camp=0)
    assert game.events[-1].move.card == "8H"
