"""From the linear predictor to the mean of the untransformed response."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.evaluate import Scope
from linecheck.models.glm.links import IDENTITY
from linecheck.models.protocol import FittedModel
from linecheck.models.response_scale import Undo, back_transform, response_column
from linecheck.stats.quadrature import gauss_rule

# This many points stand for the residuals. Undoing a log is then exact to seven digits with a residual SD of 1.
SMEARING_POINTS = 7
# The slopes of a transform are taken over this many residual SDs, the scale on which a smeared curve is smooth.
STEP = 1e-3


class Means(NamedTuple):
    """Each row's mean, and its first two derivatives."""

    value: Floats
    slope: Floats
    curvature: Floats


@dataclass(frozen=True)
class Smearing:
    """Duan's (1983): the mean of what the transform gives back when each residual in turn is added to a prediction."""

    errors: Floats
    shares: Floats
    step: float
    level_noise: float = 1.0
    """How many times less sure the level of the response is than the delta method says, for the errors' own noise."""

    @property
    def is_typical(self) -> bool:
        """Whether no errors are added, which gives a typical value and not a mean."""
        return len(self.errors) == 1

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


@dataclass(frozen=True)
class ResponseScale:
    model: FittedModel
    smearing: Smearing | None = None
    """None where the formula's response is taken as it is."""

    @classmethod
    def of(cls, model: FittedModel, shares: Floats) -> "ResponseScale":
        """`shares` say how much each fitted row counts."""
        frame = model.frame
        if (undo := back_transform(frame, frame.scope)) is None:
            return cls(model)
        predicted = model.link.inverse(model.linear_predictor)
        errors = frame.observed - predicted
        sd = math.sqrt(shares @ (errors - shares @ errors) ** 2)
        step = STEP * max(sd, STEP * frame.observed_range)
        if not np.isfinite(undo(predicted + np.array([[errors.min()], [errors.max()]]))).all():
            # A reciprocal that some error would carry past zero has no mean.
            is_finite = np.isfinite(undo(predicted + np.array([[-step], [step]]))).all()
            return cls(model, Smearing(np.zeros(1), np.ones(1), step) if is_finite else None)
        smearing = Smearing(*gauss_rule(errors, shares, SMEARING_POINTS), step)
        # The delta method counts the mean error as noise. What is really averaged is each error's effect on the level.
        levels = np.array([shares @ undo(predicted + error) for error in smearing.errors])
        (variance, covariance), (_, of_levels) = np.cov(smearing.errors, levels, aweights=smearing.shares, bias=True)
        noise = math.sqrt(variance) * math.sqrt(of_levels) / abs(covariance) if covariance else 1.0
        return cls(model, replace(smearing, level_noise=noise))

    @property
    def is_linear(self) -> bool:
        return self.model.link is IDENTITY and self.smearing is None

    @property
    def title(self) -> str:
        """What effects are in the units of."""
        frame = self.model.frame
        return response_column(frame) if self.smearing else frame.formula.response.title

    @np.errstate(all="ignore")
    def bounds(self, means: Floats, margins: Floats) -> Floats:
        """Returns the lower bounds, then the upper. They go through a link that has limits, and so stay within them."""
        link, sides = self.model.link, np.array([[-1], [1]])
        if self.smearing or not link.limits:
            return np.asarray(means + sides * margins)
        linear = link.of_mean(means)
        return link.inverse(linear + sides * margins / link.slope(linear, means))

    def at(self, linear: Floats, scope: Scope) -> Means:
        """`scope` has the rows' columns, which undoing a response such as y/x needs."""
        link = self.model.link
        mean = link.inverse(linear)
        slope = link.slope(linear, mean)
        curvature = slope * link.bend(linear, mean)
        if self.smearing is None:
            return Means(mean, slope, curvature)
        undo = back_transform(self.model.frame, scope)
        assert undo is not None
        undone = self.smearing.through(undo, mean)
        return Means(undone.value, undone.slope * slope, undone.curvature * slope**2 + undone.slope * curvature)
