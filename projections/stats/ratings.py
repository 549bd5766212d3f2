"""Leaderboards. Ratings are worked out afresh from the games that count, so none can outlive an undo or an erasure."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, islice
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from projections.lake.duck import Duck
from projections.stats.formats import frame_of
from projections.stats.intervals import MIN_GAMES, TOO_FEW
from projections.stats.question import Question
from projections.stats.weng_lin import CAUTION, Rating, rated

_NEWCOMER = Rating()
_OF_SEAT = ("player", "bot")
_SEATS_PER_FETCH = 2_000  # the time cap can interrupt at each fetch
_Z = NormalDist().inv_cdf(0.975)
_COLUMNS: dict[str, type[pl.DataType]] = {
    "cell": pl.Int32,
    "app": pl.String,
    "player": pl.String,
    "bot": pl.String,
    "games": pl.Int64,
    "wins": pl.Float64,
    "rating": pl.Float64,
    "sigma": pl.Float64,
    "units": pl.Int64,
}


class RatedSeat(NamedTuple):
    cell: int
    app: str
    cooperative: bool
    player: str | None
    bot: str | None
    place: int
    win: float
    player_count: int
    side: int
    deal: str | None


def by_side(seats: list[RatedSeat]) -> list[list[RatedSeat]]:
    sides: dict[int, list[RatedSeat]] = {}
    for seat in seats:
        sides.setdefault(seat.side, []).append(seat)
    return list(sides.values())


class PlayerTotals:
    """What a board's rows say of each player, whatever rates them."""

    def __init__(self) -> None:
        self.games: Counter[str] = Counter()
        self.units: Counter[str] = Counter()  # games, of which those with one deal count once
        self._wins: dict[str, float] = {}
        self._bots: dict[str, str | None] = {}
        self._dealt: set[tuple[str, str | None]] = set()

    def add(self, seats: list[RatedSeat]) -> None:
        for seat in seats:
            if (player := seat.player) is not None:
                self.games[player] += 1
                self.units[player] += (player, seat.deal) not in self._dealt
                self._wins[player] = self._wins.get(player, 0.0) + seat.win
                self._bots[player] = seat.bot
                if seat.deal is not None:
                    self._dealt.add((player, seat.deal))

    def row(self, player: str) -> tuple[str, str | None, int, float]:
        return player, self._bots[player], self.games[player], self._wins[player]


class _Board:
    def __init__(self) -> None:
        self._ratings: dict[str, Rating] = {}
        self._the_game: dict[int, Rating] = {}  # a cooperative game's own, by the size of the table
        self._totals = PlayerTotals()

    def add(self, seats: list[RatedSeat]) -> None:
        self._totals.add(seats)
        if seats[0].cooperative:
            self._rate_together(seats)
        elif len(sides := sorted(by_side(seats), key=lambda side: side[0].place)) > 1:
            after = rated([[self._rating(seat) for seat in side] for side in sides], [side[0].place for side in sides])
            self._keep([*chain(*sides)], [*chain(*after)])

    def _rate_together(self, seats: list[RatedSeat]) -> None:
        size, winners = len(seats), [seat for seat in seats if seat.win]
        team = winners or seats  # a seat that left shares a loss, but not a win
        # The game's rating starts equal to that of a team of newcomers.
        the_game = self._the_game.get(size) or Rating(_NEWCOMER.mu * size, _NEWCOMER.sigma * sqrt(size))
        order = 1 if winners else -1
        after, [self._the_game[size]] = rated([[*map(self._rating, team)], [the_game]][::order], [1, 2])[::order]
        self._keep(team, after)

    def _rating(self, seat: RatedSeat) -> Rating:
        """Nothing links an erased player's games, so in each they are a newcomer."""
        return self._ratings.get(seat.player or "", _NEWCOMER)

    def _keep(self, seats: list[RatedSeat], ratings: list[Rating]) -> None:
        self._ratings.update((seat.player, rating) for seat, rating in zip(seats, ratings, strict=True) if seat.player)

    def rows(self) -> Iterator[tuple[object, ...]]:
        for player, units in self._totals.units.items():
            yield *self._totals.row(player), *self._ratings.get(player, _NEWCOMER), units


