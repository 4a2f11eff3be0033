"""Do remedies end the planted problem, do recommended prediction intervals cover, and is /v1/coverage calm?"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks import scenarios
from benchmarks.direct import call
from benchmarks.scenarios import LIN, NORM, VAR, Scenario
from benchmarks.verdicts import causes

BARE = {"options": {"plots": [], "observations": "none"}}
PLANTED = [
    Scenario("", "curved", 120, scenarios.ARCH, (LIN,)),
    Scenario("", "multiplicative", 120, scenarios.multiplicative, (LIN, VAR, NORM)),
    Scenario("", "funnel", 150, scenarios.FUNNEL, (VAR,)),
    Scenario("", "interaction", 150, scenarios.INTERACTING, (LIN,), scenarios.WITH_GROUP),
]
AHEAD = [
    Scenario("", "a funnel", 300, scenarios.FUNNEL),
    Scenario("", "skew", 300, scenarios.along(scenarios.even, lambda r, x: r.exponential(2, len(x)))),
]
REGROUPED = [
    Scenario("", "normal errors, 20 groups", 300, scenarios.grouped(20, scenarios.shared(0))),
    Scenario(
        "",
        "skewed, fanning errors, 8 groups",
        120,
        scenarios.grouped(8, lambda r, x, g: np.exp(x / 2) * r.exponential(size=len(x))),
    ),
]


def first_remedy_works(scenario: Scenario, trial: int) -> bool:
    """Judged by posting it back: the planted alarms are gone, not merely allowed for by standard errors."""
    request = scenario.request(1, trial)
    found = call("remedies", request)["remedies"]
    return bool(found) and not causes(call("diagnose", request | BARE | {"model": found[0]["model"]})) & {
        *scenario.faults
    }


def prediction_coverage(scenario: Scenario, trial: int) -> list[float]:
    new = scenario.request(2, trial)["data"]
    answer = call("predict", scenario.request(1, trial) | {"new_data": {"x": new["x"]}})
    y, thirds = np.array(new["y"]), np.digitize(new["x"], [1 + 8 / 3, 1 + 16 / 3])
    held = [(answer[kind]["pi_low"] <= y) & (y <= answer[kind]["pi_high"]) for kind in ("recommended", "predictions")]
    return [inside[thirds == third].mean() for inside in held for third in range(3)]


def coverage_alarms(scenario: Scenario, trial: int) -> bool:
    return call("coverage", scenario.request(1, trial) | BARE | {"by": "g"})["status"] != "pass"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials = range(parser.parse_args().trials)
    measures = [
        ("first remedy ends the problem", first_remedy_works, PLANTED),
        ("95% prediction intervals cover, by third: recommended, then classical", prediction_coverage, AHEAD),
        ("coverage alarms on random groups", coverage_alarms, REGROUPED),
    ]
    with ProcessPoolExecutor() as pool:
        for title, measure, cases in measures:
            print(title)
            for scenario in cases:
                rates = np.atleast_1d(
                    np.mean(list(pool.map(partial(measure_case, measure, scenario.name), trials, chunksize=20)), axis=0)
                )
                print(f"  {scenario.name}, {scenario.n} rows:", ", ".join(f"{rate:.1%}" for rate in rates), flush=True)


def measure_case(measure: Callable[[Scenario, int], object], name: str, trial: int) -> object:
    """Scenarios hold lambdas, so other processes are sent their names."""
    return measure(next(s for s in PLANTED + AHEAD + REGROUPED if s.name == name), trial)


if __name__ == "__main__":
    main()
