"""A score sheet typed in a spreadsheet: a row for each move, and a column for each of its fields."""

import re
from typing import Any, get_args
from unicodedata import normalize

from domain import strict_json
from domain.match.decide import MAX_EVENTS
from domain.opening import game_named
from domain.strict_json import invalid_field
from service.files.spreadsheet import Row, Spreadsheet, heading, read_spreadsheet
from service.files.text import TextFile
from service.files.times import DateOrder
from service.files.workbook import Workbook
from service.games.commands.creation import NewGame
from service.games.commands.moves import MoveBody
from service.sheets.empty import help_rows
from service.sheets.heading import Heading, Labelled, game_fields, read_labels, skip_row
from service.sheets.sheet import Report, Result, Sheet, at_row
from service.sheets.times import SheetTimes
from service.sheets.typed_moves import MoveReader, Numbers, whole_number

_TYPE_COLUMNS = ("type", "move", "action")
_SEAT_COLUMNS = ("seat", "player")
_BODY_COLUMNS = ("played_at", "client_id", "waiver")
_FORMULA_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


def read_table(file: TextFile | Workbook, given: Heading) -> Spreadsheet:
    def is_header(columns: list[str]) -> bool:
        return any(name in columns for name in _TYPE_COLUMNS) and any(name in columns for name in _SEAT_COLUMNS)

    table = read_spreadsheet(file, is_header, "the columns `seat` and `type`", MAX_EVENTS, worksheet=given.worksheet)
    # Some systems save an accent apart from its letter: it is the same player, tag or card.
    table.above = [(row, [normalize("NFC", cell) for cell in cells]) for row, cells in table.above]
    for row in table.rows:
        row.cells = {name: normalize("NFC", cell) for name, cell in row.cells.items()}
    return table


def read_csv_sheet(table: Spreadsheet, given: Heading) -> Sheet:
    report = Report()
    labels = read_labels(table.above, report)
    wanted: NewGame = strict_json.convert(game_fields(labels, given, report), NewGame)
    numbers = _choice(labels, "numbers", Numbers) or given.numbers
    times = _times(table, labels, given)
    typist = MoveReader(wanted, numbers, times)
    reader = _RowReader(typist, table.columns)
    report.ignored_columns = [name for name in table.columns if name and name not in reader.known]
    report.notes += [f"The column `{name[:40]}` was not read." for name in report.ignored_columns]
    report.notes += [f"Column {letter} has no heading, and was not read." for letter in table.unheaded]
    sheet = Sheet(wanted, [], _result(labels, typist), report)
    own_help = help_rows(game_named(wanted.game))
    for each in table.rows:
        with at_row(each.number):
            if body := reader.read(each):
                sheet.moves.append((each.number, body))
            elif "".join(each.cells.values()) in own_help:
                report.ignored_rows.append(each.number)
            else:
                skip_row(report, each.number, each.cells.values(), "a note")
    if reader.skipped_reasons:
        report.ignored_columns.append("reason")
        report.notes.append("The column `reason` was not read beside moves. To let a play stand, use `waiver`.")
    times.finish(sheet)
    return sheet


def _choice(labels: dict[str, Labelled], name: str, kind: Any) -> Any:
    if name not in labels:
        return None
    value, choices = heading(" ".join(labels[name].cells)), get_args(kind)
    with at_row(labels[name].row):
        if value not in choices:
            raise invalid_field(name, f"write {' or '.join(choices)}, not {value[:40]!r}")
    return value


def _times(table: Spreadsheet, labels: dict[str, Labelled], given: Heading) -> SheetTimes:
    order = _choice(labels, "date_order", DateOrder) or given.date_order
    date = " ".join(labels["date"].cells) if "date" in labels else given.date
    cells = [date or "", *(row.cells.get("played_at", "") for row in table.rows)]
    with at_row(labels["tz"].row if "tz" in labels else None):
        times = SheetTimes(" ".join(labels["tz"].cells) if "tz" in labels else given.tz, order, cells)
    if date:
        with at_row(labels["date"].row if "date" in labels else None):
            times.read_date(date)
    return times


def _result(labels: dict[str, Labelled], typist: MoveReader) -> tuple[int, Result] | None:
    row, written = 0, {}
    for name, read in (("winners", typist.seat_number), ("scores", whole_number)):
        if name in labels:
            with at_row(row := labels[name].row):
                written[name] = [read(cell, name) for cell in labels[name].cells]
    if "winners" in written:
        written["winners"].sort()
    return (row, Result(**written)) if written else None


class _RowReader:
    def __init__(self, typist: MoveReader, columns: list[str]) -> None:
        self._typist = typist
        self.skipped_reasons = False
        # Where a sheet has both `type` and `move`, the other one numbers its rows.
        self._type = next(name for name in _TYPE_COLUMNS if name in columns)
        self._seat = next(name for name in _SEAT_COLUMNS if name in columns)
        self.known = {self._type, self._seat, *_BODY_COLUMNS, *self._typist.field_names}

    def read(self, row: Row) -> MoveBody[Any] | None:
        cells = {name: cell for name, cell in row.cells.items() if name in self.known}
        column, first = next(iter(row.cells.items()))
        if not cells or (self._is_note(first) and (column in self.known or self._type not in cells)):
            return None
        body: dict[str, Any] = {name: cells.pop(name) for name in _BODY_COLUMNS if name in cells}
        if self._seat in cells:
            body["seat"] = cells.pop(self._seat)
        tag = cells.pop(self._type, "")
        if heading(tag) not in self._typist.referees_types and cells.pop("reason", ""):
            self.skipped_reasons = True
        return self._typist.body(body | {"move": cells | {"type": tag}})

    def _is_note(self, cell: str) -> bool:
        return cell.startswith("#") and not self._typist.is_player(cell) and not _FORMULA_ERROR.fullmatch(cell)
