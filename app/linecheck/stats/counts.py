"""Score tests of what a family claims about counts: how much they vary, and how many of them are zero."""

import math
from dataclasses import dataclass

from scipy import special

from linecheck.arrays import Floats
from linecheck.stats.outcome import CannotRun, Outcome


@dataclass(frozen=True)
class DispersionTest:
    test: Outcome
    ratio: float
    """The variance seen, over the variance that the family allows."""
    standard_error: float
    """Of the ratio, if the family is right."""


def dispersion_test(pearson: Floats, leverage: Floats, skewness: Floats, inverse_trials: Floats) -> DispersionTest:
    """Whether Poisson or binomial rows vary as their means say they must. For a Poisson, `inverse_trials` are 0.

    Squared Pearson residuals are first freed of their correlation with the estimates (Farrington 1996), so that
    the test holds however small the counts are. Rows that expect almost nothing show almost nothing, and count for
    less. The null distribution is the gamma with the statistic's first three moments.
    """
    room, informative = 1 - leverage, 1 - inverse_trials
    excess = pearson * (pearson - skewness * room) - room
    weights = (informative > 0) / (1 + skewness * skewness)
    squares = 2 * weights * weights * informative * room
    variance = float(squares.sum())
    if variance < 1e-9:
        raise CannotRun("no row has enough trials, or a large enough mean, to show how much it varies")
    third = float(squares @ (weights * (4 - 8 * inverse_trials + 2 * skewness * skewness)))
    total, unit = float(weights @ excess), float(weights @ room)
    statistic = total / math.sqrt(variance)
    shape = 4 * variance**3 / max(third * third, 1e-4 * variance**3)
    at = max(shape + statistic * math.sqrt(shape), 0.0)
    # The gamma's lower end is too abrupt when small counts make it very skewed, so a normal tail takes over.
    lower = special.gammainc(shape, at) if statistic > -math.sqrt(shape) / 2 else special.ndtr(statistic)
    tail = special.gammaincc(shape, at) if statistic > 0 else lower
    return DispersionTest(Outcome(statistic, min(2 * float(tail), 1.0)), max(1 + total / unit, 0), variance**0.5 / unit)


def zeros_test(excess: float, variance: float) -> Outcome:
    """Whether this many more zeros than expected, or fewer, are beyond chance (van den Broek 1995)."""
    variance = max(variance, 1e-300)
    # Where few zeros are expected their number is skewed like a Poisson count, and a normal tail would be too thin.
    if excess > 0:
        tail = special.gammainc(excess + variance, variance)
    else:
        tail = special.ndtr((excess + 0.5) / math.sqrt(variance))
    return Outcome(excess / math.sqrt(max(variance, 1e-12)), min(2 * float(tail), 1.0))
