"""Interactions, chosen values and percentages, against what the coefficients say they must be."""

import numpy as np
import pandas as pd
import pytest

import linecheck


@pytest.fixture
def data(rng):
    x, z, error = rng.normal(size=(3, 300))
    a, b, g, people = *rng.integers(0, 2, (2, 300)), rng.choice(list("pqr"), 300), rng.integers(500, 900, 300)
    y = np.exp(2 + x / 5 + a * b / 3 + x * z / 10 + error / 4)
    return {"x": x, "z": z, "a": a, "b": b, "g": g, "people": people, "y": y, "count": rng.poisson(y)}


def coefficients(data, formula, **keywords):
    return {each.term: each for each in linecheck.diagnose(data, formula, **keywords).fit.coefficients}


@pytest.mark.parametrize(
    ("term", "names"),
    [("a:b", ["a:b"]), ("x:z", ["x:z"]), ("x:g", ["x:gq", "x:gr"]), ("a:g", ["a:gq", "a:gr"]), ("x:a:b", ["x:a:b"])],
)
def test_an_interaction_in_a_straight_model_is_its_coefficient(data, term, names):
    formula = f"y ~ {term.replace(':', ' * ')}"
    fitted = coefficients(data, formula)
    for effect, name in zip(linecheck.effects(data, formula, [term]).effects, names, strict=True):
        wanted = fitted[name].estimate, fitted[name].recommended.std_error
        assert (effect.estimate, effect.recommended.std_error) == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize(("response", "family"), [("log(y)", "gaussian"), ("count", "poisson")])
def test_where_effects_multiply_the_shares_are_the_coefficients(data, response, family):
    formula = f"{response} ~ x + g + a * b"
    fitted = coefficients(data, formula, family=family)
    slope, contrast, _, both = linecheck.effects(data, formula, ["x", "g", "a:b"], family=family).effects
    for effect, term, undo in ((slope, "x", float), (contrast, "gq", np.expm1), (both, "a:b", np.expm1)):
        bounds = fitted[term].recommended
        wanted = [undo(value) for value in (fitted[term].estimate, bounds.ci_low, bounds.ci_high)]
        assert list(vars(effect.relative).values()) == pytest.approx(wanted, rel=1e-4)
    assert f"is {100 * np.expm1(fitted['x'].estimate):.1f}% higher for each unit more of x" in slope.summary


def test_a_logged_predictor_named_as_such_gives_the_elasticity(data):
    formula = "log(y) ~ log(people) + x"
    [effect] = linecheck.effects(data, formula, ["log(people)"]).effects
    assert effect.relative.estimate == pytest.approx(coefficients(data, formula)["log(people)"].estimate, rel=1e-5)
    assert "for each 1% more of people" in effect.summary


def test_a_shares_interval_is_fiellers(data):
    [effect] = linecheck.effects(data, "y ~ a", standard_errors="classical").effects
    groups = [data["y"][data["a"] == level] for level in (0, 1)]
    variance = sum(np.var(each) * len(each) for each in groups) / 298
    critical = (effect.ci_high - effect.estimate) / effect.std_error
    for ratio in (1 + effect.relative.ci_low, 1 + effect.relative.ci_high):
        error = np.sqrt(variance * (1 / len(groups[1]) + ratio**2 / len(groups[0])))
        assert abs(groups[1].mean() - ratio * groups[0].mean()) / error == pytest.approx(critical)


def test_a_share_of_a_negative_mean_is_not_given(data):
    assert linecheck.effects(data | {"y": -data["y"]}, "y ~ a").effects[0].relative is None


def test_a_rate_has_its_effects_on_the_rate(data):
    [effect] = linecheck.effects(data, "I(1000 * count/people) ~ a").effects
    rates = 1000 * data["count"] / data["people"]
    assert effect.estimate == pytest.approx(rates[data["a"] == 1].mean() - rates[data["a"] == 0].mean())
    assert "% higher" in effect.summary


@pytest.mark.parametrize(
    ("form", "combined"),
    [("I({})", "(y + z)/2"), ("{}", "y - z"), ("sqrt({})", "count + people"), ("I({})", "100 * (count - y)/y")],
)
def test_columns_combined_in_the_response_have_the_effects_of_their_own_column(data, form, combined):
    table = pd.DataFrame(data).eval(f"w = {combined}")
    ours, theirs = (linecheck.effects(table, f"{form.format(left)} ~ x + z").effects for left in (combined, "w"))
    assert [effect.estimate for effect in ours] == pytest.approx([effect.estimate for effect in theirs])


def test_held_values_give_the_effects_of_a_model_centred_there(api, data):
    answer = api.call("effects", data, "y ~ x * z * g", variables=["x"], at={"z": [-1, 2], "g": ["r"]})
    assert [effect["at"] for effect in answer["effects"]] == [{"z": -1, "g": "r"}, {"z": 2, "g": "r"}]
    centred = coefficients(data | {"z": data["z"] - 2}, "y ~ x * z * g", reference_levels={"g": "r"})["x"]
    last = answer["effects"][1]
    assert (last["estimate"], last["std_error"]) == pytest.approx((centred.estimate, centred.std_error))
    assert len({plot["id"] for plot in answer["plots"]}) == 2


def test_a_slope_can_be_taken_at_its_own_values(data):
    fitted = coefficients(data, "y ~ x + I(x^2)")
    answer = linecheck.effects(data, "y ~ x + I(x^2)", ["x"], at={"x": [0, 9]})
    wanted = [fitted["x"].estimate + 2 * at * fitted["I(x^2)"].estimate for at in (0, 9)]
    assert [effect.estimate for effect in answer.effects] == pytest.approx(wanted)
    assert "extrapolated" in [note.code for note in answer.notes]


def test_a_level_that_no_row_has_is_refused(data):
    with pytest.raises(linecheck.InputError, match="No fitted row has 's'") as refusal:
        linecheck.effects(data, "y ~ x * g", at={"g": ["s"]})
    assert refusal.value.pointer == "/at/g"
