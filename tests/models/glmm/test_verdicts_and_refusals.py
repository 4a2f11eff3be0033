"""Verdicts and remedies on simulated groups whose faults are known, and the fits that are refused."""

import numpy as np
import pytest

from benchmarks.glmm_scenarios import SCENARIOS
from tests.support import BARE, find

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}
SOUND = [
    "yes or no, in threes",
    "yes or no, rare",
    "yes or no, far apart",
    "yes or no, tasks",
    "trials, in pairs",
    "counts, in pairs",
    "counts, small",
]
FAULTY = [name for name, scenario in BY_NAME.items() if scenario.faults and name != "persistence"]


def request(name, trial=0):
    body = BY_NAME[name].request(7, trial)
    return body["data"], body["model"]


def issues(api, name, trials):
    return [api.diagnose(*request(name, trial), **BARE)["verdict"]["primary_issue"] for trial in range(trials)]


@pytest.mark.parametrize("name", SOUND)
def test_small_groups_that_are_sound_pass(api, name):
    assert issues(api, name, 4).count(None) >= 3


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_named(api, name):
    assert issues(api, name, 3).count(BY_NAME[name].faults[0]) >= 2


@pytest.mark.parametrize(
    ("name", "given", "field", "wanted"),
    [
        ("overdispersed counts", {}, "family", "negative_binomial"),
        ("overdispersed trials", {}, "formula", "(1 | row_number())"),
        ("overdispersed trials", {"rows_in_time_order": True}, "formula", "(1 | unit:row_number())"),
        ("missing slope, counts", {}, "formula", "(x | unit)"),
        ("yes or no", {"formula": "y ~ x", "cluster_by": "unit"}, "formula", "(1 | unit)"),
        ("yes or no", {"family": "gaussian"}, "family", "binomial"),
    ],
)
def test_the_first_remedy_is_the_textbook_s(api, name, given, field, wanted):
    data, model = request(name)
    assert wanted in api.call("remedies", data, model | given, BARE)["remedies"][0]["model"][field]


@pytest.mark.parametrize("name", ["counts, in pairs", "negative binomial, in threes"])
def test_prediction_intervals_hold_the_rows_of_new_groups(api, name):
    is_held = []
    for trial in range(3):
        (data, model), (new, _) = request(name, trial), request(name, trial + 3)
        bounds = api.call("predict", data, model, BARE, new_data={"x": new["x"]})["recommended"]
        is_held += [
            low <= y <= high for low, y, high in zip(bounds["pi_low"], new["y"], bounds["pi_high"], strict=True)
        ]
    assert 0.93 < np.mean(is_held) < 0.99


def test_counts_that_vary_by_chance_alone_give_the_poisson_fit(api):
    data = {"unit": np.repeat(np.arange(12), 5), "x": np.tile(np.arange(5), 12), "y": np.tile([2, 3, 5, 4, 7], 12)}
    report = api.diagnose(data, {"formula": "y ~ x + (1 | unit)", "family": "negative_binomial"})
    plain = api.diagnose(data, {"formula": "y ~ x", "family": "poisson"})["fit"]
    assert (report["fit"]["theta"], report["fit"]["random_effects"][0]["sd"]) == (None, 0)
    assert report["fit"]["log_likelihood"] == pytest.approx(plain["log_likelihood"])
    assert find(report["notes"], code="singular_fit")


def test_recommended_intervals_allow_for_a_rough_approximation(api):
    """`glmer` with nAGQ = 25 gives x the coefficient 0.9134."""
    report = api.diagnose(*request("yes or no, in many pairs"), **BARE)
    slope = report["fit"]["coefficients"][1]
    shift = (slope["recommended"]["std_error"] ** 2 - slope["std_error"] ** 2) ** 0.5
    assert slope["estimate"] + shift == pytest.approx(0.9134, abs=0.02)
    assert "x would be nearer" in find(report["notes"], code="rough_approximation")["message"]


def test_counts_in_the_billions(api):
    rng = np.random.default_rng(3)
    unit, x = np.repeat(np.arange(30), 6), rng.normal(size=180)
    data = {"unit": unit, "x": x, "y": rng.poisson(np.exp(20 + 0.3 * x + rng.normal(size=30)[unit]))}
    fit = api.diagnose(data, {"formula": "y ~ x + (1 | unit)", "family": "poisson"}, **BARE)["fit"]
    assert fit["coefficients"][1]["estimate"] == pytest.approx(0.3, abs=1e-4)
    assert fit["random_effects"][0]["sd"] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"family": "quasipoisson"}, "Use the negative binomial family"),
        ({"link": "log"}, "Use logit, probit or cloglog"),
        ({"estimator": "firth"}, "Firth's fit cannot have random terms"),
        ({"formula": "I(unit < 20) ~ x + (1 | unit)"}, "the same throughout each"),
        ({"formula": "I(y * (t > 0)) ~ x + I(t > 0) + (1 | unit)"}, "no finite estimate of"),
        ({"formula": "y ~ x + factor(site) + (1 | site)"}, "not both"),
        ({"formula": "y ~ x + (1 | row_number())"}, "has one row"),
        ({"formula": "I(trials + 0) ~ factor(unit):factor(t) + (1 | site)", "family": "poisson"}, "needs more rows"),
        ({"weights": "trials", "weight_type": "sampling"}, "sampling weight for the groups"),
    ],
)
def test_refusals_give_the_way_out(api, model, words):
    data, given = request("yes or no")
    assert words in api.refusal(data, given | model)["detail"]
