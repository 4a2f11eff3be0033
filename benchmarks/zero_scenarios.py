"""Simulated data for two-part models. In the main part, x has the coefficient 1 wherever `has_slope`."""

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from benchmarks.glm_scenarios import (
    DISP,
    DIST,
    GAMMA,
    NEGATIVE_BINOMIAL,
    POISSON,
    WITH_ARM,
    WITH_Z,
    Draw,
    Rest,
    amounts,
    arch,
    counts,
    level,
    long_tailed,
    miswritten,
    scenario,
    shared,
    wandering,
)
from benchmarks.scenarios import CLUSTERS, IND, INF, LIN, TIME, Columns

HURDLE, INFLATED = {"zeros": "hurdle"}, {"zeros": "inflated"}
TWO_PART, CONSTANT_SHARE = GAMMA | HURDLE, {"zero_formula": "~ 1"}


def above_zero(theta: float = 1e9) -> Draw:
    def draw(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
        whole = stats.nbinom(theta, theta / (theta + np.exp(linear)))
        return np.maximum(whole.ppf(rng.uniform(whole.pmf(0), 1)), 1)

    return draw


def with_zeros(draw: Draw, rest: Rest, slope: float = 0.7) -> Draw:
    """A row keeps its value with log odds of `rest` plus this slope times x. Otherwise it is zero."""

    def kept(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
        chance = special.expit(rest(rng, columns) + slope * columns["x"])
        return draw(rng, linear, columns) * rng.binomial(1, chance)

    return kept


SPENT, EVEN, MOST = amounts(lambda _: 2), level(0), level(0.8)

# fmt: off
SCENARIOS = [
    scenario("clean", "Poisson hurdle", 200, with_zeros(above_zero(), EVEN), level(0.7), POISSON | HURDLE | WITH_Z),
    scenario("clean", "negative binomial hurdle", 400, with_zeros(above_zero(2), MOST), level(1.2),
             NEGATIVE_BINOMIAL | HURDLE | WITH_ARM),
    scenario("clean", "inflated Poisson", 300, with_zeros(counts(), MOST), level(1), POISSON | INFLATED | WITH_Z),
    scenario("clean", "inflated negative binomial", 500, with_zeros(counts(3), MOST), level(1.8),
             NEGATIVE_BINOMIAL | INFLATED),
    scenario("clean", "spending, mostly zero", 400, with_zeros(SPENT, level(-1.5)), level(3), TWO_PART | WITH_Z),
    scenario("clean", "hurdle with clusters and order", 300, with_zeros(above_zero(), EVEN), level(1),
             POISSON | HURDLE | CLUSTERS | TIME),
    scenario("harmful", "curve in the counts", 300, with_zeros(above_zero(), MOST), arch(2, 0.4),
             POISSON | HURDLE | WITH_Z, LIN),
    scenario("harmful", "curve in the hurdle", 400, with_zeros(SPENT, arch(1.2, 1.2)), level(3),
             TWO_PART | WITH_Z, LIN),
    scenario("harmful", "curve in the extra zeros", 500, with_zeros(counts(), arch(1.8, 1.2)), level(1.5),
             POISSON | INFLATED | WITH_Z, LIN),
    scenario("harmful", "a term left out of the zero part", 400, with_zeros(counts(), MOST, 1.5), level(1.5),
             POISSON | INFLATED | CONSTANT_SHARE, LIN),
    scenario("harmful", "overdispersed beyond the hurdle", 300, with_zeros(above_zero(2), MOST), level(1.5),
             POISSON | HURDLE, DISP, has_slope=False),
    scenario("harmful", "spending with a long tail", 400, with_zeros(long_tailed, EVEN), level(0), TWO_PART, DIST),
    scenario("harmful", "a miswritten count", 150, miswritten(with_zeros(counts(), MOST), -1, 45), level(1),
             POISSON | INFLATED, INF),
    scenario("harmful", "clustered spending", 400, with_zeros(SPENT, MOST), shared(3, 0.6), TWO_PART | CLUSTERS, IND),
    scenario("harmful", "clustered zeros", 400, with_zeros(above_zero(), shared(0, 1.5)), level(1),
             POISSON | HURDLE | CLUSTERS, IND),
    scenario("harmful", "spending that wanders", 400, with_zeros(SPENT, MOST), wandering(3, 0.7), TWO_PART | TIME, IND),
    scenario("harmful", "zeros that theta hides", 600, with_zeros(counts(3), level(-1), 0), level(1.8),
             NEGATIVE_BINOMIAL, DIST),
]
# fmt: on
