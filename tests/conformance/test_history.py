"""The log is the game: replay, snapshots and undo all arrive at the same table."""

from msgspec.structs import replace

from domain.match.chance import SeededDealer
from domain.match.commands import Undo
from domain.match.events import codec_for
from domain.match.match import Match, replay
from tests.conformance.playthroughs import (
    Playthrough,
    both_bots,
    check_ending,
    every_game,
    every_game_and_way,
    middle_table,
    played,
)


@every_game_and_way
def test_replay_of_the_stored_bytes_equals_the_live_state(game, way):
    for whole in both_bots(game, way):
        again = Match(game(whole.rules.setup, whole.rules.card_set))
        for event in whole.events:
            body = codec_for(game).encode(event)
            stored = codec_for(game).event.decode(body)
            assert stored == event
            assert codec_for(game).encode(stored) == body
            again.apply(stored)
            assert again.state == whole.at(event.version).state, f"version {event.version}: {event.move}"
        assert replay(whole.rules, whole.events).state == whole.state


@every_game_and_way
def test_a_snapshot_gives_back_the_live_state(game, way):
    live = Playthrough(game, middle_table(game), way, seed=2)
    for _ in range(300):
        restored = live.match.copy()
        assert (restored.version, restored.state) == (live.match.version, live.state)
        live.play_on(moves=1)


@every_game
def test_the_same_seed_gives_the_same_game(game):
    whole = played(game, "server")
    assert Playthrough(game, whole.rules.seats, seed=1).play_on().events == whole.events
    dealt_otherwise = Playthrough(game, whole.rules.seats, seed=1, dealer=SeededDealer(b"another")).play_on(moves=20)
    assert [event.facts for event in dealt_otherwise.events] != [event.facts for event in whole.events[:21]]


@every_game_and_way
def test_undo_to_a_version_gives_the_view_at_that_version(game, way):
    whole = played(game, way)
    for version in whole.moments(15):
        undone, then = whole.at(len(whole.events)), whole.at(version)
        undone.do(None, Undo(version))
        assert replay(undone.rules, undone.events).state == undone.state == then.state
        for viewer in whole.viewers:
            earlier = then.view_of(viewer)
            assert replace(undone.view_of(viewer), version=version, commitment=earlier.commitment) == earlier


@every_game
def test_after_an_undo_the_same_moves_deal_the_same_cards(game):
    whole = played(game, "server")
    last = len(whole.events) - 1  # a finished game's seed is public, so it would be dealt afresh
    for version in (1, last // 2):
        again = whole.at(last)
        again.do(None, Undo(version))
        for event in whole.events[version:]:
            assert again.do(event.seat, event.move) == event.facts
        assert again.state.winners == whole.state.winners


@every_game_and_way
def test_a_reopened_game_plays_to_a_new_end(game, way):
    whole = played(game, way, "greedy")
    reopened = whole.at(len(whole.events))
    reopened.do(None, Undo(len(whole.events) // 2))
    assert reopened.view().commitment != whole.view().commitment
    check_ending(reopened.play_on("greedy"))
    assert replay(reopened.rules, reopened.events).state == reopened.state
