"""Each effect of the vocabulary, and manual cards."""

import pytest

from domain.immunomon import facts
from domain.match.facts import Shuffled
from tests.domain.immunomon.scenes import Scene, card, cell, cytokine, do, germ, of


def test_damage_needs_a_target_and_damage_all_hits_every_enemy():
    game = Scene(cytokine(do("damage", amount=70), do("damage_all", amount=5)), hand="signal")
    assert game.refused("play", card="signal") == "no_target"
    game.meet("germ germ")
    assert game.refused("play", card="signal") == "target_needed"
    game.play("signal", target="germ#2")
    assert [unit.hp for unit in game.shown.enemies] == [495, 425]


def test_a_cell_with_nothing_to_aim_at_still_joins_the_army():
    game = Scene(cell(effects=[do("damage", amount=70)]), hand="cell")
    game.play("cell")
    assert game.unit("cell").hp == 300


def test_healing_stops_at_full_hp_and_fortify_raises_it():
    tonic = cytokine(do("heal", amount=150), do("heal_all", amount=100), do("fortify", amount=7))
    game = Scene(tonic, germ(effects=[do("damage_all", amount=200)]), hand="signal", seats=2)
    game.meet("germ")
    game.play("signal")
    assert [(seat.hp, seat.full_hp) for seat in game.shown.seats] == [(2007, 2007), (1900, 2000)]


def test_a_pathogen_damages_the_seat_and_its_army_and_mend_takes_damage_off():
    toxin = germ(effects=[do("damage", amount=30), do("damage_army", amount=120)])
    game = Scene(toxin, cytokine(do("mend", amount=100)), hand="cell cell signal signal")
    game.play("cell cell")
    game.meet("germ")
    game.play("signal signal", target="cell#2")
    assert (game.hps(), [unit.hp for unit in game.seat().army]) == ([1970], [180, 300])


def test_a_pathogen_heals_and_grows_after_each_attack():
    game = Scene(germ(each_turn=[do("heal", amount=60), do("grow", amount=10)]), hand="cell")
    game.play("cell")
    game.meet("germ")
    game.end_turn()
    game.attack("cell", "germ")
    game.end_turn(2)
    assert (game.unit("germ").hp, game.unit("germ").attack, game.hps()) == (500, 270, [2000 - 250 - 260])


def test_an_ability_taps_its_card_and_its_draws_and_discards_come_in_order():
    study = {"name": "study", "effects": [do("draw", count=2), do("discard", count=3)]}
    game = Scene(card("mouse", "lab_mouse", hp=1, abilities=[study]), hand="mouse")
    game.play("mouse")
    game.end_turn()
    assert game.refused("use", card="mouse", ability="dance") == "unknown_ability"
    game.act("use", card="mouse", ability="study")
    game.reveal("cell mouse")
    assert (game.shown.due.what, game.shown.due.count, game.refused("end_turn")) == ("discard", 2, "wrong_phase")
    game.act("discard", card="mouse")
    game.act("discard", card="cell")
    assert game.refused("use", card="mouse", ability="study") == "card_tapped"


def test_an_organ_acts_in_its_owners_draw_phase():
    game = Scene(card("marrow", "organ", hp=1, each_turn=[do("fortify", amount=1)]), hand="marrow", seats=2)
    game.play("marrow")
    game.end_turn(4)
    assert game.hps() == [2001, 2000]


def test_a_boost_lasts_for_the_turn():
    game = Scene(cytokine(do("boost", amount=50, trait="t")), cell("t"), hand="t cell signal")
    game.play("t cell signal")
    assert [unit.attack for unit in game.seat().army] == [150, 100]
    game.end_turn()
    assert game.unit("t").attack == 100


def test_a_tapped_pathogen_misses_one_attack():
    game = Scene(cytokine(do("tap")), germ(enters_untapped=True), hand="signal")
    game.meet("germ")
    game.play("signal", target="germ")
    game.end_turn(2)
    assert game.hps() == [1750]


def test_suppress_taps_the_army_and_untap_works_once_a_turn():
    game = Scene(
        cytokine(do("untap")), germ(effects=[do("suppress")]), cell(enters_untapped=True), hand="cell signal signal"
    )
    game.play("cell")
    game.meet("germ")
    assert game.unit("cell").tapped
    game.play("signal", target="cell")
    game.attack("cell", "germ")
    game.play("signal", target="cell")
    assert game.unit("cell").tapped


def test_a_repelled_pathogen_goes_back_into_its_deck_so_the_game_is_not_won():
    game = Scene(cytokine(do("repel")), germ(copies=1), hand="signal")
    game.meet("germ")
    game.play("signal", target="germ")
    assert (game.view().status, game.shown.repelled, game.refused("offensive")) == (
        "playing",
        ["germ"],
        "pathogen_deck_empty",
    )
    game.end_turn()
    assert (game.shown.repelled, game.shown.pathogen_deck) == ([], 1)


