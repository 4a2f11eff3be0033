"""A quick, seeded part of benchmarks.verdicts. Each scenario is held on its own, so that none hides behind the rest."""

from functools import cache

import pytest

from benchmarks.direct import call
from benchmarks.scenarios import SCENARIOS
from benchmarks.verdicts import causes, is_right
from tests.support import BARE, coefficient

# For each group: the trials of a scenario, and how many of them may be wrong.
ALLOWED = {"clean": (30, 4), "harmless": (2, 0), "harmful": (12, 2), "faint": (30, 12), "two faults": (12, 3)}
QUICK = [i for i, scenario in enumerate(SCENARIOS) if scenario.n <= 20_000]


@cache
def reports(index):
    scenario = SCENARIOS[index]
    trials = ALLOWED[scenario.group][0] if scenario.n < 5000 else 2
    return [call("diagnose", scenario.request(0, trial) | {"options": BARE}) for trial in range(trials)]


def of_group(group):
    return [(SCENARIOS[i], report) for i in QUICK if SCENARIOS[i].group == group for report in reports(i)]


@pytest.mark.parametrize("index", QUICK, ids=lambda i: f"{SCENARIOS[i].group}: {SCENARIOS[i].name}")
def test_the_planted_fault_is_named(index):
    scenario, found = SCENARIOS[index], reports(index)
    trials, allowed = ALLOWED[scenario.group]
    wrong = sum(not is_right(scenario, report["verdict"]["primary_issue"], causes(report)) for report in found)
    assert wrong <= allowed * len(found) // trials


@pytest.mark.parametrize("group", ["clean", "harmful", "faint"])
def test_recommended_intervals_cover(group):
    slopes = [coefficient(report)["recommended"] for scenario, report in of_group(group) if scenario.has_slope]
    assert 0.91 <= sum(slope["ci_low"] <= 1 <= slope["ci_high"] for slope in slopes) / len(slopes) <= 0.99


@pytest.mark.parametrize("group", ALLOWED)
def test_only_real_faults_fail(group):
    failed = [report["verdict"]["status"] == "fail" for _, report in of_group(group)]
    share = sum(failed) / len(failed)
    assert share <= 0.012 if group in ("clean", "harmless") else share >= 0.5
