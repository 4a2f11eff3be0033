"""From the linear predictor to the mean of the untransformed response."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Call, Chain, Name, Node
from linecheck.formula.values import numbers
from linecheck.inference.effects.expressions import parts
from linecheck.inference.effects.smearing import Means, Smearing, smearing_for
from linecheck.inference.effects.spread import SpreadBias
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.links import IDENTITY
from linecheck.models.protocol import FittedModel
from linecheck.models.response_scale import Undo, back_transform, response_column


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
        if (undo := _undoing(frame, frame.scope)) is None:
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
        if not self.smearing:
            return frame.formula.response.title
        return rate.text if (rate := rate_in(frame)) else response_column(frame)

    @property
    def is_log(self) -> bool:
        """Whether the model's effects multiply."""
        match self.model.frame.formula.response:
            case Call("log" | "log2" | "log10") if self.smearing:
                return self.model.link is IDENTITY
        return self.model.link.name == "log"

    @property
    def is_rate(self) -> bool:
        return self.smearing is not None and rate_in(self.model.frame) is not None

    @cached_property
    def spread_bias(self) -> SpreadBias | None:
        """None where the spread of the residuals has no part in the mean."""
        model, smearing = self.model, self.smearing
        if smearing is None or smearing.is_straight or smearing.is_typical or model.link is not IDENTITY:
            return None
        frame = model.frame
        node = rate_in(frame) or Name(response_column(frame))
        observed = numbers(frame.scope.evaluate(node), node)
        return SpreadBias.of(model, observed, self.at(model.linear_predictor, frame.scope))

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
        undo = _undoing(self.model.frame, scope)
        assert undo is not None
        undone = self.smearing.through(undo, mean)
        return Means(undone.value, undone.slope * slope, undone.curvature * slope**2 + undone.slope * curvature)


def rate_in(frame: ModelFrame) -> Node | None:
    """Returns the deaths/people in a response such as log(deaths/people)."""
    own = Name(response_column(frame))
    for part in parts(frame.formula.response):
        if isinstance(part, Chain) and all(operator in ("*", "/") for operator, _ in part.rest):
            factors = [("*", part.first), *part.rest]
            others = [(operator, node) for operator, node in factors if own.name not in node.columns]
            is_divided = any(op == "/" and node.columns & frame.scope.columns.keys() for op, node in others)
            if is_divided and ("*", own) in factors and len(others) == len(factors) - 1:
                return part
    return None


def _undoing(frame: ModelFrame, scope: Scope) -> Undo | None:
    """A rate is left as one."""
    undo, rate = back_transform(frame, scope), rate_in(frame)
    if undo is None or rate is None:
        return undo
    columns = {**scope.columns, response_column(frame): Numeric(np.ones(scope.n))}
    for_each_one = numbers(Scope(columns, scope.n, scope.learned).evaluate(rate), rate)
    return lambda linear: undo(linear) * for_each_one
