"""The leaders of a noisy ranking are partly lucky. This draws each figure toward the typical one, by its noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MIN_VALUES = 8  # fewer do not tell what is typical
_GRID = 400
_Z = 1.96


class Shrunk(NamedTuple):
    value: float
    low: float
    high: float
    stands_out: bool  # the interval of its distance from the typical value leaves out zero


class Shrinkage(NamedTuple):
    typical: float
    noise_share: float  # of the variance between the measured values
    values: list[Shrunk]


def shrink(values: Sequence[float], errors: Sequence[float]) -> Shrinkage:
    """The normal hierarchical model, with flat priors on the true values' mean and spread. Sums over the spread."""
    measured, noise = np.array(values), np.array(errors) ** 2
    widest = 4 * np.sqrt(measured.var() + noise.mean())
    spread = ((np.arange(_GRID) + 0.5) * widest / _GRID)[:, None] ** 2  # a row for each true variance
    precision = 1 / (spread + noise)
    mean_variance = 1 / precision.sum(axis=1, keepdims=True)
    mean = (precision * measured).sum(axis=1, keepdims=True) * mean_variance
    fit = (np.log(precision) - precision * (measured - mean) ** 2).sum(axis=1, keepdims=True) + np.log(mean_variance)
    weight = np.exp((fit - fit.max()) / 2)
    weight /= weight.sum()
    kept = spread * precision
    above = kept * (measured - mean)
    value, distance = ((weight * each).sum(axis=0) for each in (mean + above, above))
    variance = kept * noise + (1 - kept) ** 2 * mean_variance + (mean + above - value) ** 2
    of_distance = kept * noise + kept**2 * mean_variance + (above - distance) ** 2
    half, distance_half = (_Z * np.sqrt((weight * each).sum(axis=0)) for each in (variance, of_distance))
    columns = (each.tolist() for each in (value, value - half, value + half, abs(distance) > distance_half))
    noise_share = float((weight * noise.mean() / (noise.mean() + spread)).sum())
    return Shrinkage(float((weight * mean).sum()), noise_share, [Shrunk(*row) for row in zip(*columns, strict=True)])
