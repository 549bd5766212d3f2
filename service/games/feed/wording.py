"""An event as the feed gives it, and those that this process has just committed, which are worded only once."""

import logging
from collections import OrderedDict
from collections.abc import Sequence
from time import monotonic
from typing import Any

from msgspec.structs import replace

from domain.match.awaited import Awaited
from domain.match.events import Event
from domain.match.facts import RoundScored
from domain.match.match import Status
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.viewer import PUBLIC
from domain.match.views import seen_event
from service.games.feed.shapes import FeedEvent
from service.games.game import Game

MAX_RECENT = 5_000
WANTED_S = 60.0  # after the feed was last read

log = logging.getLogger(__name__)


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


class RecentEvents:
    """Only Postgres says which events are in the log, and in what order. This just saves reading and wording them.

    An undo or a game's end changes no earlier event of the feed. An erasure does, on whichever server it is made,
    so Postgres gives no key for an event from before the last one (`feed/keys`).
    """

    def __init__(self) -> None:
        self._events: OrderedDict[bytes, tuple[FeedEvent, bool]] = OrderedDict()
        self._wanted_until = 0.0

    def add(self, game: Game, events: Sequence[Event], hashes: Sequence[bytes], then: Sequence[Awaited]) -> None:
        """After their commit. It never fails, since their command is stored."""
        if monotonic() > self._wanted_until:
            return
        rules, names, game_key = game.match.rules, game.names, bytes.fromhex(game.id.replace("-", ""))
        try:
            for event, event_hash, awaited in zip(events, hashes, then, strict=True):
                worded = feed_event(rules, names, "", event, awaited)
                self._events[game_key + event_hash] = worded, has_summary(event, awaited[0])
        except Exception:
            log.exception("An event of game %s could not be worded.", game.id)
        while len(self._events) > MAX_RECENT:
            self._events.popitem(last=False)

    def clear(self) -> None:
        self._events.clear()

    def find(self, keys: Sequence[Sequence[Any]], summarised: list[FeedEvent]) -> tuple[list[FeedEvent], list[int]]:
        """For each position and key, its event or else that position. Those that need a summary join `summarised`."""
        self._wanted_until = monotonic() + WANTED_S
        events, missing = [], []
        for position, key in keys:
            if (found := self._events.get(key)) is None:
                missing.append(position)
                continue
            events.append(replace(found[0], cursor=str(position)))
            if found[1]:
                summarised.append(events[-1])
        return events, missing
