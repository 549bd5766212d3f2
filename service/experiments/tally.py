"""Differences between two ratios of sums, with the pair of games as the independent unit.

For each measure, each side of a pair gives three numbers: y, v and x. The side's value is (Σy − baseline · Σv) ÷ Σx.
A plain mean has v = 0 and x = 1. Card impact uses all three, as its baseline is known only at the end.
Sums and sums of products are all that is kept, so tallies add up and do not grow with the games.
"""

from math import ceil, exp, inf, sqrt
from statistics import NormalDist

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MIN_PAIRS = 10  # with fewer there is no interval
MIN_DIFFERING = 30  # a run stops no sooner than it would if this many pairs had differed
POWER = 0.8

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)


class Estimate(Struct, frozen=True):
    """A − B, with its 95% interval. None stands for what the games do not tell."""

    pairs: int  # those that bear on it
    differing: int
    a: float | None = None
    b: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    variance_ratio: float | None = None  # of two separate runs of this size, to these pairs
    error: float | None = None  # the standard error
    stopping_width: float = inf  # the half-width that a run's precision is held against
    step: float = 0.0  # what one pair that differs moves the difference by

    def pairs_to_find(self, difference: float, played: int) -> int | None:
        """How many pairs would show a true difference of this size four times in five."""
        if self.error is None:
            return None
        variance = max(self.error**2, difference * self.step)  # for there to be a difference, some pairs must differ
        return ceil(played * variance * ((_Z + _NORMAL.inv_cdf(POWER)) / difference) ** 2)


class Tally:
    def __init__(self, measures: int) -> None:
        self.played = self.stalled = 0
        self._sums: Floats = np.zeros((measures, 6))
        self._products: Floats = np.zeros((measures, 6, 6))
        self._bearing: Floats = np.zeros(measures)
        self._differing: Floats = np.zeros(measures)

    def add_pair(self, a: Floats, b: Floats) -> None:
        """Each side has a row of y, v and x for each measure."""
        both = np.hstack([a, b])
        self.played += 1
        self._sums += both
        self._products += both[:, :, None] * both[:, None, :]
        self._bearing += (a[:, 2] > 0) | (b[:, 2] > 0)
        self._differing += (a != b).any(axis=1)

    def add(self, other: "Tally") -> None:
        self.played += other.played
        self.stalled += other.stalled
        self._sums += other._sums
        self._products += other._products
        self._bearing += other._bearing
        self._differing += other._differing

    def estimate(self, measure: int, baselines: tuple[float, float] = (0, 0), *, in_wins: bool = True) -> Estimate:
        """A measure is `in_wins` if one game can change its Σy by about 1."""
        pairs, differing = int(self._bearing[measure]), int(self._differing[measure])
        sides = [_side(self._sums[measure, at : at + 3], baselines[at // 3]) for at in (0, 3)]
        (a, weights_a), (b, weights_b) = sides
        if a is None or b is None:
            return Estimate(pairs, differing, a, b)
        if pairs < MIN_PAIRS:
            return Estimate(pairs, differing, a, b, a - b)

        def variance(*weights: Floats) -> float:
            joined = np.concatenate(weights)
            return max(float(joined @ self._products[measure] @ joined), 0.0) * pairs / (pairs - 1)

        unpaired = variance(weights_a, np.zeros(3)) + variance(np.zeros(3), weights_b)
        paired = variance(weights_a, -weights_b) if differing else 0.0
        step = float(weights_a[0] + weights_b[0]) / 2
        if not in_wins:
            step = max(step, sqrt(unpaired / pairs))
        # Pairs that happen to agree do not prove that all do. So one that differs is imagined in each direction,
        # and the two fade away as real ones come to give the variance.
        error = sqrt(paired + 2 * max(step**2 - paired / MIN_DIFFERING, 0))
        freedom = pairs - 1  # Student's t, by Mickey's approximation
        half = error * sqrt(freedom * (exp(_Z**2 / (freedom - 0.5)) - 1))
        z = sqrt((freedom - 0.5) * float(np.log1p(((a - b) / error) ** 2 / freedom)))
        return Estimate(
            pairs,
            differing,
            a,
            b,
            a - b,
            a - b - half,
            a - b + half,
            2 * _NORMAL.cdf(-z),
            unpaired / paired if paired > 1e-9 * unpaired > 0 else None,
            error,
            max(half, _Z * sqrt(MIN_DIFFERING) * step),
            step,
        )


def _side(sums: Floats, baseline: float) -> tuple[float | None, Floats]:
    """A side's value, and how a game's y, v and x each move it."""
    y, v, x = map(float, sums)
    if x < 1e-9:
        return None, np.zeros(3)
    value = (y - baseline * v) / x
    return value, np.array([1, -baseline, -value]) / x


def discoveries(p_values: list[float | None], rate: float = 0.05) -> list[bool]:
    """Which of many tests count as significant, by Benjamini and Hochberg's procedure."""
    ranked = sorted(p for p in p_values if p is not None)
    highest = max((p for rank, p in enumerate(ranked, 1) if p <= rate * rank / len(ranked)), default=-1)
    return [p is not None and p <= highest for p in p_values]
