"""Covariances for rows in time order."""

import math

import numpy as np
from scipy import linalg

from app.arrays import Floats
from app.stats.sandwich import Covariance, bell_mccaffrey_df, row_variances, weighted_gram

MAX_CORRELATION = 0.98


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
    return float(np.clip((observed + smoothness / n) / max(1 - (p + 2) / n, 0.5), -MAX_CORRELATION, MAX_CORRELATION))


def autoregressive_hac(q: Floats, e: Floats, leverage: Floats, period: int | None) -> Covariance:
    """Models the errors as an autoregression whose shocks may differ in variance (den Haan and Levin 1997).

    Kernel estimators such as Newey-West undercover when a trend soaks up the slow part of the residuals. Here the
    first lag is corrected for that, further lags are chosen by AIC, and the df carry the uncertainty of both.
    """
    from scipy import signal  # Slow to import, and only ordered data need it.

    n, p = q.shape
    rho = unbiased_correlation(float(e[1:] @ e[:-1] / (e @ e)), np.einsum("ij,ij->", q[1:], q[:-1]), n, p)
    shocks = np.append(e[0] * math.sqrt(1 - rho**2), e[1:] - rho * e[:-1])
    further = _autoregression(shocks, min(max(12, (period or 0) + 1), n // 5, 60))
    shocks = signal.lfilter(further, 1, shocks)

    def carried_back(columns: Floats, polynomial: Floats) -> Floats:
        """How much each shock moves each column's product with the errors."""
        return signal.lfilter([1], polynomial, columns.T[:, ::-1])[:, ::-1].T

    first_lag = np.array([1, -rho])
    reach = carried_back(q, np.convolve(first_lag, further))
    slope = reach[:-1].T @ carried_back(reach, first_lag)[1:]
    gram, lagged = reach.T @ reach, reach[:-1].T @ reach[1:]
    reach[0] /= math.sqrt(1 - rho**2)

    def df(contrasts: Floats) -> Floats:
        total, by_rho, by_lag = (np.einsum("ij,ij->i", contrasts @ m, contrasts) for m in (gram, slope, lagged))
        uncertainty = (by_rho / total) ** 2 * (1 - rho**2) + (by_lag / total) ** 2 * (len(further) - 1)
        return np.maximum(1 / (1 / bell_mccaffrey_df(q, leverage, contrasts) + 2 * uncertainty / n), 2)

    return Covariance(weighted_gram(reach, row_variances(shocks, leverage, 1, n - p)), df)


def _autoregression(x: Floats, most: int) -> Floats:
    """The filter (1, −φ₁, …) of the Yule-Walker autoregression with the lowest AIC."""
    n = len(x)
    covariances = np.array([x[lag:] @ x[: n - lag] for lag in range(most + 1)])
    covariances[0] *= 1 + 1e-9
    log_variances = 2 * np.log(np.diagonal(np.linalg.cholesky(linalg.toeplitz(covariances))))
    order = int(np.argmin(n * log_variances + 2 * np.arange(most + 1)))
    return np.append(1, -linalg.solve_toeplitz(covariances[:order], covariances[1 : order + 1]) if order else [])
