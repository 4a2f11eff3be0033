import re

import numpy as np
import pytest

import linecheck
from benchmarks.scenarios import wander

N = 200


def formulas(data, formula="y ~ x", **keywords):
    return [remedy.model.formula for remedy in linecheck.remedies(data, formula, **keywords).remedies]


def status(data, formula, check):
    return linecheck.diagnose(data, formula, plots=[]).to_dict()["checks"][check]["status"]


@pytest.mark.parametrize("start", ["y ~ x", "y ~ x + I(x^2)", "y ~ ns(x, 2)"])
def test_a_wiggle_gets_the_smallest_spline_that_follows_it(rng, start):
    x = rng.uniform(-4, 4, 400)
    data = {"x": x, "y": np.sin(1.5 * x) + 0.3 * rng.normal(size=400)}
    df = int(re.fullmatch(r"y ~ ns\(x, df = (\d+)\)", formulas(data, start)[0])[1])
    assert status(data, f"y ~ ns(x, {df})", "linearity") == "pass"
    assert status(data, f"y ~ ns(x, {df - 2})", "linearity") != "pass"


@pytest.mark.parametrize(("truth", "expected"), [(np.log, "y ~ log(x)"), (np.square, "y ~ x + I(x^2)")])
def test_no_spline_where_a_log_or_a_square_is_enough(rng, truth, expected):
    x = rng.uniform(0.2, 4, N)
    assert formulas({"x": x, "y": truth(x) - 3 + 0.2 * rng.normal(size=N)})[0] == expected


def test_a_spline_keeps_the_other_terms_in_their_places(rng):
    a, x, b = rng.uniform(-4, 4, (3, 400))
    data = {"a": a, "x": x, "b": b, "y": a * b + np.sin(1.5 * x) + 0.3 * rng.normal(size=400)}
    assert re.fullmatch(r"y ~ a \+ ns\(x, df = \d+\) \+ b \+ a:b", formulas(data, "y ~ a + x + b + a:b")[0])


@pytest.mark.parametrize(("groups", "family"), [(" + (1 | g)", "gaussian"), (" | g", "gaussian"), ("", "poisson")])
def test_every_kind_of_model_gets_splines(rng, groups, family):
    x, g = rng.uniform(-4, 4, 400), np.arange(400) % 20
    mean = 2 + np.sin(1.5 * x) + rng.normal(size=20)[g] * bool(groups)
    y = rng.poisson(np.exp(mean)) if family == "poisson" else mean - 5 + np.exp(x / 5) * 0.3 * rng.normal(size=400)
    assert "ns(x, df = " in formulas({"x": x, "g": g, "y": y}, f"y ~ x{groups}", family=family)[0]


def test_unrelated_walks_are_differenced_and_the_trend_becomes_the_intercept(rng):
    x, y = rng.normal(size=(2, N)).cumsum(axis=1)
    assert formulas({"t": np.arange(N), "x": x, "y": y}, "y ~ t + x", order_by="t")[0] == "diff(y) ~ diff(x)"


def test_series_that_move_together_are_not_differenced(rng):
    x = rng.normal(size=N).cumsum()
    found = formulas({"x": x, "y": x + wander(rng, N, 0.6)}, rows_in_time_order=True)
    assert found
    assert not any("diff(" in formula for formula in found)


def test_differences_never_lose_a_unit_s_treatment(rng):
    unit, t = np.divmod(np.arange(600), 30)
    x, y = rng.normal(size=(2, 20, 30)).cumsum(axis=2).reshape(2, -1)
    data, design = {"unit": unit, "t": t, "x": x, "y": y, "treated": unit % 2}, {"order_by": "t", "cluster_by": "unit"}
    assert "diff(y) ~ diff(x)" in formulas(data, "y ~ x", **design)
    assert not any("diff(" in formula for formula in formulas(data, "y ~ x + treated", **design))


def test_a_response_that_adjusts_slowly_gets_its_lag(rng):
    x, y = rng.normal(size=(2, N))
    for i in range(1, N):
        y[i] += 0.6 * y[i - 1] + x[i]
    best = linecheck.remedies({"x": x, "y": y}, "y ~ x", rows_in_time_order=True).remedies[0]
    assert (best.model.formula, best.remaining, best.rows_lost) == ("y ~ x + lag(y)", [], 1)
    assert "long run" in best.interpretation


@pytest.mark.parametrize(("unit", "period", "term"), [("D", 7, "weekday"), ("M", 12, "month"), ("h", 24, "hour")])
def test_dates_get_the_calendar_s_seasons(rng, unit, period, term):
    t, x = np.arange(20 * period), rng.normal(size=20 * period)
    y = x + 2 * rng.normal(size=period)[t % period] + rng.normal(size=len(t))
    data = {
        "when": (np.datetime64("2001-01", unit) + t * np.timedelta64(1, unit))
        .astype("datetime64[m]")
        .astype(str)
        .tolist(),
        "x": x,
        "y": y,
    }
    assert formulas(data, order_by="when")[0] == f"y ~ x + {term}(when)"


@pytest.mark.parametrize(
    ("truth", "term"), [(lambda x: -((x - 6) ** 2), "I(x^2)"), (lambda x: (x - 5.5) ** 3, "ns(x, df = 3)")]
)
def test_a_curve_s_action_is_the_term_that_its_advice_names(rng, truth, term):
    x = rng.uniform(1, 10, N)
    check = linecheck.diagnose({"x": x, "y": truth(x) + rng.normal(size=N)}, "y ~ x").checks["linearity"]
    assert term in check.advice[0] and term in check.actions[0].value