def of_whole_tables(question: Question) -> Question:
    """A rating depends on the opponents' other games, so `player` and `bot` must pick rows, not games."""
    filters = {name: values for name, values in question.filters.items() if name not in _OF_SEAT}
    return replace(question, filters=filters, by=[name for name in question.by if name not in _OF_SEAT])


def boards(duck: Duck, query: str) -> Iterator[tuple[tuple[int, str], Iterator[list[RatedSeat]]]]:
    """Each board's cell and app, with its games in the order that they finished."""
    duck.execute(query)
    seats = map(RatedSeat._make, chain.from_iterable(iter(lambda: duck.fetchmany(_SEATS_PER_FETCH), [])))
    for place, of_board in groupby(seats, key=lambda seat: (seat.cell, seat.app)):
        yield place, _games(of_board)


def _games(seats: Iterator[RatedSeat]) -> Iterator[list[RatedSeat]]:
    for first in seats:
        yield [first, *islice(seats, first.player_count - 1)]


def on_boards(duck: Duck, rows: pl.DataFrame) -> pl.DataFrame:
    """With what each `cell` stands for in its place."""
    return frame_of(duck.sql("FROM cells")).join(rows, on="cell", maintain_order="right").drop("cell")


def picked(rows: pl.DataFrame, players: list[str] | None, bots: list[str] | None) -> pl.DataFrame:
    """`players` (their keys) and `bots` pick rows once all are ranked."""
    for column, wanted in ((pl.col("player"), players), (pl.col("bot").fill_null("none"), bots)):
        if wanted is not None:
            rows = rows.filter(column.is_in(pl.Series(wanted, dtype=pl.String).implode()))
    return rows


def leaderboard(duck: Duck, query: str) -> pl.DataFrame:
    found = []
    for place, games in boards(duck, query):
        board = _Board()
        for seats in games:
            board.add(seats)
        found += [(*place, *row) for row in board.rows()]
    rating, sigma, enough = pl.col("rating"), pl.col("sigma"), pl.col("units") >= MIN_GAMES
    rows = (
        pl.DataFrame(found, schema=_COLUMNS, orient="row")
        .with_columns(
            low=pl.when(enough).then(rating - _Z * sigma),
            high=pl.when(enough).then(rating + _Z * sigma),
            reason=pl.when(~enough).then(pl.lit(TOO_FEW)),
            cautious_rating=(rating - CAUTION * sigma).round(9),
        )
        .with_columns(rank=pl.col("cautious_rating").rank("min", descending=True).over("cell", "app").cast(pl.Int64))
        .sort("cell", "app", "rank", "player")
        .drop("units")
    )
    return on_boards(duck, rows)


def compared(rows: pl.DataFrame, names: tuple[str, str], keys: list[str]) -> pl.DataFrame:
    """Two players, on each board that has both. The model holds their ratings to be independent."""
    board = rows.columns[: rows.columns.index("player")]
    a, b = (rows.filter(pl.col("player") == key) for key in keys)
    difference, reason = pl.col("rating") - pl.col("rating b"), pl.coalesce("reason", "reason b")
    half = pl.when(reason.is_null()).then(_Z * (pl.col("sigma") ** 2 + pl.col("sigma b") ** 2).sqrt())
    return a.join(b, on=board, suffix=" b", nulls_equal=True, maintain_order="left").select(
        *board,
        a=pl.lit(names[0]),
        b=pl.lit(names[1]),
        games_a="games",
        games_b="games b",
        value_a="rating",
        value_b="rating b",
        difference=difference,
        low=difference - half,
        high=difference + half,
        reason=reason,
    )
