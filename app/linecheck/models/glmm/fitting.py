"""Fits a generalized mixed model to a frame, or says why it cannot."""

import math
import sys
from dataclasses import replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.models.coefficients import Coefficients, check_estimable
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.fitting import fit_glm
from linecheck.models.glm.model import GlmModel
from linecheck.models.glm.outcomes import family_and_link
from linecheck.models.glmm.averaging import VarianceErrors
from linecheck.models.glmm.estimation import Errors, estimate
from linecheck.models.glmm.laplace import Laplace, RandomPrior
from linecheck.models.glmm.model import GlmmModel
from linecheck.models.glmm.quadrature import step_to_exact_fit
from linecheck.models.glmm.working import Curvature, GlmmWorking, Linearised, at_modes
from linecheck.models.mixed.estimation import STARTING_SD, refuse_effects_in_fixed_part
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.model import generalised, refuse_what_does_not_mix
from linecheck.models.mixed.optimiser import NotConverged
from linecheck.models.mixed.row_covariance import CrossProducts
from linecheck.models.mixed.satterthwaite import Satterthwaite
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.solver import PlainSolver
from linecheck.prose import count, listing, quote
from linecheck.schemas.ways_out import NAME_CLUSTER
from linecheck.stats.least_squares import least_squares
from linecheck.stats.sandwich import Covariance

# Under these the linear predictor may take any value, as a normal effect can.
LINKS = {"binomial": ("logit", "probit", "cloglog"), "poisson": ("log",), "negative_binomial": ("log",)}
IN_PLACE_OF = {
    "quasibinomial": "Use the binomial family, with (1 | row_number()) for any extra variation",
    "quasipoisson": "Use the negative binomial family",
    "gamma": "Model the log of the response with the gaussian family",
}
# With an SD between groups beyond this on the scale of the link, nearly every group's response is a certainty.
LARGEST_SD = 15.0
OR_CLUSTER = "remove the random terms and name the groups as clusters"


def fit_glmm(frame: ModelFrame, seed: int) -> GlmmModel:
    _refuse_family(frame)
    refuse_what_does_not_mix(frame)
    start = fit_glm(frame, seed)
    check_estimable(frame, start.coefficients.rank)
    _refuse_separation(start)
    _refuse_constant_groups(start)
    laplace, errors = _estimated(start)
    step, problem = Linearised(laplace), start.working.point.problem
    roots, unit = step.roots, step.unit
    response = laplace.fixed - problem.offset + step.misses
    solution = least_squares(frame.design_matrix(), response, roots, frame.design.intercept, may_overwrite=True)
    if len(solution.kept) < start.coefficients.rank:
        raise _not_converged(frame)
    solver = step.solver(PlainSolver(frame, solution.q, solution.residuals / unit, roots, unit), frame.random)
    solver = replace(solver, part=replace(solver.part, satterthwaite=_as_satterthwaite(errors, solver)))
    curvature = _curvature(solver, laplace, start.working.columns, errors)
    classical = curvature.applied_to(np.linalg.inv(curvature.bread) * unit**2)
    working = GlmmWorking(
        solver,
        columns=start.working.columns,
        point=at_modes(laplace, problem.weights),
        outcomes=start.working.outcomes,
        claimed_dispersion=1.0,
        laplace=laplace,
        curvature=curvature,
        classical=Covariance.with_df(classical, math.inf),
    )
    coefficients = Coefficients(
        frame.design, generalised(solution, solver, solver.part.profile, unit), solver.treated(np.ones(frame.n))
    )
    in_variances = VarianceErrors(
        laplace.rows.effect_covariances, errors.of_covariances, curvature.from_variances, classical
    )
    return GlmmModel(frame, coefficients, working, None, seed, in_variances)


