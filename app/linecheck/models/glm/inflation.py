"""A GLM with a constant share of extra zeros: a repair for them, and where a zero-inflated fit starts."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.irls import Iterate, Projection, irls
from linecheck.models.glm.scatter import Scatter

# The fit ends when the share moves by less than this, or after so many rounds.
SETTLED, MOST_ROUNDS = 1e-3, 40


class ConstantInflation(NamedTuple):
    linear: Floats
    extra: Floats
    """Each row's chance of being an extra zero."""
    log_likelihood: float


def constant_inflation(start: Iterate, scatter: Scatter, project: Projection) -> ConstantInflation:
    """Fits Poisson or binomial counts with a constant share of extra zeros, by the EM algorithm (Lambert 1992).

    It asks only for a projection, so it serves with absorbed levels too. `scatter` is that of the rows at `start`.
    """
    problem, point, is_zero = start.problem, start, start.problem.observed == 0
    zeros, extra, scatter = np.flatnonzero(is_zero), np.zeros(len(is_zero)), scatter.with_excess_times(0)
    share = len(zeros) / len(is_zero)
    for _ in range(MOST_ROUNDS):
        extra[zeros] = share / (share + (1 - share) * np.exp(scatter.take(zeros).distribution.log_zero))
        weighted = replace(problem, weights=problem.weights * (1 - 0.999 * extra))
        point = irls(weighted, project, point, tolerance=1).point
        scatter = replace(scatter, mean=point.mean, variance=0 * point.mean)
        share, before = max(float(extra.mean()), SETTLED), share
        if abs(share - before) < SETTLED:
            break
    counted = math.log1p(-min(share, 1 - SETTLED)) + scatter.log_densities(problem.observed)
    counted[zeros] = np.logaddexp(math.log(share), counted[zeros])
    return ConstantInflation(point.linear, extra, float(counted.sum()))
