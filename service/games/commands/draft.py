"""The events of one command, decided and hashed but not yet stored."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from domain.match.awaited import Awaited, awaited, not_live
from domain.match.chain import event_salt, inner_digest, link, text_digest
from domain.match.decide import decide
from domain.match.events import Event, EventOf, codec_for, event_type
from domain.match.match import rewinds
from domain.match.moves import Command
from domain.match.step import came_out
from domain.match.waivers import waived_codes
from domain.refusal import Refusal
from projections.snapshots import SNAPSHOT_EVERY, take_snapshot
from projections.summary import changes_summary, summarise
from service import clock
from service.games.cache.history import PackedEvents
from service.games.game import Game
from service.store.appends import Append, SideWrites, StoredText
from service.store.idempotency import IdempotencyKey


class Draft:
    """Adding an event changes the cached match in place, unless `isolate` is called first."""

    __slots__ = (
        "_added",
        "_packed",
        "_side_writes",
        "awaited",
        "bodies",
        "dry_run",
        "events",
        "game",
        "hashes",
        "history",
        "is_dispute",
        "match",
        "moves",
        "report",
    )

    def __init__(self, game: Game, history: Sequence[Event] = (), *, dry_run: bool = False) -> None:
        self.game = game
        self.history = history  # the events before this command, if it needs them
        self.dry_run = dry_run
        self.match = game.match.copy() if dry_run else game.match
        self._added: list[Event] = []
        self.awaited: list[Awaited] = []  # after each event; empty once it is packed
        self.events: Sequence[Event] = self._added
        self.moves = 0
        self.is_dispute = False  # the referee takes play back, or lets a play stand against the rules
        self.report: Any = None
        self._packed: Append | None = None
        self.bodies: list[bytes] = []
        self.hashes: list[bytes] = []
        self._side_writes: SideWrites | None = None

    @property
    def side_writes(self) -> SideWrites:
        if self._side_writes is None:
            self._side_writes = SideWrites()
        return self._side_writes

    def isolate(self) -> None:
        """For a command of several events: a refusal of a later one must leave the game untouched."""
        self.match = self.match.copy()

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
    ) -> Event:
        match, dealer, at = self.match, self.game.dealer, recorded_at or clock.now()
        try:
            command, facts = decide(
                match,
                seat,
                command,
                dealer,
                self.history,
                dry_run=self.dry_run,
                waiver=waiver,
                at=at,
                replayed=bool(replays),
            )
        except Refusal as refusal:
            self._renumber(refusal)
            raise
        version = match.version
        digests = {field: self._store_text(field, seat, text) for field, text in texts.items()} if texts else None
        event: Event = EventOf(
            version,
            event_type(command),
            seat,
            actor,
            at,
            command,
            facts,
            played_at,
            replays,
            digests,
        )
        if (seat is None and rewinds(event)) or (waiver and waived_codes(event)):
            self.is_dispute = True
        body = codec_for(type(match.rules)).encode(event)
        previous = self.hashes[-1] if self.hashes else self.game.head
        event_hash = link(previous, inner_digest(event_salt(dealer.seed(match.epoch), version), body))
        self.take(event, body, event_hash, awaited(match))
        return event

    def _renumber(self, refusal: Refusal) -> None:
        """A refusal stores none of this draft, so the versions in it are ones that the game will not have."""
        for event in self._added:
            if event.version == refusal.values.get("drawn_at"):
                refusal.message = refusal.message.replace(why=came_out(event.replays))
                return

    def take(self, event: Event, body: bytes, event_hash: bytes, then: Awaited) -> None:
        self._added.append(event)
        self.awaited.append(then)
        self.moves += event.type == "move"
        self.bodies.append(body)
        self.hashes.append(event_hash)

    def _store_text(self, field: str, seat: int | None, text: str) -> str:
        salt = os.urandom(16)
        self.side_writes.texts.append(StoredText(self.match.version, field, text_owner(field, seat), salt, text))
        return text_digest(salt, text)

    @property
    def erases(self) -> bool:
        return self._side_writes is not None and self._side_writes.erasure is not None

    def pack(self, *, to_store: bool) -> None:
        """Finish it in a worker process: encode what will be stored, and keep few objects for the way back."""
        if to_store:
            append = self._packed = self._build_append()
            if append.side_writes is not None:
                append.side_writes = msgspec.Raw(msgspec.json.encode(append.side_writes))
        if (side_writes := self._side_writes) is not None:
            side_writes.events = []
            side_writes.texts = [text for text in side_writes.texts if text.version in self.match.proceedings.proposals]
        self.history, self._added, self.awaited = (), [], []
        self.events = PackedEvents(type(self.match.rules), self.bodies)

    def to_append(self, key: IdempotencyKey | None = None) -> Append:
        append = self._packed or self._build_append()
        if key is not None:
            append.request, append.fingerprint = key.digest, key.fingerprint
        return append

    def _build_append(self) -> Append:
        match, events = self.match, self.events
        first = events[0]
        then = self.awaited
        if first.version == 1 and (len(events) > 1 or (self.side_writes.game and self.side_writes.game.imported)):
            then = list(map(not_live, then))  # the game comes with its past
        if len(events) > 1:
            later = zip(self.hashes[1:], self.bodies[1:], then[1:], strict=True)
            self.side_writes.events = [(event_hash, body.decode(), *each) for event_hash, body, each in later]
        facts = first.facts if len(events) == 1 else [fact for event in events for fact in event.facts]
        if first.version == 1 or changes_summary(match, facts):
            self.side_writes.summary = summarise(match, self.game.created_at or first.recorded_at)
        if match.version % SNAPSHOT_EVERY < len(events) or rewinds(first):
            self.side_writes.snapshot = take_snapshot(match)
        append = Append(self.game.id, first.version, self.game.head, self.hashes[0], self.bodies[0].decode())
        append.app, append.side_writes = self.game.app, self._side_writes
        append.status, append.to_act, append.progress = then[0]
        return append

    def mark_stored(self) -> None:
        """Bring the game in memory up to the events that have been committed."""
        game = self.game
        game.match, game.head = self.match, self.hashes[-1]
        if self._side_writes is not None:
            game.created_at = game.created_at or self.events[0].recorded_at
            game.tokens |= self._side_writes.tokens
            game.reasons = self.reasons()

    def reasons(self) -> dict[int, str]:
        known = self.game.reasons | {
            text.version: text.text for text in self.side_writes.texts if text.field == "reason"
        }
        return {number: known[number] for number in self.match.proceedings.proposals if number in known}


def text_owner(field: str, author: int | None) -> int | None:
    """A name (`name:2`) belongs to its seat, and any other text to the seat that wrote it."""
    seat = field.partition(":")[2]
    return int(seat) if seat else author
