"""Simulated panels and maps whose faults are known. The true coefficient of x is 1 wherever `has_slope` is set."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.scenarios import IND, INF, LIN, NORM, VAR, Columns, Scenario

Draw = Callable[[Generator, Columns], np.ndarray]
"""Draws a column, given those drawn before it."""

PANEL = {"absorb": ["unit", "t"], "cluster_by": "unit", "order_by": "t"}
TWO_WAYS, MAP = {"cluster_by": ["unit", "t"]}, {"coordinates": {"x": "east", "y": "north"}}


def noise(rng: Generator, rows: Columns) -> np.ndarray:
    return rng.normal(size=len(rows["unit"]))


def level(name: str, sd: float = 1.0) -> Draw:
    return lambda rng, rows: sd * rng.normal(size=rows[name].max() + 1)[rows[name]]


def persistent(rho: float) -> Draw:
    def draw(rng: Generator, rows: Columns) -> np.ndarray:
        series = rng.normal(size=(rows["t"].max() + 1, rows["unit"].max() + 1))
        for t in range(1, len(series)):
            series[t] = rho * series[t - 1] + np.sqrt(1 - rho**2) * series[t]
        return series[rows["t"], rows["unit"]]

    return draw


def field(reach: float, sd: float = 1.0, is_smooth: bool = False) -> Draw:
    """A sum of random waves, whose correlation is exp(-distance / reach) or, if smooth, bell-shaped."""

    def draw(rng: Generator, rows: Columns) -> np.ndarray:
        frequencies = rng.normal(size=(2, 300)) / reach / (1 if is_smooth else np.abs(rng.normal(size=300)))
        phases = np.column_stack([rows["east"], rows["north"]]) @ frequencies + rng.uniform(0, 2 * np.pi, 300)
        return sd * np.cos(phases).sum(axis=1) / np.sqrt(150)

    return draw


def plus(*draws: Draw) -> Draw:
    return lambda rng, rows: sum(draw(rng, rows) for draw in draws)


def panel(
    group: str, name: str, shape: tuple[int, int], error: Draw, fault: str = "", x: Draw = noise, **more: Any
) -> Scenario:
    """x and y share each unit's level, so only the comparison within units gives the true slope."""
    kept, levels, model = more.pop("kept", 1.0), more.pop("levels", 1.0), more.pop("model", PANEL)

    def make(rng: Generator, n: int) -> Columns:
        unit, t = np.divmod(np.flatnonzero(rng.uniform(size=n) < kept), shape[1])
        rows = {"unit": unit, "t": t}
        own = level("unit", levels)(rng, rows)
        rows["x"] = own + x(rng, rows)
        return rows | {"y": rows["x"] + 2 * own + level("t", levels)(rng, rows) + error(rng, rows)}

    return Scenario(group, name, shape[0] * shape[1], make, (fault,) * bool(fault), model, **more)


