"""A symmetric, positive definite matrix with few entries, and the solving of its equations."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MAX_DENSE = 1_000  # rows, up to which the whole matrix is quicker than iterating
_MAX_ITERATIONS = 10_000


class Pattern:
    """Where a matrix has entries, which must be at least its diagonal. A place may be listed many times."""

    def __init__(self, size: int, rows: Indices, columns: Indices) -> None:
        places, self.entry_of = np.unique(rows * size + columns, return_inverse=True)
        self.size = size
        self.rows, self.columns = np.divmod(places, size)
        self.starts = np.searchsorted(self.rows, np.arange(size + 1))


class Matrix:
    def __init__(self, pattern: Pattern, values: Floats, tick: Callable[[], object]) -> None:
        """`values` are in the order that the pattern's places were listed in. `tick` may raise to stop long work."""
        self._pattern, self._tick = pattern, tick
        self._values = np.bincount(pattern.entry_of, values)
        self.diagonal = self._values[pattern.rows == pattern.columns]
        self.is_small = pattern.size <= MAX_DENSE

    @cached_property
    def _dense(self) -> Floats:
        dense = np.zeros((self._pattern.size, self._pattern.size))
        dense[self._pattern.rows, self._pattern.columns] = self._values
        return dense

    def _times(self, vectors: Floats) -> Floats:
        columns, starts = self._pattern.columns, self._pattern.starts
        if vectors.shape[1] == 1:
            return np.add.reduceat(self._values * vectors[columns, 0], starts[:-1])[:, None]
        # Row by row, since all the products at once would take the entries times the vectors in memory.
        product = np.empty_like(vectors)
        for row, own in enumerate(map(slice, starts[:-1].tolist(), starts[1:].tolist())):
            product[row] = self._values[own] @ vectors.take(columns[own], axis=0)
        return product

    def solve(self, right: Floats, tolerance: float = 1e-10) -> Floats:
        """For each column of `right`. A large matrix is solved by conjugate gradients, scaled by its diagonal."""
        if self.is_small:
            return np.linalg.solve(self._dense, right).astype(np.float64, copy=False)
        found, residual, diagonal = np.zeros_like(right), right.copy(), self.diagonal[:, None]
        direction = residual / diagonal
        error = _dots(residual, direction)
        enough = tolerance**2 * error
        for _ in range(_MAX_ITERATIONS):
            if (error <= enough).all():
                break
            self._tick()
            product = self._times(direction)
            length = _ratio(error, _dots(direction, product))
            found += length * direction
            residual -= length * product
            scaled = residual / diagonal
            last_error, error = error, _dots(residual, scaled)
            direction = scaled + _ratio(error, last_error) * direction
        return found


def _dots(a: Floats, b: Floats) -> Floats:
    dots: Floats = np.einsum("ij,ij->j", a, b)
    return dots


def _ratio(a: Floats, b: Floats) -> Floats:
    """0 for a column that is solved exactly."""
    ratio: Floats = np.divide(a, b, out=np.zeros_like(a), where=b > 0)
    return ratio
