"""One variable's effects: its average slope, or the contrasts between its levels."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from linecheck.arrays import Floats
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.variables import Variable

# A slope changes sign when at least this share of the rows lie on each side of zero.
MINORITY = 0.1
# A slope is uneven when its average is this many times as steep as it is in most rows.
UNEVEN = 2

Pattern = Literal["even", "uneven", "changes_sign"]


@dataclass(frozen=True)
class VariableEffects:
    variable: Variable
    scale: ResponseScale
    estimates: Estimates
    pairs: list[tuple[str | None, str | None]]
    """For each estimate, the level and the level that it is measured from. A slope has neither."""
    means: Estimates | None = None
    pattern: Pattern = "even"
    """How a slope differs between rows, which its average hides."""


def effects_of(averages: Averages, variable: Variable, all_pairs: bool = False) -> VariableEffects:
    if variable.settings is None:
        average, by_row = averages.slope(variable)
        return VariableEffects(variable, averages.scale, average, [(None, None)], pattern=_pattern(by_row))
    means, levels = averages.means(variable, variable.settings), variable.levels
    places = list(combinations(range(len(levels)), 2)) if all_pairs else [(0, i) for i in range(1, len(levels))]
    contrasts = means.take([level for _, level in places]) - means.take([against for against, _ in places])
    return VariableEffects(variable, averages.scale, contrasts, [(levels[j], levels[i]) for i, j in places], means)


def _pattern(slopes: Floats) -> Pattern:
    if not np.isfinite(slopes).all() or slopes.min() == slopes.max():
        return "even"
    if min(np.mean(slopes > 0), np.mean(slopes < 0)) >= MINORITY:
        return "changes_sign"
    return "uneven" if np.mean(UNEVEN * np.abs(slopes) < abs(slopes.mean())) > 0.5 else "even"
