"""Sums, sorting and quantiles within groups. `codes` are never negative here."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.outcome import Outcome, f_test


def group_sums(columns: Floats, codes: Ints, times: Floats | None = None) -> Floats:
    """Shape (n, k) → (groups, k)."""
    return np.array([np.bincount(codes, c if times is None else c * times) for c in columns.T], dtype=float).T


def places_in_groups(codes: Ints) -> Floats:
    """Counts each group's rows from 0, in their order."""
    order, places = group_order(codes), np.empty(len(codes))
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def group_order(codes: Ints) -> Ints:
    """The stable order of rows by group. NumPy sorts 16-bit integers in linear time."""
    return np.argsort(codes.astype(np.uint16) if codes.max() < 2**16 else codes, kind="stable")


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
    groups: Ints
    starts: Ints
    sizes: Ints

    @classmethod
    def of(cls, values: Floats, codes: Ints, order: Ints | None = None) -> "SortedGroups":
        """`order` sorts the values, and saves doing so again for each of several groupings."""
        rows = np.argsort(values) if order is None else order
        rows = rows[group_order(codes[rows])]
        sizes = np.bincount(codes)
        groups = np.flatnonzero(sizes)
        return cls(values[rows], rows, groups, np.cumsum(sizes[groups]) - sizes[groups], sizes[groups])

    def span(self, i: int) -> slice:
        return slice(self.starts[i], self.starts[i] + self.sizes[i])

    def quantile(self, share: float) -> Floats:
        position = share * (self.sizes - 1)
        low, high = (self.values[self.starts + edge(position).astype(np.intp)] for edge in (np.floor, np.ceil))
        return low + position % 1 * (high - low)


def one_way_anova(values: Floats, codes: Ints) -> Outcome:
    centred = values - values.sum() / len(values)
    sizes = np.bincount(codes)
    groups = int(np.count_nonzero(sizes))
    between = float(np.sum(np.bincount(codes, centred) ** 2 / np.maximum(sizes, 1)))
    return f_test(between, groups - 1, centred @ centred - between, len(values) - groups)
