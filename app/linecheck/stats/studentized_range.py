"""Tukey's allowance for comparing all pairs of means. SciPy's takes thousands of times as long for each value."""

import numpy as np
from scipy import special

from linecheck.arrays import Floats

# Both integrands are smooth and die away at their ends, where evenly spaced sums converge very fast.
PLACES = np.linspace(-7.5, 7.5, 61)
# The range's tail is tabulated this far, beyond which it is below 1e-90.
WIDTHS = np.linspace(0, 30, 3001)
# The estimated SD is integrated over these many points, between the quantiles that leave this much in each tail.
SD_POINTS, SD_TAIL = 400, 1e-16
# With more df than this the SD is as good as known.
MOST_DF = 1e7


def tukey_p(t: Floats, means: int, df: Floats) -> Floats:
    """Returns the chance that some pair among this many equal means has a t statistic beyond each of these."""
    df = np.minimum(df, MOST_DF)[:, None]
    unadjusted = 2 * special.stdtr(df[:, 0], -np.abs(t))
    ends = np.log(np.hstack([special.gammaincinv(df / 2, SD_TAIL), special.gammainccinv(df / 2, SD_TAIL)]) * 2 / df)
    log_variances = np.linspace(ends[:, 0], ends[:, 1], SD_POINTS, axis=1)
    density = np.exp(df / 2 * (log_variances - np.expm1(log_variances)))
    widths = np.abs(t)[:, None] * np.sqrt(2 * np.exp(log_variances))
    beyond = np.exp(np.interp(widths, WIDTHS, np.log(_range_tail(means))))
    # Far in the tail, where the sums lose their accuracy, Bonferroni's bound takes over.
    most = np.minimum(unadjusted * means * (means - 1) / 2, 1)
    return np.clip(np.vecdot(density, beyond) / density.sum(axis=1), unadjusted, most)


def _range_tail(means: int) -> Floats:
    """Returns the chance that the range of this many standard normal values exceeds each of `WIDTHS`."""
    # Given a wide range, the largest value lies near half of it.
    largest = PLACES + WIDTHS[:, None] / 2
    below = special.ndtr(largest)
    far_below = np.minimum(special.ndtr(largest - WIDTHS[:, None]) / below, 1 - 1e-16)
    any_far_below = -np.expm1((means - 1) * np.log1p(-far_below))
    density = means * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * below ** (means - 1)
    return np.asarray(np.vecdot(density, any_far_below) * (PLACES[1] - PLACES[0]))
