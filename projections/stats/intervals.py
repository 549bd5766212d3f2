"""95% intervals for ratios of sums, with games as the independent units.

Each game g gives a numerator y and a denominator x. The estimate is θ = Σy ÷ Σx, and its variance comes from the
games' residuals y − θx. Their sum of squares needs only Σy², Σxy and Σx², so DuckDB makes one pass.
"""

from collections.abc import Sequence
from statistics import NormalDist

import polars as pl

from domain.extras.statistic import SHARE, Measure
from projections.stats.catalogue import NO_VARIATION

MIN_GAMES = 10
FALSE_DISCOVERY_RATE = 0.05
MOMENTS = ("y", "x", "yy", "xy", "xx", "n")  # n is the number of games that bear on the value
TOO_FEW = f"Fewer than {MIN_GAMES} games bear on this value."

_NORMAL = NormalDist()
Z = _NORMAL.inv_cdf(0.975)
_ROUNDING = 1e-11  # a sum of squares below this share of its terms is rounding error


class Estimate:
    """Each attribute is a column that lines up with `totals`."""

    def __init__(self, totals: pl.DataFrame, measure: Measure, suffix: str = "") -> None:
        y, x, yy, xy, xx, n = (totals[f"Σ{measure.name} {term}{suffix}"] for term in MOMENTS)
        self.games = n
        self.value = value = _where(x > 0, y / x)
        squares = yy - 2 * value * xy + value * value * xx
        varies = (squares > _ROUNDING * (yy + value * value * xx) + 1e-24).fill_null(False)
        self.squares = _where(varies, squares).fill_null(0.0)
        self.variance = variance = self.squares / (x * x) * n / (n - 1)
        t = _t_quantile(n - 1)
        self.reason = _where(n < MIN_GAMES, TOO_FEW)
        if measure.unit == SHARE:
            # Wilson's interval, on the number of independent trials that would give this variance. It stays
            # between 0 and 1, and is not empty when nothing, or everything, was a success.
            trials = _smaller(value * (1 - value) / variance, x).zip_with(varies, n)
            pull = t * t / trials
            centre = (value + pull / 2) / (1 + pull)
            half = (pull * value * (1 - value) + pull * pull / 4).sqrt() / (1 + pull)
            low, high = (centre - half).clip(0, 1), (centre + half).clip(0, 1)
        else:
            half = t * variance.sqrt()
            low, high = value - half if measure.signed else (value - half).clip(lower_bound=0), value + half
            self.reason = self.reason.fill_null(_where(~varies, NO_VARIATION))
        self.low, self.high = (_where(self.reason.is_null(), bound) for bound in (low, high))


class Difference:
    """A − B. Groups can share games (two seats, two bots), so their residuals' covariance counts.

    The bounds combine each group's own (Zou and Donner's method), which keeps what Wilson's interval does near 0 and 1.
    """

    def __init__(self, totals: pl.DataFrame, a: Estimate, b: Estimate) -> None:
        yy, yx, xy, xx = (totals[f"Σshared {name}"].fill_null(0) for name in ("yy", "yx", "xy", "xx"))
        products = yy - b.value * yx - a.value * xy + a.value * b.value * xx
        scale = (a.squares * b.squares).sqrt()
        correlation = _where(scale > 0, products / scale).fill_null(0.0).clip(-1, 1)

        def combined(one: pl.Series, other: pl.Series) -> pl.Series:
            return (one * one + other * other - 2 * correlation * one * other).clip(lower_bound=0).sqrt()

        self.value = a.value - b.value
        self.games = _smaller(a.games, b.games)
        self.variance = combined(a.variance.sqrt(), b.variance.sqrt()) ** 2
        in_step = (scale > 0) & (self.variance <= 1e-9 * (a.variance + b.variance))
        self.reason = a.reason.fill_null(b.reason).fill_null(_where(in_step, NO_VARIATION))
        self.low = _where(self.reason.is_null(), self.value - combined(a.value - a.low, b.high - b.value))
        self.high = _where(self.reason.is_null(), self.value + combined(a.high - a.value, b.value - b.low))


def p_values(estimate: Estimate | Difference, no_effect: float) -> pl.Series:
    """Two-sided; null where there is no interval."""
    freedom = estimate.games - 1
    t_squared = (estimate.value - no_effect) ** 2 / estimate.variance
    testable = estimate.reason.is_null() & (estimate.variance > 0)
    z = _where(testable, ((freedom - 0.5) * (t_squared / freedom).log1p()).sqrt())
    return pl.Series([None if each is None else 2 * _NORMAL.cdf(-each) for each in z], dtype=pl.Float64)


def flag_discoveries(rows: pl.DataFrame, family: Sequence[str]) -> pl.DataFrame:
    """Benjamini and Hochberg's procedure on the column `p_value`, among the rows that agree in `family`."""
    p = pl.col("p_value")
    q = (p * p.count() / p.rank("max")).cum_min(reverse=True).clip(upper_bound=1)
    ranked = rows.with_row_index("row").sort("p_value").with_columns(q_value=q.over(family) if family else q)
    significant = (pl.col("q_value") <= FALSE_DISCOVERY_RATE).fill_null(False)
    return ranked.sort("row").drop("row").with_columns(significant=significant)


def _t_quantile(freedom: pl.Series) -> pl.Series:
    """Student's t at 97.5%, by Mickey's approximation: at most 0.3% too wide from 9 degrees of freedom."""
    return (freedom * ((Z**2 / (freedom - 0.5)).exp() - 1)).sqrt()


def _where(condition: pl.Series, value: pl.Series | str) -> pl.Series:
    """Null elsewhere."""
    return pl.select(pl.when(condition).then(pl.lit(value))).to_series()


def _smaller(one: pl.Series, other: pl.Series) -> pl.Series:
    return one.zip_with((one < other).fill_null(False), other)
