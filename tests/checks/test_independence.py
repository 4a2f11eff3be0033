import numpy as np
import pytest

from benchmarks.scenarios import wander
from tests.samples import IN_TIME, seeded
from tests.support import BARE, coefficient


def test_clusters_get_their_correlation_and_effective_size(api, rng):
    g = np.repeat(np.arange(400), 5)
    data = {"g": g, "x": rng.normal(size=2000), "y": rng.normal(size=400)[g] + rng.normal(size=2000)}
    check = api.diagnose(data, {"formula": "y ~ x", "cluster_by": "g"})["checks"]["independence"]
    assert check["clustering"] == pytest.approx(
        {"clusters": 400, "intraclass_correlation": 0.5, "effective_sample_size": 2000 / 3}, rel=0.1
    )
    assert "mixed model" in " ".join(check["advice"])


def test_bare_row_order_only_warns(api, rng):
    data = {"x": rng.normal(size=200), "y": wander(rng, 200, 0.8)}
    bare, declared = (api.diagnose(data, {"formula": "y ~ x", "rows_in_time_order": flag}) for flag in (False, True))
    found = [(r["checks"]["independence"]["basis"], r["checks"]["independence"]["status"]) for r in (bare, declared)]
    assert found == [("row_order_only", "warn"), ("declared", "fail")]
    assert bare["verdict"]["ok"]
    assert not api.diagnose(data, fail_on="warn")["verdict"]["ok"]


def test_rows_sorted_by_the_response_raise_no_alarm(api, rng):
    x = rng.normal(size=100)
    y = x + rng.normal(size=100)
    check = api.diagnose({"x": x[np.argsort(y)], "y": np.sort(y)})["checks"]["independence"]
    assert check["status"] == "not_assessed"
    assert check["questions"]


def test_an_order_with_many_ties_says_so(api, rng):
    data = {"x": rng.normal(size=90), "y": rng.normal(size=90), "year": np.repeat([2001, 2002, 2003], 30)}
    check = api.diagnose(data, {"formula": "y ~ x", "order_by": "year"})["checks"]["independence"]
    assert check["status"] == "not_assessed"
    assert "share a value of year" in check["summary"]


def test_the_season_is_worked_out_from_dates(api, rng):
    months = [f"{2000 + i // 12}-{i % 12 + 1:02}-01" for i in range(144)]
    data = {"month": months, "x": rng.normal(size=144), "y": wander(rng, 144, 0.6, 12)}
    check = api.diagnose(data, {"formula": "y ~ x", "order_by": "month"})["checks"]["independence"]
    assert check["status"] == "fail"
    assert "one season apart" in check["summary"]


@pytest.mark.parametrize("drift", [0, 0.3])
def test_unrelated_wandering_series_are_seldom_trusted(api, drift):
    misled = 0
    for rng in seeded(60):
        x, y = np.cumsum(drift + rng.normal(size=(2, 100)), axis=1)
        report = api.diagnose({"x": x, "y": y}, IN_TIME, **BARE)
        is_trusted = report["verdict"]["trust"]["recommended_intervals"] == "pass"
        misled += is_trusted and coefficient(report)["recommended"]["p_value"] < 0.05
    assert misled <= 4


def test_cointegrated_series_keep_their_estimates(api):
    trusted = 0
    for rng in seeded(20):
        x = np.cumsum(0.3 + rng.normal(size=120))
        report = api.diagnose({"x": x, "y": 2 * x + wander(rng, 120, 0.5)}, IN_TIME, **BARE)
        trusted += report["verdict"]["trust"]["estimates"] == "pass"
    assert trusted >= 18


def test_a_season_is_named_and_not_its_echo(api):
    t = np.arange(240)
    for rng in seeded(5):
        data = {"x": t, "y": 12 * np.cos(2 * np.pi * t / 12) + 2.5 * rng.normal(size=240)}
        check = api.diagnose(data, {"formula": "y ~ x", "order_by": "x", "period": 12})["checks"]["independence"]
        assert "at lag 12" in check["summary"]
