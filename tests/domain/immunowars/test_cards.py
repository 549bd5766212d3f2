"""Equipment, Immunocards, Usables, Action Cards, traps, events, peeks and trade."""

import pytest

from domain.immunowars import facts
from tests.domain.immunowars.lab import Lab, card, damage, of_type, starter_with


def wearing(*equipment, rival="", **how):
    """Seat 0 wears these, and it is seat 1's turn."""
    game = Lab(" ".join(equipment), rival, **how)
    for piece in equipment:
        game.move(0, "equip", piece)
    game.end_turns()
    return game


def armour(game):
    return {each.card: each.armour for each in game.seat(0).equipped}


def black_death(*equipment, rival=""):
    game = wearing(*equipment, rival=f"plague {rival}")
    game.move(1, "infect", "plague", target=0, ability=1)
    game.end_turns(2)
    return game


def test_the_gas_mask_has_five_armour_that_is_not_health():
    game = wearing("gas-mask")
    assert (armour(game), game.hp()) == ({"gas-mask": 5}, [10, 10])


@pytest.mark.parametrize(
    ("infection", "roll", "modifier", "caught"),
    [("sars-cov-2", 3, 1, False), ("sars-cov-2", 2, 1, True), ("norovirus", 3, 0, True)],
)
def test_the_gas_mask_adds_one_to_rolls_for_airborne_infections_only(infection, roll, modifier, caught):
    game = Lab(f"gas-mask {infection} rabies", "")
    game.move(0, "equip", "gas-mask")
    game.move(0, "infect", infection, target=1)
    game.move(0, "infect", "rabies", target=1)
    assert facts.CoInfectionRolled(0, infection, 1, 3, roll, modifier, caught) in game.roll(roll)


def test_a_modifier_counts_for_symptom_rolls_too():
    game = wearing("gas-mask", rival="influenza")
    game.move(1, "infect", "influenza", target=0)
    assert facts.SymptomsRolled(0, "influenza", 1, roll=2, modifier=1, heavy=False) in game.roll(2)


def test_modifiers_add_up():
    game = wearing("gas-mask", "memory-b-cell", rival="hiv influenza")
    game.move(1, "infect", "hiv", target=0)
    game.move(1, "infect", "influenza", target=0)
    assert of_type(game.roll(2), facts.SymptomsRolled)[0].modifier == 1 + 1 - 1


def test_damage_is_divided_between_armour_and_health():
    game = black_death("gas-mask", "gloves")
    assert (game.table.awaited.decision, game.table.awaited.amount, game.view().to_act) == ("damage", 5, [0])
    assert game.refused(0, "end_turn") == "decision_pending"
    assert game.refused(0, "assign_damage", "gloves", amount=3) == "invalid_division"
    assert game.refused(0, "assign_damage", amount=3) == "invalid_division"
    assert game.refused(0, "assign_damage", "lab-coat", amount=1) == "card_not_equipped"
    game.move(0, "assign_damage", "gas-mask", amount=2)
    assert game.refused(0, "assign_damage", "gas-mask", amount=4) == "invalid_division"
    game.move(0, "assign_damage", "gloves", amount=1)
    game.move(0, "assign_damage")
    assert (armour(game), game.hp()[0], game.view().to_act) == ({"gas-mask": 3, "gloves": 1}, 8, [1])


def test_equipment_with_no_armour_left_is_discarded():
    game = black_death("gloves")
    game.move(0, "assign_damage", "gloves", amount=2)
    assert (armour(game), game.hp()[0], game.table.discard_pile) == ({}, 7, ["gloves", "plague"])


def test_one_piece_for_each_body_part_unless_it_stacks():
    game = Lab("gas-mask face-shield mosquito-net", "")
    game.move(0, "equip", "gas-mask")
    assert game.refused(0, "equip", "face-shield") == "body_part_taken"
    game.move(0, "equip", "mosquito-net")
    game.move(0, "unequip", "gas-mask")
    game.move(0, "equip", "face-shield")
    assert armour(game) == {"mosquito-net": 1, "face-shield": 2}


