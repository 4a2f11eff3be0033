"""Rows that have the same predictors, as in a table of counts or under frequency weights."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.repeats import Repeats

# Rows of a basis are alike if they differ by this share of its largest value, which rounding alone can leave.
ROUNDING = 1e-9


def patterns_in(basis: Floats) -> "Pools | None":
    """Returns a pool for each distinct row of an orthonormal basis, or None if too few repeat to save any work."""
    marks = _marks(basis)
    repeats = Repeats.in_column(marks, np.sort(marks))
    return Pools.of(repeats.codes) if repeats else None


def _marks(basis: Floats) -> Floats:
    """One number for each row, which unlike rows all but never share."""
    return basis @ np.cos(np.arange(basis.shape[1]))


@dataclass(frozen=True)
class Pools:
    codes: Ints
    members: Ints
    """One row of each pool. It is the first row of all for a pool that has none."""

    @classmethod
    def of(cls, codes: Ints) -> "Pools":
        members = np.zeros(codes.max() + 1, np.intp)
        members[codes] = np.arange(len(codes))
        return cls(codes, members)

    def serve(self, basis: Floats) -> bool:
        """False if further columns have since told the rows of a pattern apart."""
        return self.share(_marks(basis))

    def share(self, values: Floats) -> bool:
        """Whether each pool's rows all have one value."""
        own = values[self.members]
        return bool(np.abs(values - own.take(self.codes)).max() <= ROUNDING * np.abs(own).max())

    def means(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Returns each pool's weighted mean and its total weight. A pool of no weight takes a member's value."""
        totals, sums = (np.bincount(self.codes, own).astype(float, copy=False) for own in (weights, weights * values))
        return np.divide(sums, totals, out=values[self.members], where=totals > 0), totals
