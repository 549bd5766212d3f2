"""How many deals a study plays. It goes in rounds whose sizes follow from the results, never from the cores."""

from collections.abc import Callable
from math import ceil

from msgspec import Struct

from service.own_bots import are_quick

MAX_GAMES = 50_000  # where a run to a precision gives up
FIRST_ROUND = 40

# Told how many deals have been played, and how many there are now likely to be.
OnProgress = Callable[[int, int], None]


class Plan(Struct, frozen=True):
    """Plays `games` deals if that is given, or else until the half-width of the intervals is at most `precision`."""

    bot: str
    seed: int
    games: int | None = None
    precision: float = 0.02

    def first_round(self) -> range:
        return range(self.games or FIRST_ROUND)

    def needed(self, played: int, width: float) -> int:
        """The deals in all that would bring an interval of this half-width down to the precision."""
        if self.games or width <= self.precision:
            return played
        return ceil(min(played * (width / self.precision) ** 2, MAX_GAMES))

    def next_round(self, played: int, needed: int) -> range:
        """Empty when the run is over. It at most doubles the deals, as an early guess of the need is rough."""
        if needed <= played:
            return range(0)
        return range(played, min(max(needed, ceil(played * 1.05)), 2 * played, MAX_GAMES))

    def chunk(self, quick: int) -> int:
        """The deals in one task: `quick` for bots that do not search."""
        return quick if are_quick([self.bot]) else 1
