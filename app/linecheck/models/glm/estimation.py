"""A problem and a design → the estimate: by maximum likelihood where it exists, and with its separation where not."""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.irls import Problem, Solved, irls, projection_onto
from linecheck.models.glm.separation import Separation, find_separation
from linecheck.models.glm.theta import irls_with_theta
from linecheck.stats.patterns import Pools

# Separation is looked for once a step gains this share of the deviance. Further steps along a separating direction
# would only drive the weights of its rows below what the arithmetic can hold.
ROUGH_TOLERANCE = 1e-10
# A mean this small has underflowed, so the fit no longer feels a response above zero there.
SMALLEST_MEAN = 1e-140
# Under a link that can reach zero, a mean this small beside the others lies on that edge, where no error holds.
ON_THE_EDGE = 1e-10


@dataclass(frozen=True)
class Estimate:
    solved: Solved
    separation: Separation | None = None

    @property
    def is_usable(self) -> bool:
        """Under separation the fit cannot converge, but the fitted means have reached their limits."""
        point = self.solved.point
        is_lost = bool(((point.mean < SMALLEST_MEAN) & (point.problem.observed > 0)).any())
        if point.problem.link.must_be_positive and (is_zero := point.problem.observed == 0).any():
            is_lost |= bool(point.mean[is_zero].min() < ON_THE_EDGE * np.median(point.mean[~is_zero]))
        return (self.solved.has_converged or self.separation is not None) and not is_lost


def maximum_likelihood(problem: Problem, basis: Floats, patterns: Pools | None = None) -> Estimate:
    """`basis`, shape (n, p), is an orthonormal basis of the design, and `patterns` are its distinct rows."""
    solve = irls if problem.family.theta is None else irls_with_theta
    project = projection_onto(basis, patterns)
    rough = solve(problem, project, tolerance=ROUGH_TOLERANCE * len(basis))
    if separation := find_separation(rough.point, basis):
        return Estimate(rough, separation)
    fine = solve(rough.point.problem, project, rough.point)
    return Estimate(replace(fine, iterations=rough.iterations + fine.iterations))
