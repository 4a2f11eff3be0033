"""Effects, comparisons, groups, lineups and remedies of models with absorbed levels."""

import numpy as np
import pytest

from tests.models.absorbed.test_least_squares import PANEL
from tests.support import BARE, assert_holds, find

FIRM = np.array(PANEL["firm"])
DATA = PANEL | {"amount": np.exp(np.array(PANEL["y"]) / 4), "half": np.where(FIRM % 2, "odd", "even")}


@pytest.mark.parametrize(
    ("model", "by", "error"),
    [
        ({"formula": "y ~ x * g + I(z^2)"}, None, 1e-6),
        ({"formula": "y ~ x + g", "weights": "w"}, "half", 1e-6),
        ({"formula": "log(amount) ~ x + g"}, None, 0.02),
        ({"formula": "visits ~ x + g", "family": "poisson"}, None, 0.02),
    ],
)
def test_effects_and_means_equal_those_with_dummies(api, model, by, error):
    plain = model | {"formula": model["formula"] + " + factor(firm) + factor(year)"}
    found, expected = (
        api.call("effects", DATA, each, {"plots": []}, variables=["x", "g"], by=by)
        for each in (model | {"absorb": ["firm", "year"]}, plain)
    )
    for part in ("effects", "means"):
        assert [row["estimate"] for row in found[part]] == pytest.approx([row["estimate"] for row in expected[part]])
        assert [r["std_error"] for r in found[part]] == pytest.approx(
            [r["std_error"] for r in expected[part]], rel=error
        )
        assert all(row["recommended"]["ci_low"] < row["estimate"] for row in found[part])


def test_the_focus_is_the_coefficient_of_a_straight_model(api):
    report = api.diagnose(DATA, "y ~ x + z + g | firm + year", focus="x", **BARE)
    slope = find(report["fit"]["coefficients"], term="x")
    assert report["focus"]["status"] == "pass"
    assert_holds(report["focus"]["effects"][0]["recommended"], {"ci_low": slope["recommended"]["ci_low"]})


def test_nested_models_get_the_f_test_that_dummies_give(api):
    def tests(*formulas):
        table = api.call("compare", DATA, None, BARE, models=[{"formula": formula} for formula in formulas])["table"]
        assert all(line["cross_validated_error"] > 0 for line in table)
        return [line["f_test"] and line["f_test"] | {"recommended": None} for line in table]

    found = tests("y ~ x", "y ~ x | firm", "y ~ x + z | firm + year")
    assert_holds(found[1:], tests("y ~ x", "y ~ x + factor(firm)", "y ~ x + z + factor(firm) + factor(year)")[1:])
    assert tests("y ~ x | year", "y ~ x | firm") == [None, None]


def test_groups_of_whole_units_agree_as_often_as_they_should(api, rng):
    unit = np.arange(1200) // 2
    x = rng.normal(size=1200)
    data = {"unit": unit, "region": unit // 15, "x": x, "y": x + rng.normal(size=600)[unit] + rng.normal(size=1200)}
    answer = api.call("coverage", data, "y ~ x | unit", {"plots": []}, by="region")
    assert (answer["status"], answer["random_coverage"]) == ("pass", pytest.approx(0.94, abs=0.02))
    data["y"] += x * (data["region"] % 2) * 2
    assert api.call("coverage", data, "y ~ x | unit", {"plots": []}, by="region")["status"] == "fail"


def test_decoys_have_their_levels_taken_out_too(api):
    answer = api.call("lineup", DATA, "y ~ x | firm")
    totals = [sum(find(panel["layers"], mark="points")["y"]) for panel in answer["panels"]]
    assert totals == pytest.approx([0] * len(totals), abs=1e-6)


def test_a_remedy_keeps_the_levels_absorbed(api, rng):
    unit, x = np.arange(300) // 6, rng.normal(size=300)
    data = {"unit": unit, "x": x, "y": x + x**2 + 3 * rng.normal(size=50)[unit] + rng.normal(size=300)}
    best = api.call("remedies", data, {"formula": "y ~ x", "absorb": ["unit"]})["remedies"][0]
    assert (best["model"]["formula"], best["remaining"]) == ("y ~ x + I(x^2) | unit", [])
