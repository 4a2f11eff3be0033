"""A purpose and the caller's thresholds decide `ok`, and the report says so."""

import numpy as np
import pytest

from linecheck.verdicts.thresholds import DEFAULTS
from tests.samples import example
from tests.support import LINE, find, statuses


@pytest.mark.parametrize(
    ("name", "explains", "predicts"), [("sound", True, True), ("funnel", True, False), ("curved", False, False)]
)
def test_ok_follows_the_purpose_and_no_status_does(api, name, explains, predicts):
    plain = example(api, name)
    for purpose, ok in (("explain", explains), ("predict", predicts)):
        report = example(api, name, purpose=purpose)
        assert report["verdict"]["ok"] is ok
        assert report["verdict"]["summary"].startswith("The model can be used" if ok else "The model should not")
        assert (report["verdict"]["status"], statuses(report)) == (plain["verdict"]["status"], statuses(plain))


def test_no_purpose_passes_a_model_that_cannot_be_assessed(api):
    assert api.diagnose({"x": LINE["x"], "y": LINE["x"]}, purpose="explain")["verdict"]["ok"] is False


@pytest.mark.parametrize(
    ("name", "check"),
    [("curved", "linearity"), ("funnel", "equal_variance"), ("skewed", "normality"), ("clustered", "independence")],
)
def test_thresholds_out_of_reach_end_an_alarm(api, name, check):
    assert statuses(example(api, name))[check] == "fail"
    lax = {measure: {"warn_at": 1e6, "fail_at": None} for measure in DEFAULTS}
    assert statuses(example(api, name, thresholds=lax))[check] == "pass"


def test_a_lower_threshold_raises_an_alarm_and_the_report_says_so(api):
    data = LINE | {"y": [None, *LINE["y"][1:]]}
    report = api.diagnose(data, thresholds={"share_of_rows_missing": {"warn_at": 0.05}})
    assert statuses(api.diagnose(data))["data_quality"] == "pass" and report["verdict"]["status"] == "warn"
    effect = report["checks"]["data_quality"]["effect"]
    assert (effect["warn_at"], effect["fail_at"]) == (0.05, 0.5)
    assert report["verdict"]["summary"].endswith("changed on request (share_of_rows_missing).")
    assert "by default it warns at 0.25" in find(report["notes"], code="thresholds_changed")["message"]


def test_the_focus_has_a_threshold_too(api, rng):
    z = rng.uniform(-2, 2, 200)
    x = z**2 + rng.normal(size=200)
    data = {"x": x, "z": z, "y": 3 * x + np.square(z) + rng.normal(size=200)}
    for sizes, status in (({}, "fail"), ({"fail_at": None}, "warn"), ({"warn_at": 50, "fail_at": 60}, "pass")):
        report = api.diagnose(data, "y ~ x + z", focus="x", thresholds={"effect_shift": sizes})
        assert report["focus"]["status"] == status


@pytest.mark.parametrize(
    ("thresholds", "words"),
    [
        ({"sd_ration": {"warn_at": 2}}, "Did you mean 'sd_ratio'?"),
        ({"equal_variance": {"warn_at": 2}}, "That check measures 'sd_ratio'"),
        ({"sd_ratio": {"warn_at": 3}}, "Give both warn_at and fail_at"),
        ({"sd_ratio": {"warn": 2}}, "Did you mean 'warn_at'?"),
        ({"sd_ratio": {"warn_at": 0}}, "greater than 0"),
        ({"sd_ratio": 2}, "should be an object"),
    ],
)
def test_bad_thresholds_name_the_way_out(api, thresholds, words):
    assert words in api.refusal(LINE, thresholds=thresholds)["detail"]
