"""Does the focus tell what moves the effect of x from what does not? Its true effect is 2 unless a test says so."""

import numpy as np
import pytest

import linecheck
from tests.samples import seeded
from tests.support import BARE, ROOT, find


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


def panel(rng, starts, growth=0.0, drift=0.0):
    unit, year = np.divmod(np.arange(12 * len(starts)), 12)
    age, level = year - np.array(starts)[unit], rng.normal(size=len(starts))[unit] + np.sin(year)
    rest = growth * np.maximum(age, 0) + drift * year * (age > -50) + level + rng.normal(0, 0.3, len(unit))
    return trial((age >= 0) * 1, rest, unit=unit, year=year + 2000)


def focus(data, model="y ~ x + z", asked="x", **keywords):
    return linecheck.diagnose(data, model, focus=asked, **BARE, **keywords).focus


def stress(found, kind):
    return next(each for each in found.stresses if each.kind == kind)


def covers(effects, truth=2):
    return effects[0].recommended.ci_low < truth < effects[0].recommended.ci_high


@pytest.mark.parametrize(
    ("make", "status"), [(curve_in_a_control, "pass"), (curve_in_a_confounder, "fail"), (wrong_row, "fail")]
)
def test_the_status_follows_the_effect_and_the_interval_to_report_covers(make, status):
    found = [focus(make(rng)) for rng in seeded(15)]
    assert sum(each.status == status for each in found) >= 14
    assert sum(covers(each.repaired or each.effects) for each in found) >= 13


def test_ok_and_the_headline_follow_the_focus_and_the_status_stays_the_models(api, rng):
    data = curve_in_a_control(rng)
    plain, report = api.diagnose(data, "y ~ x + z"), api.diagnose(data, "y ~ x + z", focus="x")
    assert plain["focus"] is None and report["checks"] == plain["checks"]
    assert [report["verdict"][field] for field in ("ok", "headline", "status")] == [True, "pass", "fail"]
    assert report["verdict"]["summary"].startswith(report["focus"]["summary"])
    assert "For other uses, a curve along z is missing" in report["verdict"]["summary"]
    assert not api.diagnose(data, "y ~ x + z", focus="x", purpose="predict")["verdict"]["ok"]


def test_a_focus_can_stop_a_model_that_passes(api, rng):
    data = panel(rng, [6] * 15 + [99] * 15, drift=0.2)
    verdict = api.diagnose(data, "y ~ x | unit + year", focus="x", fail_on="warn", purpose="explain")["verdict"]
    assert (verdict["ok"], verdict["trust"]["estimates"]) == (False, "pass")


def test_each_stress_and_the_repair_can_be_posted(api, rng):
    z, t = rng.uniform(-2, 2, 200), np.arange(200)
    x = z**2 / 2 + rng.normal(size=200)
    data = {"x": x, "z": z, "t": t + rng.random(200) / 3, "y": np.exp(x / 4 + z**2 / 3 + rng.normal(size=200) / 4)}
    found = api.diagnose(data, {"formula": "y ~ x + z", "order_by": "t"}, focus="x")["focus"]
    assert [each["kind"] for each in found["stresses"]] == ["curve", "controls", "scale", "rows", "trend", "break"]
    for each in [*found["stresses"], {"model": found["repaired_model"], "effects": found["repaired"]}]:
        assert api.call("effects", data, each["model"], variables=["x"])["effects"] == each["effects"]


def test_a_sound_effect_has_nothing_to_report_in_its_place(rng):
    z = rng.uniform(0.5, 5, 2000)
    found = focus(trial(rng.integers(0, 2, 2000), z * rng.normal(size=2000), z=z))
    assert (found.status, found.repaired, found.repaired_model) == ("pass", None, None)


def test_a_bend_in_the_focus_changes_its_average_slope(rng):
    x = rng.exponential(size=2000)
    found = focus({"x": x, "y": np.log(x + 0.5) + rng.normal(size=2000) / 5}, "y ~ x")
    assert stress(found, "curve").status == "fail"
    assert found.repaired[0].estimate == pytest.approx(np.mean(1 / (x + 0.5)), rel=0.05)


