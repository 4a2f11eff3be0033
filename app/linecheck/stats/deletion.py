"""Leaving out a few rows, without refitting."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats, Ints

CHUNK_CELLS = 2_000_000


@dataclass(frozen=True)
class Deletion:
    """Rows left out one after another. Stops before a row without which some coefficient could not be estimated."""

    rows: Ints
    q: Floats
    factor: Floats
    """The lower Cholesky factor of I − H on these rows."""
    scores: Floats
    """Signed roots of the fall in the residual sum of squares as each row goes."""

    @classmethod
    def of(cls, q: Floats, e: Floats, rows: Ints, further_hat: Floats | float = 0.0) -> "Deletion":
        """`further_hat` is the hat matrix, on these rows, of whatever is fitted beside `q`."""
        own = q[rows]
        left = -own @ own.T
        left -= further_hat
        left.flat[:: len(rows) + 1] += 1
        factor, failed = lapack.dpotrf(left.T, lower=True, overwrite_a=True)
        is_lost = factor.diagonal()[: failed - 1 if failed else None] < 1e-5
        count = int(is_lost.argmax()) if is_lost.any() else len(is_lost)
        factor = factor[:count, :count]
        scores = lapack.dtrtrs(factor, e[rows[:count]], lower=True)[0] if count else np.zeros(0)
        return cls(rows[:count], own[:count], factor, scores)

    def first(self, count: int) -> "Deletion":
        return Deletion(self.rows[:count], self.q[:count], self.factor[:count, :count], self.scores[:count])

    @property
    def misses(self) -> Floats:
        """Each row's distance from the fit made without any of them."""
        return lapack.dtrtrs(self.factor, self.scores, lower=True, trans=1)[0] if len(self.rows) else self.scores

    @property
    def standardized_misses(self) -> Floats:
        """On the scale of a residual, whatever the row's leverage."""
        inverse = lapack.dtrtri(self.factor, lower=True)[0] if len(self.rows) else self.factor
        return self.misses / np.sqrt(np.einsum("ij,ij->j", inverse, inverse))

    @property
    def pull(self) -> Floats:
        """How much the rows add to q'y, beyond the fit made without them."""
        return self.misses @ self.q


def precision_among(rows: Ints, n: int, solve: Callable[[Floats], Floats]) -> Floats:
    """These rows' block of the inverse of a covariance of n rows. `solve` multiplies by it along the last axis."""
    precision = np.empty((len(rows), len(rows)))
    for chunk in np.array_split(np.arange(len(rows)), 1 + min(len(rows) * n // CHUNK_CELLS, len(rows) - 1)):
        indicators = np.zeros((len(chunk), n))
        indicators[np.arange(len(chunk)), rows[chunk]] = 1
        precision[chunk] = solve(indicators)[:, rows]
    return precision


def largest(values: Floats, count: int) -> Ints:
    """Positions of the largest values, largest first. NaN comes last."""
    rising = -values
    if len(values) <= max(count, 256):
        return rising.argsort()[:count]
    # Partitioning the values is several times faster than partitioning their positions, above all where many tie.
    top = np.flatnonzero(~(rising > np.partition(rising, count)[count]))
    return top[rising[top].argsort(kind="stable")[:count]]
