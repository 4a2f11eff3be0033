"""Covariances for rows in time order."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.stats.gram import weighted_gram
from linecheck.stats.sandwich import Covariance, bell_mccaffrey_df, row_variances

MAX_CORRELATION = 0.98


class LagCorrelation(NamedTuple):
    observed: float
    """As a plot of the autocorrelations shows it."""
    rho: float
    """Corrected for the pull of the fit."""
    z: float
    """Standard normal if the errors are independent."""


def newey_west(q: Floats, e: Floats) -> Covariance:
    n, p = q.shape
    lags = min(math.floor(4 * (n / 100) ** (2 / 9)), n - 1)
    # Bartlett's weights are the overlap of moving windows, so one product covers every lag.
    totals = np.cumsum(np.pad(q * e[:, None], ((lags + 1, lags), (0, 0))), axis=0)
    windows = totals[lags + 1 :] - totals[: -lags - 1]
    return Covariance.with_df(windows.T @ windows / (lags + 1), n - p)


def unbiased_correlation(observed: float, smoothness: float, n: int, p: int) -> float:
    """Undoes the pull of fitting on the residuals' lag correlation, to order 1/n.

    `smoothness` is the sum of that same correlation over the columns of q.
    """
    return min(max(float(observed + smoothness / n) / max(1 - (p + 2) / n, 0.5), -MAX_CORRELATION), MAX_CORRELATION)


def autoregressive_hac(q: Floats, e: Floats, leverage: Floats, period: int | None) -> Covariance:
    """Models the errors as an autoregression whose shocks may differ in variance (den Haan and Levin 1997).

    Kernel estimators such as Newey-West undercover when a trend soaks up the slow part of the residuals. Here the
    first lag and any seasonal one are corrected for that, further lags are chosen by AIC, and the df carry the
    uncertainty of them all.
    """
    n, p = q.shape
    shocks, first = _without_lag(q, e, 1)
    rhos = {1: first}
    if season := _season(shocks, period):
        shocks, rhos[season] = _without_lag(q, shocks, season)
    further = _autoregression(shocks, min(12, n // 5))
    shocks = np.convolve(shocks, further)[:n]
    reach = _carried_back(q, np.convolve(further, [1, -first]), 1)
    if season:
        reach = _carried_back(reach, np.array([1, -rhos[season]]), season)
    # How each variance changes with each estimated coefficient, times that coefficient's SD.
    changes = [reach[:-1].T @ reach[1:] * math.sqrt(len(further) - 1)]
    changes += [
        reach[:-lag].T @ _carried_back(reach, np.array([1, -rho]), lag)[lag:] * math.sqrt(1 - rho**2)
        for lag, rho in rhos.items()
    ]
    gram = reach.T @ reach
    for lag, rho in rhos.items():
        reach[:lag] /= math.sqrt(1 - rho**2)

    def df(contrasts: Floats) -> Floats:
        total, *by_each = (np.einsum("ij,ij->i", contrasts @ m, contrasts) for m in (gram, *changes))
        uncertainty = sum((change / total) ** 2 for change in by_each)
        return np.maximum(1 / (1 / bell_mccaffrey_df(q, leverage, contrasts) + 2 * uncertainty / n), 2)

    return Covariance(weighted_gram(reach, row_variances(shocks, leverage, 1, n - p)), df)


def _carried_back(columns: Floats, polynomial: Floats, lag: int) -> Floats:
    """How much each shock moves each column's product with the errors. The polynomial's powers are `lag` rows apart."""
    n, p = columns.shape
    cycles = -(-n // lag)
    padded = np.zeros((p, cycles * lag))
    padded[:, :n] = columns.T
    # Each place in the cycle is a series of its own.
    series = padded.reshape(p, cycles, lag).mT.reshape(p * lag, cycles)
    bands = np.tile(polynomial, (cycles, 1)).T
    solved = lapack.dtbtrs(bands, series.T, uplo="L", trans="T", diag="U", overwrite_b=True)[0]
    return solved.T.reshape(p, lag, cycles).mT.reshape(p, -1)[:, :n].T


def _without_lag(q: Floats, e: Floats, lag: int) -> tuple[Floats, float]:
    n, p = q.shape
    observed, smoothness = float(e[lag:] @ e[:-lag] / (e @ e)), np.einsum("ij,ij->", q[lag:], q[:-lag])
    rho = unbiased_correlation(observed * n / (n - lag), smoothness, n, p)
    return np.append(e[:lag] * math.sqrt(1 - rho**2), e[lag:] - rho * e[:-lag]), rho


def _season(shocks: Floats, period: int | None) -> int | None:
    """The lag with the clearest correlation, if any is clear. A known period needs less evidence."""
    n = len(shocks)
    bars = dict.fromkeys(range(3, min(24, n // 4) + 1), 3.0) | ({period: 1.5} if period and period <= n // 3 else {})
    excess = {lag: shocks[lag:] @ shocks[:-lag] / (shocks @ shocks) * math.sqrt(n) - bar for lag, bar in bars.items()}
    return max((lag for lag in excess if excess[lag] > 0), key=excess.__getitem__, default=None)


def _autoregression(x: Floats, most: int) -> Floats:
    """The filter (1, −φ₁, …) of the Yule-Walker autoregression with the lowest AIC."""
    n = len(x)
    covariances = np.array([x[lag:] @ x[: n - lag] for lag in range(most + 1)])
    covariances[0] *= 1 + 1e-9
    log_variances = 2 * np.log(np.diagonal(np.linalg.cholesky(linalg.toeplitz(covariances))))
    order = int(np.argmin(n * log_variances + 2 * np.arange(most + 1)))
    return np.append(1, -linalg.solve_toeplitz(covariances[:order], covariances[1 : order + 1]) if order else [])
