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
from projections.stats.plackett_luce import Fit, Ranking, TeamResult, fit_rankings, fit_teams
from projections.stats.ratings import RatedSeat, boards, on_boards

MAX_PLAYERS = 3_000  # on one board: the fit holds a few tables of players × players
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
    """An erased player's seat is left out of its game, which leaves the order of the others as likely as it was."""

    def __init__(self, games: Iterable[list[RatedSeat]]) -> None:
        self.numbers: dict[str, int] = {}
        self.bots: dict[str, str | None] = {}
        self.games: Counter[str] = Counter()
        self.wins: dict[str, float] = {}
        self._rankings: Counter[Ranking] = Counter()
        self._teams: Counter[TeamResult] = Counter()
        for seats in games:
            self._add(seats)

    def _add(self, seats: list[RatedSeat]) -> None:
        known = []
        for seat in seats:
            if seat.player is not None:
                known.append((seat, self.numbers.setdefault(seat.player, len(self.numbers))))
                self.bots[seat.player] = seat.bot
                self.games[seat.player] += 1
                self.wins[seat.player] = self.wins.get(seat.player, 0.0) + seat.win
        if seats[0].cooperative:
            won = any(seat.win for seat in seats)  # a seat that left shares a loss, but not a win
            self._teams[tuple(sorted(number for seat, number in known if seat.win or not won)), len(seats), won] += 1
        else:
            placed = groupby(sorted((seat.place, number) for seat, number in known), key=lambda pair: pair[0])
            self._rankings[tuple(tuple(number for _, number in tied) for _, tied in placed)] += 1

    def fit(self, tick: Callable[[], object]) -> Fit:
        players = len(self.numbers)
        if players > MAX_PLAYERS:
            raise PastCap(
                "query_too_large",
                f"A board has {players} players, and `strength` fits at most {MAX_PLAYERS}. "
                "Narrow it with `from` or `tag`, or read `leaderboard`.",
            )
        return fit_teams(players, self._teams, tick) if self._teams else fit_rankings(players, self._rankings, tick)


def _fitted(duck: Duck, query: str) -> Iterator[tuple[tuple[int, str], _Board, Fit]]:
    gathered = [(place, _Board(games)) for place, games in boards(duck, query)]
    for place, board in gathered:
        if board.numbers:
            # The time cap stops work only inside a statement of DuckDB's.
            yield place, board, board.fit(lambda: duck.execute("SELECT 1").fetchall())


def _bounded(value: float, variance: float, games: int) -> tuple[float | None, ...] | tuple[float, None, None, str]:
    if games < MIN_GAMES:
        return value, None, None, TOO_FEW
    half = _Z * sqrt(max(variance, 0))
    return value, value - half, value + half, None


def strengths(duck: Duck, query: str) -> pl.DataFrame:
    """Players with too few games for an interval rank after the others, so that one lucky game tops no board."""
    found = []
    for place, board, fit in _fitted(duck, query):
        for player, number in board.numbers.items():
            games = board.games[player]
            bounded = _bounded(fit.strengths[number], fit.covariance[number, number], games)
            found.append((*place, player, board.bots[player], games, board.wins[player], *bounded))
    standing = pl.struct(pl.col("reason").is_null(), pl.col("strength").round(7))
    rank = standing.rank("min", descending=True).over("cell", "app").cast(pl.Int64)
    rows = pl.DataFrame(found, schema=_COLUMNS, orient="row").with_columns(rank=rank)
    return on_boards(duck, rows.sort("cell", "app", "rank", "player"))


def compared(duck: Duck, query: str, names: tuple[str, str], keys: list[str]) -> pl.DataFrame:
    """Two players, on each board that has both. Their strengths were fitted together, so the covariance counts."""
    found = []
    for place, board, (values, covariance) in _fitted(duck, query):
        if all(key in board.numbers for key in keys):
            a, b = (board.numbers[key] for key in keys)
            games = [board.games[key] for key in keys]
            variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
            bounded = _bounded(values[a] - values[b], variance, min(games))
            found.append((*place, *names, *games, values[a], values[b], *bounded))
    return on_boards(duck, pl.DataFrame(found, schema=_COMPARED, orient="row"))
