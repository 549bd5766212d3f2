"""Trying moves and outcomes on copies of a state."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec

from domain.match.events import codec_for
from domain.match.moves import Move
from domain.match.play import play_move
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.step import Step

T = TypeVar("T")

pack = msgspec.msgpack.Encoder().encode
_WORD = 2**64 - 1


def unpacker(rules: Rules[Any]) -> Callable[[bytes], State]:
    return codec_for(type(rules)).state.decode


def make(rules: Rules[Any], state: State, seat: int, move: Move) -> State:
    """Change the state by one move, or one report of chance, up to the next decision or chance."""
    play_move(Step(rules, state, 0), seat, move)
    return state


class Stream:
    """Repeatable random numbers (SplitMix64), which no new version of Python can change."""

    __slots__ = ("_state",)

    def __init__(self, key: int) -> None:
        self._state = key

    def random(self) -> float:
        bits = self._state = (self._state + 0x9E3779B97F4A7C15) & _WORD
        bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & _WORD
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & _WORD
        return ((bits ^ bits >> 31) >> 11) / 2**53

    def choice(self, seq: Sequence[T]) -> T:
        return seq[int(self.random() * len(seq))] if len(seq) > 1 else seq[0]


class Shuffle(dict[str, float]):
    """Gives each card its place in a made-up shuffle, when it is first asked for."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def __missing__(self, instance: str) -> float:
        place = self[instance] = self._stream.random()
        return place
