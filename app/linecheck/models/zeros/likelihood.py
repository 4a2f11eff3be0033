"""A two-part model at given linear predictors: its means, and its likelihood with two derivatives.

The predictors are the family's own, the zero part's log odds, and the log of the shape. The shape is a negative
binomial's theta, which is infinite for a Poisson, or a gamma's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.links import LOGIT, Link
from linecheck.models.glm.scatter import Scatter
from linecheck.models.zeros.scatter import TwoPartScatter

MAIN, ZERO, SHAPE = range(3)
# No row's information is taken to be below this share of the average, so that none is lost from a basis.
LEAST_INFORMATION = 1e-10


class Derivatives(NamedTuple):
    """Each row's log-likelihood, and its derivatives by the predictors, of shapes (3, n) and (3, 3, n)."""

    value: Floats
    first: Floats
    second: Floats

    @classmethod
    def starting_from(cls, value: Floats) -> "Derivatives":
        return cls(value, np.zeros((3, len(value))), np.zeros((3, 3, len(value))))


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
        return np.exp(self.predictors[SHAPE])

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
        return slopes + self._odds_of_zero * self._at_zero.first if self.is_hurdle and self.is_count else slopes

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
            main = (1 - chance) * (self._base_information - np.exp(self._at_zero.value) * extra * slope**2)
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

    def derivatives(self, observed: Floats) -> Derivatives:
        is_zero, log_odds, chance = observed == 0, self.predictors[ZERO], self.chance
        value, first, second = self._of_counts(observed) if self.is_count else self._of_amounts(observed + is_zero)
        if self.is_hurdle:
            if self.is_count:
                at_zero, odds = self._at_zero, self._odds_of_zero
                value, first = value - np.log(self._base_positive), first + odds * at_zero.first
                second += odds * (at_zero.second + (1 + odds) * at_zero.first * at_zero.first[:, None])
            value = np.where(is_zero, 0, value + log_odds)
            first *= ~is_zero
            second *= ~is_zero
            first[ZERO] = ~is_zero - chance
        else:
            # A mixture's curvature is the average of its components', plus the variance of their scores.
            extra = is_zero * self._extra_if_zero
            value = np.where(is_zero, np.logaddexp(log_odds, value), value)
            first[ZERO] = -1
            second = (1 - extra) * (second + extra * first * first[:, None])
            first *= 1 - extra
            first[ZERO] = extra - chance
        second[ZERO, ZERO] -= chance * (1 - chance)
        return Derivatives(value - np.logaddexp(0, log_odds), first, second)

    def _of_amounts(self, observed: Floats) -> Derivatives:
        """With the shape held, and the expected curvature, as in R's `glm`."""
        ratio = observed / self.base_mean
        found = Derivatives.starting_from(self.shape * (np.log(ratio) - ratio))
        found.first[MAIN] = self.shape * (ratio - 1) * self._log_slope
        found.second[MAIN, MAIN] = -self.information_above_zero
        return found

    def _of_counts(self, counts: Floats) -> Derivatives:
        mean, theta = self.base_mean, self.shape
        if not self.has_theta:
            found = Derivatives.starting_from(counts * self.predictors[MAIN] - mean - special.gammaln(counts + 1))
            found.first[MAIN], found.second[MAIN, MAIN] = counts - mean, -mean
            return found
        # The gamma functions are the cost, and most rows share their count and theta with others.
        distinct, places = np.unique(counts, return_inverse=True) if not np.ptp(theta) else (counts, slice(None))
        own = theta[: len(distinct)]
        orderings = -special.betaln(own, distinct + 1) - np.log(own + distinct)
        rise = own * (special.digamma(distinct + own) - special.digamma(own))
        bend = own**2 * (special.zeta(2, distinct + own) - special.zeta(2, own))
        share, rest, log_zero = mean / (mean + theta), theta / (mean + theta), -theta * np.log1p(mean / theta)
        found = Derivatives.starting_from(orderings[places] + log_zero + special.xlogy(counts, share))
        found.first[MAIN] = score = (counts - mean) * rest
        found.first[SHAPE] = rise[places] + log_zero - score
        found.second[MAIN, MAIN] = -(counts + theta) * share * rest
        found.second[MAIN, SHAPE] = found.second[SHAPE, MAIN] = score * share
        found.second[SHAPE, SHAPE] = found.first[SHAPE] + bend[places] + theta * share + score * rest
        return found

    @cached_property
    def _at_zero(self) -> Derivatives:
        return self._of_counts(np.zeros(len(self.base_mean)))

    @cached_property
    def _base_positive(self) -> Floats:
        """The family's own chance of a value above zero."""
        return -np.expm1(self._at_zero.value) if self.is_count else np.ones(len(self.base_mean))

    @property
    def _odds_of_zero(self) -> Floats:
        return np.exp(self._at_zero.value) / self._base_positive

    @property
    def _extra_if_zero(self) -> Floats:
        return special.expit(self.predictors[ZERO] - self._at_zero.value)

    @property
    def _base_information(self) -> Floats:
        return self.base_mean / (1 + self.base_mean / self.shape)

    @property
    def _log_slope(self) -> Floats:
        return self.link.slope(self.predictors[MAIN], self.base_mean) / self.base_mean
