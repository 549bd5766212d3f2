"""Timers on cards that are no infections, and pieces that stack with themselves."""

import pytest

from domain.immunowars import moves
from tests.conformance.playthroughs import check_cards
from tests.domain.immunowars.lab import Lab, card, damage, starter_with

BLOCK = {"do": "block_consumables"}
DRIP = {"timers": 2, "effects": [{"do": "heal", "amount": 3}], "per_turn": [{"do": "heal", "amount": 1}]}
TIMED = starter_with(
    *(card(kind, kind, DRIP) for kind in ("usable", "consumable", "action", "trap", "event", "immunocard")),
    card("nausea", "trap", {"timers": 2, "per_turn": [BLOCK]}),
    card("queasy", "trap", {"timers": 2, "effects": [BLOCK]}),
    card("curse", "usable", {"chronic": True, "per_turn": [damage(1)]}),
    card("gamble", "usable", {"timers": 1, "heavy_up_to": 2, "per_turn": [damage(1)], "heavy_per_turn": [damage(4)]}),
    card("rest", "consumable", {"effects": [{"do": "dispel"}]}),
    card("panacea", "consumable", {"effects": [{"do": "cure", "bacteria": 3, "virus": 3}]}),
    card("riddle", "usable", {"timers": 1}, manual=True),
    card("mitts", "equipment", armour=2, body_part="hands", stacks=True, copies=3),
    card("pliers", "usable", {"effects": [{"do": "break_equipment"}]}),
    card("blow", "usable", {"effects": [damage(2)]}),
)


def lasting(game, seat):
    check_cards(game)
    return [(each.card, each.timers) for each in game.seat(seat).lasting]


@pytest.mark.parametrize("kind", ["usable", "consumable", "action", "trap", "event"])
def test_any_card_can_have_timers_and_is_discarded_when_they_run_out(kind):
    sprung = kind in ("trap", "event")
    game = Lab("" if sprung else kind, "", cards=TIMED)
    if sprung:
        game.draw(kind)
    else:
        game.move(0, "play", kind, **({"target": 0} if kind == "usable" else {}))
    assert (game.hp()[0], lasting(game, 0), game.table.discard_pile, game.table.resolving) == (13, [(kind, 2)], [], [])
    game.end_turns(2)
    assert (game.hp()[0], lasting(game, 0)) == (14, [(kind, 1)])
    game.end_turns(4)
    assert (game.hp()[0], lasting(game, 0), game.table.discard_pile, game.timers(0)) == (15, [], [kind], [])


def test_an_event_stays_while_any_seat_has_timers_on_it():
    game = Lab("", "", "", cards=TIMED)
    game.draw("event")
    game.end_turns(5)
    assert ([lasting(game, seat) for seat in range(3)], game.table.discard_pile) == ([[], [], [("event", 1)]], [])
    game.resign(2)
    assert game.table.discard_pile == ["event"]


def test_an_activated_ability_lasts_without_its_card():
    game = Lab("immunocard", "", cards=TIMED)
    for move in ("equip", "activate", "unequip"):
        game.move(0, move, "immunocard")
    game.end_turns(3)
    assert (game.hp()[0], lasting(game, 0), game.table.discard_pile) == (15, [], ["immunocard"])


@pytest.mark.parametrize("trap", ["nausea", "queasy"])
def test_a_trap_can_block_consumables(trap):
    game = Lab("", "", cards=TIMED)
    game.draw(trap)
    refusals = []
    for _ in range(3):
        refusals.append(game.refused(0, "play", "filler"))
        game.end_turns(2)
    assert refusals == ["consumables_blocked", "consumables_blocked", None]


def test_a_chronic_effect_is_ended_by_a_card_but_not_by_a_cure():
    game = Lab("curse", "rest panacea", cards=TIMED)
    game.move(0, "play", "curse", target=1)
    game.state.mass_mutation = True
    game.end_turns(5)
    assert (game.hp(), lasting(game, 1)) == ([10, 8], [("curse", None)])
    assert game.refused(1, "play", "panacea") == "nothing_to_cure"
    game.move(1, "play", "rest")
    assert (lasting(game, 1), game.table.discard_pile) == ([], ["curse", "rest"])


@pytest.mark.parametrize(("roll", "hp"), [(2, 6), (3, 9)])
def test_one_roll_counts_for_as_long_as_an_effect_lasts(roll, hp):
    game = Lab("gamble", "", cards=TIMED)
    game.move(0, "play", "gamble", target=1)
    game.roll(roll)
    game.end_turns(2)
    assert game.hp() == [10, hp]


def test_a_manual_card_with_timers_is_entered_at_each_countdown_too():
    game = Lab("riddle", "", cards=TIMED)
    game.move(0, "play", "riddle", target=1)
    game.move(0, "finish_entry")
    game.end_turns(2)
    game.move(0, "enter_effect", effect="damage", target=1, amount=2)
    game.move(0, "finish_entry")
    assert (game.hp(), lasting(game, 1), game.table.discard_pile) == ([10, 8], [], ["riddle"])


def test_copies_of_a_piece_that_stacks_are_worn_together_each_with_its_armour():
    game = Lab("mitts mitts mitts", "blow pliers", cards=TIMED)
    for _ in range(3):
        game.move(0, "equip", "mitts")
    game.end_turns()
    game.move(1, "play", "blow", target=0)
    assert moves.AssignDamage("mitts", 2, copy=3) in game.legal(0)
    assert game.refused(0, "assign_damage", "mitts", amount=1, copy=4) == "card_not_equipped"
    game.move(0, "assign_damage", "mitts", amount=1, copy=2)
    game.move(0, "assign_damage", "mitts", amount=1, copy=3)
    assert [worn.armour for worn in game.seat(0).equipped] == [2, 1, 1]
    game.move(1, "play", "pliers", target=0)
    game.move(1, "choose", "mitts", copy=3)
    game.end_turns()
    game.move(0, "unequip", "mitts", copy=2)
    assert [worn.armour for worn in game.seat(0).equipped] == [2]
