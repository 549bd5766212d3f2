"""Export and verify agree, on finished games and on games in play."""

import json

import pytest
from msgspec.structs import replace

from domain.match.commands import Resign, Undo
from domain.match.events import is_play
from domain.match.views import seen_event
from domain.record.format import Fault
from domain.record.verify import verify_record
from tests.conformance.playthroughs import every_game, every_game_and_way, played
from tests.conformance.records import record_of


@every_game_and_way
def test_a_record_verifies_and_gives_the_game_back(game, way):
    whole = played(game, way)
    checked = verify_record(record_of(whole)).checked
    assert (checked.sealed, checked.match.state) == (0, whole.state)
    assert checked.events[1:] == whole.events[1:]


@every_game_and_way
def test_a_record_with_undos_a_reopening_and_a_resignation_verifies(game, way):
    whole = played(game, way, "greedy")
    disputed = whole.at(len(whole.events))
    disputed.do(None, Undo(len(whole.events) // 2))
    disputed.play_on(moves=3).do(None, Undo(len(whole.events) // 3))
    disputed.do(1, Resign())
    disputed.play_on("greedy")
    assert verify_record(record_of(disputed)).checked.match.state == disputed.state


@every_game
def test_a_record_whose_facts_were_rewritten_and_chained_again_is_refused(game):
    whole = played(game, "server")
    forged = whole.at(len(whole.events))
    last = forged.events[-1]
    forged.events[-1] = replace(last, facts=[*last.facts[:-1], replace(last.facts[-1], winners=(0, 0))])
    with pytest.raises(Fault, match="do not follow by the rules") as fault:
        verify_record(record_of(forged))
    assert fault.value.version == last.version


@every_game_and_way
def test_a_live_games_record_verifies_and_shows_each_viewer_no_more_than_they_see(game, way):
    whole = played(game, way)
    live = whole.at(min(80, len(whole.events) - 1))
    for viewer in live.viewers:
        lines = record_of(live, viewer.seat)
        verified = verify_record(lines)
        assert verified.header.seeds == []
        assert live.dealer.seed(0).hex().encode() not in b"".join(lines)
        for line, read, event in zip(lines, verified.checked.events, live.events, strict=True):
            seen = seen_event(live.rules, event, viewer)
            assert (read.move, read.facts) == (seen.move, seen.facts)
            # With its salt, a hidden card could be found by hashing every candidate.
            assert ("salt" in json.loads(line)) == (not game.hidden_cards or not is_play(event.facts))
