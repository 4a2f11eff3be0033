"""The negative binomial's theta, by maximum likelihood. The smaller it is, the more the counts vary."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import scipy
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.repeats import places_among
from linecheck.models.glm.families import negative_binomial
from linecheck.models.glm.irls import TOLERANCE, Iterate, Problem, Projection, Solved, irls

SMALLEST_THETA = 1e-8
# When theta is this many times the largest mean, the counts are Poisson to within the rounding of its score.
LARGEST_THETA_OVER_MEAN = 1e5
MOST_ALTERNATIONS = 50
# However rough the fit, theta is found again until it changes no row's variance by more than this share.
LARGEST_LAST_CHANGE = 0.1


class ThetaSearch:
    """Finds the likeliest theta of these counts, given their means."""

    def __init__(self, observed: Floats, weights: Floats) -> None:
        self.observed, self.weights = observed, weights
        self.counts = np.unique(observed)
        self.frequencies = np.bincount(places_among(self.counts, observed), weights)

    def best(self, mean: Floats, guess: float, precision: float) -> float:
        """Infinite where the counts vary no more than a Poisson's. `precision` is relative."""
        shortfall = mean - self.observed

        @cache
        def score(log_theta: float) -> float:
            theta = math.exp(log_theta)
            from_counts = self.frequencies @ (special.digamma(self.counts + theta) - special.digamma(theta))
            return theta * float(from_counts + self.weights @ (shortfall / (mean + theta) - np.log1p(mean / theta)))

        lowest, highest = math.log(SMALLEST_THETA), math.log(LARGEST_THETA_OVER_MEAN * max(mean.max(), 1))
        near, stride = (math.log(guess), 0.1) if math.isfinite(guess) else (0.0, 0.5)
        stride = math.copysign(stride, score(near))
        while lowest < near < highest:
            far = min(max(near + stride, lowest), highest)
            if score(far) * stride < 0:
                return math.exp(scipy.optimize.brentq(score, near, far, xtol=precision))
            near, stride = far, 2 * stride
        return math.inf if stride > 0 else SMALLEST_THETA


def irls_with_theta(
    problem: Problem, project: Projection, start: Floats | Iterate | None = None, tolerance: float = TOLERANCE
) -> Solved:
    """Alternates between the means and theta, as `MASS::glm.nb` does. The two are orthogonal, so this is quick."""
    if start is None:
        # A Poisson fit chases the largest counts, and can leave the others with means too small to recover from.
        problem = replace(problem, family=negative_binomial(1.0))
    # A fit's means are near enough to find theta by.
    solved = (
        Solved(start.under(problem), True, 0)
        if isinstance(start, Iterate)
        else irls(problem, project, start, tolerance=tolerance)
    )
    iterations, search = solved.iterations, ThetaSearch(problem.observed, problem.weights)
    settled = min(math.sqrt(tolerance), LARGEST_LAST_CHANGE)
    for _ in range(MOST_ALTERNATIONS):
        point = solved.point
        family = negative_binomial(search.best(point.mean, point.problem.family.theta or math.inf, settled / 100))
        change = np.abs(family.variance(point.mean) / point.problem.family.variance(point.mean) - 1).max()
        if iterations and solved.has_converged and change < settled / 10:
            return Solved(point.under(replace(problem, family=family)), True, iterations)  # The means would not move.
        solved = irls(replace(problem, family=family), project, point, tolerance=tolerance)
        iterations += solved.iterations
        if not solved.has_converged or change < settled:
            return replace(solved, iterations=iterations)
    return Solved(solved.point, False, iterations)
