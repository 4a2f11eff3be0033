"""How a row scatters when its linear predictor is itself uncertain, as that of a new or little-known group is."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.distributions import Distribution
from linecheck.models.glm.families import Family
from linecheck.models.glm.links import LOG, Link
from linecheck.models.glm.scatter import Scatter

# Below this variance of the linear predictor, one distribution with the right two moments serves.
SLIGHT_VARIANCE = 0.04
# Otherwise a mixture of so many does. Each takes this share of the variance, which fills the gaps between them.
PARTS, SHARE_IN_EACH = 7, 0.25
# The points of a quadrature for a mean probability: the fewest, and those for each unit of variance, up to the most.
FEWEST_POINTS, POINTS_A_VARIANCE, MOST_POINTS = 7, 6, 120


@cache
def _rule(points: int) -> tuple[Floats, Floats]:
    draws, shares = special.roots_hermitenorm(points)
    return draws, shares / shares.sum()


def normal_rule(variance: Floats) -> tuple[Floats, Floats]:
    """Returns standard normal points and their shares, enough to average a link's inverse over this variance."""
    return _rule(
        min(
            FEWEST_POINTS + math.ceil(POINTS_A_VARIANCE * min(np.nanmax(variance, initial=0), MOST_POINTS)), MOST_POINTS
        )
    )


def moments_of_mean(link: Link, linear: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Returns the mean and the variance of the mean, where the linear predictor is normal."""
    if link is LOG:
        mean = link.inverse(linear + variance / 2)
        return mean, mean**2 * np.expm1(np.minimum(variance, 20))
    sd, centre, (first, second) = np.sqrt(variance), link.inverse(linear), np.zeros((2, len(linear)))
    for draw, share in zip(*normal_rule(variance), strict=True):
        change = link.inverse(linear + draw * sd) - centre
        first += share * change
        second += share * change**2
    return np.clip(centre + first, 1e-15, 1 - 1e-15), np.maximum(second - first**2, 0)


@dataclass(frozen=True)
class Mixture(Distribution):
    parts: list[Distribution]
    shares: Floats

    def at_most(self, totals: Floats) -> Floats:
        return self.shares @ np.array([part.at_most(totals) for part in self.parts])

    def above(self, totals: Floats) -> Floats:
        return self.shares @ np.array([part.above(totals) for part in self.parts])

    def tails(self, totals: Floats) -> tuple[Floats, Floats, Floats]:
        below, equal, above = np.tensordot(self.shares, [part.tails(totals) for part in self.parts], 1)
        return below, equal, above

    def shares_at_most(self, totals: Floats) -> Floats:
        return self.shares @ np.array([part.shares_at_most(totals) for part in self.parts])

    @cached_property
    def log_zero(self) -> Floats:
        return self._log_of_mixed([part.log_zero for part in self.parts])

    def log_density(self, totals: Floats) -> Floats:
        return self._log_of_mixed([part.log_density(totals) for part in self.parts])

    def _log_of_mixed(self, logs: list[Floats]) -> Floats:
        return np.asarray(np.logaddexp.reduce(np.log(self.shares)[:, None] + logs))

    def sample(self, random: np.random.Generator) -> Floats:
        draws = np.array([part.sample(random) for part in self.parts])
        return np.choose(random.choice(len(draws), draws.shape[1], p=self.shares), draws)

    def moments(self) -> tuple[Floats, Floats]:
        means, variances = np.array([part.moments() for part in self.parts]).transpose(1, 0, 2)
        mean = self.shares @ means
        return mean, self.shares @ (variances + (means - mean) ** 2)


@dataclass(frozen=True)
class MixedScatter(Scatter):
    """`mean` and `variance` take in the uncertainty of the linear predictor."""

    link: Link
    linear: Floats
    linear_variance: Floats
    factors: Floats
    """Given its mean, a row's variance is this times the mean, and `quadratic` times that and the mean again."""
    quadratic: float

    @classmethod
    def around(
        cls, family: Family, link: Link, linear: Floats, variance: Floats, factors: Floats, trials: Floats
    ) -> "MixedScatter":
        moments = _moments(link, linear, variance, factors, family.quadratic_variance)
        return cls(family.measures, True, trials, *moments, link, linear, variance, factors, family.quadratic_variance)

    @cached_property
    def distribution(self) -> Distribution:
        is_binary = self.measures == "successes" and self.trials.max(initial=0) == 1
        draws, shares = _rule(1 if is_binary or self.linear_variance.max(initial=0) < SLIGHT_VARIANCE else PARTS)
        within = self.linear_variance * (SHARE_IN_EACH if len(draws) > 1 else 1)
        sd = np.sqrt(self.linear_variance - within)
        moments = (_moments(self.link, self.linear + draw * sd, within, self.factors, self.quadratic) for draw in draws)
        return Mixture([Scatter(self.measures, self.is_whole, self.trials, *m).distribution for m in moments], shares)

    def take(self, rows: Ints | slice) -> "MixedScatter":
        return replace(
            self,
            trials=self.trials[rows],
            mean=self.mean[rows],
            variance=self.variance[rows],
            linear=self.linear[rows],
            linear_variance=self.linear_variance[rows],
            factors=self.factors[rows],
        )

    def widened(self, variance: Floats) -> Scatter:
        slopes = self.link.slope(self.link.of_mean(self.mean), self.mean)
        return replace(
            self, variance=self.variance + variance, linear_variance=self.linear_variance + variance / slopes**2
        )

    def with_excess_times(self, factor: float) -> Scatter:
        """Only a negative binomial's own excess is scaled, as the other rows have measured the groups."""
        quadratic = self.quadratic * (factor if self.measures == "counts" else 1)
        variance = _moments(self.link, self.linear, self.linear_variance, self.factors, quadratic)[1]
        return replace(self, variance=variance, quadratic=quadratic)


def _moments(link: Link, linear: Floats, variance: Floats, factors: Floats, quadratic: float) -> tuple[Floats, Floats]:
    """Returns those of the response."""
    mean, of_mean = moments_of_mean(link, linear, variance)
    return mean, factors * np.maximum(mean + quadratic * (mean**2 + of_mean), 0) + of_mean
