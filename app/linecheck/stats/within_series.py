"""The correlation in time of errors whose series each had their mean taken out."""

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.autoregressive import MAX_CORRELATION

CORRELATIONS = np.linspace(-MAX_CORRELATION, MAX_CORRELATION, 99)


def correlation_before_demeaning(excess: float, lengths: Ints) -> float:
    """Return the AR(1) coefficient that would raise the residuals' lag 1 ratio this far above its null mean.

    Demeaning T rows makes independent errors correlate by -1/(T - 1), and hides more the more persistent they are
    (Nickell 1981): in series of 5, a true 0.8 shows as 0.15. `lengths` has the number of rows in each series.
    """
    sizes, counts = np.unique(lengths[lengths > 1], return_counts=True)
    ratios = _expected_ratios(np.append(0, CORRELATIONS), sizes, counts)
    return float(np.interp(excess, ratios[1:] - ratios[0], CORRELATIONS))


def _expected_ratios(correlations: Floats, sizes: Ints, counts: Ints) -> Floats:
    """Return the expected sum of neighbours' products over that of squares, for each correlation."""
    rho = correlations[:, None]
    with_first = (1 - rho**sizes) / (1 - rho)
    total_variance = (sizes * (1 + rho) - 2 * rho * with_first) / (1 - rho)
    products = (sizes - 1) * (rho + total_variance / sizes**2) - 2 * (total_variance - with_first) / sizes
    return products @ counts / ((sizes - total_variance / sizes) @ counts)


def products_with_later_errors(rho: float, lengths: Ints) -> float:
    """Return minus the expected sum of products of a demeaned AR(1) series' lag with its shocks, of variance 1."""
    lengths = lengths[lengths > 0]
    return float(np.sum(1 - (1 - rho**lengths) / (lengths * (1 - rho))) / (1 - rho))
