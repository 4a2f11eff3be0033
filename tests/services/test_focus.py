"""Does the focus tell a fault that moves the effect of x from one that does not? Its true effect is always 2."""

import numpy as np
import pytest

import linecheck
from tests.samples import seeded
from tests.support import BARE, find


def trial(x, rest, **others):
    return {"x": x, "y": 1 + 2 * x + rest, **others}


def curve_in_a_control(rng):
    z = rng.uniform(-2, 2, 200)
    return trial(rng.integers(0, 2, 200), np.cos(2 * z) * 2 + rng.normal(size=200), z=z)


def curve_in_a_confounder(rng):
    z = rng.uniform(-2, 2, 200)
    return trial(z**2 / 2 + rng.normal(size=200), z**2 + rng.normal(size=200), z=z)


def wrong_row(rng):
    x, z, error = rng.normal(size=(3, 60))
    x[5], error[5] = 3, -16
    return trial(x, z + error, z=z)


def focus(data, model="y ~ x + z", **keywords):
    return linecheck.diagnose(data, model, focus="x", **BARE, **keywords).focus


@pytest.mark.parametrize(
    ("make", "status"), [(curve_in_a_control, "pass"), (curve_in_a_confounder, "fail"), (wrong_row, "fail")]
)
def test_the_status_follows_the_effect_and_the_repaired_interval_covers(make, status):
    found = [focus(make(rng)) for rng in seeded(15)]
    intervals = [each.repaired[0].recommended for each in found]
    assert sum(each.status == status for each in found) >= 14
    assert sum(interval.ci_low < 2 < interval.ci_high for interval in intervals) >= 13


def test_the_verdict_leads_with_it_and_keeps_its_statuses(api, rng):
    data = curve_in_a_control(rng)
    plain, report = api.diagnose(data, "y ~ x + z"), api.diagnose(data, "y ~ x + z", focus="x")
    assert plain["focus"] is None and report["checks"] == plain["checks"]
    assert (report["verdict"]["ok"], report["focus"]["status"]) == (False, "pass")
    assert report["focus"]["summary"].endswith("so the conclusion holds.")
    assert report["verdict"]["summary"].startswith(report["focus"]["summary"])
    assert "Do not rely on the other estimates" in report["verdict"]["summary"]


def test_the_repaired_model_gives_the_repaired_effects(api, rng):
    data = curve_in_a_confounder(rng)
    found = api.diagnose(data, "y ~ x + z", focus="x")["focus"]
    assert api.call("effects", data, found["repaired_model"], variables=["x"])["effects"] == found["repaired"]


def test_unequal_spread_needs_no_repair(rng):
    z = rng.uniform(0.5, 5, 300)
    found = focus(trial(rng.integers(0, 2, 300), z * rng.normal(size=300), z=z))
    assert (found.status, found.repaired, found.repaired_model) == ("pass", None, None)


def test_unequal_spread_of_a_log_hides_an_effect_on_the_mean(rng):
    x = np.arange(2000) % 2
    data = {"x": x, "y": rng.lognormal(0, 0.4 + 0.8 * x)}
    answer = linecheck.effects(data, "log(y) ~ x", focus="x")
    assert answer.effects[0].summary.endswith("unequal spread makes that figure misleading.")
    assert answer.focus.status == "fail"
    assert answer.focus.repaired[0].estimate == pytest.approx(data["y"][x == 1].mean() - data["y"][x == 0].mean())
    [action] = next(note for note in answer.notes if note.code == "smearing_misleads").actions
    assert linecheck.effects(data, action.value).effects == answer.focus.repaired


def test_two_faults_are_both_repaired(rng):
    data = curve_in_a_confounder(rng)
    data["x"][9], data["y"][9] = 6, -40
    found = focus(data)
    assert (found.repaired_model.formula, found.repaired_model.exclude_rows) == ("y ~ x + z + I(z^2)", [9])


def test_a_curve_too_slight_for_the_verdict_can_still_move_the_effect(rng):
    z = rng.uniform(-2, 2, 20_000)
    data = trial(z**2 + rng.normal(size=20_000), z + 0.1 * z**2 + rng.normal(size=20_000), z=z)
    report = linecheck.diagnose(data, "y ~ x + z", focus="x", **BARE)
    assert (report.verdict.status, report.focus.status) == ("pass", "warn")
    assert report.focus.repaired[0].estimate == pytest.approx(2, abs=0.02)


def test_a_repair_adds_no_variable_and_keeps_a_slope_a_slope(rng):
    x, z = rng.integers(1, 5, 200), rng.normal(size=200)
    found = focus(trial(x, 3 * (x == 2) + z + rng.normal(size=200), z=z), "y ~ x")
    assert (found.status, found.repaired) == ("fail", None)
    assert found.summary.endswith("the model misses could move it.")


