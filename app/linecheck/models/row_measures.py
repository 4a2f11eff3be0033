"""How far each row lies from the fit, and how much it moves it."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Bools, Floats
from linecheck.memo import cached_property
from linecheck.models.working import WorkingModel


@dataclass(frozen=True)
class RowMeasures:
    """R's `hatvalues`, `rstandard`, `rstudent`, `cooks.distance` and `dffits`. They are NaN at leverage 1."""

    working: WorkingModel
    is_perfect: bool = False

    @property
    def leverage(self) -> Floats:
        return self.working.leverage

    @cached_property
    def has_residual(self) -> Bools:
        """False at leverage 1, where the fit passes through the row whatever its response."""
        return self.leverage < 1

    @cached_property
    def residual_variances(self) -> Floats:
        """The variance of each residual, as a share of its error's."""
        return np.where(self.has_residual & (not self.is_perfect), 1 - self.leverage, np.nan)

    @cached_property
    def standardized(self) -> Floats:
        return self.working.residuals / np.sqrt(self.residual_variances)

    @cached_property
    def studentized(self) -> Floats:
        df, squares = self.working.df, self.standardized**2
        return self.standardized * np.sqrt((df - 1 or np.nan) / np.maximum(df - squares, 1e-16 * df))

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.standardized**2 * self.leverage_odds / self.working.width

    @cached_property
    def leverage_odds(self) -> Floats:
        leverage = np.where(self.has_residual, self.working.solver.leverage_on_estimates, np.nan)
        return leverage / (1 - leverage)

    @property
    def steering(self) -> Floats:
        """The Cook's distances by which a row is judged to steer the fit."""
        return self.cooks_distance

    @cached_property
    def dffits(self) -> Floats:
        return self.studentized * np.sqrt(self.leverage / self.residual_variances)
