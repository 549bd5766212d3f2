"""A statistic's rows as a table and as the plan of a chart. All that it knows of them comes from the catalogue."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.extras.statistic import LOSS, SHARE, WIN_CHANCE
from domain.extras.words import heading, value, words
from domain.match.narration import counted
from projections.stats.catalogue import StatisticEntry, ValueColumn
from projections.stats.question import Question
from service.web.wording import moment

Row = dict[str, Any]

MAX_PANELS = 4
MAX_BARS = 60  # in a panel
MAX_LINES = 8
LONG_PANEL = 16
_AS_WRITTEN = ("ruleset", "card_set", "tag", "a", "b", "month", "lineup", "bot")
_RANKED = ("card", "cure", "type", "power", "player", "opponent", "deck", "ended", "use", "cause", "bot", "lineup")
_COUNTED = {"player_count": "player", "rounds": "round"}
_ORDINALS = {1: "first", 2: "second", 3: "third"}
_TITLES = {"player_count": "Players"}


class Point(Struct):
    label: str
    x: Any  # on a line chart, where `label` names the line
    value: float | None
    low: float | None
    high: float | None
    text: str
    significant: bool = False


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
    column: str = ""  # to sort by, in a heading
    unsure: bool = False  # it has no interval
    significant: bool = False


def shown_values(entry: StatisticEntry, question: Question) -> list[ValueColumn]:
    if question.compare is None:
        return sorted(entry.values, key=lambda each: each.column != entry.lead)
    first = entry.values[0]
    unit = WIN_CHANCE if first.unit == SHARE else first.unit
    return [ValueColumn("difference", f"{first.title}: {' minus '.join(question.compare)}", unit, "low", "high")]


def figure(number: float | None, unit: str = "") -> str:
    if number is None:
        return "–"
    if unit == SHARE:
        return f"{number:.1%}"
    if unit == LOSS:
        return f"{number * 100:.2f}".replace("-", "−")
    if unit == WIN_CHANCE:
        return f"{number * 100:+.1f}".replace("-", "−")
    digits = 0 if float(number).is_integer() or abs(number) >= 1000 else 1 if abs(number) >= 100 else 2 if unit else 3
    return f"{number:,.{digits}f}".replace("-", "−")


def _titled(column: ValueColumn) -> str:
    unit = {SHARE: "", WIN_CHANCE: "percentage points", LOSS: "percentage points"}.get(column.unit, words(column.unit))
    return column.title if unit in column.title.lower() else f"{column.title} ({unit})"


def _name(row: Row, column: str) -> str:
    given = row[column]
    if f"{column}_name" in row:
        return str(row[f"{column}_name"] or ("Unknown" if given is None else given))
    if column in ("app", "game_id"):
        return str(given)[:8]
    if column == "simulated":
        return "Simulated" if given else "People"
    return value(given) if column in _AS_WRITTEN else words(value(given))


def label_of(row: Row, columns: Sequence[str]) -> str:
    parts = []
    for column in columns:
        name, given = _name(row, column) or f"no {words(column)}", row[column]
        if column in _COUNTED and given is not None:
            name = counted(given, _COUNTED[column])
        elif column == "turn_order" and given is not None:
            name = f"the {_ORDINALS.get(given + 1, f'{given + 1}th')} mover"
        elif isinstance(given, int | float) and not row.get(f"{column}_name"):
            name = f"{words(column)} {name}"
        parts.append(name)
    return " · ".join(parts) or "All games"


def dimensions_of(question: Question, rows: Sequence[Row]) -> list[str]:
    """The columns that tell a panel's rows apart."""
    columns = [column for column in question.dimensions if column in rows[0]]
    return ["app", *columns] if len({row.get("app") for row in rows}) > 1 else columns


def panels_of(rows: Sequence[Row], shown: ValueColumn | None) -> dict[str, list[Row]]:
    """Simulated games and each ruleset apart, as they are never pooled. People's come first, once they can be read."""
    panels: dict[str, list[Row]] = {}
    for row in rows:
        who = {True: "Simulated games", False: "Games played by people", None: "All games"}[row.get("simulated")]
        panels.setdefault(f"{who}\nRules {row['ruleset']}" if row.get("ruleset") else who, []).append(row)

    def precedence(title: str) -> tuple[bool, bool, int]:
        own = panels[title]
        bounded = shown is not None and any(row.get(shown.low) is not None for row in own)
        return not bounded, bool(own[0].get("simulated")), -max(row.get("games", 0) for row in own)

    return {title: panels[title] for title in sorted(panels, key=precedence)}


def in_order(question: Question, rows: Sequence[Row], shown: ValueColumn | None, sort: str | None) -> list[Row]:
    """By the column `sort`, falling if it has a minus. Else named things by value, those with an interval first."""
    if sort and (column := sort.removeprefix("-")) in rows[0]:
        column = f"{column}_name" if f"{column}_name" in rows[0] else column
        known = [row for row in rows if row[column] is not None]
        known.sort(key=lambda row: _sortable(row[column]), reverse=sort.startswith("-"))
        return known + [row for row in rows if row[column] is None]
    if shown is None:
        return list(rows)
    columns = dimensions_of(question, rows)
    ordered = [row for own in panels_of(rows, shown).values() for row in own]
    if question.statistic.rated or not columns or columns[-1] not in _RANKED:
        return ordered
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in ordered:
        groups.setdefault(tuple(row.get(name) for name in ("simulated", "ruleset", *columns[:-1])), []).append(row)
    return [
        row
        for group in groups.values()
        for row in sorted(group, key=lambda row: (row.get(shown.low) is None, -(row.get(shown.column) or 0)))
    ]


