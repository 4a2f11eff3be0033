"""A fitted generalized mixed model, equal to glmmTMB's."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.model import RATIOS, GlmModel, residuals_of
from linecheck.models.glm.row_measures import GlmRowMeasures
from linecheck.models.glmm.averaging import VarianceErrors
from linecheck.models.glmm.laplace import Laplace
from linecheck.models.glmm.working import GlmmWorking, at_modes
from linecheck.models.mixed.row_measures import MixedRowMeasures
from linecheck.models.mixed.summary import reported_effects
from linecheck.models.protocol import Capability, Likelihood, Residuals
from linecheck.models.terms import TermSpace
from linecheck.schemas.fit import FitStatistics
from linecheck.stats.outcome import Outcome, chi_square_test
from linecheck.stats.sandwich import Covariance


@dataclass(frozen=True)
class GlmmRowMeasures(GlmRowMeasures):
    """As in a linear mixed model, leverage and Cook's distance are about the coefficients alone."""

    working: GlmmWorking

    @cached_property
    def _linear(self) -> MixedRowMeasures:
        return MixedRowMeasures.of(self.working, self.working.mixed)

    @property
    def leverage(self) -> Floats:
        return self._linear.leverage

    @property
    def leverage_odds(self) -> Floats:
        return self._linear.leverage_odds

    @cached_property
    def residual_variances(self) -> Floats:
        return self._linear.residual_variances * self._linear.precisions

    @cached_property
    def standardized(self) -> Floats:
        return self.working.point.deviance_residuals / np.sqrt(self.residual_variances)

    @cached_property
    def studentized(self) -> Floats:
        """Williams's (1987), with the row's pull on its own groups."""
        point, odds = self.working.point, 1 / self.residual_variances - 1
        return np.copysign(np.sqrt(point.deviance_residuals**2 + odds * point.pearson**2), point.pearson)

    @cached_property
    def cooks_distance(self) -> Floats:
        return self._linear.cooks_distance

    @cached_property
    def dffits(self) -> Floats:
        return self.studentized * np.sqrt(self.leverage_odds)


@dataclass(frozen=True)
class GlmmModel(GlmModel):
    capabilities: ClassVar[Capability] = Capability.DISTRIBUTION | Capability.RANDOM_EFFECTS
    working: GlmmWorking
    variance_errors: VarianceErrors

    @cached_property
    def classical(self) -> Covariance:
        assert self.working.classical is not None
        return self.working.classical

    @property
    def linear_predictor(self) -> Floats:
        """The fixed part alone, which is the fit for a typical group. `fitted` has each row's own groups' effects."""
        return self.working.laplace.fixed

    @cached_property
    def row_measures(self) -> GlmRowMeasures:
        return GlmmRowMeasures(self.working)

    @cached_property
    def likelihood(self) -> Likelihood:
        at_the_modes, laplace = super().likelihood, self.working.laplace
        variances = sum(len(design.free_entries[0]) for design in laplace.prior.designs)
        return replace(
            at_the_modes, log=at_the_modes.log - laplace.penalty / 2, parameters=at_the_modes.parameters + variances
        )

    @cached_property
    def is_perfect(self) -> bool:
        return False

    def statistics(self) -> FitStatistics:
        theta = self.family.theta
        return FitStatistics(
            family=self.frame.spec.family,
            link=self.link.name,
            dispersion=1.0,
            theta=theta if theta and math.isfinite(theta) else None,
            ratio_name=RATIOS.get((self.family.measures, self.link.name)),
            random_effects=reported_effects(self.working.mixed.part),
        )

    def term_test(self, term: TermSpace) -> Outcome | None:
        """Wald's type II test, as `car::Anova` gives it."""
        if not term.coefficients:
            return None
        gain = self._wald(term.containing + term.coefficients) - self._wald(term.containing)
        return chi_square_test(max(gain, 0), len(term.coefficients))

    def simulate(self, rng: np.random.Generator) -> Residuals:
        """Draws new groups too. The coefficients and variances are held at their estimates."""
        working, given = self.working, self.working.laplace
        drawn = [rng.standard_normal(effects.shape) for effects in given.spherical]
        linear, weights = given.fixed + given.prior.along_rows(drawn), given.point.problem.weights
        scatter = working.scatter_around(linear, np.zeros(working.n), weights, working.outcomes.trials)
        problem = replace(given.point.problem, observed=scatter.response(scatter.distribution.sample(rng)))
        laplace = Laplace.at(problem, given.prior, given.fixed, drawn)
        return residuals_of(replace(working, laplace=laplace, point=at_modes(laplace, weights)), rng)

    def _wald(self, held: list[int]) -> float:
        if not held:
            return 0.0
        contrasts = self.coefficients.contrasts[held]
        lengths = np.linalg.norm(contrasts, axis=1)
        directions, triangle = np.linalg.qr(contrasts.T / lengths)
        scores = np.linalg.solve(triangle.T, self.coefficients.estimates[held] / lengths)
        return float(scores @ np.linalg.solve(directions.T @ self.classical.meat @ directions, scores))
