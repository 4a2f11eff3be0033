"""The numbers and categories that residuals are laid out against."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Numeric
from linecheck.formula.syntax import Node
from linecheck.memo import cached_property
from linecheck.stats.groups import sorted_quantiles

# A number with at most this many values, and this many rows for each, is also treated as a grouping.
FEW_VALUES, ROWS_PER_VALUE = 8, 5
BINS = 200


class Predictor:
    """A number that the residuals can be laid out along. `node` is None for one that no formula can name."""

    def __init__(self, name: str, node: Node | None, column: Numeric) -> None:
        self.name, self.node, self.column = name, node, column
        self.ordered = ordered = column.values.copy()
        ordered.sort()
        self.low, *self.quartiles, self.high = sorted_quantiles(ordered, (0, 0.25, 0.5, 0.75, 1))
        self.distinct = 1 + int(np.count_nonzero(ordered[1:] - ordered[:-1] > 1e-9 * (self.high - self.low)))
        self.has_few_values = 2 <= self.distinct <= min(FEW_VALUES, len(ordered) // ROWS_PER_VALUE)

    def quantiles(self, *shares: float) -> list[float]:
        return sorted_quantiles(self.ordered, shares)

    @cached_property
    def spread(self) -> float:
        """An SD that outliers cannot inflate."""
        first, _, third = self.quartiles
        if third - first < 0.2 * (self.high - self.low):
            half = len(self.ordered) // 2
            deviation = float((self.ordered[-half:] - self.ordered[:half]).sum()) / len(self.ordered)
            if third - first <= 0.2 * deviation:
                return deviation * 1.25
        return (third - first) / 1.349 or 1.0

    @cached_property
    def unit(self) -> float:
        """`spread`, negative if the longer tail is on the left."""
        median = self.quartiles[1]
        return -self.spread if median - self.low > (self.high - median) * (1 + 1e-9) else self.spread

    @cached_property
    def bins(self) -> Ints:
        """Each row's place among about `BINS` runs of equally many rows."""
        edges, bins = self.ordered[:: max(len(self.ordered) // BINS, 1)], np.empty(len(self.ordered), np.intp)
        # A search for values that come in order is so much faster that it pays for the sort.
        bins[self.column.values.argsort()] = edges.searchsorted(self.ordered)
        return bins

    @cached_property
    def scores(self) -> Floats:
        """Robust z-scores, with the longer tail positive."""
        return (self.column.values - self.quartiles[1]) / self.unit


@dataclass(frozen=True)
class Grouping:
    name: str
    node: Node
    category: Category
