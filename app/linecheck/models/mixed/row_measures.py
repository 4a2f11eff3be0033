"""How far each row lies from what the others predict for it, and how much it moves the coefficients."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.row_measures import RowMeasures
from linecheck.models.working import WorkingModel
from linecheck.stats.sandwich import FULL_LEVERAGE


@dataclass(frozen=True, kw_only=True)
class MixedRowMeasures(RowMeasures):
    """Those of Christensen, Pearson and Johnson (1992), which are exact for deleting a row at the fitted variances.

    Leverage is that on the coefficients. A row also pulls its own group's effects, but that is no fault.
    """

    pulls: Floats
    misses: Floats
    precisions: Floats
    """The inverse of the rows' covariance times the fixed part, that times the residuals, and its diagonal."""

    @classmethod
    def of(cls, working: WorkingModel, solver: MixedSolver) -> "MixedRowMeasures":
        return cls(
            working, pulls=solver.solved_basis, misses=solver.conditional_residuals, precisions=solver.part.precisions
        )

    @cached_property
    def leverage(self) -> Floats:
        leverage = np.vecdot(self.pulls, self.pulls) / self.precisions
        return np.where(leverage < FULL_LEVERAGE, leverage, 1.0)

    @property
    def leverage_odds(self) -> Floats:
        return self.leverage / self.residual_variances

    @cached_property
    def standardized(self) -> Floats:
        return self.misses / np.sqrt(self.precisions * self.residual_variances)
