"""The aggregate: a game's rules and state, and how it is being run. It folds from events."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from domain.match import facts
from domain.match.events import Event, codec_for
from domain.match.facts import Fact, Procedure, Undone
from domain.match.motions import Motion
from domain.match.rules import Rules
from domain.match.state import SHARED_FOLDS, State
from domain.match.turn_clock import TurnClock
from domain.refusal import Refusal

Status = Literal["playing", "paused", "finished", "abandoned"]


class Proposal(Struct):
    seat: int | None
    motion: Motion
    waiting: list[int]
    accepted: list[int]


class Proceedings(Struct):
    """What no undo takes back."""

    paused: bool = False
    commitments: list[str] = []  # to the seeds after the first
    proposals: dict[int, Proposal] = {}  # the open ones, by the version that made them
    void: dict[int, int] = {}  # each undone version, and the version that undid it
    reread: int = 0  # how many events its undos and proposals have had to read again, to bound that work
    clock: TurnClock | None = None
    last_agreed: int = 0  # the version at which a proposal was last accepted

    def note(self, fact: Procedure, version: int) -> None:
        match fact:
            case facts.Undone():
                self.reread += version
                self.void.update(dict.fromkeys(fact.voids, version))
                for restored in fact.restores:
                    del self.void[restored]
            case facts.Reseeded():
                self.commitments.append(fact.commitment)
            case facts.Proposed():
                self.reread += version
                self.proposals[fact.proposal] = Proposal(fact.seat, fact.motion, list(fact.voters), [])
            case facts.Voted() if fact.accept:
                self.proposals[fact.proposal].waiting.remove(fact.seat)
                self.proposals[fact.proposal].accepted.append(fact.seat)
            case facts.ProposalClosed():
                del self.proposals[fact.proposal]
                if fact.outcome == "accepted":
                    self.last_agreed = version
            case facts.Paused():
                self.paused = True
            case facts.Resumed():
                self.paused = False


class _Snapshot(Struct, array_like=True):
    version: int
    proceedings: Proceedings
    state: msgspec.Raw


_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(_Snapshot).decode


class Match:
    __slots__ = ("proceedings", "reached_hidden", "rules", "state", "version")

    def __init__(self, rules: Rules[Any]) -> None:
        self.rules = rules
        self.state: State = rules.blank()
        self.proceedings = Proceedings()
        self.version = 0
        # Whether the last command depended on the server's deal or on a hidden card. A dry run stops there.
        self.reached_hidden = False

    @property
    def status(self) -> Status:
        return "paused" if self.proceedings.paused and not self.over else self.state.status

    @property
    def over(self) -> bool:
        return self.state.status != "playing"

    @property
    def deadline(self) -> str | None:
        """For the seats that are to act, while a clock runs."""
        clock = self.proceedings.clock
        return clock.due if clock is not None and self.status == "playing" else None

    @property
    def epoch(self) -> int:
        return len(self.proceedings.commitments)

    def check_seat(self, seat: int) -> None:
        if not 0 <= seat < self.rules.seats:
            said = "There is no seat {number}: seats run from 0 to {last}."
            raise Refusal("no_such_seat", said, number=seat, last=self.rules.seats - 1)

    def check_seated(self, seat: int) -> None:
        if seat in self.state.left:
            raise Refusal("seat_left", "{Seat} has left the game.", seat=seat)

    def check_not_over(self) -> None:
        if self.over:
            raise Refusal("game_over", "The game is {status}.", status=self.status)

    def apply(self, event: Event) -> None:
        """Fold in the next event. One that undoes others needs `replay` instead."""
        if self.rules.setup.turn_s:
            awaited = self.awaited() if event.type != "move" and self.version else ()
            self._fold(event.facts, event.version)
            self.run_clock(event.facts, event.recorded_at, awaited)
        else:
            self._fold(event.facts, event.version)
        self.version = event.version

    def awaited(self) -> list[int]:
        """The seats that are to act."""
        if self.over:
            return []
        request = self.rules.chance(self.state)
        return [request.seat] if request else self.rules.to_act(self.state)

    def run_clock(self, caused: Sequence[Fact], at: str, awaited_before: Sequence[int] = ()) -> None:
        """A seat's leaving gives no time to seats that were already awaited, in a turn that goes on."""
        assert self.rules.setup.turn_s is not None
        if awaited_before and (kinds := set(map(type, caused))) >= {facts.SeatLeft}:
            goes_on = kinds.isdisjoint((facts.TurnBegan, facts.RoundScored))
            if goes_on and set(self.awaited()) <= set(awaited_before):
                return
        clock = self.proceedings.clock = self.proceedings.clock or TurnClock()
        clock.note(caused, at, self.rules.setup.turn_s)

    def _fold(self, event_facts: Iterable[Fact], version: int) -> None:
        state, evolve = self.state, self.rules.evolve
        for fact in event_facts:
            if isinstance(fact, Procedure):
                self.proceedings.note(fact, version)
                continue
            shared = SHARED_FOLDS.get(type(fact))
            if shared is not None:
                shared(state, fact, version)
            evolve(state, fact)

    def snapshot(self) -> bytes:
        return _pack(_Snapshot(self.version, self.proceedings, msgspec.Raw(_pack(self.state))))

    @classmethod
    def from_snapshot(cls, rules: Rules[Any], snapshot: bytes) -> Match:
        saved = _unpack(snapshot)
        match = cls.__new__(cls)
        match.rules, match.version, match.proceedings = rules, saved.version, saved.proceedings
        match.reached_hidden = False
        match.state = codec_for(type(rules)).state.decode(saved.state)
        return match

    def copy(self) -> Match:
        return Match.from_snapshot(self.rules, self.snapshot())

    def copy_table(self) -> Match:
        """A copy that shares the proceedings, which grow with every undone event. Enough to try a move on."""
        match = Match.__new__(Match)
        match.rules, match.version, match.proceedings = self.rules, self.version, self.proceedings
        match.reached_hidden = False
        match.state = codec_for(type(self.rules)).state.decode(_pack(self.state))
        return match


def rewinds(event: Event) -> bool:
    return event.type != "move" and any(type(fact) is Undone for fact in event.facts)


def void_versions(events: Iterable[Event]) -> set[int]:
    """The versions that stand undone after these events."""
    void: set[int] = set()
    for event in events:
        if event.type != "move":
            for fact in event.facts:
                if isinstance(fact, Undone):
                    void.update(fact.voids)
                    void.difference_update(fact.restores)
    return void


def replay(rules: Rules[Any], events: Sequence[Event]) -> Match:
    """The game after these events, which run from version 1 with no gap."""
    match = Match(rules)
    void = void_versions(events)
    for event in events:
        if event.version not in void:
            match.apply(event)
            continue
        match._fold((fact for fact in event.facts if isinstance(fact, Procedure)), event.version)
        if rules.setup.turn_s:
            match.run_clock(event.facts, event.recorded_at)
    match.version = len(events)
    return match
