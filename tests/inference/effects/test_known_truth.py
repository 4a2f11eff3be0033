"""Effects whose true value is known, in formulas that are awkward to differentiate or to estimate."""

import numpy as np
import pytest

import linecheck
from tests.samples import seeded


def effects(data, formula, *variables, **keywords):
    answer = linecheck.effects(data, formula, list(variables) or None, plots=[], **keywords)
    return {(effect.variable, effect.level): effect for effect in answer.effects}


def coefficients(data, formula, **keywords):
    return linecheck.diagnose(data, formula, plots=[], **keywords).coefficients["estimate"]


@pytest.fixture
def data(rng):
    x, z = rng.integers(0, 11, 200).astype(float), rng.normal(size=200)
    return {"x": x, "z": z, "g": rng.choice(["a", "b", "c"], 200), "y": 5 + x + 2 * (x > 5) + z + rng.normal(size=200)}


def test_a_plain_terms_effect_is_its_coefficient_with_the_same_intervals(data):
    model = {"formula": "y ~ x + z + g", "reference_levels": {"g": "b"}}
    table, found = linecheck.diagnose(data, model).coefficients, effects(data, model)
    assert list(found) == [("x", None), ("z", None), ("g", "a"), ("g", "c")]
    for (variable, level), effect in found.items():
        row = table.loc[variable + (level or "")]
        own = [effect.estimate, effect.p_value, effect.recommended.df, effect.recommended.ci_low]
        assert own == pytest.approx(row[["estimate", "p_value", "recommended_df", "recommended_ci_low"]].tolist())


@pytest.mark.parametrize("jump", ["I(x > 5)", "ifelse(x > 5, 1, 0)"])
def test_a_jump_is_a_contrast_apart_from_the_slope(data, jump):
    _, slope, step = coefficients(data, f"y ~ x + {jump}")
    assert [effect.estimate for effect in effects(data, f"y ~ x + {jump}").values()] == pytest.approx([slope, step])


def test_rows_on_a_jump_get_the_slope_beside_it(data):
    _, slope, further = coefficients(data, "y ~ x + I(x * (x > 5))")
    expected = slope + further * np.mean(data["x"] > 5)
    assert effects(data, "y ~ x + I(x * (x > 5))")["x", None].estimate == pytest.approx(expected)


def test_the_infinite_slope_of_a_root_at_zero_is_the_change_to_the_next_value(data):
    slopes = np.where(data["x"] == 0, 1, 0.5 / np.sqrt(np.maximum(data["x"], 1)))
    expected = coefficients(data, "y ~ sqrt(x)").iloc[1] * slopes.mean()
    assert effects(data, "y ~ sqrt(x)")["x", None].estimate == pytest.approx(expected)


def test_a_log_over_many_orders_of_magnitude(data, rng):
    data["x"] = 10 ** rng.uniform(-9, 9, 200)
    expected = coefficients(data, "y ~ log(x)").iloc[1] * np.mean(1 / data["x"])
    assert effects(data, "y ~ log(x)")["x", None].estimate == pytest.approx(expected)


@pytest.mark.parametrize(("shift", "unit"), [(2000, 1), (0, 1e-9), (1e9, 1e3)])
def test_units_and_origin_change_nothing(data, shift, unit):
    plain = effects(data, "log(y) ~ poly(x, 3) * g", "x")["x", None]
    moved = effects(data | {"x": shift + unit * data["x"]}, "log(y) ~ poly(x, 3) * g", "x")["x", None]
    assert [moved.estimate * unit, moved.std_error * unit] == pytest.approx([plain.estimate, plain.std_error], 1e-5)


def test_bands_of_a_number_are_contrasts(data):
    found = effects(data, "y ~ cut(x, c(-1, 5, 10))")["x", "(5,10]"]
    assert found.estimate == pytest.approx(data["y"][data["x"] > 5].mean() - data["y"][data["x"] <= 5].mean())


