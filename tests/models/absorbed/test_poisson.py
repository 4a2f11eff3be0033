"""Poisson regression with absorbed levels, against R's glm with dummies."""

import numpy as np
import pytest

from tests.models.absorbed.test_least_squares import NEW, PANEL, REFERENCE
from tests.support import BARE, assert_holds, find

MODEL = {"formula": "visits ~ x + g + offset(log(z)) | firm + year", "family": "poisson"}
FIRM, VISITS = np.array(PANEL["firm"]), np.array(PANEL["visits"])


@pytest.mark.parametrize("case", REFERENCE["poisson"], ids=lambda case: "+".join(case["absorb"]))
def test_the_fit_equals_glm_with_dummies(api, case):
    model = {"formula": "visits ~ x + g + offset(log(z))", "absorb": case["absorb"], "family": "poisson"}
    report = api.diagnose(PANEL, model, plots="all", tests="all", observations="all")
    fit = report["fit"]
    assert [c["estimate"] for c in fit["coefficients"]] == pytest.approx(case["estimates"])
    assert [c["std_error"] for c in fit["coefficients"]] == pytest.approx(case["classical"])
    assert_holds(fit, {"df_residual": case["df"], "deviance": case["deviance"], "aic": case["aic"]})
    assert report["observations"]["fitted"] == pytest.approx(case["fitted"])
    assert api.call("predict", PANEL, model, new_data=NEW)["predictions"]["estimate"] == pytest.approx(
        case["predicted"]
    )


@pytest.mark.parametrize("family", ["poisson", "quasipoisson"])
def test_term_tests_errors_and_intervals_equal_those_with_dummies(api, family):
    absorbed = MODEL | {"family": family, "cluster_by": "firm"}
    plain = absorbed | {"formula": "visits ~ x + g + offset(log(z)) + factor(firm) + factor(year)"}
    found, expected = (api.diagnose(PANEL, model, **BARE)["fit"] for model in (absorbed, plain))
    assert_holds(found, {"coefficients": expected["coefficients"][1:4], "null_deviance": expected["null_deviance"]})
    assert [term["p_value"] for term in found["terms"]] == pytest.approx([t["p_value"] for t in expected["terms"][:2]])
    found, expected = (api.call("predict", PANEL, model, new_data=NEW)["predictions"] for model in (absorbed, plain))
    assert_holds(found, {key: expected[key] for key in ("ci_low", "ci_high")})


def test_levels_that_hold_only_zeros_are_left_out_and_change_nothing(api):
    report = api.diagnose(PANEL | {"visits": VISITS * (FIRM > 2)}, MODEL, **BARE)
    assert find(report["data"]["dropped"], reason="only_zeros")["count"] == np.count_nonzero(FIRM <= 2)
    without = api.diagnose(PANEL, MODEL | {"subset": "firm > 2"}, **BARE)
    assert_holds(report["fit"], {"coefficients": without["fit"]["coefficients"]})


def test_zeros_that_two_columns_fit_together_are_left_out(api):
    """Firm 99 and the year 1999 meet only each other, but for one zero that nothing holds up."""
    extra = {"firm": [99, 99], "year": [1999, 2003], "visits": [4, 0], "x": [0.5, 0.1], "z": [1, 1], "g": ["ash"] * 2}
    report = api.diagnose({name: PANEL[name] + values for name, values in extra.items()}, MODEL, **BARE)
    assert find(report["data"]["dropped"], reason="only_zeros")["rows"] == [len(FIRM) + 1]


def test_a_predictor_that_marks_only_zeros_is_refused_by_name(api):
    closed = np.arange(len(FIRM)) % 17 == 0
    data = PANEL | {"closed": 1 * closed, "visits": VISITS * ~closed}
    detail = api.refusal(data, MODEL | {"formula": "visits ~ x + closed | firm"})["detail"]
    assert "no finite estimate" in detail
    assert "'closed'" in detail


@pytest.mark.parametrize("fields", [{"family": "negative_binomial"}, {"family": "gamma"}, {"link": "sqrt"}])
def test_other_families_and_links_are_refused(api, fields):
    assert "factor(column)" in api.refusal(PANEL | {"visits": VISITS + 1}, MODEL | fields)["detail"]
