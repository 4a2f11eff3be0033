"""What was seen against what was expected, row by row: the one thing that every check of predictions tests.

For a mean or a probability these are the observed and predicted values. For a quantile they are whether the row lies
above it and the share that should, and for an interval whether it lies outside. So one set of tests serves them all.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats, Ints
from linecheck.memo import cached_property
from linecheck.stats.bin_means import BinMeans, Clustering
from linecheck.validation.bins import Bins

# With fewer moments than this, nothing can be learnt of how errors carry over from one to the next.
FEWEST_MOMENTS = 8
FEWEST_BLOCKS, MOST_BLOCKS = 6, 50
# Blocks of time are made so long that they miss at most this share of the variance that carry-over adds.
MISSED_BY_BLOCKS = 1 / 8
NEWTON_STEPS, LONGEST_STEP, SETTLED = 30, 2.0, 1e-3
SMALLEST_RATE = 1e-12


@dataclass(frozen=True)
class Sampling:
    """How the rows were collected."""

    weights: Floats | None
    """They average 1."""
    are_precisions: bool
    clusters: list[Ints]
    moments: Bins | None
    """Short spells of time, in order."""

    def sums(self, codes: Ints, values: Floats | None = None, size: int = 0, power: int = 1) -> Floats:
        """Returns the sum in each bin of the values, times that power of the weights."""
        if self.weights is not None:
            weights = self.weights if power == 1 else self.weights**power
            values = weights if values is None else weights * values
        return np.bincount(codes, values, size).astype(float)

    def mean(self, values: Floats | Bools) -> float:
        return float(np.mean(values) if self.weights is None else self.weights @ values / len(values))


class Part(NamedTuple):
    """Some rows, taken together."""

    rows: int
    observed: float
    expected: float
    miss: float
    """Observed less expected, with any ties counted on whichever side makes it least."""
    size: float
    """The miss in SDs of the errors or, for a rate, in log odds."""


@dataclass(frozen=True)
class Binned:
    """Errors summed up by bin."""

    is_rate: bool
    rows: Floats
    weights: Floats
    observed: Floats
    expected: Floats
    slack: Floats
    """How far ties could move `observed`, either way."""
    spreads: Floats
    """The variance of one row's error. It is never taken for less than that of all the rows."""
    information: Floats
    """How much each bin counts in an average of `tests.means`."""
    tests: BinMeans

    def part(self, members: Bools) -> Part:
        shares = self.weights * members / (self.weights @ members)
        rows, observed, expected = self.rows @ members, shares @ self.observed, shares @ self.expected
        miss = float(_beyond(observed - expected, shares @ self.slack))
        size = _log_odds_ratio(rows, expected, miss) if self.is_rate else miss / math.sqrt(shares @ self.spreads)
        return Part(int(rows), float(observed), float(expected), miss, float(size))

    @property
    def whole(self) -> Part:
        return self.part(np.ones(len(self.rows), bool))

    @cached_property
    def misses(self) -> Floats:
        return _beyond(self.observed - self.expected, self.slack)

    @cached_property
    def sizes(self) -> Floats:
        if self.is_rate:
            return _log_odds_ratio(self.rows, self.expected, self.misses)
        return self.misses / np.sqrt(self.spreads)

    @cached_property
    def importance(self) -> Floats:
        """Each bin's weight in an average of `sizes`. Log odds matter little where next to nothing happens."""
        halfway = (self.expected + self.misses / 2).clip(SMALLEST_RATE, 1 - SMALLEST_RATE)
        return self.weights * halfway * (1 - halfway) if self.is_rate else self.weights

    @property
    def cost(self) -> float:
        """What the misses add to the sum of squared errors or, roughly, to the deviance."""
        return float(self.importance @ (self.sizes if self.is_rate else self.misses) ** 2)


