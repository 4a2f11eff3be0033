"""Answers speak only of what the model has."""

import numpy as np
import pytest

import linecheck


def test_a_yes_or_no_has_no_prediction_intervals_to_trust(rng):
    x = rng.normal(size=200)
    data = {"x": x, "y": rng.logistic(size=200) < x}
    verdict = linecheck.diagnose(data, "y ~ x", family="binomial", purpose="predict").verdict
    assert (verdict.ok, verdict.trust.prediction_intervals) == (True, "not_assessed")
    assert "prediction intervals" not in verdict.summary
    assert "pi_low" not in str(linecheck.predict(data, "y ~ x", {"x": [0]}, family="binomial"))


def test_a_column_at_several_lags_is_refused_with_their_names(rng):
    data = {"x": rng.normal(size=50), "y": rng.normal(size=50)}
    with pytest.raises(linecheck.InputError, match=r"several lags. Name one: 'lag\(x\)' or 'lag\(x, 2\)'"):
        linecheck.diagnose(data, "y ~ lag(x) + lag(x, 2)", rows_in_time_order=True, focus="x")


def test_a_step_beside_its_own_column_has_a_slope_of_its_own(rng):
    x = rng.uniform(0, 10, 300)
    found = linecheck.effects({"x": x, "y": x + 3 * np.floor(x) + rng.normal(0, 0.1, 300)}, "y ~ x + floor(x)").effects
    assert {each.variable: each.estimate for each in found} == pytest.approx({"x": 1, "floor(x)": 3}, abs=0.1)


def test_a_panels_correlogram_stays_within_one(rng):
    unit, t = np.repeat(np.arange(3), 30), np.tile(np.arange(30), 3)
    data = {"unit": unit, "t": t, "x": rng.normal(size=90), "y": 100 * np.sin(2 * np.pi * (t + 0.5) / 30)}
    (plot,) = linecheck.diagnose(data, "y ~ x | unit", order_by="t", plots=["acf"]).plots
    assert 0.95 < plot.layers[-1].y_end.max() <= 1
