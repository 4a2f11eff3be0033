"""How often the focus tells a fault that moves the effect of x from one that does not, on simulated data."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import signal, special

from benchmarks.direct import call
from benchmarks.verdicts import line

Columns = dict[str, Any]
ROWS = 240
GROUPS = np.arange(ROWS) // 8


class Scenario(NamedTuple):
    name: str
    is_moved: bool
    make: Callable[[Generator], Columns]
    model: dict[str, Any]
    effect: float = 1.0


def linear(x: Any, rest: Any, **others: Any) -> Columns:
    return {"x": x, "y": x + rest, **others}


def bent(confounding: float, shape: Callable[[Any], Any] = np.square, group_sd: float = 0) -> Any:
    """The response follows a curve in z, and so does x to the extent of `confounding`."""

    def make(rng: Generator) -> Columns:
        z, levels = rng.uniform(-2, 2, ROWS), rng.normal(0, group_sd, GROUPS[-1] + 1)
        x = confounding * shape(z) + rng.normal(size=ROWS)
        return linear(x, shape(z) + levels[GROUPS] + rng.normal(size=ROWS), z=z, g=GROUPS)

    return make


def sound(rng: Generator) -> Columns:
    z = rng.normal(size=ROWS)
    return linear(z + rng.normal(size=ROWS), z + rng.normal(size=ROWS), z=z)


def heavy_tails(rng: Generator) -> Columns:
    return linear(rng.normal(size=ROWS), rng.standard_t(3, ROWS), z=rng.normal(size=ROWS))


def varying_response(rng: Generator) -> Columns:
    x, z = rng.integers(0, 2, ROWS), rng.normal(size=ROWS)
    return linear(x, x * (z - z.mean()) + rng.normal(size=ROWS), z=z)


def randomised_sites(rng: Generator) -> Columns:
    x, z, level = rng.normal(size=(3, GROUPS[-1] + 1))[:, GROUPS]
    return linear(x, z**2 + level / 2 + rng.normal(size=ROWS), z=z, g=GROUPS)


def series(rng: Generator) -> Columns:
    x, z, error = signal.lfilter([1], [1, -0.6], rng.normal(size=(3, ROWS)))
    return linear(x, z**2 / 2 + error, z=z)


def mistyped(rng: Generator) -> Columns:
    columns = sound(rng)
    columns["x"][rng.choice(ROWS, 2, replace=False)] += 12
    return columns


def yes_or_no(confounding: float) -> Callable[[Generator], Columns]:
    def make(rng: Generator) -> Columns:
        z = rng.uniform(-2, 2, 4 * ROWS)
        x = confounding * z**2 + rng.normal(size=len(z))
        return {"x": x, "z": z, "y": rng.binomial(1, special.expit(z**2 - 1.5))}

    return make


def panel(is_staggered: bool = False, growth: float = 0, drift: float = 0) -> Callable[[Generator], Columns]:
    """A law whose effect averages 1 over the treated rows, in 30 units over 12 years with errors that carry over."""

    def make(rng: Generator) -> Columns:
        unit, year = np.divmod(np.arange(360), 12)
        starts = np.where(np.arange(30) < 20, rng.choice([3, 6, 9], 30) if is_staggered else 6, 99)[unit]
        x, age = year >= starts, year - starts
        errors = signal.lfilter([1], [1, -0.5], rng.normal(0, 0.5, (30, 12))).ravel()
        rest = x * growth * (age - age[x].mean()) + drift * year * (starts < 99) + rng.normal(size=30)[unit] + errors
        return linear(x.astype(int), rest, g=unit, year=year)

    return make


def in_time(trend: float = 0, step: float = 0) -> Callable[[Generator], Columns]:
    """Both series follow the trend, or take the step."""

    def make(rng: Generator) -> Columns:
        (x, error), t = signal.lfilter([1], [1, -0.3], rng.normal(size=(2, 100))), np.arange(100)
        shared = trend * t / 100 + step * (t >= 40)
        return linear(x + shared, error + shared, t=t)

    return make


def odd_site(rng: Generator) -> Columns:
    x, level = rng.normal(size=(2, GROUPS[-1] + 1)) / 2
    x[0], level[0] = 3, 6
    return linear(x[GROUPS], level[GROUPS] + rng.normal(size=ROWS), g=GROUPS)


def skewed_trial(rng: Generator) -> Columns:
    z = rng.normal(size=ROWS)
    return linear(rng.integers(0, 2, ROWS), rng.lognormal(z / 2, 1), z=z)


def wave(z: Any) -> Any:
    return 1.5 * np.cos(3 * z)


PLAIN, MIXED = {"formula": "y ~ x + z"}, {"formula": "y ~ x + z + (1 | g)"}
ABSORBED, LOGISTIC = {"formula": "y ~ x + z | g"}, PLAIN | {"family": "binomial"}
PANEL, SERIES = {"formula": "y ~ x | g + year", "order_by": "year"}, {"formula": "y ~ x", "order_by": "t"}
SCENARIOS = [
    Scenario("nothing wrong", False, sound, PLAIN),
    Scenario("heavy tails", False, heavy_tails, PLAIN),
    Scenario("a curve in an unrelated control", False, bent(0), PLAIN),
    Scenario("a wave in an unrelated control", False, bent(0, wave), PLAIN),
    Scenario("a randomised effect that varies with a control", False, varying_response, PLAIN),
    Scenario("randomised clusters, and a curve in a control", False, randomised_sites, PLAIN | {"cluster_by": "g"}),
    Scenario("a time series, and a curve in a control", False, series, PLAIN | {"rows_in_time_order": True}),
    Scenario("logistic: a curve in an unrelated control", False, yes_or_no(0), LOGISTIC, 0),
    Scenario("mixed: a curve in an unrelated control", False, bent(0, group_sd=1), MIXED),
    Scenario("a randomised trial of a skewed amount", False, skewed_trial, PLAIN),
    Scenario("steady series", False, in_time(), SERIES),
    Scenario("a law that starts at one time", False, panel(), PANEL),
    Scenario("a staggered law with a steady effect", False, panel(is_staggered=True), PANEL),
    Scenario("a curve in a confounder", True, bent(0.5), PLAIN),
    Scenario("a wave in a confounder", True, bent(0.5, wave), PLAIN),
    Scenario("two mistyped values of x", True, mistyped, PLAIN),
    Scenario("logistic: a curve in a confounder", True, yes_or_no(0.5), LOGISTIC, 0),
    Scenario("absorbed: a curve in a confounder", True, bent(0.5, group_sd=1), ABSORBED),
    Scenario("mixed: a curve in a confounder", True, bent(0.5, group_sd=1), MIXED),
    Scenario("one odd cluster", True, odd_site, {"formula": "y ~ x", "cluster_by": "g"}),
    Scenario("series that share a trend", True, in_time(trend=5), SERIES),
    Scenario("series that share a step", True, in_time(step=3), SERIES),
    Scenario("a law in units that were already rising", True, panel(drift=0.25), PANEL),
    Scenario("a staggered law whose effect grows", True, panel(is_staggered=True, growth=0.5), PANEL),
]


def scores(scenario: Scenario, rng: Generator) -> list[bool]:
    data = {name: values.tolist() for name, values in scenario.make(rng).items()}
    options = {"focus": "x", "plots": [], "observations": "none"}
    report = call("diagnose", {"data": data, "model": scenario.model, "options": options})
    focus = report["focus"]
    intervals = [effects[0]["recommended"] for effects in (focus["effects"], focus["repaired"] or focus["effects"])]
    return [
        report["verdict"]["trust"]["estimates"] == "fail",
        (focus["status"] != "pass") == scenario.is_moved,
        focus["status"] == "fail",
        *(interval["ci_low"] <= scenario.effect <= interval["ci_high"] for interval in intervals),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the scenarios whose name holds this text")
    arguments = parser.parse_args()
    line("scenario", "effect", "estimates `fail`", "focus right", "focus `fail`", "fitted covers", "reported covers")
    for index, scenario in enumerate(SCENARIOS):
        if arguments.only in scenario.name:
            seeds = ([arguments.seed, index, trial] for trial in range(arguments.trials))
            rates = np.mean([scores(scenario, np.random.default_rng(seed)) for seed in seeds], axis=0)
            line(scenario.name, "moved" if scenario.is_moved else "sound", *rates.tolist())


if __name__ == "__main__":
    main()
