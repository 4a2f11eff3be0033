"""How rows scatter when one part sets the chance of a zero, and a family the shape of what lies above it."""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.distributions import Distribution
from linecheck.models.glm.quantile_residuals import SMALLEST_TAIL, Tails
from linecheck.models.glm.scatter import Scatter

NEARLY_ONE = 1 - 1e-15


@dataclass(frozen=True)
class ZeroModified(Distribution):
    """Above zero it is in proportion to `base`. A hurdle and an inflated count are both of this form."""

    base: Distribution
    positive: Floats
    """The chance of a value above zero."""

    @cached_property
    def factor(self) -> Floats:
        return self.positive / np.maximum(-np.expm1(self.base.log_zero), SMALLEST_TAIL)

    @cached_property
    @np.errstate(divide="ignore")
    def log_zero(self) -> Floats:
        return np.log1p(-self.positive)

    def at_most(self, totals: Floats) -> Floats:
        return np.maximum(1 - self.above(totals), 1 - self.positive)

    def above(self, totals: Floats) -> Floats:
        return self.factor * self.base.above(totals)

    @np.errstate(divide="ignore")
    def log_density(self, totals: Floats) -> Floats:
        is_zero = totals == 0
        above_zero = np.log(self.factor) + self.base.log_density(totals + is_zero)
        return np.where(is_zero, self.log_zero, above_zero)

    def sample(self, random: np.random.Generator) -> Floats:
        return self.quantile(random.uniform(size=len(self.positive)))

    def moments(self) -> tuple[Floats, Floats]:
        mean, variance = self.base.moments()
        return self.factor * mean, np.maximum(self.factor * (variance + (1 - self.factor) * mean * mean), 0)

    def quantile(self, probability: Floats | float) -> Floats:
        within = np.clip(1 - (1 - probability) / self.factor, 0, NEARLY_ONE)
        return np.where(probability > 1 - self.positive, self.base.quantile(within), 0.0)


@dataclass(frozen=True)
class TwoPartScatter(Scatter):
    base: Scatter
    """That of the family, before its zeros are changed."""
    positive: Floats

    @classmethod
    def of(cls, base: Scatter, positive: Floats) -> "TwoPartScatter":
        mean, variance = ZeroModified(base.distribution, positive).moments()
        return cls(base.measures, base.is_whole, base.trials, mean, variance, base, positive)

    @cached_property
    def distribution(self) -> ZeroModified:
        return ZeroModified(self.base.distribution, self.positive)

    def above_zero(self, rows: Ints) -> "TwoPartScatter":
        """Returns these rows' scatter, given that they are not zero."""
        return self.of(self.base.take(rows), np.ones(len(rows)))

    def take(self, rows: Ints | slice) -> "TwoPartScatter":
        return self.of(self.base.take(rows), self.positive[rows])

    def totals(self, observed: Floats) -> Floats:
        return observed

    def tails(self, observed: Floats) -> Tails:
        is_zero, factor = observed == 0, self.distribution.factor
        own = self.base.tails(observed + is_zero)
        # The family's own lower tail keeps its digits, which one less the upper tail would lose.
        below = 1 - self.positive + np.maximum(factor * own.below - (factor - self.positive), 0)
        return Tails(
            np.where(is_zero, 0, below),
            np.where(is_zero, 1 - self.positive, factor * own.equal),
            np.where(is_zero, self.positive, factor * own.above),
        )

    def widened(self, variance: Floats) -> "TwoPartScatter":
        return self.of(self.base.widened(variance / self.distribution.factor**2), self.positive)

    def with_excess_times(self, factor: float) -> "TwoPartScatter":
        return self.of(self.base.with_excess_times(factor), self.positive)

    def fitted_to(self, observed: Floats) -> "TwoPartScatter":
        """Counts have had theta fitted already. An amount's shape is Pearson's until it is fitted here."""
        if self.is_whole:
            return self
        rows = np.flatnonzero(observed)
        given = self.base.take(rows)
        factor = float(given.fitted_to(observed[rows]).variance[0] / given.variance[0])
        return self.of(replace(self.base, variance=factor * self.base.variance), self.positive)
