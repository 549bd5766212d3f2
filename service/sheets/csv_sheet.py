"""A score sheet typed in a spreadsheet: a row for each move, and a column for each of its fields."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, inspect

from domain import strict_json
from domain.match.commands import Resign
from domain.match.decide import MAX_EVENTS
from domain.match.moves import Reveal, Roll
from domain.opening import game_named
from domain.strict_json import Malformed
from service.files.spreadsheet import Row, heading, read_spreadsheet, read_truth, read_whole_number
from service.games.creating import NewGame
from service.games.playing import MoveBody
from service.shapes import Body
from service.sheets.sheet import Result, Sheet, at_row

_Cell = Annotated[str, Meta(max_length=2000)]
_TYPE_COLUMNS = ("type", "move", "action")
_SEAT_COLUMNS = ("seat", "player")
_SEAT_FIELDS = ("seat", "target")
_anything = msgspec.json.Decoder()


class Heading(Body, omit_defaults=True):
    """For a score sheet that does not say them itself. Lists are separated by commas; an option is `name=value`."""

    game: _Cell | None = None
    players: _Cell | None = None
    options: _Cell | None = None
    card_set: _Cell | None = None
    tags: _Cell | None = None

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
                result = row, Result([_whole(cell, "scores") for cell in cells])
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
        self._names = [str(player).casefold() for player in wanted.players]
        # Where a sheet has both `type` and `move`, the other one numbers its rows.
        self._type = next(name for name in _TYPE_COLUMNS if name in columns)
        self._seat = next(name for name in _SEAT_COLUMNS if name in columns)
        self._moves: dict[str, dict[str, inspect.Type]] = {}
        for move in (*game_named(wanted.game).move_types, Reveal, Roll, Resign):
            shape = inspect.type_info(move)
            assert isinstance(shape, inspect.StructType)
            self._moves[str(shape.tag)] = {field.encode_name: field.type for field in shape.fields}
        move_fields = {name for fields in self._moves.values() for name in fields}
        self.known = {self._type, self._seat, "played_at", "client_id", *move_fields}

    def read(self, row: Row) -> MoveBody[Any] | None:
        cells = {name: cell for name, cell in row.cells.items() if name in self.known}
        if not cells or next(iter(row.cells.values())).startswith("#"):
            return None  # a note
        tag = heading(cells.pop(self._type, ""))
        fields = self._moves.get(tag)
        if fields is None:
            raise Malformed("invalid_field", f"`{self._type}`: {tag[:40]!r} is not one of {', '.join(self._moves)}.")
        body: dict[str, Any] = {name: cells.pop(name) for name in ("played_at", "client_id") if name in cells}
        if self._seat in cells:
            body["seat"] = self._seat_number(cells.pop(self._seat), self._seat)
        for typed, meant in (("card", "cards"), ("cards", "card")):  # one column can serve for both
            if typed in cells and typed not in fields and meant not in cells:
                cells[meant] = cells.pop(typed)
        body["move"] = {"type": tag}
        for name, cell in cells.items():
            if name not in fields:
                raise Malformed("invalid_field", f"`{name}`: the move {tag} takes none, but it holds {cell[:40]!r}.")
            body["move"][name] = self._value(cell, name, fields[name])
        read: MoveBody[Any] = strict_json.convert(body, MoveBody[Any])
        return read

    def _seat_number(self, cell: str, column: str) -> int:
        number = read_whole_number(cell)
        if number is not None:
            return number
        if cell.casefold() not in self._names:
            raise Malformed("invalid_field", f"`{column}`: {cell[:40]!r} is neither a seat's number nor a player.")
        if self._names.count(cell.casefold()) > 1:
            raise Malformed("invalid_field", f"`{column}`: two players are called {cell!r}; give the seat's number.")
        return self._names.index(cell.casefold())

    def _value(self, cell: str, column: str, kind: inspect.Type) -> Any:
        if isinstance(kind, inspect.Metadata):
            return self._value(cell, column, kind.type)
        if isinstance(kind, inspect.UnionType):
            return self._value(cell, column, kind.types[0])
        if cell.startswith(("[", "{")):
            return strict_json.decode(cell.encode(), _anything)
        if isinstance(kind, inspect.IntType):
            return self._seat_number(cell, column) if column in _SEAT_FIELDS else _whole(cell, column)
        if isinstance(kind, inspect.BoolType):
            truth = read_truth(cell)
            if truth is None:
                raise Malformed("invalid_field", f"`{column}`: write yes or no, not {cell[:40]!r}.")
            return truth
        if isinstance(kind, inspect.LiteralType):
            return heading(cell) if isinstance(kind.values[0], str) else _whole(cell, column)
        if isinstance(kind, inspect.CollectionType):
            items = re.split(r"[,;]" if re.search(r"[,;]", cell) else r"\s+", cell)
            return [self._value(item.strip(), column, kind.item_type) for item in items if item.strip()]
        return cell


def _whole(cell: str, column: str) -> int:
    number = read_whole_number(cell)
    if number is None:
        raise Malformed("invalid_field", f"`{column}`: {cell[:40]!r} is not a whole number.")
    return number
