"""Verdicts, remedies, predictions and refusals for errors with a structure, against known truth."""

import numpy as np
import pandas as pd
import pytest

import linecheck
from benchmarks.structured_scenarios import SCENARIOS
from linecheck.verdicts import tie_breaks
from tests.samples import seeded
from tests.support import BARE, coefficient, find

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}
IN_TIME = {"formula": "y ~ x", "order_by": "t", "correlation": "ar1"}


def simulated(name, trial=0):
    request = BY_NAME[name].request(1, trial)
    return pd.DataFrame(request["data"]).to_dict("list"), request["model"]


@pytest.mark.parametrize("name", BY_NAME)
def test_the_planted_fault_is_named_and_no_other(api, name):
    issues = [api.diagnose(*simulated(name, trial), **BARE)["verdict"]["primary_issue"] for trial in range(3)]
    assert issues.count(next(iter(BY_NAME[name].faults), None)) >= 2


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("three spreads", "variance_by"),
        ("mixed, three spreads", "variance_by"),
        ("one series", "correlation"),
        ("series with gaps", "correlation"),
    ],
)
def test_the_first_remedy_is_the_structure_that_was_left_out(api, name, field):
    data, model = simulated(name, 1)
    first = api.call("remedies", data, model | {field: None})["remedies"][0]
    assert (first["kind"], first["model"][field], first["remaining"]) == ("error_structure", model[field], [])


def test_two_levels_give_welchs_test(api, rng):
    quiet, noisy = rng.normal(size=30), 1 + 4 * rng.normal(size=8)
    data = {"y": [*quiet, *noisy], "g": ["a"] * 30 + ["b"] * 8}
    found = coefficient(api.diagnose(data, {"formula": "y ~ g", "variance_by": "g"}), "gb")["recommended"]
    shares = np.array([quiet.var(ddof=1) / 30, noisy.var(ddof=1) / 8])
    assert found["std_error"] == pytest.approx(shares.sum() ** 0.5, rel=1e-5)
    assert found["df"] == pytest.approx(shares.sum() ** 2 / (shares**2 @ [1 / 29, 1 / 7]), rel=1e-3)


def test_prediction_bounds_follow_each_levels_spread(api):
    data, model = simulated("three spreads")
    model["formula"], new = "y ~ x", {"x": [0, 0, 0], "arm": ["a", "b", "unseen"]}
    answer, sds = api.call("predict", data, model, new_data=new), api.diagnose(data, model)["fit"]["residual_sds"]
    for bounds in (answer["predictions"], answer["recommended"]):
        widths = np.subtract(bounds["pi_high"][:2], bounds["pi_low"][:2])
        assert widths == pytest.approx([4 * line["sd"] for line in sds[:2]], rel=0.05)
        assert bounds["pi_high"][2] is None
    assert "1 new row" in find(answer["notes"], code="level_unknown")["message"]


def test_a_comparison_tests_the_structure_by_its_likelihood_ratio(api):
    data, model = simulated("three spreads")
    answer = api.call("compare", data, None, BARE, models=[model | {"variance_by": None}, model])
    plain, structured = answer["table"]
    assert structured["f_test"]["df"] == [2]
    assert structured["f_test"]["statistic"] == pytest.approx(
        2 * (structured["log_likelihood"] - plain["log_likelihood"])
    )
    assert "2nd model (y ~ x + arm, with a residual variance for each level of arm)" in answer["summary"]


def test_months_and_rows_that_were_left_out_count_as_steps(api):
    data, _ = simulated("one series")
    data["x"][40:43] = [None] * 3
    data["month"] = pd.date_range("2001-01-01", periods=100, freq="MS").strftime("%Y-%m-%d").tolist()
    orders = [{}, {"order_by": "month"}, {"order_by": None, "rows_in_time_order": True}]
    found = [api.diagnose(data, IN_TIME | order, **BARE)["fit"]["autocorrelation"] for order in orders]
    assert [each["step"] for each in found] == ["1 in 't'", "1 month", "1 row"]
    assert [each["estimate"] for each in found] == pytest.approx([found[0]["estimate"]] * 3)