def test_a_search_shows_the_card_and_shuffles_the_deck():
    game = Scene(cytokine(do("search", trait="cell")), hand="signal signal")
    assert game.refused("play", card="signal", target="signal") == "invalid_target"
    game.play("signal", target="cell")
    assert "Ana took Cell from the deck" in game.sentence()
    game.play("signal")
    assert (game.seat().hand, len(of(Shuffled, game.end_turn()))) == (["cell"], 1)


def test_cards_add_pathogen_numbers_and_take_back_only_those():
    game = Scene(
        germ(effects=[do("add_number", number=13), do("add_number", number=20)]),
        cytokine(do("remove_number")),
        hand="signal signal",
    )
    game.meet("germ")
    game.end_turn()
    game.roll(13)
    game.reveal("germ")
    assert game.shown.pathogen_numbers == [13, 20]
    game.play("signal signal")
    assert game.shown.pathogen_numbers == [20]


def test_release_plays_more_pathogens():
    game = Scene(germ("worm", effects=[do("release", count=2)]))
    game.meet("worm")
    assert [fact.cause for fact in of(facts.PathogenEntered, game.reveal("germ germ"))] == ["card", "card"]
    assert game.shown.due is None


def test_a_manual_card_has_its_effects_entered_and_the_log_shows_it():
    game = Scene(cytokine(manual=True), hand="signal")
    game.meet("germ")
    game.play("signal")
    assert game.refused("end_turn") == "wrong_phase"
    entered = game.act("enter_effect", effect="damage", amount=120, target="germ")
    assert entered[0] == facts.EffectEntered(0, "signal", "damage", 120, "", "germ")
    assert game.sentence() == "Ana entered by hand, for Signal: damage (120) on Germ. Germ took 120 damage from Signal."
    game.act("enter_effect", effect="draw", amount=1)
    game.reveal("cell")
    game.act("end_effects")
    assert (game.unit("germ").hp, game.seat().hand, game.shown.due) == (380, ["cell"], None)


@pytest.mark.parametrize(
    "entry",
    [
        {"effect": "win"},
        {"effect": "capture"},
        {"effect": "grow", "amount": 1},
        {"effect": "draw"},
        {"effect": "draw", "amount": 11},
        {"effect": "add_number", "amount": 21},
        {"effect": "remove_number", "amount": 1},
        {"effect": "heal", "amount": 1, "trait": "cell"},
        {"effect": "boost", "amount": 1, "trait": "unicorn"},
    ],
)
def test_a_manual_entry_keeps_to_the_vocabulary(entry):
    game = Scene(cytokine(manual=True), hand="signal")
    game.play("signal")
    assert game.refused("enter_effect", **entry) == "invalid_effect"


def test_a_manual_card_takes_six_entries_at_most():
    game = Scene(cell(manual=True, enters_untapped=True), hand="cell")
    game.play("cell")
    game.act("end_effects")
    game.act("use", card="cell")
    for _ in range(6):
        game.act("enter_effect", effect="fortify", amount=1)
    assert (game.hps(), game.refused("enter_effect", effect="fortify", amount=1)) == ([2006], "wrong_phase")


def test_a_manual_pathogen_is_entered_when_played_and_after_each_attack():
    game = Scene(germ(manual=True))
    game.meet("germ")
    game.act("enter_effect", effect="damage", amount=5)
    game.act("end_effects")
    game.end_turn(2)
    assert (game.hps(), game.shown.phase, game.shown.due.card) == ([1745], "attack", "germ")
    game.act("end_effects")
    assert game.shown.turn == 3


def test_a_manual_pathogen_may_be_gone_before_its_entry():
    game = Scene(germ(manual=True), cytokine(manual=True), hand="signal")
    game.play("signal")
    game.act("enter_effect", effect="release", amount=1)
    game.reveal("germ")
    game.act("enter_effect", effect="damage", amount=500, target="germ")
    game.act("end_effects")
    assert [len(game.act("enter_effect", effect=name, amount=1)) for name in ("heal", "grow")] == [1, 1]


def test_a_discard_comes_after_a_search_that_is_listed_later():
    game = Scene(cytokine(do("discard", count=1), do("search")), hand="signal")
    game.play("signal", target="cell")
    assert game.refused("end_turn") == "wrong_phase"
    game.act("discard", card="cell")
    assert game.seat().hand == []


def test_suppress_taps_only_what_its_pathogen_can_harm():
    ready = [cell(name, enters_untapped=True) for name in ("prey", "other")]
    game = Scene(germ(effects=[do("suppress")], only=["prey"]), *ready, hand="prey other")
    game.play("prey other")
    game.meet("germ")
    assert (game.unit("prey").tapped, game.unit("other").tapped) == (True, False)


def test_a_seat_that_left_scores_nothing():
    game = Scene()
    game.do(0, {"type": "resign"})
    assert game.view().scores == [0]