def test_a_u_shape_is_not_passed_as_no_effect(rng):
    x = rng.uniform(-2, 2, 300)
    found = focus({"x": x, "y": x**2 + rng.normal(size=300)}, "y ~ x")
    assert found.status != "pass" and "rises in some rows and falls in others" in found.summary


def test_controls_that_interact_are_allowed_for(rng):
    z, g = rng.normal(size=500), rng.choice(["a", "b"], 500)
    both = z * np.where(g == "a", -1, 1)
    found = focus(trial(both / 2 + rng.normal(size=500), both + rng.normal(size=500), z=z, g=g), "y ~ x + z + g")
    assert found.status == "fail" and covers(found.repaired)


def test_unequal_spread_of_a_log_hides_an_effect_on_the_mean(rng):
    x = np.arange(2000) % 2
    data = {"x": x, "y": rng.lognormal(0, 0.4 + 0.8 * x)}
    found = focus(data, "log(y) ~ x")
    assert stress(found, "scale").status == "fail"
    assert found.repaired[0].estimate == pytest.approx(data["y"][x == 1].mean() - data["y"][x == 0].mean())


def test_rows_are_left_out_of_the_figure_to_report_only_if_they_are_plainly_errors(rng):
    data = wrong_row(rng)
    assert stress(found := focus(data, "y ~ x + z"), "rows").model.exclude_rows == [5]
    assert "report both" in found.summary and not (found.repaired_model and found.repaired_model.exclude_rows)
    data["y"][5] = -9999
    assert focus(data).repaired_model.exclude_rows == [5]


def test_the_cluster_on_which_it_hangs_is_named(rng):
    site = np.repeat(np.arange(16), 10)
    x = rng.normal(0, 0.3, 16)[site] + 3 * (site == 5)
    data = trial(x, 12 * (site == 5) + rng.normal(0, 0.3, 16)[site] + rng.normal(size=160), site=site)
    for found in (focus(data, "y ~ x + (1 | site)"), focus(data, "y ~ x", cluster_by="site")):
        assert stress(found, "cluster").status != "pass" and "site '5'" in stress(found, "cluster").summary


def test_series_that_only_both_grow_are_unrelated_beside_a_trend(rng):
    x, y = np.arange(80) / 10 + rng.normal(size=(2, 80))
    found = focus({"x": x, "y": y}, "y ~ x", rows_in_time_order=True)
    assert stress(found, "trend").status == "fail" and covers(found.repaired, 0)


def test_places_that_only_share_a_gradient_are_unrelated_beside_one(rng):
    east, north = rng.random((2, 300))
    x, y = 4 * east + rng.normal(size=(2, 300))
    found = focus({"x": x, "y": y, "e": east, "n": north}, "y ~ x", coordinates={"x": "e", "y": "n"})
    assert stress(found, "trend").status != "pass" and covers(found.repaired, 0)


def test_a_slope_that_is_one_step_is_dated(rng):
    days = np.datetime64("2024-01-01") + np.arange(100) * np.timedelta64(1, "D")
    data = {"day": days.astype(str).tolist(), "y": 4 * (np.arange(100) >= 31) + rng.normal(size=100)}
    step = stress(focus(data, "y ~ day", "day", order_by="day"), "break")
    assert step.status != "pass" and step.change == "with a step at 2024-02-01" and covers(step.effects, 0)


def test_series_that_drift_apart_never_pass(rng):
    x, y = rng.normal(0.3, 1, size=(2, 200)).cumsum(axis=1)
    assert focus({"x": x, "y": y}, "y ~ x", rows_in_time_order=True).status == "fail"


def test_units_that_were_already_rising_are_seen(rng):
    starts = [6] * 15 + [99] * 15
    found = focus(panel(rng, starts, drift=0.2), "y ~ x | unit + year")
    assert stress(found, "before").status == "fail" and covers(stress(found, "before").effects)
    assert focus(panel(rng, starts), "y ~ x | unit + year").status == "pass"


