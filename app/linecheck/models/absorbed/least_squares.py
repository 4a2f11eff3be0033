"""Least squares with absorbed levels, equal to R's `lm` with a dummy for each."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Ints
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.absorbed.solver import AbsorbedSolver
from linecheck.models.absorbed.within import WithinFit, absorbed_names
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.least_squares import LeastSquaresModel
from linecheck.models.protocol import Predicted
from linecheck.models.variables import check_magnitudes
from linecheck.models.working import GaussianWorking
from linecheck.prose import quote
from linecheck.schemas.fit import FitStatistics


def fit_absorbed(frame: ModelFrame) -> "AbsorbedModel":
    target, roots = frame.observed if frame.offset is None else frame.observed - frame.offset, frame.weights.roots
    check_magnitudes(target[:, None], [frame.formula.response.title])
    within = WithinFit.of(frame, target, roots)
    if not within.within_squares:
        raise DataError(
            f"The response, {quote(frame.formula.response.title)}, does not vary within the levels of "
            f"{absorbed_names(frame, 'and')}, so their intercepts leave nothing to explain.",
            cause="no_variation",
        )
    solution = within.solution
    rss = float(solution.residuals @ solution.residuals)
    unit = math.sqrt(rss / within.df) or 1.0
    solver = AbsorbedSolver(frame, solution.q, solution.residuals / unit, roots, unit, absorption=within.levels)
    total = float(np.sum(solver.weighted(target - solution.level) ** 2))
    coefficients = Coefficients(frame.design, solution, roots)
    return AbsorbedModel(frame, coefficients, GaussianWorking(solver), solution.residuals, rss, within, total)


@dataclass(frozen=True)
class AbsorbedModel(LeastSquaresModel):
    within: WithinFit
    total_squares: float

    @cached_property
    def explained(self) -> float:
        return max(self.total_squares - self.rss, 0.0)

    def statistics(self) -> FitStatistics:
        return replace(super().statistics(), within_r_squared=1 - self.rss / self.within.within_squares)

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        return self.within.predict(self.coefficients, scope, rows)
