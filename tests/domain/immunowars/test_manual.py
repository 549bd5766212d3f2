"""Cards whose result their player enters."""

from typing import get_args

import pytest

from domain.immunowars import facts
from domain.immunowars.effects import Instant
from tests.conformance.playthroughs import check_cards
from tests.domain.immunowars.lab import Lab, card, damage, starter_with

CARDS = starter_with(
    card("gadget", "usable", {"atp": 2, "effects": [damage(1)]}, manual=True),
    card("oddity", "virus", {"timers": 2}, manual=True, transmission="std", severity=2),
    card("charm", "immunocard", manual=True),
    card("surprise", "trap", {}, manual=True),
)


def test_a_manual_cards_result_is_entered_and_the_log_says_so():
    game = Lab("gadget", "", cards=CARDS)
    game.move(0, "play", "gadget", target=1)
    assert (game.table.awaited.decision, game.hp(), game.seat(0).atp) == ("manual", [10, 9], 18)
    assert game.refused(1, "enter_effect", effect="heal", target=1) == "not_your_turn"
    caused = game.move(0, "enter_effect", effect="damage", target=1, amount=3)
    assert facts.EffectEntered(0, "gadget", "damage", 3, 1) in caused
    assert game.sentence() == "Ana entered by hand, for Gadget, that Bo takes 3 damage. Bo lost 3 HP and has 6."
    game.move(0, "finish_entry")
    assert (game.table.awaited, game.table.discard_pile) == (None, ["gadget"])
    assert game.refused(0, "enter_effect", effect="damage", target=1) == "nothing_to_decide"


def test_a_manual_card_takes_at_most_ten_entries():
    game = Lab("gadget", "", cards=CARDS)
    game.move(0, "play", "gadget", target=1)
    for _ in range(10):
        game.move(0, "enter_effect", effect="heal", target=0)
    assert (game.hp()[0], game.table.awaited) == (20, None)


def test_a_manual_infection_is_entered_by_its_player_at_each_countdown():
    game = Lab("oddity", "", cards=CARDS)
    game.move(0, "infect", "oddity", target=1)
    game.end_turns(2)
    assert game.view().to_act == [0]
    game.move(0, "enter_effect", effect="cure", target=1, amount=1)
    assert game.timers(1) == [("oddity", 1)]
    game.move(0, "enter_effect", effect="cure", target=1, amount=2)
    assert game.timers(1) == []


def test_a_manual_passive_card_is_entered_at_awakening():
    game = Lab("charm", "", cards=CARDS)
    game.move(0, "equip", "charm")
    game.end_turns(2)
    assert (game.table.awaited.card, game.table.awaited.seat) == ("charm", 0)


@pytest.mark.parametrize("effect", get_args(Instant))
def test_every_instant_effect_can_be_entered_and_play_goes_on(effect):
    game = Lab("gloves parainfluenza", "", cards=CARDS)
    game.move(0, "equip", "gloves")
    game.move(0, "infect", "parainfluenza", target=1)
    game.draw("surprise")
    before = game.view(0).table
    target = int(effect in ("cure", "prolong", "shorten"))
    game.move(0, "enter_effect", effect=effect, target=target)
    assert "entered by hand" in game.sentence()
    after = game.view(0).table
    assert (after.seats, after.actions_left, after.awaited.decision) != (before.seats, before.actions_left, "manual")
    check_cards(game)
