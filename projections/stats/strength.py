"""The rows of `strength`: each board's games, fitted at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from math import sqrt
from statistics import NormalDist

import polars as pl

from projections.lake.caps import PastCap
from projections.lake.duck import Duck
from projections.stats.intervals import MIN_GAMES, TOO_FEW
from projections.stats.plackett_luce import NOBODY, Fit, Ranking, Side, against_the_game
from projections.stats.ratings import PlayerTotals, RatedSeat, boards, by_side, on_boards

MAX_PLAYERS = 50_000  # on one board, which bounds the memory of the fit
_Z = NormalDist().inv_cdf(0.975)
_BOARD = {"cell": pl.Int32, "app": pl.String}
_COLUMNS = {
    **_BOARD,
    **dict.fromkeys(("player", "bot"), pl.String),
    "games": pl.Int64,
    "wins": pl.Float64,
    **dict.fromkeys(("strength", "low", "high"), pl.Float64),
    "reason": pl.String,
}
_COMPARED = {
    **_BOARD,
    **dict.fromkeys(("a", "b"), pl.String),
    **dict.fromkeys(("games_a", "games_b"), pl.Int64),
    **dict.fromkeys(("value_a", "value_b", "difference", "low", "high"), pl.Float64),
    "reason": pl.String,
}


class _Board:
    """An erased player counts as average beside a partner. A side of them alone is left out of its game.

    That leaves the order of the others as likely as it was.
    """

    def __init__(self, games: Iterable[list[RatedSeat]]) -> None:
        self.numbers: dict[str, int] = {}
        self.totals = PlayerTotals()
        self._rankings: Counter[Ranking] = Counter()
        self._deals: dict[str, list[Ranking]] = {}
        for seats in games:
            self.totals.add(seats)
            ranking = self._ranking(seats)
            self._rankings[ranking] += 1
            if (deal := seats[0].deal) is not None:
                self._deals.setdefault(deal, []).append(ranking)

    def _ranking(self, seats: list[RatedSeat]) -> Ranking:
        for seat in seats:
            if seat.player is not None:
                self.numbers.setdefault(seat.player, len(self.numbers))
        if seats[0].cooperative:
            won = any(seat.win for seat in seats)  # a seat that left shares a loss, but not a win
            return against_the_game(self._side(seat.player if seat.win or not won else None for seat in seats), won)
        known = [side for side in by_side(seats) if any(seat.player for seat in side)]
        placed = sorted((side[0].place, self._side(seat.player for seat in side)) for side in known)
        return tuple(tuple(side for _, side in tied) for _, tied in groupby(placed, key=lambda pair: pair[0]))

    def _side(self, players: Iterable[str | None]) -> Side:
        return tuple(sorted(NOBODY if player is None else self.numbers[player] for player in players))

    def fit(self, tick: Callable[[], object]) -> Fit:
        players = len(self.numbers)
        if players > MAX_PLAYERS:
            raise PastCap(
                "query_too_large",
                f"A board has {players} players, and `strength` fits at most {MAX_PLAYERS}. "
                "Narrow it with `from` or `tag`, or read `leaderboard`.",
            )
        return Fit(players, self._rankings, self._deals.values(), tick)


def _fitted(duck: Duck, query: str) -> Iterator[tuple[tuple[int, str], _Board, Fit]]:
    gathered = [(place, _Board(games)) for place, games in boards(duck, query)]
    for place, board in gathered:
        if board.numbers:
            # The time cap stops work only inside a statement of DuckDB's.
            yield place, board, board.fit(lambda: duck.execute("SELECT 1").fetchall())


def _bounded(value: float, variance: float, games: int) -> tuple[float | None, ...] | tuple[float, None, None, str]:
    if games < MIN_GAMES:
        return value, None, None, TOO_FEW
    half = _Z * sqrt(variance)
    return value, value - half, value + half, None


def strengths(duck: Duck, query: str) -> pl.DataFrame:
    """Players with too few games for an interval rank after the others, so that one lucky game tops no board."""
    found = []
    for place, board, fit in _fitted(duck, query):
        variances = fit.variances()
        for player, number in board.numbers.items():
            bounded = _bounded(fit.strengths[number], variances[number], board.totals.units[player])
            found.append((*place, *board.totals.row(player), *bounded))
    standing = pl.struct(pl.col("reason").is_null(), pl.col("strength").round(7))
    rank = standing.rank("min", descending=True).over("cell", "app").cast(pl.Int64)
    rows = pl.DataFrame(found, schema=_COLUMNS, orient="row").with_columns(rank=rank)
    return on_boards(duck, rows.sort("cell", "app", "rank", "player"))


def compared(duck: Duck, query: str, names: tuple[str, str], keys: list[str]) -> pl.DataFrame:
    """Two players, on each board that has both. Their strengths were fitted together, so the covariance counts."""
    found = []
    for place, board, fit in _fitted(duck, query):
        if all(key in board.numbers for key in keys):
            a, b = (board.numbers[key] for key in keys)
            values, games = fit.strengths[[a, b]], [board.totals.games[key] for key in keys]
            units = min(board.totals.units[key] for key in keys)
            bounded = _bounded(values[0] - values[1], fit.variance_of_difference(a, b), units)
            found.append((*place, *names, *games, *values, *bounded))
    return on_boards(duck, pl.DataFrame(found, schema=_COMPARED, orient="row"))
