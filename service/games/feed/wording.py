"""An event as the feed gives it, and those that this process has just committed, which are worded only once."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from domain.match.awaited import Awaited
from domain.match.events import Event, codec_for
from domain.match.facts import RoundScored
from domain.match.match import Status
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.viewer import PUBLIC
from domain.match.views import Player, seen_event
from service.games.cache.history import DAMAGE
from service.games.feed.shapes import FeedEvent
from service.games.game import Game

MAX_RECENT = 5_000


def feed_event(rules: Rules[Any], names: list[str], cursor: str, event: Event, then: Awaited) -> FeedEvent:
    """All but its `summary`."""
    status, to_act, progress = then
    return FeedEvent(
        cursor,
        rules.setup.id,
        event.version,
        event.type,
        status,
        tuple(to_act),
        narrate(rules, seen_event(rules, event, PUBLIC), names),
        event.recorded_at,
        rules.setup.game,
        progress.to_vote,
        progress.deadline,
        progress.scores or (0,) * rules.seats,
        progress.live,
    )


def has_summary(event: Event, status: Status) -> bool:
    return event.type != "move" or status != "playing" or RoundScored in map(type, event.facts)


class _Committed(Struct, gc=False):
    rules: Rules[Any]
    players: Sequence[Player]
    body: bytes
    then: Awaited
    worded: FeedEvent | None = None
    has_summary: bool = False

    def word(self) -> FeedEvent:
        event = codec_for(type(self.rules)).event.decode(self.body)
        self.has_summary = has_summary(event, self.then[0])
        self.worded = feed_event(self.rules, [player.name for player in self.players], "", event, self.then)
        return self.worded


class RecentEvents:
    """Only Postgres says which events are in the log, and in what order. This saves reading and wording them again.

    An undo or a game's end changes no earlier event of the feed. An erasure does, on whichever server it is made,
    so Postgres gives no key for an event from before the last one (`feed/keys`).
    """

    def __init__(self) -> None:
        self._events: OrderedDict[bytes, _Committed] = OrderedDict()

    def add(self, game: Game, bodies: Sequence[bytes], hashes: Sequence[bytes], then: Sequence[Awaited]) -> None:
        """After their commit. They are worded when first read: many in a row cost less than one after each move."""
        game_key = bytes.fromhex(game.id.replace("-", ""))
        for body, event_hash, awaited in zip(bodies, hashes, then, strict=True):
            self._events[game_key + event_hash] = _Committed(game.match.rules, game.players, body, awaited)
        while len(self._events) > MAX_RECENT:
            self._events.popitem(last=False)

    def clear(self) -> None:
        self._events.clear()

    def find(self, keys: Sequence[Sequence[Any]], summarised: list[FeedEvent]) -> tuple[list[FeedEvent], list[int]]:
        """For each position and key, its event or else that position. Those that need a summary join `summarised`."""
        events, missing = [], []
        for position, key in keys:
            found = self._events.get(key)
            try:
                worded = None if found is None else found.worded or found.word()
            except DAMAGE:
                worded = None
            if found is None or worded is None:
                missing.append(position)
                continue
            events.append(replace(worded, cursor=str(position)))
            if found.has_summary:
                summarised.append(events[-1])
        return events, missing
