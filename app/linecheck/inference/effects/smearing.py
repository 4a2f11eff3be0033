"""Duan's (1983) smearing: the mean of what a transform gives back as each residual is added to a prediction."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.response_scale import Undo
from linecheck.stats.quadrature import gauss_rule

# This many points stand for the residuals. Undoing a log is then exact to seven digits with a residual SD of 1.
MOST_POINTS = 7
# Fewer points are used where they give every fitted row's mean to this share of the means' range.
AS_EXACT = 1e-9
NEWTON_STEPS = 6
# The slopes of a transform are taken over this many residual SDs, the scale on which a smeared curve is smooth.
STEP = 1e-3


class Means(NamedTuple):
    """Each row's mean, and its first two derivatives."""

    value: Floats
    slope: Floats
    curvature: Floats


@dataclass(frozen=True)
class Smearing:
    errors: Floats
    shares: Floats
    step: float
    level_noise: float = 1.0
    """How many times less sure the level of the response is than the delta method says, for the errors' own noise."""
    is_typical: bool = False
    """Whether no errors are added, which gives a typical value and not a mean."""

    @property
    def is_straight(self) -> bool:
        """Whether the transform only shifts or rescales, as a rate does, so that the errors average out."""
        return abs(self.level_noise - 1) < 1e-9

    def through(self, undo: Undo, predicted: Floats) -> Means:
        moves = np.array([[-self.step], [0], [self.step]])
        below, value, above = totals = np.zeros((3, len(predicted)))
        for error, share in zip(self.errors, self.shares, strict=True):
            totals += share * undo(predicted + (error + moves))
        return Means(value, (above - below) / (2 * self.step), (above - 2 * value + below) / self.step**2)


@np.errstate(all="ignore")
def smearing_for(undo: Undo, predicted: Floats, observed: Floats, shares: Floats) -> Smearing | None:
    """Returns None if even the predictions themselves cannot be undone. `shares` say how much each row counts."""
    errors = observed - predicted
    step = STEP * max(math.sqrt(shares @ (errors - shares @ errors) ** 2), STEP * float(np.ptp(observed)))

    def is_finite(*moves: float) -> bool:
        return all(np.isfinite(undo(predicted + move)).all() for move in moves)

    if not is_finite(errors.min(), errors.max()):
        # A reciprocal that some error would carry past zero has no mean.
        return Smearing(np.zeros(1), np.ones(1), step, is_typical=True) if is_finite(-step, step) else None
    points, weights = gauss_rule(errors, shares, MOST_POINTS)
    undone = np.array([undo(predicted + point) for point in points])
    # The delta method counts the mean error as noise. What is really averaged is what each error does to the level.
    (of_errors, covariance), (_, of_levels) = np.cov(points, undone @ shares, aweights=weights, bias=True)
    noise = math.sqrt(of_errors) * math.sqrt(of_levels) / abs(covariance) if covariance else 1.0
    full = Smearing(points, weights, step, noise if math.isfinite(noise) else 1.0)
    return _with_fewest_points(full, undo, predicted, weights @ undone)


def _with_fewest_points(full: Smearing, undo: Undo, predicted: Floats, means: Floats) -> Smearing:
    """One point does for a log and two for a square root, which makes every later average that much quicker."""
    point = float(full.shares @ full.errors)
    for _ in range(NEWTON_STEPS):
        total, further = (float(undo(predicted + (point + move)).sum()) for move in (0, full.step))
        point += full.step * np.divide(means.sum() - total, further - total)
    for points, weights in ((np.array([point]), np.ones(1)), gauss_rule(full.errors, full.shares, 2)):
        if np.abs(weights @ undo(predicted + points[:, None]) - means).max() <= AS_EXACT * np.ptp(means):
            return replace(full, errors=points, shares=weights)
    return full
