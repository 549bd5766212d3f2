"""A move as a person typed it, in any case and with names for seats, into the move that the API takes."""

import re
from typing import Any, Literal

import msgspec
from msgspec import inspect

from domain import strict_json
from domain.match.events import tag_of
from domain.match.moves import Command, Reveal, Roll
from domain.names import plain_name
from domain.opening import game_named
from domain.strict_json import invalid_field
from service.files.spreadsheet import heading, read_truth, read_whole_number
from service.games.commands.creation import NewGame
from service.games.commands.moves import MoveBody
from service.games.queries.known_players import without_id
from service.sheets.abilities import AbilityName
from service.sheets.endings import REFEREES_ROWS, kernel_rows
from service.sheets.times import SheetTimes

Numbers = Literal["seats", "players"]
_SEAT_FIELDS = ("seat", "target")
_anything = msgspec.json.Decoder()


class MoveReader:
    def __init__(self, wanted: NewGame, numbers: Numbers | None, times: SheetTimes) -> None:
        names = [player if isinstance(player, str) else player.name for player in wanted.players]
        self._names = [plain_name(name) for name in names]
        self._short_names = [plain_name(without_id(name)) for name in names]
        self._numbers, self._times = numbers, times
        self._moves: dict[str, dict[str, inspect.Type]] = {}
        game = game_named(wanted.game)
        moves: tuple[type[Command], ...] = (*game.move_types, Reveal, Roll)
        kinds = {tag_of(move): move for move in moves} | kernel_rows(game)
        self.referees_types = {tag for tag, kind in kinds.items() if kind in REFEREES_ROWS}
        for tag, move in kinds.items():
            shape = inspect.type_info(move)
            assert isinstance(shape, inspect.StructType)
            self._moves[tag] = {field.encode_name: field.type for field in shape.fields}
        self.field_names = {name for fields in self._moves.values() for name in fields}

    def body(self, typed: dict[str, Any]) -> MoveBody[Any]:
        if "seat" in typed:
            typed["seat"] = self._value(typed["seat"], "seat", inspect.IntType())
        if isinstance(waiver := typed.get("waiver"), str) and (read_truth(waiver) is False or not waiver.strip(" -")):
            del typed["waiver"]  # a column that says "no" on every other row
        played_at = typed.pop("played_at") if isinstance(typed.get("played_at"), str) else None
        body: MoveBody[Any] = strict_json.convert(typed, MoveBody[dict[str, Any]])
        if played_at is not None:
            body.played_at = self._times.read(played_at)
        body.move = self._move(body.move)
        return body

    def _move(self, typed: dict[str, Any]) -> dict[str, Any]:
        tag = heading(str(typed.pop("type", "")))
        fields = self._moves.get(tag)
        if fields is None:
            raise invalid_field("type", f"{tag[:40]!r} is not one of {', '.join(self._moves)}")
        for given, meant in (("card", "cards"), ("cards", "card")):  # one column can serve for both
            if given in typed and given not in fields and meant in fields and meant not in typed:
                typed[meant] = typed.pop(given)
        move = {"type": tag}
        for name, value in typed.items():
            if name not in fields:
                held = str(value)[:40]
                raise invalid_field(name[:40], f"the move {tag} takes none, but it holds {held!r}")
            move[name] = self._value(value, name, fields[name])
        return move

    def _value(self, value: Any, field: str, kind: inspect.Type) -> Any:
        if isinstance(kind, inspect.Metadata):
            return self._value(value, field, kind.type)
        if isinstance(kind, inspect.UnionType):
            return self._value(value, field, kind.types[0])
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if not isinstance(value, str):
            return value
        text = value.strip()
        if field in _SEAT_FIELDS and isinstance(kind, inspect.IntType):
            return self.seat_number(text, field)
        if text.startswith(("[", "{")) and field != "reason":
            return strict_json.decode(text.encode(), _anything)
        if isinstance(kind, inspect.IntType):
            if field == "ability" and read_whole_number(text) is None:
                return AbilityName(text)
            return whole_number(text, field)
        if isinstance(kind, inspect.BoolType):
            truth = read_truth(text)
            if truth is None:
                raise invalid_field(field, f"write yes or no, not {text[:40]!r}")
            return truth
        if isinstance(kind, inspect.LiteralType):
            if not isinstance(kind.values[0], str):
                return whole_number(text, field)
            alike = (value for value in kind.values if heading(str(value)) == heading(text))
            return text if text in kind.values else next(alike, text)
        if isinstance(kind, inspect.CollectionType):
            items = re.split(r"[,;]" if re.search(r"[,;]", text) else r"\s+", text)
            return [self._value(item, field, kind.item_type) for item in items if item.strip()]
        return text

    def is_player(self, text: str) -> bool:
        return plain_name(text) in (*self._names, *self._short_names)

    def seat_number(self, text: str, field: str) -> int:
        name, number = plain_name(text), read_whole_number(text)
        if number is not None and name not in self._names:
            name = str(number)  # a formatted column shows the player 2 as 2.00
        names = self._names if name in self._names else self._short_names
        named = [seat for seat, each in enumerate(names) if each == name]
        if number is not None:
            if self._numbers == "seats" or (self._numbers is None and named in ([], [number])):
                return number
            if self._numbers is None and 0 <= number < len(self._names):
                raise invalid_field(
                    field,
                    f"{text!r} is ambiguous: it could be seat {number}, counting from 0, or the player "
                    f"of that name, in seat {named[0]}. Put a row `numbers,players` or `numbers,seats` above the "
                    "header, or add `?numbers=`",
                )
        if not named:
            what = "not a player" if number is not None else "neither a seat's number nor a player"
            raise invalid_field(field, f"{text[:40]!r} is {what}")
        if len(named) > 1:
            raise invalid_field(field, f"two players are called {text!r}; give the seat's number")
        return named[0]


def whole_number(text: str, field: str) -> int:
    number = read_whole_number(text)
    if number is None:
        raise invalid_field(field, f"{text[:40]!r} is not a whole number")
    return number
