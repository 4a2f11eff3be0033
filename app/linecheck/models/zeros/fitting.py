"""Fits a two-part model to a frame."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg, special

from linecheck.arrays import Floats
from linecheck.formula.design import plan_design
from linecheck.formula.terms import Formula
from linecheck.models.build import total_offset
from linecheck.models.coefficients import Coefficients, check_estimable
from linecheck.models.estimating import Block, Equations
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.estimation import maximum_likelihood
from linecheck.models.glm.families import POISSON, negative_binomial
from linecheck.models.glm.fitting import not_converged
from linecheck.models.glm.inflation import constant_inflation
from linecheck.models.glm.irls import Problem, irls, projection_onto
from linecheck.models.glm.outcomes import read_problem
from linecheck.models.glm.scatter import Scatter
from linecheck.models.solver import PlainSolver
from linecheck.models.working import GaussianWorking
from linecheck.models.zeros import refusals
from linecheck.models.zeros.estimation import TwoPartFit, maximise, maximise_over
from linecheck.models.zeros.likelihood import MAIN, SHAPE, ZERO, TwoParts
from linecheck.models.zeros.model import TwoPartModel
from linecheck.models.zeros.working import TwoPartWorking, as_glm, weighted_scores
from linecheck.prose import listing, shorten
from linecheck.stats.least_squares import least_squares, orthonormal
from linecheck.stats.patterns import Pools

# An inflated fit starts with at least this share of extra zeros, as its likelihood is flat near none.
LEAST_STARTING_SHARE = 0.05


def fit_two_parts(frame: ModelFrame, seed: int) -> TwoPartModel:
    refusals.check_request(frame)
    (problem, outcomes), formula = read_problem(frame), frame.formula
    frames = (
        frame,
        _with_formula(frame, formula.zero_part or Formula(formula.response, formula.terms, formula.intercept)),
    )
    main, zero = (least_squares(part.design_matrix(), frame.observed, None, part.design.intercept).q for part in frames)
    for part, columns in zip(frames, (main, zero), strict=True):
        check_estimable(part, columns.shape[1])
    refusals.check_rows(frame, main.shape[1])
    _check_terms_above_zero(frame, main.shape[1])
    start = TwoPartFit(_start(frames, problem, main, zero), frame.observed, problem.weights, (main, zero))
    found = maximise_over(Pools.of(frame.rows), start) if frame.selection.has_repeats else maximise(start)
    if found.runaway is not None or not found.has_stopped_rising:
        raise refusals.not_converged(frames, found)
    fit = found.fit
    if problem.family.theta is not None:
        problem = replace(problem, family=negative_binomial(float(fit.parts.shape[0])))
    constant = [_with_formula(frame, Formula(formula.response, (), True))] if fit.parts.has_theta else []
    blocks = tuple(_block(own, fit, part) for part, own in enumerate([*frames, *constant]))
    designs = [block.coefficients.fitted_coordinates(block.frame) for block in blocks]
    information = fit.observed_information(designs)
    if [design.shape for design in designs] != [design.shape for design in fit.designs] or not _is_peak(information):
        raise refusals.not_converged(frames, found)
    inverse: Floats = linalg.inv(information)
    to_projections = (
        (design.T * _score_weights(frame, fit, part) ** 0.5) @ block.working.basis
        for part, (design, block) in enumerate(zip(designs, blocks, strict=True))
    )
    residuals, roots, unit = weighted_scores(fit, MAIN)
    working = TwoPartWorking(
        PlainSolver(frame, blocks[MAIN].coefficients.solution.q, residuals, roots, unit),
        columns=main,
        point=as_glm(problem, fit),
        outcomes=outcomes,
        claimed_dispersion=1.0,
        has_survey_weights=frame.weights.are_sampling,
        fit=fit,
        blocks=blocks,
        precisions=np.ones(frame.n),
    )
    equations = Equations(blocks, inverse @ linalg.block_diag(*to_projections))
    return TwoPartModel(frame, blocks[MAIN].coefficients, working, None, seed, equations, inverse)


def _with_formula(frame: ModelFrame, formula: Formula) -> ModelFrame:
    return replace(
        frame,
        specification=replace(frame.specification, formula=formula),
        design=plan_design(formula, frame.variables),
        offset=total_offset(formula.offsets, frame.scope, frame.rows),
    )


def _check_terms_above_zero(frame: ModelFrame, rank: int) -> None:
    """A column that only the zeros tell apart from the others has no estimate in the main part."""
    matrix, is_above, intercept = frame.design_matrix(), frame.observed > 0, frame.design.intercept
    kept = least_squares(matrix[is_above], frame.observed[is_above], None, intercept).kept
    if len(kept) < rank:
        lost = np.setdiff1d(least_squares(matrix, frame.observed, None, intercept).kept, kept)
        raise refusals.no_counts_to_fit(listing([shorten(frame.design.names[j]) for j in lost]))


def _start(frames: tuple[ModelFrame, ModelFrame], problem: Problem, main: Floats, zero: Floats) -> TwoParts:
    is_hurdle, is_count = frames[MAIN].spec.zeros == "hurdle", problem.family.measures == "counts"
    rows, project = np.flatnonzero(problem.observed), projection_onto(main)
    share, shape = len(rows) / len(main), math.inf if problem.family.theta is None else 1.0
    if not is_count:
        linear, shape = _fit_amounts(problem, main)
    else:
        # A negative binomial start is not thrown by the largest counts.
        point = irls(replace(problem, family=negative_binomial(1.0)), project, tolerance=1e-3).point
        linear = point.linear
        if not is_hurdle:
            scatter = Scatter("counts", True, np.ones(len(main)), point.mean, point.mean)
            start = replace(
                point, problem=replace(problem, family=POISSON if math.isinf(shape) else point.problem.family)
            )
            linear, extra, _ = constant_inflation(start, scatter, project)
            share = max(float(extra.mean()), LEAST_STARTING_SHARE)
    offset = np.zeros(len(zero)) if frames[ZERO].offset is None else frames[ZERO].offset
    log_odds = offset + zero @ ((special.logit(share) - offset) @ zero)
    return TwoParts(
        is_hurdle, is_count, problem.link, np.array([linear, log_odds, np.full(len(main), math.log(shape))])
    )


def _fit_amounts(problem: Problem, columns: Floats) -> tuple[Floats, float]:
    """Returns every row's linear predictor, and the shape, from the gamma fit to the amounts above zero."""
    rows = np.flatnonzero(problem.observed)
    above = problem.take(rows)
    estimate = maximum_likelihood(above, orthonormal(columns[rows]))
    point = estimate.solved.point
    linear = problem.offset + columns @ np.linalg.lstsq(columns[rows], point.linear - above.offset)[0]
    if not estimate.is_usable or problem.at(linear) is None:
        raise not_converged(problem)
    dispersion = float(point.pearson @ point.pearson) / above.weights.mean() / (len(rows) - columns.shape[1])
    if dispersion < 1e-18:
        raise refusals.all_alike()
    return linear, 1 / dispersion


