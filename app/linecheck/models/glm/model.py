"""A fitted generalized linear model, equal to R's `glm` and `MASS::glm.nb`."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.distributions import Binomial
from linecheck.models.glm.families import Family
from linecheck.models.glm.irls import Iterate, irls
from linecheck.models.glm.links import Link
from linecheck.models.glm.row_measures import GlmRowMeasures
from linecheck.models.glm.separation import Separation
from linecheck.models.glm.term_tests import deviance_without
from linecheck.models.glm.working import GlmWorking
from linecheck.models.new_rows import predict_rows
from linecheck.models.protocol import Capability, Likelihood, Predicted, Residuals
from linecheck.models.terms import TermSpace
from linecheck.schemas.fit import FitStatistics
from linecheck.stats.outcome import Outcome, chi_square_test
from linecheck.stats.sandwich import Covariance

# With more rows than this, refitting a simulated response would not visibly change its residuals.
MOST_ROWS_REFITTED = 5000
RATIOS = {
    ("successes", "logit"): "odds ratio",
    ("successes", "cloglog"): "hazard ratio",
    ("successes", "log"): "risk ratio",
    ("counts", "log"): "rate ratio",
    ("amounts", "log"): "ratio of means",
}


@dataclass(frozen=True)
class GlmModel:
    capabilities: ClassVar[Capability] = Capability.DISTRIBUTION
    frame: ModelFrame
    coefficients: Coefficients
    working: GlmWorking
    separation: Separation | None
    """That of the data, even where Firth's penalty keeps the estimates finite."""
    seed: int

    @property
    def family(self) -> Family:
        return self.working.family

    @property
    def link(self) -> Link:
        return self.working.point.problem.link

    @cached_property
    def classical(self) -> Covariance:
        working = self.working
        df = working.df if self.family.estimates_dispersion else math.inf
        return working.qualified(Covariance.with_df(np.eye(self.coefficients.rank) * working.unit**2, df))

    @property
    def linear_predictor(self) -> Floats:
        return self.working.point.linear

    @property
    def fitted(self) -> Floats:
        return self.working.point.mean

    @cached_property
    def residuals(self) -> Residuals:
        return residuals_of(self.working, np.random.default_rng(self.seed))

    @cached_property
    def row_measures(self) -> GlmRowMeasures:
        return GlmRowMeasures(self.working, self.is_perfect)

    @cached_property
    def likelihood(self) -> Likelihood:
        family, problem, log = self.family, self.working.point.problem, math.nan
        is_discrete = family.measures != "amounts"
        if family.log_likelihood and (trials := self.frame.trials) is not None and trials.max() > 1:
            # As in R, a weight beside counted trials repeats the row, and does not add to its trials.
            log = float(problem.weights / trials @ Binomial(trials, self.fitted).log_density(problem.observed * trials))
        elif family.log_likelihood and (is_discrete or not self.is_perfect):
            log = family.log_likelihood(problem.observed, self.fitted, problem.weights)
        counts_rows = family.measures == "successes" or self.frame.spec.weight_type == "sampling"
        parameters, unit = self.working.rank + (not family.has_fixed_variance), self.frame.weights.average
        return Likelihood(log, parameters, self.frame.n, is_discrete, 1.0 if counts_rows else unit)

    @cached_property
    def spans_constant(self) -> bool:
        return self.frame.design.intercept or self.coefficients.implied_constant is not None

    @cached_property
    def is_perfect(self) -> bool:
        working = self.working
        if not working.df or (self.separation and working.rss * working.claimed_dispersion < 1e-12):
            return True
        return not working.is_penalised and bool(
            (np.abs(self.frame.observed - self.fitted) <= 1e-9 * self.fitted).all()
        )

    def statistics(self) -> FitStatistics:
        family, theta = self.family, self.family.theta
        return FitStatistics(
            family=self.frame.spec.family,
            link=self.link.name,
            deviance=self.working.point.deviance,
            null_deviance=self._null_deviance(),
            dispersion=self.working.claimed_dispersion,
            theta=theta if theta and math.isfinite(theta) else None,
            ratio_name=RATIOS.get((family.measures, self.link.name)),
        )

    def term_test(self, term: TermSpace) -> Outcome | None:
        """The likelihood-ratio test, which holds even under separation. As in `car::Anova`, theta stays as it is."""
        if not term.coefficients or (self.is_perfect and not self.family.has_fixed_variance):
            return None
        contrasts, projections = self.coefficients.contrasts, self.coefficients.projections
        without, with_it = (
            deviance_without(self.working, contrasts[held], projections)
            for held in (term.containing + term.coefficients, term.containing)
        )
        return chi_square_test(max(without - with_it, 0) / self.working.claimed_dispersion, len(term.coefficients))

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        return predict_rows(self.frame, self.coefficients, scope, rows)

    def simulate(self, rng: np.random.Generator) -> Residuals:
        working, scatter = self.working, self.working.scatter
        problem = replace(working.point.problem, observed=scatter.response(scatter.distribution.sample(rng)))
        if working.n <= MOST_ROWS_REFITTED and np.ptp(problem.observed):
            return residuals_of(working.refitted(problem), rng)
        return residuals_of(replace(working, point=Iterate(problem, self.linear_predictor, self.fitted)), rng)

    def _null_deviance(self) -> float:
        problem = self.working.point.problem
        if not self.frame.design.intercept:
            point = problem.at(np.zeros(self.frame.n) + problem.offset)
            return point.deviance if point else math.nan
        if self.frame.offset is None:
            mean = np.full(self.frame.n, np.average(problem.observed, weights=problem.weights))
            return self.family.deviance(problem.observed, mean, problem.weights)
        solved = irls(problem, lambda target, weights: np.full(len(target), weights @ target / weights.sum()))
        return solved.point.deviance if solved.has_converged else math.nan


def residuals_of(working: GlmWorking, rng: np.random.Generator) -> Residuals:
    point = working.point
    quantile = working.tails.residuals(rng.uniform(size=working.n))
    return Residuals(
        response=working.observed - point.mean,
        plotted=quantile,
        normal=np.where(working.leverage < 1, quantile, np.nan),
        label="quantile residual",
        by_family={
            "pearson": point.pearson,
            "deviance_residual": point.deviance_residuals,
            "quantile_residual": quantile,
        },
    )
