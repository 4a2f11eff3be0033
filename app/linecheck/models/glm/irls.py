"""Iteratively reweighted least squares, the one loop that fits every family.

The loop knows the design only through a `Projection`, and works on the linear predictor, not on coefficients. So a
model with absorbed effects needs only to pass a projection that demeans.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Bools, Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.families import Family
from linecheck.models.glm.links import Link
from linecheck.stats.gram import weighted_gram
from linecheck.stats.patterns import Pools

Projection = Callable[[Floats, Floats], Floats]
"""Given a target and weights, the fitted values of the weighted least-squares fit of the target on the design."""

# The loop ends with a step of at most a millionth of a standard error, which this is the square of.
TOLERANCE = 1e-12
# The square of the relative rounding error in a linear predictor, below which no step means anything.
ROUNDING = 1e-28
MOST_ITERATIONS, MOST_HALVINGS = 100, 40
# No response comes near this, so a step that reaches it has run away.
LARGEST_MEAN = 1e90
# Under some links a row's likelihood can bend the wrong way. It then counts as nearly flat, so steps still go uphill.
LEAST_CURVATURE = 0.01
# A response on the edge of a bounded range has no curvature, and its weight grows without limit as its mean nears it.
LEAST_CURVATURE_ON_EDGE = 1e-8
# How far the response is drawn towards its average, in each of the fits that lead up to one in a bounded range.
SHRINKAGES = (0.9, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10)
# Where a step ends, the likelihood may be falling again, at some share of the rate at which it first rose. Up to the
# first share the step stands, and beyond the second it is halved. In between, the deviance decides.
SLIGHT_OVERSHOOT, GROSS_OVERSHOOT = 0.01, 0.5


@dataclass(frozen=True)
class Problem:
    """All that a fit needs besides the design."""

    family: Family
    link: Link
    observed: Floats
    weights: Floats
    """Prior weights: for a binomial response, the numbers of trials."""
    offset: Floats | float = 0.0

    @cached_property
    def is_canonical(self) -> bool:
        """Whether the observed information is the expected, whatever the response."""
        return self.link.name == self.family.links[0] and self.family.theta in (None, math.inf)

    @cached_property
    def is_natural(self) -> bool:
        """Whether the mean's slope is also its variance, so that the two cancel."""
        return self.is_canonical and bool(self.link.limits)

    @property
    def is_bounded(self) -> bool:
        """Whether some finite linear predictors have no valid mean."""
        return self.link.must_be_positive or (self.family.ceiling == 1 and 1 not in self.link.limits)

    @cached_property
    def is_on_edge(self) -> Bools:
        """Whether each response is a mean at which the range of valid linear predictors ends."""
        ends = [end for end in (0, self.family.ceiling) if end not in self.link.limits]
        return np.isin(self.observed, ends)

    def take(self, rows: Ints) -> "Problem":
        offset = self.offset[rows] if isinstance(self.offset, np.ndarray) else self.offset
        return replace(self, observed=self.observed[rows], weights=self.weights[rows], offset=offset)

    def mean_at(self, linear: Floats) -> Floats:
        """Beyond the range of the link, gives the nearest mean that there is: infinity for the inverse link."""
        with np.errstate(divide="ignore"):
            mean = self.link.inverse(np.maximum(linear, 0.0) if self.link.must_be_positive else linear)
        return np.minimum(mean, self.family.ceiling)

    def at(self, linear: Floats) -> "Iterate | None":
        """None if some row has no valid mean at this linear predictor, which includes the offset."""
        if not np.isfinite(linear).all() or (self.link.must_be_positive and linear.min() <= 0):
            return None
        mean = self.link.inverse(linear)
        return Iterate(self, linear, mean) if mean.max() < min(self.family.ceiling, LARGEST_MEAN) else None


