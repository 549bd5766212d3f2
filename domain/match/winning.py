"""Who wins from a list of scores. It needs no game's rules, so it also serves a result that is entered alone."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

Wins = Literal["high", "low", "together"]
Sides = tuple[tuple[int, ...], ...]


class WinRule(Struct, frozen=True):
    """How one table's game is won."""

    seats: int
    wins: Wins = "high"
    partnerships: Sides = ()  # a seat that is in none is a side by itself
    on_points: bool = True  # if not, scores are kept but do not decide the game

    def __post_init__(self) -> None:
        partners = [seat for side in self.partnerships for seat in side]
        if len(set(partners)) < len(partners) or not all(0 <= seat < self.seats for seat in partners):
            raise ValueError(f"Sides must name seats from 0 to {self.seats - 1}, each at most once.")

    @property
    def sides(self) -> Sides:
        """Every side, in the order of its first seat."""
        return tuple(dict.fromkeys(self.side_of(seat) for seat in range(self.seats)))

    def side_of(self, seat: int) -> tuple[int, ...]:
        """The seat and its partners."""
        return next((tuple(sorted(side)) for side in self.partnerships if seat in side), (seat,))

    def with_partners(self, seats: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted({partner for seat in seats for partner in self.side_of(seat)}))

    def contenders(self, left: Collection[int]) -> list[int]:
        """The seats that can still win once these have left: a side loses together."""
        out = self.with_partners(left)
        return [seat for seat in range(self.seats) if seat not in out]

    def by_side(self, values: Sequence[float]) -> list[float]:
        """For each seat, the mean over its side. Partners who share a score keep it, whatever the side's size."""
        if not self.partnerships:
            return list(values)
        sides = map(self.side_of, range(self.seats))
        return [sum(values[seat] for seat in side) / len(side) for side in sides]

    def merits(self, scores: Sequence[int]) -> list[float]:
        """The scores, turned so that higher is better and partners are level."""
        return self.by_side([-score for score in scores] if self.wins == "low" else scores)

    def leaders(self, scores: Sequence[int], among: Collection[int] | None = None) -> tuple[int, ...]:
        """The seats of the side with the best score, or of the sides that tie for it."""
        return self.best(self.merits(scores), among)

    def best(self, merits: Sequence[float], among: Collection[int] | None = None) -> tuple[int, ...]:
        """As `leaders`, for values of which the highest is the best however the game is scored."""
        seats = range(len(merits)) if among is None else among
        top = max((merits[seat] for seat in seats), default=0)
        return self.with_partners(seat for seat in seats if merits[seat] == top)

    def shares(self, winners: Collection[int]) -> list[float]:
        """Each seat's `win`. Sides that tie share 1, and each partner has all of the side's share."""
        ways = 1 if self.wins == "together" else len({self.side_of(seat) for seat in winners})
        return [1 / ways if seat in winners else 0.0 for seat in range(self.seats)]
