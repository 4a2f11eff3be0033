"""Correlation in time among residuals whose levels were absorbed, which alone makes neighbours unlike."""

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.models.solver import Solver
from linecheck.stats.autoregressive import MAX_CORRELATION, LagCorrelation
from linecheck.stats.quadratic_forms import likeness
from linecheck.stats.within_series import correlation_before_demeaning

# The series' own scatter shows how uncertain the correlation is, even if some are much noisier than others. From the
# first count of series it can raise the variance that normal errors would give, and from the second it is enough alone.
SEVERAL_SERIES, MANY_SERIES = 10, 1000
ROUNDING = 1e-20


def pull_of_demeaning(lengths: Ints, lags: list[int]) -> Floats:
    """Returns the expected sum of products at each lag, for independent errors of variance 1 in these series."""
    sizes, counts = np.unique(lengths[lengths > 0], return_counts=True)
    return -np.maximum(1 - np.array(lags)[:, None] / sizes, 0) @ counts


def autocorrelation(solver: Solver, lag: int, lengths: Ints | None) -> LagCorrelation:
    """`lengths` are those of the series, if each has its own level."""
    rows, residuals = np.arange(solver.n), solver.residuals
    earlier, later = (rows[side] for side in solver.series.pairs(lag))
    units, products = solver.series.clusters, residuals[earlier] * residuals[later] / solver.rss
    observed, series, variance = float(products.sum()), 0 if units is None else int(units.max()) + 1, 0.0
    if units is not None and series >= SEVERAL_SERIES:
        shares = np.bincount(units, residuals**2) / solver.rss
        departures = np.bincount(units[later], products, series) - observed * shares
        variance = float(departures @ departures)
    if series >= MANY_SERIES and variance > ROUNDING:
        expected = -sum(float((block[earlier] * block[later]).sum()) for block in solver.basis_blocks) / solver.df
    else:
        links = sparse.csr_array((np.ones(len(later)), (later, earlier)), shape=(solver.n, solver.n))
        if_normal = likeness(residuals, links, solver.basis_blocks)
        expected, variance = if_normal.expected, max(variance, if_normal.variance)
    excess = observed - expected
    if lengths is not None and lag == 1:
        rho = correlation_before_demeaning(excess, lengths)
    else:
        rho = float(np.clip(excess * solver.n / len(later), -MAX_CORRELATION, MAX_CORRELATION))
    return LagCorrelation(float(solver.lag_correlations([lag])[0][0]), rho, excess / variance**0.5)
