"""How far each row lies from what the others predict for it, and how much it moves the coefficients."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.row_measures import RowMeasures
from linecheck.stats.sandwich import FULL_LEVERAGE


@dataclass(frozen=True, kw_only=True)
class MixedRowMeasures(RowMeasures):
    """Those of Christensen, Pearson and Johnson (1992), which are exact for deleting a row at the fitted variances.

    Leverage is that on the coefficients. A row also pulls its own group's effects, but that is no fault.
    """

    solver: MixedSolver

    @property
    def precisions(self) -> Floats:
        return self.solver.part.precisions

    @cached_property
    def leverage(self) -> Floats:
        leverage = np.vecdot(self.solver.solved_basis, self.solver.solved_basis) / self.precisions
        return np.where(leverage < FULL_LEVERAGE, leverage, 1.0)

    @property
    def leverage_odds(self) -> Floats:
        return self.leverage / self.residual_variances

    @cached_property
    def standardized(self) -> Floats:
        return self.solver.conditional_residuals / np.sqrt(self.precisions * self.residual_variances)
