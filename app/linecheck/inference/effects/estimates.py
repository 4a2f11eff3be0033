"""Estimates that are smooth functions of a model's coefficients, with what the delta method needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats
from linecheck.inference.intervals import Intervals, t_intervals
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.protocol import FittedModel
from linecheck.stats.sandwich import Covariance

# An estimate that leans on an aliased column by less than this share of its direction does so only by rounding.
ONLY_ROUNDING = 1e-6


@dataclass(frozen=True)
class Estimates:
    values: Floats
    gradients: Floats
    """A row for each value: its direction in the working model's basis, then its lean on each aliased column."""
    rank: int
    confounded: Floats
    """A row for each value: how much it needs of each part of the variable's effect that other terms have taken."""

    @property
    def directions(self) -> Floats:
        return self.gradients[:, : self.rank]

    @cached_property
    def is_defined(self) -> Bools:
        """Whether the formula has a value in every row that was averaged."""
        return np.asarray(np.isfinite(self.values) & (np.abs(self.gradients) < 1e150).all(axis=1))

    @cached_property
    def is_known(self) -> Bools:
        """Whether, besides, it would be the same whichever of the terms that repeat each other took the credit."""
        sizes = np.abs(self.gradients)
        lean = sizes[:, self.rank :].max(axis=1, initial=0)
        is_confounded = (np.abs(self.confounded) > ONLY_ROUNDING).any(axis=1)
        return np.asarray(self.is_defined & (lean <= ONLY_ROUNDING * sizes.max(axis=1)) & ~is_confounded)

    @staticmethod
    def joined(parts: Sequence["Estimates"]) -> "Estimates":
        values, gradients = np.concatenate([p.values for p in parts]), np.vstack([p.gradients for p in parts])
        return replace(
            parts[0], values=values, gradients=gradients, confounded=np.vstack([p.confounded for p in parts])
        )

    def take(self, chosen: Sequence[int]) -> "Estimates":
        rows = list(chosen)
        return replace(self, values=self.values[rows], gradients=self.gradients[rows], confounded=self.confounded[rows])

    @np.errstate(invalid="ignore")
    def __sub__(self, other: "Estimates") -> "Estimates":
        values, gradients = self.values - other.values, self.gradients - other.gradients
        return replace(self, values=values, gradients=gradients, confounded=self.confounded - other.confounded)

    def intervals(self, covariance: Covariance, confidence: float) -> Intervals:
        """They are NaN for a value that is not known, and for one that no coefficient bears on."""
        usable = self.is_known & self.directions.any(axis=1)
        fields = np.full((5, len(usable)), np.nan)
        if usable.any():
            found = t_intervals(self.values[usable], self.directions[usable], covariance, confidence)
            fields[:, usable] = found.standard_errors, found.df, found.p_values, found.low, found.high
        return Intervals(*fields)


def column_gradients(model: FittedModel) -> Floats:
    """Returns a row for each design column: what one unit of it adds to the gradient of a linear predictor."""
    coefficients, working = model.coefficients, model.working
    if not coefficients.aliased:
        return coefficients.contrasts
    columns = model.frame.design_matrix()[:, coefficients.aliased]
    return gradients_of(coefficients, columns, (working.solver.treated(columns.T) @ working.basis).T)


def gradients_of(coefficients: Coefficients, aliased_columns: Floats, their_coordinates: Floats) -> Floats:
    """In the fitted rows an aliased column is a mix of the kept ones. A lean is a departure from that mix."""
    kept, aliased, rank = coefficients.columns, coefficients.aliased, coefficients.rank
    gradients = np.zeros((rank + len(aliased),) * 2)
    gradients[kept, :rank] = coefficients.contrasts
    gradients[kept, rank:], gradients[aliased, rank:] = (
        -coefficients.contrasts @ their_coordinates,
        np.eye(len(aliased)),
    )
    lengths = np.linalg.norm(aliased_columns, axis=0)
    gradients[:, rank:] /= np.where(lengths, lengths, 1)
    return gradients
