"""Designs in which a plain fit looks surer than it is."""

import numpy as np
import pytest

from tests.support import BARE, coefficient, find


def states(rng, treated):
    state, year = np.divmod(np.arange(300), 15)
    wander = rng.normal(size=(20, 15)).cumsum(axis=1).ravel()
    return {"state": state, "year": 2000 + year, "law": 1 * ((state < treated) & (year > 6)), "y": wander}


def test_a_law_in_one_state_gets_an_interval_that_covers_and_no_trust(api, rng):
    reports = [api.diagnose(states(rng, 1), "y ~ law | state + year", **BARE) for _ in range(60)]
    assert sum(coefficient(report, "law")["p_value"] < 0.05 for report in reports) > 20
    assert sum(coefficient(report, "law")["recommended"]["p_value"] < 0.05 for report in reports) <= 7
    assert {report["verdict"]["trust"]["recommended_intervals"] for report in reports} <= {"warn", "fail"}


def test_a_slope_that_is_only_two_trends_is_doubted_and_a_real_one_is_not(api, rng):
    t = np.arange(60)
    x = 0.1 * t + rng.normal(size=60)
    model = {"formula": "y ~ x", "order_by": "t"}
    spurious, real = ({"t": t, "x": x, "y": mean + rng.normal(size=60)} for mean in (0.05 * t, x))
    assert api.diagnose(spurious, model, **BARE)["verdict"]["trust"]["estimates"] != "pass"
    assert api.call("remedies", spurious, model)["remedies"][0]["model"]["formula"] == "y ~ x + t"
    assert api.diagnose(real, model, **BARE)["verdict"]["status"] == "pass"


def test_a_season_in_rows_that_have_no_time_column_gets_its_term(api, rng):
    x = rng.normal(size=96)
    data = {"x": x, "y": x + np.tile([3, -1, 0, -2], 24) + rng.normal(size=96)}
    first = api.call("remedies", data, {"formula": "y ~ x", "rows_in_time_order": True, "period": 4})["remedies"][0]
    assert "row_number()" in first["model"]["formula"] and first["verdict"]["status"] == "pass"


def test_an_offset_is_an_axis_to_bend_along(api, rng):
    guess = rng.uniform(0, 10, 200)
    data = {"guess": guess, "y": guess + 0.1 * (guess - 5) ** 2 + rng.normal(size=200)}
    assert api.diagnose(data, "y ~ offset(guess)", **BARE)["verdict"]["primary_issue"] == "linearity"


def test_replicates_show_spread_that_grows_with_the_mean(api, rng):
    a, b = np.arange(48) // 16, np.arange(48) // 4 % 4
    data = {"a": a, "b": b, "y": 1 / (1.5 + 1.2 * a + 0.8 * b + 0.25 * rng.normal(size=48))}
    tests = api.diagnose(data, "y ~ factor(a) + factor(b)", **BARE)["checks"]["equal_variance"]["tests"]
    assert find(tests, name="spread_of_replicates")["p_value"] < 0.01


def test_a_small_table_of_large_counts_is_checked_and_keeps_the_familys_errors(api):
    data, model = {"x": [0, 1, 2, 3], "y": [100, 190, 110, 260]}, {"formula": "y ~ x", "family": "poisson"}
    assert api.diagnose(data, model, **BARE)["verdict"]["primary_issue"] == "dispersion"
    slope = coefficient(api.diagnose(data | {"y": [100, 121, 149, 182]}, model, **BARE))
    assert slope["recommended"]["std_error"] == pytest.approx(slope["std_error"])


@pytest.mark.parametrize("centre", [99, 1000])
def test_whole_numbers_that_run_through_nines_are_no_codes(api, rng, centre):
    x = centre + rng.integers(-3, 4, 80)
    report = api.diagnose({"x": x, "y": x + rng.normal(size=80)}, **BARE)
    assert report["checks"]["data_quality"]["status"] == "pass"


def test_a_variable_that_never_changes_within_a_unit_has_no_effect_of_its_own(api, rng):
    data = states(rng, 10)
    data |= {"treat": 1 * (data["state"] < 10), "post": 1 * (data["year"] > 2006)}
    answer = api.call("effects", data, "y ~ treat:post | state + year", BARE, variables=["treat"])
    assert answer["effects"][0]["estimate"] is None


def test_survey_weights_leave_the_residuals_normal(api, rng):
    data = {"x": rng.normal(size=900), "y": rng.normal(size=900), "w": np.exp(1.5 * rng.normal(size=900))}
    model = {"formula": "y ~ x", "weights": "w", "weight_type": "sampling"}
    answer = api.call("lineup", data, model, kind="qq")
    points = find(answer["panels"][answer["real_index"]]["layers"], mark="points")
    assert np.corrcoef(points["x"], points["y"])[0, 1] > 0.995


def test_a_slope_that_drifts_over_the_map_costs_the_intervals_their_trust(api, rng):
    east, north, x = rng.uniform(-1, 1, (3, 400))
    model = {"formula": "y ~ x", "coordinates": {"x": "east", "y": "north"}}
    for drift, trust in ((0, "pass"), (1.5, "warn")):
        data = {"east": east, "north": north, "x": x, "y": (1 + drift * east) * x + rng.normal(size=400)}
        assert api.diagnose(data, model, **BARE)["verdict"]["trust"]["recommended_intervals"] == trust
    assert "region" in api.call("compare", data, None, BARE, models=[model])["cross_validation"]["summary"]


def test_a_few_large_counts_cost_the_robust_intervals_their_trust(api, rng):
    data = {"x": rng.normal(size=100), "y": rng.negative_binomial(0.3, 0.1, 100)}
    report = api.diagnose(data, {"formula": "y ~ x", "family": "poisson"}, **BARE)
    assert report["verdict"]["trust"]["recommended_intervals"] != "pass"
