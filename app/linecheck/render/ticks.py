"""Where an axis's ticks go, and what they say."""

import math

import numpy as np

from linecheck.data.column import date_text
from linecheck.plots.layers import MILLISECONDS_A_DAY
from linecheck.prose import shorten
from linecheck.schemas.plots import Axis

ABOUT = 5


def ticks(axis: Axis) -> list[tuple[float, str]]:
    low, high = axis.domain
    if axis.categories:
        return [(i, shorten(name, 14)) for i, name in enumerate(axis.categories)]
    if axis.type == "date":
        days = np.linspace(low, high, 9)[1::3] / MILLISECONDS_A_DAY
        days = days.round() if days[-1] - days[0] > 3 else (days * 1440).round() / 1440
        return [(day * MILLISECONDS_A_DAY, date_text(day)[:16]) for day in days.tolist()]
    if axis.scale == "log":
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        places = [
            m * 10.0**d for d in decades[:: 1 + len(decades) // 8] for m in ((1, 3) if len(decades) < 5 else (1,))
        ]
    else:
        rough = (high - low) / ABOUT
        step = min(
            (m * 10.0 ** math.floor(math.log10(rough)) for m in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / rough))
        )
        places = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(at, f"{at:.12g}" if abs(at) < 1e7 else f"{at:.6g}") for at in places if low <= at <= high]
