"""The hard rules: house rules by unanimous vote, leaving, and removal by the gamemaster."""

import pytest

from domain.match.facts import Finished
from tests.domain.immunomon.scenes import Scene, card_set, cell, do, germ
from tests.support.tables import Table


def propose(**changes):
    return {"type": "propose_house_rules", "changes": changes}


def vote(game, proposal, *seats, accept=True):
    for seat in seats:
        game.do(seat, {"type": "vote", "proposal": proposal, "accept": accept})


def new_game(seats):
    return Table("immunomon", seats, card_set=card_set(cell(copies=40), germ()))


def test_a_house_rule_takes_effect_only_when_every_seat_agrees():
    game = new_game(3)
    game.do(0, propose(draw=10, hp=10_000, opening_hand=5))
    vote(game, 2, 1)
    assert game.view().options["draw"] == 3
    vote(game, 2, 2)
    for seat in range(3):
        game.do(seat, {"type": "choose_deck", "deck": "own"})
    for seat in range(3):
        game.do(seat, {"type": "pick_number", "number": 1 + seat})
    assert game.view().table.roll not in (1, 20)
    assert [(len(seat.hand), seat.hp) for seat in game.view().table.seats] == [(15, 10_000), (5, 10_000), (5, 10_000)]


def test_one_vote_against_is_enough():
    game = new_game(3)
    game.do(0, propose(draw=10))
    vote(game, 2, 1)
    vote(game, 2, 2, accept=False)
    assert (game.view().options["draw"], game.view().proposals) == (3, [])


def test_rules_change_during_the_game_only_if_that_was_agreed_in_advance():
    assert Scene(seats=2).refusal(0, propose(flexible=True)) == "house_rules_fixed"
    game = Scene(germ(effects=[do("damage", amount=500)]), seats=2, flexible=True)
    game.meet("germ")
    game.do(1, propose(difficulty="easy", pathogen_numbers=[4, 2]))
    vote(game, game.match.version, 0)
    assert (game.hps(), game.shown.pathogen_numbers) == ([9500, 10_000], [2, 4])


def test_a_vote_on_hp_defeats_nobody():
    game = Scene(germ(effects=[do("damage", amount=500)]), flexible=True)
    game.meet("germ")
    game.do(0, propose(hp=100))
    assert (game.seat().hp, game.seat().full_hp) == (1, 100)


def test_a_proposal_still_open_at_the_first_turn_lapses():
    game = new_game(2)
    for seat in (0, 1):
        game.do(seat, {"type": "choose_deck", "deck": "own"})
    game.do(0, propose(draw=10))
    game.do(0, {"type": "pick_number", "number": 1})
    assert len(game.view().proposals) == 1
    game.do(1, {"type": "pick_number", "number": 2})
    assert (game.view().proposals, game.view().options["draw"]) == ([], 3)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"draw": 101}, "invalid_options"),
        ({"luck": 1}, "invalid_options"),
        ({"pathogen_numbers": [21]}, "invalid_options"),
        ({}, "nothing_to_change"),
        ({"opening_hand": 5}, "house_rules_fixed"),
    ],
)
def test_house_rules_are_checked_when_proposed(changes, code):
    assert Scene(flexible=True).refusal(0, propose(**changes)) == code


def test_a_seat_may_leave_at_any_time_and_the_rest_play_on_and_win_without_it():
    game = Scene(germ(copies=1, hp=100), cell(enters_untapped=True), hand="cell", seats=2)
    game.play("cell")
    game.act("offensive")
    game.do(0, {"type": "resign"})
    assert (game.shown.active, game.seat(0).army, game.seat(0).deck) == (1, [], 0)
    game.meet("germ")
    game.play("cell")
    assert Finished((1,)) in game.attack("cell", "germ")


def test_the_game_is_lost_when_the_last_seat_leaves():
    assert Finished(()) in new_game(1).do(0, {"type": "resign"})


def test_the_gamemaster_removes_a_seat_only_with_the_consent_of_all_the_others():
    game = Scene(seats=3)
    assert game.refusal(1, {"type": "propose_removal", "target": 0}) == "wrong_actor"
    game.do(None, {"type": "propose_removal", "target": 0})
    proposal = game.match.version
    assert game.refusal(0, {"type": "vote", "proposal": proposal, "accept": False}) == "not_a_voter"
    vote(game, proposal, 1)
    assert game.view().left == []
    vote(game, proposal, 2)
    assert (game.view().left, game.shown.active) == ([0], 1)
