"""The F test between two models, one of which contains the other."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.models.protocol import FittedModel
from linecheck.stats.outcome import Outcome, f_test


@dataclass(frozen=True)
class ModelSpace:
    """What nesting is judged on, in the order of the rows as sent."""

    rows: Ints
    response: str
    root_weights: Floats
    basis: Floats
    residuals: Floats
    df: int

    @classmethod
    def of(cls, model: FittedModel) -> "ModelSpace":
        frame, working = model.frame, model.working
        order = np.argsort(frame.rows)
        weights, residuals = working.weighted(np.ones(frame.n))[order], working.residuals[order] * working.unit
        return cls(frame.rows[order], frame.formula.response.text, weights, working.basis[order], residuals, working.df)

    @property
    def width(self) -> int:
        return self.basis.shape[1]


def nested_test(one: ModelSpace, other: ModelSpace) -> Outcome | None:
    """Returns None unless they are nested, with the same response, rows and weights."""
    small, large = sorted((one, other), key=lambda space: -space.df)
    if small.df == large.df or one.response != other.response or not np.array_equal(one.rows, other.rows):
        return None
    change = small.residuals - large.residuals
    gain, inside = float(change @ change), change @ large.basis
    is_within = np.sum((small.basis.T @ large.basis) ** 2) > small.width - 1e-8
    has_same_offset = inside @ inside >= gain - 1e-8 * (small.residuals @ small.residuals)
    if not (is_within and has_same_offset and np.allclose(one.root_weights, other.root_weights, rtol=1e-9, atol=0)):
        return None
    return f_test(gain, small.df - large.df, float(large.residuals @ large.residuals), large.df)
