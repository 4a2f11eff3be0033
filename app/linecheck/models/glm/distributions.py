"""What each row's response may be, given its mean. Every parameter is an array with an entry for each row."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property

# With more trials than this, a beta with the same mean and variance stands in for the sum over every count.
MOST_SUMMED_TRIALS = 200
# NumPy draws counts as 64-bit integers.
LARGEST_DRAWN = 1e18
# A tail found as a difference from 1 has lost too many digits below this.
SMALL_DIFFERENCE = 1e-4
# So has a difference of log gammas above this.
LARGEST_EXACT = 1e5
# Up to this count, a ratio of gammas is quicker as a product, which cannot overflow.
LARGEST_MULTIPLIED = 50
# Chances are summed up to this count. Each further count is one more pass, which pays only for this many rows.
LARGEST_SUMMED, ROWS_A_PASS = 250, 20


class Distribution(ABC):
    """Of a row's total: its successes, its count or its amount."""

    is_discrete: ClassVar[bool] = True
    has_free_variance: ClassVar[bool] = True

    @abstractmethod
    def at_most(self, totals: Floats) -> Floats:
        """The distribution function, for totals that can occur."""

    @abstractmethod
    def above(self, totals: Floats) -> Floats:
        """One less `at_most`, with its digits kept far out in the tail."""

    @abstractmethod
    def log_density(self, totals: Floats) -> Floats:
        """For counts, the log of the probability."""

    @abstractmethod
    def sample(self, random: np.random.Generator) -> Floats:
        """One draw for each row."""

    @abstractmethod
    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance."""

    @cached_property
    def log_zero(self) -> Floats:
        """The log of the chance of a zero."""
        return self.log_density(np.zeros(len(self.moments()[0])))

    def tails(self, totals: Floats) -> tuple[Floats, Floats, Floats]:
        """The probabilities of a smaller total, of the same and of a larger."""
        above = self.above(totals)
        below = np.where(totals > 0, self.at_most(np.maximum(totals - 1, 0)), 0.0)
        equal = 1 - below - above
        if (equal < 1e-9).any():
            # Far out, the difference of two small tails keeps the digits that a difference from 1 has lost.
            from_above = self.above(np.maximum(totals - 1, 0)) - above
            equal = np.where(below > 0.5, from_above, self.at_most(totals) - below)
        return below, np.maximum(equal, 0), above

    def shares_at_most(self, totals: Floats) -> Floats:
        """For each of a few totals in rising order, the share of the rows that is expected to be no larger."""
        rows = len(self.moments()[0])
        return np.array([self.at_most(np.full(rows, total)).mean() for total in totals])

    def quantile(self, probability: Floats | float) -> Floats:
        """The least whole number with this much probability at or below it, by bisection."""
        mean, variance = self.moments()
        # By Cantelli's inequality, no distribution has its quantile farther out.
        high = np.ceil(mean + np.sqrt(variance * probability / (1 - probability)))
        low = np.full(len(high), -1.0)
        for _ in range(int(np.log2(high.max(initial=0) + 1)) + 1):
            middle = np.ceil((low + high) / 2)
            is_enough = self.at_most(middle) >= probability
            low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        return np.abs(high)  # Rounding -0.5 up gives a negative zero.


class Counts(Distribution):
    """The chance of each count follows from that of the last (Panjer 1981), far faster than a tail can be found."""

    @abstractmethod
    def take(self, rows: Ints) -> "Counts":
        """The distribution of some of the rows."""

    @abstractmethod
    def recursion(self) -> tuple[Floats, Floats]:
        """a and b, where the chance of k + 1 is that of k times (a + b k) / (k + 1)."""

    def tails(self, totals: Floats) -> tuple[Floats, Floats, Floats]:
        counts = np.where(totals <= min(len(totals) // ROWS_A_PASS, LARGEST_SUMMED), totals, 0).astype(np.uint8)
        # In the order of their counts, the rows with more than k are the last ones.
        firsts = np.cumsum(np.bincount(counts))
        firsts = firsts[firsts <= len(totals) - ROWS_A_PASS]
        order = np.argsort(counts, kind="stable")
        chance, a, b = (values.take(order) for values in (np.exp(self.log_zero), *self.recursion()))
        summed = np.zeros(len(totals))
        for k, first in enumerate(firsts.tolist()):
            summed[first:] += chance[first:]
            chance[first:] *= (a[first:] + k * b[first:]) / (k + 1)
        below, equal = np.empty((2, len(totals)))
        below[order], equal[order] = summed, chance
        above = 1 - below - equal
        if len(rest := np.flatnonzero((totals > len(firsts)) | (totals != counts) | (above < SMALL_DIFFERENCE))):
            below[rest], equal[rest], above[rest] = Distribution.tails(self.take(rest), totals[rest])
        return below, equal, above

    def shares_at_most(self, totals: Floats) -> Floats:
        if totals[-1] > LARGEST_SUMMED:
            return super().shares_at_most(totals)
        chance, (a, b), shares = np.exp(self.log_zero), self.recursion(), []
        for k in range(int(totals[-1]) + 1):
            shares.append(chance.mean())
            chance *= (a + k * b) / (k + 1)
        return np.cumsum(shares)[totals.astype(np.intp)]


@dataclass(frozen=True)
class Poisson(Counts):
    mean: Floats
    has_free_variance = False

    def take(self, rows: Ints) -> "Poisson":
        return Poisson(self.mean[rows])

    @cached_property
    def log_zero(self) -> Floats:
        return -self.mean

    def recursion(self) -> tuple[Floats, Floats]:
        return self.mean, np.zeros(len(self.mean))

    def at_most(self, totals: Floats) -> Floats:
        return special.gammaincc(totals + 1, self.mean)

    def above(self, totals: Floats) -> Floats:
        return special.gammainc(totals + 1, self.mean)

    def log_density(self, totals: Floats) -> Floats:
        return totals * np.log(self.mean) - self.mean - _of_counts(_log_factorial, totals)

    def sample(self, random: np.random.Generator) -> Floats:
        return random.poisson(np.minimum(self.mean, LARGEST_DRAWN)).astype(float)

    def moments(self) -> tuple[Floats, Floats]:
        return self.mean, self.mean


@dataclass(frozen=True)
class NegativeBinomial(Counts):
    mean: Floats
    theta: Floats

    def take(self, rows: Ints) -> "NegativeBinomial":
        return NegativeBinomial(self.mean[rows], self.theta[rows])

    @cached_property
    def log_zero(self) -> Floats:
        return -self.theta * np.log1p(self.mean / self.theta)

    def recursion(self) -> tuple[Floats, Floats]:
        share = self.mean / (self.theta + self.mean)
        return self.theta * share, share

    def at_most(self, totals: Floats) -> Floats:
        return special.betainc(self.theta, totals + 1, self.theta / (self.theta + self.mean))

    def above(self, totals: Floats) -> Floats:
        return special.betainc(totals + 1, self.theta, self.mean / (self.theta + self.mean))

    def log_density(self, totals: Floats) -> Floats:
        densities, rows = self.log_zero.copy(), np.flatnonzero(totals > 0)
        mean, theta, totals = self.mean.take(rows), self.theta.take(rows), totals.take(rows)
        densities[rows] -= totals * np.log1p(theta / mean) - _log_multisets(theta, totals)
        return densities

    def sample(self, random: np.random.Generator) -> Floats:
        return Poisson(random.gamma(self.theta, self.mean / self.theta)).sample(random)

    def moments(self) -> tuple[Floats, Floats]:
        return self.mean, self.mean * (1 + self.mean / self.theta)


def _of_counts(function: Callable[[Floats], Floats], totals: Floats) -> Floats:
    """Many rows share a few counts, so a costly function is found once for each. Totals need not be whole."""
    if (largest := totals.max(initial=0)) < len(totals) / 2 and ((counts := totals.astype(np.intp)) == totals).all():
        return function(np.arange(largest + 1))[counts]
    return function(totals)


def _log_factorial(totals: Floats) -> Floats:
    return special.gammaln(totals + 1)


def _log_multisets(theta: Floats, totals: Floats) -> Floats:
    """The log of Γ(θ + y) / (Γ(θ) y!). The beta function is slower, but keeps the digits where either is large."""
    if max(theta.max(initial=0), totals.max(initial=0)) > LARGEST_EXACT:
        return -special.betaln(theta, totals + 1) - np.log(theta + totals)

    def at(counts: Floats) -> Floats:
        return special.gammaln(theta + counts)

    theta = _unless_varied(theta)
    if theta.ndim and totals.max(initial=0) <= LARGEST_MULTIPLIED:
        rising = np.log(special.poch(theta, totals))
    else:
        rising = (at(totals) if theta.ndim else _of_counts(at, totals)) - special.gammaln(theta)
    return rising - _of_counts(_log_factorial, totals)


def _unless_varied(values: Floats) -> Floats:
    """Returns one number for a parameter that is the same in every row, but for rounding."""
    return np.asarray(values.max()) if values.size and values.min() > values.max() * (1 - 1e-13) else values


@dataclass(frozen=True)
class Binomial(Distribution):
    trials: Floats
    chance: Floats
    has_free_variance = False

    def at_most(self, totals: Floats) -> Floats:
        return np.where(totals < self.trials, _beta_tail(self.trials - totals, totals + 1, 1 - self.chance), 1.0)

    def above(self, totals: Floats) -> Floats:
        return np.where(totals < self.trials, _beta_tail(totals + 1, self.trials - totals, self.chance), 0.0)

    def log_density(self, totals: Floats) -> Floats:
        failures = self.trials - totals
        return _log_orderings(totals, failures) + totals * np.log(self.chance) + failures * np.log1p(-self.chance)

    def sample(self, random: np.random.Generator) -> Floats:
        return random.binomial(self.trials.astype(np.int64), self.chance).astype(float)

    def moments(self) -> tuple[Floats, Floats]:
        return self.trials * self.chance, self.trials * self.chance * (1 - self.chance)


def _log_orderings(successes: Floats, failures: Floats) -> Floats:
    return -np.log1p(successes + failures) - special.betaln(successes + 1, failures + 1)


def _beta_tail(first: Floats, second: Floats, at: Floats) -> Floats:
    """The incomplete beta function. A single trial needs none, which saves most of the time on yes-or-no data."""
    if (first + second == 2).all():
        return at
    return special.betainc(np.maximum(first, 1), np.maximum(second, 1), at)


@dataclass(frozen=True)
class BetaBinomial(Distribution):
    trials: Floats
    chance: Floats
    correlation: Floats
    """Between two trials of one row."""

    def at_most(self, totals: Floats) -> Floats:
        return _beta_binomial_at_most(totals, self.trials, self.chance, self.correlation)

    def above(self, totals: Floats) -> Floats:
        return _beta_binomial_at_most(self.trials - totals - 1, self.trials, 1 - self.chance, self.correlation)

    def log_density(self, totals: Floats) -> Floats:
        size, failures = 1 / self.correlation - 1, self.trials - totals
        alpha, beta = size * self.chance, size * (1 - self.chance)
        chances = special.betaln(alpha + totals, beta + failures) - special.betaln(alpha, beta)
        return _log_orderings(totals, failures) + chances

    def sample(self, random: np.random.Generator) -> Floats:
        size = 1 / self.correlation - 1
        return Binomial(self.trials, random.beta(size * self.chance, size * (1 - self.chance))).sample(random)

    def moments(self) -> tuple[Floats, Floats]:
        mean, variance = Binomial(self.trials, self.chance).moments()
        return mean, variance * (1 + (self.trials - 1) * self.correlation)


def _beta_binomial_at_most(totals: Floats, trials: Floats, chance: Floats, correlation: Floats) -> Floats:
    size = np.maximum(trials / (1 + (trials - 1) * correlation) - 1, 1e-6)
    found = special.betainc(size * chance, size * (1 - chance), np.clip((totals + 0.5) / trials, 0, 1))
    rows = np.flatnonzero((trials <= MOST_SUMMED_TRIALS) & (totals >= 0) & (totals < trials))
    totals, trials, size = totals[rows], trials[rows], 1 / correlation[rows] - 1
    alpha, beta = size * chance[rows], size * (1 - chance[rows])
    log_mass = special.betaln(alpha, beta + trials) - special.betaln(alpha, beta)
    summed = np.exp(log_mass)
    for successes in range(1, int(totals.max(initial=0)) + 1):
        failures = np.maximum(trials - successes, 0)
        log_mass += np.log((failures + 1) / successes * (alpha + (successes - 1)) / (beta + failures))
        summed += np.exp(np.where(successes <= totals, log_mass, -np.inf))
    found[rows] = np.minimum(summed, 1)
    return found


class Continuous(Distribution):
    is_discrete = False

    @cached_property
    def log_zero(self) -> Floats:
        return np.full(len(self.moments()[0]), -np.inf)

    @abstractmethod
    def take(self, rows: Ints) -> "Continuous":
        """The distribution of some of the rows."""

    def tails(self, totals: Floats) -> tuple[Floats, Floats, Floats]:
        below = self.at_most(totals)
        above = 1 - below
        far = np.flatnonzero(above < SMALL_DIFFERENCE)
        above[far] = self.take(far).above(totals[far])
        return below, np.zeros(len(totals)), above


@dataclass(frozen=True)
class Gamma(Continuous):
    mean: Floats
    shape: Floats

    def take(self, rows: Ints) -> "Gamma":
        return Gamma(self.mean[rows], self.shape[rows])

    def at_most(self, totals: Floats) -> Floats:
        return special.gammainc(self.shape, totals * self.shape / self.mean)

    def above(self, totals: Floats) -> Floats:
        return special.gammaincc(self.shape, totals * self.shape / self.mean)

    def quantile(self, probability: Floats | float) -> Floats:
        return special.gammaincinv(self.shape, probability) * self.mean / self.shape

    def log_density(self, totals: Floats) -> Floats:
        scaled = totals * self.shape / self.mean
        return self.shape * np.log(scaled) - scaled - np.log(totals) - special.gammaln(_unless_varied(self.shape))

    def sample(self, random: np.random.Generator) -> Floats:
        # A very small shape gives draws that round to zero, which no amount can be.
        return np.maximum(random.gamma(self.shape, 1 / self.shape), 1e-100) * self.mean

    def moments(self) -> tuple[Floats, Floats]:
        return self.mean, self.mean**2 / self.shape


@dataclass(frozen=True)
class Beta(Continuous):
    mean: Floats
    size: Floats
    """The sum of the two shapes."""

    def take(self, rows: Ints) -> "Beta":
        return Beta(self.mean[rows], self.size[rows])

    def at_most(self, totals: Floats) -> Floats:
        return special.betainc(self.size * self.mean, self.size * (1 - self.mean), totals)

    def above(self, totals: Floats) -> Floats:
        return special.betainc(self.size * (1 - self.mean), self.size * self.mean, 1 - totals)

    def quantile(self, probability: Floats | float) -> Floats:
        return special.betaincinv(self.size * self.mean, self.size * (1 - self.mean), probability)

    def log_density(self, totals: Floats) -> Floats:
        alpha, beta = self.size * self.mean, self.size * (1 - self.mean)
        return (alpha - 1) * np.log(totals) + (beta - 1) * np.log1p(-totals) - special.betaln(alpha, beta)

    def sample(self, random: np.random.Generator) -> Floats:
        return random.beta(self.size * self.mean, self.size * (1 - self.mean))

    def moments(self) -> tuple[Floats, Floats]:
        return self.mean, self.mean * (1 - self.mean) / (self.size + 1)