@dataclass(frozen=True, eq=False)
class Errors:
    sampling: Sampling
    observed: Floats
    expected: Floats
    is_rate: bool = False
    """Whether `observed` is a yes or no, so that `expected` fixes its variance and moves in log odds."""
    ties: Bools | None = None
    """Rows that lie exactly on a quantile or a bound. They are observed as ½, and may count on either side."""

    @classmethod
    def of_crossings(cls, sampling: Sampling, is_beyond: Bools, is_on: Bools, rate: float) -> "Errors":
        return cls(sampling, is_beyond + is_on / 2, np.full(len(is_on), rate), True, is_on if is_on.any() else None)

    @cached_property
    def values(self) -> Floats:
        return self.observed - self.expected

    @cached_property
    def overall(self) -> Binned:
        return self.by(np.zeros(len(self.observed), np.intp))

    @cached_property
    def levelled(self) -> "Errors":
        """Without the overall bias, so that a pattern can be told from it."""
        return self._shifted(np.zeros(len(self.observed), np.intp))

    def without_pattern(self, bins: Bins) -> "Errors":
        """Returns them as they would be if the predictions followed the rows along these bins. The bias stays."""
        mended = self.levelled._tilted(bins)._shifted(bins.codes.astype(np.intp))
        back = replace(mended, observed=self.expected, ties=None).levelled
        return replace(self, expected=back.expected)

    def by(self, codes: Ints, across_time: bool = True) -> Binned:
        """`across_time` allows for carry-over, which cannot be done this way for bins that are spells of time."""
        sums, rows = self.sampling.sums, np.bincount(codes).astype(float)
        weights = rows if self.sampling.weights is None else sums(codes)
        raw, expected = sums(codes, self.values) / weights, sums(codes, self.expected) / weights
        slack = self._tied(codes) / weights
        if self.is_rate:
            slopes = sums(codes, self._claimed_variances) / weights
            spreads, variances, dfs = slopes, self._variances_of_rates(codes), np.full(len(rows), 1e9)
        else:
            slopes = np.ones(len(rows))
            spreads, variances, dfs = self._variances_of_means(codes, raw, weights)
        ways = [
            Clustering.of(*(cells.reshape(-1, len(rows)) * unit for cells, unit in zip(pair, (slopes, 1), strict=True)))
            for pair in (self._cells(way, codes, len(rows)) for way in self._ways(across_time))
        ]
        information = weights * slopes
        tests = BinMeans(_beyond(raw, slack) / slopes, variances / information**2, dfs, ways)
        return Binned(self.is_rate, rows, weights, expected + raw, expected, slack, spreads, information, tests)

    @cached_property
    def series(self) -> tuple[Floats, Floats]:
        """The mean error and the weight of each moment."""
        assert self.sampling.moments is not None
        codes = self.sampling.moments.codes.astype(np.intp)
        weights = self.sampling.sums(codes)
        return _beyond(self.sampling.sums(codes, self.values), self._tied(codes)) / weights, weights

    @cached_property
    def carry_over(self) -> float:
        """The correlation between the errors of one moment and the next."""
        means, weights = self.series
        scaled = (means - weights @ means / weights.sum()) * np.sqrt(weights)
        return float(scaled[1:] @ scaled[:-1] / max(scaled @ scaled, 1e-300))

    @cached_property
    def _blocks(self) -> Ints | None:
        """Spells so long that the errors of one say little about the next, which can then serve as clusters."""
        moments = self.sampling.moments
        if moments is None or moments.count < FEWEST_MOMENTS:
            return None
        rho = min(max(self.carry_over, 0), 0.99)
        length = max(2 * rho / (1 - rho**2) / MISSED_BY_BLOCKS, 1)
        blocks = min(max(int(moments.count / length), FEWEST_BLOCKS), MOST_BLOCKS)
        return (np.arange(moments.count) * blocks // moments.count)[moments.codes]

    def _ways(self, across_time: bool) -> list[Ints]:
        blocks = self._blocks if across_time else None
        return self.sampling.clusters if blocks is None else [*self.sampling.clusters, blocks]

    def _cells(self, way: Ints, codes: Ints, bins: int) -> tuple[Floats, Floats]:
        cells, size = way * bins + codes, (int(way.max()) + 1) * bins
        sums = self.sampling.sums
        return sums(cells, None, size), sums(cells, self.values, size)

    def _tied(self, codes: Ints) -> Floats:
        return np.zeros(1) if self.ties is None else self.sampling.sums(codes, self.ties / 2)

    @cached_property
    def _claimed_variances(self) -> Floats:
        return np.maximum(self.expected * (1 - self.expected), SMALLEST_RATE)

    def _variances_of_rates(self, codes: Ints) -> Floats:
        """A third of the way from the claimed variance to a larger one seen gives nearly the likelihood ratio's test.

        The claimed one alone would make much of two events where a tenth of one was expected.
        """
        claimed, seen = (self.sampling.sums(codes, each, power=2) for each in (self._claimed_variances, self.values**2))
        return claimed + np.maximum(seen - claimed, 0) / 3

    def _variances_of_means(self, codes: Ints, means: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """A bin's own variance allows for unequal spread. The pooled one is a floor, as under skew a bin that lacks
        the long tail's rows seems both off and precise.
        """
        sampling, n = self.sampling, len(codes)
        squares = self.values - means[codes]
        squares *= squares
        within = sampling.sums(codes, squares)
        squared_weights = weights if sampling.weights is None else sampling.sums(codes, power=2)
        own_df, df = np.maximum(weights**2 / squared_weights - 1, 1), max(n - len(means), 1)
        pooled = max(float(within.sum()) / df, self._rounding**2)
        floor = pooled * (weights if sampling.are_precisions else squared_weights)
        own = (within if sampling.weights is None else sampling.sums(codes, squares, power=2)) * (1 + 1 / own_df)
        variances = np.maximum(own, floor)
        dfs = 1 / (1 / df + (1 - floor / variances) ** 2 / own_df)
        return np.maximum(within / weights, pooled), variances, dfs

    @cached_property
    def _rounding(self) -> float:
        return max(1e-12 * max(float(self.observed.max()), -float(self.observed.min())), 1e-100)

    def _shifted(self, codes: Ints) -> "Errors":
        """With each bin's expected values moved until they match its observed ones."""
        sums, errors = self.sampling.sums, self
        if not self.is_rate:
            return self._moved((sums(codes, self.values) / sums(codes))[codes])
        rows, tied = sums(codes), self._tied(codes)
        start = sums(codes, self.expected)
        # A bin with no events would otherwise go to log odds of minus infinity.
        target = start + _beyond(sums(codes, self.values), tied)
        target = target.clip(
            np.minimum(start, 0.25 * rows.clip(max=1)), np.maximum(start, rows - 0.25 * rows.clip(max=1))
        )
        for _ in range(NEWTON_STEPS):
            steps = (target - sums(codes, errors.expected)) / sums(codes, errors._claimed_variances)
            errors = errors._moved(steps.clip(-LONGEST_STEP, LONGEST_STEP)[codes])
            if np.abs(steps).max() < SETTLED:
                break
        return errors

    def _tilted(self, bins: Bins) -> "Errors":
        """Steps alone would leave a sawtooth of a steep line, which could pass for a pattern along something else."""
        if bins.values is None or bins.ranges < 3:
            return self
        binned, ranges = self.by(bins.codes.astype(np.intp), across_time=False), slice(bins.ranges)
        heights, weights = (binned.sizes if self.is_rate else binned.misses)[ranges], binned.importance[ranges]
        middle = weights @ bins.centres / weights.sum()
        offsets = bins.centres - middle
        slope = (weights * offsets) @ heights / (weights @ offsets**2)
        reach = bins.centres[-1] - bins.centres[0]
        return self._moved(slope * np.nan_to_num(bins.values - middle).clip(-reach, reach))

    def _moved(self, steps: Floats) -> "Errors":
        if not self.is_rate:
            return replace(self, expected=self.expected + steps)
        rates = special.expit(special.logit(self.expected) + steps)
        return replace(self, expected=rates.clip(SMALLEST_RATE, 1 - SMALLEST_RATE))


def _beyond(misses: Floats, slack: Floats) -> Floats:
    return np.copysign(np.maximum(np.abs(misses) - slack, 0), misses)


def _log_odds_ratio(rows: Floats, expected: Floats, miss: Floats | float) -> Floats:
    """Half an event is added on each side, so that it is finite."""
    half = 0.5 / rows
    return np.log((expected + miss + half) / (expected + half) * (1 - expected + half) / (1 - expected - miss + half))
