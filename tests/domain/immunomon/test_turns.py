"""Setup, the six phases and the two endings, with the values of the rulebook."""

import pytest

from domain.immunomon import facts
from domain.match.facts import Abandoned, Drawn, Finished, RoundScored, Shuffled
from domain.refusal import Refusal
from tests.domain.immunomon.scenes import Scene, card, cell, cytokine, do, germ, of
from tests.support.cards import starter_set
from tests.support.tables import Table


def starter_game(seats, **options):
    return Table("immunomon", seats, options=options, card_set=starter_set("immunomon"))


def test_each_seat_draws_twenty_from_its_own_deck_and_starts_on_2000_hp():
    game = starter_game(2)
    assert game.view().to_act == [0, 1]
    assert game.refusal(0, {"type": "choose_deck", "deck": "nervous"}) == "unknown_deck"
    game.do(1, {"type": "choose_deck", "deck": " Innate"})
    assert game.refusal(1, {"type": "choose_deck", "deck": "innate"}) == "not_your_turn"
    draws = of(Drawn, game.do(0, {"type": "choose_deck", "deck": "innate"}))
    assert [(draw.pile, draw.opening) for draw in draws] == [("deck/0", True)] * 20 + [("deck/1", True)] * 20
    table = game.view().table
    assert [(len(seat.hand), seat.deck, seat.hp) for seat in table.seats] == [(20, 40, 2000)] * 2
    assert (table.pathogen_deck, table.phase) == (15, "numbers")


def test_one_to_eight_seats():
    assert [len(starter_game(seats).view().table.seats) for seats in (1, 8)] == [1, 8]
    with pytest.raises(Refusal, match="1 to 8 players"):
        starter_game(9)


@pytest.mark.parametrize(("shared", "refusal", "choices"), [(False, "number_taken", 19), (True, None, 20)])
def test_player_numbers_differ_unless_a_house_rule_says_otherwise(shared, refusal, choices):
    game = starter_game(2, shared_numbers=shared)
    for seat in (0, 1):
        game.do(seat, {"type": "choose_deck", "deck": "adaptive"})
    game.do(0, {"type": "pick_number", "number": 7})
    assert game.refusal(1, {"type": "pick_number", "number": 7}) == refusal
    assert len(game.legal(1)) == choices


@pytest.mark.parametrize(
    ("difficulty", "hp", "numbers"),
    [("easy", 10_000, [20]), ("normal", 2000, [20]), ("hard", 2000, [10, 20]), ("ultra", 2000, [5, 10, 15, 20])],
)
def test_difficulty_sets_hp_and_pathogen_numbers(difficulty, hp, numbers):
    game = Scene(difficulty=difficulty)
    assert game.hps() == [hp]
    assert [
        face
        for face in range(1, 21)
        if of(facts.Owed, game.dry_run(0, {"type": "roll", "value": face}))[0].what == "pathogen"
    ] == numbers


def test_a_turn_has_six_phases_in_order():
    game = Scene(cell(defends=True), hand="cell")
    game.play("cell")
    game.meet("germ")
    game.end_turn()
    assert (game.shown.phase, game.unit("cell").tapped, game.view().chance.sides) == ("roll", False, 20)
    began = of(facts.PhaseBegan, game.roll(18) + game.end_turn() + game.act("end_defence"))
    assert [fact.phase for fact in began] == ["draw", "main", "shuffle", "defence", "attack"]


def test_every_card_untaps_at_the_start_of_every_turn():
    game = Scene(hand="cell", seats=2)
    game.play("cell")
    game.meet("germ")
    assert [game.unit(name).tapped for name in ("cell", "germ")] == [True, True]
    game.end_turn()
    assert (game.shown.active, [game.unit(name).tapped for name in ("cell", "germ")]) == (1, [False, False])


def test_a_pathogen_number_plays_a_pathogen_tapped_before_the_draw():
    game = Scene(draw=3)
    game.roll(20)
    assert game.view().chance.pile == "pathogen deck"
    assert game.refusal(0, {"type": "reveal", "cards": ["?"]}) == "card_must_be_named"
    assert facts.PathogenEntered("germ", "germ", True, "roll") in game.reveal("germ")
    assert (game.view().chance.pile, game.view().chance.at_least) == ("deck", 3)


@pytest.mark.parametrize(("roll", "drawn"), [(2, 3), (1, 7)])
def test_a_seat_draws_three_or_seven_on_its_own_number(roll, drawn):
    game = Scene(cell(copies=20), seats=2, draw=3)
    game.roll(roll)
    game.reveal("cell " * drawn)
    assert (len(game.seat().hand), game.shown.phase) == (drawn, "main")


def test_a_number_can_be_a_seats_and_the_pathogens_at_once():
    game = Scene(cell(copies=20), pathogen_numbers=[1])
    game.roll(1)
    game.reveal("germ")
    assert game.view().chance.at_least == 7


def test_a_short_deck_gives_what_it_has():
    game = Scene(hand="cell cell", draw=3)
    game.roll(18)
    assert game.view().chance.at_least == 2
    game.reveal("cell cell")
    game.end_turn()
    game.roll(18)
    assert (len(game.seat().hand), game.shown.phase) == (4, "main")


