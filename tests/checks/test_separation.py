import numpy as np
import pytest

from tests.support import BARE, coefficient, find

LOGISTIC = {"formula": "y ~ x + arm", "family": "binomial"}


@pytest.fixture
def trial(rng):
    """No row of the arm 'a', which is the reference level, has the event."""
    x, arm = rng.normal(size=150), np.array(["a", "b", "c"])[np.arange(150) % 3]
    return {"x": x, "arm": arm, "y": (x > rng.logistic(size=150)) & (arm != "a")}


def test_a_level_without_events_is_named_and_gets_no_estimate(api, trial):
    report = api.diagnose(trial, LOGISTIC)
    check = report["checks"]["separation"]
    assert (report["verdict"]["primary_issue"], check["status"], check["row_count"]) == ("separation", "fail", 50)
    assert "always 0 where arm is 'a'" in check["summary"]
    for term in ("(Intercept)", "armb", "armc"):
        lost = coefficient(report, term)
        assert (lost["separated"], lost["estimate"], lost["ci_low"], lost["recommended"]["ci_low"]) == (
            True,
            *[None] * 3,
        )
    arm = find(report["fit"]["terms"], term="arm")
    assert (arm["p_value"] < 1e-6, arm["recommended"]["p_value"]) == (True, None)


def test_the_other_coefficients_are_those_of_the_other_rows(api, trial):
    whole = coefficient(api.diagnose(trial, LOGISTIC, **BARE))
    rest = coefficient(api.diagnose(trial, LOGISTIC | {"where": {"arm": ["b", "c"]}}, **BARE))
    assert (whole["estimate"], whole["std_error"]) == pytest.approx((rest["estimate"], rest["std_error"]), 1e-6)


def test_firths_fit_is_the_remedy_and_is_not_overconfident_in_clusters(api, trial):
    remedy = api.call("remedies", trial, LOGISTIC)["remedies"][0]
    assert (remedy["model"]["estimator"], remedy["verdict"]["status"]) == ("firth", "pass")
    clustered = api.diagnose(trial | {"site": np.arange(150) // 5}, remedy["model"] | {"cluster_by": "site"}, **BARE)
    arm = coefficient(clustered, "armb")
    assert arm["recommended"]["std_error"] >= arm["std_error"] > 1


def test_a_separated_prediction_has_no_interval(api, trial):
    answer = api.call("predict", trial, LOGISTIC, new_data={"x": [0, 0], "arm": ["a", "b"]})
    assert answer["predictions"]["estimate"][0] == pytest.approx(0, abs=1e-6)
    assert [bound is None for bound in answer["predictions"]["ci_high"]] == [True, False]


def test_an_effect_of_a_separated_level_has_no_interval(api, trial):
    effects = api.call("effects", trial, LOGISTIC, BARE)
    assert find(effects["means"], level="a")["ci_high"] is None
    assert find(effects["effects"], variable="x")["ci_low"] > 0


@pytest.mark.parametrize(
    ("data", "model", "words"),
    [
        (
            {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]},
            {},
            "0 where x is at most 3, and always 1 where x is at least 4",
        ),
        ({"x": ["a", "b"], "y": [0, 4], "n": [9, 5]}, {"formula": "cbind(y, n) ~ x"}, "always 0 where x is 'a'"),
        ({"x": [0, 0, 0, 0, 1, 1, 1, 1], "y": [2, 0, 3, 1, 0, 0, 0, 0]}, {"family": "poisson"}, "x is at least 1"),
    ],
)
def test_separation_fails_however_few_the_rows(api, data, model, words):
    verdict = api.diagnose(data, {"formula": "y ~ x", "family": "binomial"} | model)["verdict"]
    assert (verdict["status"], verdict["primary_issue"]) == ("fail", "separation")
    assert words in verdict["summary"]


def test_predictors_that_separate_only_together_are_all_named(api, rng):
    x, z = rng.normal(size=(2, 80))
    report = api.diagnose({"x": x, "z": z, "y": x + z > 0}, {"formula": "y ~ x + z", "family": "binomial"})
    assert "x and z predict y perfectly in every row" in report["verdict"]["summary"]


@pytest.mark.parametrize(("events", "status"), [(7, "fail"), (16, "warn"), (45, "pass"), (384, "warn")])
def test_scarce_events_are_set_against_the_slopes(api, rng, events, status):
    data = dict(zip("abcd", rng.normal(size=(4, 400)), strict=True)) | {"y": rng.permutation(400) < events}
    assert api.diagnose(data, {"formula": "y ~ .", "family": "binomial"})["checks"]["separation"]["status"] == status
