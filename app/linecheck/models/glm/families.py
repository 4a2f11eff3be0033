"""Families: how the variance follows the mean, and what a fit costs in deviance and likelihood.

As in R, a binomial response is the share of successes, and its weights are the numbers of trials.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.distributions import Binomial, Gamma, NegativeBinomial, Poisson
from linecheck.schemas.requests import LinkName

# With more trials than this, half a success would draw a share of 1 in by next to nothing.
MOST_STARTING_TRIALS = 1e6


@dataclass(frozen=True)
class Family:
    name: str
    title: str
    """As it is written in a sentence."""
    measures: Literal["successes", "counts", "amounts"]
    links: tuple[LinkName, ...]
    """The first is the default."""
    linear_variance: float
    quadratic_variance: float
    """The variance function is these two times the mean and its square."""
    unit_deviance: Callable[[Floats, Floats], Floats]
    """Of each row, given the response and the mean."""
    log_likelihood: Callable[[Floats, Floats, Floats], float] | None
    """Given the response, the mean and the weights. A quasi family has none."""
    estimates_dispersion: bool = False
    theta: float | None = None
    """A negative binomial's. It is infinite where the counts vary no more than a Poisson's."""

    @property
    def ceiling(self) -> float:
        return 1.0 if self.measures == "successes" else math.inf

    @property
    def is_quasi(self) -> bool:
        return self.log_likelihood is None

    @property
    def has_fixed_variance(self) -> bool:
        """Whether the mean alone sets the variance, with nothing estimated from the spread of the data."""
        return not self.estimates_dispersion and self.theta is None

    def variance(self, mean: Floats) -> Floats:
        if not self.quadratic_variance:
            return mean
        return mean * (self.linear_variance + self.quadratic_variance * mean)

    def deviance(self, observed: Floats, mean: Floats, weights: Floats) -> float:
        return float(weights @ np.maximum(self.unit_deviance(observed, mean), 0))

    def dispersion(self, pearson: Floats, df: int) -> float:
        return (float(pearson @ pearson) / df or 1.0) if self.estimates_dispersion else 1.0

    def starting_mean(self, observed: Floats, weights: Floats) -> Floats:
        """The response, drawn in from the values that no link can take."""
        if self.measures == "successes":
            trials = np.minimum(weights, MOST_STARTING_TRIALS)
            return (trials * observed + 0.5) / (trials + 1)
        return (observed + np.average(observed, weights=weights)) / 2


def _times_log_ratio(observed: Floats, mean: Floats) -> Floats:
    """y log(y / mean), which is 0 where y is."""
    return observed * np.log(observed / mean + (observed == 0))


def _binomial_deviance(observed: Floats, mean: Floats) -> Floats:
    if not observed @ (1 - observed):
        return -2 * np.log(np.abs(1 - observed - mean))  # A yes or no needs only one log, and logs are the cost.
    return 2 * (_times_log_ratio(observed, mean) + _times_log_ratio(1 - observed, 1 - mean))


def _poisson_deviance(observed: Floats, mean: Floats) -> Floats:
    return 2 * (_times_log_ratio(observed, mean) - (observed - mean))


def _negative_binomial_deviance(theta: float, observed: Floats, mean: Floats) -> Floats:
    shortfall = np.maximum((observed - mean) / (mean + theta), np.nextafter(-1, 0))
    return 2 * (_times_log_ratio(observed, mean) - (observed + theta) * np.log1p(shortfall))


def _gamma_deviance(observed: Floats, mean: Floats) -> Floats:
    miss = (observed - mean) / mean
    # log1p keeps the digits of a close fit, and log those of a response far below its mean.
    logs, close = np.log(observed / mean), np.flatnonzero(np.abs(miss) < 0.01)
    logs[close] = np.log1p(miss[close])
    return 2 * (miss - logs)


def _binomial_likelihood(observed: Floats, mean: Floats, trials: Floats) -> float:
    is_mixed = (observed > 0) & (observed < 1)
    mixed = Binomial(trials[is_mixed], mean[is_mixed]).log_density((observed * trials)[is_mixed])
    return float(mixed.sum() + (trials * ~is_mixed) @ np.log(np.where(observed > 0, mean, 1 - mean)))


def _poisson_likelihood(observed: Floats, mean: Floats, weights: Floats) -> float:
    return float(weights @ Poisson(mean).log_density(observed))


def _negative_binomial_likelihood(theta: float, observed: Floats, mean: Floats, weights: Floats) -> float:
    return float(weights @ NegativeBinomial(mean, np.full(len(mean), theta)).log_density(observed))


def _gamma_likelihood(observed: Floats, mean: Floats, weights: Floats) -> float:
    """As in R, at the dispersion that the mean deviance gives."""
    shape = weights.sum() / max(float(weights @ _gamma_deviance(observed, mean)), 1e-32 * weights.sum())
    return float(weights @ Gamma(mean, np.array(shape)).log_density(observed))


BINOMIAL = Family(
    name="binomial",
    title="binomial",
    measures="successes",
    links=("logit", "probit", "cloglog", "log", "identity"),
    linear_variance=1,
    quadratic_variance=-1,
    unit_deviance=_binomial_deviance,
    log_likelihood=_binomial_likelihood,
)
POISSON = Family(
    name="poisson",
    title="Poisson",
    measures="counts",
    links=("log", "sqrt", "identity"),
    linear_variance=1,
    quadratic_variance=0,
    unit_deviance=_poisson_deviance,
    log_likelihood=_poisson_likelihood,
)
GAMMA = Family(
    name="gamma",
    title="gamma",
    measures="amounts",
    links=("inverse", "log", "identity"),
    linear_variance=0,
    quadratic_variance=1,
    unit_deviance=_gamma_deviance,
    log_likelihood=_gamma_likelihood,
    estimates_dispersion=True,
)


def quasi(family: Family) -> Family:
    """The same mean and variance function, with the dispersion estimated."""
    name, title = f"quasi{family.name}", f"quasi-{family.title}"
    return replace(family, name=name, title=title, log_likelihood=None, estimates_dispersion=True, theta=None)


def negative_binomial(theta: float) -> Family:
    limit = replace(POISSON, name="negative_binomial", title="negative binomial", theta=theta)
    if math.isinf(theta):
        return limit
    return replace(
        limit,
        quadratic_variance=1 / theta,
        unit_deviance=partial(_negative_binomial_deviance, theta),
        log_likelihood=partial(_negative_binomial_likelihood, theta),
    )


FAMILIES = {
    family.name: family
    for family in (BINOMIAL, quasi(BINOMIAL), POISSON, quasi(POISSON), negative_binomial(math.inf), GAMMA)
}
