"""Whatever the referee lets stand, and wherever the referee ends a game, it stays a sound game."""

import random
from functools import cache

import pytest

from domain.match.breaches import breaches
from domain.match.commands import Finish, Forfeit, ProposeUndo, Undo, Void, Vote
from domain.match.decide import decide
from domain.match.match import replay
from domain.match.scoring import score_entries
from domain.match.views import to_act
from domain.match.waivers import waived_codes
from domain.record.verify import verify_record
from domain.refusal import Refusal
from tests.conformance.candidates import Candidates
from tests.conformance.playthroughs import (
    EVERY_VERSION,
    both_bots,
    check_cards,
    check_ending,
    every_game_and_way,
    played,
    ways_of,
)
from tests.conformance.records import record_of

MOMENTS = 6
at_real_tables = pytest.mark.parametrize(
    ("game", "way"),
    [
        pytest.param(game, way, id=f"{name}-{way}")
        for name, game in EVERY_VERSION.items()
        for way in ways_of(game)
        if way != "server" and game.waivable
    ],
)


@cache
def candidates(game, way):
    return Candidates(*both_bots(game, way))


def refusal_of(table, seat, move):
    try:
        decide(table.match.copy(), seat, move, table.dealer)
    except Refusal as refusal:
        return refusal
    return None


@every_game_and_way
def test_a_refusal_says_whether_a_waiver_would_do_and_the_game_offers_each_such_move(game, way):
    whole, moves = played(game, way), candidates(game, way)
    for version in random.Random(0).choices(range(1, len(whole.events)), k=MOMENTS):
        then = whole.at(version)
        seat = to_act(then.match)[0]
        offered = breaches(then.match, seat)
        assert way != "server" or not offered
        for move in moves.for_seat(then, seat) + moves.recombined(then, seat) + moves.some(list(offered), 3):
            if refusal := refusal_of(then, seat, move):
                stands = then.refusal(seat, move, waiver=True) is None
                assert refusal.waivable == stands == (move in offered), f"{move} at version {version}"
                assert not stands or offered[move][0] == refusal.code


def first_breaches(game, way):
    """For each rule that these games give a chance to break, one game just after it was broken."""
    found = {}
    for whole in both_bots(game, way):
        for version in whole.moments(MOMENTS):
            then = whole.at(version)
            seat = to_act(then.match)[0]
            for move, codes in breaches(then.match, seat).items():
                if new := [code for code in codes if code not in found]:
                    waived = whole.at(version)
                    waived.do(seat, move, waiver=True)
                    assert waived_codes(waived.events[-1]) == codes
                    found |= dict.fromkeys(new, waived)
    return found


@at_real_tables
def test_a_game_goes_on_to_its_end_after_any_waiver(game, way):
    found = first_breaches(game, way)
    assert found
    for code, waived in found.items():
        version = waived.match.version
        check_cards(waived)
        assert game.waivable[code] in waived.sentence()
        assert waived.refusal(0, ProposeUndo(version - 1)) in ("referee_only", "seat_left")
        check_ending(waived.at(version).play_on("greedy"))


@at_real_tables
def test_a_game_in_which_the_rules_are_broken_again_and_again_ends_and_verifies(game, way):
    table, count = played(game, way).at(1), 0
    while count < 10 and not table.match.over:
        seat = to_act(table.match)[0]
        if moves := list(breaches(table.match, seat)):
            table.do(seat, table.luck.choice(moves), waiver=True)
            count += 1
        check_cards(table.play_on(moves=3))
    check_ending(table.play_on("greedy"))
    assert replay(table.rules, table.events).state == table.state
    verified = verify_record(record_of(table))
    assert (verified.header.format_version, len(verified.checked.waivers())) == (2, count)


@every_game_and_way
def test_time_can_be_called_at_any_point(game, way):
    whole = played(game, way)
    for version in whole.moments(10):
        table = whole.at(version)
        table.do(None, Finish())
        check_ending(table)
        assert table.state.ended == "time"
        entries = score_entries(table.rules, table.events)
        assert table.view().scores == [sum(e.points for e in entries if e.seat == s) for s in range(table.rules.seats)]
    assert verify_record(record_of(table)).checked.match.state == table.state


@every_game_and_way
def test_a_game_goes_on_to_its_end_after_a_forfeit_and_can_then_be_voided(game, way):
    whole = played(game, way, "greedy")
    table = whole.at(len(whole.events) // 3)
    absent = to_act(table.match)[0]
    table.do(None, Forfeit(absent))
    for proposal in table.view().proposals:
        for seat in proposal.waiting:
            table.do(seat, Vote(proposal.id, True))
    assert absent in table.state.left
    check_ending(table.play_on("greedy"))
    before, version = table.view(), table.match.version
    table.do(None, Void())
    assert (table.match.status, table.state.winners) == ("abandoned", ())
    table.do(None, Undo(version))
    assert (table.view().winners, table.view().ended) == (before.winners, before.ended)
    assert verify_record(record_of(table)).checked.match.state == table.state
