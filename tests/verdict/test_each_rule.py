"""Each tie-break earns its place: on the data it was made for, a stated number more verdicts are right with it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest

import linecheck
from benchmarks.scenarios import wander
from linecheck.verdicts import priority, tails, tie_breaks
from tests.samples import seeded

SAMPLES = 40


def another_unit(rng):
    x = np.arange(24.0)
    y = 2 + 0.3 * x + rng.normal(0, 0.2, 24)
    y[14:20] *= 10
    return {"x": x, "y": y}


def curve_behind_outlier(rng):
    x = np.linspace(-1, 1, 20)
    return {"x": x, "y": 1.2 * x**2 + rng.normal(0, 0.15, 20) + 1.8 * (np.arange(20) == 9)}


def far_end_of_a_curve(rng):
    x = rng.lognormal(0, 1.2, 80)
    return {"x": x, "y": 6 * np.sqrt(x) + 0.5 * rng.normal(size=80)}


def slow_wander(rng):
    return {"x": np.arange(25.0), "y": wander(rng, 25, 0.9), "t": np.arange(25)}


def skew(rng):
    return {"x": rng.normal(size=60), "y": rng.lognormal(0, 0.8, 60)}


def stray_row(rng):
    x, y = rng.normal(size=(2, 600))
    x[5], y[5] = 0.3, 9
    return {"x": x, "y": y}


def funnel_and_error(rng):
    x = rng.uniform(1, 9, 40)
    return {"x": x, "y": x * rng.normal(size=40) + 40 * (x == x.max())}


def far_row_in_a_funnel(rng):
    x = np.append(rng.uniform(1, 5, 79), 14)
    return {"x": x, "y": x**1.5 * np.append(rng.normal(size=79), 1.2)}


def curve_and_gross_error(rng):
    x = rng.uniform(-2, 2, 80)
    return {"x": x, "y": x**2 + rng.normal(0, 0.5, 80) + 200 * (np.arange(80) == 3)}


def unchanged(_, found, *more):
    return found


class Rule(NamedTuple):
    module: Any
    name: str
    switched_off: Any
    make: Callable
    is_right: Callable[[list[str]], bool]
    """Given the causes, with the first to repair at their head."""
    right_with: int
    gain: int
    """The fewest samples that must be right with the rule, and that must be wrong without it."""


def only(*names):
    return lambda causes: causes == list(names)


def first(name):
    return lambda causes: causes[:1] == [name]


def has(name):
    return lambda causes: name in causes


def lacks(name):
    return lambda causes: name not in causes


RULES = [
    Rule(tie_breaks, "masked_group_beats_curve", unchanged, another_unit, first("influence"), 38, 35),
    Rule(tie_breaks, "outlier_may_hide_curve", unchanged, curve_behind_outlier, has("linearity"), 38, 6),
    Rule(tie_breaks, "curve_beats_its_far_end", unchanged, far_end_of_a_curve, only("linearity"), 14, 4),
    Rule(tie_breaks, "curve_must_survive_dependence", lambda found, _: found, slow_wander, lacks("linearity"), 31, 9),
    Rule(tie_breaks, "steering_rows_are_named", unchanged, far_row_in_a_funnel, has("influence"), 38, 35),
    Rule(tie_breaks, "benefit_of_doubt", lambda *_: 1, funnel_and_error, has("equal_variance"), 33, 2),
    Rule(tails, "long_tail_subsumes_outliers", unchanged, skew, only("normality"), 35, 24),
    Rule(tails, "stray_rows_beat_their_shape", unchanged, stray_row, only("influence"), 38, 35),
    Rule(priority, "OVERWHELMING_SD_INFLATION", np.inf, curve_and_gross_error, first("influence"), 38, 35),
]


def causes(data):
    order = {"order_by": "t"} if "t" in data else {}
    report = linecheck.diagnose(data, "y ~ x", plots=[], observations="none", **order)
    found = [name for name, c in report.checks.items() if c.status in ("warn", "fail") and not c.explained_by]
    return sorted(found, key=lambda name: name != report.verdict.primary_issue)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_the_rule_makes_more_verdicts_right(monkeypatch, rule):
    samples = [rule.make(rng) for rng in seeded(SAMPLES)]
    with_rule = sum(rule.is_right(causes(data)) for data in samples)
    monkeypatch.setattr(rule.module, rule.name, rule.switched_off)
    without = sum(rule.is_right(causes(data)) for data in samples)
    assert with_rule >= rule.right_with, (with_rule, without)
    assert with_rule - without >= rule.gain, (with_rule, without)