def _score_weights(frame: ModelFrame, fit: TwoPartFit, part: int) -> Floats:
    """How much each row tells of a part. Beyond a hurdle a zero tells nothing, but a series must keep every step."""
    is_series = frame.has_usable_order and frame.clusters is None
    if part == ZERO or is_series or not fit.parts.is_hurdle:
        return fit.weights * (1.0 if part == SHAPE else fit.parts.information[part])
    return fit.weights * (fit.observed > 0) * (1.0 if part == SHAPE else fit.parts.information_above_zero)


def _block(frame: ModelFrame, fit: TwoPartFit, part: int) -> Block:
    linear, roots = fit.parts.predictors[part], None if part == SHAPE else weighted_scores(fit, part)[1]
    target = linear if frame.offset is None else linear - frame.offset
    solution = least_squares(frame.design_matrix(), target, roots, frame.design.intercept)
    sds = np.sqrt(_score_weights(frame, fit, part))
    residuals = fit.weights * fit.derivatives.first[part] / np.where(sds > 0, sds, 1)
    sampling = frame.weights.roots if frame.weights.are_sampling else None
    scores = PlainSolver(frame, orthonormal(fit.designs[part] * sds[:, None]), residuals, sampling, 1.0)
    return Block(frame, Coefficients(frame.design, solution, roots), linear, GaussianWorking(scores))


def _is_peak(information: Floats) -> bool:
    """Whether the likelihood falls in every direction. Two parts can otherwise trade zeros at no cost."""
    scales = np.sqrt(np.abs(np.diagonal(information)))
    return bool(np.linalg.eigvalsh(information / scales / scales[:, None])[0] > 1e-10)
