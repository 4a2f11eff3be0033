"""Absorbed levels and two-way clusters, against R's lm with dummies and against our own."""

import json

import numpy as np
import pytest

from tests.support import BARE, ROOT, assert_holds, find

REFERENCE = json.loads((ROOT / "tests/reference/panels.json").read_text())
PANEL, NEW = REFERENCE["panel"], REFERENCE["new"]
each_case = pytest.mark.parametrize("case", REFERENCE["least_squares"], ids=lambda case: "+".join(case["absorb"]))


def model_of(case, **fields):
    return {
        "formula": "y ~ x + z + g",
        "absorb": case["absorb"],
        "weights": "w" if case["is_weighted"] else None,
    } | fields


def with_dummies(case, **fields):
    dummies = "".join(f" + factor({name})" for name in case["absorb"])
    return model_of(case, **fields) | {"formula": "y ~ x + z + g" + dummies, "absorb": None}


def recommended(report, key="std_error"):
    return [c["recommended"][key] for c in report["fit"]["coefficients"] if c["term"] in ("x", "z", "gelm", "goak")]


@each_case
def test_the_fit_equals_lm_with_dummies(api, case):
    report = api.diagnose(PANEL, model_of(case), plots="all", tests="all", observations="all")
    fit = report["fit"]
    assert [c["term"] for c in fit["coefficients"]] == ["x", "z", "gelm", "goak"]
    assert [c["estimate"] for c in fit["coefficients"]] == pytest.approx(case["estimates"])
    assert [c["std_error"] for c in fit["coefficients"]] == pytest.approx(case["classical"])
    assert fit["df_residual"] == case["df"]
    assert_holds(fit, {key: case[key] for key in ("sigma", "r_squared", "adj_r_squared", "within_r_squared", "aic")})
    assert_holds(report["observations"], {"fitted": case["fitted"], "leverage": case["leverage"]})
    assert find(fit["absorbed"], name="firm") == {"name": "firm", "levels": 24, "singletons": 2}
    assert "2 levels of 'firm'" in find(report["notes"], code="singletons")["message"]
    assert report["checks"]["influence"]["rows"] == []


@each_case
def test_hc1_and_cr1_equal_sandwich(api, case):
    for key, clusters in (("hc1", None), ("cr1", "firm"), ("cr1_two_way", ["firm", "year"])):
        report = api.diagnose(PANEL, model_of(case, standard_errors=key[:3], cluster_by=clusters), **BARE)
        assert recommended(report) == pytest.approx(case[key])


@each_case
@pytest.mark.parametrize(
    ("method", "clusters"), [("hc2_bm", None), ("cr2", "firm"), ("cr2", "boss"), ("cr2", ["firm", "year"])]
)
def test_small_sample_errors_equal_those_with_dummies(api, case, method, clusters):
    fields = {"standard_errors": method, "cluster_by": clusters}
    absorbed, plain = (api.diagnose(PANEL, model(case, **fields), **BARE) for model in (model_of, with_dummies))
    assert recommended(absorbed) == pytest.approx(recommended(plain))
    assert recommended(absorbed, "df") == pytest.approx(recommended(plain, "df"))


@each_case
def test_textbook_tests_equal_those_with_dummies(api, case):
    fields = {"cluster_by": "boss", "order_by": "year"}
    absorbed, plain = (api.diagnose(PANEL, model(case, **fields), plots=[]) for model in (model_of, with_dummies))
    for check, name in (("linearity", "reset"), ("equal_variance", "breusch_pagan"), ("independence", "durbin_watson")):
        found, expected = (find(report["checks"][check]["tests"], name=name) for report in (absorbed, plain))
        assert found["p_value"] == pytest.approx(expected["p_value"])


@each_case
def test_predictions_equal_lm(api, case):
    found = api.call("predict", PANEL, model_of(case), new_data=NEW)["predictions"]
    for kind, keys in (
        ("confidence", ("estimate", "ci_low", "ci_high")),
        ("prediction", ("estimate", "pi_low", "pi_high")),
    ):
        assert np.transpose([found[key] for key in keys]) == pytest.approx(np.array(case[kind]))


