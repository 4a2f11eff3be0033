"""Simulated data for generalized linear models. On the link's scale, x has the coefficient 1 wherever `has_slope`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal, special

from benchmarks.scenarios import CLUSTERS, IND, INF, LIN, TIME, Columns, Scenario

DISP, DIST, SEP = "dispersion", "distribution", "separation"
Draw = Callable[[Generator, np.ndarray, Columns], np.ndarray]
"""Gives the response, from the linear predictor and the other columns."""
Rest = Callable[[Generator, Columns], np.ndarray | float]
"""Gives what the linear predictor holds besides x."""

LOGISTIC = {"family": "binomial"}
GROUPED = LOGISTIC | {"formula": "cbind(y, trials - y) ~ x"}
POISSON, QUASI, NEGATIVE_BINOMIAL = ({"family": name} for name in ("poisson", "quasipoisson", "negative_binomial"))
GAMMA = {"family": "gamma", "link": "log"}
WIDE, WITH_Z, WITH_ARM = ({"formula": f"y ~ x + {more}"} for more in ("z + skewed + arm", "z", "arm"))


def yes_or_no(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    return rng.binomial(1, special.expit(linear))


def probit(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    return rng.binomial(1, special.ndtr(linear))


def cloglog_successes(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
    return rng.binomial(5 * columns["trials"], -np.expm1(-np.exp(linear)))


def successes(correlation: float = 0) -> Draw:
    def draw(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
        chance = special.expit(linear)
        if correlation:
            chance = rng.beta(chance * (1 / correlation - 1), (1 - chance) * (1 / correlation - 1))
        return rng.binomial(columns["trials"], chance)

    return draw


def counts(theta: float = 0, zeros: float = 0) -> Draw:
    """Poisson, or negative binomial with this theta, with this share of the rows set to zero."""

    def draw(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
        frailty = rng.gamma(theta, 1 / theta, len(linear)) if theta else 1
        return rng.poisson(np.exp(linear) * frailty) * (rng.random(len(linear)) >= zeros)

    return draw


def in_batches(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    """Counts whose variance is three times their mean, whatever that is."""
    return rng.negative_binomial(np.exp(linear) / 2, 1 / 3)


def regular(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    """Counts whose variance is a third of their mean."""
    trials = np.ceil(1.5 * np.exp(linear)).astype(int)
    return rng.binomial(trials, np.exp(linear) / trials)


def never_zero(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    mean = np.exp(linear)
    first_event = -np.log1p(rng.random(len(mean)) * np.expm1(-mean))
    return 1 + rng.poisson(np.maximum(mean - first_event, 0))


def amounts(shape: Callable[[Columns], np.ndarray | float]) -> Draw:
    return lambda rng, linear, columns: rng.gamma(shape(columns), np.exp(linear) / shape(columns))


def long_tailed(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    return np.exp(linear) * (1 + rng.lognormal(0, 0.9, len(linear)))


def miswritten(draw: Draw, x: float, y: float) -> Draw:
    """One row has these values in place of its own."""

    def spoilt(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
        response = draw(rng, linear, columns)
        columns["x"][3], response[3] = x, y
        return response

    return spoilt


def level(value: float) -> Rest:
    return lambda *_: value


def arch(height: float, depth: float) -> Rest:
    return lambda _, columns: height - depth * columns["z"] ** 2


def shared(base: float, sd: float) -> Rest:
    return lambda rng, columns: base + sd * rng.normal(size=columns["g"].max() + 1)[columns["g"]]


def wandering(base: float, sd: float) -> Rest:
    return lambda rng, columns: base + sd * signal.lfilter([0.6], [1, -0.8], rng.normal(size=len(columns["t"])))


def scenario(
    group: str, name: str, n: int, draw: Draw, rest: Rest, model: dict[str, Any], *faults: str, has_slope: bool = True
) -> Scenario:
    def make(rng: Generator, n: int) -> Columns:
        cluster = np.arange(n) // 10
        columns = {
            # Half of x's variance lies between the clusters, or in a slow wave, where dependence does most harm.
            "x": 0.5 * rng.normal(size=n) + 0.5 * rng.normal(size=cluster[-1] + 1)[cluster],
            "z": rng.uniform(-1.7, 1.7, n),
            "skewed": rng.lognormal(0, 0.8, n),
            "arm": np.array(["a", "b", "c"])[np.arange(n) % 3],
            "trials": rng.integers(4, 40, n),
            "g": cluster,
            "t": np.arange(n),
        }
        columns["y"] = draw(rng, columns["x"] + rest(rng, columns), columns)
        return columns

    return Scenario(group, name, n, make, faults, model, has_slope and not {LIN, INF} & set(faults))


# fmt: off
GLM_SCENARIOS = [
    scenario("clean", "small logistic", 50, yes_or_no, level(0), LOGISTIC),
    scenario("clean", "logistic with a skewed predictor", 300, yes_or_no, level(-1), LOGISTIC | WIDE),
    scenario("clean", "rare events", 3000, yes_or_no, level(-4.5), LOGISTIC | WITH_Z),
    scenario("clean", "probit", 200, probit, level(0.5), LOGISTIC | {"link": "probit"}),
    scenario("clean", "logistic, with clusters and order", 400, yes_or_no, level(-1.5), LOGISTIC | CLUSTERS | TIME),
    scenario("clean", "successes in unequal trials", 40, successes(), level(-1), GROUPED),
    scenario("clean", "quasi-binomial", 80, successes(0.03), level(0), GROUPED | {"family": "quasibinomial"}),
    scenario("clean", "few counts", 20, counts(), level(2), POISSON),
    scenario("clean", "sparse counts", 400, counts(), level(-2), POISSON | WIDE),
    scenario("clean", "sparse counts, with clusters", 300, counts(), level(-1), POISSON | CLUSTERS),
    scenario("clean", "large counts in time", 120, counts(), level(7), POISSON | TIME),
    scenario("clean", "quasi-Poisson", 200, in_batches, level(1.5), QUASI),
    scenario("clean", "negative binomial, theta 0.5", 300, counts(0.5), level(1), NEGATIVE_BINOMIAL | WIDE),
    scenario("clean", "negative binomial of Poisson counts", 100, counts(), level(1), NEGATIVE_BINOMIAL),
    scenario("clean", "exponential amounts", 150, amounts(lambda _: 1), level(0), GAMMA | WITH_ARM),
    scenario("harmless", "slight overdispersion", 20_000, counts(40), level(0.5), POISSON),
    scenario("harmless", "a few extra zeros", 20_000, counts(zeros=0.02), level(0.5), POISSON),
    scenario("harmless", "slight curve", 30_000, yes_or_no, arch(0, 0.08), LOGISTIC | WITH_Z),
    scenario("harmless", "probit fitted as logit", 20_000, probit, level(0), LOGISTIC, has_slope=False),
    scenario("harmful", "logistic curve", 400, yes_or_no, arch(1, 1.2), LOGISTIC | WITH_Z, LIN),
    scenario("harmful", "curve in rare events", 6000, yes_or_no, arch(-3.3, 1.2), LOGISTIC | WITH_Z, LIN),
    scenario("harmful", "logistic interaction", 600, yes_or_no,
             lambda _, columns: -2.5 * columns["x"] * (columns["arm"] == "b"), LOGISTIC | WITH_ARM, LIN),
    scenario("harmful", "curve in counts", 120, counts(), arch(2, 0.4), POISSON | WITH_Z, LIN),
    scenario("harmful", "curve in amounts", 150, amounts(lambda _: 3), arch(0, 0.5), GAMMA | WITH_Z, LIN),
    scenario("harmful", "wrong link", 60, cloglog_successes, level(0),
             GROUPED | {"formula": "cbind(y, 5 * trials - y) ~ x"}, LIN),
    scenario("harmful", "overdispersed counts", 150, counts(1.5), level(1.5), POISSON | WIDE, DISP),
    scenario("harmful", "overdispersed sparse counts", 500, counts(0.3), level(-0.7), POISSON, DISP),
    scenario("harmful", "counts in batches", 200, in_batches, level(1.5), POISSON, DISP),
    scenario("harmful", "overdispersed large counts", 60, counts(20), level(7), POISSON, DISP),
    scenario("harmful", "correlated trials", 60, successes(0.15), level(-0.5), GROUPED, DISP),
    scenario("harmful", "amounts whose shape changes", 200, amounts(lambda columns: 6 * np.exp(1.2 * columns["z"])),
             level(0), GAMMA | WITH_Z, DISP),
    scenario("harmful", "extra zeros", 250, counts(zeros=0.3), level(1.5), POISSON, DIST),
    scenario("harmful", "extra zeros in a negative binomial", 400, counts(5, 0.3), level(2.5), NEGATIVE_BINOMIAL, DIST),
    scenario("harmful", "zeros never recorded", 200, never_zero, level(0), POISSON, DIST, has_slope=False),
    scenario("harmful", "amounts with a long tail", 200, long_tailed, level(0), GAMMA, DIST),
    scenario("harmful", "a miswritten count", 80, miswritten(counts(), -1, 45), level(1), POISSON, INF),
    scenario("harmful", "a miswritten amount", 80, miswritten(amounts(lambda _: 5), -1, 30), level(0), GAMMA, INF),
    scenario("harmful", "a far-out yes or no", 200, miswritten(yes_or_no, 25, 0), level(0), LOGISTIC, INF),
    scenario("harmful", "clustered yes or no", 500, yes_or_no, shared(0, 1.5), LOGISTIC | CLUSTERS, IND,
             has_slope=False),
    scenario("harmful", "clustered counts", 400, counts(), shared(1, 0.5), POISSON | CLUSTERS, IND),
    scenario("harmful", "autocorrelated counts", 200, counts(), wandering(2, 0.4), POISSON | TIME, IND),
    scenario("harmful", "an arm without events", 120, counts(),
             lambda _, columns: -40.0 * (columns["arm"] == "b"), POISSON | WITH_ARM, SEP),
    scenario("harmful", "complete separation", 60, yes_or_no,
             lambda _, columns: 1e4 * (columns["x"] + columns["z"]), LOGISTIC | WITH_Z, SEP, has_slope=False),
    scenario("faint", "logistic curve", 150, yes_or_no, arch(0.8, 0.9), LOGISTIC | WITH_Z, LIN),
    scenario("faint", "overdispersion", 60, counts(5), level(1.2), POISSON, DISP),
    scenario("faint", "underdispersion", 60, regular, level(2), POISSON, DISP),
    scenario("faint", "extra zeros", 150, counts(zeros=0.2), level(1.1), POISSON, DIST),
    scenario("faint", "clustered yes or no", 300, yes_or_no, shared(0, 0.9), LOGISTIC | CLUSTERS, IND, has_slope=False),
    scenario("two faults", "curve and overdispersion", 300, counts(2), arch(2, 0.6), POISSON | WITH_Z, LIN, DISP),
    scenario("two faults", "extra zeros and overdispersion", 500, counts(4, 0.3), level(2.5), POISSON, DISP, DIST),
    scenario("two faults", "clusters and overdispersion", 400, counts(2), shared(1.5, 0.6), POISSON | CLUSTERS,
             IND, DISP),
]
# fmt: on
