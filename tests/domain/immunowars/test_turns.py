import pytest

from domain.immunowars import facts
from domain.match.facts import Finished, RoundScored
from domain.refusal import Refusal
from tests.domain.immunowars.lab import FILLER, LAB_SET, STARTER, Lab, card, card_set, damage, of_type
from tests.support.tables import Table

COUGH = card("cough", "virus", {"timers": 3, "per_turn": [damage(1)]}, transmission="airborne", severity=1, copies=3)


def opening(seats, *rolls):
    game = Table("immunowars", seats, dealing="table", card_set=LAB_SET)
    for value in rolls:
        game.do(game.view().chance.seat, {"type": "roll", "value": value})
    return game


@pytest.mark.parametrize(("mode", "hp", "atp"), [("normal", 10, 0), ("blitzkrieg", 6, 2)])
def test_each_mode_sets_hp_and_atp(mode, hp, atp):
    table = Table("immunowars", 3, card_set=STARTER, options={"mode": mode}).view().table
    assert [(seat.hp, seat.atp) for seat in table.seats] == [(hp, atp)] * 3
    assert [deck.size for deck in table.decks] == [54, 54]


@pytest.mark.parametrize("seats", [1, 7])
def test_two_to_six_play(seats):
    with pytest.raises(Refusal, match="2 to 6 players"):
        Table("immunowars", seats, card_set=STARTER)


def test_highest_roller_starts_and_only_the_tied_roll_again():
    game = opening(3, 5, 2, 5)
    assert game.view().chance.seat == 0
    game.do(0, {"type": "roll", "value": 1})
    assert game.view().chance.seat == 2
    assert facts.StarterChosen(2) in game.do(2, {"type": "roll", "value": 2})
    for seat in (2, 0, 1):
        game.do(seat, {"type": "draw", "deck": 0, "count": 4})
        game.do(seat, {"type": "reveal", "cards": ["filler"] * 4})
    assert (game.view().table.active, game.view().table.turn) == (2, 1)


def test_opening_hand_is_four_cards_from_either_deck():
    game = opening(2, 6, 1)
    game.do(0, {"type": "draw", "deck": 0, "count": 1})
    game.do(0, {"type": "reveal", "cards": ["adrenaline"]})
    assert game.refusal(0, {"type": "draw", "deck": 1, "count": 4}) == "too_many_cards"
    assert game.refusal(0, {"type": "play", "card": "adrenaline"}) == "decision_pending"
    game.do(0, {"type": "draw", "deck": 1, "count": 3})
    game.do(0, {"type": "reveal", "cards": ["filler"] * 3})
    assert [deck.size for deck in game.view().table.decks] == [68, 66]  # 138 cards: 69 less 1, and 69 less 3
    assert game.view().to_act == [1]


def test_traps_and_events_in_an_opening_draw_go_back_unseen():
    game = opening(2, 6, 1)
    game.do(0, {"type": "draw", "deck": 0, "count": 4})
    caused = game.do(0, {"type": "reveal", "cards": ["acid-spill", "coffee", "lab-leak", *["filler"] * 3]})
    assert facts.PutBack(0, 2) in caused
    assert game.view(0).table.seats[0].hand == ["coffee", "filler", "filler", "filler"]
    assert game.view().table.decks[0].size == 65
    assert "acid-spill" in game.state.piles["deck"].cards()
    assert "Acid Spill" not in game.sentence()


def test_awakening_gives_two_atp_and_one_more_for_each_mitochondria():
    game = Lab("mitochondria mitochondria", "", atp=None)
    assert [seat.atp for seat in game.table.seats] == [2, 0]
    game.move(0, "equip", "mitochondria")
    game.move(0, "equip", "mitochondria")
    game.end_turns(2)
    assert [seat.atp for seat in game.table.seats] == [6, 2]


def test_a_turn_has_three_actions():
    game = Lab("neutrophil lab-coat coffee parainfluenza", "")
    game.move(0, "equip", "neutrophil")
    game.move(0, "play", "coffee")
    game.draw("filler")
    assert game.refused(0, "infect", "parainfluenza", target=1) == "no_actions_left"
    assert game.refused(0, "equip", "lab-coat") == game.refused(0, "draw", deck=0) == "no_actions_left"
    game.end_turns(2)
    game.move(0, "infect", "parainfluenza", target=1)
    game.move(0, "equip", "lab-coat")
    game.move(0, "activate", "lab-coat")
    assert game.table.actions_left == 0


def test_a_turn_may_end_early_and_only_its_seat_acts():
    game = Lab("", "coffee", "")
    assert game.refused(1, "play", "coffee") == game.refused(1, "end_turn") == "not_your_turn"
    assert game.refused(0, "accept_offer") == "nothing_to_decide"
    game.end_turns()
    assert game.view().to_act == [1]


def test_discarding_selling_and_action_cards_cost_no_action():
    game = Lab("adrenaline penicillin filler", "", atp=0)
    game.move(0, "discard", "filler")
    game.move(0, "sell", "penicillin")
    game.move(0, "play", "adrenaline")
    assert game.table.actions_left == 3
    assert game.table.discard_pile == ["filler", "penicillin", "adrenaline"]


