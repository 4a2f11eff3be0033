"""The F test between two models, one of which contains the other."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.models.protocol import FittedModel
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import Outcome, f_test


@dataclass(frozen=True)
class ModelSpace:
    """What nesting is judged on, in the order of the rows as sent."""

    rows: Ints
    response: str
    working: WorkingModel
    order: Ints
    """The working model's rows, in the order as sent."""

    @classmethod
    def of(cls, model: FittedModel) -> "ModelSpace":
        order = np.argsort(model.frame.rows)
        return cls(model.frame.rows[order], model.frame.formula.response.text, model.working, order)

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
    small, large = sorted((one, other), key=lambda space: -space.df)
    if small.df == large.df or one.response != other.response or not np.array_equal(one.rows, other.rows):
        return None
    if not np.allclose(one.root_weights, other.root_weights, rtol=1e-9, atol=0):
        return None
    # A model that can fit one arbitrary member of another's span can fit them all, absorbed levels included.
    arbitrary = np.random.default_rng(0).standard_normal(len(one.rows))
    member, change = arbitrary - small.residuals_of(arbitrary), small.residuals - large.residuals
    has_same_offset = large.spans(change, float(small.residuals @ small.residuals))
    if not (has_same_offset and large.spans(member, float(member @ member))):
        return None
    return f_test(float(change @ change), small.df - large.df, float(large.residuals @ large.residuals), large.df)
