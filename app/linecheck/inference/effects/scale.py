"""From the linear predictor to the mean of the untransformed response."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Call, Chain, Name, Node, is_untransformed
from linecheck.formula.values import numbers
from linecheck.inference.effects.expressions import parts
from linecheck.inference.effects.smearing import Means, Smearing, smearing_for
from linecheck.inference.effects.spread import SpreadBias
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.links import IDENTITY
from linecheck.models.protocol import FittedModel
from linecheck.models.response_scale import back_transform, response_column


@dataclass(frozen=True)
class ResponseScale:
    model: FittedModel
    shares: Floats
    """How much each fitted row counts."""
    measure: Node
    """The part of the response that its transform is undone to."""
    smearing: Smearing | None = None
    """None where the formula's response is taken as it is."""

    @classmethod
    def of(cls, model: FittedModel, shares: Floats, measure: Node | None = None) -> "ResponseScale":
        frame = model.frame
        measure = measure or measure_in(frame)
        if (undo := back_transform(frame, frame.scope, measure)) is None:
            return cls(model, shares, measure)
        predicted = model.link.inverse(model.linear_predictor)
        return cls(model, shares, measure, smearing_for(undo, predicted, frame.observed, shares))

    @property
    def is_linear(self) -> bool:
        return self.model.link is IDENTITY and self.smearing is None

    @property
    def title(self) -> str:
        """What effects are in the units of."""
        return (self.measure if self.smearing else self.model.frame.formula.response).title

    @property
    def is_log(self) -> bool:
        """Whether the model's effects multiply."""
        match self.model.frame.formula.response:
            case Call("log" | "log2" | "log10") if self.smearing:
                return self.model.link is IDENTITY
        return self.model.link.name == "log"

    @property
    def is_rate(self) -> bool:
        return self.smearing is not None and _is_rate(self.model.frame, self.measure)

    @cached_property
    def spread_bias(self) -> SpreadBias | None:
        """None where the spread of the residuals has no part in the mean."""
        model, smearing = self.model, self.smearing
        if smearing is None or smearing.is_straight or smearing.is_typical or model.link is not IDENTITY:
            return None
        frame = model.frame
        observed = numbers(frame.scope.evaluate(self.measure), self.measure)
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
        """`scope` has the rows' columns, which undoing a response such as diff(y) needs."""
        link = self.model.link
        mean = link.inverse(linear)
        slope = link.slope(linear, mean)
        curvature = slope * link.bend(linear, mean)
        if self.smearing is None:
            return Means(mean, slope, curvature)
        undo = back_transform(self.model.frame, scope, self.measure)
        assert undo is not None
        undone = self.smearing.through(undo, mean)
        return Means(undone.value, undone.slope * slope, undone.curvature * slope**2 + undone.slope * curvature)


def measure_in(frame: ModelFrame) -> Node:
    """What the response measures: its column, or several combined, as in log(deaths/people) or I(after - before)."""
    combined = (part for part in parts(frame.formula.response) if _combines_columns(part) or _is_rate(frame, part))
    return next(combined, Name(response_column(frame)))


def _combines_columns(node: Node) -> bool:
    """A power or a shift of several columns is a transform of them, and a change since a lag is one of its column."""
    if not isinstance(node, Chain) or node.rest[0][0] not in ("+", "-", "*", "/"):
        return False
    names = {part.name for part in parts(node) if isinstance(part, Name)} - {"pi"}
    return len(names) > 1 and (
        is_untransformed(node) or sum(bool(part.columns & names) for part in node.children()) > 1
    )


def _is_rate(frame: ModelFrame, node: Node) -> bool:
    if not isinstance(node, Chain) or any(operator not in ("*", "/") for operator, _ in node.rest):
        return False
    own, factors = Name(response_column(frame)), [("*", node.first), *node.rest]
    others = [(operator, factor) for operator, factor in factors if own.name not in factor.columns]
    is_divided = any(op == "/" and factor.columns & frame.scope.columns.keys() for op, factor in others)
    return is_divided and ("*", own) in factors and len(others) == len(factors) - 1