def test_a_draw_is_refused_with_seven_cards_in_hand():
    game = Lab("", "")
    for _ in range(3):
        game.draw("filler")
    game.end_turns(2)
    assert game.refused(0, "draw", deck=0) == "hand_full"
    game.move(0, "discard", "filler")
    assert game.refused(0, "draw", deck=0) is None
    assert game.refused(0, "draw", deck=0, count=2) == "too_many_cards"


def test_hp_and_atp_have_no_cap():
    game = Lab("coffee filler", "", atp=15, hp=15)
    game.move(0, "play", "coffee")
    game.move(0, "play", "filler")
    assert (game.seat(0).hp, game.seat(0).atp) == (16, 18)


def nearly_empty_decks(cough=COUGH):
    """Two seats with 24 cards: after the opening and five turns, one card is left."""
    game = Lab("cough cough cough", "", cards=card_set(cough, FILLER | {"copies": 21}))
    for number in range(15):
        if not game.table.actions_left:
            game.end_turns()
        game.draw("filler", deck=number % 2)
        game.move(game.state.active, "discard", "filler")
    game.end_turns(2 - game.state.active)
    return game


def test_mass_mutation_begins_when_both_decks_are_empty():
    game = nearly_empty_decks()
    assert [deck.size for deck in game.table.decks] == [0, 1]
    assert game.refused(0, "draw", deck=0) == "deck_empty"
    assert not game.table.mass_mutation
    assert of_type(game.draw("filler", deck=1), facts.MassMutationBegan)
    assert ([deck.size for deck in game.table.decks], game.table.discard_pile) == ([8, 7], [])


def test_mutation_adds_one_damage_a_turn_to_new_infections_only():
    game = nearly_empty_decks()
    game.move(0, "infect", "cough", target=1)
    game.draw("filler", deck=1)
    game.move(0, "infect", "cough", target=1)
    assert [fact.amount for fact in of_type(game.end_turns(2), facts.Damaged)] == [1, 2]


def test_a_card_played_before_the_mutation_spreads_unmutated():
    game = nearly_empty_decks(COUGH | {"biohazard": 3})
    game.move(0, "infect", "cough", target=1)
    game.draw("filler", deck=1)
    game.move(0, "infect", "cough", target=1)
    assert [fact.mutated for fact in of_type(game.roll(1), facts.Infected)] == [False]
    assert [(fact.seat, fact.amount) for fact in of_type(game.end_turns(), facts.Damaged)] == [(0, 1)]


def test_a_later_reshuffle_does_not_stack():
    game = nearly_empty_decks()
    game.draw("filler", deck=1)
    for number in range(15):
        if not game.table.actions_left:
            game.end_turns()
        caused = game.draw("filler", deck=number % 2)
        game.move(game.state.active, "discard", "filler")
    assert of_type(caused, facts.DecksSplit)
    assert not of_type(caused, facts.MassMutationBegan)
    game.end_turns(2 - game.state.active)
    game.move(0, "infect", "cough", target=1)
    assert [fact.amount for fact in of_type(game.end_turns(2), facts.Damaged)] == [2]


def test_the_last_seat_standing_wins_and_scores_its_hp():
    game = Lab("plague", "", hp=4)
    game.move(0, "infect", "plague", target=1, ability=1)
    caused = game.end_turns(2)
    assert facts.Damaged(1, "plague", 0, 4, 0) in caused  # 5 damage, but only 4 HP to lose
    assert facts.Died(1, "plague", 0) in caused
    assert of_type(caused, RoundScored | Finished) == [RoundScored(1, (4, 0)), Finished((0,))]
    assert (game.view().scores, game.view().winners) == ([4, 0], (0,))


def test_a_dead_seats_cards_are_discarded_and_it_is_skipped():
    game = Lab("syringe syphilis", "flu-vaccine mitochondria adrenaline coffee", "", hp=1)
    game.end_turns()
    game.move(1, "equip", "flu-vaccine")
    game.move(1, "equip", "mitochondria")
    game.end_turns(2)
    game.move(0, "infect", "syphilis", target=1)
    game.move(0, "play", "syringe", target=1, ability=1)
    assert set(game.table.discard_pile) == {
        "syphilis",
        "flu-vaccine",
        "mitochondria",
        "adrenaline",
        "coffee",
        "syringe",
    }
    assert game.refused(1, "play", "adrenaline") == "seat_dead"
    game.end_turns()
    assert game.view().to_act == [2]


def test_a_seat_that_leaves_takes_its_cards_out_of_play_unseen():
    game = Lab("mitochondria coffee", "", "syphilis")
    game.move(0, "equip", "mitochondria")
    game.resign(0)
    assert (game.table.discard_pile, game.view().to_act) == ([], [1])
    assert "Coffee" not in game.sentence()
    game.end_turns()
    assert game.refused(2, "infect", "syphilis", target=0) == "target_out"
    game.resign(1)
    assert (game.view().winners, game.view().scores) == ((2,), [0, 0, 10])


def test_a_game_is_abandoned_at_a_thousand_turns():
    game = Lab("", "")
    game.end_turns(999)
    assert game.match.status == "playing"
    game.end_turns()
    assert game.match.status == "abandoned"
