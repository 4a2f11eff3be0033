"""A two-part model at given linear predictors: its means, and its likelihood with two derivatives.

The predictors are the family's own, the zero part's log odds, and the log of the shape. The shape is a negative
binomial's theta, which is infinite for a Poisson, or a gamma's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.irls import LARGEST_MEAN
from linecheck.models.glm.links import LOGIT, Link
from linecheck.models.glm.scatter import Scatter
from linecheck.models.zeros.scatter import TwoPartScatter

MAIN, ZERO, SHAPE = range(3)
# No row's information is taken to be below this share of the average, so that none is lost from a basis.
LEAST_INFORMATION = 1e-10


class Derivatives(NamedTuple):
    """Of each row's log-likelihood by the predictors. Those that are zero are left out, as is a pair in reverse."""

    first: dict[int, Floats]
    second: dict[tuple[int, int], Floats]


@dataclass(frozen=True)
class TwoParts:
    is_hurdle: bool
    is_count: bool
    link: Link
    predictors: Floats
    """Shape (3, n), with any offsets."""

    @cached_property
    def has_theta(self) -> bool:
        return self.is_count and bool(np.isfinite(self.predictors[SHAPE]).any())

    @property
    def is_in_range(self) -> bool:
        """Whether every row's derivatives can be worked out without overflow."""
        means, shapes = self.base_mean, self.shape if self.has_theta else self.base_mean
        return bool(min(means.min(), shapes.min()) > 1 / LARGEST_MEAN and max(means.max(), shapes.max()) < LARGEST_MEAN)

    def at(self, predictors: Floats) -> "TwoParts":
        """Returns the model at other rows. If the shape is left out, it is that of the first fitted row."""
        shape = np.full((3 - len(predictors), predictors.shape[1]), self.predictors[SHAPE, 0])
        if self.link.must_be_positive:
            predictors = np.where(predictors[MAIN] > 0, predictors, np.nan)
        return replace(self, predictors=np.vstack([predictors, shape]))

    def take(self, rows: Ints) -> "TwoParts":
        return replace(self, predictors=self.predictors[:, rows])

    def moved(self, changes: Sequence[Floats | float]) -> "TwoParts":
        """`changes` are for the first few predictors."""
        predictors = self.predictors.copy()
        for predictor, change in zip(predictors, changes, strict=False):
            predictor += change
        return replace(self, predictors=predictors)

    def with_shape(self, shape: float) -> "TwoParts":
        predictors = self.predictors.copy()
        predictors[SHAPE] = np.log(shape)
        return replace(self, predictors=predictors)

    # What the model says of each row.

    @cached_property
    def base_mean(self) -> Floats:
        """The family's, before its zeros are changed."""
        return self.link.inverse(self.predictors[MAIN])

    @cached_property
    def shape(self) -> Floats:
        logs = self.predictors[SHAPE]  # Unless a repair has weighted the rows, they all have the same.
        return np.full(len(logs), np.exp(logs[0])) if len(logs) and logs.min() == logs.max() else np.exp(logs)

    @cached_property
    def chance(self) -> Floats:
        """Of passing the hurdle, or of being an extra zero."""
        return LOGIT.inverse(self.predictors[ZERO])

    @cached_property
    def positive(self) -> Floats:
        return self.chance if self.is_hurdle else (1 - self.chance) * self._base_positive

    @cached_property
    def mean(self) -> Floats:
        return self.base_mean * self.positive / self._base_positive

    @cached_property
    def log_mean_slopes(self) -> Floats:
        """The derivatives of the log of the mean by the predictors, shape (3, n)."""
        slopes = np.zeros_like(self.predictors)
        slopes[MAIN] = self._log_slope
        slopes[ZERO] = self.is_hurdle - self.chance
        for part, slope in self._at_zero.first.items() if self.is_hurdle and self.is_count else ():
            slopes[part] += self._odds_of_zero * slope
        return slopes

    @cached_property
    def scatter(self) -> TwoPartScatter:
        mean = self.base_mean
        variance = mean * (self.is_count + mean / self.shape)
        base = Scatter("counts" if self.is_count else "amounts", self.is_count, np.ones(len(mean)), mean, variance)
        return TwoPartScatter.of(base, self.positive)

    @cached_property
    def information(self) -> Floats:
        """The variance of each row's score in the main part and in the zero part, shape (2, n)."""
        chance = self.chance
        if self.is_hurdle:
            both = np.array([chance * self.information_above_zero, chance * (1 - chance)])
        else:
            extra, slope = self._extra_if_zero, self._at_zero.first[MAIN]
            main = (1 - chance) * (self._base_information - self._base_zero * extra * slope**2)
            both = np.array([main, (1 - self.positive) * (extra - chance) ** 2 + self.positive * chance**2])
        return np.maximum(both, LEAST_INFORMATION * both.mean(axis=1, keepdims=True) + 1e-150)

    @cached_property
    def information_above_zero(self) -> Floats:
        """The main part's, in a row that is known not to be zero."""
        if not self.is_count:
            return self.shape * self._log_slope**2
        odds = self._odds_of_zero
        return np.maximum((1 + odds) * (self._base_information - odds * self._at_zero.first[MAIN] ** 2), 1e-15)

    # The likelihood.

    def log_densities(self, observed: Floats) -> Floats:
        """Those of amounts lack the terms that depend on the shape alone."""
        is_zero, chance = observed == 0, self.chance
        if not self.is_count:
            ratio = (observed + is_zero) / self.base_mean
            own = self.shape * (np.log(ratio) - ratio)
        elif self.has_theta:
            orderings = self._by_count(observed, lambda y, theta: -special.betaln(theta, y + 1) - np.log(theta + y))
            own = orderings + self._log_zero + observed * np.log(self._share)
        else:
            factorials = self._by_count(observed, lambda y, _: special.gammaln(y + 1))
            own = observed * self.predictors[MAIN] - self.base_mean - factorials
        if self.is_hurdle:
            return own * ~is_zero + np.log(np.where(is_zero, 1 - chance, chance / self._base_positive))
        return own * ~is_zero + np.log(np.where(is_zero, chance + (1 - chance) * self._base_zero, 1 - chance))

    def derivatives(self, observed: Floats) -> Derivatives:
        is_above, chance = 1.0 * (observed > 0), self.chance
        first, second = self._of_counts(observed) if self.is_count else self._of_amounts(observed)
        if self.is_hurdle:
            if self.is_count:
                (slopes, bends), odds = self._at_zero, self._odds_of_zero
                first = {i: first[i] + odds * slopes[i] for i in first}
                second = {
                    (i, j): second[i, j] + odds * (bends[i, j] + (1 + odds) * slopes[i] * slopes[j]) for i, j in second
                }
            return Derivatives(
                {i: is_above * first[i] for i in first} | {ZERO: is_above - chance},
                {pair: is_above * second[pair] for pair in second} | {(ZERO, ZERO): chance * (chance - 1)},
            )
        # A mixture's curvature is the average of its components', plus the variance of their scores.
        extra = (1 - is_above) * self._extra_if_zero
        counted, doubt = 1 - extra, extra * (1 - extra)
        second = {(i, j): counted * second[i, j] + doubt * first[i] * first[j] for i, j in second}
        return Derivatives(
            {i: counted * first[i] for i in first} | {ZERO: extra - chance},
            second | {(i, ZERO): -doubt * first[i] for i in first} | {(ZERO, ZERO): doubt + chance * (chance - 1)},
        )

    def _of_amounts(self, observed: Floats) -> Derivatives:
        """With the shape held, and the expected curvature, as in R's `glm`."""
        score = self.shape * (observed / self.base_mean - 1) * self._log_slope
        return Derivatives({MAIN: score}, {(MAIN, MAIN): -self.information_above_zero})

    def _of_counts(self, counts: Floats) -> Derivatives:
        if not self.has_theta:
            return Derivatives({MAIN: counts - self.base_mean}, {(MAIN, MAIN): -self.base_mean})
        # A count adds these to the derivatives of a zero.
        rise = self._by_count(counts, lambda y, theta: theta * (special.digamma(y + theta) - special.digamma(theta)))
        bend = self._by_count(counts, lambda y, theta: theta**2 * (special.zeta(2, y + theta) - special.zeta(2, theta)))
        (slopes, bends), share = self._at_zero, self._share
        pull = counts * (1 - share)
        return Derivatives(
            {MAIN: slopes[MAIN] + pull, SHAPE: slopes[SHAPE] + rise - pull},
            {
                (MAIN, MAIN): bends[MAIN, MAIN] - pull * share,
                (MAIN, SHAPE): bends[MAIN, SHAPE] + pull * share,
                (SHAPE, SHAPE): bends[SHAPE, SHAPE] + rise + bend - pull * share,
            },
        )

    def _by_count(self, counts: Floats, function: Callable[[Floats, Floats], Floats]) -> Floats:
        """Evaluates a costly function of the count and theta, from a table if all rows share one theta."""
        if self.shape.min() < self.shape.max() or (largest := int(counts.max())) > len(counts):
            return function(counts, self.shape)
        return function(np.arange(largest + 1.0), self.shape[:1])[counts.astype(np.intp)]

    @cached_property
    def _at_zero(self) -> Derivatives:
        """Those of the family's own zero."""
        if not self.has_theta:
            return self._of_counts(np.zeros(len(self.base_mean)))
        share, slope = self._share, -self._base_information
        by_shape, both = self._log_zero - slope, slope * share
        return Derivatives(
            {MAIN: slope, SHAPE: by_shape},
            {(MAIN, MAIN): slope - both, (MAIN, SHAPE): both, (SHAPE, SHAPE): by_shape - both},
        )

    @cached_property
    def _share(self) -> Floats:
        return self.base_mean / (self.base_mean + self.shape)

    @cached_property
    def _log_zero(self) -> Floats:
        return -self.shape * np.log1p(self.base_mean / self.shape) if self.has_theta else -self.base_mean

    @cached_property
    def _base_zero(self) -> Floats:
        return np.exp(self._log_zero)

    @cached_property
    def _base_positive(self) -> Floats:
        """The family's own chance of a value above zero."""
        return -np.expm1(self._log_zero) if self.is_count else np.ones(len(self.base_mean))

    @cached_property
    def _odds_of_zero(self) -> Floats:
        return self._base_zero / self._base_positive

    @cached_property
    def _extra_if_zero(self) -> Floats:
        return self.chance / (self.chance + (1 - self.chance) * self._base_zero)

    @property
    def _base_information(self) -> Floats:
        return self.base_mean / (1 + self.base_mean / self.shape)

    @property
    def _log_slope(self) -> Floats:
        return self.link.slope(self.predictors[MAIN], self.base_mean) / self.base_mean
