"""One variable's effects: its average slope, or the contrasts between its levels."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from linecheck.inference.effects.averages import Averages, Slope
from linecheck.inference.effects.confounding import constant_within
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.interactions import Interaction, Subject, labels, parts_of
from linecheck.inference.effects.relative import Ratios
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property

# A slope changes sign when at least this share of the cases lie on each side of zero.
MINORITY = 0.1
# A slope is uneven when its average is this many times as steep as it is in most rows.
UNEVEN = 2

Pattern = Literal["even", "uneven", "changes_sign"]


@dataclass(frozen=True)
class VariableEffects:
    variable: Subject
    scale: ResponseScale
    estimates: Estimates
    baselines: Estimates
    """The mean that each is measured against."""
    pairs: list[tuple[str | None, str | None]]
    """For each estimate, the level and the level that it is measured from. A slope has neither."""
    zero_share: float
    """The share of the cases averaged over whose prediction is always zero."""
    means: Estimates | None = None
    pattern: Pattern = "even"
    """How a slope differs between rows, which its average hides."""

    @cached_property
    def constant_within(self) -> str | None:
        """A grouping whose intercepts leave the variable no effect of its own."""
        return constant_within(self.scale.model.frame, self.variable) if isinstance(self.variable, Variable) else None

    @property
    def number(self) -> Variable | None:
        """The variable for each unit of which they are, if they are slopes."""
        return next((part for part in parts_of(self.variable) if not part.levels), None)

    @cached_property
    def ratios(self) -> Ratios:
        return Ratios(self.estimates, self.baselines, self.number is not None)


def effects_of(averages: Averages, variable: Subject, all_pairs: bool = False) -> VariableEffects:
    scale, zero_share = averages.scale, averages.zero_share
    if isinstance(variable, Interaction):
        effects, baselines = map(Estimates.joined, zip(*map(averages.interaction, variable.cells), strict=True))
        return VariableEffects(variable, scale, effects, baselines, list(map(labels, variable.cells)), zero_share)
    if variable.settings is None:
        slope, mean = averages.slope(variable), averages.mean()
        return VariableEffects(variable, scale, slope.average, mean, [(None, None)], zero_share, None, _pattern(slope))
    means, levels = averages.means(variable, variable.settings), variable.levels
    places = list(combinations(range(len(levels)), 2)) if all_pairs else [(0, i) for i in range(1, len(levels))]
    baselines = means.take([against for against, _ in places])
    pairs: list[tuple[str | None, str | None]] = [(levels[j], levels[i]) for i, j in places]
    contrasts = means.take([level for _, level in places]) - baselines
    return VariableEffects(variable, scale, contrasts, baselines, pairs, zero_share, means)


def _pattern(slope: Slope) -> Pattern:
    slopes, shares = slope.by_row, slope.shares
    if not np.isfinite(slopes).all() or slopes.min() == slopes.max():
        return "even"
    if np.round(min(shares @ (slopes > 0), shares @ (slopes < 0)), 9) >= MINORITY:
        return "changes_sign"
    return "uneven" if np.round(shares @ (UNEVEN * np.abs(slopes) < abs(shares @ slopes)), 9) > 0.5 else "even"