def test_a_step_function_stands_in_for_its_column(data, rng):
    data["day"] = (np.datetime64("2001-01-01") + rng.integers(0, 5000, 200) * np.timedelta64(1, "D")).astype(str)
    years = np.array([float(day[:4]) for day in data["day"]])
    expected = effects(data | {"year": years}, "y ~ poly(year, 2) + year:z")["year", None]
    found = effects(data, "y ~ poly(year(day), 2) + year(day):z")["day", None]
    assert [found.estimate, found.std_error] == pytest.approx([expected.estimate, expected.std_error])
    assert "each unit more of year(day)" in found.summary


def test_a_ratio_can_be_named_as_a_predictor(data):
    found = effects(data, "y ~ I(z / (x + 1)) + x", "I(z/(x+1))")["I(z/(x + 1))", None]
    assert found.estimate == pytest.approx(coefficients(data, "y ~ I(z / (x + 1)) + x").iloc[1])


def test_earlier_values_are_predictors_unless_they_only_make_a_difference(data):
    found = effects(data, "diff(y) ~ diff(x) + lag(z)", rows_in_time_order=True)
    expected = coefficients(data, "diff(y) ~ diff(x) + lag(z)", rows_in_time_order=True).iloc[1:].tolist()
    assert list(effects(data, "y ~ lag(z)", "z", rows_in_time_order=True)) == [("lag(z)", None)]
    assert list(found) == [("x", None), ("lag(z)", None)]
    assert [effect.estimate for effect in found.values()] == pytest.approx(expected)


def test_frequency_weights_are_repeated_rows(data, rng):
    times = rng.integers(1, 4, 200)
    weighted = effects(data | {"n": times}, "log(y) ~ x * g", weights="n", weight_type="frequency")
    repeated = effects({name: np.repeat(values, times) for name, values in data.items()}, "log(y) ~ x * g")
    for key, effect in repeated.items():
        assert [weighted[key].estimate, weighted[key].std_error] == pytest.approx([effect.estimate, effect.std_error])


def test_what_the_data_cannot_tell_apart_has_no_estimate(data):
    found = effects(data | {"twice": 2 * data["x"]}, "y ~ x + twice + z")
    assert [effect.estimate is None for effect in found.values()] == [True, True, False]


def test_an_empty_cell_spoils_only_the_averages_that_need_it(data):
    data["late"] = (data["x"] > 5) & (data["g"] != "c")
    answer = linecheck.effects(data, "y ~ g * late", ["late"], by="g")
    assert [effect.estimate is None for effect in answer.effects] == [False, False, True]
    assert "not_estimable" in [note.code for note in answer.notes]


def test_a_reciprocal_with_no_mean_gives_typical_values(rng):
    x = rng.uniform(0, 1, 100)
    answer = linecheck.effects({"x": x, "y": 1 / (0.5 + x * rng.uniform(0.01, 4, 100))}, "I(1/y) ~ x")
    assert answer.effects[0].estimate < 0
    assert answer.notes[0].code == "typical_values"


def test_the_error_of_a_smeared_mean_counts_the_smearings_own_noise():
    estimates, errors, alarms = [], [], 0
    for rng in seeded(150):
        arm = np.arange(400) % 2
        mean = linecheck.effects({"arm": arm, "y": rng.lognormal(arm / 2, 1.3)}, "log(y) ~ arm", plots=[]).means[0]
        estimates.append(mean.estimate)
        errors.append(mean.std_error)
        alarms += bool(mean.smearing_bias)
    assert alarms <= 3
    assert np.mean(estimates) == pytest.approx(np.exp(1.3**2 / 2), rel=0.03)
    assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(np.std(estimates), rel=0.12)


def test_a_curve_from_a_sample_of_many_rows_is_that_of_them_all(rng):
    x, z = rng.normal(size=(2, 5000))
    data = {"x": x, "z": z, "y": np.exp(x / 2 + z / 2 + rng.normal(size=5000) / 2)}
    band, line = linecheck.effects(data, "log(y) ~ x + z", ["x"]).plots[0].layers
    intercept, slope, of_z = coefficients(data, "log(y) ~ x + z")
    smearing = np.mean(data["y"] / np.exp(intercept + slope * x + of_z * z))
    expected = np.exp(intercept + slope * line.x) * np.exp(of_z * z).mean() * smearing
    assert (np.abs(line.y - expected) < (band.y_high - line.y) / 10).all()
