"""How each seat stood at every version, laid out for the chart beside the table."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Procedure
from domain.match.match import void_versions
from domain.match.rules import Rules
from domain.match.step import Step

WIDTH, HEIGHT = 270, 110  # of the plot, in the units of its SVG


class ScoreChart(Struct):
    latest: int
    changes: list[tuple[int, list[int]]]  # a version, and the standings from then on
    low: int
    high: int
    lines: list[str] = []  # each seat's path

    def x(self, version: int) -> float:
        return round(WIDTH * (version - 1) / max(self.latest - 1, 1), 1)

    def y(self, standing: int) -> float:
        return round(HEIGHT * (self.high - standing) / (self.high - self.low), 1)

    def trace(self, seat: int) -> str:
        steps = {self.x(version): self.y(standing[seat]) for version, standing in self.changes}
        return f"M0 {steps[0]}" + "".join(f"H{x}V{y}" for x, y in steps.items()) + f"H{WIDTH}"

    def at(self, version: int) -> list[int]:
        return next(standing for since, standing in reversed(self.changes) if since <= version)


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
    low = min(0, *values)
    chart = ScoreChart(len(events), changes, low, max(0 if low else 1, *values))
    chart.lines = [chart.trace(seat) for seat in range(len(changes[0][1]))]
    return chart
