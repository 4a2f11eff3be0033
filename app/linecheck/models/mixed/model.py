"""The linear mixed model, fitted by REML and equal to lmerTest's."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats, Ints
from linecheck.errors import ModelError
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.links import IDENTITY, Link
from linecheck.models.least_squares import LeastSquaresModel, fit_least_squares
from linecheck.models.mixed import summary
from linecheck.models.mixed.estimation import by_maximum_likelihood, estimate
from linecheck.models.mixed.likelihood import Profiled
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.mixed.row_measures import MixedRowMeasures
from linecheck.models.mixed.satterthwaite import Satterthwaite
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.mixed.term_tests import type_two_contrasts
from linecheck.models.new_rows import predict_rows
from linecheck.models.protocol import Capability, Likelihood, Predicted, Residuals
from linecheck.models.solver import Solver
from linecheck.models.terms import TermSpace
from linecheck.models.working import GaussianWorking, WorkingModel
from linecheck.schemas.fit import FitStatistics
from linecheck.schemas.ways_out import NAME_CLUSTER
from linecheck.stats.least_squares import LeastSquares
from linecheck.stats.outcome import Outcome
from linecheck.stats.sandwich import Covariance

METHODS_FOR_ERRORS = ("auto", "classical", "cr1", "cr2", "spatial")


def fit_mixed(frame: ModelFrame) -> "MixedModel":
    refuse_what_does_not_mix(frame)
    start = fit_least_squares(frame)
    if start.is_perfect:
        raise ModelError("The fixed terms fit every row exactly, which leaves no variance. Remove the random terms.")
    plain, designs = start.working.solver, tuple(grouping.design for grouping in frame.random)
    profile, errors = estimate(
        [design.weighted(plain.root_weights) for design in designs], plain.basis, plain.residuals
    )
    part = RandomPart(frame.random, profile, plain.unit, errors)
    solver = MixedSolver.of(plain, part, part.sigma)
    solution = generalised(start.coefficients.solution, solver, profile, plain.unit)
    return MixedModel(
        frame, Coefficients(frame.design, solution, solver.treated(np.ones(frame.n))), solver, start, errors
    )


def refuse_what_does_not_mix(frame: ModelFrame) -> None:
    spec = frame.spec
    if frame.absorbed:
        raise ModelError(
            "A model cannot both absorb levels and have random terms. Make the absorbed columns ordinary terms or "
            "random ones.",
            cause="conflicting_settings",
        )
    if spec.weight_type == "sampling" and spec.weights is not None:
        raise ModelError(
            "A mixed model would need a sampling weight for the groups as well as the rows. Remove the random terms, "
            "and name the groups as clusters.",
            "/model/weight_type",
            [NAME_CLUSTER],
        )
    if spec.standard_errors not in METHODS_FOR_ERRORS:
        raise ModelError(
            f"{spec.standard_errors} standard errors ignore the groups of a mixed model. Use auto, cr2 or classical.",
            "/model/standard_errors",
            cause="conflicting_settings",
        )


def generalised(ordinary: LeastSquares, solver: Solver, profile: Profiled, unit: float) -> LeastSquares:
    """Carry the least-squares solution over to the whitened rows, keeping its centring and its aliased columns."""
    change, root = profile.coefficients * unit, lapack.dtrtri(profile.inverse_root)[0]
    return replace(
        ordinary,
        q=solver.basis,
        r=root @ ordinary.r,
        r_inverse=ordinary.r_inverse @ profile.inverse_root,
        contrasts=ordinary.contrasts @ profile.inverse_root,
        projections=root @ (ordinary.projections + change),
        coefficients=ordinary.coefficients + ordinary.contrasts @ change,
        residuals=solver.residuals * solver.unit,
    )


def likelihood_of(profile: Profiled, start: LeastSquaresModel) -> Likelihood:
    """Undo the scaling of the response, the weights and, for REML, the design."""
    roots, solution = start.frame.weights.roots, start.coefficients.solution
    log = -profile.deviance / 2 - profile.df * math.log(start.working.unit)
    if roots is not None:
        log += float(np.log(roots).sum())
    if profile.is_restricted:
        log -= float(np.log(np.abs(solution.r.diagonal()) * solution.scale).sum())
    return Likelihood(log, start.coefficients.rank + len(profile.parameters) + 1, start.frame.n)


@dataclass(frozen=True)
class MixedModel:
    capabilities: ClassVar[Capability] = Capability.ADDED_ERRORS | Capability.RANDOM_EFFECTS
    link: ClassVar[Link] = IDENTITY
    is_perfect: ClassVar[bool] = False
    frame: ModelFrame
    coefficients: Coefficients
    solver: MixedSolver
    start: LeastSquaresModel
    """The fixed part alone, by least squares."""
    satterthwaite: Satterthwaite

    @cached_property
    def working(self) -> WorkingModel:
        return GaussianWorking(self.solver)

    @cached_property
    def classical(self) -> Covariance:
        meat = np.eye(self.coefficients.rank) * self.solver.unit**2
        return Covariance(meat, self.satterthwaite.df)

    @cached_property
    def linear_predictor(self) -> Floats:
        """The fixed part alone, which is the fit for an average group."""
        return self.frame.observed - self.solver.marginal_residuals

    @cached_property
    def fitted(self) -> Floats:
        """With each row's own groups' effects, as in lme4."""
        return self.frame.observed - self.residuals.response

    @cached_property
    def residuals(self) -> Residuals:
        return self._residuals(self.solver.conditional_residuals)

    @cached_property
    def row_measures(self) -> MixedRowMeasures:
        return MixedRowMeasures.of(self.working, self.solver)

    @cached_property
    def likelihood(self) -> Likelihood:
        restricted = likelihood_of(self.solver.part.profile, self.start)
        return replace(restricted, in_full=lambda: self._full_likelihood)

    @property
    def spans_constant(self) -> bool:
        return self.start.spans_constant

    def statistics(self) -> FitStatistics:
        fixed = self.linear_predictor if self.frame.offset is None else self.linear_predictor - self.frame.offset
        return summary.statistics(self.solver.part, fixed, self.working.reported_unit)

    def term_test(self, term: TermSpace) -> Outcome | None:
        if not term.coefficients:
            return None
        rows = type_two_contrasts(self.coefficients, term, lambda: self._design_root)
        coordinates = self.coefficients.projections / self.solver.unit
        return self.satterthwaite.joint_test(rows @ self.coefficients.contrasts, coordinates)

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        """Predicts for an average group. `forecast.within_groups` adds the effects of known ones."""
        return predict_rows(self.frame, self.coefficients, scope, rows)

    def simulate(self, rng: np.random.Generator) -> Residuals:
        """The variances are held at their estimates, and so the residuals keep the real ones' sum of squares."""
        solver = self.solver
        drawn = solver.part.profile.rows.finish_solving(solver.residuals_of(rng.standard_normal(solver.n)))
        return self._residuals(drawn * np.linalg.norm(solver.conditional_residuals) / np.linalg.norm(drawn))

    def _residuals(self, in_units: Floats) -> Residuals:
        solver, measures = self.solver, MixedRowMeasures.of(self.working, self.solver)
        return Residuals(
            response=solver.unweighted(in_units * solver.unit),
            plotted=in_units * self.working.reported_unit,
            normal=in_units / np.sqrt(measures.precisions * measures.residual_variances),
            label="residual" if self.frame.specification.weights is None else "weighted residual",
        )

    @cached_property
    def _design_root(self) -> Floats:
        return np.asarray(np.linalg.qr(self.frame.design_matrix()[:, self.coefficients.columns], mode="r"))

    @cached_property
    def _full_likelihood(self) -> Likelihood:
        return likelihood_of(by_maximum_likelihood(self.solver.part.profile), self.start)
