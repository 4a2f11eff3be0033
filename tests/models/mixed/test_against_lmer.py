"""Fits, group effects and predictions against lmerTest's, from tests/reference/mixed.R."""

import json

import numpy as np
import pytest

from tests.support import BARE, ROOT, assert_holds, find

REFERENCE = json.loads((ROOT / "tests/reference/mixed.json").read_text())
DATA, CASES = REFERENCE["data"], REFERENCE["cases"]
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@each_case
def test_the_fit(api, case):
    report = api.diagnose(DATA, case["model"], plots=["caterpillar"], observations="all")
    expected = case["fit"] | {"terms": [t for t in case["fit"]["terms"] if not _is_tested_at_zero(t, case)]}
    assert_holds(report["fit"], expected, rel=2e-3)
    assert report["fit"]["log_likelihood"] == pytest.approx(case["fit"]["log_likelihood"], abs=1e-5)
    assert_holds(report["observations"]["fitted"], case["fitted"], rel=1e-5)
    effects = report["fit"]["random_effects"]
    for line in case["sds"]:
        found = find(effects, group=line["group"].removesuffix(".1"), term=line["term"])
        assert found["sd"] == pytest.approx(line["sd"], rel=1e-3, abs=1e-6)
    correlations = [pair["correlation"] for effect in effects for pair in effect["correlations"]]
    assert sorted(correlations) == pytest.approx(sorted(case["correlations"]), abs=1e-3)


def _is_tested_at_zero(term, case):
    """lmerTest tests g in x * g where x is 0, and linecheck after x alone."""
    return term["term"] == "g" and "x * g" in case["model"]["formula"]


@pytest.mark.parametrize("name", ["slopes", "weighted", "nested", "crossed"])
def test_the_caterpillar_holds_the_conditional_modes_and_sds(api, name):
    plots = api.diagnose(DATA, CASES[name]["model"], plots=["caterpillar"])["plots"]
    layers, expected = find(plots, variable="site", level="(Intercept)")["layers"], CASES[name]["site_intercepts"]
    points, lines = find(layers, name="groups"), find(layers, name="intervals")
    order = np.argsort(points["label"])
    assert np.array(points["x"])[order] == pytest.approx(expected["mode"], abs=1e-3)
    assert (np.subtract(lines["x_end"], lines["x"]) / 2 / 1.959964)[order] == pytest.approx(expected["sd"], rel=1e-3)


@each_case
def test_predictions_for_known_and_new_groups(api, case):
    answer = api.call("predict", DATA, case["model"], new_data=REFERENCE["new_data"])
    assert answer["predictions"]["estimate"] == pytest.approx(case["predictions"], abs=1e-3)
    assert "new_groups" in [note["code"] for note in answer["notes"]]


def test_models_with_different_fixed_parts_are_compared_by_maximum_likelihood(api):
    cases = [CASES[name] for name in ("intercepts", "slopes", "crossed")]
    answer = api.call("compare", DATA, None, BARE, models=[case["model"] for case in cases])
    found = [line["log_likelihood"] for line in answer["table"]]
    assert found == pytest.approx([case["ml_log_likelihood"] for case in cases], abs=1e-4)
    assert "refitted_by_maximum_likelihood" in [note["code"] for note in answer["notes"]]


def test_nested_models_get_a_likelihood_ratio_test_and_others_none(api):
    formulas = ["y ~ x", "y ~ x + (1 | site)", "y ~ x + z + (1 | rater)", "y ~ x * g + z + (x | site)"]
    table = api.call("compare", DATA, None, BARE, models=[{"formula": formula} for formula in formulas])["table"]
    assert [line["f_test"] and line["f_test"]["against"] for line in table] == [None, 0, 0, 1]
    assert_holds(table[3]["f_test"], REFERENCE["likelihood_ratio"], rel=1e-3)


def test_means_and_contrasts_equal_emmeans(api):
    answer = api.call("effects", DATA, CASES["nested"]["model"], variables=["g"], pairs="all")
    for found, expected in (answer["means"], "means"), (answer["effects"], "contrasts"):
        for field, values in REFERENCE["effects"][expected].items():
            assert [line[field] for line in found] == pytest.approx(values, rel=1e-3), field


def test_group_means_in_a_formula(api):
    formula = "y ~ x + ave(x, site) + (1 | site)"
    estimates = [c["estimate"] for c in api.diagnose(DATA, formula, **BARE)["fit"]["coefficients"]]
    assert estimates == pytest.approx(REFERENCE["with_group_means"], rel=1e-4)
    # The effect of x is that within a site, and a known site keeps its fitted mean.
    (effect,) = api.call("effects", DATA, formula)["effects"]
    assert (effect["variable"], effect["estimate"]) == ("x", pytest.approx(estimates[1]))
    low, high = (api.call("predict", DATA, formula, new_data={"x": [x], "site": ["s1"]}) for x in (2, 3))
    assert high["predictions"]["estimate"][0] - low["predictions"]["estimate"][0] == pytest.approx(estimates[1])