def test_equipment_can_have_an_ability():
    game = Lab("steel-toed-boots", "", atp=3)
    assert game.refused(0, "activate", "steel-toed-boots", target=1) == "card_not_equipped"
    game.move(0, "equip", "steel-toed-boots")
    game.move(0, "activate", "steel-toed-boots", target=1)
    assert (game.hp(), game.seat(0).atp, game.table.actions_left) == ([10, 9], 0, 1)


def test_whoever_breaks_equipment_chooses_the_piece():
    game = wearing("gas-mask", "gloves", rival="scalpel")
    game.move(1, "play", "scalpel", target=0)
    assert game.view().to_act == [1]
    game.move(1, "choose", "gas-mask")
    assert armour(game) == {"gloves": 2}


@pytest.mark.parametrize("infection", ["tuberculosis", "rabies"])
def test_an_immunocard_is_free_to_equip_and_paid_for_when_activated(infection):
    game = Lab(infection, "t-cell")
    game.move(0, "infect", infection, target=1)
    game.end_turns()
    game.move(1, "equip", "t-cell")
    assert game.seat(1).atp == 22
    game.move(1, "activate", "t-cell")
    assert (game.seat(1).atp, game.timers(1), game.seat(1).equipped) == (19, [], [])


def test_a_repeatable_ability_stays_equipped():
    game = Lab("syphilis syphilis", "neutrophil")
    game.move(0, "infect", "syphilis", target=1)
    game.move(0, "infect", "syphilis", target=1)
    game.roll(6)
    game.end_turns()
    game.move(1, "equip", "neutrophil")
    game.move(1, "activate", "neutrophil")
    game.move(1, "choose", "syphilis")
    game.move(1, "activate", "neutrophil")
    assert (game.timers(1), len(game.seat(1).equipped)) == ([], 1)


def test_a_hybrid_is_passive_until_it_is_used_up():
    game = wearing("memory-b-cell", rival="dengue dengue")
    game.move(1, "infect", "dengue", target=0)
    assert not of_type(game.roll(2), facts.SymptomsRolled)[0].heavy
    game.end_turns()
    game.move(0, "activate", "memory-b-cell")
    game.end_turns()
    game.move(1, "infect", "dengue", target=0)
    assert of_type(game.roll(2), facts.SymptomsRolled)[0].heavy


def test_a_usable_is_for_anyone_and_uses_one_ability_once():
    game = Lab("syringe syringe", "")
    assert game.refused(0, "play", "syringe") == "target_needed"
    game.move(0, "play", "syringe", target=0, ability=0)
    game.move(0, "play", "syringe", target=1, ability=1)
    assert (game.hp(), game.table.discard_pile) == ([12, 9], ["syringe", "syringe"])


def test_a_consumable_is_for_oneself():
    game = Lab("coffee", "", atp=0)
    assert game.refused(0, "play", "coffee", target=1) == "wrong_target"
    game.move(0, "play", "coffee")
    assert (game.seat(0).atp, game.table.discard_pile) == (3, ["coffee"])


@pytest.mark.parametrize(("roll", "hp"), [(2, 9), (3, 11)])
def test_any_ability_can_have_a_roll(roll, hp):
    game = Lab("trial-drug", "")
    game.move(0, "play", "trial-drug")
    game.roll(roll)
    assert game.hp()[0] == hp


def test_own_effects_fall_on_the_player_and_atp_stops_at_zero():
    game = Lab("leech", "", atp=1)
    game.move(0, "play", "leech", target=1)
    assert [seat.atp for seat in game.table.seats] == [3, 0]


def test_extra_actions_count_in_the_seats_own_turn():
    game = Lab("energy-bar", "")
    game.move(0, "play", "energy-bar")
    assert game.table.actions_left == 3 - 1 + 2


