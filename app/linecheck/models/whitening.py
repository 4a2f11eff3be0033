"""Transforms that make dependent rows independent, as generalised least squares does."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.models.series import Series

# Above this, a variable is taken to vary only slowly in time.
SLOW = 0.8


@dataclass(frozen=True)
class Whitener:
    apply: Callable[[Floats], Floats]
    """Takes the dependence out of columns, along the last axis."""
    df_along: Callable[[Floats], float] = lambda _: math.inf
    """Says how many independent pieces of information the rows hold about a trend in these values."""
    matrix: Callable[[], sparse.csr_array] | None = None
    """Returns what `apply` multiplies by, where that is sparse."""


def for_autocorrelation(series: Series, lag: int, rho: float) -> Whitener:
    """Prais and Winsten's, at one lag."""
    (earlier, later), own = series.pairs(lag), np.full(series.n, math.sqrt(1 - rho**2))
    own[later] = 1

    def apply(columns: Floats) -> Floats:
        whitened = columns * own
        whitened[..., later] -= rho * columns[..., earlier]
        return whitened

    def df_along(values: Floats) -> float:
        centred = values - values.mean()
        is_slow = rho > 0 and centred[earlier] @ centred[later] > SLOW * (centred[later] @ centred[later])
        return max(series.n * (1 - rho) / (1 + rho), 6) if is_slow else math.inf

    def matrix() -> sparse.csr_array:
        rows = np.arange(series.n)
        links = sparse.csr_array((np.ones(len(rows[later])), (rows[later], rows[earlier])), shape=(series.n, series.n))
        return sparse.diags_array(own, format="csr") - rho * links

    return Whitener(apply, df_along, matrix)


def for_clusters(codes: Ints, root_weights: Floats | None, variance_ratio: float) -> Whitener:
    """Subtracts as much of each cluster's mean as a random intercept would take."""
    roots = np.ones(len(codes)) if root_weights is None else root_weights
    counts, sizes = np.bincount(codes), np.bincount(codes, roots**2)
    taken = (1 - (1 + sizes * min(variance_ratio, 1e6)) ** -0.5) / np.where(counts, sizes, 1)

    def apply(columns: Floats) -> Floats:
        flat = columns.reshape(-1, len(codes))
        means = np.array([np.bincount(codes, column * roots) for column in flat]) * taken
        return (flat - means[:, codes] * roots).reshape(columns.shape)

    return Whitener(apply)
