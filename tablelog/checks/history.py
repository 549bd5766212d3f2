"""The log is the game: replay, snapshots and undo all arrive at the same table."""

from msgspec.structs import replace

from domain.match.chance import SeededDealer
from domain.match.commands import Undo
from domain.match.events import codec_for
from domain.match.facts import Drawn, Rolled
from domain.match.match import Match, replay
from tablelog.checks.playthrough import Playthrough, check_ending
from tablelog.checks.subject import Check, Subject

_NOT_FOLDED = "The state must change in `evolve` alone, but the stored facts give another state than play did"


def check_replay(game: Playthrough) -> None:
    game.require_same(replay(game.rules, game.events).state, game.state, _NOT_FOLDED)


def stored_events(subject: Subject) -> None:
    """The stored bytes of the events give the state back, at every version."""
    codec = codec_for(subject.game)
    for whole in subject.both_bots:
        again = Match(subject.game(whole.rules.setup, whole.rules.card_set))
        for event in whole.events:
            then, body = whole.at(event.version), codec.encode(event)
            stored = codec.event.decode(body)
            then.require_same(stored, event, "An event reads back otherwise than it was stored")
            then.require(codec.encode(stored) == body, "An event that was read back is stored as other bytes.")
            again.apply(stored)
            then.require_same(again.state, then.state, _NOT_FOLDED)
        check_replay(whole)


def snapshots(subject: Subject) -> None:
    """A snapshot gives the state back."""
    live = subject.new(offset=1)
    for _ in range(300):
        restored = live.match.copy()
        live.require(restored.version == live.match.version, "A snapshot reads back at another version.")
        live.require_same(restored.state, live.state, "The state reads back from a snapshot otherwise than it was")
        live.play_on(moves=1)


def repeatable(subject: Subject) -> None:
    """The same seed gives the same game, and another seed another."""
    whole = subject.played()
    again = subject.new().play_on()
    again.require_same(again.events, whole.events, "One seed gave two games. Use no clock or randomness of your own")
    dealt = [event.facts for event in whole.events[:21]]
    if any(isinstance(fact, Drawn | Rolled) for facts in dealt for fact in facts):
        others = (subject.new(dealer=SeededDealer(b"another" * n)).play_on(moves=20) for n in range(1, 9))
        differs = any([event.facts for event in other.events] != dealt for other in others)
        whole.require(differs, "Every seed deals the same cards.")


def undo(subject: Subject) -> None:
    """An undo gives every viewer the view of that version."""
    whole = subject.played()
    for version in whole.moments(15):
        undone, then = whole.at(len(whole.events)), whole.at(version)
        undone.do(None, Undo(version))
        check_replay(undone)
        undone.require_same(undone.state, then.state, "The undo gives another state than that version had")
        for viewer in whole.viewers:
            earlier = then.view_of(viewer)
            now = replace(undone.view_of(viewer), version=version, commitment=earlier.commitment)
            undone.require_same(now, earlier, "The undo gives another view than that version had")


def same_deal_after_undo(subject: Subject) -> None:
    """After an undo, the same moves are dealt the same cards."""
    whole = subject.played()
    last = len(whole.events) - 1  # a finished game's seed is public, so it would be dealt afresh
    for version in sorted({1, last // 2}.intersection(range(1, last))):
        again = whole.at(last)
        again.do(None, Undo(version))
        for event in whole.events[version:]:
            again.require_same(again.do(event.seat, event.move), event.facts, "After an undo, a move has other facts")
        again.require_same(again.state.winners, whole.state.winners, "After an undo, the same moves have other winners")


def reopening(subject: Subject) -> None:
    """A finished game that is reopened plays to a new end."""
    whole = subject.played("greedy")
    reopened = whole.at(len(whole.events))
    reopened.do(None, Undo(len(whole.events) // 2))
    reopened.require(reopened.view().commitment != whole.view().commitment, "A reopened game keeps its public seed.")
    check_ending(reopened.play_on("greedy"))
    check_replay(reopened)


CHECKS = (
    Check(stored_events),
    Check(snapshots),
    Check(repeatable, ("server",)),
    Check(undo),
    Check(same_deal_after_undo, ("server",)),
    Check(reopening),
)