@pytest.mark.parametrize("kind", ["cell", "organ", "lab_mouse"])
def test_cells_organs_and_lab_mice_enter_tapped(kind):
    game = Scene(card("it", kind, attack=100, hp=100), hand="it")
    game.meet("germ")
    game.play("it")
    assert game.refused("attack", card="it", target="germ") == "card_tapped"


def test_a_card_may_say_that_it_enters_untapped():
    game = Scene(cell(enters_untapped=True), germ(enters_untapped=True), hand="cell")
    game.meet("germ")
    game.play("cell")
    game.attack("cell", "germ")
    game.end_turn()
    assert (game.unit("germ").hp, game.hps()) == (400, [1750])


@pytest.mark.parametrize("kind", ["resource", "basic_resource", "cytokine"])
def test_resources_and_cytokines_are_discarded_on_use(kind):
    game = Scene(card("it", kind, effects=[do("fortify", amount=50)]), hand="it")
    game.play("it")
    assert (game.seat().army, game.seat().discards, game.hps()) == ([], ["it"], [2050])


def test_a_cost_is_paid_from_the_hand():
    game = Scene(cell(cost=["sugar", "sugar"]), card("sugar", "basic_resource"), hand="cell cell sugar sugar sugar")
    assert game.refused("play", card="sugar") == "only_a_cost"
    game.play("cell")
    assert (game.seat().hand, game.seat().discards) == (["cell", "sugar"], ["sugar", "sugar"])
    assert game.refused("play", card="cell") == "cost_not_held"


def test_a_cell_takes_the_place_of_its_precursor():
    game = Scene(cell("grown", precursors=["stem"]), cell(traits=["stem"]), cell("other"), hand="grown cell cell other")
    assert game.refused("play", card="grown") == "precursor_needed"
    game.play("cell cell other")
    assert game.refused("play", card="grown", **{"from": "other"}) == "invalid_precursor"
    game.play("grown", **{"from": " Cell #2"})
    assert ([unit.unit for unit in game.seat().army], game.seat().discards) == (["cell", "other", "grown"], ["cell"])
    assert game.sentence() == "Ana played Grown in place of Cell #2."


def test_a_card_may_need_another_in_the_army():
    game = Scene(cell("killer", needs=["presenter"]), cell(traits=["presenter"]), hand="killer cell")
    assert game.refused("play", card="killer") == "needs_not_met"
    game.play("cell killer")
    assert len(game.seat().army) == 2


def test_moves_are_refused_out_of_turn_out_of_phase_and_without_the_card():
    game = Scene(cell("other"), hand="cell", seats=2)
    assert game.refused("play", seat=1, card="cell") == "not_your_turn"
    assert game.refused("end_defence") == "wrong_phase"
    assert game.refused("discard", card="cell") == "wrong_phase"
    assert game.refused("play", card="other") == "card_not_held"
    assert game.refused("play", card="cell#2") == "card_not_held"
    assert game.refused("play", card="unicorn") == "unknown_card"
    assert game.refused("play", card="cell", target="germ") == "invalid_target"


def test_the_offensive_plays_as_many_pathogens_as_the_seat_likes():
    game = Scene()
    game.end_turn()
    went = of(facts.WentOnOffensive, game.meet("germ germ germ germ"))
    assert went == [facts.WentOnOffensive(0, 2, True)] + [facts.WentOnOffensive(0, 2, False)] * 3
    assert [unit.unit for unit in game.shown.enemies] == ["germ", "germ#2", "germ#3", "germ#4"]
    assert game.refused("offensive") == "pathogen_deck_empty"
    game.end_turn()
    game.roll(20)
    assert game.shown.phase == "main"


def test_decks_are_shuffled_at_the_end_of_the_turn():
    game = Scene(
        cytokine(do("discard", count=1)),
        card("again", "resource", effects=[do("recycle", trait="cell")]),
        hand="cell signal again",
    )
    game.play("signal")
    game.act("discard", card="cell")
    assert not of(Shuffled, game.play("again"))
    assert (game.seat().deck, game.seat().to_shuffle) == (9, ["cell"])
    assert [fact.pile for fact in of(Shuffled, game.end_turn())] == ["deck/0"]
    assert (game.seat().deck, game.seat().discards) == (10, ["signal", "again"])
    assert not of(Shuffled, game.end_turn())


def test_players_win_when_the_pathogen_deck_and_battlefield_are_clear():
    game = Scene(germ(copies=2, hp=100), hand="cell cell", seats=2)
    game.play("cell cell")
    game.end_turn(2)
    game.meet("germ")
    game.attack("cell", "germ")
    assert game.view().status == "playing"
    game.meet("germ")
    assert game.attack("cell#2", "germ")[-2:] == [RoundScored(1, (2000, 2000)), Finished((0, 1))]


def test_pathogens_win_when_every_seat_is_at_zero():
    game = Scene(germ(attack=1200), seats=2)
    game.meet("germ")
    game.end_turn(4)
    assert (game.hps(), game.view().status) == ([800, 0], "playing")
    assert game.end_turn()[-4:] == [
        facts.Hurt(0, 800, 0, "germ"),
        facts.SeatDefeated(0, "germ"),
        RoundScored(1, (0, 0)),
        Finished(()),
    ]


def test_a_game_that_nobody_presses_is_abandoned_at_the_turn_cap():
    game = Scene()
    game.state.turn = 2000
    assert Abandoned("turn_cap") in game.end_turn()
