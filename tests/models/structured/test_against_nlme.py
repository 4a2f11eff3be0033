"""Fits against nlme's `gls` and `lme`, from tests/reference/structured.R."""

import json

import pytest

from tests.support import BARE, ROOT, assert_holds

REFERENCE = json.loads((ROOT / "tests/reference/structured.json").read_text())
DATA, CASES = REFERENCE["data"], REFERENCE["cases"]
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@each_case
def test_the_fit(api, case):
    report = api.diagnose(DATA, case["model"], plots="all", observations="all", tests="all")
    fit, expected = report["fit"], case["fit"]
    if case["model"].get("order_by") == "hour":
        # nlme's correlation is for one unit of time, and linecheck's for the usual step.
        step = float(fit["autocorrelation"]["step"].split()[0])
        expected = expected | {"autocorrelation": {"estimate": expected["autocorrelation"]["estimate"] ** step}}
    assert_holds(fit, expected, rel=2e-3)
    assert fit["log_likelihood"] == pytest.approx(expected["log_likelihood"], abs=1e-5)
    assert_holds(report["observations"]["fitted"], case["fitted"], rel=1e-4)


@pytest.mark.parametrize("name", ["mixed_plain", "mixed_variances", "mixed_both"])
def test_the_intervals_of_the_sds_between_groups(api, name):
    effects = api.diagnose(DATA, CASES[name]["model"], **BARE)["fit"]["random_effects"]
    found = sorted(effect[key] for effect in effects for key in ("ci_low", "sd", "ci_high"))
    assert found == pytest.approx(CASES[name]["sd_intervals"], rel=0.01)


@each_case
def test_a_comparison_refits_by_maximum_likelihood(api, case):
    line = api.call("compare", DATA, None, BARE, models=[case["model"]])["table"][0]
    assert line["log_likelihood"] == pytest.approx(case["ml_log_likelihood"], abs=1e-4)
