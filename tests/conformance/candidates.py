"""Moves to try at any moment of a game: legal ones, ones from other moments, and near misses."""

import random
from collections import defaultdict
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import inspect

from domain.match.events import codec_for
from domain.match.moves import Move, Reveal, Roll
from tests.conformance.playthroughs import values_of


@cache
def _fields(move_type):
    return inspect.type_info(move_type).fields


class Candidates:
    def __init__(self, *games):
        self.move_type = codec_for(type(games[0].rules)).move_type
        self.luck = random.Random(0)
        self.by_type = defaultdict(list)
        self.values = defaultdict(list)
        seen = [Roll(1), Reveal((next(iter(games[0].rules.stock())),))]
        for game in games:
            seen += [event.move for event in game.events if isinstance(event.move, Move)]
            for version in game.moments(10):
                then = game.at(version)
                seen += [move for seat in range(game.rules.seats) for move in then.legal(seat)]
        for move in seen:
            self.by_type[type(move)].append(move)
            for name, value in msgspec.to_builtins(move).items():
                self.values[name].append(value)

    def some(self, moves, count):
        return self.luck.sample(moves, min(count, len(moves)))

    def for_seat(self, game, seat):
        others = [move for other in range(game.rules.seats) if other != seat for move in game.legal(other)]
        elsewhere = [self.luck.choice(moves) for moves in self.by_type.values()]
        near = [changed for move in self.some(game.legal(seat), 5) for changed in self._near(move)]
        return self.some(others, 4) + elsewhere + near

    def recombined(self, game, seat, count=30):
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

    def _near(self, move):
        """The move with one field changed, where that is still well formed."""
        written = msgspec.to_builtins(move)
        for field in _fields(type(move)):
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
