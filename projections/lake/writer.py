"""A batch of games from the log into new segments."""

import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from domain.match.events import Event
from domain.match.match import Match, replay
from domain.opening import NOT_INSTALLED
from domain.refusal import Refusal
from domain.titles import kind_of_title
from projections.lake.manifest import GameLocation, Segment
from projections.lake.rows import GameRows, has_ended
from projections.lake.segments import SegmentDraft
from projections.lake.source import GameLog

logger = logging.getLogger("tablelog.lake")
_warn_once = cache(logger.warning)


class SegmentWriter:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._drafts: dict[str, SegmentDraft] = {}
        self._games: dict[str, tuple[int, str | None]] = {}  # each game's number and kind

    def add(self, stored: GameLog) -> tuple[Match, list[Event]] | None:
        """Fold the game, and keep its rows if it has ended. None if it cannot be read, which stalls no other."""
        try:
            rules, events = stored.read()
            if not has_ended(events):
                return replay(rules, events), events
            rows = GameRows(stored, rules, events)
            kind = kind_of_title(rules.setup.title.wins) if rules.setup.title else rules.name
            if kind not in self._drafts:
                self._drafts[kind] = SegmentDraft(self._home, kind)
            self._drafts[kind].add(stored.number, rows)
        except (OSError, MemoryError):
            raise
        except Exception as error:
            if isinstance(error, Refusal) and error.code == NOT_INSTALLED:
                _warn_once(f"{error.detail} Its games are left out of the lake.")
            else:
                logger.exception("Game %s cannot be read, and is left out of the lake.", stored.id)
            self._games[stored.id] = (stored.number, None)
            return None
        self._games[stored.id] = (stored.number, kind)
        return rows.match, events

    def write(self, changed: Mapping[str, int]) -> tuple[list[Segment], list[GameLocation]]:
        """`changed` has, for each game, the `summaries.changed` that its rows stand for."""
        segments = []
        segment_of: dict[int, str] = {}
        for draft in self._drafts.values():
            segment, numbers = draft.write()
            if segment is not None:
                segments.append(segment)
                segment_of.update(dict.fromkeys(numbers, segment.name))
        locations = []
        for game, (number, kind) in self._games.items():
            if kind is not None and number not in segment_of:
                logger.error("Game %s has values that the lake's columns cannot hold, and is left out.", game)
            locations.append(GameLocation(game, number, changed.get(game), segment_of.get(number)))
        return segments, locations
