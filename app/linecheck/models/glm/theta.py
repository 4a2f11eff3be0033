"""The negative binomial's theta, by maximum likelihood. The smaller it is, the more the counts vary."""

import math
from dataclasses import replace

import numpy as np
import scipy
from scipy import special

from linecheck.arrays import Floats
from linecheck.models.glm.families import negative_binomial
from linecheck.models.glm.irls import TOLERANCE, Problem, Projection, Solved, irls

SMALLEST_THETA = 1e-8
# When theta is this many times the largest mean, the counts are Poisson to within the rounding of its score.
LARGEST_THETA_OVER_MEAN = 1e5
MOST_ALTERNATIONS = 50


def best_theta(observed: Floats, mean: Floats, weights: Floats, guess: float = math.inf) -> float:
    """Given the means. Infinite where the counts vary no more than a Poisson's."""
    counts, codes = np.unique(observed, return_inverse=True)
    frequencies = np.bincount(codes, weights)

    def score(log_theta: float) -> float:
        theta = math.exp(log_theta)
        from_counts = frequencies @ (special.digamma(counts + theta) - special.digamma(theta))
        return theta * float(from_counts + weights @ ((mean - observed) / (mean + theta) - np.log1p(mean / theta)))

    lowest, highest = math.log(SMALLEST_THETA), math.log(LARGEST_THETA_OVER_MEAN * max(mean.max(), 1))
    near = math.log(guess) if math.isfinite(guess) else 0.0
    stride = 0.5 if score(near) > 0 else -0.5
    while lowest < near < highest:
        far = min(max(near + stride, lowest), highest)
        if score(far) * stride < 0:
            return math.exp(scipy.optimize.brentq(score, near, far, xtol=1e-10))
        near, stride = far, 1.5 * stride
    return math.inf if stride > 0 else SMALLEST_THETA


def irls_with_theta(
    problem: Problem, project: Projection, start: Floats | None = None, tolerance: float = TOLERANCE
) -> Solved:
    """Alternates between the means and theta, as `MASS::glm.nb` does. The two are orthogonal, so this is quick."""
    if start is None:
        # A Poisson fit chases the largest counts, and can leave the others with means too small to recover from.
        problem = replace(problem, family=negative_binomial(1.0))
    solved = irls(problem, project, start, tolerance=tolerance)
    iterations = solved.iterations
    for _ in range(MOST_ALTERNATIONS):
        point = solved.point
        theta = best_theta(problem.observed, point.mean, problem.weights, point.problem.family.theta or math.inf)
        family = negative_binomial(theta)
        change = family.variance(point.mean) / point.problem.family.variance(point.mean) - 1
        solved = irls(replace(problem, family=family), project, point.linear, tolerance=tolerance)
        iterations += solved.iterations
        if not solved.has_converged or np.abs(change).max() < math.sqrt(tolerance):
            return replace(solved, iterations=iterations)
    return Solved(solved.point, False, iterations)
