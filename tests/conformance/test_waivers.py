"""Whatever the referee lets stand, and wherever the referee ends a game, it stays a sound game."""

from functools import cache

import pytest

from domain.match.commands import Finish, Forfeit, ProposeUndo, Undo, Void, Vote
from domain.match.decide import decide
from domain.match.match import replay
from domain.match.scoring import score_entries
from domain.match.views import to_act
from domain.match.waivers import waived_codes
from domain.record.verify import verify_record
from domain.refusal import Refusal
from tests.conformance.candidates import Candidates
from tests.conformance.playthroughs import both_bots, check_cards, check_ending, every_game_and_way, played
from tests.conformance.records import record_of

MOMENTS = 25


@cache
def candidates(game, way):
    return Candidates(*both_bots(game, way))


def refusals(table, moves):
    """Each move that the seat to act may not make, of some that are near to being legal."""
    seat = to_act(table.match)[0]
    for move in moves.for_seat(table, seat) + moves.recombined(table, seat):
        try:
            decide(table.match.copy(), seat, move, table.dealer)
        except Refusal as refusal:
            yield seat, move, refusal


@cache
def breaches(game, way):
    """For each rule that can be waived, one moment and move that breaks it. On the way, `waivable` is checked."""
    found = {}
    for whole in both_bots(game, way):
        for version in whole.moments(MOMENTS)[:: 10 if way == "server" else 1]:
            then = whole.at(version)
            for seat, move, refusal in refusals(then, candidates(game, way)):
                if not refusal.waivable:
                    assert then.refusal(seat, move, waiver=True), f"{move} stands, unannounced, at version {version}"
                    continue
                assert way != "server"
                waived = whole.at(version)
                waived.do(seat, move, waiver=True)
                assert waived_codes(waived.events[-1])[0] == refusal.code
                check_cards(waived)
                found[refusal.code] = waived
    return found


@every_game_and_way
def test_a_game_goes_on_to_its_end_after_any_waiver(game, way):
    found = breaches(game, way)
    assert bool(found) == (way != "server" and bool(game.waivable))
    for code, waived in found.items():
        version = waived.match.version
        assert game.waivable[code] in waived.sentence()
        assert waived.refusal(0, ProposeUndo(version - 1)) in ("referee_only", "seat_left")
        check_ending(waived.at(version).play_on("greedy"))


@every_game_and_way
def test_a_game_in_which_the_rules_are_broken_again_and_again_ends_and_verifies(game, way):
    if way == "server" or not game.waivable:
        pytest.skip("nothing can be waived")
    table, count = played(game, way).at(1), 0
    while count < 15 and not table.match.over:
        waivable = [(seat, move) for seat, move, why in refusals(table, candidates(game, way)) if why.waivable]
        if waivable:
            table.do(*table.luck.choice(waivable), waiver=True)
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