def _sortable(given: Any) -> Any:
    return given.casefold() if isinstance(given, str) else given


def chart_of(entry: StatisticEntry, question: Question, rows: Sequence[Row], shown: ValueColumn) -> Chart:
    columns = dimensions_of(question, rows)
    lines = entry.chart == "line" and bool(columns)
    x_column = columns.pop() if lines else None
    tested = shown.low == "low"
    panels = []
    for title, own in list(panels_of(rows, shown).items())[:MAX_PANELS]:
        points = [
            Point(
                label_of(row, columns),
                row[x_column] if x_column else None,
                row.get(shown.column),
                row.get(shown.low),
                row.get(shown.high),
                figure(row.get(shown.column), shown.unit),
                tested and bool(row.get("significant")),
            )
            for row in own
        ]
        panels.append(Panel(title, _first_lines(points) if lines else points))
    if not lines:
        panels = _readable(panels)
    no_effect = 0.0 if question.compare else entry.no_effect if shown == entry.values[0] else None
    partial = sum(len(panel.points) for panel in panels) < len(rows)
    return Chart(
        lines,
        _titled(shown),
        heading(x_column or ""),
        shown.unit in (SHARE, WIN_CHANCE, LOSS),
        no_effect,
        panels,
        partial,
    )


def _readable(panels: Sequence[Panel]) -> list[Panel]:
    """Values from a few games are the most extreme, so they are drawn only in a short panel, if at all."""
    kept = []
    bounded = [panel for panel in panels if any(point.low is not None or point.significant for point in panel.points)]
    for panel in bounded or panels:
        points = panel.points
        if len(points) >= LONG_PANEL:
            points = [point for point in points if point.low is not None or point.significant]
        if len(points) > MAX_BARS:
            ranked = sorted(range(len(points)), key=lambda at: points[at].value or 0)
            points = [points[at] for at in sorted(ranked[: MAX_BARS // 2] + ranked[-MAX_BARS // 2 :])]
        if points:
            kept.append(Panel(panel.title, points))
    return kept


def _first_lines(points: list[Point]) -> list[Point]:
    kept = list(dict.fromkeys(point.label for point in points))[:MAX_LINES]
    return [point for point in points if point.label in kept]


def table_of(
    question: Question, rows: Sequence[Row], values: Sequence[ValueColumn], shown: ValueColumn | None
) -> tuple[list[Cell], list[list[Cell]]]:
    """A row opens with its name and the value that is shown, which is all that a phone has room for.

    Each interval stands beside its value. Columns that are empty throughout are left out.
    """
    by_column = {each.column: each for each in values}
    merged = {bound for each in values for bound in (each.low, each.high)}
    merged |= {column + suffix for column in rows[0] if f"{column}_name" in rows[0] for suffix in ("_name", "_key")}
    apart = [name for name in ("simulated", "ruleset", "app") if name in rows[0]]
    naming = dimensions_of(question, rows) if shown else []
    apart = [name for name in apart if name not in naming]
    first = [shown.column, *(name for name in apart if len({row[name] for row in rows}) > 1)] if shown else []
    columns = [*first, *(name for name in rows[0] if name not in (*first, *apart, *naming, *merged))]
    columns += [name for name in apart if name not in first]
    columns = [name for name in columns if any(row[name] is not None for row in rows)]
    if "difference" in by_column:
        unit = SHARE if values[0].unit == WIN_CHANCE else values[0].unit
        by_column |= {f"value_{side}": ValueColumn("", f"Value {side}", unit, "", "") for side in "ab"}
    body = [[_cell(row, name, by_column.get(name)) for name in columns] for row in rows]
    titles = {"simulated": "Played by", "reason": "Why no interval"}
    titles |= {name: _titled(each) for name, each in by_column.items()}
    head = [
        Cell(titles.get(name, heading(name)), figure=any(row[at].figure for row in body), column=name)
        for at, name in enumerate(columns)
    ]
    if naming:
        head.insert(0, Cell(" · ".join(_TITLES.get(name, heading(name)) for name in naming), column=naming[-1]))
        for cells, row in zip(body, rows, strict=True):
            cells.insert(0, Cell(label_of(row, naming)))
    return head, body


def _cell(row: Row, column: str, measure: ValueColumn | None) -> Cell:
    given = row[column]
    if measure is not None:
        low, high = row.get(measure.low), row.get(measure.high)
        interval = "" if low is None else f"{figure(low, measure.unit)} to {figure(high, measure.unit)}"
        unsure = low is None and given is not None and measure.low in row
        marked = measure.low == "low" and bool(row.get("significant"))
        return Cell(figure(given, measure.unit), interval, figure=True, unsure=unsure, significant=marked)
    if isinstance(given, int | float) and not isinstance(given, bool):
        return Cell(figure(given), figure=True)
    if column.endswith("_at") and given:
        return Cell(moment(given)[:16].replace("T", " ") + " UTC")
    return Cell(_name(row, column), game_id=given if column == "game_id" else "")
