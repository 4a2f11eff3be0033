"""Rows in time: which row follows which, and how long a season is."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Numeric
from linecheck.memo import cached_property
from linecheck.stats.groups import group_order

# Above this share of neighbours at the same time, the order says little about who follows whom.
MANY_TIES = 0.25
# (shortest step, longest step, rows per season)
SEASONS_BY_DAYS = ((1 / 48.1, 1 / 47.9, 48), (1 / 24.1, 1 / 23.9, 24), (1, 1, 7), (7, 7, 52), (28, 31, 12), (89, 92, 4))
SEASONS_BY_YEARS = ((0.08, 0.09, 12), (0.25, 0.25, 4))

Pairs = tuple[Ints | slice, Ints | slice]


@dataclass(frozen=True)
class Series:
    """Rows already sorted by time. With clusters, each is a series of its own."""

    n: int
    clusters: Ints | None = None

    @cached_property
    def _by_cluster(self) -> tuple[Ints, Ints]:
        assert self.clusters is not None
        order = group_order(self.clusters)
        return order, self.clusters[order]

    def pairs(self, lag: int) -> Pairs:
        """Indexes the earlier and the later of all rows `lag` apart."""
        if self.clusters is None:
            return slice(0, max(self.n - lag, 0)), slice(lag, self.n)
        order, codes = self._by_cluster
        same = codes[lag:] == codes[:-lag]
        return order[:-lag][same], order[lag:][same]

    def correlations(self, e: Floats, lags: list[int]) -> tuple[Floats, Floats]:
        """The sum of products at each lag over the sum of squares, and the number of pairs."""
        sums, counts = [], []
        order, codes = (slice(None), None) if self.clusters is None else self._by_cluster
        e = e[order]
        for lag in lags:
            earlier = e[:-lag] if codes is None else e[:-lag] * (same := codes[lag:] == codes[:-lag])
            sums.append(earlier @ e[lag:])
            counts.append(len(earlier) if codes is None else np.count_nonzero(same))
        return np.array(sums) / (e @ e), np.array(counts, dtype=float)

    def steps(self, times: Numeric) -> Floats:
        earlier, later = self.pairs(1)
        return times.values[later] - times.values[earlier]


def has_many_ties(steps: Floats) -> bool:
    return not len(steps) or bool(np.mean(steps == 0) > MANY_TIES)


def infer_period(times: Numeric, steps: Floats) -> int | None:
    """From the usual step between dates, or between decimal years such as R's `time()` gives."""
    step = float(np.median(steps))
    if times.is_date and step == 1 and 0.15 < np.mean(steps == 3) < 0.25:
        return 5  # Weekdays only.
    is_years = times.values[0] > 1500 and times.values[-1] < 2500
    seasons = SEASONS_BY_DAYS if times.is_date else SEASONS_BY_YEARS if is_years else ()
    return next((period for shortest, longest, period in seasons if shortest <= step <= longest), None)
