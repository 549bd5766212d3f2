"""Whether an answer's rows pool games that should be read apart. The sums come by stratum, so this reads no game."""

from collections.abc import Collection
from statistics import NormalDist

import polars as pl

from domain.extras.statistic import Measure
from projections.stats.catalogue import STRATA
from projections.stats.intervals import MOMENTS
from projections.stats.sums import SUMS

MIN_GAMES = 5  # in a group
FALSE_ALARM_RATE = 0.05  # for each grouping, over all the rows of an answer
_ROUNDING = 1e-11


def mixed(totals: pl.DataFrame, measure: Measure, apart: Collection[str]) -> list[str]:
    """The groupings, other than those `apart`, over which `measure` differs within some row by more than chance."""
    row = totals.drop(SUMS, *(f"stratum {name}" for name in STRATA)).columns
    varied = [name for name in STRATA if name not in apart and totals[f"stratum {name}"].n_unique() > 1]
    return [name for name in varied if _differs(totals, row, f"stratum {name}", measure)]


def _differs(totals: pl.DataFrame, row: list[str], grouping: str, measure: Measure) -> bool:
    """Cochran's Q in each row, with Bonferroni's allowance for the number of rows.

    A group's variance is taken about the pooled value, and as no less than its share of all groups', so that a group
    whose games were all alike is not held to be known exactly.
    """
    y, x, yy, xy, xx, n = map(pl.col, MOMENTS)
    pooled, squares, variance, freedom = map(pl.col, ("pooled", "squares", "variance", "freedom"))
    weight, gap = x * x / variance, y / x - pooled
    scores = (
        totals.lazy()
        .group_by(*row, grouping)
        .agg(pl.col(f"Σ{measure.name} {term}").sum().alias(term) for term in MOMENTS)
        .filter(n >= MIN_GAMES)
        .with_columns(pooled=(y.sum() / x.sum()).over(row))
        .with_columns(squares=yy - 2 * pooled * xy + pooled * pooled * xx)
        .with_columns(variance=pl.max_horizontal(squares, x * (squares.sum() / x.sum()).over(row)))
        .filter(variance > _ROUNDING * (yy + pooled * pooled * xx) + 1e-24)
        .group_by(row)
        .agg(freedom=pl.len() - 1.0, q=(weight * gap * gap).sum() - (weight * gap).sum() ** 2 / weight.sum())
        .filter(freedom > 0)
        # Wilson and Hilferty's normal score for a chi-square.
        .select(((pl.col("q") / freedom).cbrt() - 1 + 2 / (9 * freedom)) / (2 / (9 * freedom)).sqrt())
        .collect()
        .to_series()
    )
    return bool(scores.len()) and scores.len() * NormalDist().cdf(-max(scores)) < FALSE_ALARM_RATE
