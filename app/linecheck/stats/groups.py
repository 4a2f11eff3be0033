"""Sums, sorting and quantiles within groups. `codes` are never negative here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.stats.outcome import Outcome, f_test

# Groups this large are sorted one at a time, as sorting values is several times faster than finding their order.
LARGE_GROUP = 60
# Those that a float64 has beyond a float32's.
ROW_BITS = 2**29 - 1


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


def rough_order(values: Floats) -> Ints:
    """The stable order of finite values that are not negative. Those that agree to seven digits count as equal.

    Floats sort three times as fast as their order is found, so each row's number rides along in the other digits.
    """
    # Adding 1e-300 keeps zeros from becoming subnormal, which is slow.
    keys = (values.clip(max=1e38).astype(np.float32).astype(float) + 1e-300).view(np.int64) & ~ROW_BITS
    keys |= np.arange(len(values))
    keys.view(float).sort()
    return keys & ROW_BITS


def sorted_quantiles(ordered: Floats, shares: Iterable[float]) -> list[float]:
    """R's default quantiles of sorted values."""
    last, found = len(ordered) - 1, []
    for share in shares:
        below = int(position := share * last)
        low = ordered.item(below)
        found.append(low + (position - below) * (ordered.item(below + 1) - low) if below < last else low)
    return found


@dataclass(frozen=True)
class Partition:
    """Rows by group, among the groups that have any. It serves to sort any number of columns within them."""

    codes: Ints
    groups: Ints
    starts: Ints
    sizes: Ints

    @classmethod
    def of(cls, codes: Ints) -> "Partition":
        sizes = np.bincount(codes)
        groups = np.flatnonzero(sizes)
        sizes = sizes[groups]
        return cls(codes, groups, sizes.cumsum() - sizes, sizes)

    @cached_property
    def rows(self) -> Ints:
        """Group after group."""
        return group_order(self.codes)

    @cached_property
    def spans(self) -> list[slice]:
        return list(map(slice, self.starts.tolist(), (self.starts + self.sizes).tolist()))

    def sorted(self, values: Floats) -> "SortedGroups":
        if len(values) < LARGE_GROUP * len(self.groups):
            rows = np.argsort(values)
            ordered = values[rows[group_order(self.codes[rows])]]
        else:
            ordered = values.take(self.rows)
            for span in self.spans:
                ordered[span].sort()
        return SortedGroups(self, ordered)


@dataclass(frozen=True)
class SortedGroups:
    partition: Partition
    values: Floats
    """Sorted within each group, one group after another."""

    def __iter__(self) -> Iterator[Floats]:
        return (self.values[span] for span in self.partition.spans)

    def quantile(self, share: float) -> Floats:
        position, starts = share * (self.partition.sizes - 1), self.partition.starts
        low, high = (self.values[starts + edge(position).astype(np.intp)] for edge in (np.floor, np.ceil))
        return low + position % 1 * (high - low)


def anova_of_sums(sizes: Ints, sums: Floats, squares: float) -> Outcome:
    """From each group's size and sum, and the sum of all the squares, about the mean of all the values."""
    groups, between = int(np.count_nonzero(sizes)), float(np.sum(sums**2 / np.maximum(sizes, 1)))
    return f_test(between, groups - 1, squares - between, int(sizes.sum()) - groups)
