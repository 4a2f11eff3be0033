"""Checks, remedies, intervals and plots on grouped data whose truth is known."""

import numpy as np
import pytest

import linecheck
from benchmarks.mixed_scenarios import SCENARIOS
from benchmarks.verdicts import ours
from linecheck.models.mixed import row_covariance
from tests.samples import seeded
from tests.support import BARE, coefficient, find

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}
# These are found in only some samples.
FAINT = {"an odd slope", "a group that steers"}


def sample(name, trial=0):
    request = BY_NAME[name].request(1, trial)
    return request["data"], request["model"]


def formulas(answer):
    return [remedy["model"]["formula"] for remedy in answer["remedies"]]


@pytest.mark.parametrize("name", [name for name, scenario in BY_NAME.items() if scenario.n < 5000])
def test_the_planted_fault_is_named_or_none_is(name):
    scenario = BY_NAME[name]
    right = sum(ours(scenario, scenario.request(1, trial))[1][0] for trial in range(3))
    assert right >= (1 if name in FAINT else 2)


def test_a_missing_slope_spoils_the_classical_intervals_only_and_is_repaired(api):
    request = api.example("repeated_measures")
    report = api.diagnose(request["data"], request["model"])
    trust, effect = report["verdict"]["trust"], find(report["fit"]["coefficients"], term="week:therapynew")
    assert (trust["confidence_intervals"], trust["recommended_intervals"]) == ("fail", "pass")
    best = api.send_json("/v1/remedies", request).json()["remedies"][0]
    assert (best["model"]["formula"], best["remaining"]) == ("mobility ~ week * therapy + (week | patient)", [])
    right = find(api.diagnose(request["data"], best["model"])["fit"]["coefficients"], term="week:therapynew")
    assert effect["recommended"]["std_error"] == pytest.approx(right["std_error"], rel=0.01)


def test_clustered_rows_are_offered_the_slope_that_shows(api):
    data, _ = sample("missing slope")
    assert formulas(api.call("remedies", data, {"formula": "y ~ x", "cluster_by": "unit"}))[0] == "y ~ x + (x | unit)"


def test_a_category_whose_effect_varies_gets_a_term_for_its_cells(api):
    found = formulas(api.call("remedies", *sample("missing task effects")))
    assert found[0] == "y ~ x + task + (1 | unit) + (1 | unit:task)"


def test_levels_that_follow_x_bias_the_estimates_and_are_repaired_to_the_slope_within(api):
    data, model = sample("levels follow x")
    report, within = api.diagnose(data, model, focus="x"), api.diagnose(data, "y ~ x | unit")["fit"]["coefficients"][0]
    assert report["verdict"]["trust"]["estimates"] == "fail"
    assert report["focus"]["status"] != "pass"
    assert f"but {within['estimate']:.3g} once" in report["checks"]["random_effects"]["summary"]
    assert report["focus"]["repaired"][0]["estimate"] == pytest.approx(within["estimate"])
    assert set(formulas(api.call("remedies", data, model))[:2]) == {"y ~ x + ave(x, unit) + (1 | unit)", "y ~ x | unit"}


def test_an_odd_group_is_named_with_its_rows_and_ringed_in_the_plots(api):
    report = api.diagnose(*sample("an odd group of three"))
    check = report["checks"]["random_effects"]
    assert (check["groups"], check["rows"]) == ([{"group": "unit", "level": "0", "term": "(Intercept)"}], [0, 1, 2])
    assert check["plots"] == ["caterpillar:unit:(Intercept)", "random_effects_qq:unit:(Intercept)"]
    for name in check["plots"]:
        points = find(find(report["plots"], id=name)["layers"], name="groups")
        assert np.array(points["label"])[points["flagged"]].tolist() == ["0"]


def test_one_wild_row_is_named_without_the_rest_of_its_group(api):
    checks = api.diagnose(*sample("one gross slip"))["checks"]
    assert (checks["influence"]["rows"], checks["influence"]["explained_by"]) == ([7], None)


