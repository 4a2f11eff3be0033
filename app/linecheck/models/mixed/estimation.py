"""Estimating the variances, with clear refusals where the data cannot give them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.models.mixed.likelihood import Profile, parameters_of
from linecheck.models.mixed.optimiser import (
    ARRIVED,
    ARRIVED_BUT_FOR_ROUNDING,
    ROUGHLY_NEAR,
    NotConverged,
    approach,
    minimise,
)
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts
from linecheck.models.mixed.satterthwaite import Satterthwaite, variances_of
from linecheck.prose import quote

# In residual SDs. Most real groupings lie within a factor of five of this.
STARTING_SD = 0.7
# An effect that a model had left out is usually smaller.
ADDED_SD = 0.25
# The fixed part holds a random effect when it leaves less than this share of it.
LEFT_BY_FIXED_PART = 1e-9
# From this many residual SDs between groups, the residual variance may be none at all.
DOUBTFUL_RATIO = 100
# A search that starts at zero could not leave it, as the slope there is always zero.
ZERO_SD, RESTARTING_SD = 0.01, 0.1
# Ratios of variances that are off by less than this share whiten the rows about as well as the right ones.
SLIGHT_CHANGE = 0.1
# In many rows, variances that are within this much deviance of their best whiten as well as the best do.
SLIGHT_GAIN_A_ROW, SLIGHT_WHEN_COSTLY = 1e-5, 2e-4


def estimate(designs: Sequence[RandomDesign], basis: Floats, response: Floats) -> tuple[Profile, Satterthwaite]:
    """Fit by REML.

    All is already weighted. The designs are standardized, `basis` is orthonormal, and `response` is of a size near 1.
    """
    sums = CrossProducts(designs, np.column_stack([basis, response]))
    evaluate = partial(Profile, sums, is_restricted=True)
    start = parameters_of([np.eye(design.width) * STARTING_SD for design in designs], designs)
    names = " and ".join(quote(design.name) for design in designs)
    try:
        refuse_effects_in_fixed_part(evaluate(np.zeros(len(start))))
        found = minimise(evaluate, start, variances_of)
        if _needs_no_residual(found.profile):
            raise NotConverged(is_residual_vanishing=True)
    except (NotConverged, np.linalg.LinAlgError) as failure:
        if isinstance(failure, NotConverged) and not failure.is_residual_vanishing:
            raise ModelError(
                f"The fit did not converge: the data say too little about the random effects of {names}. Remove a "
                "random slope, or write || in place of | to drop the correlations.",
                cause="not_converged",
            ) from None
        raise ModelError(
            f"The fit did not converge: the random effects of {names} leave no variance for the rows. If the response "
            "is the same throughout a group, keep one row of each group and remove the random term.",
            cause="not_converged",
        ) from None
    return found.profile, Satterthwaite.at(found)


def _needs_no_residual(profile: Profile) -> bool:
    """Effects that can fit every row leave the deviance level as σ shrinks, and a search stops anywhere along that."""
    ratios = np.sinh(profile.parameters)
    if np.abs(ratios).max() < DOUBTFUL_RATIO:
        return False
    with_less = Profile(profile.sums, np.arcsinh(2 * ratios), is_restricted=True)
    return with_less.deviance < profile.deviance + ARRIVED_BUT_FOR_ROUNDING


def reestimate(designs: Sequence[RandomDesign], basis: Floats, response: Floats, before: Profile) -> Profile:
    """Refit by REML after a small change, closely enough to examine the residuals. The designs may have grown.

    Where each step is costly, the variances keep their ratios unless the residual variance shows that they have moved.
    """
    sums = CrossProducts(designs, np.column_stack([basis, response]))
    evaluate = partial(Profile, sums, is_restricted=True)
    start = restart(designs, before.rows.factors)
    if before.sums.is_costly and len(start) == len(before.parameters):
        held = evaluate(before.parameters)
        if abs(held.variance / before.variance - 1) < SLIGHT_CHANGE:
            return held
    slight = (SLIGHT_WHEN_COSTLY if sums.is_costly else SLIGHT_GAIN_A_ROW) * len(response)
    return approach(evaluate, start, max(ROUGHLY_NEAR, slight))


def by_maximum_likelihood(restricted: Profile) -> Profile:
    evaluate, designs = partial(Profile, restricted.sums, is_restricted=False), restricted.sums.designs
    return approach(evaluate, restart(designs, restricted.rows.factors), ARRIVED)


def restart(designs: Sequence[RandomDesign], near: Sequence[Floats]) -> Floats:
    factors = [np.eye(design.width) * ADDED_SD for design in designs]
    for factor, known in zip(factors, near, strict=False):
        is_zero = np.abs(known.diagonal()) < ZERO_SD
        factor[: len(known), : len(known)] = known + np.diag(is_zero) * RESTARTING_SD
    return parameters_of(factors, designs)


def refuse_effects_in_fixed_part(plain: Profile) -> None:
    """Refuse a random effect that the fixed part gives every level already. `plain` has no random variance."""
    for design, scores in zip(plain.sums.designs, plain.fixed_scores, strict=True):
        for term in design.terms:
            total = design.columns[:, term].T @ design.columns[:, term]
            left = total - np.einsum("lip,ljp->ij", scores[:, term], scores[:, term])
            if np.linalg.eigvalsh(left)[0] < LEFT_BY_FIXED_PART * total.trace():
                raise ModelError(
                    f"The fixed terms already give each {quote(design.name)} its own effect, so nothing is left from "
                    "which to estimate the random one. Keep it as a fixed term or as a random term, not both.",
                    cause="conflicting_settings",
                )
