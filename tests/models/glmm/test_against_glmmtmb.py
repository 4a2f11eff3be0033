"""Fits, predictions, effects and comparisons against glmmTMB's, from tests/reference/glmm.R."""

import json

import numpy as np
import pytest

from tests.support import BARE, ROOT, assert_holds, find

REFERENCE = json.loads((ROOT / "tests/reference/glmm.json").read_text())
DATA, NEW, CASES, EFFECTS = (REFERENCE[key] for key in ("data", "new_data", "cases", "effects"))
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
each_family = pytest.mark.parametrize("case", EFFECTS.values(), ids=EFFECTS)


@each_case
def test_the_fit(api, case):
    report = api.diagnose(DATA, case["model"], observations="all")
    fit = report["fit"]
    assert_holds(fit, case["fit"], rel=2e-3)
    assert fit["log_likelihood"] == pytest.approx(case["fit"]["log_likelihood"], abs=1e-5)
    assert sorted(effect["sd"] for effect in fit["random_effects"]) == pytest.approx(case["sds"], abs=2e-4)
    assert_holds(report["observations"]["fitted"], case["fitted"], rel=1e-4)
    assert "caterpillar" in {plot["kind"] for plot in report["plots"]}


@each_case
def test_predictions_for_known_groups(api, case):
    answer = api.call("predict", DATA, case["model"], BARE, new_data=NEW)
    assert answer["predictions"]["estimate"] == pytest.approx(case["predictions"], rel=1e-4)


@each_family
def test_a_new_group_is_predicted_by_the_mean_over_groups(api, case):
    answer = api.call("predict", DATA, case["model"], BARE, new_data={"x": NEW["x"], "g": NEW["g"]})
    mean, high = (answer["predictions"][key][0] for key in ("estimate", "ci_high"))
    assert mean == pytest.approx(case["estimates"][3], rel=1e-4)
    most = 1 if case["model"]["family"] == "binomial" else np.inf
    margin = np.log(high / (1 - high / most)) - np.log(mean / (1 - mean / most))
    assert margin / 1.959964 * mean * (1 - mean / most) == pytest.approx(case["errors"][3], rel=2e-3)
    assert find(answer["notes"], code="new_groups")


@each_family
def test_effects_are_averaged_over_groups_with_the_errors_of_the_variances(api, case):
    answer = api.call("effects", DATA, case["model"], BARE)
    found = [*answer["effects"][:2], find(answer["means"], variable="g", level="a")]
    assert [each["estimate"] for each in found] == pytest.approx(case["estimates"][:3], rel=2e-4)
    assert [each["std_error"] for each in found] == pytest.approx(case["errors"][:3], rel=2e-3)
    assert "averaged over" in find(answer["notes"], code="averaged_over_groups")["message"]


def test_effects_for_a_typical_group_are_those_of_the_fixed_part(api):
    model = CASES["nested"]["model"] | {"formula": "count ~ g + (1 | site)"}
    intercept = api.diagnose(DATA, model, **BARE)["fit"]["coefficients"][0]["estimate"]
    answer = api.call("effects", DATA, model, BARE, groups="typical")
    assert answer["means"][0]["estimate"] == pytest.approx(np.exp(intercept))
    assert find(answer["notes"], code="typical_group")


def test_an_interaction_and_a_held_value_agree_with_the_slopes_by_level(api):
    model = {"formula": "yes ~ x * g + (x | site)", "family": "binomial"}
    slope = api.call("effects", DATA, model, BARE, variables=["x"], at={"g": ["a"]})["effects"][0]
    relabelled = api.call("effects", DATA, model, BARE, variables=["g"], at={"x": [0.499, 0.501]})["means"]
    at_half = api.call("effects", DATA, model, BARE, variables=["x"], at={"g": ["a"], "x": [0.5]})["effects"][0]
    low, high = (mean["estimate"] for mean in relabelled if mean["level"] == "a")
    assert at_half["estimate"] == pytest.approx((high - low) / 0.002, rel=1e-4)
    assert 0 < slope["estimate"] < 0.25
    coefficient = find(api.diagnose(DATA, model, **BARE)["fit"]["coefficients"], term="x:gb")
    added = api.call("effects", DATA, model, BARE, variables=["x:g"])["effects"][0]
    assert added["estimate"] / added["std_error"] == pytest.approx(coefficient["statistic"], rel=0.1)


def test_the_likelihood_ratio_and_the_interval_of_an_sd(api):
    formulas = "wide ~ x + (1 | site)", "wide ~ x + g + (x | site)"
    models = [{"formula": formula, "family": "negative_binomial"} for formula in formulas]
    answer = api.call("compare", DATA, None, BARE, models=models)
    assert_holds(answer["table"][1]["f_test"], REFERENCE["likelihood_ratio"], rel=1e-5)
    line = api.diagnose(DATA, models[0], **BARE)["fit"]["random_effects"][0]
    assert [line["ci_low"], line["ci_high"]] == pytest.approx(REFERENCE["sd_interval"], rel=1e-3)
