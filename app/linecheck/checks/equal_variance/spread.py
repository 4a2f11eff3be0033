"""Models of how the residual SD changes, simple enough to write as weights."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.predictors import BINS, Grouping, Predictor
from linecheck.models.working import WorkingModel

STEPS = 6
# A step that moves the log SDs by less than this is the last, as the next would be about its square.
SETTLED = 1e-3
# No row is given an SD more than e⁵ times, or less than e⁻⁵ times, the typical one.
WIDEST_LOG = 5


@dataclass(frozen=True)
class Feature:
    """What log SD is linear in: x itself, or log(|x − centre| + floor). x is held within `low` and `high`."""

    form: Literal["exponential", "power"]
    low: float
    high: float
    centre: float = 0.0
    floor: float = 0.0

    def at(self, x: Floats) -> Floats:
        x = x.clip(self.low, self.high)
        return x - self.centre if self.form == "exponential" else np.log(np.abs(x - self.centre) + self.floor)

    def at_one(self, x: float) -> float:
        x = min(max(x, self.low), self.high)
        return x - self.centre if self.form == "exponential" else math.log(abs(x - self.centre) + self.floor)

    @property
    def is_bow_tie(self) -> bool:
        return self.form == "power" and self.low < self.centre < self.high


@dataclass(frozen=True)
class SpreadAlong:
    axis: Predictor
    feature: Feature
    slope: float

    def at(self, x: Floats) -> Floats:
        """The SD up to a constant factor."""
        return np.exp(np.clip(self.slope * (self.feature.at(x) - self._middle), -WIDEST_LOG, WIDEST_LOG))

    def root(self, power: int) -> "SpreadAlong":
        return SpreadAlong(self.axis, self.feature, self.slope / power)

    @cached_property
    def _middle(self) -> float:
        return sum(map(self.feature.at_one, self.axis.quartiles)) / 3

    @cached_property
    def relative(self) -> Floats:
        """For every row of the fit."""
        return self.axis.mapped(self.at)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """Where the SD is smallest and largest, within the middle 90% of the axis."""
        low, high = self.axis.quantiles(0.05, 0.95)
        places = [low, high] if high > low else [self.axis.low, self.axis.high]
        if self.feature.is_bow_tie and high > low:
            # Few rows lie at the very waist, so take the distance within which a tenth of them do.
            waist = self.feature.centre
            places.append(waist + (high - low) / 20 * (1 if waist < self.axis.quartiles[1] else -1))
        places.sort(key=lambda x: self.slope * self.feature.at_one(x))
        return places[0], places[-1]

    @property
    def ratio(self) -> float:
        least, most = map(self.feature.at_one, self.ends)
        return math.exp(min(self.slope * (most - least), 2 * WIDEST_LOG))


@dataclass(frozen=True)
class SpreadByGroup:
    grouping: Grouping
    by_level: Floats
    """Relative SDs, drawn toward 1 by as much as chance alone would scatter them."""

    def root(self, power: int) -> "SpreadByGroup":
        return SpreadByGroup(self.grouping, self.by_level ** (1 / power))

    @cached_property
    def relative(self) -> Floats:
        return self.by_level[self.grouping.category.codes]

    @property
    def ratio(self) -> float:
        return float(self.by_level.max() / self.by_level.min())


Spread = SpreadAlong | SpreadByGroup


def spread_along(axis: Predictor, working: WorkingModel, sizes: Floats, may_be_bow_tie: bool) -> SpreadAlong:
    """The best of a few forms for `sizes`, the absolute residuals, by a likelihood that outliers sway little."""
    features, x = _features(axis, may_be_bow_tie), working.take(axis.column.values)
    counts = np.ones(len(x))
    if len(x) > 5 * BINS:
        bins = working.take(axis.bins)
        sums = np.array([np.bincount(bins, values) for values in (None, x, sizes)], float)
        counts, x, sizes = sums.compress(sums[0] > 0, axis=1)
        x = x / counts
    f = np.array([feature.at(x) for feature in features])
    f -= (f @ counts / working.n)[:, None]
    variance = f * f @ counts / working.n + 1e-300
    steepest = 2 * WIDEST_LOG / (np.ptp(f, axis=1) + 1e-150)
    slopes, moments = np.zeros(len(f)), np.array([np.ones_like(f), f, f * f]) * sizes
    for _ in range(STEPS):
        totals, first, second = np.vecdot(moments, np.exp(-slopes[:, None] * f))
        mean = first / (totals := totals + 1e-300)
        step = mean / np.maximum(second / totals - mean * mean, variance / 2)
        slopes = np.minimum(np.maximum(slopes + step, -steepest), steepest)
        if (step * step) @ variance < SETTLED**2:
            break
    # A plain power is the easiest to read, and a bow tie the least, so the others must earn their place.
    handicaps = np.array([2.0 * feature.is_bow_tie + 0.5 * (feature.centre != 0) for feature in features])
    best = int(np.argmin(working.n * np.log(totals) + handicaps))
    return SpreadAlong(axis, features[best], float(slopes[best]))


def rough_spread_along(axis: Predictor, x: Floats, sizes: Floats) -> SpreadAlong:
    """From one straight line through `sizes`: enough to report a size where there is no evidence of any."""
    feature = _exponential(axis)
    f = feature.at(x)
    f -= f.sum() / len(f)
    return SpreadAlong(axis, feature, float(f @ sizes * len(f) / (f @ f * sizes.sum() + 1e-300)))


def _exponential(axis: Predictor) -> Feature:
    median, reach = axis.quartiles[1], 3 * axis.spread
    return Feature("exponential", max(axis.low, median - reach), min(axis.high, median + reach), median)


def _features(axis: Predictor, may_be_bow_tie: bool) -> list[Feature]:
    low, high = axis.low, axis.high
    features, spread = [_exponential(axis)], axis.spread
    if low > 0 and not axis.column.is_date:
        features.append(Feature("power", low, high))
    if axis.distinct > 2:
        features += [Feature("power", low, high, end, spread / 2) for end in (low, high)]
    if may_be_bow_tie:
        features += [Feature("power", low, high, at, spread * floor) for at in axis.quartiles for floor in (0.1, 0.5)]
    return features


def spread_by_group(grouping: Grouping, codes: Ints, sizes: Floats) -> SpreadByGroup:
    levels = len(grouping.category.levels)
    counts = np.bincount(codes, minlength=levels)
    logs = np.log(np.maximum(np.bincount(codes, sizes, levels) / np.maximum(counts, 1) / sizes.mean(), 0.02))
    # (π/2 − 1)/n is the variance of the log of a mean of n absolute normal values.
    noise, seen = (math.pi / 2 - 1) / np.maximum(counts, 1e-9), counts > 1
    signal = max(float(np.sum(logs[seen] ** 2 - noise[seen])) / max(seen.sum() - 1, 1), 0.0)
    return SpreadByGroup(grouping, np.exp(logs * signal / (signal + noise)))
