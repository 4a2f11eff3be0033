"""Simulated counts and yes-or-no responses in groups. In each group x has the coefficient 1 wherever `has_slope`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks import glm_scenarios as glm
from benchmarks.glm_scenarios import DISP, DIST, counts, successes, yes_or_no
from benchmarks.mixed_scenarios import GROUPS, following, in_first, of_x, times_x
from benchmarks.panel_scenarios import Draw, level, noise, persistent, plus
from benchmarks.scenarios import IND, INF, LIN, Columns, Scenario

Response = tuple[glm.Draw, dict[str, Any]]
YES: Response = yes_or_no, {"family": "binomial"}
PROBIT: Response = glm.probit, {"family": "binomial", "link": "probit"}
TRIALS: Response = successes(), {"family": "binomial"}
POISSON: Response = counts(), {"family": "poisson"}
WIDE: Response = counts(2), {"family": "negative_binomial"}
INTERCEPTS, SLOPES, CROSSED = "(1 | unit)", "(x | unit)", "(1 | unit) + (1 | t)"


def grouped(
    group: str,
    name: str,
    shape: tuple[int, int],
    response: Response,
    intercept: float,
    rest: Draw,
    fault: str | None = None,
    x: Draw = noise,
    random: str = INTERCEPTS,
    has_slope: bool = True,
    **model: Any,
) -> Scenario:
    """`shape` is the number of units and of times. Four units make a site."""
    draw, family = response

    def make(rng: Generator, _: int) -> Columns:
        unit, t = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
        rows = {"unit": unit, "t": t, "site": unit // 4, "trials": rng.integers(4, 16, len(t))}
        rows["task"] = np.array(["a", "b", "c"])[t % 3]
        rows["x"] = 0.6 * x(rng, rows)
        return rows | {"y": draw(rng, intercept + rows["x"] + rest(rng, rows), rows)}

    formula = f"{'cbind(y, trials - y)' if 'trials' in name else 'y'} ~ x + {random}"
    faults = (fault,) if fault else ()
    return Scenario(group, name, shape[0] * shape[1], make, faults, {"formula": formula, **family, **model}, has_slope)


def with_slip(draw: glm.Draw) -> glm.Draw:
    return lambda rng, linear, rows: draw(rng, linear, rows) + 80 * (np.arange(len(linear)) == 7)


def each_row(sd: float) -> Draw:
    return lambda rng, rows: sd * noise(rng, rows)


def scaled(factor: float, draw: Draw) -> Callable[[Generator, Columns], np.ndarray]:
    return lambda rng, rows: factor * draw(rng, rows)


UNIT, HALF = level("unit"), level("unit", 0.5)
LINES, CURVE = plus(HALF, times_x(level("unit", 0.7))), of_x(np.square)
CLEAN, FAULTY = "clean generalized mixed", "faulty generalized mixed"

SCENARIOS = [
    grouped(CLEAN, "yes or no", (40, 10), YES, 0, UNIT),
    grouped(CLEAN, "yes or no, in threes", (200, 3), YES, -0.5, level("unit", 1.5)),
    grouped(CLEAN, "yes or no, rare", (100, 12), YES, -3, UNIT),
    grouped(CLEAN, "yes or no, far apart", (100, 7), YES, -1, level("unit", 3), order_by="t"),
    grouped(CLEAN, "yes or no, eight groups", (8, 40), YES, 0, UNIT, x=UNIT),
    grouped(CLEAN, "yes or no, crossed", (30, 20), YES, 0.5, plus(UNIT, level("t", 0.7)), x=level("t"), random=CROSSED),
    grouped(CLEAN, "yes or no, slopes", (40, 25), YES, 0, LINES, random=SLOPES),
    grouped(CLEAN, "yes or no, large", (1500, 5), YES, -1, level("unit", 1.5)),
    grouped(CLEAN, "yes or no, in many pairs", (2000, 2), YES, -1, level("unit", 2)),
    grouped(CLEAN, "yes or no, tasks", (200, 9), YES, -1, level("unit", 2.5), random=f"task + {INTERCEPTS}"),
    grouped(CLEAN, "probit", (40, 10), PROBIT, 0, HALF),
    grouped(CLEAN, "trials", (20, 4), TRIALS, -1, UNIT),
    grouped(CLEAN, "trials, in pairs", (150, 2), TRIALS, -2, UNIT),
    grouped(CLEAN, "counts", (30, 6), POISSON, 1.5, HALF, order_by="t"),
    grouped(CLEAN, "counts, small", (100, 5), POISSON, -1, UNIT),
    grouped(CLEAN, "counts, in pairs", (150, 2), POISSON, 2, UNIT),
    grouped(CLEAN, "counts, no variance", (20, 6), POISSON, 1, level("unit", 0)),
    grouped(CLEAN, "counts, x between groups", (20, 8), POISSON, 2, HALF, x=UNIT),
    grouped(CLEAN, "counts, nested", (48, 4), POISSON, 1, plus(HALF, level("site", 0.5)), random="(1 | site/unit)"),
    grouped(CLEAN, "counts, slopes", (30, 8), POISSON, 1, LINES, random=SLOPES),
    grouped(
        CLEAN, "counts, an effect for each row", (30, 6), POISSON, 2, plus(HALF, each_row(0.8)), random="(1 | unit/t)"
    ),
    grouped(CLEAN, "counts, large", (1500, 4), POISSON, -0.5, UNIT),
    grouped(CLEAN, "negative binomial", (40, 6), WIDE, 1.5, level("unit", 0.7)),
    grouped(CLEAN, "negative binomial, in threes", (150, 3), WIDE, 0.5, UNIT),
    grouped(FAULTY, "overdispersed counts", (30, 6), (counts(3), POISSON[1]), 1.5, HALF, DISP),
    grouped(FAULTY, "overdispersed trials", (25, 6), (successes(0.15), YES[1]), 0, HALF, DISP),
    grouped(FAULTY, "extra zeros", (40, 8), (counts(zeros=0.25), POISSON[1]), 1.5, HALF, DIST),
    grouped(FAULTY, "missing slope, counts", (30, 8), POISSON, 1.5, LINES, IND),
    grouped(
        FAULTY,
        "missing slope, yes or no",
        (40, 30),
        YES,
        0,
        plus(UNIT, times_x(level("unit", 1.5))),
        IND,
        has_slope=False,
    ),
    grouped(FAULTY, "persistence", (30, 15), POISSON, 2, plus(HALF, scaled(0.4, persistent(0.8))), IND, order_by="t"),
    grouped(FAULTY, "curve, counts", (30, 6), POISSON, 1.5, plus(HALF, scaled(-0.6, CURVE)), LIN, has_slope=False),
    grouped(FAULTY, "curve, yes or no", (50, 10), YES, -1, plus(UNIT, scaled(1.5, CURVE)), LIN, has_slope=False),
    grouped(FAULTY, "one slip", (30, 5), (with_slip(counts()), POISSON[1]), 1, HALF, INF, has_slope=False),
    grouped(FAULTY, "an odd group", (25, 6), POISSON, 1, plus(level("unit", 0.3), in_first("unit", 2.5)), GROUPS),
    grouped(
        FAULTY,
        "levels follow x",
        (60, 6),
        YES,
        0,
        plus(HALF, following(-2)),
        GROUPS,
        plus(UNIT, noise),
        has_slope=False,
    ),
]
