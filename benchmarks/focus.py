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


def wave(z: Any) -> Any:
    return 1.5 * np.cos(3 * z)


PLAIN, MIXED = {"formula": "y ~ x + z"}, {"formula": "y ~ x + z + (1 | g)"}
ABSORBED, LOGISTIC = {"formula": "y ~ x + z | g"}, PLAIN | {"family": "binomial"}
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
    Scenario("a curve in a confounder", True, bent(0.5), PLAIN),
    Scenario("a wave in a confounder", True, bent(0.5, wave), PLAIN),
    Scenario("two mistyped values of x", True, mistyped, PLAIN),
    Scenario("logistic: a curve in a confounder", True, yes_or_no(0.5), LOGISTIC, 0),
    Scenario("absorbed: a curve in a confounder", True, bent(0.5, group_sd=1), ABSORBED),
    Scenario("mixed: a curve in a confounder", True, bent(0.5, group_sd=1), MIXED),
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
    line("scenario", "effect", "estimates `fail`", "focus right", "focus `fail`", "fitted covers", "repaired covers")
    for index, scenario in enumerate(SCENARIOS):
        if arguments.only in scenario.name:
            seeds = ([arguments.seed, index, trial] for trial in range(arguments.trials))
            rates = np.mean([scores(scenario, np.random.default_rng(seed)) for seed in seeds], axis=0)
            line(scenario.name, "moved" if scenario.is_moved else "sound", *rates.tolist())


if __name__ == "__main__":
    main()
