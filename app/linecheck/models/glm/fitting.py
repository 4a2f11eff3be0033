"""Fits a generalized linear model to a frame."""

import math
from dataclasses import replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.models.coefficients import Coefficients, check_estimable
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.estimation import Estimate, maximum_likelihood
from linecheck.models.glm.firth import firth
from linecheck.models.glm.irls import Iterate, Problem
from linecheck.models.glm.model import GlmModel
from linecheck.models.glm.outcomes import read_problem
from linecheck.models.glm.separation import Separation
from linecheck.models.glm.working import GlmWorking
from linecheck.models.solver import PlainSolver
from linecheck.stats.least_squares import least_squares, orthonormal
from linecheck.stats.patterns import patterns_in

# Separated rows tend to no weight at all. With this share of the others' they change no result, yet the columns that
# only they determine are still told apart.
SEPARATED_WEIGHT = 1e-10


def fit_glm(frame: ModelFrame, seed: int) -> GlmModel:
    (problem, outcomes), matrix, intercept = read_problem(frame), frame.design_matrix(), frame.design.intercept
    columns = least_squares(matrix, frame.observed, None, intercept).q
    # With no dispersion to estimate, a table can have a coefficient for every cell.
    if not (1 < columns.shape[1] == frame.n and problem.family.has_fixed_variance):
        check_estimable(frame, columns.shape[1])
    patterns = patterns_in(columns)
    estimate, is_penalised = maximum_likelihood(problem, columns, patterns), frame.spec.estimator == "firth"
    separation = estimate.separation
    if is_penalised:
        estimate = Estimate(firth(problem, columns))
    if not estimate.is_usable:
        raise not_converged(problem)
    point = estimate.solved.point
    weights = _working_weights(point, estimate.separation)
    average = float(weights.mean())
    roots = np.sqrt(weights / average)
    solution = least_squares(matrix, point.linear - problem.offset, roots, intercept, may_overwrite=True)
    if len(solution.kept) < columns.shape[1]:
        raise not_converged(problem)
    pearson = point.weighted_residuals * (~estimate.separation.rows if estimate.separation else 1)
    dispersion = problem.family.dispersion(pearson, frame.n - len(solution.kept))
    residuals, unit = pearson / math.sqrt(dispersion), math.sqrt(dispersion / average)
    working = GlmWorking(
        PlainSolver(frame, solution.q, residuals, roots, unit, patterns=patterns),
        columns=columns,
        point=point,
        outcomes=outcomes,
        claimed_dispersion=dispersion,
        is_penalised=is_penalised,
        has_survey_weights=frame.weights.are_sampling,
    )
    if estimate.separation:
        free = working.solver.weighted(estimate.separation.free_directions.T @ columns.T) @ working.basis
        working = replace(working, unbounded=orthonormal(free.T / np.linalg.norm(free, axis=1)).T)
    return GlmModel(frame, Coefficients(frame.design, solution, roots), working, separation, seed)


def _working_weights(point: Iterate, separation: Separation | None) -> Floats:
    if separation is None:
        return point.working_weights
    others = point.working_weights[~separation.rows]
    return np.where(separation.rows, SEPARATED_WEIGHT * (others.mean() if len(others) else 1), point.working_weights)


def not_converged(problem: Problem) -> ModelError:
    family, link = problem.family, problem.link
    safe = "logit" if family.measures == "successes" else "log"
    if link.must_be_positive or (link.name == "log" and safe != "log"):
        bounds = "between 0 and 1" if family.measures == "successes" else "above zero"
        for_ratios = " For risk ratios, use the quasipoisson family." if link.name == "log" else ""
        return ModelError(
            f"The fit did not converge: with the {link.name} link, it cannot keep every row's mean {bounds}. "
            f"Use the {safe} link, which always does.{for_ratios}",
            "/model/link",
            cause="not_converged",
        )
    return ModelError(
        "The fit did not converge, so there are no estimates to report. Look for values of the response, the offset "
        "or a predictor that are many orders of magnitude from the rest, or try a simpler model.",
        cause="not_converged",
    )
