"""The numbers and categories that residuals are laid out against."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from linecheck.arrays import Element, Floats, Ints
from linecheck.data.column import Category, Numeric
from linecheck.data.repeats import Repeats, searched
from linecheck.formula.syntax import Node
from linecheck.memo import cached_property
from linecheck.stats.groups import Partition, sorted_quantiles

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
        self.tie = 1e-9 * (self.high - self.low)
        """Values this close differ only by rounding."""
        self.is_step = ordered[1:] - ordered[:-1] > self.tie
        """Whether each ordered value after the first differs from the one before."""
        self.distinct = 1 + int(np.count_nonzero(self.is_step))
        self.has_few_values = 2 <= self.distinct <= min(FEW_VALUES, len(ordered) // ROWS_PER_VALUE)
        self.splines: dict[Hashable, Floats] = {}
        """Their columns at each distinct value, which the probes want again under every repair."""

    @cached_property
    def tops(self) -> Floats:
        """The distinct values in rising order: of those that tie, the largest."""
        return self.ordered[np.append(self.is_step, True)]

    @cached_property
    def partition(self) -> Partition:
        """The rows that have each of them."""
        return Partition.of(self.mapped(self.tops.searchsorted))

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
    def repeats(self) -> Repeats | None:
        return Repeats.in_column(self.column.values, self.ordered)

    def mapped(self, function: Callable[[Floats], NDArray[Element]]) -> NDArray[Element]:
        """Returns a function of the value for every row, along the last axis."""
        if self.repeats is None:
            return function(self.column.values)
        return function(self.repeats.values).take(self.repeats.codes, axis=-1)

    @cached_property
    def bins(self) -> Ints:
        """Each row's place among about `BINS` runs of equally many rows."""
        return self.mapped(partial(searched, self.ordered[:: max(len(self.ordered) // BINS, 1)] + self.tie))

    @cached_property
    def scores(self) -> Floats:
        return self.scores_at(self.column.values)

    def scores_at(self, values: Floats) -> Floats:
        """Robust z-scores, with the longer tail positive."""
        return (values - self.quartiles[1]) / self.unit


@dataclass(frozen=True)
class Grouping:
    name: str
    node: Node
    category: Category

    @cached_property
    def partition(self) -> Partition:
        return Partition.of(self.category.codes)