@dataclass(frozen=True)
class Iterate:
    """A linear predictor, and the weighted least-squares problem that approximates the model there."""

    problem: Problem
    linear: Floats
    mean: Floats

    def under(self, problem: Problem) -> "Iterate":
        """The same means, for other weights, responses or variances."""
        return self if problem is self.problem else Iterate(problem, self.linear, self.mean)

    @cached_property
    def slope(self) -> Floats:
        return self.problem.link.slope(self.linear, self.mean)

    @cached_property
    def working_weights(self) -> Floats:
        if self.problem.is_natural:
            return self.problem.weights * self.slope
        return self.problem.weights * self.slope * (self.slope / self.variance)

    @cached_property
    def variance(self) -> Floats:
        return self.problem.family.variance(self.mean)

    @cached_property
    def working_residuals(self) -> Floats:
        return (self.problem.observed - self.mean) / self.slope

    @cached_property
    def observed_over_expected(self) -> Floats:
        """The ratio of each row's two kinds of information."""
        link, family = self.problem.link, self.problem.family
        growth = (family.linear_variance + 2 * family.quadratic_variance * self.mean) / self.variance
        return 1 - self.working_residuals * (link.bend(self.linear, self.mean) - growth * self.slope)

    @cached_property
    def curvature(self) -> Floats:
        """That ratio, kept above zero. With it, scoring becomes Newton's method."""
        ratio = self.observed_over_expected
        if not self.problem.is_bounded:
            return np.maximum(ratio, LEAST_CURVATURE)
        return np.maximum(ratio, np.where(self.problem.is_on_edge, LEAST_CURVATURE_ON_EDGE, LEAST_CURVATURE))

    @cached_property
    def scores(self) -> Floats:
        """The derivative of each row's log-likelihood by its linear predictor, at a dispersion of 1."""
        problem = self.problem
        if problem.is_natural:
            return problem.weights * (problem.observed - self.mean)
        return self.working_weights * self.working_residuals

    @cached_property
    def pearson(self) -> Floats:
        problem = self.problem
        return (problem.observed - self.mean) * np.sqrt(problem.weights / self.variance)

    @property
    def weighted_residuals(self) -> Floats:
        """The working residuals times the roots of their weights: Pearson's, with signs that follow the link."""
        return self.pearson * np.sign(self.slope)

    @cached_property
    def deviance(self) -> float:
        return self.problem.family.deviance(self.problem.observed, self.mean, self.problem.weights)

    @cached_property
    def deviance_residuals(self) -> Floats:
        problem = self.problem
        squares = problem.weights * np.maximum(problem.family.unit_deviance(problem.observed, self.mean), 0)
        return np.copysign(np.sqrt(squares), problem.observed - self.mean)


@dataclass(frozen=True)
class Solved:
    point: Iterate
    has_converged: bool
    iterations: int


def projection_onto(basis: Floats, pools: Pools | None = None) -> Projection:
    """For well-conditioned columns, shape (n, p), such as an orthonormal basis of the design."""
    if pools is None or not pools.serve(basis):
        return partial(_project, basis)
    return _Pooled(pools, projection_onto(basis.T.take(pools.members, axis=1).T))


@dataclass(frozen=True)
class _Pooled:
    """Rows with the same predictors have one mean, so a fit needs only their total weight and their average."""

    pools: Pools
    project: Projection

    def __call__(self, target: Floats, weights: Floats) -> Floats:
        return self.project(*self.pools.means(target, weights)).take(self.pools.codes)

    def at(self, point: Iterate, is_reachable: bool) -> Iterate | None:
        """The same point with a row for each pool, unless their rows' offsets differ."""
        problem, pools = point.problem, self.pools
        if isinstance(problem.offset, np.ndarray) and not pools.share(problem.offset):
            return None
        observed, weights = pools.means(problem.observed, problem.weights)
        pooled = replace(problem.take(pools.members), observed=observed, weights=weights)
        return pooled.at(point.linear[pools.members] if is_reachable else pools.means(point.linear, problem.weights)[0])

    def spread(self, solved: Solved, problem: Problem) -> Solved:
        linear, mean = (values.take(self.pools.codes) for values in (solved.point.linear, solved.point.mean))
        return replace(solved, point=Iterate(problem, linear, mean))


def _project(basis: Floats, target: Floats, weights: Floats) -> Floats:
    """The normal equations lose digits, but each step of the loop corrects the one before."""
    if not basis.shape[1]:
        return np.zeros(len(target))
    gram, pull = weighted_gram(basis, weights), (weights * target) @ basis
    if not np.isfinite(gram).all():
        return np.full(len(target), np.nan)
    _, coordinates, failed = lapack.dposv(gram, pull)
    return basis @ (np.linalg.lstsq(gram, pull)[0] if failed else coordinates)


