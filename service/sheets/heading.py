"""What a sheet says of its game, in labelled rows above the header or in the query."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from domain import strict_json
from domain.opening import game_named
from domain.strict_json import Malformed, invalid_field
from service.files.options import FileOptions
from service.files.spreadsheet import heading
from service.sheets.empty import newest_shipped_set
from service.sheets.sheet import Report, at_row
from service.sheets.typed_moves import Numbers, whole_number

_Cell = Annotated[str, Meta(max_length=2000)]
_OF_GAME = ("game", "players", "options", "card_set", "tags", "rules_version")
_LISTS = ("players", "options", "tags", "scores", "winners")
_LABELS = {name: name for name in (*_OF_GAME, *_LISTS, "date", "tz", "date_order", "numbers")}
_LABELS |= {name.removesuffix("s"): name for name in (*_LISTS, "numbers")}
_LABELS |= dict.fromkeys(("played_at", "played_on", "played"), "date") | dict.fromkeys(("time_zone", "timezone"), "tz")
_MAX_ROWS_NOTED = 10
_anything = msgspec.json.Decoder()


class Heading(FileOptions, omit_defaults=True):
    """For a score sheet that does not say them itself. Lists are separated by commas; an option is `name=value`."""

    game: _Cell | None = None
    players: _Cell | None = None
    options: _Cell | None = None
    card_set: _Cell | None = None
    tags: _Cell | None = None
    rules_version: _Cell | None = None
    date: _Cell | None = None
    numbers: Numbers | None = None

    def fields(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in _OF_GAME}
        return {name: _setting(name, value.split(",")) for name, value in given.items() if value}

    def defaults(self, game: object) -> dict[str, Any]:
        return {"dealing": "table"}


class ConsoleHeading(Heading):
    """A sheet that names no card set gets the one that the form for a new game starts at."""

    def defaults(self, game: object) -> dict[str, Any]:
        card_set = newest_shipped_set(game_named(game)) if isinstance(game, str) else None
        return super().defaults(game) | {"card_set": card_set}


class Labelled(Struct):
    row: int
    cells: list[str]


def label_of(cell: str) -> str:
    return heading(cell.rstrip(":： "))


def read_labels(above: Iterable[tuple[int, list[str]]], report: Report) -> dict[str, Labelled]:
    """A list may take several rows. A row with no known label is a title, and is reported."""
    labels: dict[str, Labelled] = {}
    for row, (label, *cells) in above:
        name = _LABELS.get(label_of(label))
        if name is None or not cells:
            skip_row(report, row, [label, *cells], "a title")
        elif name not in labels:
            labels[name] = Labelled(row, cells)
        elif cells != labels[name].cells:
            if name not in _LISTS:
                with at_row(row):
                    raise Malformed("invalid_row", f"`{name}` was already given in row {labels[name].row}.")
            labels[name].cells += cells
    return labels


def skip_row(report: Report, row: int, cells: Iterable[str], taken_for: str) -> None:
    report.ignored_rows.append(row)
    if sum(note.startswith("Row ") for note in report.notes) < _MAX_ROWS_NOTED:
        report.notes.append(f"Row {row} was skipped as {taken_for}: {', '.join(cells)[:60]!r}.")


def game_fields(labels: dict[str, Labelled], given: Heading, report: Report) -> dict[str, Any]:
    own = {}
    for name in labels.keys() & _OF_GAME:
        with at_row(labels[name].row):
            own[name] = _setting(name, labels[name].cells)
    fields = over_query(own, given, report)
    for name in ("game", "players"):
        if name not in fields:
            raise invalid_field(name, f"put a row `{name},…` above the header, or add `?{name}=`")
    return fields


def over_query(own: dict[str, Any], given: Heading, report: Report) -> dict[str, Any]:
    asked = given.fields()
    for name in asked:
        if own.get(name, asked[name]) != asked[name]:
            report.notes.append(f"The sheet gives its own `{name}`, which counts instead of the query's.")
    return given.defaults((asked | own).get("game")) | asked | own


def read_option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise invalid_field("options", f"write an option as name=value, not {text[:40]!r}")
    try:
        return heading(name), strict_json.decode(value.lower().encode(), _anything)
    except Malformed:
        return heading(name), heading(value)


def _setting(name: str, cells: list[str]) -> Any:
    cells = [cell.strip() for cell in cells if cell.strip()]
    if name == "options":
        return dict(map(read_option, cells))
    if name == "rules_version":
        return whole_number(" ".join(cells), name)
    return cells if name in ("players", "tags") else "".join(cells).lower()
