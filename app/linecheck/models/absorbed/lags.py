"""Correlation in time among residuals whose levels were absorbed, which alone makes neighbours unlike."""

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.models.working import WorkingModel
from linecheck.stats.autoregressive import MAX_CORRELATION, LagCorrelation
from linecheck.stats.quadratic_forms import likeness
from linecheck.stats.within_series import correlation_before_demeaning

# From this many series, their own spread shows how uncertain the correlation is, even if some are much noisier.
MANY_SERIES = 10


def pull_of_demeaning(lengths: Ints, lags: list[int]) -> Floats:
    """Returns the expected sum of products at each lag, for independent errors of variance 1 in these series."""
    sizes, counts = np.unique(lengths[lengths > 0], return_counts=True)
    return -np.maximum(1 - np.array(lags)[:, None] / sizes, 0) @ counts


def autocorrelation(working: WorkingModel, lag: int, lengths: Ints | None) -> LagCorrelation:
    """`lengths` are those of the series, if each has its own level."""
    rows, residuals = np.arange(working.n), working.residuals
    earlier, later = (rows[side] for side in working.series.pairs(lag))
    links = sparse.csr_array((np.ones(len(later)), (later, earlier)), shape=(working.n, working.n))
    found = likeness(residuals, links, working.basis_blocks)
    excess, variance = found.observed - found.expected, found.variance
    if (units := working.series.clusters) is not None and (series := int(units.max()) + 1) >= MANY_SERIES:
        products = np.bincount(units[later], residuals[earlier] * residuals[later], series)
        departures = (products - found.observed * np.bincount(units, residuals**2)) / working.rss
        variance = max(variance, float(departures @ departures))
    if lengths is not None and lag == 1:
        rho = correlation_before_demeaning(excess, lengths)
    else:
        rho = float(np.clip(excess * working.n / len(later), -MAX_CORRELATION, MAX_CORRELATION))
    return LagCorrelation(float(working.lag_correlations([lag])[0][0]), rho, excess / variance**0.5)
