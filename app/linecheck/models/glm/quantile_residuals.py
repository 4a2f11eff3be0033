"""Quantile residuals (Dunn and Smyth 1996), which are standard normal under the model whatever its family."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.models.glm.distributions import Distribution
from linecheck.stats.groups import rough_order

GOLDEN_RATIO = (5**0.5 - 1) / 2
SMALLEST_TAIL = 1e-300


@dataclass(frozen=True)
class Tails:
    """For each row, the probability of a response below, equal to and above the one observed."""

    below: Floats
    equal: Floats
    above: Floats

    @classmethod
    def of(cls, distribution: Distribution, totals: Floats) -> "Tails":
        return cls(*distribution.tails(totals))

    def take(self, rows: Ints) -> "Tails":
        return Tails(self.below[rows], self.equal[rows], self.above[rows])

    def residuals(self, positions: Floats | float) -> Floats:
        """`positions`, from 0 to 1, place each row within the probability of its own value."""
        lower, upper = self.below + positions * self.equal, self.above + (1 - positions) * self.equal
        return np.copysign(special.ndtri(np.clip(np.minimum(lower, upper), SMALLEST_TAIL, 0.5)), lower - upper)

    @property
    def p_values(self) -> Floats:
        """Twice the probability of a response at least as far out on the same side."""
        return np.clip(2 * (np.minimum(self.below, self.above) + self.equal), SMALLEST_TAIL, 1)


def even_positions(observed: Floats, mean: Floats) -> Floats:
    """Positions that owe nothing to chance or to the order of the rows: like rows are spread evenly from 0 to 1."""
    positions, order = np.empty(len(observed)), rough_order(mean)
    order = order.take(rough_order(observed.take(order)))
    turns = 0.5 + GOLDEN_RATIO * np.arange(len(observed))
    positions[order] = turns - np.floor(turns)
    return positions
