"""A statistic's rows as a table and as the plan of a chart. All that it knows of them comes from the catalogue."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.standard_cards import JOKER, PACK
from projections.stats.catalogue import StatisticEntry, ValueColumn
from projections.stats.question import Question
from projections.stats.statistic import SHARE, WIN_CHANCE
from service.web.wording import heading, moment, suit_sign, value, words

Row = dict[str, Any]

MAX_PANELS = 4
MAX_BARS = 60  # in a panel
MAX_LINES = 8
RANKED_FROM = 16  # this many bars are easier to read in order of size, unless they come in groups
_AS_WRITTEN = ("ruleset", "card_set", "tag", "a", "b", "month")


class Point(Struct):
    label: str
    x: Any  # on a line chart, where `label` names the line
    value: float | None
    low: float | None
    high: float | None
    text: str


class Panel(Struct):
    title: str
    points: list[Point]


class Chart(Struct):
    lines: bool
    axis: str
    x_axis: str
    percent: bool
    no_effect: float | None
    panels: list[Panel]
    partial: bool  # there are more rows than it can show


class Cell(Struct):
    text: str
    interval: str = ""
    figure: bool = False
    game_id: str = ""  # to link to


def shown_values(entry: StatisticEntry, question: Question) -> list[ValueColumn]:
    if question.compare is None:
        return entry.values
    first = entry.values[0]
    unit = WIN_CHANCE if first.unit == SHARE else first.unit
    return [ValueColumn("difference", f"{first.title}: {' minus '.join(question.compare)}", unit, "low", "high")]


def figure(number: float | None, unit: str = "") -> str:
    if number is None:
        return "–"
    if unit == SHARE:
        return f"{number:.1%}"
    if unit == WIN_CHANCE:
        return f"{number * 100:+.1f}".replace("-", "−")
    digits = 0 if float(number).is_integer() or abs(number) >= 1000 else 1 if abs(number) >= 100 else 2 if unit else 3
    return f"{number:,.{digits}f}".replace("-", "−")


def _titled(column: ValueColumn) -> str:
    unit = {SHARE: "", WIN_CHANCE: "percentage points"}.get(column.unit, words(column.unit))
    return column.title if unit in column.title.lower() else f"{column.title} ({unit})"


def _name(row: Row, column: str) -> str:
    given = row[column]
    if f"{column}_name" in row:
        return str(row[f"{column}_name"] or given or "Unknown")
    if column in ("app", "game_id"):
        return str(given)[:8]
    if column == "simulated":
        return "Simulated" if given else "People"
    if column == "card" and given in PACK:
        return "Joker" if given == JOKER else given[:-1] + suit_sign(given[-1])
    return value(given) if column in _AS_WRITTEN else words(value(given))


def _label(row: Row, columns: Sequence[str]) -> str:
    parts = []
    for column in columns:
        name = _name(row, column) or f"no {words(column)}"
        if column == "player_count":
            name = f"{name} player{'s' * (name != '1')}"
        elif isinstance(row[column], int | float):
            name = f"{words(column)} {name}"
        parts.append(name)
    return " · ".join(parts) or "All games"


def chart_of(entry: StatisticEntry, question: Question, rows: Sequence[Row], shown: ValueColumn) -> Chart:
    """Simulated games and each ruleset get a panel of their own, as they are never pooled."""
    columns = [column for column in question.dimensions if column in rows[0]]
    if "app" in columns and len({row["app"] for row in rows}) == 1:
        columns.remove("app")
    lines = entry.chart == "line" and bool(columns)
    x_column = columns.pop() if lines else None
    groups: dict[str, list[Point]] = {}
    for row in rows:
        number, x = row.get(shown.column), row[x_column] if x_column else None
        point = Point(
            _label(row, columns), x, number, row.get(shown.low), row.get(shown.high), figure(number, shown.unit)
        )
        who = {True: "Simulated games", False: "Games played by people", None: "All games"}[row.get("simulated")]
        groups.setdefault(f"{who}\nRules {row['ruleset']}" if row.get("ruleset") else who, []).append(point)
    largest = sorted(groups, key=lambda title: -len(groups[title]))[:MAX_PANELS]
    panels = [Panel(title, (_first_lines if lines else _ranked)(groups[title])) for title in groups if title in largest]
    no_effect = 0.0 if question.compare else entry.no_effect if shown == entry.values[0] else None
    partial = sum(len(panel.points) for panel in panels) < len(rows)
    return Chart(
        lines, _titled(shown), heading(x_column or ""), shown.unit in (SHARE, WIN_CHANCE), no_effect, panels, partial
    )


def _ranked(points: list[Point]) -> list[Point]:
    if len(points) < RANKED_FROM or (" · " in points[0].label and len(points) <= MAX_BARS):
        return points
    ranked = sorted(points, key=lambda point: (point.value is None, -(point.value or 0)))
    return ranked if len(ranked) <= MAX_BARS else ranked[: MAX_BARS // 2] + ranked[-MAX_BARS // 2 :]


def _first_lines(points: list[Point]) -> list[Point]:
    kept = list(dict.fromkeys(point.label for point in points))[:MAX_LINES]
    return [point for point in points if point.label in kept]


def table_of(rows: Sequence[Row], values: Sequence[ValueColumn]) -> tuple[list[Cell], list[list[Cell]]]:
    """Each interval stands beside its value. Columns that are empty throughout are left out."""
    by_column = {each.column: each for each in values}
    merged = {bound for each in values for bound in (each.low, each.high)}
    merged |= {column + suffix for column in rows[0] if f"{column}_name" in rows[0] for suffix in ("_name", "_key")}
    columns = [name for name in rows[0] if name not in merged and any(row[name] is not None for row in rows)]
    if "difference" in by_column:
        unit = SHARE if values[0].unit == WIN_CHANCE else values[0].unit
        by_column |= {f"value_{side}": ValueColumn("", f"Value {side}", unit, "", "") for side in "ab"}
    body = [[_cell(row, name, by_column.get(name)) for name in columns] for row in rows]
    titles = {"simulated": "Played by", "reason": "Why no interval"}
    titles |= {name: _titled(each) for name, each in by_column.items()}
    head = [
        Cell(titles.get(name, heading(name)), figure=any(row[at].figure for row in body))
        for at, name in enumerate(columns)
    ]
    return head, body


def _cell(row: Row, column: str, measure: ValueColumn | None) -> Cell:
    given = row[column]
    if measure is not None:
        low, high = row.get(measure.low), row.get(measure.high)
        interval = "" if low is None else f"{figure(low, measure.unit)} to {figure(high, measure.unit)}"
        return Cell(figure(given, measure.unit), interval, figure=True)
    if isinstance(given, int | float) and not isinstance(given, bool):
        return Cell(figure(given), figure=True)
    if column.endswith("_at") and given:
        return Cell(moment(given)[:16].replace("T", " ") + " UTC")
    return Cell(_name(row, column), game_id=given if column == "game_id" else "")
