"""How far each row lies from a GLM, and how much it moves it, as R measures these."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.working import GlmWorking
from linecheck.models.row_measures import RowMeasures


@dataclass(frozen=True)
class GlmRowMeasures(RowMeasures):
    working: GlmWorking

    @cached_property
    def standardized(self) -> Floats:
        working = self.working
        return working.point.deviance_residuals / np.sqrt(working.claimed_dispersion * self.residual_variances)

    @cached_property
    def studentized(self) -> Floats:
        """Williams's (1987) approximation to the root of the deviance that a row adds."""
        point = self.working.point
        squares = point.deviance_residuals**2 + self.leverage * point.pearson**2 / self.residual_variances
        roots = np.copysign(np.sqrt(squares), point.pearson)
        return roots if self.working.family.has_fixed_variance else roots / self._sd_without

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.working.residuals**2 / self.residual_variances * self.leverage_odds / self.working.width

    @cached_property
    def steering(self) -> Floats:
        """Overdispersion inflates every Cook's distance, and so does a weight that stands for many like rows."""
        working = self.working
        if working.has_known_variance:
            counts = 1 if working.frame.weights.are_sampling else working.point.problem.weights
            return self.cooks_distance / counts**2
        return self.cooks_distance / max(working.sigma**2, 1)

    @cached_property
    def dffits(self) -> Floats:
        residuals = self.working.point.deviance_residuals
        return residuals * np.sqrt(self.leverage) / (self._sd_without * self.residual_variances)

    @cached_property
    def _sd_without(self) -> Floats:
        point, df = self.working.point, self.working.df
        left = point.deviance - point.deviance_residuals**2 / self.residual_variances
        return np.sqrt(np.where(left > 0, left, np.nan) / (df - 1 if df > 1 else np.nan))
