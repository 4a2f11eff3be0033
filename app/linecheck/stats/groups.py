"""Sums, sorting and quantiles within groups. `codes` are never negative here."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.outcome import Outcome, f_test

# Groups this large are sorted one at a time, as sorting values is several times faster than finding their order.
LARGE_GROUP = 60


def group_sums(columns: Floats, codes: Ints, times: Floats | None = None) -> Floats:
    """Shape (n, k) → (groups, k)."""
    return np.array([np.bincount(codes, c if times is None else c * times) for c in columns.T], dtype=float).T


def places_in_groups(codes: Ints) -> Floats:
    """Counts each group's rows from 0, in their order."""
    order, places = group_order(codes), np.empty(len(codes))
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def group_order(codes: Ints) -> Ints:
    """The stable order of rows by group. NumPy sorts integers of 8 and 16 bits in linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")


def sorted_quantiles(ordered: Floats, shares: Iterable[float]) -> list[float]:
    """R's default quantiles of sorted values."""
    last, found = len(ordered) - 1, []
    for share in shares:
        below = int(position := share * last)
        low = ordered.item(below)
        found.append(low + (position - below) * (ordered.item(below + 1) - low) if below < last else low)
    return found


@dataclass(frozen=True)
class SortedGroups:
    """Values sorted within each group that has any, one group after another."""

    values: Floats
    rows: Ints
    """Group after group, but in no order within one."""
    groups: Ints
    starts: Ints
    sizes: Ints

    @classmethod
    def of(cls, values: Floats, codes: Ints) -> "SortedGroups":
        sizes = np.bincount(codes)
        groups = np.flatnonzero(sizes)
        ends = sizes[groups].cumsum()
        starts = ends - sizes[groups]
        if len(values) < LARGE_GROUP * len(groups):
            rows = np.argsort(values)
            ordered = values[rows := rows[group_order(codes[rows])]]
        else:
            ordered = values[rows := group_order(codes)]
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                ordered[start:end].sort()
        return cls(ordered, rows, groups, starts, sizes[groups])

    def span(self, i: int) -> slice:
        return slice(self.starts[i], self.starts[i] + self.sizes[i])

    def quantile(self, share: float) -> Floats:
        position = share * (self.sizes - 1)
        low, high = (self.values[self.starts + edge(position).astype(np.intp)] for edge in (np.floor, np.ceil))
        return low + position % 1 * (high - low)


def one_way_anova(values: Floats, codes: Ints) -> Outcome:
    centred = values - values.sum() / len(values)
    return anova_of_sums(np.bincount(codes), np.bincount(codes, centred).astype(float), float(centred @ centred))


def anova_of_sums(sizes: Ints, sums: Floats, squares: float) -> Outcome:
    """From each group's size and sum, and the sum of all the squares, about the mean of all the values."""
    groups, between = int(np.count_nonzero(sizes)), float(np.sum(sums**2 / np.maximum(sizes, 1)))
    return f_test(between, groups - 1, squares - between, int(sizes.sum()) - groups)
