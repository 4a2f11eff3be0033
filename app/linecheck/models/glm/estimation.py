"""A problem and a design → the estimate: by maximum likelihood where it exists, and with its separation where not."""

from dataclasses import dataclass, replace

from linecheck.arrays import Floats
from linecheck.models.glm.irls import Problem, Solved, irls, projection_onto
from linecheck.models.glm.separation import Separation, find_separation
from linecheck.models.glm.theta import irls_with_theta

# Separation is looked for once a step gains this share of the deviance. Further steps along a separating direction
# would only drive the weights of its rows below what the arithmetic can hold.
ROUGH_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Estimate:
    solved: Solved
    separation: Separation | None = None

    @property
    def is_usable(self) -> bool:
        """Under separation the fit cannot converge, but the fitted means have reached their limits."""
        return self.solved.has_converged or self.separation is not None


def maximum_likelihood(problem: Problem, basis: Floats, start: Floats | None = None) -> Estimate:
    """`basis`, shape (n, p), is an orthonormal basis of the design."""
    solve = irls if problem.family.theta is None else irls_with_theta
    project = projection_onto(basis)
    rough = solve(problem, project, start, tolerance=ROUGH_TOLERANCE * len(basis))
    if separation := find_separation(rough.point, basis):
        return Estimate(rough, separation)
    fine = solve(rough.point.problem, project, rough.point.linear)
    return Estimate(replace(fine, iterations=rough.iterations + fine.iterations))
