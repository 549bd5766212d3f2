"""A score sheet typed in a spreadsheet: a row for each move, and a column for each of its fields."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from domain import strict_json
from domain.match.decide import MAX_EVENTS
from domain.strict_json import Malformed
from service.files.spreadsheet import Row, heading, read_spreadsheet
from service.games.commands.creation import NewGame
from service.games.commands.moves import MoveBody
from service.shapes import Body
from service.sheets.sheet import Result, Sheet, at_row
from service.sheets.typed_moves import MoveReader, whole_number

_Cell = Annotated[str, Meta(max_length=2000)]
_TYPE_COLUMNS = ("type", "move", "action")
_SEAT_COLUMNS = ("seat", "player")
_anything = msgspec.json.Decoder()


class Heading(Body, omit_defaults=True):
    """For a score sheet that does not say them itself. Lists are separated by commas; an option is `name=value`."""

    game: _Cell | None = None
    players: _Cell | None = None
    options: _Cell | None = None
    card_set: _Cell | None = None
    tags: _Cell | None = None
    rules_version: _Cell | None = None

    def fields(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: _setting(name, value.split(",")) for name, value in given.items() if value}


def read_option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise Malformed("invalid_field", f"`options`: write an option as name=value, not {text[:40]!r}.")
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


def read_csv_sheet(text: str, given: Heading) -> Sheet:
    def is_header(columns: list[str]) -> bool:
        return any(name in columns for name in _TYPE_COLUMNS) and any(name in columns for name in _SEAT_COLUMNS)

    table = read_spreadsheet(text, is_header, "the columns `seat` and `type`", MAX_EVENTS)
    fields, result = {"dealing": "table"} | given.fields(), None
    for row, (label, *cells) in table.above:
        with at_row(row):
            name = heading(label.rstrip(":"))
            if name in given.__struct_fields__ and cells:
                fields[name] = _setting(name, cells)
            elif name == "scores" and cells:
                result = row, Result([whole_number(cell, "scores") for cell in cells])
    for name in ("game", "players"):
        if name not in fields:
            raise Malformed("invalid_field", f"`{name}`: put a row `{name},…` above the header, or add `?{name}=`.")
    wanted: NewGame = strict_json.convert(fields, NewGame)
    reader = _RowReader(wanted, table.columns)
    sheet = Sheet(wanted, [], result, [name for name in table.columns if name and name not in reader.known])
    for each in table.rows:
        with at_row(each.number):
            if body := reader.read(each):
                sheet.moves.append((each.number, body))
    return sheet


class _RowReader:
    def __init__(self, wanted: NewGame, columns: list[str]) -> None:
        self._typist = MoveReader(wanted)
        # Where a sheet has both `type` and `move`, the other one numbers its rows.
        self._type = next(name for name in _TYPE_COLUMNS if name in columns)
        self._seat = next(name for name in _SEAT_COLUMNS if name in columns)
        self.known = {self._type, self._seat, "played_at", "client_id", *self._typist.field_names}

    def read(self, row: Row) -> MoveBody[Any] | None:
        cells = {name: cell for name, cell in row.cells.items() if name in self.known}
        column, first = next(iter(row.cells.items()))
        if not cells or (first.startswith("#") and (column in self.known or self._type not in cells)):
            return None  # a note
        body: dict[str, Any] = {name: cells.pop(name) for name in ("played_at", "client_id") if name in cells}
        if self._seat in cells:
            body["seat"] = cells.pop(self._seat)
        tag = cells.pop(self._type, "")
        return self._typist.body(body | {"move": cells | {"type": tag}})
