"""Simulated data whose faults are known. The true coefficient of x is 1 wherever `has_slope` is set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal

Columns = dict[str, np.ndarray]
TIME, CLUSTERS = {"order_by": "t"}, {"cluster_by": "g"}
LIN, IND, VAR, NORM, INF = "linearity", "independence", "equal_variance", "normality", "influence"


@dataclass(frozen=True)
class Scenario:
    group: str
    name: str
    n: int
    make: Callable[[Generator, int], Columns]
    faults: tuple[str, ...] = ()
    model: dict[str, Any] = field(default_factory=dict)
    has_slope: bool = True

    def request(self, seed: int, trial: int) -> dict[str, Any]:
        columns = self.make(np.random.default_rng([seed, trial, self.n, *self.name.encode()]), self.n)
        data = {name: values.tolist() for name, values in columns.items()}
        return {"data": data, "model": {"formula": "y ~ x"} | self.model}


def along(draw_x: Callable[..., np.ndarray], rest: Callable[..., np.ndarray]) -> Callable[[Generator, int], Columns]:
    """y = x + rest(rng, x)."""

    def make(rng: Generator, n: int) -> Columns:
        x = draw_x(rng, n)
        return {"x": x, "y": x + rest(rng, x), "t": np.arange(n)}

    return make


def even(rng: Generator, n: int) -> np.ndarray:
    return rng.uniform(1, 9, n)


def bell(rng: Generator, n: int) -> np.ndarray:
    return rng.normal(size=n)


def lopsided(rng: Generator, n: int) -> np.ndarray:
    return rng.gamma(1.5, 2, n) + 0.2


def trend(_: Generator, n: int) -> np.ndarray:
    return np.linspace(0, 5, n)


def noise(rng: Generator, x: np.ndarray) -> np.ndarray:
    return rng.normal(size=len(x))


def wander(rng: Generator, n: int, rho: float, lag: int = 1) -> np.ndarray:
    shocks = rng.normal(size=n + 300) * np.sqrt(1 - rho**2)
    return signal.lfilter([1], [1, *[0] * (lag - 1), -rho], shocks)[300:]


def wide(count: int, extra: Callable[..., np.ndarray] = lambda r, z: bell(r, z.shape[1])) -> Callable[..., Columns]:
    def make(rng: Generator, n: int) -> Columns:
        z = rng.normal(size=(count, n)) + 0.5 * rng.normal(size=n)
        return {"x": z[0], **{f"z{j}": z[j] for j in range(1, count)}, "y": z[0] + z[1] - z[2] + extra(rng, z)}

    return make


def grouped(levels: int, rest: Callable[..., np.ndarray], shared_x: float = 0) -> Callable[..., Columns]:
    """y = x + rest(rng, x, group). `shared_x` of the variance of x lies between groups."""

    def make(rng: Generator, n: int) -> Columns:
        g = np.arange(n) * levels // n
        x = np.sqrt(shared_x) * bell(rng, levels)[g] + np.sqrt(1 - shared_x) * bell(rng, n)
        return {"x": x, "y": x + rest(rng, x, g), "g": np.char.add("g", g.astype(str)), "t": np.arange(n)}

    return make


def shared(size: float) -> Callable[..., np.ndarray]:
    return lambda rng, x, g: size * bell(rng, g.max() + 1)[g] + noise(rng, x)


def displaced(count: int, x_at: float | None, by: float, base: Callable[..., Columns]) -> Callable[..., Columns]:
    def make(rng: Generator, n: int) -> Columns:
        columns, rows = base(rng, n), rng.choice(n, count, replace=False)
        if x_at is not None:
            columns["x"][rows] = x_at + 0.1 * bell(rng, count)
            columns["y"][rows] = columns["x"][rows] + 0.5 * bell(rng, count)
        columns["y"][rows] += by
        return columns

    return make


def multiplicative(rng: Generator, n: int) -> Columns:
    x = even(rng, n)
    return {"x": x, "y": np.exp(1 + 0.35 * x + 0.35 * bell(rng, n))}


def rare_noisy_group(rng: Generator, n: int) -> Columns:
    x = (np.arange(n) % 6 == 0).astype(float)
    return {"x": x, "y": x + (1 + 2.5 * x) * bell(rng, n)}


PLAIN, WIDE, WITH_GROUP = along(bell, noise), {"formula": "y ~ ."}, {"formula": "y ~ x + g"}
FUNNEL = along(even, lambda r, x: 0.4 * x * noise(r, x))
ARCH = along(even, lambda r, x: -0.15 * (x - 5) ** 2 + noise(r, x))
INTERACTING = grouped(3, lambda r, x, g: 0.7 * x * g + noise(r, x))


def curved(name: str, n: int, make: Callable[..., Columns], group: str = "harmful", **model: Any) -> Scenario:
    return Scenario(group, name, n, make, (LIN,), model, has_slope=False)


# fmt: off
SCENARIOS = [
    *(Scenario("clean", "one predictor", n, along(even, noise)) for n in (10, 25, 100, 1000, 100_000)),
    Scenario("clean", "skewed predictor", 40, along(lopsided, noise)),
    Scenario("clean", "8 predictors", 50, wide(8), model=WIDE),
    Scenario("clean", "30 predictors", 300, wide(30), model=WIDE),
    Scenario("clean", "12 small groups", 72, grouped(12, shared(1)), model=WITH_GROUP),
    Scenario("clean", "funnel with the right weights", 120, FUNNEL, model={"weights": "1/x^2"}),
    Scenario("clean", "trend, order declared", 80, along(trend, noise), model=TIME),
    Scenario("clean", "clusters declared", 160, grouped(20, shared(0), 0.5), model=CLUSTERS),
    Scenario("clean", "panel declared", 200, grouped(10, shared(0)), model=TIME | CLUSTERS),
    Scenario("harmless", "slight skew", 20_000, along(bell, lambda r, x: r.gamma(40, size=len(x)) / 6)),
    Scenario("harmless", "slightly heavy tails", 5000, along(bell, lambda r, x: r.standard_t(12, len(x)))),
    Scenario("harmless", "spread differs by 20%", 20_000,
             grouped(4, lambda r, x, g: (1 + g / 15) * noise(r, x)), model=WITH_GROUP),
    Scenario("harmless", "slight wave", 100_000,
             along(even, lambda r, x: 0.06 * np.sin(x) + noise(r, x)), has_slope=False),
    Scenario("harmless", "slight clustering", 20_000, grouped(4000, shared(0.15), 0.5), model=CLUSTERS),
    curved("arch", 100, ARCH),
    curved("plateau", 120, along(even, lambda r, x: -np.maximum(x - 5, 0) + 0.6 * noise(r, x))),
    curved("wave", 150, along(even, lambda r, x: 1.2 * np.sin(1.5 * x) + noise(r, x))),
    curved("root of a skewed predictor", 80, along(lopsided, lambda r, x: 8 * np.sqrt(x) + 0.7 * noise(r, x))),
    curved("exponential growth", 60, along(bell, lambda r, x: 1.5 * np.exp(x) + 0.5 * noise(r, x))),
    curved("curve in 1 of 15 predictors", 300, wide(15, lambda r, z: 0.3 * z[9] ** 2 + noise(r, z[0])), **WIDE),
    curved("two numbers interact", 150, wide(4, lambda r, z: 0.5 * z[1] * z[2] + noise(r, z[0])), **WIDE),
    curved("slope differs by group", 150, INTERACTING, **WITH_GROUP),
    curved("curved trend, order declared", 80, along(trend, lambda r, x: 0.5 * x**2 + noise(r, x)), **TIME),
    curved("curve under the right weights", 120,
           along(even, lambda r, x: 0.25 * x**2 + 0.3 * x * noise(r, x)), weights="1/x^2"),
    Scenario("harmful", "funnel", 150, FUNNEL, (VAR,)),
    Scenario("harmful", "funnel", 20_000, FUNNEL, (VAR,)),
    Scenario("harmful", "funnel on a skewed predictor", 150, along(lopsided, lambda r, x: x * noise(r, x)), (VAR,)),
    Scenario("harmful", "exponential spread", 150, along(bell, lambda r, x: np.exp(0.6 * x) * noise(r, x)), (VAR,)),
    Scenario("harmful", "spread wide in the middle", 200,
             along(even, lambda r, x: (4.5 - abs(x - 5)) * noise(r, x)), (VAR,)),
    Scenario("harmful", "spread follows 1 of 6 predictors", 250,
             wide(6, lambda r, z: np.exp(0.45 * z[4]) * noise(r, z[0])), (VAR,), WIDE),
    Scenario("harmful", "rare noisy group", 150, rare_noisy_group, (VAR,)),
    Scenario("harmful", "wrong weights", 150, along(even, noise), (VAR,), {"weights": "x^2"}),
    Scenario("harmful", "autocorrelation under a trend", 120,
             along(trend, lambda r, x: wander(r, len(x), 0.65)), (IND,), TIME),
    Scenario("harmful", "strong autocorrelation", 200,
             along(lambda r, n: wander(r, n, 0.9), lambda r, x: wander(r, len(x), 0.9)), (IND,), TIME),
    Scenario("harmful", "negative autocorrelation", 120,
             along(bell, lambda r, x: wander(r, len(x), -0.6)), (IND,), TIME),
    Scenario("harmful", "seasonal lag 12", 144, along(trend, lambda r, x: wander(r, len(x), 0.6, 12)), (IND,), TIME),
    Scenario("harmful", "25 clusters", 200, grouped(25, shared(1), 0.7), (IND,), CLUSTERS),
    Scenario("harmful", "8 very distinct clusters", 160, grouped(8, shared(3), 1), (IND,), CLUSTERS),
    Scenario("harmful", "slopes vary by cluster", 300,
             grouped(20, lambda r, x, g: 0.8 * bell(r, 20)[g] * x + noise(r, x)), (IND,), CLUSTERS),
    Scenario("harmful", "panel with autocorrelation", 240,
             grouped(12, lambda r, x, g: wander(r, len(x), 0.6), 0.5), (IND,), TIME | CLUSTERS),
    Scenario("harmful", "lognormal errors", 100, along(even, lambda r, x: r.lognormal(0, 0.7, len(x))), (NORM,)),
    Scenario("harmful", "left skew", 120, along(bell, lambda r, x: -r.chisquare(3, len(x))), (NORM,)),
    Scenario("harmful", "heavy tails", 400, along(even, lambda r, x: r.standard_t(3, len(x))), (NORM,)),
    Scenario("harmful", "two humps", 150,
             along(even, lambda r, x: r.choice([-2.2, 2.2], len(x)) + noise(r, x)), (NORM,)),
    Scenario("harmful", "one far-out row", 30, displaced(1, 4, -8, PLAIN), (INF,), has_slope=False),
    Scenario("harmful", "one typing error", 60, displaced(1, None, 15, PLAIN), (INF,), has_slope=False),
    Scenario("harmful", "4 outliers hide each other", 60, displaced(4, None, 8, PLAIN), (INF,), has_slope=False),
    Scenario("harmful", "a far-out group of 4", 50, displaced(4, 6, -8, PLAIN), (INF,), has_slope=False),
    curved("arch", 30, ARCH, "faint"),
    curved("curve in a long tail", 60, along(lopsided, lambda r, x: 0.12 * x**2 + noise(r, x)), "faint"),
    Scenario("faint", "funnel", 50, FUNNEL, (VAR,)),
    Scenario("faint", "autocorrelation", 70, along(bell, lambda r, x: wander(r, len(x), 0.45)), (IND,), TIME),
    Scenario("faint", "clusters", 150, grouped(30, shared(0.6), 0.5), (IND,), CLUSTERS),
    Scenario("faint", "skew", 50, along(even, lambda r, x: r.chisquare(3, len(x))), (NORM,)),
    Scenario("faint", "one outlier", 30, displaced(1, None, 5.5, PLAIN), (INF,), has_slope=False),
    Scenario("two faults", "curve and funnel", 200,
             along(even, lambda r, x: 0.3 * x**2 + 0.4 * x * noise(r, x)), (LIN, VAR), has_slope=False),
    Scenario("two faults", "curve and outlier", 80, displaced(1, None, 9, ARCH), (LIN, INF), has_slope=False),
    Scenario("two faults", "curve and autocorrelation", 150,
             along(even, lambda r, x: 0.2 * x**2 + wander(r, len(x), 0.6)), (LIN, IND), TIME, has_slope=False),
    Scenario("two faults", "funnel and skew", 250,
             along(even, lambda r, x: x * (r.exponential(size=len(x)) - 1)), (VAR, NORM)),
    Scenario("two faults", "clusters and skew", 240,
             grouped(24, lambda r, x, g: bell(r, 24)[g] + r.exponential(size=len(x)), 0.5), (IND, NORM), CLUSTERS),
]
# fmt: on
