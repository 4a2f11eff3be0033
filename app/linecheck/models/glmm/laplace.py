"""Laplace's approximation to the deviance, and its exact gradient, for given coefficients and variances."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.irls import MOST_HALVINGS, MOST_ITERATIONS, ROUNDING, Iterate, Problem
from linecheck.models.mixed.optimiser import NotConverged
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts, RowCovariance

# The modes are found when a further step would be a ten-millionth of a standard error, which this is the square of.
MODES_FOUND = 1e-14
# Or a thousandth, for residuals that are only examined.
MODES_NEAR = 1e-6
# A step this short, in the same units, cannot overshoot, and its gain may be lost in the deviance's rounding.
SHORT_STEP = 1e-3
# Keeps a row that says nothing from being divided by.
LEAST_INFORMATION = 1e-14
NUDGE = 1e-4
# From here Stirling's series gives the log of the gamma function to twelve digits.
STIRLING_FROM = 20.0


@dataclass(frozen=True)
class RandomPrior:
    """The random terms, and for each grouping a root of the covariance of its effects. Nothing here is weighted."""

    designs: tuple[RandomDesign, ...]
    factors: list[Floats]

    def totals(self, values: Floats) -> list[Floats]:
        """Returns Z′ times the values, with shape (levels, effects) for each grouping."""
        return [
            np.column_stack([np.bincount(d.codes, column * values, d.n_levels) for column in d.columns.T])
            for d in self.designs
        ]

    def effects(self, spherical: list[Floats]) -> list[Floats]:
        """Turns standard normal effects into those that the groups have."""
        return [standard @ factor.T for standard, factor in zip(spherical, self.factors, strict=True)]

    def spherical(self, totals: list[Floats]) -> list[Floats]:
        return [total @ factor for total, factor in zip(totals, self.factors, strict=True)]

    def along_rows(self, spherical: list[Floats]) -> Floats:
        pairs = zip(self.designs, self.effects(spherical), strict=True)
        return reduce(np.add, (design.along_rows(effects) for design, effects in pairs))

    @cached_property
    def row_variances(self) -> Floats:
        """The variance of each row's random part, over all the groups that there might be."""
        spreads = (design.columns @ factor for design, factor in zip(self.designs, self.factors, strict=True))
        return np.sum([np.vecdot(spread, spread) for spread in spreads], axis=0)


