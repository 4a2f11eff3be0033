"""Tests of correlation between neighbouring rows."""

import math

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.stats.chunks import Sums, row_chunks, summed_over
from linecheck.stats.gram import gram
from linecheck.stats.outcome import CannotRun, Outcome, chi_square_test, z_test

EXACT_BELOW = 100


def durbin_watson(q: Floats, e: Floats) -> Outcome:
    """Against positive autocorrelation: exact for small n, else normal with the exact mean and variance."""
    n, p = q.shape
    if n - p < 2:
        raise CannotRun("it needs 2 residual degrees of freedom")
    steps = e[1:] - e[:-1]
    statistic = float(steps @ steps / (e @ e))
    if n < EXACT_BELOW:
        differenced = np.diff(np.eye(n) - q @ q.T, axis=0)
        eigenvalues = np.linalg.eigvalsh(differenced.T @ differenced)[p:]
        return Outcome(statistic, _probability_below_zero(eigenvalues - statistic))

    def moments_on(rows: slice) -> Sums:
        """With A the differencing matrix: q'Aq, and the sum of squares of Aq."""
        slopes = np.diff(q[rows.start : rows.stop + 2], axis=0)
        bends = slopes[1:] - slopes[:-1]
        slopes = slopes[: rows.stop - rows.start]
        return gram(slopes.T), np.einsum("ij,ij->", bends, bends)

    first, second = summed_over(row_chunks(n - 1, p), moments_on)
    second += np.sum((q[1] - q[0]) ** 2) + np.sum((q[-1] - q[-2]) ** 2)
    trace = 2 * (n - 1) - np.trace(first)
    mean = trace / (n - p)
    variance = 2 * (2 * (3 * n - 4) - 2 * second + np.sum(first**2) - trace * mean) / ((n - p) * (n - p + 2))
    return Outcome(statistic, float(special.ndtr((statistic - mean) / math.sqrt(max(variance, 1e-300)))))


def breusch_godfrey(q: Floats, e: Floats) -> Outcome:
    lagged = e[:-1]
    overlap = lagged @ q[1:]
    fresh = lagged @ lagged - overlap @ overlap
    if fresh < 1e-12:
        raise CannotRun("the lagged residuals are a combination of the predictors")
    return chi_square_test(len(e) * float((lagged @ e[1:]) ** 2 / fresh / (e @ e)), 1)


def ljung_box(e: Floats) -> Outcome:
    n = len(e)
    if not (lags := min(10, n // 5)):
        raise CannotRun("it needs at least 5 rows")
    centred = e - e.mean()
    total = sum((centred[lag:] @ centred[:-lag]) ** 2 / (n - lag) for lag in range(1, lags + 1))
    return chi_square_test(n * (n + 2) * total / max(centred @ centred, 1e-100) ** 2, lags)


def runs(e: Floats) -> Outcome:
    positive = e > 0
    n, above = len(e), int(positive.sum())
    mixed = 2 * above * (n - above)
    if mixed <= n:
        raise CannotRun("it needs several residuals of each sign")
    count = 1 + np.count_nonzero(positive[1:] != positive[:-1])
    return z_test((count - 1 - mixed / n) / math.sqrt(mixed * (mixed - n) / (n * n * (n - 1))))


def _probability_below_zero(weights: Floats) -> float:
    """P(Σ weight · χ²₁ < 0), by inverting the moment generating function.

    The contour passes through the saddlepoint rather than along Imhof's, so tiny p-values keep their digits.
    """
    if weights.min() > -1e-12 or weights.max() < 1e-12:
        return float(weights.max() < 1e-12)
    trials = special.expit(np.linspace(-7, 6, 27)) / (2 * weights.min())
    saddle = trials[np.argmin(-0.5 * np.log1p(-2 * trials[:, None] * weights).sum(axis=1) - np.log(-trials))]
    tilted = weights / (1 - 2 * saddle * weights)
    width, step = 1 / math.sqrt(2 * tilted @ tilted + saddle**-2), 0.125
    nodes = np.arange(step / 2, 5 + 40 / len(weights), step)
    heights = width * np.sinh(nodes)
    ratios = 2 * heights[:, None] * tilted
    log_size = -0.5 * np.log1p(-2 * saddle * weights).sum() - 0.25 * np.log1p(ratios**2).sum(axis=1)
    integrand = np.exp(log_size + 0.5j * np.arctan(ratios).sum(axis=1)) / -(saddle + 1j * heights)
    return float(np.clip(integrand.real @ np.cosh(nodes) * width * step / math.pi, 0, 1))