def _estimated(start: GlmModel) -> tuple[Laplace, Errors]:
    frame, working = start.frame, start.working
    designs = tuple(grouping.design for grouping in frame.random)
    prior = RandomPrior(designs, [np.eye(design.width) * STARTING_SD / design.width for design in designs])
    no_variances = np.zeros(sum(len(design.free_entries[0]) for design in designs))
    apart = np.random.default_rng(0).standard_normal(frame.n)  # Any response that the fixed part does not fit.
    sums = CrossProducts(designs, np.column_stack([working.columns, apart]))
    refuse_effects_in_fixed_part(Profile(sums, no_variances, is_restricted=True))
    try:
        laplace, errors = estimate(Laplace.at(working.point.problem, prior, working.point.linear), working.columns)
    except (NotConverged, np.linalg.LinAlgError):
        raise _not_converged(frame) from None
    if laplace.prior.row_variances.mean() > LARGEST_SD**2:
        raise ModelError(
            "The fit did not converge: the groups all but decide the response, so their variance grows without limit. "
            f"Keep one row of each group, or {OR_CLUSTER}.",
            actions=[NAME_CLUSTER],
            cause="not_converged",
        )
    return laplace, errors


def _as_satterthwaite(errors: Errors, solver: MixedSolver) -> Satterthwaite:
    """The variances' own errors, in a linear model's units. The family leaves no residual variance to be in error."""
    count, moves = len(errors.with_variances), [m / (math.sqrt(2) * solver.unit**2) for m in errors.of_covariances]
    no_moves = np.broadcast_to(0.0, (count, solver.width, solver.width))
    return Satterthwaite(no_moves, np.zeros(count), moves, sys.maxsize, errors.is_identified)


def _curvature(solver: MixedSolver, laplace: Laplace, columns: Floats, errors: Errors) -> Curvature:
    in_basis = solver.treated(columns.T) @ solver.basis
    moves = errors.of_fixed @ in_basis / solver.unit
    return Curvature(
        moves.T @ moves, errors.with_variances @ in_basis, step_to_exact_fit(laplace, errors, columns) @ in_basis
    )


def _refuse_family(frame: ModelFrame) -> None:
    family, link = family_and_link(frame.spec)
    if family.name not in LINKS:
        raise ModelError(
            f"The {family.title} family cannot have random terms. {IN_PLACE_OF[family.name]}; or {OR_CLUSTER}.",
            "/model/family",
            [NAME_CLUSTER],
            cause="conflicting_settings",
        )
    if link.name not in LINKS[family.name]:
        raise ModelError(
            f"With the {link.name} link, some groups' effects would give an impossible mean. Use "
            f"{listing(LINKS[family.name], last='or')}; or {OR_CLUSTER}.",
            "/model/link",
            [NAME_CLUSTER],
        )
    if frame.spec.estimator == "firth":
        raise ModelError(
            f"Firth's fit cannot have random terms. Leave the estimator out, or {OR_CLUSTER}.",
            "/model/estimator",
            [NAME_CLUSTER],
            cause="conflicting_settings",
        )


def _refuse_separation(start: GlmModel) -> None:
    if start.separation is None:
        return
    coefficients = start.coefficients
    is_lost = np.isnan(start.classical.standard_errors(coefficients.contrasts))
    names = [quote(name) for name, lost in zip(coefficients.names, is_lost, strict=True) if lost]
    rows = count(int(start.separation.rows.sum()), "row")
    raise ModelError(
        f"The fit cannot converge: the fixed terms predict {rows} perfectly, which leaves no finite estimate of "
        f"{listing(names, last='or')}. Merge or leave out those levels, or drop the term; or {OR_CLUSTER}, and use "
        "Firth's penalised fit.",
        actions=[NAME_CLUSTER],
        cause="no_finite_estimate",
    )


def _refuse_constant_groups(start: GlmModel) -> None:
    """The likelihood then rises for ever with the variance, though its approximation may seem to have a maximum."""
    observed = start.frame.observed
    if start.family.measures != "successes" or not np.isin(observed, (0, 1)).all():
        return
    for groups in (grouping.groups for grouping in start.frame.random):
        if np.isin(np.bincount(groups.codes, observed) / groups.sizes, (0, 1)).all():
            raise ModelError(
                f"The response is the same throughout each {quote(groups.name)}, so the variance between them has no "
                "finite estimate. Keep one row of each and remove the random term.",
                cause="no_finite_estimate",
            )


def _not_converged(frame: ModelFrame) -> ModelError:
    names = " and ".join(quote(grouping.groups.name) for grouping in frame.random)
    return ModelError(
        f"The fit did not converge: the data say too little about the random effects of {names}. Remove a random "
        f"slope, or write || in place of | to drop the correlations; or {OR_CLUSTER}.",
        actions=[NAME_CLUSTER],
        cause="not_converged",
    )
