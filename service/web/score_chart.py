"""How each seat stood at every version, laid out for the chart beside the table."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Procedure
from domain.match.match import void_versions
from domain.match.rules import Rules
from domain.match.step import Step
from service.web.session import GameSession

WIDTH, HEIGHT = 270, 110  # of the plot, in the units of its SVG
MAX_CACHED = 64


class ScoreChart(Struct):
    latest: int
    changes: list[tuple[int, list[int]]]  # a version, and the standings from then on
    low: int
    high: int

    def x(self, version: int) -> float:
        return round(WIDTH * (version - 1) / max(self.latest - 1, 1), 1)

    def y(self, standing: int) -> float:
        return round(HEIGHT * (self.high - standing) / (self.high - self.low), 1)

    def line(self, seat: int) -> str:
        steps = {self.x(version): self.y(standing[seat]) for version, standing in self.changes}
        return f"M0 {steps[0]}" + "".join(f"H{x}V{y}" for x, y in steps.items()) + f"H{WIDTH}"

    def at(self, version: int) -> list[int]:
        return next(standing for since, standing in reversed(self.changes) if since <= version)


# Stepping through a game asks for the same chart at every step.
_cache: OrderedDict[tuple[str, int], ScoreChart] = OrderedDict()


async def score_chart(session: GameSession) -> ScoreChart:
    key = session.id, session.latest
    found = _cache.get(key)
    if found is None:
        events = await session.history()
        found = _cache[key] = await asyncio.to_thread(score_chart_of, session.rules, events)
        if len(_cache) > MAX_CACHED:
            _cache.popitem(last=False)
    return found


def score_chart_of(rules: Rules[Any], events: Sequence[Event]) -> ScoreChart:
    """Undone events count for nothing."""
    void, step = void_versions(events), Step(rules, rules.blank(), 0)
    changes: list[tuple[int, list[int]]] = []
    for event in events:
        if event.version not in void:
            for fact in event.facts:
                if not isinstance(fact, Procedure):
                    step.emit(fact)
            standing = rules.standing(step.state)
            if not changes or standing != changes[-1][1]:
                changes.append((event.version, standing))
    values = [each for _, standing in changes for each in standing]
    return ScoreChart(len(events), changes, min(0, *values), max(1, *values))
