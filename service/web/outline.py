"""What pages need to know of a game's whole log. None of it is hidden from any viewer."""

from collections.abc import Sequence
from typing import Any

from cachetools import LRUCache
from msgspec import Struct

from domain.match.commands import Rule
from domain.match.control import ControlCommand
from domain.match.events import Event, is_play
from domain.match.facts import Abandoned, Finished, RoundScored, ScoreAdjusted, Voided
from domain.match.match import void_versions
from domain.match.rules import Rules
from service.games.queries.events import EventView
from service.web.score_chart import ScoreChart, score_chart_of
from service.web.session import GameSession

MAX_CACHED = 64
MAX_RULINGS = 20  # shown on one move


class Outline(Struct):
    chart: ScoreChart
    round_ends: list[int]  # the version at which each round was scored
    adjustments: list[int]  # the versions of those that stand
    rulings: dict[int, list[int]]  # by the version that they are about, or that a correction entered again
    entered_again: dict[int, int]  # each version that a correction replaced, and the one in its place
    last_entry: int | None  # the last event that changed the table and stands
    last_moves: dict[int | None, int]  # each seat's last move that stands
    ending: int | None = None  # the referee's command that ended or voided the game, if one did


# Stepping through a game asks for the same outline at every step.
_cache: LRUCache[tuple[str, int], Outline] = LRUCache(MAX_CACHED)


async def outline(session: GameSession) -> Outline:
    key = session.id, session.latest
    found = _cache.get(key)
    if found is None:
        found = _cache[key] = await session.games.histories.run(session.history(), outline_of)
    return found


def outline_of(rules: Rules[Any], events: Sequence[Event]) -> Outline:
    found, void = Outline(score_chart_of(rules, events), [], [], {}, {}, None, {}), void_versions(events)
    for event in events[1:]:
        if isinstance(event.move, Rule):
            found.rulings.setdefault(event.move.about_version, []).append(event.version)
        if event.replays:
            found.entered_again[event.replays] = event.version
            if event.replays in found.rulings:
                found.rulings[event.version] = found.rulings[event.replays].copy()
        if event.version in void or not is_play(event.facts):
            continue
        if not isinstance(event.move, ControlCommand):
            found.last_entry = found.last_moves[event.seat] = event.version
        elif not event.move.permanent:
            found.last_entry = event.version
            if event.move.ends_game and any(isinstance(fact, Finished | Abandoned | Voided) for fact in event.facts):
                found.ending = event.version
        found.round_ends += [event.version for fact in event.facts if isinstance(fact, RoundScored)]
        found.adjustments += [event.version for fact in event.facts if isinstance(fact, ScoreAdjusted)]
    return found


async def events_at(session: GameSession, versions: Sequence[int]) -> list[EventView]:
    """A few events from anywhere in the log."""
    return [event for version in versions[-MAX_RULINGS:] for event in await session.events(version, version)]