def test_a_new_level_cannot_be_predicted(api):
    problem = api.call("predict", PANEL, "y ~ x | firm", new_data={"x": [0], "firm": [99]}, status=422)
    assert "'firm' is '99'" in problem["detail"]


def test_levels_that_no_rows_link_cannot_be_combined(api):
    data = PANEL | {"hall": [boss + 10 * (firm > 12) for boss, firm in zip(PANEL["boss"], PANEL["firm"], strict=True)]}
    new = {"x": [0, 0], "firm": [1, 1], "hall": [2, 12]}
    assert "index 1" in api.call("predict", data, "y ~ x | firm + hall", new_data=new, status=422)["detail"]


def test_the_bar_means_the_same_and_implies_the_clusters_and_the_order(api):
    declared = {"formula": "y ~ x", "absorb": ["year", "firm"], "cluster_by": "firm", "order_by": "year"}
    found, expected = (api.diagnose(PANEL, model, **BARE) for model in ("y ~ x - 1 | year + firm", declared))
    assert found["fit"] == expected["fit"]
    assert found["checks"] == expected["checks"]
    assert "'firm' was taken as the cluster" in find(found["notes"], code="panel_implied")["message"]
    assert "panel_implied" not in [note["code"] for note in expected["notes"]]


def test_combined_columns_are_absorbed_as_one(api):
    cells = PANEL | {"cell": [f"{g} {year}" for g, year in zip(PANEL["g"], PANEL["year"], strict=True)]}
    found, expected = (api.diagnose(cells, f"y ~ x | firm + {cell}", **BARE)["fit"] for cell in ("g^year", "cell"))
    assert_holds(found, {"coefficients": expected["coefficients"], "df_residual": expected["df_residual"]})


def test_a_predictor_that_does_not_vary_within_the_levels_is_named(api):
    firm, year = np.array(PANEL["firm"]), np.array(PANEL["year"])
    data = PANEL | {"size": 1e6 + np.sqrt(firm), "age": year - 1900 - firm / 7}
    report = api.diagnose(data, "y ~ size + x + age | firm + year", **BARE)
    assert [c["aliased"] for c in report["fit"]["coefficients"]] == [True, False, True]
    summary = report["checks"]["data_quality"]["summary"]
    assert "size: it does not vary within firm" in summary
    assert "age: it changes only with firm and year" in summary
    assert "must vary within" in api.refusal(data, "y ~ size | firm")["detail"]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y ~ 1 | firm", "needs a predictor"),
        ("firm ~ x | firm", "does not vary within"),
        ("y ~ x | z", "none of the"),
        ({"formula": "y ~ x", "absorb": ["frim"]}, "firm"),
        ({"formula": "y ~ x", "standard_errors": "cr1"}, "See cluster_by"),
        ({"formula": "y ~ x", "cluster_by": ["firm", "year"], "standard_errors": "survey"}, "one cluster column"),
    ],
)
def test_what_cannot_be_fitted_is_refused(api, model, words):
    assert words in api.refusal(PANEL | {"z": list(range(len(PANEL["z"])))}, model)["detail"]


def test_a_category_of_too_many_levels_is_pointed_to_absorb(api):
    rng = np.random.default_rng(0)
    data = {"id": [f"p{i // 2}" for i in range(1400)], "x": rng.normal(size=1400), "y": rng.normal(size=1400)}
    assert "absorb" in api.refusal(data, "y ~ x + id")["detail"]
    assert api.diagnose(data, {"formula": "y ~ .", "absorb": ["id"]}, **BARE)["fit"]["df_residual"] == 699


def test_a_second_way_never_shrinks_an_error_and_a_nested_one_changes_nothing(api):
    data = PANEL | {"sector": [firm // 4 for firm in PANEL["firm"]]}

    def errors(clusters):
        return np.array(recommended(api.diagnose(data, {"formula": "y ~ x + z + g", "cluster_by": clusters}, **BARE)))

    assert (errors(["firm", "year"]) >= np.maximum(errors("firm"), errors("year")) - 1e-12).all()
    assert errors(["firm", "sector"]) == pytest.approx(errors("sector"))