def on_map(group: str, name: str, n: int, x: Draw, error: Draw, fault: str = "", **more: Any) -> Scenario:
    towns, visits = more.pop("towns", 0), more.pop("visits", 1)

    def make(rng: Generator, n: int) -> Columns:
        points = rng.uniform(size=(n // visits, 2))
        if towns:
            points = rng.uniform(size=(towns, 2))[rng.integers(0, towns, len(points))] + 0.1 * points
        unit, t = np.divmod(np.arange(n), visits)
        rows = {"east": points[unit, 0], "north": points[unit, 1], "unit": unit, "t": t}
        rows["x"] = x(rng, rows)
        return rows | {"y": rows["x"] + error(rng, rows)}

    return Scenario(group, name, n, make, (fault,) * bool(fault), MAP | more.pop("model", {}), **more)


def counts(group: str, name: str, shape: tuple[int, int], mean: float, extra: Draw, fault: str = "") -> Scenario:
    """`extra` is added to the log of the mean."""

    def make(rng: Generator, n: int) -> Columns:
        unit, t = np.divmod(np.arange(n), shape[1])
        rows = {"unit": unit, "t": t}
        own = level("unit", 0.5)(rng, rows)
        rows["x"] = 0.4 * (own + noise(rng, rows))
        return rows | {"y": rng.poisson(mean * np.exp(rows["x"] + own + level("t", 0.3)(rng, rows) + extra(rng, rows)))}

    model = PANEL | {"family": "poisson"}
    return Scenario(group, name, shape[0] * shape[1], make, (fault,) * bool(fault), model, fault != LIN)


def nothing(_: Generator, rows: Columns) -> np.ndarray:
    return np.zeros(len(rows["x"]))


def curve(rng: Generator, rows: Columns) -> np.ndarray:
    return 0.4 * rows["x"] ** 2 + noise(rng, rows)


def funnel(rng: Generator, rows: Columns) -> np.ndarray:
    return np.exp(0.45 * rows["x"]) * noise(rng, rows)


def skew(rng: Generator, rows: Columns) -> np.ndarray:
    return rng.exponential(size=len(rows["x"])) - 1


def slip(rng: Generator, rows: Columns) -> np.ndarray:
    return noise(rng, rows) + 14 * (np.arange(len(rows["x"])) == np.abs(rows["x"]).argmax())


def noisy_units(rng: Generator, rows: Columns) -> np.ndarray:
    return np.exp(level("unit", 0.6)(rng, rows)) * noise(rng, rows)


def own_slopes(slope: Draw) -> Draw:
    return lambda rng, rows: slope(rng, rows) * rows["x"] + noise(rng, rows)


def each_time(draw: Draw) -> Draw:
    return lambda rng, rows: np.choose(rows["t"], [draw(rng, rows) for _ in range(rows["t"].max() + 1)])


BOTH_LEVELS = plus(level("unit"), level("t"), noise)
UNDECLARED, ONE_WAY = {"absorb": ["unit"]}, {"absorb": ["t"], "cluster_by": "unit", "order_by": "t"}

SCENARIOS = [
    panel("clean panel", "two waves", (150, 2), noise),
    panel("clean panel", "three waves", (100, 3), noise),
    panel("clean panel", "eight waves with gaps", (50, 8), noise, kept=0.6),
    panel("clean panel", "few long series", (8, 40), noise),
    panel("clean panel", "levels of no size", (80, 4), noise, levels=0),
    panel("clean panel", "slow predictor", (40, 10), noise, x=persistent(0.9)),
    panel("clean panel", "nothing declared", (60, 6), noise, levels=0, model=UNDECLARED),
    panel("clean panel", "clustered two ways", (40, 12), noise, levels=0, model=TWO_WAYS),
    panel("clean panel", "large", (2000, 5), noise),
    panel("faulty panel", "persistent errors", (40, 12), persistent(0.7), IND, persistent(0.7)),
    panel("faulty panel", "persistent errors, four waves", (200, 4), persistent(0.7), IND, persistent(0.7)),
    panel("faulty panel", "persistent errors, large", (2000, 3), persistent(0.5), IND, persistent(0.5)),
    panel("faulty panel", "persistent errors, undeclared", (50, 10), persistent(0.7), IND, levels=0, model=UNDECLARED),
    panel("faulty panel", "wandering errors", (30, 20), persistent(0.97), IND, persistent(0.97)),
    panel("faulty panel", "a slope for each unit", (40, 10), own_slopes(level("unit", 0.8)), IND),
    panel("faulty panel", "units not absorbed", (40, 6), plus(level("unit"), noise), IND, levels=0, model=ONE_WAY),
    panel("faulty panel", "levels both ways", (40, 15), BOTH_LEVELS, IND, BOTH_LEVELS, levels=0, model=TWO_WAYS),
    panel("faulty panel", "curve", (50, 5), curve, LIN, has_slope=False),
    panel("faulty panel", "curve, two waves", (150, 2), curve, LIN, has_slope=False),
    panel("faulty panel", "funnel", (60, 6), funnel, VAR),
    panel("faulty panel", "noisy units", (25, 16), noisy_units, VAR),
    panel("faulty panel", "skew", (50, 8), skew, NORM),
    panel("faulty panel", "skew, levels of no size", (100, 4), skew, NORM, levels=0),
    panel("faulty panel", "one slip", (30, 5), slip, INF, has_slope=False),
    counts("clean counts", "rare, three waves", (200, 3), 0.5, nothing),
    counts("clean counts", "small, two waves", (200, 2), 2, nothing),
    counts("clean counts", "small, five waves", (100, 5), 2, nothing),
    counts("clean counts", "large, eight waves", (40, 8), 30, nothing),
    counts("faulty counts", "overdispersed", (60, 6), 6, lambda r, rows: 0.5 * noise(r, rows), "dispersion"),
    counts("faulty counts", "curve", (60, 6), 6, lambda _, rows: -0.6 * rows["x"] ** 2, LIN),
    on_map("clean map", "even", 200, field(0.1), noise),
    on_map("clean map", "small", 40, field(0.2), noise),
    on_map("clean map", "towns", 300, field(0.1), noise, towns=8),
    on_map("clean map", "revisited", 300, field(0.1), noise, visits=4),
    on_map("clean map", "large", 5000, field(0.1), noise),
    on_map("faulty map", "short reach", 300, field(0.06), field(0.06), IND),
    on_map("faulty map", "long reach", 300, field(0.3), field(0.3), IND),
    on_map("faulty map", "smooth", 300, field(0.1, is_smooth=True), plus(field(0.1, 2, True), noise), IND),
    on_map("faulty map", "mostly noise", 600, field(0.3), plus(field(0.2, 0.7), noise), IND),
    on_map("faulty map", "towns", 300, field(0.1), plus(field(0.1, 2), noise), IND, towns=12),
    on_map("faulty map", "revisited", 400, field(0.1), plus(field(0.1), noise), IND, visits=4),
    on_map("faulty map", "faint and wide", 5000, field(0.3), plus(field(0.2, 0.25), noise), IND),
    on_map("faulty map", "in a panel", 600, *[each_time(field(0.1))] * 2, IND, visits=5, model=PANEL),
    on_map("faulty map", "slope that drifts", 300, noise, own_slopes(field(0.1)), IND),
    on_map("faulty map", "curve", 200, field(0.1), curve, LIN, has_slope=False),
    on_map("faulty map", "funnel", 250, field(0.1), funnel, VAR),
]