@dataclass(frozen=True)
class Laplace:
    """The likeliest effects of the groups, and the normal distribution that stands in for theirs given the data."""

    prior: RandomPrior
    fixed: Floats
    """The fixed part of the linear predictor, with any offset."""
    spherical: list[Floats]
    """The effects, in SDs of their prior."""
    point: Iterate
    """The rows, with those effects."""
    information: Floats
    """Minus the second derivative of each row's log-likelihood by its linear predictor."""
    rows: RowCovariance

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")  # A step that overflows is halved.
    def at(
        cls,
        problem: Problem,
        prior: RandomPrior,
        fixed: Floats,
        start: list[Floats] | None = None,
        sums: CrossProducts | None = None,
        tolerance: float = MODES_FOUND,
    ) -> "Laplace":
        """Finds the modes by Newton's method, from the spherical effects in `start`. `sums` are any of these groups."""
        spherical = start or [np.zeros((design.n_levels, design.width)) for design in prior.designs]
        point = _rows_at(problem, fixed + prior.along_rows(spherical))
        for _ in range(MOST_ITERATIONS):
            information = _information(point)
            roots = np.sqrt(information)
            target = roots * (point.linear - fixed) + point.scores / roots
            sums = CrossProducts([design.weighted(roots) for design in prior.designs], target[:, None], sums)
            rows = RowCovariance(sums, prior.factors)
            wanted = prior.spherical([scores[..., 0] for scores in rows.scores])
            steps = [new - old for new, old in zip(wanted, spherical, strict=True)]
            move = prior.along_rows(steps)
            if not math.isfinite(gain := float(information @ (move * move)) + _squares(steps)):
                break
            if gain <= tolerance + ROUNDING * float(information @ (1 + point.linear**2)) * len(move):
                return cls(prior, fixed, wanted, _rows_at(problem, point.linear + move), information, rows)
            for halvings in range(MOST_HALVINGS):
                ahead = [old + step / 2**halvings for old, step in zip(spherical, steps, strict=True)]
                trial = _rows_at(problem, point.linear + move / 2**halvings)
                if gain < SHORT_STEP or trial.deviance + _squares(ahead) < point.deviance + _squares(spherical):
                    break
            else:
                break
            spherical, point = ahead, trial
        raise NotConverged

    @property
    def penalty(self) -> float:
        """What integrating over the effects adds to the deviance of the rows at their modes."""
        return _squares(self.spherical) + self.rows.log_determinant

    @cached_property
    def deviance(self) -> float:
        """Up to a constant that depends on no parameter."""
        return float(_row_deviances(self.point).sum()) + self.penalty

    @cached_property
    def variances(self) -> Floats:
        """Of each row's random part, given the data."""
        return np.maximum(self.rows.conditional_variances(self.prior.designs), 0)

    @cached_property
    def skews(self) -> Floats:
        """The derivative of the log determinant by each row's linear predictor."""
        problem, linear = self.point.problem, self.point.linear
        above, below = (_information(_rows_at(problem, linear + nudge)) for nudge in (NUDGE, -NUDGE))
        return self.variances * (above - below) / (2 * NUDGE)

    @cached_property
    def scores(self) -> Floats:
        """The derivative of the approximate log-likelihood by each row's fixed part, as the modes follow it."""
        return self.point.scores - self._skews_left / 2

    @cached_property
    def mean_shift(self) -> Floats:
        """How far the mean of each row's random part, given the data, lies above its mode."""
        return -self.prior.along_rows(self.prior.spherical(self.prior.totals(self._skews_left))) / 2

    def precision_of(self, columns: Floats) -> Floats:
        """Returns about that of the coefficients of these columns, shape (rows, count), with the variances known."""
        weighted = columns.T * np.sqrt(self.information)
        return self.rows.solve(weighted) @ weighted.T

    @cached_property
    def slopes_by_factors(self) -> list[Floats]:
        """The derivatives of the deviance by each grouping's factor."""
        prior, slopes = self.prior, self.rows.log_determinant_slopes()
        for i, (scores, skews) in enumerate(zip(self.rows.scores, prior.totals(self._skews_left), strict=True)):
            pulls = scores[..., 0]
            slopes[i] = slopes[i] + (skews.T @ pulls + pulls.T @ skews - 2 * pulls.T @ pulls) @ prior.factors[i]
        return slopes

    def change_between(self, below: Problem, above: Problem) -> float:
        """Returns how the deviance changes between two families that are both very near this one."""

        def first_order(problem: Problem) -> Floats:
            point = replace(self.point, problem=problem)
            return _row_deviances(point) + self.variances * _information(point) - 2 * self.mean_shift * point.scores

        return float(np.sum(first_order(above) - first_order(below)))

    @cached_property
    def _skews_left(self) -> Floats:
        """What is left of `skews` once the modes have given way to them."""
        roots = np.sqrt(self.information)
        return roots * self.rows.solve(self.skews / roots)


def _rows_at(problem: Problem, linear: Floats) -> Iterate:
    return Iterate(problem, linear, problem.link.inverse(linear))


def _information(point: Iterate) -> Floats:
    ratio = 1.0 if point.problem.is_canonical else point.observed_over_expected
    return np.maximum(point.working_weights * ratio, LEAST_INFORMATION)


def _squares(effects: list[Floats]) -> float:
    return sum(float(np.vdot(values, values)) for values in effects)


def _row_deviances(point: Iterate) -> Floats:
    """A negative binomial's include how the saturated fit depends on theta, which tends to 0 as it nears a Poisson."""
    problem = point.problem
    observed, theta = problem.observed, problem.family.theta
    deviances = problem.family.unit_deviance(observed, point.mean)
    if theta is not None and math.isfinite(theta):
        beyond = _beyond_stirling(observed + theta) - _beyond_stirling(np.array([theta]))
        deviances = deviances + np.log1p(observed / theta) - 2 * beyond
    return problem.weights * deviances


def _beyond_stirling(x: Floats) -> Floats:
    """Returns the log of the gamma function less Stirling's approximation, without the cancellation at large x."""
    small, squares = np.minimum(x, STIRLING_FROM), np.maximum(x, STIRLING_FROM) ** -2.0
    direct = special.gammaln(small) - (small - 0.5) * np.log(small) + small - math.log(2 * math.pi) / 2
    series = (1 / 12 - squares * (1 / 360 - squares * (1 / 1260 - squares / 1680))) / x
    return np.where(x < STIRLING_FROM, direct, series)
