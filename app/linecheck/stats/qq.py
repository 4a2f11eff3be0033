"""What a normal Q-Q plot should look like."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from linecheck.arrays import Floats

BAND_RANKS = 20


def theoretical_quantiles(ranks: np.ndarray, n: int) -> Floats:
    """R's `qnorm(ppoints(n))` at these 0-based ranks."""
    offset = 0.375 if n <= 10 else 0.5
    return special.ndtri((ranks + 1 - offset) / (n + 1 - 2 * offset))


@lru_cache(maxsize=256)
def simultaneous_band(n: int, confidence: float) -> tuple[Floats, Floats, Floats]:
    """x, low and high, within which all of n sorted standardized residuals lie with this probability.

    Each rank gets a beta interval, narrowed by what estimating the mean and SD removes from its variance. The level
    of each allows for the effective number of independent ranks, a formula fitted to simulations of 7 to 30,000 rows.
    """
    spaced = special.ndtr(np.linspace(theoretical_quantiles(np.array(0), n), 0, BAND_RANKS))
    lower = np.unique(np.clip(np.round(spaced * n - 0.5), 0, (n - 1) // 2))
    ranks = np.unique(np.append(lower, n - 1 - lower))
    growth = math.log(n) * math.log(math.log(max(n, 5)))
    tail = (1 - confidence ** (1 / max(8 * growth**2 / (growth + 3.5), 1))) / 2
    low, median, high = special.ndtri(special.betaincinv(ranks + 1, n - ranks, np.array([[tail], [0.5], [1 - tail]])))
    share = special.ndtr(median)
    variance = share * (1 - share) * 2 * math.pi * np.exp(median**2)
    narrowing = np.sqrt(np.maximum(1 - (1 + median**2 / 2) / variance, 0.05))
    centre = median * math.sqrt(n / (n - 1.5))
    return theoretical_quantiles(ranks, n), centre + (low - median) * narrowing, centre + (high - median) * narrowing
