"""Poisson regression with absorbed levels, equal to R's `glm` with a dummy for each.

Of the generalized linear models only this one keeps its coefficients unbiased when the levels have few rows each
(Hausman, Hall and Griliches 1984), and it does so whatever the response's distribution (Wooldridge 1999).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.errors import ModelError
from linecheck.formula.design import plan_design
from linecheck.formula.evaluate import Scope
from linecheck.models.absorbed.solver import AbsorbedSolver, projection_within
from linecheck.models.absorbed.within import WithinFit
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.estimation import ROUGH_TOLERANCE
from linecheck.models.glm.fitting import not_converged
from linecheck.models.glm.irls import Iterate, irls
from linecheck.models.glm.model import GlmModel
from linecheck.models.glm.outcomes import read_problem
from linecheck.models.glm.working import GlmWorking
from linecheck.models.protocol import Predicted
from linecheck.models.variables import predictor_frame
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Action

# Once the fit has settled, each further step still lowers the log of a mean that is bound for zero by 1 or so.
STILL_FALLING = -0.5
# For that step a row gets at least this share of its levels' weight, or the arithmetic would lose sight of it.
LEAST_SHARE = 1e-7
USE_QUASIPOISSON = Action("Use the quasipoisson family", "/model/family", "quasipoisson")


def fit_absorbed_poisson(frame: ModelFrame, seed: int) -> "AbsorbedPoisson":
    """Leaves out the zeros that can be fitted exactly, which say nothing of the slopes (Correia et al. 2020)."""
    _check_family(frame)
    read_problem(frame)  # A response that is no count is refused before any row goes.
    left_out = frame.rows[_in_levels_of_zeros(frame)]
    whole, frame, estimable = frame, _without(frame, left_out), list[str]()
    while True:
        (problem, outcomes), unweighted = read_problem(frame), WithinFit.of(frame, frame.observed, None)
        columns, kept = unweighted.solution.q, [frame.design.names[j] for j in unweighted.solution.kept]
        estimable = estimable or kept
        if lost := [name for name in estimable if name not in kept]:
            raise _no_finite_estimate(lost)
        project = projection_within([groups.codes for groups in frame.absorbed], columns)
        point = irls(problem, project, tolerance=ROUGH_TOLERANCE * frame.n).point
        step = project(point.working_residuals, np.maximum(point.working_weights, _least_weights(frame, point)))
        if not (is_separated := (frame.observed == 0) & (step < STILL_FALLING)).any():
            break
        left_out = np.append(left_out, frame.rows[is_separated])
        frame = _without(whole, left_out)
    if not (solved := irls(problem, project, point.linear)).has_converged:
        raise not_converged(problem)
    point = solved.point
    average = float(point.working_weights.mean())
    roots = np.sqrt(point.working_weights / average)
    within = WithinFit.of(frame, point.linear - problem.offset, roots)
    if len(within.solution.kept) < len(kept):
        raise not_converged(problem)
    dispersion = problem.family.dispersion(point.pearson, within.df)
    residuals, unit = point.pearson / math.sqrt(dispersion), math.sqrt(dispersion / average)
    working = GlmWorking(
        AbsorbedSolver(frame, within.solution.q, residuals, roots, unit, absorption=within.levels),
        columns=columns,
        point=point,
        outcomes=outcomes,
        claimed_dispersion=dispersion,
        has_survey_weights=frame.weights.are_sampling,
    )
    return AbsorbedPoisson(frame, Coefficients(frame.design, within.solution, roots), working, None, seed, within)


@dataclass(frozen=True)
class AbsorbedPoisson(GlmModel):
    within: WithinFit

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        return self.within.predict(self.coefficients, scope, rows)


def _least_weights(frame: ModelFrame, point: Iterate) -> Floats:
    totals = [np.bincount(groups.codes, point.working_weights)[groups.codes] for groups in frame.absorbed]
    return LEAST_SHARE * np.min(totals, axis=0)


def _in_levels_of_zeros(frame: ModelFrame) -> Bools:
    return np.any([np.bincount(groups.codes, frame.observed)[groups.codes] == 0 for groups in frame.absorbed], axis=0)


def _without(whole: ModelFrame, rows: Ints) -> ModelFrame:
    """Levels of a category that only these rows have go with them."""
    if not len(rows):
        return whole
    is_zero, selection = np.isin(whole.rows, rows), replace(whole.selection, dropped=[*whole.selection.dropped])
    selection.drop(is_zero, "only_zeros")
    frame = whole.take(np.flatnonzero(~is_zero))
    variables = predictor_frame(frame.formula, frame.scope, frame.rows, frame.spec)
    design = plan_design(frame.formula, variables)
    return replace(frame, selection=selection, variables=variables, design=design, with_zeros=whole)


def _check_family(frame: ModelFrame) -> None:
    spec = frame.spec
    if spec.family not in ("poisson", "quasipoisson") or spec.link not in (None, "log") or spec.estimator == "firth":
        raise ModelError(
            "Only least squares and the Poisson families with a log link can absorb columns: other models are biased "
            "when a level has few rows. If each has many, put the column in the formula as factor(column). For counts "
            "or amounts, quasipoisson estimates the same ratios.",
            "/model/family",
            [] if spec.family in ("binomial", "quasibinomial") else [USE_QUASIPOISSON],
            cause="conflicting_settings",
        )


def _no_finite_estimate(names: list[str]) -> ModelError:
    return ModelError(
        f"There is no finite estimate for {count(len(names), 'coefficient')}, {listing(list(map(quote, names)))}: "
        "within the absorbed levels, it only marks rows whose response is zero. Merge rare levels, or remove the term.",
        cause="no_finite_estimate",
    )
