"""What follows from a waiver, for the rules that simulated games seldom give a chance to break."""

from domain.match.breaches import breaches
from domain.match.waivers import waived_codes
from tablelog.checks.playthrough import Playthrough, check_cards, check_ending
from tests.domain.domination.given import dealt
from tests.domain.immunomon.scenes import Scene, cell, germ
from tests.domain.immunowars.lab import Lab


def let_stand(game, seat, code, **move):
    offered = breaches(game.match, seat)
    game.do(seat, move, waiver=True)
    assert waived_codes(game.events[-1]) == offered[game.events[-1].move] == [code]
    check_cards(game)


def play_to_the_end(game):
    rest = Playthrough.__new__(Playthrough)
    vars(rest).update(vars(game), way="table", snapshots=[])
    check_ending(rest.play_on("greedy"))


def test_a_dealt_power_goes_unused():
    game = dealt("2H 3H 4H", "QS 5S 2S", "6D 2D 3D", rounds=1)
    let_stand(game, 1, "power_compulsory", type="decline", card="QS")
    assert (game.actor, game.held(1)) == (0, "QS 5S 2S")
    play_to_the_end(game)


def test_an_eighth_card_stays_in_the_hand():
    game = Lab("", "")
    for _ in range(3):
        game.draw("filler")
    game.end_turns(2)
    let_stand(game, 0, "hand_full", type="draw", deck=0)
    game.reveal("filler")
    assert len(game.seat(0).hand) == 8
    play_to_the_end(game)


def test_two_masks_are_worn():
    game = Lab("gas-mask face-shield", "")
    game.move(0, "equip", "gas-mask")
    let_stand(game, 0, "body_part_taken", type="equip", card="face-shield")
    assert [each.card for each in game.state.boards[0].equipped] == ["gas-mask", "face-shield"]
    play_to_the_end(game)


def test_a_seat_with_too_little_atp_pays_what_it_has():
    game = Lab("plague", "", atp=1)
    let_stand(game, 0, "not_enough_atp", type="infect", card="plague", target=1)
    assert game.seat(0).atp == 0
    play_to_the_end(game)


def test_a_card_hits_what_it_cannot_harm_and_then_hits_again():
    picky = cell(only=["virus"], attacks_without_tapping=True, enters_untapped=True)
    game = Scene(picky, germ("flu", traits=["virus"]), hand="cell")
    game.play("cell")
    game.meet("germ flu")
    let_stand(game, 0, "invalid_target", type="attack", card="cell", target="germ")
    let_stand(game, 0, "already_attacked", type="attack", card="cell", target="flu")
    assert (game.unit("germ").hp, game.unit("flu").hp) == (400, 400)
    play_to_the_end(game)
