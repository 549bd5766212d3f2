"""Mending entries of a table game. Play goes back to before the first, and the rest is played again."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from domain.match import commands
from domain.match.chance import pile_owner
from domain.match.control import ControlCommand
from domain.match.events import Event, is_play
from domain.match.facts import Drawn, Proposed
from domain.match.match import Match
from domain.match.moves import CardMove, Command, Move, Reveal
from domain.match.play import respell_cards
from domain.match.views import to_act
from domain.match.waivers import waived_codes
from domain.message import message
from domain.refusal import Refusal


class EventWriter(Protocol):
    """Decides commands and collects their events. `history` is the events from before the first of them."""

    match: Match
    history: Sequence[Event]

    def add(
        self,
        seat: int | None,
        command: Command,
        actor: str,
        texts: Mapping[str, str] | None = None,
        played_at: str | None = None,
        replays: int | None = None,
        recorded_at: str | None = None,
        *,
        waiver: bool = False,
    ) -> Event: ...


class NewMove(Struct):
    seat: int | None  # None for the seat of the entry that it replaces, or else the seat to act
    move: Move
    waiver: str | None


class Edits(Struct):
    """Each is by the version of an entry. With `waive_later`, a later move that they make illegal stands if it can."""

    reason: str
    waive_later: bool = False
    inserts: dict[int, list[NewMove]] = {}
    changes: dict[int, NewMove | None] = {}  # None drops the entry
    waivers: dict[int, str] = {}  # for entries that stay as they are

    @property
    def versions(self) -> list[int]:
        return sorted({*self.inserts, *self.changes, *self.waivers})


class ReplayRefused(Refusal):
    """An entry does not work when it is played again. The value `version` says which."""


class _Rename(Struct):
    """Two cards change names for the rest of a round, for one seat or, from a shared pile, for all."""

    old: str
    new: str
    seat: int | None
    round: int


def is_correctable(command: Command) -> bool:
    return command.correctable if isinstance(command, ControlCommand) else True


class Corrector:
    """Writes one correction. `texts` are those of the game's events, by version. After a refusal, drop the writer."""

    def __init__(self, writer: EventWriter, edits: Edits, actor: str, texts: dict[int, dict[str, str]]) -> None:
        self._writer, self._edits, self._actor, self._texts = writer, edits, actor, texts
        self._renames: list[_Rename] = []

    def write(self) -> None:
        writer, edits, first = self._writer, self._edits, self._edits.versions[0]
        proceedings = writer.match.proceedings
        later = [e for e in writer.history[first - 1 :] if is_play(e.facts) and e.version not in proceedings.void]
        self._check_entries({event.version: event.move for event in later})
        paused = proceedings.paused
        writer.add(None, commands.Correct(first - 1), self._actor, {"reason": edits.reason})
        if paused:
            writer.add(None, commands.Resume(), self._actor)
        for event in later:
            try:
                self._replay(event)
            except Refusal as refusal:
                edited = event.version in edits.changes or event.version in edits.inserts
                what = "The edit at" if edited else "With these edits, the move at"
                said = what + " version {version} does not work. {cause}"
                refused = ReplayRefused(refusal.code, message(said, version=event.version, cause=refusal.message))
                refused.waivable = refusal.waivable
                raise refused from None
        if paused and not writer.match.over:
            writer.add(None, commands.Pause(), self._actor)

    def _check_entries(self, standing: Mapping[int, Command]) -> None:
        for version in self._edits.versions:
            if version not in standing or not is_correctable(standing[version]):
                said = "Version {version} is not a move that stands, so it cannot be mended."
                raise Refusal("not_an_entry", said, version=version)
            if version in self._edits.waivers and not isinstance(standing[version], Move):
                raise Refusal(
                    "not_an_entry", "Version {version} is not a move, so it takes no waiver.", version=version
                )

    def _replay(self, event: Event) -> None:
        writer, edits = self._writer, self._edits
        for new in edits.inserts.get(event.version, ()):
            seat = new.seat if new.seat is not None else next(iter(to_act(writer.match)), 0)
            texts = {"reason": new.waiver} if new.waiver else None
            writer.add(seat, new.move, self._actor, texts, recorded_at=event.recorded_at, waiver=bool(new.waiver))
        if event.version in edits.changes:
            if (change := edits.changes[event.version]) is not None:
                move = respell_cards(writer.match.rules, change.move)
                self._renames += _renames(event, move, len(writer.match.state.round_scores))
                mover = event.seat if change.seat is None else change.seat
                self._set_waiver(event.version, change.waiver)
                self._repeat(replace(event, seat=mover, move=move, actor=self._actor), bool(change.waiver))
        elif isinstance(event.move, Move) and event.version in edits.waivers:
            self._let_stand(event, event.move, edits.waivers[event.version])
        elif isinstance(event.move, Move):
            try:
                self._repeat_renamed(event, event.move, waiver=self._keeps_waiver(event))
            except Refusal:
                if not edits.waive_later:
                    raise
                self._let_stand(event, event.move, edits.reason)
        elif isinstance(event.move, commands.Vote):
            self._vote_again(event.move.proposal, event.version)
        elif isinstance(event.move, commands.Forfeit) and writer.match.rules.removal_needs_consent:
            self._vote_again(event.version, event.version)
        else:
            self._repeat(event)

    def _let_stand(self, event: Event, move: Move, reason: str) -> None:
        self._set_waiver(event.version, reason)
        self._repeat_renamed(replace(event, actor=self._actor), move, waiver=True)

    def _set_waiver(self, version: int, reason: str | None) -> None:
        texts = self._texts.setdefault(version, {})
        texts.pop("reason", None)
        if reason:
            texts["reason"] = reason

    def _keeps_waiver(self, event: Event) -> bool:
        if waived := bool(waived_codes(event)):
            self._texts.setdefault(event.version, {}).setdefault("reason", "The reason was erased.")
        return waived

    def _repeat(self, event: Event, waiver: bool = False) -> None:
        texts, played_at, recorded_at = self._texts.get(event.version), event.played_at, event.recorded_at
        self._writer.add(
            event.seat, event.move, event.actor, texts, played_at, event.version, recorded_at, waiver=waiver
        )

    def _repeat_renamed(self, event: Event, move: Move, *, waiver: bool) -> None:
        """A move that works as it was entered stays so: it may mean another copy of the card."""
        try:
            self._repeat(event, waiver)
        except Refusal:
            names: dict[str, str] = {}
            for rename in self._renames:
                if rename.seat in (None, event.seat) and rename.round == len(self._writer.match.state.round_scores):
                    names[rename.old] = rename.new
                    names.setdefault(rename.new, rename.old)  # a pile holds the same cards, so they change places
            renamed = move.map_cards(lambda card: names.get(card, card))
            if renamed == move:
                raise
            self._repeat(replace(event, move=renamed), waiver)

    def _vote_again(self, proposal: int, last: int) -> None:
        """A vote that changed the table needs its proposal and the other votes before it."""
        proposing = self._writer.history[proposal - 1]
        motion = next(fact.motion for fact in proposing.facts if isinstance(fact, Proposed))
        if isinstance(motion, commands.ProposeForfeit):
            for target in motion.targets:
                self._repeat(replace(proposing, move=commands.Forfeit(target)))
        else:
            self._repeat(proposing)
        number = self._writer.match.version
        for event in self._writer.history[proposal:last]:
            if isinstance(event.move, commands.Vote) and event.move.proposal == proposal:
                self._repeat(replace(event, move=commands.Vote(number, True)))


def _renames(event: Event, mended: Move, round_number: int) -> Iterator[_Rename]:
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    seat = event.seat
    if isinstance(event.move, Reveal) and isinstance(mended, Reveal):
        before, after = event.move.cards, mended.cards
        seat = pile_owner(next(fact.pile for fact in event.facts if isinstance(fact, Drawn)))
    elif isinstance(event.move, CardMove) and isinstance(mended, CardMove):
        before, after = [event.move.card], [mended.card]
    gone, came = Counter(before) - Counter(after), Counter(after) - Counter(before)
    for old, new in zip(gone.elements(), came.elements(), strict=False):
        yield _Rename(old, new, seat, round_number)
