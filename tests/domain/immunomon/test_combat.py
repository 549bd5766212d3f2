"""Attacks, defenders, roundtable damage and what becomes of a defeated army."""

import pytest

from domain.immunomon import facts
from domain.match.facts import Finished, RoundScored
from tests.domain.immunomon.scenes import Scene, card, cell, cytokine, do, germ, of


def facing(*cards, army="cell", enemies="germ", hand="", **options):
    """Seat 0 is to move, and every card on the battlefield is untapped. The enemies have not attacked yet."""
    game = Scene(*cards, hand=f"{army} {hand}", **options)
    game.play(army)
    game.meet(enemies)
    game.end_turn()
    return game


def test_attacking_taps_the_card_and_damage_stays():
    game = facing()
    game.attack("cell", "germ")
    assert game.sentence() == "Ana's Cell attacked Germ. Germ took 100 damage from Cell."
    assert game.refused("attack", card="cell", target="germ") == "card_tapped"
    game.end_turn()
    game.attack("cell", "germ")
    assert (game.unit("germ").hp, game.unit("cell").hp) == (300, 300)


def test_a_pathogen_at_zero_is_out_for_good():
    game = facing(cell(attack=500))
    assert facts.CardDefeated("germ", "germ", True, "cell") in game.attack("cell", "germ")
    assert (game.shown.enemies, game.shown.beaten, game.shown.pathogen_deck) == ([], ["germ"], 3)


def test_only_the_active_seats_cards_attack():
    game = facing(seats=2)
    assert game.refused("attack", card="cell", target="germ") == "not_in_army"
    assert game.refused("attack", seat=0, card="cell", target="germ") == "not_your_turn"


def test_a_card_with_no_attack_cannot_attack_and_none_attacks_its_own_side():
    game = facing(card("organ", "organ", hp=100), army="organ cell")
    assert game.refused("attack", card="organ", target="germ") == "cannot_attack"
    assert game.refused("attack", card="cell", target="organ") == "invalid_target"


def test_a_specialist_harms_only_its_prey_and_may_hit_it_double():
    game = facing(cell(only=["virus"], strong_against=["virus"]), germ("flu", traits=["virus"]), enemies="germ flu")
    assert game.refused("attack", card="cell", target="germ") == "invalid_target"
    game.attack("cell", "flu")
    assert game.unit("flu").hp == 300


def test_a_pathogen_cannot_attack_on_the_turn_it_is_played():
    game = facing()
    assert game.hps() == [2000]
    game.end_turn()
    assert game.hps() == [1750]


def test_damage_goes_round_the_table():
    game = Scene(seats=3)
    game.end_turn(2)
    game.meet("germ germ")
    game.end_turn()
    after_each_turn = [game.end_turn() and game.hps() for _ in range(4)]
    assert after_each_turn == [[1500, 2000, 2000], [1500, 1500, 2000], [1500, 1500, 1500], [1000, 1500, 1500]]


def test_a_pathogen_that_attacks_the_army_takes_its_weakest_prey_or_else_the_seat():
    hunter = germ(attacks_army=True, only=["cell"])
    game = facing(hunter, cell("weak", hp=200), card("organ", "organ", hp=50), army="cell weak organ")
    assert facts.CardDefeated("weak", "weak", False, "germ") in game.end_turn()
    game.end_turn(2)
    assert (game.hps(), game.seat().discards) == ([2000], ["weak", "cell"])
    game.end_turn()
    assert game.hps() == [1750]


def test_a_defender_takes_the_whole_attack_of_one_enemy():
    game = facing(cell("wall", hp=100, defends=True), army="wall wall cell", enemies="germ germ germ")
    game.end_turn()
    assert game.refused("defend", card="cell", target="germ") == "cannot_defend"
    game.act("defend", card="wall", target="germ#2")
    assert game.refused("defend", card="wall", target="germ") == "card_tapped"
    assert game.refused("defend", card="wall#2", target="germ#2") == "invalid_target"
    game.act("end_defence")
    assert (game.hps(), game.seat().discards) == ([1500], ["wall"])


def test_a_defender_that_attacked_is_tapped_and_cannot_defend():
    game = facing(cell(defends=True))
    game.attack("cell", "germ")
    game.end_turn()
    assert (game.hps(), game.shown.phase) == ([1750], "roll")


