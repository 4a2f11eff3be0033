"""Does a series return to a level, or wander without one?"""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats

# A random walk's rows × (1 − autocorrelation) stays below this 99 times in 100 (Fuller 1976).
WANDERING_BELOW = 20.0
MOST_LAGS = 4


@dataclass(frozen=True)
class EngleGranger:
    """The residuals return, and so the series are cointegrated, when `statistic` is below `critical`."""

    statistic: float
    critical: float


def engle_granger(q: Floats, e: Floats) -> EngleGranger | None:
    """At the 5% level. None when nothing in the model wanders, since no spurious relation can then arise."""
    if not (wandering := _wandering_directions(q)):
        return None
    # A close fit to MacKinnon's (2010) values with a trend, which is what a drift in a predictor amounts to.
    critical = -math.sqrt(9 + 2.65 * wandering) - (2.5 + 3 * wandering) / len(e)
    return EngleGranger(dickey_fuller(e), critical)


def dickey_fuller(series: Floats) -> float:
    """The augmented t statistic, with as many lagged changes as Schwarz's criterion asks for."""
    changes, most = np.diff(series), min(MOST_LAGS, len(series) // 20)
    n = len(changes) - most
    lagged = [changes[most - lag : len(changes) - lag] for lag in range(1, most + 1)]
    r = np.asarray(np.linalg.qr(np.column_stack([series[most:-1], *lagged, changes[most:]]), mode="r"))
    left = np.cumsum(r[::-1, -1] ** 2)[::-1][1:] + 1e-300
    width = 1 + int(np.argmin(n * np.log(left) + np.arange(most + 1) * math.log(n)))
    weights = np.linalg.pinv(r[:width, :width])[0]
    return float(weights @ r[:width, -1] / math.sqrt(weights @ weights * left[width - 1] / (n - width)))


def _wandering_directions(q: Floats) -> int:
    """How many independent combinations of the predictors barely change from one row to the next."""
    n, steps = len(q), np.diff(q, axis=0)
    one_minus_correlation = np.linalg.eigvalsh(steps.T @ steps) / 2
    is_constant = one_minus_correlation < 1e-3 / n**2
    return int(np.count_nonzero(~is_constant & (one_minus_correlation < min(WANDERING_BELOW / n, 0.5))))
