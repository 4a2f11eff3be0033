"""How rows scatter about their means: the usual distribution that has a given mean and variance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm import distributions
from linecheck.models.glm.quantile_residuals import Tails, even_positions

# A variance within this share of the Poisson's or binomial's is taken to be that, whose arithmetic is exact.
NEGLIGIBLE_EXCESS = 1e-6
# One number is estimated well enough from this many rows above zero, if they are spread evenly over the residuals.
ROWS_FITTED = 2000
# The most likely excess is looked for in steps of this factor from the one given, which is seldom more than two away.
SEARCH_STEP, MOST_SEARCH_STEPS = 1.5, 17
# A row's place within the probability of its own value is arbitrary, so it cannot take a yes or no beyond this.
ORDINARY_RESIDUAL = 2.0
# A tail probability this far out has underflowed.
FARTHEST_QUANTILE = 37.0


@dataclass(frozen=True)
class Scatter:
    measures: Literal["successes", "counts", "amounts"]
    is_whole: bool
    trials: Floats
    mean: Floats
    variance: Floats
    """Like the mean, on the scale of the response, which for successes is their share."""

    @cached_property
    def least_variance(self) -> Floats:
        """The binomial's or the Poisson's. A continuous response can vary as little as it likes."""
        if not self.is_whole:
            return np.zeros(len(self.mean))
        return self.mean * (1 - self.mean) / self.trials if self.measures == "successes" else self.mean

    @cached_property
    def distribution(self) -> distributions.Distribution:
        """Of the `totals`."""
        mean, trials = self.mean, self.trials
        if not self.is_whole:
            variance = np.maximum(self.variance, 1e-24 * mean * mean)
            if self.measures == "successes":
                return distributions.Beta(mean, np.maximum(mean * (1 - mean) / variance - 1, 0.01))
            return distributions.Gamma(mean, mean * (mean / variance))
        excess = np.maximum(self.variance / self.least_variance - 1, NEGLIGIBLE_EXCESS)
        is_plain = excess.max(initial=0) == NEGLIGIBLE_EXCESS
        if self.measures != "successes":
            return distributions.Poisson(mean) if is_plain else distributions.NegativeBinomial(mean, mean / excess)
        if is_plain or trials.max() < 2:
            return distributions.Binomial(trials, mean)
        return distributions.BetaBinomial(trials, mean, np.minimum(excess / np.maximum(trials - 1, 1), 0.99))

    def take(self, rows: Ints | slice) -> "Scatter":
        return replace(self, trials=self.trials[rows], mean=self.mean[rows], variance=self.variance[rows])

    def totals(self, observed: Floats) -> Floats:
        """Returns the counts behind the response. A continuous one is drawn in from the bounds."""
        if self.is_whole:
            return (observed * self.trials).round()
        inner = observed[observed > 0].min(initial=1) / 2
        if self.measures != "successes":
            return np.maximum(observed, inner)
        return np.clip(observed, inner, (1 + observed[observed < 1].max(initial=0)) / 2)

    def response(self, totals: Floats) -> Floats:
        return totals / self.trials if self.is_whole else totals

    def tails(self, observed: Floats) -> Tails:
        tails = Tails.of(self.distribution, self.totals(observed))
        if self.is_whole:
            return tails
        # A continuous response at a bound stands for all the values beyond the nearest that were seen.
        at_floor, at_ceiling = observed == 0, (observed == 1) & (self.measures == "successes")
        return Tails(
            tails.below * ~at_floor, tails.below * at_floor + tails.above * at_ceiling, tails.above * ~at_ceiling
        )

    def even_residuals(self, observed: Floats, tails: Tails | None = None) -> Floats:
        """Returns quantile residuals that owe nothing to a random draw, so that no status can."""
        tails = tails or self.tails(observed)
        scores = tails.residuals(even_positions(observed, self.mean) if tails.equal.any() else 0.5)
        if self.measures == "successes" and self.is_whole and self.trials.max() == 1:
            far = np.flatnonzero(np.abs(scores) > ORDINARY_RESIDUAL)
            sides = np.sign(scores[far])
            scores[far] = sides * np.maximum(sides * tails.take(far).residuals((1 - sides) / 2), ORDINARY_RESIDUAL)
        if len(lost := np.flatnonzero(np.abs(scores) > FARTHEST_QUANTILE)):
            # So far out, the tail is little more than its nearest value.
            roots = np.sqrt(np.maximum(-2 * self.take(lost).log_densities(observed[lost]), FARTHEST_QUANTILE**2))
            scores[lost] = np.copysign(roots, scores[lost])
        return scores

    def log_densities(self, observed: Floats) -> Floats:
        return self.distribution.log_density(self.totals(observed))

    def widened(self, variance: Floats) -> "Scatter":
        """Adds the variance of a mean that is itself uncertain."""
        return replace(self, variance=self.variance + variance)

    def with_excess_times(self, factor: float) -> "Scatter":
        excess = np.maximum(self.variance - self.least_variance, 0)
        return replace(self, variance=self.least_variance + factor * excess)

    def fitted_to(self, observed: Floats) -> "Scatter":
        """Scales the variance beyond the least by maximum likelihood, which a long tail sways less than moments."""
        if not self.distribution.has_free_variance:
            return self
        rows: Ints | slice = slice(None)
        if (stride := int(np.count_nonzero(observed)) // ROWS_FITTED) > 1:
            rows = np.argsort((observed - self.mean) / np.sqrt(self.variance + 1e-300))[stride // 2 :: stride]
        some, seen = self.take(rows), observed[rows]

        @cache
        def log_likelihood(steps: int) -> float:
            return float(some.with_excess_times(SEARCH_STEP**steps).log_densities(seen).sum())

        return self.with_excess_times(SEARCH_STEP ** _peak(log_likelihood))


def _peak(height: Callable[[int], float]) -> float:
    """Climbs from 0 to the highest whole number, and puts a parabola through it and its neighbours."""
    at, way = 0, -1 if height(-1) > height(0) else 1
    while height(at + way) > height(at):
        if abs(at := at + way) == MOST_SEARCH_STEPS:
            return at
    left, top, right = map(height, (at - 1, at, at + 1))
    return at + (right - left) / (2 * bend) if 0 < (bend := 2 * top - left - right) < math.inf else at
