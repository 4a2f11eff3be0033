"""The slopes of design columns, by differences, since a formula may hold any expression."""

from collections.abc import Callable

import numpy as np

from linecheck.arrays import Bools, Floats

# In SDs of the predictor. Rounding and curvature then each cost less than a millionth of the slope.
STEP = 1e-4
# The slopes on the two sides of a value agree when they differ by less than this share.
AGREEMENT = 2e-3
# Where they disagree the step is cut this many times, and a side whose slope then grows this many times has none.
SHORTER_BY, RUNAWAY = 100, 5
# A rate of change of the mean is taken over a move of at most this much in any linear predictor.
LONGEST_MOVE = 1e-3


def step_for(x: Floats) -> float:
    """The second term keeps the step well above the rounding of values that lie far from zero."""
    return STEP * float(np.nanstd(x)) + 1e-12 * float(np.nanmax(np.abs(x))) or STEP


def derivatives(columns_at: Callable[[Floats], Floats], x: Floats, every_x: Floats) -> Floats:
    """Returns the slope of each column in each row, shape (n, k). `x` is part of `every_x`, or all of it.

    At a jump this is the slope beside it. Where a slope is infinite, as that of sqrt(x) is at zero, it is the change
    to the nearest other value of x.
    """
    centre, step = columns_at(x), step_for(every_x)

    def towards(moved: Floats) -> Floats:
        # A row may lack a value that its terms do not need, as in ifelse(late > 0, x, 0).
        return (columns_at(moved) - centre) / np.where(np.isnan(x), 1, moved - x)[:, None]

    right, left = towards(x + step), towards(x - step)
    slopes = (right + left) / 2
    if not (is_rough := _disagree(right, left)).any():
        return slopes
    # A log bends on the scale of x itself, which may be far below the SD.
    shorter = np.clip(STEP * np.abs(np.where(x == 0, np.inf, x)), 1e-300, step / SHORTER_BY)
    close = np.array([towards(x + shorter), towards(x - shorter)])
    runs_away = _disagree(*close) & (np.abs(close) > RUNAWAY * np.abs([right, left]))
    is_sound = np.isfinite(close) & ~runs_away
    slopes = np.where(is_rough, np.sum(close, axis=0, where=is_sound) / is_sound.sum(axis=0), slopes)
    if np.isnan(slopes).any():
        slopes = np.where(np.isnan(slopes), towards(_neighbours(x, every_x)), slopes)
    return slopes


def _disagree(right: Floats, left: Floats) -> Bools:
    """A typical slope sets the scale too, so that the two sides of a turning point agree."""
    sizes = np.abs(right)
    typical = np.mean(np.nan_to_num(sizes[:: len(sizes) // 1000 + 1], posinf=0), axis=0)
    return ~(np.abs(right - left) < AGREEMENT * np.minimum(sizes + typical, 1e300) + 1e-300)


def _neighbours(x: Floats, every_x: Floats) -> Floats:
    """Returns the next higher value of each x, or the next lower for the highest."""
    distinct = np.unique(every_x[~np.isnan(every_x)])
    above = np.searchsorted(distinct, x, side="right")
    return distinct[np.where(above < len(distinct), above, len(distinct) - 2)]
