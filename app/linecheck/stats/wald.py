"""Joint tests under a robust covariance."""

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.groups import group_order
from linecheck.stats.outcome import Outcome, chi_square_test, f_test
from linecheck.stats.sandwich import Covariance

MOST_DIRECTIONS = 8


def wald_test(
    basis: Floats, scores: Floats, covariance: Covariance, q: Floats, clusters: Ints | None
) -> Outcome | None:
    """Tests that `scores`, the estimates along the orthonormal rows of `basis`, are all zero.

    An estimated covariance is itself noisy, the more so the more rows `basis` has. Where its df say how noisy, the
    statistic is taken as Hotelling's T² (Tipton and Pustejovsky 2015). None when the data hold too little for that.
    """
    width, reach = basis.shape
    variances, rotation = np.linalg.eigh(basis @ covariance.meat[:reach, :reach] @ basis.T)
    if variances[0] <= 1e-10 * variances[-1] or np.isnan(covariance.standard_errors(basis)).any():
        return None
    statistic = float(np.sum((scores @ rotation) ** 2 / variances))
    sampled = (rotation.T @ basis)[:: -(-width // MOST_DIRECTIONS)]
    df = covariance.df(sampled)
    if np.isinf(df[0]):
        return chi_square_test(statistic, width)
    if width == 1 or not covariance.has_estimated_df:
        return f_test(statistic, width, df[0], df[0]) if df[0] >= 1 else None
    # The rough df of the whole set, corrected by how far the rough df of single directions are from their exact ones.
    correction = np.mean([_rough_df(influence[:, None], clusters) for influence in sampled @ q.T] / df)
    total = _rough_df((basis @ q.T).T, clusters) / correction
    return f_test(statistic, width, total, total - width + 1) if total >= width else None


def _rough_df(influence: Floats, clusters: Ints | None) -> float:
    """The Wishart df whose variance matches that of a sum of squared cluster totals, ignoring the fit."""
    width = influence.shape[1]
    sizes = np.einsum("ij,ij->i", influence, influence)
    if clusters is None:
        return width * (width + 1) / (2 * float(sizes @ sizes))
    order, counts = group_order(clusters), np.bincount(clusters)
    starts = np.cumsum(counts) - counts
    # Clusters of one size are stacked, as there may be many thousands.
    stacks = (influence[order[starts[counts == count, None] + np.arange(count)]] for count in np.unique(counts))
    grams = (rows @ rows.mT if rows.shape[1] < width else rows.mT @ rows for rows in stacks)
    return width * (width + 1) / float(np.sum(np.bincount(clusters, sizes) ** 2) + sum(np.vdot(g, g) for g in grams))
