"""What can be wrong with the groups' effects, and the sizes from which it matters."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding, Threshold
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.working import WorkingModel

# How far a coefficient is from its estimate within the groups alone, in its standard errors.
SLOPE_BIAS = Threshold("slope_bias", 0.5, 1.0)
# The same, where that is a slight share of the coefficient. It shifts the interval, but changes no conclusion on size.
SLIGHT_SLOPE_BIAS = Threshold("slight_slope_bias", 1.0, None)
# The SD between groups with the odd ones, over that without.
GROUP_SD_INFLATION = Threshold("group_sd_inflation", 1.2, 2.0)
# How far a coefficient moves without some groups, in its standard errors. A group that stands out widens those errors
# as much as it moves the estimate, so a move of 1 is no worse than the inflation that comes with it.
GROUP_SHIFT = Threshold("group_shift", 1.5, 2.5)
# The same, for a group that chance could well have put where it is. That can only warn.
SHIFT_BY_ONE_GROUP = Threshold("shift_by_one_group", 3.0, None)
# The groups' distance from their Q-Q line, in SDs. The coefficients survive any shape, so this too can only warn.
GROUP_QUANTILE_GAP = Threshold("group_quantile_gap", 0.25, None)
THRESHOLDS = SLOPE_BIAS, SLIGHT_SLOPE_BIAS, GROUP_SD_INFLATION, GROUP_SHIFT, SHIFT_BY_ONE_GROUP, GROUP_QUANTILE_GAP


@dataclass(frozen=True, kw_only=True, eq=False)
class AboutGroups(Finding):
    grouping: RandomGrouping


@dataclass(frozen=True, kw_only=True, eq=False)
class LevelsFollowPredictor(AboutGroups):
    """Groups that are high in a predictor are high, or low, for some other reason too."""

    is_measured_as_given = True
    predictor: Predictor | Grouping
    means: Floats
    """Each row's group's mean of the predictor's columns, with shape (columns, rows)."""
    change: Floats
    """How the coefficients' projections change once those means are in the model."""

    @property
    def allowance(self) -> str:
        return f"each {self.grouping.groups.name}'s mean of {self.predictor.name}"

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.adding(self.means)


@dataclass(frozen=True, kw_only=True, eq=False)
class OddGroups(AboutGroups):
    effect: int
    codes: Ints
    """The groups, most extreme first."""
    distances: Floats
    """How far each lies above what the other groups predict for it, in SDs of that."""
    moved_term: str | None
    """The term that moves most without them."""

    @property
    def positions(self) -> Ints:
        return np.flatnonzero(np.isin(self.grouping.groups.codes, self.codes))

    @property
    def shift(self) -> float:
        return self.sizes.get(GROUP_SHIFT) or self.sizes.get(SHIFT_BY_ONE_GROUP, 0.0)

    @property
    def moves_estimates(self) -> bool:
        return self.shift >= GROUP_SHIFT.warn_at

    @property
    def allowance(self) -> str:
        return "the flagged group" + ("s" if len(self.codes) > 1 else "")

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.without(self.positions)


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupsNotNormal(AboutGroups):
    effect: int
    skewness: float
    kurtosis: float
