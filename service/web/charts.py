"""Draws a chart as SVG. It runs in a process of its own, so the server never loads matplotlib."""

import textwrap
import warnings
from io import BytesIO
from math import isnan, nan
from typing import Any

from service.web.figures import Chart, Panel

GREEN, PALE, INK, MUTED, RULE = "#17604a", "#bfe0d2", "#1b2420", "#5a6660", "#e6e4dc"
ORANGE, GREY = "#d55e00", "#8c948f"
COLOURS = (GREEN, ORANGE, "#2b7fd0", "#b8559a", "#a58200", "#7a7f87", INK, "#12906c")
MARKERS = "osD^vPX*"
WIDE_IN, NARROW_IN = 9.0, 4.0
STYLE: Any = {
    "svg.fonttype": "none",  # the browser has the glyphs for anyone's name
    "svg.hashsalt": "tablelog",
    "text.parse_math": False,  # a name with dollar signs is no formula
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Segoe UI", "Helvetica Neue", "Roboto"],
    "font.size": 9.5,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def draw(chart: Chart, narrow: bool) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    heights_in = [3.6 if chart.lines else 1.3 + _row_in(panel, narrow) * len(panel.points) for panel in chart.panels]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that only the browser needs
        figure = Figure(figsize=(NARROW_IN if narrow else WIDE_IN, sum(heights_in)), layout="constrained")
        parts = figure.subfigures(len(heights_in), 1, height_ratios=heights_in, squeeze=False)[:, 0]
        first = None
        for part, panel in zip(parts, chart.panels, strict=True):
            axes = part.subplots()
            title = panel.title if narrow else panel.title.replace("\n", " · ")
            part.suptitle(
                "\n".join(_fit(line, 48 if narrow else 110) for line in title.split("\n")),
                x=0.01,
                ha="left",
                size=9.5,
                weight="bold",
            )
            if first is not None:
                (axes.sharey if chart.lines else axes.sharex)(first)
            first = first or axes
            (_lines if chart.lines else _bars)(axes, chart, panel, narrow)
        file = BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _row_in(panel: Panel, narrow: bool) -> float:
    wraps = narrow and any(len(point.label) > 16 for point in panel.points)
    return 0.36 if wraps or len(panel.points) < 16 else 0.2


def _fit(text: str, letters: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)  # XML cannot hold the others
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _scaled(chart: Chart, panel: Panel, field: str) -> list[float]:
    numbers = (getattr(point, field) for point in panel.points)
    return [nan if number is None else number * (100 if chart.percent else 1) for number in numbers]


def _bars(axes: Any, chart: Chart, panel: Panel, narrow: bool) -> None:
    rows = range(len(panel.points))
    values, lows, highs = (_scaled(chart, panel, field) for field in ("value", "low", "high"))
    bounded = [point.low is not None for point in panel.points]
    colours = [ORANGE if point.significant else GREY if point.low is None else GREEN for point in panel.points]
    if chart.no_effect is None:
        lengths = [value if sure else 0 for value, sure in zip(values, bounded, strict=True)]
        axes.barh(rows, lengths, height=0.62, color=PALE)
    else:
        axes.axvline(chart.no_effect * (100 if chart.percent else 1), color=MUTED, linewidth=1, linestyle="--")
    axes.hlines(rows, lows, highs, color=colours, linewidth=1.6)
    axes.scatter(
        values,
        rows,
        s=26,
        zorder=3,
        clip_on=False,
        edgecolors=colours,
        c=[colour if sure else "white" for colour, sure in zip(colours, bounded, strict=True)],
    )
    labels = [_fit(point.label, 44) for point in panel.points]
    if narrow:
        labels = [textwrap.fill(label, 16, max_lines=2, placeholder="…") for label in labels]
    axes.set_yticks(rows, labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(rows, [point.text + " ★" * point.significant for point in panel.points])
    for text, colour in zip(figures.get_yticklabels(), colours, strict=True):
        text.set(color=INK if colour == GREEN else colour, weight="normal" if colour == GREY else "bold")
    axes.grid(axis="x")
    axes.tick_params(axis="y", pad=7)
    axes.tick_params(axis="x", labeltop=len(rows) > 20)
    axes.locator_params(axis="x", nbins=4 if narrow else 8)
    axes.set_xlabel(textwrap.fill(_fit(_axis_title(chart), 120), 30 if narrow else 100))


def _lines(axes: Any, chart: Chart, panel: Panel, narrow: bool) -> None:
    labels = list(dict.fromkeys(point.label for point in panel.points))
    drawn = []
    for label, colour, marker in zip(labels, COLOURS, MARKERS, strict=False):
        line = Panel(label, [point for point in panel.points if point.label == label and point.x is not None])
        xs = [_fit(point.x, 16) if isinstance(point.x, str) else point.x for point in line.points]
        values, lows, highs = (_scaled(chart, line, field) for field in ("value", "low", "high"))
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.15, linewidth=0)
        sure = [nan if isnan(low) else value for value, low in zip(values, lows, strict=True)]
        unsure = [value if isnan(low) else nan for value, low in zip(values, lows, strict=True)]
        drawn += axes.plot(xs, sure, color=colour, marker=marker, markersize=4, markevery=max(len(xs) // 30, 1))
        axes.plot(xs, unsure, color=colour, marker=marker, markersize=4, markerfacecolor="white", linestyle="none")
    if chart.no_effect is not None:
        axes.axhline(chart.no_effect * (100 if chart.percent else 1), color=MUTED, linewidth=1, linestyle="--")
    if len(labels) > 1:
        axes.legend(drawn, [_fit(label, 30) for label in labels], frameon=False, fontsize=8)
    from matplotlib.ticker import MaxNLocator

    axes.xaxis.set_major_locator(MaxNLocator(4 if narrow else 10, integer=True))
    axes.grid(axis="y")
    axes.set_xlabel(chart.x_axis)
    axes.set_ylabel(textwrap.fill(_fit(_axis_title(chart), 120), 40))


def _axis_title(chart: Chart) -> str:
    return f"{chart.axis} (%)" if chart.percent and "percentage" not in chart.axis else chart.axis
