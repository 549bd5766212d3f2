"""How a game's bots choose their moves."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from domain.match.moves import Move
from domain.match.parts.play import PlayPart, S

T = TypeVar("T")


class RandomSource(Protocol):
    """A bot's source of randomness, handed in from outside."""

    def random(self) -> float: ...

    def choice(self, seq: Sequence[T]) -> T: ...


def best_move(moves: list[Move], worths: list[float], rng: RandomSource) -> Move:
    """One of the moves that are worth most."""
    best = max(worths)
    if worths.count(best) == 1:
        return rng.choice([moves[worths.index(best)]])  # a draw all the same, so that a seed keeps giving one game
    return rng.choice([move for move, worth in zip(moves, worths, strict=True) if worth == best])


class BotPart(PlayPart[S]):
    """A bot chooses from `moves`, and uses only what its seat can see. Asked out of turn, it may answer None."""

    def random_move(self, state: S, seat: int, moves: list[Move], rng: RandomSource) -> Move | None:
        return rng.choice(moves)

    def greedy_move(self, state: S, seat: int, moves: list[Move], rng: RandomSource) -> Move | None:
        """By default, one of the moves that `move_worth` rates highest."""
        return best_move(moves, [self.move_worth(state, seat, move) for move in moves], rng)

    def move_worth(self, state: S, seat: int, move: Move) -> float:
        """A rule of thumb for the greedy bot. With none, it plays at random."""
        return 0.0
