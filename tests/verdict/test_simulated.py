"""A quick, seeded part of benchmarks.verdicts."""

import pytest

from benchmarks.scenarios import SCENARIOS
from benchmarks.verdicts import causes, is_right
from tests.support import BARE, coefficient


def run(api, group, trials):
    for scenario in (s for s in SCENARIOS if s.group == group and s.n <= 20_000):
        for trial in range(trials if scenario.n < 5000 else 2):
            request = scenario.request(0, trial)
            yield scenario, api.diagnose(request["data"], request["model"], **BARE)


@pytest.mark.parametrize(
    ("group", "trials", "least"),
    [("clean", 30, 0.93), ("harmless", 2, 1), ("harmful", 10, 0.96), ("faint", 30, 0.76), ("two faults", 12, 0.93)],
)
def test_the_planted_fault_is_named_and_intervals_cover(api, group, trials, least):
    results = list(run(api, group, trials))
    right = [is_right(scenario, report["verdict"]["primary_issue"], causes(report)) for scenario, report in results]
    assert sum(right) / len(right) >= least
    slopes = [coefficient(report)["recommended"] for scenario, report in results if scenario.has_slope]
    if len(slopes) > 100:
        assert 0.91 <= sum(slope["ci_low"] <= 1 <= slope["ci_high"] for slope in slopes) / len(slopes) <= 0.99
    failures = sum(report["verdict"]["status"] == "fail" for _, report in results) / len(results)
    assert failures <= 0.012 if group in ("clean", "harmless") else failures >= 0.5