def test_an_action_card_can_be_played_in_anothers_turn():
    game = Lab("", "", "budget-cut sneeze", atp=5)
    game.move(2, "play", "budget-cut", target=0)
    game.move(2, "play", "sneeze")
    assert (game.seat(0).atp, game.hp(), game.view().to_act, game.table.actions_left) == (2, [9, 9, 10], [0], 3)


def test_an_action_card_waits_for_a_die_or_a_card():
    game = Lab("influenza", "adrenaline")
    game.move(0, "infect", "influenza", target=1)
    assert game.refused(1, "play", "adrenaline") == "chance_pending"


def test_an_action_card_cuts_in_on_a_decision_which_then_goes_on():
    game = black_death("gas-mask", rival="peer-review")
    game.move(1, "play", "peer-review", target=0)
    assert game.table.awaited.decision == "discard"
    game.move(0, "discard", "filler")
    assert (game.table.awaited.decision, game.table.awaited.amount) == ("damage", 5)


def test_a_division_lapses_when_the_armour_is_gone():
    smash = card("smash", "action", {"aim": "opponent", "effects": [{"do": "break_equipment"}]})
    game = wearing("gas-mask", rival="syringe smash", cards=starter_with(smash))
    game.move(1, "play", "syringe", target=0, ability=1)
    game.move(1, "play", "smash", target=0)
    assert (game.hp()[0], game.table.awaited) == (9, None)


def test_a_trap_acts_at_once_on_its_drawer_and_is_never_held():
    game = Lab("coffee", "", atp=3)
    assert facts.Sprung(0, "freezer-failure", "trap") in game.draw("freezer-failure")
    game.move(0, "discard", "coffee")
    assert [seat.atp for seat in game.table.seats] == [2, 3]
    assert (game.seat(0).hand, game.table.discard_pile) == (["filler"] * 3, ["coffee", "freezer-failure"])


def test_an_event_goes_round_the_table_from_its_drawer():
    game = Lab("", "", "")
    game.end_turns()
    game.draw("lab-leak")
    rolled = of_type(game.roll(1) + game.roll(4), facts.SymptomsRolled)
    assert game.table.discard_pile == []
    rolled += of_type(game.roll(3), facts.SymptomsRolled)
    assert ([fact.seat for fact in rolled], game.hp(), game.table.discard_pile) == ([1, 2, 0], [8, 8, 10], ["lab-leak"])


def test_the_game_ends_in_mid_event_so_that_somebody_wins():
    game = Lab("", "", "", cards=starter_with(card("meteor", "event", {"effects": [damage(10)]})))
    game.draw("meteor")
    assert (game.view().winners, game.hp()) == ((2,), [0, 0, 10])


def test_a_draw_effect_stops_at_the_hand_limit():
    game = Lab("", "open-access")
    for _ in range(3):
        game.draw("filler")
    game.move(1, "play", "open-access")
    game.draw("coffee")
    game.draw("coffee")
    assert ([len(seat.hand) for seat in game.table.seats], game.table.awaited) == ([7, 5], None)


def peeked(top):
    game = Lab("lab-coat", "")
    game.move(0, "equip", "lab-coat")
    game.move(0, "activate", "lab-coat")
    game.move(0, "peek", deck=1)
    game.reveal(top)
    return game


def test_a_peek_fixes_the_top_card_for_whoever_draws_it():
    game = peeked("coffee")
    assert [game.view(seat).table.decks[1].top for seat in (0, 1, None)] == ["coffee", None, None]
    assert "Coffee" not in game.sentence()
    game.end_turns()
    size = game.table.decks[1].size
    game.move(1, "draw", deck=1)
    assert (game.view().chance, game.seat(1).hand[-1], game.table.decks[1].size) == (None, "coffee", size - 1)
    assert game.view(0).table.decks[1].top is None


