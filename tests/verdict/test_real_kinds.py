"""Kinds of real data that a check could be misled by."""

import numpy as np
import pytest

from benchmarks.scenarios import wander
from tests.support import BARE, coefficient, find, statuses

IN_TIME = {"formula": "y ~ x", "rows_in_time_order": True}


def seeded(count):
    return (np.random.default_rng([11, seed]) for seed in range(count))


@pytest.mark.parametrize(
    ("amount", "model"), [(lambda r: 1, "Logistic"), (lambda r: r.lognormal(3, 1, 2000), "two-part")]
)
def test_in_an_ab_test_the_buyers_are_not_outliers(api, amount, model):
    for rng in seeded(8):
        report = api.diagnose({"x": np.arange(2000) % 2, "y": (rng.random(2000) < 0.04) * amount(rng)}, **BARE)
        verdict = report["verdict"]
        assert (verdict["trust"]["estimates"], verdict["trust"]["recommended_intervals"]) == ("pass", "pass")
        assert (statuses(report)["influence"], verdict["trust"]["prediction_intervals"]) == ("pass", "fail")
        assert model in verdict["summary"]
        assert "sorted" not in report["checks"]["independence"]["summary"]


def test_a_gross_error_among_the_buyers_is_still_found(api, rng):
    y = (rng.random(2000) < 0.05) * rng.lognormal(3, 0.5, 2000)
    y[40] = 25_000
    assert api.diagnose({"x": np.arange(2000) % 2, "y": y})["checks"]["influence"]["rows"] == [40]


def test_a_handful_of_events_costs_the_intervals(api):
    y = np.isin(np.arange(600), [3, 100, 251, 420, 555])
    assert api.diagnose({"x": np.arange(600) % 2, "y": y})["verdict"]["trust"]["recommended_intervals"] == "warn"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda r, x: r.poisson(0.4, len(x)), "Poisson"),
        (lambda r, x: np.minimum(90 + 4 * x + 12 * r.normal(size=len(x)), 95), "ceiling of 95"),
        (lambda r, x: np.clip(0.8 + 0.3 * r.normal(size=len(x)), 0.01, 1), "share"),
    ],
)
def test_the_model_that_suits_the_response_is_named(api, rng, make, words):
    x = rng.normal(size=300)
    assert words in api.diagnose({"x": x, "y": make(rng, x)})["checks"]["normality"]["summary"]


@pytest.mark.parametrize("drift", [0, 0.3])
def test_unrelated_wandering_series_are_seldom_trusted(api, drift):
    misled = 0
    for rng in seeded(60):
        x, y = np.cumsum(drift + rng.normal(size=(2, 100)), axis=1)
        report = api.diagnose({"x": x, "y": y}, IN_TIME, **BARE)
        is_trusted = report["verdict"]["trust"]["recommended_intervals"] == "pass"
        misled += is_trusted and coefficient(report)["recommended"]["p_value"] < 0.05
    assert misled <= 4


def test_cointegrated_series_keep_their_estimates(api):
    trusted = 0
    for rng in seeded(20):
        x = np.cumsum(0.3 + rng.normal(size=120))
        report = api.diagnose({"x": x, "y": 2 * x + wander(rng, 120, 0.5)}, IN_TIME, **BARE)
        trusted += report["verdict"]["trust"]["estimates"] == "pass"
    assert trusted >= 18


def test_a_mean_for_every_cell_has_no_curve_to_miss(api):
    for rng in seeded(15):
        a, b = rng.integers(0, 2, (2, 600))
        report = api.diagnose({"a": a, "b": b, "y": rng.lognormal(0.3 * a + 0.2 * b, 1)}, "y ~ a * b", **BARE)
        assert statuses(report)["linearity"] == "not_assessed"


def test_a_quarter_of_the_rows_in_another_unit_are_all_named(api):
    for rng in seeded(6):
        x = np.arange(28.0)
        y = 5 + x + rng.normal(size=28)
        y[17:24] *= 6
        report = api.diagnose({"x": x, "y": y})
        assert (report["verdict"]["primary_issue"], report["verdict"]["trust"]["estimates"]) == ("influence", "fail")
        assert sorted(report["checks"]["influence"]["rows"]) == list(range(17, 24))


def test_a_level_off_the_line_is_a_curve_and_not_a_group_of_errors(api, rng):
    x = np.repeat([0, 1, 2], 20)
    assert api.diagnose({"x": x, "y": 30 * (x > 0) + rng.normal(size=60)})["verdict"]["primary_issue"] == "linearity"


