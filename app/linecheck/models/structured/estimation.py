"""Estimating the structure together with any random effects, and how sure the estimates are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.models.mixed.estimation import restart
from linecheck.models.mixed.optimiser import ARRIVED, FLAT, ROUGHLY_NEAR, Minimum, NotConverged, approach, minimise
from linecheck.models.mixed.satterthwaite import Satterthwaite
from linecheck.models.structured.likelihood import Problem, StructuredProfile
from linecheck.models.structured.reading import BY_LEVEL, IN_TIME
from linecheck.prose import quote

# A level whose SD is below this share of the largest has none, and would pin the fit to its own rows.
VANISHING_SD = 1e-4
# Less deviance than this is gained by moving a correlation or a log SD by 0.02, far too little to raise an alarm.
SLIGHT_GAIN_A_ROW = 5e-4


@dataclass(frozen=True)
class Uncertainty:
    """What follows from the curvature of the deviance."""

    satterthwaite: Satterthwaite
    level_df: Floats
    """Those of each level's variance."""
    correlation_error: float
    """The standard error of the last parameter."""
    added_variance: Floats
    """What estimating the variances adds to the covariance of the projections, over σ² (Kenward and Roger 1997)."""

    @classmethod
    def at(cls, minimum: Minimum[Any]) -> "Uncertainty":
        profile, (*variances, by_level, coefficients) = minimum.profile, minimum.slopes
        satterthwaite = Satterthwaite.at(replace(minimum, slopes=variances))
        level_moves = minimum.errors.T @ by_level
        moves = np.linalg.solve(profile.inverse_root, coefficients.T @ minimum.errors)
        return cls(
            satterthwaite,
            satterthwaite.df_of(profile.variance * profile.sds**2, level_moves),
            float(np.sqrt(2 * minimum.directions[-1] ** 2 @ (1 / np.maximum(minimum.curvatures, FLAT)))),
            # The parameters' covariance is twice the deviance's inverse curvature. It is counted once for the noise
            # that it adds to the estimates, and once for the bias that it gives their errors.
            4 * moves @ moves.T / profile.variance,
        )


def estimate(problem: Problem, factors: Sequence[Floats], residuals: Floats) -> tuple[StructuredProfile, Uncertainty]:
    """Fits by REML, from the random effects' `factors` and the `residuals` of the model without a structure."""
    start = _parameters(problem, factors, problem.structure.start(residuals))
    try:
        found = minimise(partial(StructuredProfile, problem), start, _watched)
    except (NotConverged, np.linalg.LinAlgError):
        _refuse_vanishing_level(_near(problem, start, ROUGHLY_NEAR))
        spec = problem.ordinary.frame.spec
        raise ModelError(
            "The fit did not converge: the data say too little about the structure of the errors. Remove "
            f"{'the correlation' if spec.variance_by is None else 'variance_by'}, or any random slope.",
            IN_TIME if spec.variance_by is None else BY_LEVEL,
            cause="not_converged",
        ) from None
    _refuse_vanishing_level(found.profile)
    return found.profile, Uncertainty.at(found)


def reestimate(problem: Problem, before: StructuredProfile, factors: Sequence[Floats]) -> StructuredProfile:
    """Refits after a small change, closely enough to examine the residuals. Where that is costly, nothing moves."""
    start = _parameters(problem, factors, before.own_parameters)
    if before.mixed is not None and before.mixed.sums.is_costly and len(start) == len(before.parameters):
        return StructuredProfile(problem, before.parameters)
    return _near(problem, start, max(ROUGHLY_NEAR, SLIGHT_GAIN_A_ROW * problem.ordinary.n))


def by_maximum_likelihood(restricted: StructuredProfile) -> StructuredProfile:
    problem = replace(restricted.problem, is_restricted=False)
    return _near(problem, _parameters(problem, factors_of(restricted), restricted.own_parameters), ARRIVED)


def factors_of(profile: StructuredProfile) -> list[Floats]:
    return [] if profile.mixed is None else profile.mixed.rows.factors


def _near(problem: Problem, start: Floats, tolerance: float) -> StructuredProfile:
    return approach(partial(StructuredProfile, problem), start, tolerance)


def _parameters(problem: Problem, factors: Sequence[Floats], own: Floats) -> Floats:
    start = own.copy()
    if problem.structure.succession is not None:
        # A correlation of 1 has a slope of zero, so a search that starts there could not leave it.
        start[-1] = max(abs(start[-1]), problem.structure.rough_errors[-1])
    return np.append(restart(problem.designs, factors) if problem.designs else [], start)


def _watched(profile: StructuredProfile) -> list[Floats]:
    """Returns the variances that Satterthwaite's df need, then each level's, and last the coefficients."""
    effects = [] if profile.mixed is None else profile.mixed.rows.effect_covariances
    relative = [profile.inverse_root @ profile.inverse_root.T, np.ones(()), *effects, profile.sds**2]
    return [*(profile.variance * matrix for matrix in relative), profile.coefficients]


def _refuse_vanishing_level(profile: StructuredProfile) -> None:
    groups = profile.problem.ordinary.frame.variance_groups
    if groups is not None and profile.sds.min() < VANISHING_SD * profile.sds.max():
        raise ModelError(
            f"The fit did not converge: it can pass through every row where {quote(groups.name)} is "
            f"{quote(groups.levels[int(profile.sds.argmin())])}, which leaves that level no variance. "
            "Merge it with another or leave it out, or remove variance_by.",
            BY_LEVEL,
            cause="not_converged",
        ) from None
