"""95% intervals for ratios of sums, with games as the independent units.

Each game g gives a numerator y and a denominator x. The estimate is θ = Σy ÷ Σx, and its variance comes from the
games' residuals y − θx. Their sum of squares needs only Σy², Σxy and Σx², so DuckDB makes one pass.
"""

from collections.abc import Sequence
from statistics import NormalDist

import polars as pl

from projections.stats.statistic import SHARE, Measure

MIN_GAMES = 10
FALSE_DISCOVERY_RATE = 0.05
TOO_FEW = f"Fewer than {MIN_GAMES} games bear on this value."
NO_VARIATION = "Every game gave the same value, so the data say nothing of its spread."

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)
_ROUNDING = 1e-11  # a sum of squares below this share of its terms is rounding error


def moments(measure: Measure) -> dict[str, str]:
    """The aggregates over games that `Estimate` reads, as SQL."""
    y, x, evidence = (f'"sum {name}"' for name in (measure.numerator, measure.denominator, measure.evidence))
    bears = f"{x} > 0 AND {evidence} > 0" if measure.evidence else f"{x} > 0"
    sums = {"y": y, "x": x, "yy": f"{y} * {y}", "xy": f"{x} * {y}", "xx": f"{x} * {x}", "n": f"({bears})::DOUBLE"}
    return {f"{measure.name} {name}": f"sum({term})" for name, term in sums.items()}


class Estimate:
    def __init__(self, measure: Measure, suffix: str = "") -> None:
        y, x, yy, xy, xx, n = (pl.col(f"{name}{suffix}") for name in moments(measure))
        self.denominator, self.games = x, n
        self.value = value = pl.when(x > 0).then(y / x)
        squares = yy - 2 * value * xy + value**2 * xx
        varies = squares > _ROUNDING * (yy + value**2 * xx) + 1e-24
        self.squares = pl.when(varies).then(squares).otherwise(0.0)
        self.variance = variance = self.squares / x**2 * n / (n - 1)
        t = _t_quantile(n - 1)
        if measure.unit == SHARE:
            # Wilson's interval, on the number of independent trials that would give this variance. It stays
            # between 0 and 1, and is not empty when nothing, or everything, was a success.
            trials = pl.when(varies).then(pl.min_horizontal(value * (1 - value) / variance, x)).otherwise(n)
            pull = t**2 / trials
            centre = (value + pull / 2) / (1 + pull)
            half = (pull * value * (1 - value) + pull**2 / 4).sqrt() / (1 + pull)
            low, high = (centre - half).clip(0, 1), (centre + half).clip(0, 1)
            self.reason: pl.Expr = pl.when(n < MIN_GAMES).then(pl.lit(TOO_FEW))
        else:
            low, high = value - t * variance.sqrt(), value + t * variance.sqrt()
            low = low if measure.signed else low.clip(lower_bound=0)
            self.reason = pl.when(n < MIN_GAMES).then(pl.lit(TOO_FEW)).when(~varies).then(pl.lit(NO_VARIATION))
        self.low, self.high = (pl.when(self.reason.is_null()).then(bound) for bound in (low, high))


class Difference:
    """A − B. Groups can share games (two seats, two bots), so their residuals' covariance counts.

    The bounds combine each group's own (Zou and Donner's method), which keeps what Wilson's interval does near 0 and 1.
    """

    def __init__(self, a: Estimate, b: Estimate) -> None:
        yy, yx, xy, xx = (pl.col(f"shared {name}").fill_null(0) for name in ("yy", "yx", "xy", "xx"))
        products = yy - b.value * yx - a.value * xy + a.value * b.value * xx
        scale = (a.squares * b.squares).sqrt()
        correlation = pl.when(scale > 0).then(products / scale).otherwise(0.0).clip(-1, 1)

        def combined(one: pl.Expr, other: pl.Expr) -> pl.Expr:
            return (one**2 + other**2 - 2 * correlation * one * other).clip(lower_bound=0).sqrt()

        self.value = a.value - b.value
        self.games = pl.min_horizontal(a.games, b.games)
        self.variance = combined(a.variance.sqrt(), b.variance.sqrt()) ** 2
        in_step = (scale > 0) & (self.variance <= 1e-9 * (a.variance + b.variance))
        self.reason = pl.coalesce(a.reason, b.reason, pl.when(in_step).then(pl.lit(NO_VARIATION)))
        known = pl.when(self.reason.is_null())
        self.low = known.then(self.value - combined(a.value - a.low, b.high - b.value))
        self.high = known.then(self.value + combined(a.high - a.value, b.value - b.low))


def p_value(estimate: Estimate | Difference, no_effect: float) -> pl.Expr:
    """Two-sided; null where there is no interval."""
    freedom = estimate.games - 1
    t_squared = (estimate.value - no_effect) ** 2 / estimate.variance
    testable = estimate.reason.is_null() & (estimate.variance > 0)
    z = pl.when(testable).then(((freedom - 0.5) * (t_squared / freedom).log1p()).sqrt())
    return z.map_elements(lambda each: 2 * _NORMAL.cdf(-each), return_dtype=pl.Float64)


def flag_discoveries(rows: pl.DataFrame, family: Sequence[str]) -> pl.DataFrame:
    """Benjamini and Hochberg's procedure on the column `p_value`, among the rows that agree in `family`."""
    p = pl.col("p_value")
    q = (p * p.count() / p.rank("max")).cum_min(reverse=True).clip(upper_bound=1)
    ranked = rows.with_row_index("row").sort("p_value").with_columns(q_value=q.over(family) if family else q)
    significant = (pl.col("q_value") <= FALSE_DISCOVERY_RATE).fill_null(False)
    return ranked.sort("row").drop("row").with_columns(significant=significant)


def _t_quantile(freedom: pl.Expr) -> pl.Expr:
    """Student's t at 97.5%, by Mickey's approximation: at most 0.3% too wide from 9 degrees of freedom."""
    return (freedom * ((_Z**2 / (freedom - 0.5)).exp() - 1)).sqrt()
