"""Finding the least deviance: quasi-Newton steps to get near it, then Newton's to arrive and to prove it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats

# An SD between groups of a million residual SDs, past which the sums have too few digits left.
FARTHEST = math.asinh(1e6)
# An SD below this many residual SDs is zero, as nothing could tell them apart.
NEGLIGIBLE = 1e-5
# The fit has converged when a Newton step would gain less deviance than this, or than the second if none gains any.
ARRIVED, ARRIVED_BUT_FOR_ROUNDING = 1e-9, 1e-3
# The gains in deviance at which the quasi-Newton steps stop: for a fit, and for residuals that are only examined.
NEAR, ROUGHLY_NEAR = 1e-12, 1e-2
# After a step that gains more than this, the curvature has changed too much to be learnt from the steps.
STILL_FAR = 1.0
# A Newton step should end on level ground, or on less than this share of the slope.
SLOPE_LEFT = 0.6
# One step changes a large SD by a factor of e at most.
LONGEST_STEP = 1.0
# A curvature below this is flat: the data say nothing of that combination of parameters.
FLAT = 1e-3
DIFFERENCE_STEP = 1e-4
MOST_ROUNDS, MOST_STEPS, MOST_SHORTENINGS = 20, 300, 12


class Point(Protocol):
    """A fit at one value of the variance parameters."""

    parameters: Floats
    deviance: float

    @property
    def gradient(self) -> Floats: ...

    @property
    def rough_hessian(self) -> Floats: ...


Profile = TypeVar("Profile", bound=Point)
Evaluate = Callable[[Floats], Profile]


class NotConverged(Exception):
    """No minimum was found."""

    def __init__(self, is_residual_vanishing: bool = False) -> None:
        self.is_residual_vanishing = is_residual_vanishing


@dataclass(frozen=True)
class Minimum(Generic[Profile]):
    profile: Profile
    curvatures: Floats
    directions: Floats
    """The Hessian of the deviance has these eigenvalues, and these eigenvectors as columns."""
    slopes: list[Floats]
    """The derivatives of what was watched, with one parameter to a row."""

    @property
    def errors(self) -> Floats:
        """Columns whose products are the inverse Hessian, but for the directions in which the deviance is flat."""
        is_known = self.curvatures >= FLAT
        return self.directions[:, is_known] / np.sqrt(self.curvatures[is_known])


def approach(evaluate: Evaluate[Profile], start: Floats, tolerance: float) -> Profile:
    """Take Newton steps by the rough Hessian, and then BFGS steps, until the next would gain less than `tolerance`.

    A library's line search leaps to where the deviance is level and the arithmetic fails, so these steps are capped.
    """
    profile = evaluate(start)
    inverse_hessian = _inverse_hessian(profile)
    for _ in range(MOST_STEPS):
        step = -inverse_hessian @ profile.gradient
        if -step @ profile.gradient < tolerance or _is_too_far(profile):
            break
        if (better := _descend(evaluate, profile, step)) is None:
            break
        moved, change = better.parameters - profile.parameters, better.gradient - profile.gradient
        if profile.deviance - better.deviance > STILL_FAR and _went_as_foretold(profile, better, step):
            inverse_hessian = _inverse_hessian(better)
        elif (curvature := moved @ change) > 1e-8 * np.linalg.norm(moved) * np.linalg.norm(change):
            update = np.eye(len(moved)) - np.outer(moved, change) / curvature
            inverse_hessian = update @ inverse_hessian @ update.T + np.outer(moved, moved) / curvature
        else:
            # The slope has not eased, so the next step in this direction can be longer.
            inverse_hessian = inverse_hessian + 2 * np.outer(moved, moved) / -(moved @ profile.gradient)
        profile = better
    return profile


def minimise(evaluate: Evaluate[Profile], start: Floats, watch: Callable[[Profile], list[Floats]]) -> Minimum[Profile]:
    """Return a point that is proved a minimum, with the derivatives of the arrays that `watch` gives."""
    for _ in range(MOST_ROUNDS):
        profile = approach(evaluate, start, NEAR)
        if _is_too_far(profile):
            raise NotConverged(is_residual_vanishing=True)
        is_zero = np.abs(profile.parameters) < NEGLIGIBLE
        if is_zero.any():
            # A generalized model's coefficient may lie that near zero by chance, and be known to more digits.
            zeroed, rounding = evaluate(profile.parameters * ~is_zero), ARRIVED + 1e-13 * abs(profile.deviance)
            profile = zeroed if zeroed.deviance < profile.deviance + rounding else profile
        found = _differentiated(evaluate, profile, watch)
        pulls = profile.gradient @ found.directions
        steps = -pulls / np.maximum(np.abs(found.curvatures), FLAT)
        gain = -float(steps @ pulls) / 2
        # A variance of zero always has a slope of zero, so only the curvature shows that it should grow.
        is_saddle = found.curvatures[0] < -FLAT
        if gain < ARRIVED and not is_saddle:
            return found
        if is_saddle:
            steps[0] = math.copysign(0.5, steps[0])
        better = _descend(evaluate, profile, found.directions @ steps)
        if better is None:
            if gain < ARRIVED_BUT_FOR_ROUNDING:
                return found
            break
        start = better.parameters
    raise NotConverged


def _differentiated(
    evaluate: Evaluate[Profile], profile: Profile, watch: Callable[[Profile], list[Floats]]
) -> Minimum[Profile]:
    def measure(shift: Floats) -> list[Floats]:
        shifted = evaluate(profile.parameters + shift)
        return [shifted.gradient, *watch(shifted)]

    differences = [
        [(above - below) / (2 * DIFFERENCE_STEP) for above, below in zip(measure(shift), measure(-shift), strict=True)]
        for shift in np.eye(len(profile.parameters)) * DIFFERENCE_STEP
    ]
    hessian, *slopes = (np.array(rows) for rows in zip(*differences, strict=True))
    curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
    return Minimum(profile, curvatures, directions, slopes)


def _descend(evaluate: Evaluate[Profile], profile: Profile, step: Floats) -> Profile | None:
    """Cap the step, and shorten it until it gains something."""
    step = step / max(np.abs(step).max() / LONGEST_STEP, 1)
    least_gain = max(NEAR, 1e-14 * abs(profile.deviance))
    for _ in range(MOST_SHORTENINGS):
        try:
            trial = evaluate(profile.parameters + step)
        except np.linalg.LinAlgError:
            return None  # The residual variance has been lost in rounding.
        rise, slope = trial.deviance - profile.deviance, min(float(step @ profile.gradient), 0)
        if rise < -least_gain:
            return trial
        if max(rise, -slope) < least_gain:
            break
        # Go to the foot of the parabola through both points, within limits.
        step = step * min(max(-slope / max(2 * (rise - slope), least_gain), 0.1), 0.5)
    return None


def _inverse_hessian(profile: Point) -> Floats:
    """Rounding can leave a curvature of zero or less, which would send a step uphill."""
    curvatures, directions, _ = lapack.dsyev(profile.rough_hessian)
    return directions / np.maximum(np.abs(curvatures), FLAT) @ directions.T


def _went_as_foretold(before: Point, after: Point, step: Floats) -> bool:
    """The rough Hessian is no guide if a step had to be shortened, or ends on nearly as steep a slope as it began."""
    moved, wanted = np.abs(after.parameters - before.parameters).max(), np.abs(step).max()
    has_eased = wanted > LONGEST_STEP or step @ after.gradient > SLOPE_LEFT * (step @ before.gradient)
    return bool(has_eased and moved > 0.9 * min(wanted, LONGEST_STEP))


def _is_too_far(profile: Point) -> bool:
    return bool(np.abs(profile.parameters).max() > FARTHEST)
