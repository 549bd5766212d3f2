"""What version 2 of the rules changed or added, beside what version 1 did."""

import msgspec
import pytest

from domain.immunomon.game import Immunomon
from domain.immunomon.version1 import ImmunomonVersion1
from domain.match.match import replay
from domain.refusal import Refusal
from tests.conformance.playthroughs import check_cards
from tests.domain.immunomon.scenes import Scene, card, card_set, cell, cytokine, do, germ
from tests.support.cards import starter_set
from tests.support.tables import Table

KILLER = germ("killer", attack=2000, enters_untapped=True)


@pytest.mark.parametrize(("rules", "status"), [(Immunomon, "finished"), (ImmunomonVersion1, "playing")])
def test_a_captured_card_had_to_be_defeated_in_version_1(rules, status):
    captor = germ(copies=1, attack=0, hp=1, effects=[do("damage", amount=2000), do("capture")])
    game = Scene(captor, cell(enters_untapped=True), hand="cell", seats=2, game=rules)
    game.play("cell")
    game.meet("germ")
    game.play("cell")
    game.attack("cell#2", "germ")
    assert ([unit.card for unit in game.shown.enemies], game.view().status) == (["cell"], status)


@pytest.mark.parametrize(("rules", "hps"), [(Immunomon, [0, 1900, 1900]), (ImmunomonVersion1, [0, 2000, 2000])])
def test_the_remaining_pathogens_still_affect_the_others_when_the_seat_falls(rules, hps):
    spreader = germ(enters_untapped=True, attacks_army=True, each_turn=[do("damage_all", amount=100)])
    game = Scene(KILLER, spreader, cell(strikes_back=True), hand="cell", seats=3, game=rules)
    game.play("cell")
    game.meet("killer germ")
    game.end_turn()
    assert (game.hps(), game.shown.active) == (hps, 1)
    assert (game.unit("germ").hp, game.unit("cell").hp) == (500, 300)  # there was no fight with the fallen army


def test_the_next_seat_enters_what_a_remaining_manual_pathogen_does():
    game = Scene(KILLER, germ(enters_untapped=True, manual=True), seats=3)
    game.meet("killer germ")
    game.move("end_effects")
    game.end_turn()
    assert game.view().to_act == [1]
    game.move("enter_effect", 1, effect="damage_all", amount=50)
    game.move("end_effects", 1)
    assert (game.hps(), game.shown.active) == ([0, 1950, 1950], 1)


@pytest.mark.parametrize("kind", ["resource", "basic_resource", "cytokine"])
def test_a_resource_or_a_cytokine_may_stay_and_enters_untapped(kind):
    well = card("well", kind, stays=True, each_turn=[do("fortify", amount=10)])
    game = Scene(well, cell(needs=["well"]), hand="well cell")
    game.play("well cell")
    assert (game.unit("well").tapped, game.seat().discards) == (False, [])
    game.end_turn(3)
    assert game.hps() == [2020]
    check_cards(game)


def test_a_card_that_stays_with_no_hp_cannot_be_harmed():
    raider = germ(attacks_army=True, enters_untapped=True, each_turn=[do("damage_army", amount=50)])
    game = Scene(raider, cytokine(stays=True), card("store", "resource", stays=True, hp=250), hand="signal store")
    game.play("signal store")
    game.meet("germ")
    game.end_turn(2)
    assert ([unit.card for unit in game.seat().army], game.hps()) == (["signal"], [1750])


def test_a_card_may_attack_without_tapping_once_a_turn_and_still_defend():
    guard = cell(attacks_without_tapping=True, enters_untapped=True, defends=True)
    game = Scene(guard, germ(enters_untapped=True), hand="cell")
    game.play("cell")
    game.meet("germ")
    game.attack("cell", "germ")
    assert game.refused("attack", card="cell", target="germ") == "already_attacked"
    game.end_turn()
    game.move("defend", card="cell", target="germ")
    game.attack("cell", "germ")
    assert (game.unit("germ").hp, game.unit("cell").hp, game.hps()) == (300, 50, [2000])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (cell("x", stays=True), "`stays`: a cell always stays"),
        (germ("x", attacks_without_tapping=True), "a pathogen cannot have this"),
        (cytokine(attacks_without_tapping=True), "unless it `stays`"),
        (cytokine(stays=True, defends=True), "`hp`"),
    ],
)
def test_the_new_fields_are_refused_where_they_mean_nothing(bad, cause):
    with pytest.raises(Refusal, match=cause):
        card_set(cell(), germ(), bad)


@pytest.mark.parametrize("new", [cytokine(stays=True), cell(attacks_without_tapping=True)])
def test_version_1_refuses_a_set_with_them(new):
    with pytest.raises(Refusal, match="needs `rules_version` 2"):
        Scene(new, game=ImmunomonVersion1)


@pytest.mark.parametrize("bot", ["random", "greedy"])
def test_bots_finish_a_game_in_which_every_card_stays_and_none_taps_to_attack(bot):
    cards = msgspec.to_builtins(starter_set("immunomon").cards)
    for each in cards:
        if each["type"] != "pathogen":
            each |= {"attacks_without_tapping": True, "stays": "hp" not in each}
    game = Table("immunomon", 3, card_set=card_set(*cards), options={"difficulty": "ultra"}).play_out(bot)
    assert (game.match.status, replay(game.rules, game.events).state) == ("finished", game.state)
    check_cards(game)
