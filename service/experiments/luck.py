"""The bots' randomness in a pair of games: as fair as any, but alike in both even after the games have parted."""

from collections.abc import Sequence
from hashlib import sha256
from math import log
from typing import NamedTuple, TypeVar

from domain.match.moves import Move

T = TypeVar("T")


def uniform(secret: bytes, *label: object) -> float:
    """From 0 up to 1, and independent for each label."""
    return int.from_bytes(sha256(secret + repr(label).encode()).digest()[:6], "big") / 2**48


class Clock(NamedTuple):
    left: float
    wins: int


class BotLuck:
    """A choice among moves is a race of clocks, one for each move.

    The clocks of the moves on offer run down together, and the first to reach zero wins and is set again. They are
    set to exponential times, which have no memory, so every choice is even. But a move that is due in one game of the
    pair is likely to be due in the other, whatever else is on offer there.
    """

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.clocks: dict[tuple[int, object], Clock] = {}  # replaced and never changed, so that it can be kept
        self._turn = self._active = self._decisions = self._calls = 0

    def next_decision(self, turn: int, active: int) -> None:
        self._decisions = self._decisions + 1 if turn == self._turn else 0
        self._turn, self._active, self._calls = turn, active, 0

    def random(self) -> float:
        self._calls += 1
        return uniform(self._secret, "bot", self._turn, self._decisions, self._calls)

    def choice(self, seq: Sequence[T]) -> T:
        if len(seq) == 1:
            return seq[0]
        if not isinstance(seq[0], Move):
            return seq[int(len(seq) * self.random())]
        running = {move: self.clocks.get((self._active, move)) or self._set(move, 0) for move in seq}
        chosen = min(running, key=running.__getitem__)
        passed, wins = running[chosen]
        self.clocks = self.clocks | {
            (self._active, move): Clock(clock.left - passed, clock.wins) for move, clock in running.items()
        }
        self.clocks[self._active, chosen] = self._set(chosen, wins + 1)
        return chosen

    def _set(self, move: object, wins: int) -> Clock:
        return Clock(-log(1 - uniform(self._secret, "clock", self._active, move, wins)), wins)