def test_errors_that_never_return_give_the_slope_of_the_changes(api, rng):
    x = rng.normal(size=60)
    y = x + rng.normal(size=60).cumsum().cumsum()
    report = api.diagnose({"t": np.arange(60), "x": x, "y": y}, IN_TIME)
    assert coefficient(report)["estimate"] == pytest.approx(np.diff(x) @ np.diff(y) / np.sum(np.diff(x) ** 2), rel=1e-3)
    assert find(report["notes"], code="random_walk")


@pytest.mark.parametrize("name", ["one series", "mixed, runs"])
def test_a_rows_measures_are_those_of_giving_it_a_term_of_its_own(api, name):
    data, model = simulated(name)
    studentized = api.diagnose(data, model, plots=[], observations="all")["observations"]["studentized"]
    row = int(np.argmin(np.abs(np.abs(studentized) - 1)))  # So usual a row that the structure hardly moves without it.
    data["own"] = np.eye(len(studentized))[row]
    own = coefficient(api.diagnose(data, model | {"formula": model["formula"] + " + own"}, **BARE), "own")
    assert own["statistic"] == pytest.approx(studentized[row], rel=0.03)


def test_an_sd_of_zero_between_groups_still_has_an_upper_bound(api, rng):
    y = rng.normal(size=(12, 5))
    data = {"y": (y - 0.9 * y.mean(axis=1, keepdims=True)).ravel(), "g": np.repeat(np.arange(12), 5)}
    [effect] = api.diagnose(data, "y ~ 1 + (1 | g)", **BARE)["fit"]["random_effects"]
    assert effect["sd"] == effect["ci_low"] == 0
    assert 0.2 < effect["ci_high"] < 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"variance_by": "arn"}, "'arm'"),
        ({"variance_by": "x"}, "at most 100"),
        ({"variance_by": "lone"}, "too few for a variance"),
        ({"variance_by": "arm", "formula": "flat ~ arm"}, "leaves that level no variance"),
        ({"variance_by": "arm", "formula": "abs(y) ~ x", "family": "gamma"}, "gaussian family"),
        ({"variance_by": "arm", "formula": "y ~ x | unit"}, "absorbed"),
        ({"variance_by": "arm", "weights": "w", "weight_type": "sampling"}, "population"),
        ({"correlation": "ar1"}, "order of the rows"),
        (IN_TIME, "more than once"),
        (IN_TIME | {"formula": "y ~ x + (1 | unit) + (1 | task)"}, "crosses"),
        (IN_TIME | {"weights": "t + 1", "weight_type": "frequency"}, "frequency weights"),
    ],
)
def test_refusals(api, fields, words):
    data, _ = simulated("mixed, three spreads")
    data |= {"lone": ["a"] + ["b"] * 119, "flat": np.where(np.array(data["arm"]) == "a", 1.0, data["y"])}
    assert words in api.refusal(data, {"formula": "y ~ x"} | fields)["detail"]


def test_the_ends_of_a_noisy_level_are_less_often_blamed_as_outliers(monkeypatch):
    unit, age = np.divmod(np.arange(108), 4)
    samples = [
        {"unit": unit, "age": age, "is_boy": unit < 16}
        | {"y": age + 2 * rng.normal(size=27)[unit] + rng.standard_t(6, 108) * np.where(unit < 16, 1.8, 1)}
        for rng in seeded(40)
    ]

    def found():
        reports = (linecheck.diagnose(data, "y ~ age + is_boy + (1 | unit)", plots=[]) for data in samples)
        return sum(report.verdict.primary_issue == "equal_variance" for report in reports)

    with_rule = found()
    monkeypatch.setattr(tie_breaks, "noisy_level_beats_its_outliers", lambda _, resolution: resolution)
    assert with_rule > found()
