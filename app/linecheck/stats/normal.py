"""Tests of normality. Each takes values already sorted."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.stats.outcome import CannotRun, Outcome, chi_square_test

SHAPIRO_MAX_ROWS = 5000
# How far below the lowest value a lognormal may start, and the span in which an error lands, in SDs.
SHIFTS, ERROR_SPAN = np.array([0.25, 0.5, 1, 2]), 16
NORMAL_ENTROPY = (math.log(2 * math.pi) + 1) / 2


def normal_scores(n: int) -> Floats:
    """Blom's approximation to the expected normal order statistics."""
    lower = special.ndtri((np.arange(1, n // 2 + 1) - 0.375) / (n + 0.25))
    return np.concatenate([lower, np.zeros(n % 2), -lower[::-1]])


def standardise(values: Floats) -> Floats:
    """Mean 0 and sum of squares 1. The values are in units of the residual SD."""
    centred = values - values.sum() / len(values)
    length = math.sqrt(centred @ centred)
    if length < 1e-9:
        raise CannotRun("the residuals are all the same")
    return centred / length


def shapiro_wilk(ordered: Floats) -> Outcome:
    """Royston (1995), as in R. SciPy's costs ten times as much a call, and this runs for every subgroup."""
    n = len(ordered)
    if not 3 <= n <= SHAPIRO_MAX_ROWS:
        raise CannotRun(f"it is defined for 3 to {SHAPIRO_MAX_ROWS:,} rows")
    w = min(float(_shapiro_weights(n) @ standardise(ordered)) ** 2, 1 - 1e-16)
    if n == 3:
        return Outcome(w, max(6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3), 0.0))
    y = math.log(1 - w)
    if n <= 11:
        y = -math.log(max(_polynomial(n, -2.273, 0.459) - y, 1e-300))
        mean = _polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
        log_sd = _polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322)
    else:
        mean = _polynomial(math.log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
        log_sd = _polynomial(math.log(n), -0.4803, -0.082676, 0.0030302)
    return Outcome(w, float(special.ndtr((mean - y) / math.exp(log_sd))))


def anderson_darling(ordered: Floats) -> Outcome:
    """With Stephens' (1986) p-value for an estimated mean and variance."""
    n = len(ordered)
    if n < 8:
        raise CannotRun("it needs at least 8 rows")
    z = standardise(ordered) * math.sqrt(n - 1)
    tail = special.log_ndtr(-np.abs(z))
    body = np.log1p(-np.exp(tail))
    logs = np.where(z < 0, tail, body) + np.where(z < 0, body, tail)[::-1]
    statistic = float(-n - np.arange(1.0, 2 * n, 2) @ logs / n)
    a = statistic * (1 + 0.75 / n + 2.25 / n**2)
    if a < 0.2:
        p = 1 - math.exp(_polynomial(a, -13.436, 101.14, -223.73))
    elif a < 0.34:
        p = 1 - math.exp(_polynomial(a, -8.318, 42.796, -59.938))
    elif a < 0.6:
        p = math.exp(_polynomial(a, 0.9177, -4.279, -1.38))
    else:
        p = math.exp(_polynomial(a, 1.2937, -5.709, 0.0186)) if a < 10 else 3.7e-24
    return Outcome(statistic, p)


def skewness_and_kurtosis(values: Floats) -> tuple[float, float]:
    """Both 0 for a normal distribution."""
    z = standardise(values)
    squares = z * z
    return float(squares @ z) * math.sqrt(len(z)), float(squares @ squares) * len(z) - 3


def skew_over_outliers(values: Floats, suspects: Ints) -> float:
    """Returns the log of the odds that the suspects are the end of a right skew, not errors among normal values.

    The skew is a shifted lognormal. An error strikes one row in n, and lands anywhere within a wide span.
    """
    n, rest = len(values), np.delete(values, suspects)
    sd = float(rest.std()) or 1e-150
    as_errors = -len(rest) * math.log(sd) - len(suspects) * (math.log(n * ERROR_SPAN * sd) - NORMAL_ENTROPY)
    logs = np.log(values - values.min() + SHIFTS[:, None] * sd)
    return float(np.max(-n * np.log(logs.std(axis=1)) - logs.sum(axis=1))) - as_errors


def kurtosis_p(kurtosis: float, n: int) -> float:
    """Roughly, the chance that a normal sample has tails at least this heavy."""
    return float(special.ndtr(-(kurtosis + 6 / (n + 1)) / math.sqrt(24 / n)))


def jarque_bera(values: Floats) -> Outcome:
    skewness, kurtosis = skewness_and_kurtosis(values)
    return chi_square_test(len(values) * (skewness**2 / 6 + kurtosis**2 / 24), 2)


def quantile_gap(ordered: Floats) -> float:
    """The root mean square distance from the best normal Q-Q line, in SDs, less what chance alone gives."""
    n = len(ordered)
    scores = _shapiro_weights(n) if n <= SHAPIRO_MAX_ROWS else _unit_scores(n)
    return math.sqrt(max(1 - float(scores @ standardise(ordered)) ** 2 - 1 / n, 0.0))


@lru_cache(maxsize=4)
def _unit_scores(n: int) -> Floats:
    return standardise(normal_scores(n))


@lru_cache(maxsize=256)
def _shapiro_weights(n: int) -> Floats:
    scores = normal_scores(n)
    weights = scores / math.sqrt(scores @ scores)
    if n > 3:
        ends, root = 2 if n > 5 else 1, n**-0.5
        corrections = [
            _polynomial(root, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
            _polynomial(root, 0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
        ]
        outer = weights[-ends:] + corrections[-ends:]
        weights *= math.sqrt((1 - 2 * outer @ outer) / (1 - 2 * weights[-ends:] @ weights[-ends:]))
        weights[-ends:], weights[:ends] = outer, -outer[::-1]
    return weights


def _polynomial(x: float, *coefficients: float) -> float:
    total = 0.0
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total