def test_a_peeked_trap_springs_only_when_it_is_drawn():
    game = peeked("research-grant")
    assert game.seat(1).atp == 20
    assert game.dry_run(0, {"type": "draw", "deck": 1}) == [facts.DeckChosen(0, 1, action=True)]
    game.move(0, "draw", deck=1)
    assert game.seat(1).atp == 22


def test_an_unnamed_peek_is_reported_again_when_drawn():
    game = peeked("?")
    game.draw("research-grant", deck=1)
    assert (game.seat(1).atp, game.state.piles["deck"].unnamed) == (22, 0)


def test_selling_to_the_discard_pile_gives_the_sale_value():
    game = Lab("penicillin rabies", "coffee", atp=0)
    assert game.refused(0, "sell", "rabies") == game.refused(0, "offer", "rabies", target=1, price=0) == "no_sale_value"
    assert game.refused(1, "sell", "coffee") == "not_your_turn"
    game.move(0, "sell", "penicillin")
    assert (game.seat(0).atp, game.table.discard_pile) == (2, ["penicillin"])


def test_an_accepted_offer_moves_the_card_and_the_atp():
    game = Lab("penicillin", "", atp=5)
    assert game.refused(0, "offer", "penicillin", target=1, price=6) == "not_enough_atp"
    assert game.refused(0, "offer", "penicillin", target=0, price=1) == "wrong_target"
    game.move(0, "offer", "penicillin", target=1, price=4)
    assert game.refused(0, "accept_offer") == "decision_pending"
    game.move(1, "accept_offer")
    assert ([seat.atp for seat in game.table.seats], game.seat(1).hand[-1]) == ([9, 1], "penicillin")
    assert game.table.actions_left == 3


def test_a_card_is_offered_once_a_turn():
    game = Lab("penicillin", "", "")
    game.move(0, "offer", "penicillin", target=1, price=4)
    game.move(1, "decline_offer")
    assert game.refused(0, "offer", "penicillin", target=2, price=3) == "already_offered"
    game.end_turns(3)
    assert game.refused(0, "offer", "penicillin", target=2, price=3) is None


def test_a_buyer_needs_room_in_its_hand():
    game = Lab("coffee coffee coffee penicillin", "")
    for _ in range(3):
        game.move(0, "offer", "coffee", target=1, price=0)
        game.move(1, "accept_offer")
    assert game.refused(0, "offer", "penicillin", target=1, price=0) == "hand_full"


def test_an_offer_lapses_when_the_buyer_can_no_longer_pay():
    game = Lab("penicillin", "", "budget-cut", atp=5)
    game.move(0, "offer", "penicillin", target=1, price=4)
    assert facts.OfferClosed(0, "penicillin", 1, "lapsed") in game.move(2, "play", "budget-cut", target=1)
    assert game.view().to_act == [0]


def test_extra_actions_give_nothing_out_of_turn():
    rush = card("rush", "action", {"effects": [{"do": "extra_actions", "count": 2}]})
    game = Lab("", "rush", cards=starter_with(rush))
    game.move(1, "play", "rush")
    assert game.table.actions_left == 3


def test_the_seat_that_an_event_falls_on_makes_its_choices():
    game = Lab("lyme-disease lyme-disease", "")
    game.move(0, "infect", "lyme-disease", target=1)
    game.move(0, "infect", "lyme-disease", target=1)
    game.draw("cold-snap")
    game.move(1, "choose", "lyme-disease", copy=2)
    assert game.timers(1) == [("lyme-disease", 3), ("lyme-disease", 4)]


def test_an_infection_does_not_modify_its_own_symptom_roll():
    ability = {"timers": 1, "per_turn": [{"do": "roll_modifier", "amount": -2}], "heavy_up_to": 2}
    haze = card("haze", "virus", ability, transmission="std", severity=1)
    game = Lab("haze", "", cards=starter_with(haze))
    game.move(0, "infect", "haze", target=1)
    assert facts.SymptomsRolled(1, "haze", 1, roll=3, modifier=0, heavy=False) in game.roll(3)
