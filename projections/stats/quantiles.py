"""Quantiles of a value over games, with intervals that assume nothing of its shape."""

from collections.abc import Sequence

import polars as pl

from domain.extras.statistic import Quantile
from projections.stats.intervals import MIN_GAMES, Z


def quantiles_of(counted: pl.DataFrame, row: Sequence[str], quantiles: Sequence[Quantile]) -> pl.DataFrame:
    """`counted` has how many games of each row had each value.

    How many games fall below a true quantile is binomial. So its interval runs between the games whose ranks bound
    that count, and is null where there are too few games to have both. Games that share a deal are taken to
    fall on the same side, which is the most that they can widen it.
    """
    value, games = pl.col("the value"), pl.col("Σgames")
    n, squared_sizes, deals = games.sum(), pl.col("Σdeal sizes").sum(), pl.col("Σdeals").sum().round(6)

    def at(rank: pl.Expr) -> pl.Expr:
        return value.filter(games.cum_sum() >= rank).first()

    columns = {}
    for name, _, share in quantiles:
        place, reach = 1 + (n - 1) * share, Z * (squared_sizes * share * (1 - share)).sqrt()
        below, above = at(place.floor()), at(place.ceil())
        first, last = (n * share + 0.5 - reach).floor(), (n * share + 0.5 + reach).ceil()
        bounded = pl.when((deals >= MIN_GAMES) & (first >= 1) & (last <= n))
        columns[name] = below + (above - below) * (place - place.floor())
        columns |= {f"{name}_low": bounded.then(at(first)), f"{name}_high": bounded.then(at(last))}
    return counted.sort(value).group_by(row).agg(**columns)
