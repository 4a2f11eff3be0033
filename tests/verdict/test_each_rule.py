"""Each tie-break earns its place: on the data it was made for, more verdicts are right with it than without."""

import numpy as np
import pytest

import linecheck
from benchmarks.scenarios import wander
from linecheck.verdict import tails, tie_breaks
from tests.samples import seeded


def another_unit(rng):
    x = np.arange(24.0)
    y = 2 + 0.3 * x + rng.normal(0, 0.2, 24)
    y[14:20] *= 10
    return {"x": x, "y": y}


def curve_behind_outlier(rng):
    x = np.linspace(-1, 1, 20)
    return {"x": x, "y": 2.5 * x**2 + rng.normal(0, 0.25, 20) + 3.5 * (np.arange(20) == 9)}


def far_end_of_a_curve(rng):
    x = rng.lognormal(0, 0.7, 40)
    return {"x": x, "y": 0.5 * x**2 + rng.normal(size=40)}


def slow_wander(rng):
    return {"x": np.arange(40.0), "y": wander(rng, 40, 0.75), "t": np.arange(40)}


def rare_noisy_group(rng):
    x = np.arange(150) % 6 == 0
    return {"x": x, "y": (1 + 2.5 * x) * rng.normal(size=150)}


def skew(rng):
    return {"x": rng.normal(size=60), "y": rng.lognormal(0, 0.8, 60)}


def funnel_and_error(rng):
    x = rng.uniform(1, 9, 40)
    return {"x": x, "y": x * rng.normal(size=40) + 40 * (x == x.max())}


def far_row_in_a_funnel(rng):
    x = np.append(rng.uniform(1, 5, 79), 14)
    return {"x": x, "y": x**1.5 * np.append(rng.normal(size=79), 1.2)}


def unchanged(_, found, *more):
    return found


def causes(data):
    order = {"order_by": "t"} if "t" in data else {}
    checks = linecheck.diagnose(data, "y ~ x", plots=[], **order).checks
    return {name for name, check in checks.items() if check.status in ("warn", "fail") and not check.explained_by}


@pytest.mark.parametrize(
    ("module", "rule", "without", "make", "wanted", "unwanted"),
    [
        (tie_breaks, "masked_group_beats_curve", unchanged, another_unit, "influence", "linearity"),
        (tie_breaks, "outlier_may_hide_curve", unchanged, curve_behind_outlier, "linearity", None),
        (tie_breaks, "curve_beats_its_far_end", unchanged, far_end_of_a_curve, "linearity", "influence"),
        (tie_breaks, "curve_must_survive_dependence", lambda found, _: found, slow_wander, None, "linearity"),
        (tie_breaks, "steering_rows_are_named", unchanged, far_row_in_a_funnel, "influence", None),
        (
            tie_breaks,
            "repairs_in_place",
            lambda found, name: found.repairs(name),
            rare_noisy_group,
            None,
            "influence",
        ),
        (tails, "long_tail_subsumes_outliers", unchanged, skew, "normality", "influence"),
    ],
)
def test_the_rule_makes_more_verdicts_right(monkeypatch, module, rule, without, make, wanted, unwanted):
    samples = [make(rng) for rng in seeded(40)]

    def right():
        return sum((wanted is None or wanted in found) and unwanted not in found for found in map(causes, samples))

    with_rule = right()
    monkeypatch.setattr(module, rule, without)
    assert with_rule > right()
