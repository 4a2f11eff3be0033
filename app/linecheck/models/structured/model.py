"""Generalised least squares and mixed models with structured errors, equal to nlme's `gls` and `lme` by REML."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.least_squares import LeastSquaresModel, fit_least_squares
from linecheck.models.mixed.model import MixedModel, fit_mixed, generalised, likelihood_of
from linecheck.models.mixed.row_measures import MixedRowMeasures
from linecheck.models.protocol import Capability, Likelihood, Residuals
from linecheck.models.row_measures import RowMeasures
from linecheck.models.structured.estimation import Uncertainty, by_maximum_likelihood, estimate
from linecheck.models.structured.likelihood import Problem, StructuredProfile
from linecheck.models.structured.reading import refuse_what_has_no_structure, structure_of
from linecheck.models.structured.solver import StructuredMixedSolver, StructuredSolver, solver_at
from linecheck.models.working import GaussianWorking
from linecheck.schemas.fit import FitStatistics


def fit_structured(frame: ModelFrame) -> LeastSquaresModel | MixedModel:
    refuse_what_has_no_structure(frame)
    mixed = fit_mixed(frame) if frame.random else None
    start = mixed.start if mixed else fit_least_squares(frame)
    ordinary = start.working.solver
    structure = structure_of(frame, ordinary.leverage)
    if not structure.size:
        return mixed or start  # A variance for each level of one is the one variance.
    if start.is_perfect or ordinary.df <= structure.size:
        raise ModelError(
            "The terms leave too little in the residuals to estimate a structure of the errors. Remove it.",
            cause="too_few_rows",
        )
    if mixed:
        part = mixed.solver.part
        problem = Problem(ordinary, part.designs, structure)
        profile, uncertainty = estimate(problem, part.profile.rows.factors, mixed.solver.conditional_residuals)
    else:
        profile, uncertainty = estimate(Problem(ordinary, (), structure), (), ordinary.residuals)
    solver = solver_at(profile, ordinary.unit * math.sqrt(profile.variance), uncertainty)
    solution = generalised(start.coefficients.solution, solver, profile, ordinary.unit)
    coefficients = Coefficients(frame.design, solution, solver.treated(np.ones(frame.n)))
    errors = StructuredErrors(start, solver, profile, uncertainty)
    if isinstance(solver, StructuredMixedSolver):
        return StructuredMixedModel(frame, coefficients, solver, start, uncertainty.satterthwaite, errors)
    rss = solver.rss * solver.unit**2
    return GeneralisedLeastSquares(frame, coefficients, GaussianWorking(solver), solution.residuals, rss, errors)


@dataclass(frozen=True)
class StructuredErrors:
    """What the two models share."""

    start: LeastSquaresModel
    solver: StructuredSolver
    profile: StructuredProfile
    uncertainty: Uncertainty

    @cached_property
    def likelihood(self) -> Likelihood:
        return replace(likelihood_of(self.profile, self.start), in_full=lambda: self._full_likelihood)

    @cached_property
    def _full_likelihood(self) -> Likelihood:
        return likelihood_of(by_maximum_likelihood(self.profile), self.start)

    @property
    def row_measures(self) -> MixedRowMeasures:
        solver = self.solver
        return MixedRowMeasures(
            GaussianWorking(solver),
            pulls=solver.pulls,
            misses=solver.by_rows(solver.residuals),
            precisions=solver.precisions,
        )


@dataclass(frozen=True)
class GeneralisedLeastSquares(LeastSquaresModel):
    capabilities: ClassVar[Capability] = Capability.ADDED_ERRORS
    errors: StructuredErrors

    @cached_property
    def row_measures(self) -> RowMeasures:
        return self.errors.row_measures

    @cached_property
    def likelihood(self) -> Likelihood:
        """As in nlme, the BIC counts the contrasts that REML's likelihood is of."""
        return replace(self.errors.likelihood, n=self.working.df)

    @cached_property
    def is_perfect(self) -> bool:
        return False

    def statistics(self) -> FitStatistics:
        return FitStatistics(sigma=self.working.reported_unit)

    def _residuals(self, weighted: Floats) -> Residuals:
        plotted, variances = self._plotted(weighted), RowMeasures(self.working).residual_variances
        normal = weighted / (self.working.unit * np.sqrt(variances))
        return Residuals(self.working.solver.unweighted(weighted), plotted, normal, _label(self.frame))


@dataclass(frozen=True)
class StructuredMixedModel(MixedModel):
    errors: StructuredErrors

    @cached_property
    def row_measures(self) -> MixedRowMeasures:
        return self.errors.row_measures

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.errors.likelihood

    def _residuals(self, in_units: Floats) -> Residuals:
        return replace(super()._residuals(in_units), label=_label(self.frame))


def _label(frame: ModelFrame) -> str:
    return "weighted residual" if frame.spec.correlation is None else "residual, net of the one before"
