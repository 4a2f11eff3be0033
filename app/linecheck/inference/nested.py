"""The test between two models, one of which contains the other."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.inference.deviance import Deviance, deviance_test
from linecheck.inference.nested_mixed import likelihood_ratio
from linecheck.models.protocol import FittedModel
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import Outcome, f_test


@dataclass(frozen=True)
class ModelSpace:
    """What nesting is judged on, in the order of the rows as sent."""

    rows: Ints
    response: str
    """On the scale of the link."""
    model: FittedModel
    order: Ints
    """The working model's rows, in the order as sent."""
    deviance: Deviance | None

    @classmethod
    def of(cls, model: FittedModel) -> "ModelSpace":
        frame, order = model.frame, np.argsort(model.frame.rows)
        response = model.working.scale.format(frame.formula.response.text)
        return cls(frame.rows[order], response, model, order, Deviance.of(model, order))

    @property
    def working(self) -> WorkingModel:
        return self.model.working

    @property
    def width(self) -> int:
        return self.working.width

    @property
    def df(self) -> int:
        return self.working.df

    @property
    def root_weights(self) -> Floats:
        return self.working.weighted(np.ones(len(self.rows)))[self.order]

    @property
    def given_weights(self) -> Floats:
        """The roots of the caller's. A GLM's working weights follow its fit as well."""
        roots = self.working.frame.weights.roots
        return np.ones(len(self.rows)) if roots is None else roots[self.order]

    @property
    def residuals(self) -> Floats:
        return self.working.residuals[self.order] * self.working.unit

    def residuals_of(self, values: Floats) -> Floats:
        in_working_order = np.empty(len(values))
        in_working_order[self.order] = values
        return self.working.residuals_of(in_working_order)[self.order]

    def spans(self, values: Floats, size: float) -> bool:
        """Whether the model could fit these values exactly, next to a sum of squares of this size."""
        left = self.residuals_of(values)
        return bool(left @ left <= 1e-10 * size)


def nested_test(one: ModelSpace, other: ModelSpace) -> Outcome | None:
    """Returns None unless they are nested, with the same response, rows and weights."""
    if one.model.frame.random or other.model.frame.random:
        return likelihood_ratio(one.model, other.model)
    small, large = sorted((one, other), key=lambda space: -space.df)
    if small.df == large.df or one.response != other.response or not np.array_equal(one.rows, other.rows):
        return None
    is_one_family = one.working.frame.spec.family == other.working.frame.spec.family
    if not is_one_family or not np.allclose(one.given_weights, other.given_weights, rtol=1e-9, atol=0):
        return None
    # A model that can fit one arbitrary member of another's span can fit them all, absorbed levels included.
    arbitrary = np.random.default_rng(0).standard_normal(len(one.rows))
    member = (arbitrary - small.residuals_of(arbitrary)) / small.root_weights * large.root_weights
    if not large.spans(member, float(member @ member)):
        return None
    # The two fits differ by a member of that span only if they have the same offset.
    if small.deviance and large.deviance:
        change = (large.deviance.linear_predictor - small.deviance.linear_predictor) * large.root_weights
        is_nested = large.spans(change, float(change @ change) + large.working.unit**2)
        return deviance_test(small.deviance, large.deviance, small.df - large.df, large.df) if is_nested else None
    change = small.residuals - large.residuals
    if not large.spans(change, float(small.residuals @ small.residuals)):
        return None
    return f_test(float(change @ change), small.df - large.df, float(large.residuals @ large.residuals), large.df)