@pytest.mark.parametrize("formula", ["y ~ x | unit + year", "y ~ x + factor(unit) + factor(year)"])
def test_staggered_starts_give_the_imputation_estimate(rng, formula):
    data = panel(rng, [3, 6, 9] * 8 + [99] * 4, growth=0.5)
    levels = np.hstack([np.eye(28)[data["unit"]], np.eye(12)[data["year"] - 2000]])
    is_on = data["x"] == 1
    gaps = data["y"] - levels @ np.linalg.lstsq(levels[~is_on], data["y"][~is_on])[0]
    found = focus(data, formula, cluster_by="unit", order_by="year")
    assert (stress(found, "timing").status, stress(found, "before").status) == ("fail", "pass")
    assert found.repaired[0].estimate == pytest.approx(gaps[is_on].mean()) and found.repaired_model is None


def test_staggered_starts_in_counts_give_the_ratio_for_the_treated(rng):
    data = panel(rng, [3, 6, 9] * 8 + [99] * 4)
    data["y"] = rng.poisson(50 * np.exp(data["unit"] / 30 + 0.3 * data["x"]))
    [effect] = stress(focus(data, "y ~ x | unit + year", family="poisson"), "timing").effects
    assert effect.relative.ci_low < np.expm1(0.3) < effect.relative.ci_high < 0.5


def test_errors_that_ignore_the_clusters_fail_the_interval(rng):
    site = np.repeat(np.arange(30), 10)
    data = trial(rng.normal(size=30)[site], rng.normal(size=30)[site] + rng.normal(size=300), site=site)
    assert focus(data, "y ~ x", cluster_by="site").status == "pass"
    found = focus(data, "y ~ x", cluster_by="site", standard_errors="classical")
    assert found.status == "fail" and "its interval does not allow for" in found.summary


def test_a_pattern_in_row_order_counts_only_if_the_variable_shares_it(rng):
    wave = np.sin(np.arange(300) / 3) * 2 + rng.normal(size=300)
    assert focus(trial(rng.normal(size=300), wave), "y ~ x").status == "pass"
    assert focus(trial(np.repeat(rng.normal(size=30), 10), wave), "y ~ x").status == "warn"


def test_a_logistic_model_is_judged_in_probability(rng):
    z = rng.uniform(-2, 2, 1500)
    x = z**2 / 2 + rng.normal(size=1500)
    found = focus({"x": x, "z": z, "y": rng.logistic(size=1500) < z**2 - 1}, family="binomial")
    assert found.status == "fail" and "percentage points" in found.summary and covers(found.repaired, 0)


@pytest.mark.parametrize("formula", ["y ~ x + z + (1 | firm)", "y ~ x + z | firm"])
def test_grouped_models_are_judged_too(rng, formula):
    data, firm = curve_in_a_confounder(rng), np.arange(200) % 20
    found = focus(data | {"firm": firm, "y": data["y"] + rng.normal(size=20)[firm]}, formula)
    assert found.status == "fail" and found.repaired[0].estimate == pytest.approx(2, abs=0.2)


def test_separation_fails_it(rng):
    x = rng.normal(size=60)
    found = focus({"x": x, "y": x > 0}, "y ~ x", family="binomial")
    assert found.status == "fail" and found.summary.endswith("Do not report it.")


def test_a_category_is_headed_by_its_joint_test_and_not_its_luckiest_contrast():
    for rng in seeded(30):
        report = linecheck.diagnose({"g": list("abcdefghijkl") * 20, "y": rng.normal(size=240)}, "y ~ g", focus="g")
        joint, luckiest = report.focus.joint_test.p_value, min(e.recommended.p_value for e in report.focus.effects)
        assert joint == pytest.approx(report.fit.terms[0].recommended.p_value, rel=0.1)
        if luckiest < 0.05 < joint:
            assert "is not clear (11 contrasts tested together" in report.focus.summary
            return
    pytest.fail("No draw had a lucky contrast.")


