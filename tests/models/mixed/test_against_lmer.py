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