@pytest.mark.parametrize(("strikes_back", "germ_hp"), [(False, 500), (True, 400)])
def test_a_card_strikes_back_only_if_it_says_so_even_as_it_falls(strikes_back, germ_hp):
    game = facing(cell(hp=250, defends=True, strikes_back=strikes_back))
    game.end_turn()
    game.act("defend", card="cell", target="germ")
    assert (game.unit("germ").hp, game.unit("cell"), game.hps()) == (germ_hp, None, [2000])


def test_pathogens_too_may_defend_and_strike_back():
    game = facing(germ("film", defends=True, strikes_back=True), enemies="germ film")
    assert game.refused("attack", card="cell", target="germ") == "target_defended"
    game.attack("cell", "film")
    assert game.unit("cell").hp == 50


def fallen(*cards, army="cell", **options):
    """Of two seats, seat 0 has been defeated by `plague`, which cannot attack again. Seat 1 is to move."""
    plague = germ("plague", copies=1, attack=0, hp=1, effects=[do("damage", amount=2000)])
    game = Scene(*cards, plague, hand=army, seats=2, **options)
    game.play(army)
    game.meet("plague")
    return game


def test_a_defeated_seat_takes_no_turns_and_its_army_neither_attacks_nor_defends():
    game = fallen(cell(defends=True))
    game.meet("germ")
    game.end_turn()
    assert game.shown.active == 1
    assert game.refused("attack", seat=0, card="cell", target="germ") == "seat_defeated"
    game.end_turn()
    assert (game.hps(), game.seat().defeated, len(game.seat().army), game.legal(0)) == ([0, 1750], True, 1, [])


def test_a_defeated_seat_wins_with_the_rest():
    game = fallen(germ(copies=1, hp=1), cell(attack=0, effects=[do("damage_all", amount=1)]))
    game.do(None, {"type": "propose_removal", "target": 1})
    assert game.view().proposals[0].waiting == [0]
    game.do(0, {"type": "vote", "proposal": game.match.version, "accept": False})
    game.meet("germ")
    assert of(RoundScored | Finished, game.play("cell")) == [RoundScored(1, (0, 2000)), Finished((0, 1))]


def test_a_defeated_army_is_infected_card_by_card():
    game = fallen(germ(each_turn=[do("infect", amount=50)]), card("organ", "organ", hp=1), army="organ cell")
    game.play("cell")
    game.meet("germ")
    assert of(facts.Infected, game.end_turn(3)) == [facts.Infected(0, "cell", "cell", "germ")]
    assert (game.unit("germ").attack, game.unit("cell").infected, game.unit("cell#2").infected) == (300, True, False)
    assert game.hps() == [0, 2000 - 250 - 300]


def test_a_captured_card_fights_for_the_pathogens_but_does_not_stand_in_the_way_of_the_win():
    captor = germ(copies=1, attack=0, hp=1, effects=[do("capture")])
    game = fallen(captor, cell("big", attack=400, hp=100), army="cell big")
    game.play("cell big")
    assert facts.Captured(0, "big", "big", "germ") in game.meet("germ")
    game.end_turn()
    game.attack("cell#2", "germ")
    game.end_turn()
    assert (game.hps(), game.view().status) == ([0, 1600], "playing")
    assert Finished((0, 1)) in game.attack("big#2", "plague")
    assert [unit.card for unit in game.shown.enemies] == ["big"]


def test_a_seat_that_leaves_takes_its_captured_cards():
    game = fallen(germ(effects=[do("capture")]))
    game.meet("germ")
    assert [unit.card for unit in game.shown.enemies] == ["cell", "plague", "germ"]
    game.do(0, {"type": "resign"})
    assert [unit.card for unit in game.shown.enemies] == ["plague", "germ"]


def test_a_living_army_is_neither_infected_nor_captured():
    game = facing(germ(each_turn=[do("capture"), do("infect", amount=50)]))
    assert not of(facts.Infected | facts.Captured, game.end_turn())


def test_a_manual_pathogen_that_is_gone_before_its_entry_infects_nothing():
    plague = germ("plague", copies=1, attack=0, hp=1, effects=[do("damage", amount=2000)])
    game = Scene(germ(manual=True), cytokine(manual=True), plague, hand="cell signal", seats=2)
    game.play("cell")
    game.meet("plague")
    game.play("signal")
    game.act("enter_effect", effect="release", amount=1)
    game.reveal("germ")
    game.act("enter_effect", effect="damage", amount=500, target="germ")
    game.act("end_effects")
    assert not of(facts.Infected, game.act("enter_effect", effect="infect", amount=100))
