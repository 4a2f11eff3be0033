"""The mean prediction along a number, with a band."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.variables import Variable
from linecheck.stats.sandwich import Covariance

# Beyond this many rows a curve is averaged over an evenly spread sample of them.
MOST_ROWS = 500


@dataclass(frozen=True)
class Curve:
    x: Floats
    y: Floats
    low: Floats
    high: Floats


def curve_along(
    averages: Averages, variable: Variable, grid: Numeric, covariance: Covariance, confidence: float
) -> Curve | None:
    """Leaves out the places where the model has no value, and returns None if that leaves no line."""
    means = _means(averages, variable, grid)
    known = np.flatnonzero(means.is_known & means.directions.any(axis=1))
    if len(known) < 2:
        return None
    x, y, directions = grid.values[known], means.values[known], means.directions[known]
    # Each df takes a pass over the rows, so they are found at the ends and the middle only.
    few = [0, len(x) // 2, -1]
    quantiles = special.stdtrit(covariance.df(directions[few]), (1 + confidence) / 2)
    margins = np.nan_to_num(np.interp(x, x[few], quantiles) * covariance.standard_errors(directions))
    low, high = averages.scale.bounds(y, margins)
    is_drawn = np.isfinite(low) & np.isfinite(high)
    return Curve(x[is_drawn], y[is_drawn], low[is_drawn], high[is_drawn]) if is_drawn.sum() > 1 else None


def _means(averages: Averages, variable: Variable, grid: Numeric) -> Estimates:
    n = len(averages.positions)
    if n <= MOST_ROWS or (averages.scale.is_linear and averages.terms(variable).stand_alone):
        return averages.means(variable, grid)
    return averages.sample(variable, grid.take(np.array([grid.size // 2])), MOST_ROWS).means(variable, grid)