def irls(
    problem: Problem,
    project: Projection,
    start: Floats | Iterate | None = None,
    residuals: Callable[[Iterate], Floats] | None = None,
    tolerance: float = TOLERANCE,
) -> Solved:
    """Newton steps with halving, from a point that the design reaches, or a linear predictor that it need not.

    `residuals` replaces the working residuals, to solve other equations than the likelihood's.
    """
    solved = _newton(problem, project, start, residuals, tolerance)
    if solved.has_converged or not problem.is_bounded:
        return solved
    return _from_inside(problem, project, residuals, tolerance) or solved


def _from_inside(
    problem: Problem, project: Projection, residuals: Callable[[Iterate], Floats] | None, tolerance: float
) -> Solved | None:
    """An interior-point method, for steps that jam against the edge of the valid means on their way to the maximum.

    A response that is drawn in from the edge makes the likelihood fall without limit there, as a log barrier does. If
    the maximum is itself on the edge, the result lies next to it and has not converged.
    """
    average = np.average(problem.observed, weights=problem.weights)
    if not 0 < average < problem.family.ceiling:
        return None
    inside, iterations = None, 0
    for shrinkage in SHRINKAGES:
        drawn_in = replace(problem, observed=problem.observed + shrinkage * (average - problem.observed))
        stage = _newton(drawn_in, project, inside, residuals, tolerance)
        iterations += stage.iterations
        if not stage.has_converged:
            break
        inside = stage.point
    if inside is None:
        return None
    last = _newton(problem, project, inside, residuals, tolerance)
    point = last.point if last.has_converged else Iterate(problem, inside.linear, inside.mean)
    return Solved(point, last.has_converged, iterations + last.iterations)


@np.errstate(over="ignore", invalid="ignore")  # A step that overflows is halved, or ends the fit as not converged.
def _newton(
    problem: Problem,
    project: Projection,
    start: Floats | Iterate | None,
    residuals: Callable[[Iterate], Floats] | None,
    tolerance: float,
) -> Solved:
    if start is None:
        start = problem.link.of_mean(problem.family.starting_mean(problem.observed, problem.weights))
    is_reachable = isinstance(start, Iterate)
    point = start.under(problem) if isinstance(start, Iterate) else Iterate(problem, start, problem.link.inverse(start))
    # The dispersion is not known yet, so that steps are measured against the misfit at the start.
    small_gain = tolerance * point.deviance / len(point.mean)
    if residuals is None and isinstance(project, _Pooled) and (pooled := project.at(point, is_reachable)):
        return project.spread(_steps(pooled, is_reachable, project.project, None, small_gain), problem)
    return _steps(point, is_reachable, project, residuals, small_gain)


def _steps(
    point: Iterate,
    is_reachable: bool,
    project: Projection,
    residuals: Callable[[Iterate], Floats] | None,
    small_gain: float,
) -> Solved:
    """Steps until one gains no more than `small_gain` in deviance."""
    problem = point.problem
    for iteration in range(1, MOST_ITERATIONS + 1):
        weights, target = point.working_weights, residuals(point) if residuals else point.working_residuals
        if is_reachable:
            if residuals is None and not problem.is_canonical:
                weights, target = weights * point.curvature, target / point.curvature
            step = project(target, weights)
        else:
            step = project(point.linear - problem.offset + target, weights) + problem.offset - point.linear
        gain = float(weights @ (step * step))
        if not math.isfinite(gain):
            return Solved(point, False, iteration)
        is_last = gain <= small_gain or gain <= ROUNDING * float(weights @ (1 + point.linear * point.linear))
        for halvings in range(MOST_HALVINGS):
            ahead = problem.at(point.linear + (step / 2**halvings if halvings else step))
            if ahead and (is_last or not is_reachable or not _overshoots(point, ahead, step, gain, residuals)):
                break
        else:
            return Solved(point, False, iteration)
        point, is_reachable = ahead, is_reachable or not halvings
        if is_last:
            # A last step that leaves the valid means shows a maximum on their edge, where no standard error holds.
            return Solved(point, not halvings, iteration)
    return Solved(point, False, MOST_ITERATIONS)


def _overshoots(
    point: Iterate, ahead: Iterate, step: Floats, gain: float, residuals: Callable[[Iterate], Floats] | None
) -> bool:
    scores = ahead.working_weights * residuals(ahead) if residuals else ahead.scores
    overshoot = -float(scores @ step) / gain
    if not overshoot <= GROSS_OVERSHOOT:
        return True
    return overshoot > SLIGHT_OVERSHOOT and residuals is None and ahead.deviance > point.deviance
