"""From the linear predictor to the mean of the untransformed response."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.evaluate import Scope
from linecheck.inference.effects.smearing import Means, Smearing, smearing_for
from linecheck.inference.effects.spread import SpreadBias
from linecheck.memo import cached_property
from linecheck.models.glm.links import IDENTITY
from linecheck.models.protocol import FittedModel
from linecheck.models.response_scale import back_transform, response_column


@dataclass(frozen=True)
class ResponseScale:
    model: FittedModel
    shares: Floats
    """How much each fitted row counts."""
    smearing: Smearing | None = None
    """None where the formula's response is taken as it is."""

    @classmethod
    def of(cls, model: FittedModel, shares: Floats) -> "ResponseScale":
        frame = model.frame
        if (undo := back_transform(frame, frame.scope)) is None:
            return cls(model, shares)
        predicted = model.link.inverse(model.linear_predictor)
        return cls(model, shares, smearing_for(undo, predicted, frame.observed, shares))

    @property
    def is_linear(self) -> bool:
        return self.model.link is IDENTITY and self.smearing is None

    @property
    def title(self) -> str:
        """What effects are in the units of."""
        frame = self.model.frame
        return response_column(frame) if self.smearing else frame.formula.response.title

    @cached_property
    def spread_bias(self) -> SpreadBias | None:
        """None where the spread of the residuals has no part in the mean."""
        model, smearing = self.model, self.smearing
        if smearing is None or smearing.is_straight or smearing.is_typical or model.link is not IDENTITY:
            return None
        return SpreadBias.of(model, self.at(model.linear_predictor, model.frame.scope))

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
