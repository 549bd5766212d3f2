"""Water, camps, waste, immunity and jokers."""

import pytest

from domain.immunity.facts import ImmunityGained, ImmunityLost, Played, TurnEnded
from domain.immunity.moves import EndTurn, Play, Waste
from domain.immunity.state import Camp
from tests.domain.immunity.given import immunity, play

IMMUNE = "7S> 3D> KH> 5C>"


def test_a_card_on_an_opponents_camp_lies_sideways_and_scores_one():
    game = immunity()
    assert game.play("8H", target=1, camp=0) == [Played(0, "8H", "water", 1, 0, sideways=True, points=1)]
    assert (game.seat(1).camps[0], game.seat(0).round_score, game.seat(1).round_score) == (Camp("8H", True), 1, 0)
    assert game.sentence() == "Ana put the 8♥ on Bo's first camp: 1 point."


def test_a_card_on_ones_own_camp_lies_straight_and_scores_nothing():
    game = immunity(camps="7C> 2D 4C 4D")
    game.play("8H", target=0, camp=0)
    assert (game.seat(0).camps[0], game.seat(0).round_score) == (Camp("8H", False), 0)


@pytest.mark.parametrize(
    ("card", "goes_on"), [("QH", {"J", "K"}), ("AH", {"2", "K"}), ("KH", {"Q", "A"}), ("2H", {"A", "3"})]
)
def test_a_card_goes_only_one_rank_up_or_down_and_ace_touches_two_and_king(card, goes_on):
    for rank in ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"):
        game = immunity(water=card, their_camps=f"{rank}C 3D KH 5C", camps=f"{rank}C 3D KH 5C")
        expected = None if rank in goes_on else "rank_not_adjacent"
        assert [game.refused(card, target=target, camp=0) for target in (0, 1)] == [expected, expected]


def test_suits_and_colours_do_not_matter():
    game = immunity(water="8H", their_camps="7S 7H 7D 7C")
    assert [game.refused("8H", target=1, camp=camp) for camp in range(4)] == [None] * 4


def test_a_turns_cards_may_be_spread_over_opponents_and_oneself():
    game = immunity(water="8H 3H 5H 9H", seats=3)
    game.play("8H", target=1, camp=0)
    game.play("3H", target=2, camp=0)
    game.play("5H", target=0, camp=2)
    game.play("9H", target=1, camp=0)
    assert game.seat(0).round_score == 3


def test_water_goes_only_on_a_camp_or_ones_own_waste():
    game = immunity(water="8H", camps="7C 2D 4C 4D")
    assert game.legal(0) == [Play("8H", "water", 0, 0), Play("8H", "water", 1, 0), Waste("8H")]


def test_a_move_needs_the_turn_the_card_and_a_target():
    game = immunity()
    assert game.refusal(1, play("6S", target=1, camp=0)) == "not_your_turn"
    assert game.refused("6H", target=1, camp=0) == "card_not_held"
    assert game.refusal(0, Waste("6H")) == "card_not_held"
    assert game.refused("8H", target=2, camp=0) == "no_such_target"
    assert game.refused("8H", target=1, camp=0, sideways=False) == "sideways_not_allowed"


def test_cards_are_wasted_in_the_order_chosen_even_where_they_could_be_played():
    game = immunity()
    game.waste("10H 8H")
    assert (game.seat(0).waste, game.seat(0).round_score) == (["10H", "8H"], -4)


def test_a_turn_ends_only_when_its_seat_says_so_once_the_water_is_gone():
    game = immunity()
    game.waste("8H 9H 10H")
    assert game.refusal(0, EndTurn()) == "water_remaining"
    game.waste("JH")
    assert game.legal(0) == [EndTurn()]
    game.end_turn()
    game.reveal("2H 3H 4H 5H")
    assert (game.seat(0).water, game.actor) == (["2H", "3H", "4H", "5H"], 1)


def test_the_waste_opens_after_all_four_water_cards_and_is_played_from_the_top():
    game = immunity(waste="3C 4H")
    assert game.refused("4H", source="waste", target=1, camp=1) == "waste_locked"
    game.play_run()
    assert game.refused("3C", source="waste", target=0, camp=0) == "card_not_held"
    game.play("4H", source="waste", target=1, camp=1)
    game.play("3C", source="waste", target=0, camp=0)
    assert (game.seat(1).camps[1], game.seat(0).camps[0]) == (Camp("4H", True), Camp("3C", False))
    assert (game.seat(0).round_score, game.legal(0)) == (5, [EndTurn()])


def test_playing_the_waste_is_never_compulsory():
    game = immunity(waste="4H")
    game.play_run()
    assert game.end_turn() == [TurnEnded(0, immune=())]


