"""Ordinary and weighted least squares, equal to R's `lm`."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients, check_estimable
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.links import IDENTITY, Link
from linecheck.models.new_rows import predict_rows
from linecheck.models.protocol import Capability, Likelihood, Predicted, Residuals
from linecheck.models.row_measures import RowMeasures
from linecheck.models.solver import PlainSolver
from linecheck.models.terms import TermSpace
from linecheck.models.variables import check_magnitudes
from linecheck.models.working import GaussianWorking, WorkingModel
from linecheck.schemas.fit import FitStatistics, FTest
from linecheck.stats.least_squares import least_squares
from linecheck.stats.outcome import Outcome, f_test
from linecheck.stats.sandwich import Covariance


def fit_least_squares(frame: ModelFrame) -> "LeastSquaresModel":
    matrix, roots = frame.design_matrix(), frame.weights.roots
    target = frame.observed if frame.offset is None else frame.observed - frame.offset
    check_magnitudes(target[:, None], [frame.formula.response.title])
    solution = least_squares(matrix, target, roots, frame.design.intercept, may_overwrite=True)
    check_estimable(frame, len(solution.kept))
    rss = float(solution.residuals @ solution.residuals)
    unit = math.sqrt(rss / (frame.n - len(solution.kept))) or 1.0
    working = GaussianWorking(PlainSolver(frame, solution.q, solution.residuals / unit, roots, unit))
    return LeastSquaresModel(frame, Coefficients(frame.design, solution, roots), working, solution.residuals, rss)


@dataclass(frozen=True)
class LeastSquaresModel:
    capabilities: ClassVar[Capability] = Capability.ADDED_ERRORS | Capability.ONE_VARIANCE
    link: ClassVar[Link] = IDENTITY
    frame: ModelFrame
    coefficients: Coefficients
    working: WorkingModel
    weighted_residuals: Floats
    """With weights that average 1."""
    rss: float

    @cached_property
    def classical(self) -> Covariance:
        return Covariance.with_df(np.eye(self.coefficients.rank) * (self.rss / self.working.df), self.working.df)

    @cached_property
    def fitted(self) -> Floats:
        return self.frame.observed - self.residuals.response

    @property
    def linear_predictor(self) -> Floats:
        return self.fitted

    @cached_property
    def residuals(self) -> Residuals:
        return self._residuals(self.weighted_residuals)

    @cached_property
    def row_measures(self) -> RowMeasures:
        return RowMeasures(self.working, self.is_perfect)

    @cached_property
    def likelihood(self) -> Likelihood:
        n, roots, log = self.frame.n, self.frame.weights.roots, math.nan
        if not self.is_perfect:
            from_weights = 0.0 if roots is None else float(np.log(roots).sum())
            log = from_weights - n / 2 * (math.log(2 * math.pi * self.rss / n) + 1)
        return Likelihood(log, self.working.rank + 1, n)  # R counts σ as a parameter.

    @cached_property
    def spans_constant(self) -> bool:
        return self.frame.design.intercept or self.coefficients.implied_constant is not None

    @cached_property
    def explained(self) -> float:
        """The sum of squares that the predictors explain."""
        projections = self.coefficients.projections[self.frame.design.intercept :]
        return float(projections @ projections)

    @cached_property
    def is_perfect(self) -> bool:
        response = self.working.solver.weighted(self.frame.observed)
        return bool(self.rss <= 1e-29 * (response @ response) + 1e-22 * self.explained)

    def statistics(self) -> FitStatistics:
        intercept, df, total = self.frame.design.intercept, self.working.df, self.explained + self.rss
        r_squared, overall = self.explained / total if total else math.nan, None
        if slopes := self.working.rank - intercept:
            test = None if self.is_perfect else f_test(self.explained, slopes, self.rss, df)
            overall = FTest(statistic=test.statistic if test else None, df=[slopes, df], p_value=test and test.p_value)
        return FitStatistics(
            sigma=math.sqrt(self.rss / df * self.frame.weights.average),
            r_squared=r_squared,
            adj_r_squared=1 - (1 - r_squared) * (self.frame.n - intercept) / df,
            f_test=overall,
        )

    def term_test(self, term: TermSpace) -> Outcome | None:
        if not term.coefficients or self.is_perfect:
            return None
        scores = term.basis @ self.coefficients.projections
        return f_test(float(scores @ scores), len(scores), self.rss, self.working.df)

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        return predict_rows(self.frame, self.coefficients, scope, rows)

    def simulate(self, rng: np.random.Generator) -> Residuals:
        """The residuals are given the real ones' sum of squares, so that scale alone gives nothing away."""
        working, errors = self.working, rng.standard_normal(self.frame.n)
        drawn = working.solver.residuals_of(
            working.solver.weighted(errors) if self.frame.weights.are_sampling else errors
        )
        return self._residuals(drawn * np.linalg.norm(self.residuals.plotted) / np.linalg.norm(self._plotted(drawn)))

    def _plotted(self, weighted: Floats) -> Floats:
        """Survey weights say nothing of spread, so residuals that were weighted by them would look heavy-tailed."""
        if self.frame.spec.weight_type == "sampling":
            return self.working.solver.unweighted(weighted)
        return weighted * math.sqrt(self.frame.weights.average)

    def _residuals(self, weighted: Floats) -> Residuals:
        frame, plotted = self.frame, self._plotted(weighted)
        sd = math.sqrt(plotted @ plotted / self.working.df) or 1.0
        is_weighted = frame.specification.weights is not None and frame.spec.weight_type == "precision"
        return Residuals(
            response=self.working.solver.unweighted(weighted),
            plotted=plotted,
            normal=plotted / (sd * np.sqrt(self.row_measures.residual_variances)),
            label="weighted residual" if is_weighted else "residual",
        )
