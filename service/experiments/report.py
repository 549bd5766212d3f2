"""A study as one HTML file, which needs no script and fetches nothing."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from math import ceil, floor, log10
from typing import Any

from jinja2 import Environment, StrictUndefined

from service.experiments import findings
from service.experiments.compare import Comparison
from service.experiments.worth import Ranking


class Axis:
    """Places values as percentages, so that a chart fits any width without its text shrinking. It includes zero."""

    def __init__(self, values: Iterable[float | None], *, whole: bool = False) -> None:
        known = [0.0, *(value for value in values if value is not None)]
        rough = (max(known) - min(known)) / 4 or 1
        power = 10 ** floor(log10(rough))
        step = max(next(power * size for size in (1, 2, 5, 10) if power * size >= rough), whole)
        first, last = floor(min(known) / step), ceil(max(known) / step)
        if first == last:
            first, last = -1, 1
        self.ticks = [round(each * step, 10) for each in range(first, last + 1)]

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def across(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def down(self, value: float) -> str:
        return f"{100 - 100 * self.share(value):.2f}%"


def render_report(
    title: str,
    setting: Mapping[str, str],
    runs: Sequence[Comparison] | Sequence[Ranking],
    sentences: Mapping[str, Sequence[str]],
    **words: Any,
) -> str:
    """`setting` says what was played, and `sentences` holds each bot's findings."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.render(
        title=title,
        setting=setting,
        runs=runs,
        sentences=sentences,
        agreement=findings.agreement_findings(findings.conclusions(runs)) if len(runs) > 1 else [],
        ranking=isinstance(runs[0], Ranking),
        Axis=Axis,
        say=findings,
        **words,
    )
