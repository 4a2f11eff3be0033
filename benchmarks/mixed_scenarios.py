"""Simulated grouped data whose faults are known. The true coefficient of x is 1 wherever `has_slope` is set."""

from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.panel_scenarios import Draw, level, noise, persistent, plus
from benchmarks.scenarios import IND, INF, LIN, NORM, VAR, Columns, Scenario

GROUPS = "random_effects"
INTERCEPTS, SLOPES = "y ~ x + (1 | unit)", "y ~ x + (x | unit)"
NESTED, CROSSED = "y ~ x + (1 | site/unit)", "y ~ x + (1 | unit) + (1 | t)"
BY_ARM, BY_TIME = "y ~ x * arm + (x | unit)", {"order_by": "t"}


def grouped(
    group: str,
    name: str,
    shape: tuple[int, int],
    rest: Draw,
    fault: str | None = None,
    x: Draw = noise,
    formula: str = INTERCEPTS,
    is_uneven: bool = False,
    has_slope: bool = True,
    **model: Any,
) -> Scenario:
    """`shape` is the number of units and of times. Four units make a site, and uneven units lose rows at random."""

    def make(rng: Generator, _: int) -> Columns:
        unit, t = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
        rows = {"unit": unit, "t": t, "site": unit // 4, "arm": np.array(["a", "b", "c"])[unit % 3]}
        rows |= {"task": np.array(["a", "b", "c"])[t % 3], "w": rng.uniform(0.2, 5, len(t))}
        rows["x"] = x(rng, rows)
        rows["y"] = rows["x"] + rest(rng, rows)
        kept = (t == 0) | (rng.random(len(t)) < rng.random(shape[0])[unit] ** 2 + (not is_uneven))
        return {column: values[kept] for column, values in rows.items()}

    return Scenario(
        group, name, shape[0] * shape[1], make, (fault,) if fault else (), {"formula": formula, **model}, has_slope
    )


def time(_: Generator, rows: Columns) -> np.ndarray:
    return rows["t"].astype(float)


def times_x(draw: Draw) -> Draw:
    return lambda rng, rows: draw(rng, rows) * rows["x"]


def of_x(function: Any) -> Draw:
    return lambda _, rows: function(rows["x"])


def uniform(rng: Generator, rows: Columns) -> np.ndarray:
    return rng.uniform(0.5, 6, len(rows["t"]))


def weighted_noise(rng: Generator, rows: Columns) -> np.ndarray:
    return noise(rng, rows) / np.sqrt(rows["w"])


def skew(rng: Generator, rows: Columns) -> np.ndarray:
    return rng.exponential(size=len(rows["t"])) - 1


def following(strength: float) -> Draw:
    def draw(_: Generator, rows: Columns) -> np.ndarray:
        return strength * (np.bincount(rows["unit"], rows["x"]) / np.bincount(rows["unit"]))[rows["unit"]]

    return draw


def in_first(column: str, size: float) -> Draw:
    return lambda _, rows: size * (rows[column] == 0)


def slip(size: float) -> Draw:
    return lambda _, rows: size * (np.arange(len(rows["t"])) == 7)


def by_cell(rng: Generator, rows: Columns) -> np.ndarray:
    return rng.normal(size=(rows["unit"].max() + 1, 3))[rows["unit"], rows["t"] % 3]


def by_share(rng: Generator, rows: Columns) -> np.ndarray:
    return 10 * np.exp(level("unit", 0.4)(rng, rows) + 0.15 * noise(rng, rows))


def lognormal_levels(rng: Generator, rows: Columns) -> np.ndarray:
    return 2 * np.exp(level("unit")(rng, rows))


UNIT = plus(level("unit"), noise)
LINES = plus(UNIT, times_x(level("unit", 0.5)))
BOTH = plus(UNIT, level("t"))
PARTLY_BETWEEN = plus(level("unit"), noise)
ONE_FAR = plus(level("unit"), in_first("unit", 8))

SCENARIOS = [
    grouped("clean mixed", "intercepts", (25, 6), UNIT),
    grouped("clean mixed", "eight groups", (8, 10), UNIT),
    grouped("clean mixed", "pairs", (60, 2), plus(level("unit", 2), noise)),
    grouped("clean mixed", "three waves", (60, 3), UNIT, x=time, **BY_TIME),
    grouped("clean mixed", "no variance", (20, 6), noise),
    grouped("clean mixed", "nearly all between", (20, 5), plus(level("unit", 30), noise)),
    grouped("clean mixed", "uneven", (50, 20), UNIT, x=PARTLY_BETWEEN, is_uneven=True, **BY_TIME),
    grouped("clean mixed", "x between groups", (20, 8), UNIT, x=level("unit")),
    grouped("clean mixed", "x partly between", (30, 5), UNIT, x=PARTLY_BETWEEN),
    grouped("clean mixed", "weights", (25, 8), plus(level("unit"), weighted_noise), weights="w"),
    grouped("clean mixed", "slopes", (30, 8), LINES, x=time, formula=SLOPES, **BY_TIME),
    grouped("clean mixed", "slopes that are alike", (20, 6), UNIT, formula=SLOPES),
    grouped("clean mixed", "slopes by arm", (30, 6), LINES, x=time, formula=BY_ARM),
    grouped("clean mixed", "tasks", (20, 9), UNIT, formula=f"{INTERCEPTS} + task"),
    grouped("clean mixed", "nested", (48, 4), plus(UNIT, level("site")), x=PARTLY_BETWEEN, formula=NESTED),
    grouped("clean mixed", "three sites", (12, 8), plus(UNIT, level("site")), x=level("unit"), formula=NESTED),
    grouped("clean mixed", "crossed", (24, 16), BOTH, formula=CROSSED),
    grouped("clean mixed", "crossed, x by item", (24, 16), BOTH, x=level("t"), formula=CROSSED),
    grouped("clean mixed", "large", (1000, 10), LINES, formula=SLOPES, **BY_TIME),
    grouped("harmless mixed", "slight slopes", (1000, 10), plus(UNIT, times_x(level("unit", 0.1)))),
    grouped("harmless mixed", "slight persistence", (1000, 10), plus(level("unit"), persistent(0.05)), **BY_TIME),
    grouped("faulty mixed", "missing slope", (25, 8), LINES, IND, x=time),
    grouped("faulty mixed", "missing slope, uneven", (50, 20), LINES, IND, is_uneven=True),
    grouped("faulty mixed", "missing slope, crossed", (24, 16), plus(LINES, level("t")), IND, level("t"), CROSSED),
    grouped(
        "faulty mixed", "missing slope by site", (48, 5), plus(UNIT, times_x(level("site", 0.7))), IND, formula=NESTED
    ),
    grouped("faulty mixed", "missing task effects", (20, 9), plus(UNIT, by_cell), IND, formula=f"{INTERCEPTS} + task"),
    grouped(
        "faulty mixed", "missing sites", (80, 4), plus(UNIT, level("site", 1.5)), IND, level("site"), cluster_by="site"
    ),
    grouped(
        "faulty mixed", "persistence", (25, 12), plus(level("unit"), persistent(0.6)), IND, persistent(0.6), **BY_TIME
    ),
    grouped("faulty mixed", "persistence, four waves", (150, 4), plus(level("unit"), persistent(0.6)), IND, **BY_TIME),
    grouped("faulty mixed", "curve", (25, 6), plus(UNIT, of_x(lambda x: 0.6 * x**2)), LIN, has_slope=False),
    grouped(
        "faulty mixed",
        "curve in time",
        (20, 8),
        plus(LINES, of_x(lambda x: 0.15 * x**2)),
        LIN,
        time,
        SLOPES,
        has_slope=False,
        **BY_TIME,
    ),
    grouped(
        "faulty mixed",
        "curve between groups",
        (30, 30),
        plus(UNIT, of_x(np.square)),
        LIN,
        level("unit"),
        has_slope=False,
    ),
    grouped("faulty mixed", "funnel", (25, 8), plus(level("unit", 3), times_x(noise)), VAR, uniform),
    grouped("faulty mixed", "spread follows the level", (60, 8), by_share, VAR),
    grouped("faulty mixed", "skew", (30, 6), plus(level("unit"), skew), NORM),
    grouped("faulty mixed", "one slip", (25, 6), plus(UNIT, slip(10)), INF, has_slope=False),
    grouped("faulty mixed", "one gross slip", (40, 3), plus(level("unit", 5), noise, slip(40)), INF, has_slope=False),
    grouped("faulty mixed", "an odd group", (25, 6), plus(UNIT, in_first("unit", 8)), GROUPS),
    grouped("faulty mixed", "an odd group of three", (30, 3), plus(UNIT, in_first("unit", 30)), GROUPS),
    grouped(
        "faulty mixed",
        "an odd slope",
        (25, 8),
        plus(LINES, times_x(in_first("unit", 4))),
        GROUPS,
        formula=SLOPES,
        has_slope=False,
    ),
    grouped(
        "faulty mixed",
        "a group that steers",
        (20, 6),
        plus(UNIT, in_first("unit", -10)),
        GROUPS,
        ONE_FAR,
        has_slope=False,
    ),
    grouped("faulty mixed", "skewed levels", (80, 5), plus(lognormal_levels, noise), GROUPS),
    grouped(
        "faulty mixed", "levels follow x", (50, 4), plus(UNIT, following(1.2)), GROUPS, PARTLY_BETWEEN, has_slope=False
    ),
]