def test_a_row_that_steers_is_named_whatever_the_tails_are_like(api):
    steered = 0
    for rng in seeded(40):
        x = rng.lognormal(0, 1.5, 35)
        report = api.diagnose({"x": x, "y": rng.lognormal(0, 0.8, 35) * (1 + x / 5)}, plots=[])
        distances, named = np.array(report["observations"]["cooks_distance"]), report["checks"]["influence"]["rows"]
        assert list(distances[named]) == sorted(distances[named], reverse=True)
        if distances.max() > 2:
            steered += 1
            assert set(np.flatnonzero(distances > 2)) <= set(named)
            assert report["verdict"]["trust"]["estimates"] != "pass"
    assert steered >= 10


@pytest.mark.parametrize(("column", "code", "rows"), [("y", 9999, [4]), ("x", -99, [4, 9]), ("y", 99.9, [1, 2, 3])])
def test_a_code_for_missing_is_named_under_data_quality(api, rng, column, code, rows):
    data = {"x": rng.uniform(0, 9, 60)}
    data["y"] = data["x"] + rng.normal(size=60)
    data[column][rows] = code
    report = api.diagnose(data)
    assert (report["verdict"]["primary_issue"], report["checks"]["data_quality"]["rows"]) == ("data_quality", rows)
    assert f"{code} in {column}" in report["verdict"]["summary"]
    assert report["checks"]["influence"]["explained_by"] == "data_quality"


def test_a_value_that_only_looks_like_a_code_is_left_alone(api, rng):
    x = np.append(rng.uniform(20, 95, 58), [99, 99])
    assert statuses(api.diagnose({"x": x, "y": x + rng.normal(size=60)}))["data_quality"] == "pass"


def test_fixed_effects_and_ready_made_squares_are_never_to_be_dropped(api, rng):
    g = np.repeat(np.arange(12), 10)
    age = 40 + 4 * g + rng.normal(size=120)
    data = {"state": g.astype(str) + np.array("s"), "age": age, "agesq": age**2 / 100, "y": rng.normal(size=120)}
    within = api.diagnose(data, "y ~ age + state")["checks"]["collinearity"]
    assert within["status"] == "fail"
    assert within["advice"][0].startswith("Keep both")
    assert statuses(api.diagnose(data, "y ~ age + agesq"))["collinearity"] == "pass"


def test_log_advice_does_not_depend_on_the_name(api, rng):
    x = rng.uniform(0, 3, 150)
    report = api.diagnose({"x": x, "logins": np.exp(2 + 0.2 * x + 0.7 * rng.normal(size=150))}, "logins ~ x")
    assert any("log(logins)" in advice for advice in report["checks"]["normality"]["advice"])


def test_the_recommended_test_of_a_term_holds_its_level_under_clusters(api):
    classical = recommended = 0
    for rng in seeded(60):
        ids = np.repeat(np.arange(24), 6)
        data = {"id": ids, "g": np.array(list("abcd"))[ids % 4], "x": rng.normal(size=144)}
        data["y"] = rng.normal(size=24)[ids] + rng.normal(size=144)
        report = api.diagnose(data, {"formula": "y ~ g + x", "cluster_by": "id"}, **BARE)
        g, x = (find(report["fit"]["terms"], term=term) for term in "gx")
        assert x["recommended"]["p_value"] == pytest.approx(coefficient(report)["recommended"]["p_value"])
        classical += g["p_value"] < 0.05
        recommended += g["recommended"]["p_value"] < 0.05
    assert recommended <= 6 < 20 <= classical


def test_sampling_weights_are_no_claim_about_spread(api, rng):
    x, w = rng.normal(size=400), rng.lognormal(0, 1, 400)
    y = x + rng.normal(size=400)
    sampled, precise = (
        api.diagnose({"x": x, "y": y, "w": w}, {"formula": "y ~ x", "weights": "w", "weight_type": kind})
        for kind in ("sampling", "precision")
    )
    assert (statuses(sampled)["equal_variance"], statuses(precise)["equal_variance"]) == ("pass", "fail")
    assert " ".join(sampled["verdict"]["trust"].values()) == "pass fail pass pass"
    design = np.column_stack([np.ones(400), x])
    bread = np.linalg.inv(design.T * w @ design)
    influence = (design * (w * (y - design @ bread @ (design.T @ (w * y))))[:, None]) @ bread
    assert coefficient(sampled)["recommended"]["std_error"] == pytest.approx(influence[:, 1].std(ddof=1) * 20)