@pytest.mark.parametrize(("rule", "code"), [("after_four_on_camps", "waste_locked"), ("after_water_gone", None)])
def test_whether_a_wasted_water_card_locks_the_waste_is_an_option(rule, code):
    game = immunity(water="8H 9H 10H 4H", waste_play=rule)
    game.waste("4H")
    assert game.refused("4H", source="waste", target=1, camp=1) == "waste_locked"
    for card in ("8H", "9H", "10H"):
        game.play(card, target=1, camp=0)
    assert game.refused("4H", source="waste", target=1, camp=1) == code


def test_the_fourth_sideways_card_grants_immunity_at_once():
    game = immunity(water="8H 9C 2D 2S", their_camps="7S 3D> KH> 5C>")
    assert ImmunityGained(seat=1) in game.play("8H", target=1, camp=0)
    assert game.refused("9C", target=1, camp=0) == "target_immune"
    assert game.sentence() == "Ana put the 8♥ on Bo's first camp: 1 point, and Bo is now immune."


def test_a_sideways_camp_can_be_played_on_while_another_is_straight():
    game = immunity(their_camps="7S> 3D> KH> 5C")
    game.play("8H", target=1, camp=0)
    assert (game.seat(0).round_score, game.seat(1).immune) == (1, False)


def test_immunity_holds_against_cards_from_the_waste():
    game = immunity(water="3H 4H 5H 6H", their_camps=IMMUNE, waste="8H")
    for card in ("3H", "4H", "5H", "6H"):
        game.play(card, target=0, camp=0)
    assert game.refused("8H", source="waste", target=1, camp=0) == "target_immune"


def test_playing_on_ones_own_camp_gives_up_immunity():
    game = immunity(camps=IMMUNE)
    assert ImmunityLost(seat=0) in game.play("8H", target=0, camp=0)


def test_wasting_a_card_keeps_immunity_at_a_cost_of_two():
    game = immunity(water="8H", camps=IMMUNE)
    game.waste("8H")
    assert game.end_turn() == [TurnEnded(0, immune=(0,))]
    assert game.seat(0).round_score == -2


def test_a_joker_waits_in_the_waste_for_all_four_water_cards():
    game = immunity(waste="JOKER")
    assert game.refused("JOKER", source="waste", target=1, camp=1, sideways=True) == "waste_locked"
    assert game.refused("JOKER", target=1, camp=1, sideways=True) == "card_not_held"
    game.play_run()
    assert game.refused("JOKER", source="waste", target=1, camp=1) == "sideways_required"
    assert len(game.legal(0)) == 2 * 4 * 2 + 1  # seats × camps × ways to lie, and the end of the turn


@pytest.mark.parametrize(("target", "score"), [(0, 4), (1, 5)])
@pytest.mark.parametrize("sideways", [True, False])
def test_a_joker_scores_one_on_an_opponent_and_nothing_on_oneself_either_way(target, score, sideways):
    game = immunity(waste="JOKER")
    game.play_run()
    assert game.seat(0).round_score == 2
    game.play("JOKER", source="waste", target=target, camp=1, sideways=sideways)
    assert (game.seat(0).round_score, game.seat(target).camps[1]) == (score, Camp("JOKER", sideways))


def test_a_sideways_joker_gives_oneself_immunity():
    game = immunity(camps="2C> 2D> 4C> 4D", waste="JOKER")
    game.play_run()
    assert ImmunityGained(0) in game.play("JOKER", source="waste", target=0, camp=3, sideways=True)


@pytest.mark.parametrize("sideways", [True, False])
def test_a_joker_goes_on_an_immune_opponent_and_straight_it_takes_the_immunity_away(sideways):
    game = immunity(camps="7C 2D 4C 4D", their_camps=IMMUNE, waste="JOKER")
    for card in ("8H", "9H", "10H", "JH"):
        game.play(card, target=0, camp=0)
    facts = game.play("JOKER", source="waste", target=1, camp=2, sideways=sideways)
    assert (game.seat(1).immune, ImmunityLost(1) in facts, facts[0].points) == (sideways, not sideways, 1)


def test_any_card_goes_on_a_joker():
    game = immunity(water="2H 7C QD AS", their_camps="JOKER 3D KH 5C")
    assert [game.refused(card, target=1, camp=0) for card in ("2H", "7C", "QD", "AS")] == [None] * 4


def test_each_turn_must_open_the_waste_with_its_own_four_cards():
    game = immunity()
    game.play_run()
    game.end_turn()
    game.reveal("2H 3H 4H 5H")
    game.waste("6S 7S 8S 9S")
    assert game.refused("9S", source="waste", target=0, camp=0) == "waste_locked"