def test_a_random_slope_follows_its_variable_into_a_log(api, rng):
    unit, x = np.repeat(np.arange(20), 10), rng.lognormal(size=200)
    y = rng.normal(size=20)[unit] + (4 + rng.normal(size=20)[unit]) * np.log(x) + rng.normal(size=200)
    found = formulas(api.call("remedies", {"y": y, "x": x, "unit": unit}, "y ~ x + (x | unit)"))
    assert found[0] == "y ~ log(x) + (log(x) | unit)"


def test_prediction_intervals_cover_for_known_and_new_groups():
    inside = []
    for rng in map(np.random.default_rng, range(40)):
        # The last 40 rows are new: one from each of the 20 known units, and from each of 20 others.
        unit, x = np.append(np.repeat(np.arange(20), 5), np.arange(40)), rng.uniform(-2, 2, 140)
        mean = 2 * rng.normal(size=40)[unit] + (1 + rng.normal(size=40)[unit]) * x
        y = mean + rng.normal(size=140)
        fitted, new = {"y": y[:100], "x": x[:100], "unit": unit[:100]}, {"x": x[100:], "unit": unit[100:]}
        answer = linecheck.predict(fitted, "y ~ x + (x | unit)", new_data=new)
        for bounds in answer.predictions, answer.recommended:
            rows = (bounds.pi_low < y[100:]) & (y[100:] < bounds.pi_high)
            means = (bounds.ci_low < mean[100:]) & (mean[100:] < bounds.ci_high)
            inside.append([rows[:20].mean(), rows[20:].mean(), means[:20].mean()])
    assert np.reshape(inside, (40, 6)).mean(axis=0) == pytest.approx(0.95, abs=0.03)


def test_the_mean_for_a_new_group_undoes_the_log_of_its_level_too(rng):
    unit = np.repeat(np.arange(400), 3)
    data = {"y": np.exp(0.8 * rng.normal(size=400)[unit] + 0.3 * rng.normal(size=1200)), "unit": unit}
    scale = linecheck.predict(data, "log(y) ~ (1 | unit)", new_data={"unit": [-1]}).original_scale
    assert scale.mean / scale.median == pytest.approx(np.exp((0.8**2 + 0.3**2) / 2), rel=0.06)


def test_a_bias_that_is_sure_but_slight_only_warns():
    data, model = sample("levels follow x")
    steep = data | {"y": np.add(data["y"], 50 * np.array(data["x"]))}
    assert [linecheck.diagnose(rows, model["formula"]).verdict.status for rows in (data, steep)] == ["fail", "warn"]


@pytest.mark.parametrize("name", ["missing slope, crossed", "crossed"])
def test_a_model_too_large_to_refit_at_each_repair_gets_the_same_verdict(name, monkeypatch):
    data, model = sample(name)
    data["y"][5] += 8
    before = linecheck.diagnose(data, model["formula"], plots=[]).verdict
    monkeypatch.setattr(row_covariance, "COSTLY_OPERATIONS", 0)
    after = linecheck.diagnose(data, model["formula"], plots=[]).verdict
    assert (after.status, after.primary_issue) == (before.status, before.primary_issue)


def test_two_way_errors_of_an_effect_between_items_allow_for_a_missing_slope_without_doubling(api):
    person, item = np.divmod(np.arange(80 * 24), 24)
    x, errors = item % 2 - 0.5, []
    for rng in seeded(6):
        own = rng.normal(size=80)[person] + rng.normal(size=80)[person] * x + rng.normal(0, 0.5, 24)[item]
        data = {"person": person, "item": item, "x": x, "y": own + rng.normal(size=len(x))}
        report = api.diagnose(data, "y ~ x + (1 | person) + (1 | item)", **BARE)
        errors.append(coefficient(report)["recommended"]["std_error"])
    # The items, the persons' slopes and the rows each add their variance.
    assert np.mean(errors) == pytest.approx(np.sqrt(4 * 0.25 / 24 + 1 / 80 + 4 / len(x)), rel=0.15)