def test_fragility_is_cinelli_and_hazletts_and_is_confirmed_by_a_refit(rng):
    z, w, noise, error = rng.normal(size=(4, 150))
    data = trial(z + noise, z + 7 * error, z=z, w=w)
    report = linecheck.diagnose(data, "y ~ x + z + w", focus="x")
    found, slope = report.focus.fragility, report.fit.coefficients[1]
    f = slope.estimate / slope.std_error / np.sqrt(146)
    assert found.robustness_value == pytest.approx((np.sqrt(f**4 + 4 * f**2) - f**2) / 2)
    # A cause as strong as z moves the estimate as leaving z out does.
    without = linecheck.diagnose(data, "y ~ x + w").fit.coefficients[1]
    bias = abs(without.estimate - slope.estimate) / without.std_error / np.sqrt(147)
    assert found.strongest_measured == "z"
    assert found.measured_strength / np.sqrt(1 - found.measured_strength) == pytest.approx(bias)
    assert found.rows_to_overturn == len(found.rows) > 0
    assert not covers(focus(data, "y ~ x + z + w", exclude_rows=found.rows[:-1]).effects, 0)
    assert covers(focus(data, "y ~ x + z + w", exclude_rows=found.rows).effects, 0)


def test_an_unclear_effect_has_nothing_to_overturn(rng):
    assert focus({"x": [0, 1] * 50, "y": rng.normal(size=50).repeat(2)}, "y ~ x").fragility.rows_to_overturn is None


def test_a_change_between_two_values_counts_curves_and_jumps(api, rng):
    x = rng.uniform(0, 10, 300)
    data, asked = {"x": x, "y": x**2 + 5 * (x > 4) + rng.normal(size=300)}, {"variable": "x", "from": 2, "to": 6}
    report = api.diagnose(data, "y ~ x + I(x^2) + I(x > 4)", focus=asked)
    b = [each["estimate"] for each in report["fit"]["coefficients"]]
    assert report["focus"]["effects"][0]["estimate"] == pytest.approx(4 * b[1] + 32 * b[2] + b[3])
    assert report["options"]["focus"] == asked


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("z", "Add it to the formula"),
        ("x:w", "Add log(x) * w"),
        ("x:x", "twice"),
        ({"variable": "x", "from": 0, "to": 1}, "no value where 'x' is 0"),
        ({"variable": "x", "from": 1, "to": 1.0}, "given twice"),
        ({"variable": "x", "from": "low", "to": 1}, "takes a number"),
    ],
)
def test_a_focus_that_makes_no_sense_is_refused(api, rng, asked, words):
    data = dict(zip("xyzw", rng.uniform(1, 2, (4, 40)), strict=True))
    [fault] = api.refusal(data, "y ~ log(x) + w", focus=asked)["errors"]
    assert fault["pointer"] == "/options/focus" and words in fault["detail"]


def test_a_focus_that_is_not_identified_is_refused_and_the_one_that_is_offered(rng):
    data = panel(rng, [6] * 10 + [99] * 10)
    data |= {"treated": (data["unit"] < 10) * 1, "after": (data["year"] >= 2006) * 1}
    with pytest.raises(linecheck.InputError, match="never changes within a level of unit") as refusal:
        focus(data, "y ~ treated * after | unit + year", "treated")
    offered = focus(data, "y ~ treated * after | unit + year", refusal.value.actions[0].value)
    spelt_out = focus(data, "y ~ I(unit < 10 & year >= 2006) | unit + year", "I(unit < 10 & year >= 2006)")
    for found in (offered, spelt_out):
        assert found.effects[0].estimate == pytest.approx(focus(data, "y ~ x | unit + year").effects[0].estimate)
        assert stress(found, "before").status == "pass"