def test_series_that_drift_apart_never_pass(rng):
    x, y = rng.normal(0.3, 1, size=(2, 200)).cumsum(axis=1)
    found = focus({"x": x, "y": y}, "y ~ x", rows_in_time_order=True)
    assert found.status == "fail" and found.effects[0].ci_low > 0
    assert found.repaired[0].recommended.ci_low < 0 < found.repaired[0].recommended.ci_high


def test_errors_that_ignore_the_clusters_fail_the_interval(rng):
    site = np.repeat(np.arange(30), 10)
    data = trial(rng.normal(size=30)[site], rng.normal(size=30)[site] + rng.normal(size=300), site=site)
    assert focus(data, "y ~ x", cluster_by="site").status == "pass"
    found = focus(data, "y ~ x", cluster_by="site", standard_errors="classical")
    assert found.status == "fail" and "too narrow" in found.summary


def test_a_pattern_in_row_order_counts_only_if_the_variable_shares_it(rng):
    wave = np.sin(np.arange(300) / 3) * 2 + rng.normal(size=300)
    assert focus(trial(rng.normal(size=300), wave), "y ~ x").status == "pass"
    assert focus(trial(np.repeat(rng.normal(size=30), 10), wave), "y ~ x").status == "warn"


def test_a_logistic_model_is_judged_in_probability(rng):
    z = rng.uniform(-2, 2, 1500)
    x = z**2 / 2 + rng.normal(size=1500)
    found = focus({"x": x, "z": z, "y": rng.logistic(size=1500) < z**2 - 1}, family="binomial")
    assert found.status == "fail" and "percentage points" in found.summary
    assert found.repaired[0].recommended.ci_low < 0 < found.repaired[0].recommended.ci_high


def test_a_mixed_model_is_judged_too(rng):
    data, firm = curve_in_a_confounder(rng), np.arange(200) % 20
    found = focus(data | {"firm": firm, "y": data["y"] + rng.normal(size=20)[firm]}, "y ~ x + z + (1 | firm)")
    assert found.status == "fail" and found.repaired[0].estimate == pytest.approx(2, abs=0.2)


def test_separation_fails_it(rng):
    x = rng.normal(size=60)
    found = focus({"x": x, "y": x > 0}, "y ~ x", family="binomial")
    assert found.status == "fail" and found.summary.endswith("so it cannot be used.")


def test_an_absorbed_model_is_judged_within_its_levels(rng):
    data, firm = curve_in_a_confounder(rng), np.arange(200) % 20
    found = focus(data | {"firm": firm, "y": data["y"] + rng.normal(size=20)[firm]}, "y ~ x + z | firm")
    assert found.status == "fail" and found.repaired[0].estimate == pytest.approx(2, abs=0.2)


def test_an_effect_that_cannot_be_estimated_is_not_assessed(rng):
    data = curve_in_a_control(rng)
    found = focus(data | {"again": 1 - data["x"]}, "y ~ x + z + again")
    assert (found.status, found.effects[0].estimate) == ("not_assessed", None)


def test_each_remedy_has_its_own_effect_and_one_plot_shows_them(api, rng):
    x, z = rng.uniform(1, 4, size=(2, 200))
    data = {"x": x, "z": z, "y": np.exp(x / 2 + z / 2 + rng.normal(size=200) / 5)}
    answer = api.call("remedies", data, "y ~ x + z", {"focus": "x"})
    for remedy in answer["remedies"]:
        assert remedy["effects"] == api.call("effects", data, remedy["model"], variables=["x"])["effects"]
    estimates = [each["effects"][0]["estimate"] for each in (answer["focus"], *answer["remedies"])]
    dots = find(find(answer["plots"], kind="effect_by_remedy")["layers"], mark="points")
    assert dots["x"][::-1][: len(estimates)] == estimates and len(estimates) > 2
    plain = api.call("remedies", data, "y ~ x + z")
    assert (plain["focus"], plain["plots"], plain["remedies"][0]["effects"]) == (None, [], None)


def test_reports_show_it(rng):
    report = linecheck.diagnose(wrong_row(rng), "y ~ x + z", focus="x")
    assert "Focus: fail x" in str(report)
    assert "exclude_rows = [5]" in str(report) and "exclude_rows = [5]" in report.to_html()


def test_an_unknown_focus_is_refused(api, rng):
    [fault] = api.refusal(wrong_row(rng), "y ~ x", focus="z")["errors"]
    assert fault["pointer"] == "/options/focus" and "Add it to the formula" in fault["detail"]


def test_a_group_that_is_left_out_is_named_and_not_its_rows(rng):
    site = np.repeat(np.arange(16), 10)
    x = rng.normal(0, 0.3, 16)[site] + 3 * (site == 5)
    data = trial(x, 12 * (site == 5) + rng.normal(0, 0.3, 16)[site] + rng.normal(size=160), site=site)
    assert "site '5'" in focus(data, "y ~ x + (1 | site)").summary
