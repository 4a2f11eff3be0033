"""How far each row lies from a GLM, and how much it moves it, as R measures these."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.working import GlmWorking
from linecheck.models.row_measures import RowMeasures
from linecheck.stats.deletion import largest

MOST_REFITS, WORTH_A_REFIT = 2, 0.25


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
        """Overdispersion inflates every Cook's distance, and so does a weight that stands for many like rows.

        One step can fall far short of what a far-out yes or no does, so the few largest are measured by refits, as the
        rise in everyone's deviance at the estimates made without the row (Cook 1986).
        """
        working = self.working
        if not working.has_known_variance:
            return self.cooks_distance / max(working.sigma**2, 1)
        counts = np.ones(working.n) if working.frame.weights.are_sampling else working.point.problem.weights
        distances = self.cooks_distance / counts**2
        for row in largest(np.nan_to_num(distances), MOST_REFITS):
            if distances[row] > WORTH_A_REFIT and counts[row] == 1 and (point := working.fitted_without(row[None])):
                distances[row] = max(distances[row], (point.deviance - working.point.deviance) / working.rank)
        return distances

    @cached_property
    def dffits(self) -> Floats:
        residuals = self.working.point.deviance_residuals
        return residuals * np.sqrt(self.leverage) / (self._sd_without * self.residual_variances)

    @cached_property
    def _sd_without(self) -> Floats:
        point, df = self.working.point, self.working.df
        left = point.deviance - point.deviance_residuals**2 / self.residual_variances
        return np.sqrt(np.maximum(left, 1e-16 * point.deviance + 1e-300) / (df - 1 if df > 1 else np.nan))