def test_each_remedy_has_its_own_effect_and_one_plot_and_table_show_them(api, rng):
    x, z = rng.uniform(1, 4, size=(2, 200))
    data = {"x": x, "z": z, "y": np.exp(x / 2 + z / 2 + rng.normal(size=200) / 5)}
    answer = api.call("remedies", data, "y ~ x + z", {"focus": "x"})
    for remedy in answer["remedies"]:
        assert remedy["effects"] == api.call("effects", data, remedy["model"], variables=["x"])["effects"]
    estimates = [each["effects"][0]["estimate"] for each in (answer["focus"], *answer["remedies"])]
    dots = find(find(answer["plots"], kind="effect_by_remedy")["layers"], mark="points")
    assert dots["x"][::-1] == estimates and len(estimates) > 2
    first = linecheck.remedies(data, "y ~ x + z", focus="x").to_frame().iloc[0]
    compared = linecheck.compare(data, ["y ~ x + z", answer["remedies"][0]["model"]]).table
    assert first["effect"] == estimates[1] and first["delta_aic"] == pytest.approx(-compared[0].delta_aic)
    plain = api.call("remedies", data, "y ~ x + z")
    assert (plain["focus"], plain["plots"], plain["remedies"][0]["effects"]) == (None, [], None)


def test_equal_requests_get_equal_stresses(rng):
    data = panel(rng, [3, 6, 9, 99] * 4, growth=0.3) | {"z": rng.normal(size=192), "n": rng.integers(1, 3, 192)}
    order, design = rng.permutation(192), {"cluster_by": "unit", "order_by": "year"}
    shuffled, repeated = ({k: v[rows] for k, v in data.items()} for rows in (order, np.arange(192).repeat(data["n"])))
    absorbed, dummies = "y ~ x + z | unit + year", "y ~ x + z + factor(unit) + factor(year)"
    pairs = [
        (focus(data, absorbed, **design), focus(shuffled, absorbed, **design)),
        (focus(data, absorbed, **design), focus(data, dummies, **design)),
        (focus(repeated, "y ~ x + z"), focus(data, "y ~ x + z", weights="n", weight_type="frequency")),
    ]
    for first, second in pairs:
        assert [(s.kind, s.status) for s in first.stresses] == [(s.kind, s.status) for s in second.stresses]
        estimates = [[s.effects[0].estimate for s in each.stresses] for each in (first, second)]
        assert estimates[0] == pytest.approx(estimates[1])
        assert first.fragility.rows_to_overturn == second.fragility.rows_to_overturn


def test_reports_lead_with_it_and_show_each_stress(rng):
    report = linecheck.diagnose(curve_in_a_control(rng), "y ~ x + z", focus="x")
    assert str(report).startswith("PASS  the effect of x in y ~ x + z")
    assert report.plots[0].kind == "effect_by_stress"
    for text in (str(report), report.to_html()):
        assert text.index("controls: with a curve in z") < text.index("For other uses of the model")


@pytest.mark.parametrize("asked", [None, "x"])
def test_a_summary_is_short_however_much_is_wrong(rng, asked):
    data = curve_in_a_confounder(rng)
    data["y"] = data["y"] + np.exp(data["z"]) * rng.exponential(size=200) + np.arange(200) / 20
    data["y"][:3] += 60
    verdict = linecheck.diagnose(data, "y ~ x + z", focus=asked, rows_in_time_order=True).verdict
    assert verdict.status == "fail" and len(verdict.summary.split()) <= 60


def test_without_a_focus_the_summary_leads_with_what_can_be_used(rng):
    x = rng.uniform(0.2, 5, 400)
    verdict = linecheck.diagnose(trial(x, x * rng.normal(size=400)), "y ~ x").verdict
    assert verdict.status == "fail" and verdict.summary.startswith(
        "The estimates and recommended intervals can be used"
    )


def test_no_figure_is_offered_while_a_column_that_biases_it_is_left_out():
    """Within each species, longer bills are deeper. A curve through all three does not show that."""
    report = linecheck.diagnose(
        ROOT / "docs/penguins.csv", "bill_depth_mm ~ bill_length_mm", focus="bill_length_mm", candidates=["species"]
    )
    assert (report.focus.status, report.focus.repaired) == ("fail", None)
    assert "Add species" in report.focus.summary
