"""Intervals and p-values for any estimates that are linear in a model's coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.stats.sandwich import Covariance


@dataclass(frozen=True)
class Intervals:
    standard_errors: Floats
    df: Floats
    p_values: Floats
    low: Floats
    high: Floats


def t_intervals(estimates: Floats, contrasts: Floats, covariance: Covariance, confidence: float) -> Intervals:
    """`contrasts` has a row for each estimate: its direction in the working model's basis."""
    errors, df = covariance.standard_errors(contrasts), covariance.df(contrasts)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * special.stdtr(df, -np.abs(estimates / errors))
    margin = special.stdtrit(df, (1 + confidence) / 2) * errors
    return Intervals(errors, df, p_values, estimates - margin, estimates + margin)
