"""A study as one HTML file, which needs no script and fetches nothing."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from service.experiments import findings
from service.experiments.compare import Comparison
from service.experiments.tune import Tuning, in_words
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
    changes: Sequence[str],
    runs: Sequence[Comparison] | Sequence[Ranking],
    sentences: Mapping[str, Sequence[str]],
    **words: Any,
) -> str:
    """`setting` says what was played, and `sentences` holds each bot's findings."""
    page = "worth.html" if isinstance(runs[0], Ranking) else "experiment.html"
    agreement = findings.agreement_findings(findings.conclusions(runs)) if len(runs) > 1 else []
    shown = {"changes": changes, "runs": runs, "sentences": sentences, "agreement": agreement}
    return _render(page, title=title, setting=setting, **shown, **words)


def render_tuning(
    title: str, setting: Mapping[str, str], changes: Sequence[str], run: Tuning, sentences: Sequence[str]
) -> str:
    shown = {"changes": changes, "runs": [run], "sentences": {run.bot: sentences[1:]}, "agreement": []}
    return _render("tune.html", title=title, setting=setting, **shown, verdict=sentences[0], in_words=in_words)


def _render(page: str, **values: Any) -> str:
    loader = PackageLoader(__package__, "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {"Axis": Axis, "say": findings}
    return environment.get_template(page).render(values)
