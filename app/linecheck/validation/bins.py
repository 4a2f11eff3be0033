"""Rows cut into a few bins along a number or by a category, and the words for some of those bins."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from linecheck.arrays import Bools, Floats, Ints
from linecheck.checks.phrases import name, place
from linecheck.data.column import Category, Column, Numeric
from linecheck.memo import cached_property
from linecheck.models.predictors import Predictor
from linecheck.prose import quote

MOST_RANGES, ROWS_A_RANGE = 10, 25
# From this many rows up, the last fortieth at each end gets a bin of its own.
ROWS_FOR_TAILS, TAIL = 1000, 0.025
# Smaller bins are merged, and so are all but the commonest levels.
FEWEST_ROWS, MOST_LEVELS = 5, 100
MISSING, RARE = "(missing)", "(rare levels)"


@dataclass(frozen=True, eq=False)
class Bins:
    """The ranges of a number come first, in order, and then the levels. No bin is empty."""

    name: str
    codes: NDArray[np.uint8]
    levels: tuple[str, ...] = ()
    along: Predictor | None = None
    """The number, without its gaps."""
    values: Floats | None = None
    """The number in every row."""
    ends: Ints | None = None
    """How many of the sorted numbers lie in each range and those before it."""

    @property
    def ranges(self) -> int:
        return 0 if self.ends is None else len(self.ends)

    @property
    def count(self) -> int:
        return self.ranges + len(self.levels)

    @cached_property
    def centres(self) -> Floats:
        """The median of each range."""
        assert self.along is not None and self.ends is not None
        return self.along.ordered[(np.append(0, self.ends[:-1]) + self.ends - 1) // 2]

    @cached_property
    def segments(self) -> Bools:
        """Shape (segments, bins): each run of neighbouring ranges and each level, short of all the rows."""
        spans = [*combinations_with_replacement(range(self.ranges), 2)]
        spans += [(level, level) for level in range(self.ranges, self.count)]
        first, last = np.array(spans).T[:, :, None]
        members = (first <= np.arange(self.count)) & (np.arange(self.count) <= last)
        return members[~members.all(axis=1)]

    def span(self, members: Bools) -> tuple[str, str]:
        """Returns the lowest and highest value in a run of ranges, as text."""
        assert self.along is not None and self.ends is not None
        first, last = np.flatnonzero(members)[[0, -1]]
        low, high = self.along.ordered[[self.ends[first - 1] if first else 0, self.ends[last] - 1]].tolist()
        return self._text(low), self._text(high)

    def can_describe(self, members: Bools) -> bool:
        """Whether these bins are a segment, or the two ends of a number."""
        is_listed = (self.segments == members).all(axis=1).any()
        return bool(is_listed or (not self.levels and (self.segments == ~members).all(axis=1).any()))

    def describe(self, members: Bools) -> str:
        """Returns a clause such as "age is at least 61"."""
        first, last = np.flatnonzero(members)[[0, -1]]
        if not members[first:last].all():
            low, high = self.span(~members)
            return f"{name(self.name)} is below {low} or above {high}"
        if first >= self.ranges:
            level = self.levels[first - self.ranges]
            return f"{name(self.name)} is " + {MISSING: "missing", RARE: "a rare level"}.get(level, quote(level))
        low, high = self.span(members)
        if low == high:
            return f"{name(self.name)} is {low}"
        if first == 0 and last < self.ranges - 1:
            return f"{name(self.name)} is at most {high}"
        if first > 0 and last == self.ranges - 1:
            return f"{name(self.name)} is at least {low}"
        return f"{name(self.name)} is from {low} to {high}"

    def _text(self, value: float) -> str:
        assert self.along is not None
        is_whole = value.is_integer() and abs(value) < 1e5 and not self.along.column.is_date
        return str(int(value)) if is_whole else place(self.along, value)


def bins_of(title: str, column: Column, telling_rows: int) -> Bins:
    """`telling_rows` is less than the number of rows where events are rare, and then makes for wider ranges."""
    if isinstance(column, Category):
        return _by_level(title, column)
    missing = column.missing()
    along = Predictor(title, None, column.take(np.flatnonzero(~missing)) if missing.any() else column)
    n, count = len(along.ordered), min(max(telling_rows // ROWS_A_RANGE, 2), MOST_RANGES)
    if along.distinct <= count:
        return cut_at(along, column, np.flatnonzero(np.diff(along.ordered)) + 1)
    shares = np.arange(1, count) / count
    if telling_rows >= ROWS_FOR_TAILS:
        shares = np.array([TAIL, *shares, 1 - TAIL])
    return cut_at(along, column, cuts_between_ties(along.ordered, shares * n))


def cuts_between_ties(ordered: Floats, wanted: Floats) -> Ints:
    """Moves each cut to the nearer end of the run of equal values that it would split."""
    values = ordered[wanted.astype(np.intp)]
    before, after = ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right")
    cuts = np.where((after == len(ordered)) | ((wanted - before <= after - wanted) & (before > 0)), before, after)
    return np.unique(cuts[cuts > 0])


def cut_at(along: Predictor, column: Numeric, cuts: Ints, fewest: int = FEWEST_ROWS) -> Bins:
    """Each cut is a number of the sorted values."""
    n, ends = len(along.ordered), [0]
    for cut in cuts.tolist():
        if min(cut - ends[-1], n - cut) >= fewest:
            ends.append(cut)
    # With so few cuts, a pass for each is several times faster than a binary search for each row.
    codes = np.zeros(column.size, np.uint8)
    for end in ends[1:]:
        codes += column.values >= along.ordered[end]
    levels: tuple[str, ...] = ()
    if n < column.size:
        codes[column.missing()], levels = len(ends), (MISSING,)
    return Bins(along.name, codes, levels, along, column.values, np.array([*ends[1:], n]))


def _by_level(title: str, category: Category) -> Bins:
    category = category.with_missing_level().compact()
    sizes = category.sizes
    commonest = np.argsort(-sizes, kind="stable")[:MOST_LEVELS]
    kept = np.sort(commonest[sizes[commonest] >= FEWEST_ROWS])
    if len(kept) >= len(sizes) - 1:
        return Bins(title, category.codes.astype(np.uint8), tuple(category.levels))
    codes = np.full(len(sizes), len(kept), np.uint8)
    codes[kept] = np.arange(len(kept))
    return Bins(title, codes[category.codes], (*(category.levels[i] for i in kept.tolist()), RARE))
