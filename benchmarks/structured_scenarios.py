"""Simulated data for `variance_by` and `correlation`. The true coefficient of x is 1 wherever `has_slope` is set."""

from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.mixed_scenarios import INTERCEPTS, SLOPES, grouped, of_x, skew, slip, time, times_x, uniform
from benchmarks.panel_scenarios import Draw, level, noise, persistent, plus
from benchmarks.scenarios import IND, INF, LIN, NORM, VAR, Columns, Scenario

LINE, BESIDE_ARM = "y ~ x", "y ~ x + arm"
BY_ARM, IN_TIME = {"variance_by": "arm"}, {"correlation": "ar1", "order_by": "t"}
IN_UNITS = IN_TIME | {"cluster_by": "unit"}


def by_arm(draw: Draw) -> Draw:
    return lambda rng, rows: draw(rng, rows) * np.array([1.0, 3.0, 0.6])[rows["unit"] % 3]


def ten_spreads(rng: Generator, rows: Columns) -> np.ndarray:
    return noise(rng, rows) * np.exp(level("unit", 0.5)(rng, rows))


def second_order(rng: Generator, rows: Columns) -> np.ndarray:
    errors = noise(rng, rows)
    for t in range(2, len(errors)):
        errors[t] += 0.3 * errors[t - 1] + 0.5 * errors[t - 2]
    return errors


def clean(name: str, shape: tuple[int, int], rest: Draw, formula: str = LINE, **more: Any) -> Scenario:
    return grouped("clean structured", name, shape, rest, formula=formula, **more)


def faulty(name: str, shape: tuple[int, int], rest: Draw, fault: str, formula: str = LINE, **more: Any) -> Scenario:
    return grouped("faulty structured", name, shape, rest, fault, formula=formula, **more)


RUNS, UNIT = persistent(0.6), level("unit")

SCENARIOS = [
    clean("three spreads", (3, 30), by_arm(noise), BESIDE_ARM, **BY_ARM),
    clean("three small levels", (3, 6), by_arm(noise), BESIDE_ARM, **BY_ARM),
    clean("ten small levels", (10, 6), ten_spreads, variance_by="unit"),
    clean("one series", (1, 100), RUNS, x=RUNS, **IN_TIME),
    clean("a short trend", (1, 30), RUNS, x=time, **IN_TIME),
    clean("a persistent trend", (1, 100), persistent(0.9), x=time, **IN_TIME),
    clean("series with gaps", (30, 12), RUNS, x=RUNS, is_uneven=True, **IN_UNITS),
    clean("series of three spreads", (24, 8), by_arm(RUNS), BESIDE_ARM, x=time, **IN_UNITS, **BY_ARM),
    clean("mixed, three spreads", (24, 5), plus(UNIT, by_arm(noise)), "y ~ x + arm + (1 | unit)", **BY_ARM),
    clean("mixed, runs", (20, 10), plus(UNIT, RUNS), INTERCEPTS, x=time, **IN_TIME),
    clean("mixed, slopes and runs", (20, 10), plus(UNIT, times_x(level("unit", 0.3)), RUNS), SLOPES, x=time, **IN_TIME),
    faulty("a funnel too", (3, 60), times_x(by_arm(noise)), VAR, BESIDE_ARM, x=uniform, **BY_ARM),
    faulty("skew", (3, 60), by_arm(skew), NORM, BESIDE_ARM, **BY_ARM),
    faulty("a curve", (1, 120), plus(RUNS, of_x(np.square)), LIN, has_slope=False, **IN_TIME),
    faulty("one slip", (1, 80), plus(RUNS, slip(10)), INF, has_slope=False, **IN_TIME),
    faulty("a longer memory", (1, 200), second_order, IND, x=RUNS, **IN_TIME),
    faulty("levels too", (30, 15), plus(UNIT, persistent(0.2)), IND, **IN_UNITS),
    faulty("mixed, missed slopes", (25, 10), plus(UNIT, times_x(UNIT), RUNS), IND, INTERCEPTS, **IN_TIME),
    faulty("mixed, missed spreads", (27, 4), plus(level("unit", 3), by_arm(noise)), VAR, "y ~ x + arm + (1 | unit)"),
]
