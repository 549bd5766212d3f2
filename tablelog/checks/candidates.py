"""Moves to try at any moment of a game: legal ones, ones from other moments, and near misses."""

import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from domain.match.events import codec_for
from domain.match.moves import Move, Reveal, Roll
from tablelog.checks.playthrough import Playthrough

T = TypeVar("T")


def values_of(kind: inspect.Type) -> list[Any]:
    """Every value of a type that has few, and the edges of one that has many."""
    match kind:
        case inspect.Metadata():
            return values_of(kind.type)
        case inspect.LiteralType():
            return list(kind.values)
        case inspect.EnumType():
            return [member.value for member in kind.cls]
        case inspect.BoolType():
            return [False, True]
        case inspect.NoneType():
            return [None]
        case inspect.IntType():
            low = (kind.ge or 0) if kind.gt is None else kind.gt + 1
            return [low, low + 1] if kind.le is None or kind.le > 20 else [low, kind.le]
        case inspect.UnionType():
            return [value for member in kind.types for value in values_of(member)]
        case inspect.CollectionType():
            return [[], *([value] for value in values_of(kind.item_type))]
        case inspect.StructType():
            return [{field.encode_name: value} for field in kind.fields for value in values_of(field.type)]
    return []


@cache
def fields_of(shape: type[msgspec.Struct]) -> tuple[inspect.Field, ...]:
    described = inspect.type_info(shape)
    assert isinstance(described, inspect.StructType)
    return described.fields


class Candidates:
    def __init__(self, *games: Playthrough) -> None:
        self.move_type = codec_for(type(games[0].rules)).move_type
        self.luck = random.Random(0)
        self.by_type: defaultdict[type[Move], list[Move]] = defaultdict(list)
        self.values: defaultdict[str, list[Any]] = defaultdict(list)
        seen: list[Move] = [Roll(1), *(Reveal((card,)) for card in islice(games[0].rules.stock(), 1))]
        for game in games:
            seen += [event.move for event in game.events if isinstance(event.move, Move)]
            for version in game.moments(10):
                then = game.at(version)
                seen += [move for seat in range(game.rules.seats) for move in then.legal(seat)]
        for move in seen:
            self.by_type[type(move)].append(move)
            for name, value in msgspec.to_builtins(move).items():
                self.values[name].append(value)

    def some(self, items: list[T], count: int) -> list[T]:
        return self.luck.sample(items, min(count, len(items)))

    def for_seat(self, game: Playthrough, seat: int) -> list[Move]:
        others = [move for other in range(game.rules.seats) if other != seat for move in game.legal(other)]
        elsewhere = [self.luck.choice(moves) for moves in self.by_type.values()]
        near = [changed for move in self.some(game.legal(seat), 5) for changed in self._near(move)]
        return self.some(others, 4) + elsewhere + near

    def recombined(self, game: Playthrough, seat: int, count: int = 30) -> list[Move]:
        """Moves whose fields each come from another move, mostly from one that is legal now."""
        now = defaultdict(list)
        for move in game.legal(seat):
            for name, value in msgspec.to_builtins(move).items():
                now[name].append(value)
        moves = []
        for _ in range(count):
            written = msgspec.to_builtins(self.luck.choice(self.luck.choice(list(self.by_type.values()))))
            for name in [name for name in written if name != "type"]:
                written[name] = self.luck.choice((self.luck.random() < 0.7 and now[name]) or self.values[name])
            with suppress(msgspec.ValidationError):
                moves.append(msgspec.convert(written, self.move_type))
        return moves

    def _near(self, move: Move) -> Iterator[Move]:
        """The move with one field changed, where that is still well formed."""
        written = msgspec.to_builtins(move)
        for field in fields_of(type(move)):
            now = written.get(field.encode_name)
            values = values_of(field.type) + self.some(self.values[field.encode_name], 3)
            if type(now) is int:
                values += [now - 1, now + 1]
            elif isinstance(now, list | tuple) and now:
                values += [now[1:], [*now, now[0]]]
            for value in values:
                try:
                    yield msgspec.convert(written | {field.encode_name: value}, self.move_type)
                except msgspec.ValidationError:
                    continue
