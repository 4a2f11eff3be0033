"""Scenarios that are kept apart from tuning. When one shows a fault, copy its kind to the others and tune there.

They share one untidy design, unlike those used for tuning: correlated, skewed and few-valued predictors, uneven groups
and gaps in time. On the scale of the link, x has the coefficient 1 wherever `has_slope` is set.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special

from benchmarks.scenarios import IND, INF, LIN, NORM, VAR, Columns, Scenario, wander

Part = Callable[[Generator, Columns], Any]
Response = Callable[[Generator, np.ndarray, Columns], np.ndarray]
ROWS_A_UNIT = 7
FIXED = "y ~ x + age + arm"


def design(rng: Generator, n: int) -> Columns:
    units = n // ROWS_A_UNIT
    unit = np.sort(np.append(np.repeat(np.arange(units), 3), rng.integers(units, size=n - 3 * units)))
    age = rng.beta(2, 5, n) * 4
    return {
        "x": 0.25 * (age - 1) + 0.25 * rng.normal(size=units)[unit] + 0.4 * rng.normal(size=n),
        "age": age,
        "arm": rng.choice(["low", "mid", "top"], n, p=[0.5, 0.3, 0.2]),
        "unit": unit,
        "wave": np.arange(n) - np.searchsorted(unit, unit),
        "east": rng.beta(2, 2, n),
        "north": rng.random(n),
    }


def scenario(
    group: str, name: str, n: int, response: Response, *faults: str, has_slope: bool = True, **model: Any
) -> Scenario:
    def make(rng: Generator, n: int) -> Columns:
        columns = design(rng, n)
        linear = columns["x"] - 0.3 * columns["age"] + 0.4 * (columns["arm"] == "top")
        columns["y"] = response(rng, linear, columns)
        return columns

    return Scenario(group, name, n, make, faults, {"formula": FIXED} | model, has_slope and LIN not in faults)


def plus(*parts: Part) -> Response:
    return lambda rng, linear, columns: linear + sum(part(rng, columns) for part in parts)


def noise(rng: Generator, columns: Columns) -> np.ndarray:
    return rng.normal(size=len(columns["x"]))


def by_unit(rng: Generator, columns: Columns) -> np.ndarray:
    return rng.normal(size=columns["unit"].max() + 1)[columns["unit"]]


def hump(_: Generator, columns: Columns) -> np.ndarray:
    return 2 * np.exp(-(((columns["age"] - 1.2) / 0.6) ** 2))


def slope_by_arm(_: Generator, columns: Columns) -> np.ndarray:
    return 2 * columns["x"] * (columns["arm"] == "low")


def fanning(rng: Generator, columns: Columns) -> np.ndarray:
    return noise(rng, columns) * (0.2 + columns["age"])


def skewed(rng: Generator, columns: Columns) -> np.ndarray:
    return 2 * rng.weibull(1.1, len(columns["x"]))


def runs(rng: Generator, columns: Columns) -> np.ndarray:
    return wander(rng, len(columns["x"]), 0.7)


def slipped_digits(rng: Generator, columns: Columns) -> np.ndarray:
    return 14 * (rng.permutation(len(columns["x"])) < 2)


def patches(rng: Generator, columns: Columns) -> np.ndarray:
    centres = rng.random((25, 2))
    distances = np.hypot(columns["east"][:, None] - centres[:, 0], columns["north"][:, None] - centres[:, 1])
    return np.exp(-((distances / 0.15) ** 2)) @ rng.normal(size=25)


def slope_by_unit(rng: Generator, columns: Columns) -> np.ndarray:
    return 1.8 * by_unit(rng, columns) * columns["x"]


def level_follows_x(_: Generator, columns: Columns) -> np.ndarray:
    return 4 * (np.bincount(columns["unit"], columns["x"]) / np.bincount(columns["unit"]))[columns["unit"]]


def yes_or_no(*parts: Part) -> Response:
    return lambda rng, *rest: rng.binomial(1, special.expit(plus(*parts)(rng, *rest) - 0.4))


def counts(*parts: Part, theta: float = 1e9, zeros: float = 0) -> Response:
    def draw(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
        mean = np.exp(1.5 + plus(*parts)(rng, linear, columns)) * rng.gamma(theta, 1 / theta, len(linear))
        return rng.poisson(mean) * (rng.random(len(linear)) >= zeros)

    return draw


def amounts(rng: Generator, linear: np.ndarray, _: Columns) -> np.ndarray:
    return np.exp(linear) * rng.gamma(2.5, 40, len(linear))


def all_top_succeed(rng: Generator, linear: np.ndarray, columns: Columns) -> np.ndarray:
    return np.where(columns["arm"] == "top", 1, yes_or_no()(rng, linear, columns))


LOGISTIC, POISSON = {"family": "binomial"}, {"family": "poisson"}
PANEL = {"formula": f"{FIXED} | unit", "order_by": "wave", "cluster_by": "unit"}
MIXED = {"formula": f"{FIXED} + (1 | unit)"}
MAP = {"coordinates": {"x": "east", "y": "north"}}

SUITES = {
    "linear": [
        scenario("clean", "small", 45, plus(noise)),
        scenario("clean", "large", 700, plus(noise)),
        scenario("clean", "clusters and order declared", 210, plus(noise), cluster_by="unit", order_by="wave"),
        scenario("harmful", "hump", 160, plus(hump, noise), LIN),
        scenario("harmful", "slope differs by arm", 220, plus(slope_by_arm, noise), LIN),
        scenario("harmful", "fan", 220, plus(fanning), VAR),
        scenario("harmful", "skew", 140, plus(skewed), NORM),
        scenario("harmful", "uneven clusters", 180, plus(by_unit, noise), IND, cluster_by="unit"),
        scenario("harmful", "runs", 130, plus(runs), IND, rows_in_time_order=True),
        scenario("harmful", "two slipped digits", 90, plus(slipped_digits, noise), INF, has_slope=False),
        scenario("faint", "hump", 55, plus(hump, noise), LIN),
        scenario("faint", "fan", 70, plus(fanning), VAR),
        scenario("faint", "skew", 50, plus(skewed), NORM),
        scenario("faint", "clusters", 140, plus(by_unit, noise, noise, noise), IND, cluster_by="unit"),
    ],
    "glm": [
        scenario("clean", "logistic", 350, yes_or_no(), **LOGISTIC),
        scenario("clean", "Poisson", 130, counts(), **POISSON),
        scenario("clean", "negative binomial", 260, counts(theta=2), family="negative_binomial"),
        scenario("clean", "gamma", 160, amounts, family="gamma", link="log"),
        scenario("harmful", "logistic with a hump", 900, yes_or_no(hump), LIN, **LOGISTIC),
        scenario(
            "harmful",
            "clustered yes or no",
            700,
            yes_or_no(by_unit, by_unit),
            IND,
            has_slope=False,
            cluster_by="unit",
            **LOGISTIC,
        ),
        scenario("harmful", "separation", 120, all_top_succeed, "separation", **LOGISTIC),
        scenario("harmful", "overdispersed counts", 200, counts(theta=2.5), "dispersion", **POISSON),
        scenario("harmful", "a third extra zeros", 350, counts(zeros=0.33), "distribution", **POISSON),
    ],
    "absorbed": [
        scenario("clean", "unit intercepts", 280, plus(by_unit, level_follows_x, noise), **PANEL),
        scenario("clean", "Poisson", 280, counts(by_unit), **PANEL, **POISSON),
        scenario("harmful", "runs within units", 420, plus(by_unit, runs), IND, **PANEL),
        scenario("harmful", "hump", 280, plus(by_unit, hump, noise), LIN, **PANEL),
        scenario("harmful", "fan", 420, plus(by_unit, fanning), VAR, **PANEL),
    ],
    "mixed": [
        scenario("clean", "random intercept", 210, plus(by_unit, noise), **MIXED),
        scenario("clean", "random slope", 350, plus(by_unit, slope_by_unit, noise), formula=f"{FIXED} + (x | unit)"),
        scenario("harmful", "missing random slope", 350, plus(by_unit, slope_by_unit, noise), IND, **MIXED),
        scenario(
            "harmful",
            "levels follow x",
            350,
            plus(by_unit, level_follows_x, noise),
            "random_effects",
            has_slope=False,
            **MIXED,
        ),
        scenario("harmful", "hump", 210, plus(by_unit, hump, noise), LIN, **MIXED),
    ],
    "places": [
        scenario("clean", "independent places", 300, plus(noise), **MAP),
        scenario("harmful", "patches", 400, plus(patches, noise), IND, **MAP),
    ],
}
