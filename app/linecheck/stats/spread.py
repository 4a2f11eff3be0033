"""The textbook tests of equal variance."""

import math

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats, Ints
from linecheck.stats.groups import SortedGroups, anova_of_sums
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import CannotRun, Outcome, chi_square_test, f_test, t_test

NEWTON_STEPS = 5

WHITE_MAX_CELLS = 70_000_000
WHITE_MAX_COLUMNS = 600


def breusch_pagan(regressors: Floats, e: Floats) -> Outcome:
    """Koenker's version. `regressors` is an orthonormal basis."""
    excess = e * e - e @ e / len(e)
    if regressors.shape[1] < 2:
        raise CannotRun("it needs at least two coefficients")
    if excess @ excess < 1e-18:
        raise CannotRun("the residuals are all the same size")
    explained = excess @ regressors
    return chi_square_test(len(e) * float(explained @ explained / (excess @ excess)), regressors.shape[1] - 1)


def white(regressors: Floats, e: Floats) -> Outcome:
    n = len(e)
    basis = orthonormal(np.column_stack([np.full(n, n**-0.5), regressors]))
    first, second = np.triu_indices(basis.shape[1])
    if len(first) > WHITE_MAX_COLUMNS or len(first) * n > WHITE_MAX_CELLS:
        raise CannotRun(f"the model has too many squares and products ({len(first):,})")
    products = np.empty((len(first), n))
    for row, i, j in zip(products, first, second, strict=True):
        np.multiply(basis[:, i], basis[:, j], out=row)
    expanded = orthonormal(products.T)
    if expanded.shape[1] >= n:
        raise CannotRun("there are as many squares and products as rows")
    return breusch_pagan(expanded, e)


def score_test(fitted: Floats, e: Floats) -> Outcome:
    """Cook and Weisberg's, against the fitted values."""
    centred = fitted - fitted.mean()
    return chi_square_test((centred @ (e * e) / (e @ e / len(e))) ** 2 / (centred @ centred) / 2, 1)


def variance_ratio(e: Floats, is_low: Bools) -> Outcome:
    low, high = e.compress(is_low), e.compress(~is_low)
    if min(len(low), len(high)) < 2:
        raise CannotRun("it needs 2 rows on each side of the split")
    low, high, df = low - low.sum() / len(low), high - high.sum() / len(high), (len(low) - 1, len(high) - 1)
    if high @ high < 1e-18:
        raise CannotRun("the residuals above the split are all the same")
    ratio = float(low @ low / df[0] / (high @ high / df[1]))
    return Outcome(ratio, float(2 * min(special.fdtr(*df, ratio), special.fdtrc(*df, ratio))), df)


def levene(residuals: SortedGroups) -> Outcome:
    """Brown and Forsythe's version, about the medians."""
    sizes = residuals.partition.sizes
    if len(sizes) < 2 or sizes.max() < 3:
        raise CannotRun("it needs two groups, one with at least 3 rows")
    distances = np.abs(residuals.values - np.repeat(residuals.quantile(0.5), sizes))
    distances -= distances.sum() / len(distances)
    return anova_of_sums(sizes, np.add.reduceat(distances, residuals.partition.starts), float(distances @ distances))


def goldfeld_quandt(q: Floats, e: Floats, order: Ints) -> Outcome:
    """Fits each half of `order` apart, against a larger variance in the second."""
    parts = []
    for rows in (order[len(e) // 2 :], order[: len(e) // 2]):
        if len(rows) <= q.shape[1]:
            raise CannotRun("each half needs more rows than coefficients")
        basis = orthonormal(q[rows])
        left = e[rows] - basis @ (e[rows] @ basis)
        parts += [float(left @ left), len(rows) - q.shape[1]]
    return f_test(*parts)


def log_linear_trend(sizes: Floats, along: Floats, inflation: float) -> Outcome:
    """Tests whether the log of the mean of `sizes`, which are absolute residuals, changes along a variable.

    It is a quasi-likelihood ratio. A straight line's t test loses power when the trend is steep, because the trend
    itself then inflates the variance of the sizes. `inflation` allows for correlation between them.
    """
    n, centred, slope = len(sizes), along - along.sum() / len(along), 0.0
    left, least_information = sizes / sizes.mean(), centred @ centred / 2
    for _ in range(NEWTON_STEPS):
        slope += left @ centred / max(left @ centred**2, least_information)
        left = sizes * np.exp(-slope * centred)
        left /= (level := left.sum() / n)
    dispersion = max(float((left - 1) @ (left - 1)) / (n - 2), 1e-12) * inflation
    ratio = max(2 * n * math.log(sizes.mean() / level), 0) / dispersion
    return t_test(math.copysign(math.sqrt(ratio), slope), n - 2)


def log_scale_gain(counts: Ints, sums: Floats) -> float:
    """Returns how many times further apart the groups' mean sizes lie by their ratios than by their differences.

    It is a gamma deviance over Pearson's statistic. A group with a tenth of the usual spread hardly differs from one
    with none, so an F test sees little in it. Each group is lent two average rows, or a few ties would decide.
    """
    ratios = (sums / (sums.sum() / counts.sum() or 1) + 2) / (counts + 2)
    weights = (counts + 2) ** 2 / counts
    return float(2 * weights @ (ratios - 1 - np.log(ratios)) / (weights @ (ratios - 1) ** 2 + 1e-300))
