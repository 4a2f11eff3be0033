import numpy as np
import pytest
from scipy import stats

from benchmarks.scenarios import wander
from tests.support import coefficient, find, statuses


def example(api, name, model=None, **options):
    request = api.example(name)
    return api.diagnose(request["data"], request["model"] | (model or {}), **request.get("options", {}), **options)


@pytest.mark.parametrize(
    ("name", "issue", "trust"),
    [
        ("sound", None, "pass pass pass pass"),
        ("curved", "linearity", "fail fail fail fail"),
        ("funnel", "equal_variance", "pass fail pass fail"),
        ("clustered", "independence", "pass fail pass warn"),
        ("autocorrelated", "independence", "pass fail pass warn"),
        ("skewed", "normality", "pass pass pass fail"),
        ("influential", "influence", "fail fail fail fail"),
        ("masked", "linearity", "fail fail fail fail"),
        ("left_out", "independence", "fail fail fail fail"),
    ],
)
def test_each_example_teaches_its_lesson(api, name, issue, trust):
    verdict = example(api, name)["verdict"]
    assert (verdict["primary_issue"], verdict["ok"]) == (issue, issue is None)
    assert " ".join(verdict["trust"].values()) == trust


def test_an_outlier_and_a_curve_do_not_hide_each_other(api):
    checks = example(api, "masked")["checks"]
    assert find(checks["linearity"]["tests"], name="reset")["p_value"] > 0.1
    assert (checks["linearity"]["status"], checks["influence"]["rows"]) == ("fail", [11])


def test_a_curve_that_skews_the_residuals_is_one_problem(api, rng):
    x = rng.normal(size=150)
    report = api.diagnose({"x": x, "y": 2 * x**2 + rng.normal(size=150)})
    alarms = {name: check["explained_by"] for name, check in report["checks"].items() if check["status"] != "pass"}
    assert alarms.pop("linearity") is None
    assert alarms["normality"] == "linearity"
    assert set(alarms.values()) == {"linearity"}


def test_shifts_equal_a_refit_without_the_rows(api):
    influence = example(api, "influential")["checks"]["influence"]
    refit = example(api, "influential", {"exclude_rows": influence["rows"]})
    assert influence["shifts"][0]["estimate_without"] == pytest.approx(coefficient(refit)["estimate"])


def test_robust_errors_change_trust_and_never_a_status(api):
    robust, classical = example(api, "funnel"), example(api, "funnel", {"standard_errors": "classical"})
    assert statuses(robust) == statuses(classical)
    assert [r["verdict"]["trust"]["recommended_intervals"] for r in (robust, classical)] == ["pass", "fail"]


def test_conclusion_changes_where_clusters_undo_significance(api):
    report = example(api, "clustered")
    slope = coefficient(report, "class_size")
    assert slope["p_value"] < 0.05 < slope["recommended"]["p_value"]
    assert slope["recommended"]["conclusion_changes"] is True


def test_clusters_get_their_correlation_and_effective_size(api, rng):
    g = np.repeat(np.arange(400), 5)
    data = {"g": g, "x": rng.normal(size=2000), "y": rng.normal(size=400)[g] + rng.normal(size=2000)}
    check = api.diagnose(data, {"formula": "y ~ x", "cluster_by": "g"})["checks"]["independence"]
    assert check["clustering"] == pytest.approx(
        {"clusters": 400, "intraclass_correlation": 0.5, "effective_sample_size": 2000 / 3}, rel=0.1
    )
    assert "mixed model" in " ".join(check["advice"])


@pytest.mark.parametrize(("noisy", "word"), [("small", "too small"), ("large", "too large")])
def test_unequal_groups_say_which_way_p_values_are_off(api, rng, noisy, word):
    g = np.repeat(["large", "small"], [160, 40])
    report = api.diagnose({"g": g, "y": rng.normal(size=200) * np.where(g == noisy, 3.5, 1)}, "y ~ g")
    assert f"p-value {word}" in report["checks"]["equal_variance"]["summary"]


def test_opposite_skews_show_within_subgroups(api, rng):
    g = np.repeat(["up", "down"], 200)
    report = api.diagnose({"g": g, "y": rng.gamma(2, size=400) * np.where(g == "up", 1, -1)}, "y ~ g")
    assert report["checks"]["normality"]["status"] == "fail"
    assert "where g is" in report["checks"]["normality"]["summary"]


def test_bare_row_order_only_warns(api, rng):
    data = {"x": rng.normal(size=200), "y": wander(rng, 200, 0.8)}
    bare, declared = (api.diagnose(data, {"formula": "y ~ x", "rows_in_time_order": flag}) for flag in (False, True))
    found = [(r["checks"]["independence"]["basis"], r["checks"]["independence"]["status"]) for r in (bare, declared)]
    assert found == [("row_order_only", "warn"), ("declared", "fail")]
    assert bare["verdict"]["ok"]
    assert not api.diagnose(data, fail_on="warn")["verdict"]["ok"]


def test_rows_sorted_by_the_response_raise_no_alarm(api, rng):
    x = rng.normal(size=100)
    y = x + rng.normal(size=100)
    check = api.diagnose({"x": x[np.argsort(y)], "y": np.sort(y)})["checks"]["independence"]
    assert check["status"] == "not_assessed"
    assert check["questions"]


def test_an_order_with_many_ties_says_so(api, rng):
    data = {"x": rng.normal(size=90), "y": rng.normal(size=90), "year": np.repeat([2001, 2002, 2003], 30)}
    check = api.diagnose(data, {"formula": "y ~ x", "order_by": "year"})["checks"]["independence"]
    assert check["status"] == "not_assessed"
    assert "share a value of year" in check["summary"]


def test_the_season_is_worked_out_from_dates(api, rng):
    months = [f"{2000 + i // 12}-{i % 12 + 1:02}-01" for i in range(144)]
    data = {"month": months, "x": rng.normal(size=144), "y": wander(rng, 144, 0.6, 12)}
    check = api.diagnose(data, {"formula": "y ~ x", "order_by": "month"})["checks"]["independence"]
    assert check["status"] == "fail"
    assert "one season apart" in check["summary"]


def test_a_pass_on_little_data_says_how_little_could_be_seen(api, rng):
    small, large = (api.diagnose({"x": rng.normal(size=n), "y": rng.normal(size=n)}) for n in (14, 2000))
    for name in ("linearity", "equal_variance", "normality"):
        assert "could have gone unseen" in small["checks"][name]["summary"]
        assert "could have gone unseen" not in large["checks"][name]["summary"]


def test_alpha_sets_how_much_evidence_an_alarm_takes(api, rng):
    x = np.linspace(-1, 1, 40)
    e = rng.normal(size=40)
    data = {"x": x, "y": 1.3 * x**2 + e - np.polyval(np.polyfit(x, e, 6), x)}
    found = [api.diagnose(data, alpha=alpha)["checks"]["linearity"]["status"] for alpha in (0.001, 0.05, 0.4)]
    assert found == ["pass", "warn", "fail"]


def test_collinearity_is_judged_between_variables_and_stays_out_of_the_verdict(api, rng):
    x = rng.uniform(50, 60, 200)
    data = {"x": x, "twin": x + 0.3 * rng.normal(size=200), "z": rng.normal(size=200), "y": rng.normal(size=200)}
    overlapping = api.diagnose(data, "y ~ x + twin")
    assert (statuses(overlapping)["collinearity"], overlapping["verdict"]["status"]) == ("fail", "pass")
    assert statuses(api.diagnose(data, "y ~ x * z + I(x^2)"))["collinearity"] == "pass"


def test_a_yes_or_no_response_is_sent_to_logistic_regression(api, rng):
    x = rng.normal(size=200)
    report = api.diagnose({"x": x, "y": x + rng.normal(size=200) > 0})
    assert "Logistic regression" in report["verdict"]["summary"]


def test_one_check_equals_its_part_of_the_report(api):
    request, whole = api.example("funnel"), example(api, "funnel")
    for name, check in whole["checks"].items():
        part = api.send_json(f"/v1/checks/{name}", request).json()
        assert part["check"] == check
        assert [plot["id"] for plot in part["plots"]] == check["plots"]


def test_swapped_values_are_influence_even_among_skewed_errors(api, rng):
    height = rng.normal(170, 9, 200)
    weight = 0.9 * height - 95 + rng.gamma(4, 3, 200)
    height[11], weight[11] = weight[11], height[11]
    report = api.diagnose({"x": height, "y": weight})
    assert (report["verdict"]["primary_issue"], report["checks"]["influence"]["rows"][0]) == ("influence", 11)


def test_a_curve_is_blamed_on_its_predictor_rather_than_the_fitted_values(api, rng):
    dose, g = np.repeat([0.5, 1, 2], 40), np.tile(["a", "b"], 60)
    data = {"dose": dose, "g": g, "y": 11 * np.log(dose) + 2 * (g == "a") + 2 * rng.normal(size=120)}
    assert api.diagnose(data, "y ~ dose + g")["verdict"]["summary"].startswith("The relation of y to dose curves down")


def test_a_row_that_pulls_within_chance_is_still_mentioned(api):
    x = [*range(1, 12), 16]
    check = api.diagnose({"x": x, "y": np.add(x, [1, -1, -1, 1, 0, 1, -1, 0, 1, -1, 0, 2.2])})["checks"]["influence"]
    assert check["status"] == "pass"
    assert "index 11 (the 12th row) alone moves x" in check["summary"]


def test_extreme_skew_in_a_modest_sample_costs_the_intervals_too(api):
    e = np.random.default_rng(3).permutation(np.exp(1.3 * stats.norm.ppf(np.linspace(0.01, 0.99, 50))))
    trust = api.diagnose({"x": np.arange(50) % 2, "y": e})["verdict"]["trust"]
    assert (trust["estimates"], trust["recommended_intervals"]) == ("pass", "warn")


def test_many_gross_errors_are_influence_and_the_list_is_capped(api, rng):
    x, coded = rng.normal(size=3000), rng.choice(3000, 150, replace=False)
    y = x + rng.normal(size=3000)
    y[coded] = -500
    report = api.diagnose({"x": x, "y": y})
    influence = report["checks"]["influence"]
    assert (report["verdict"]["primary_issue"], influence["row_count"], len(influence["rows"])) == (
        "influence",
        150,
        100,
    )
    assert set(influence["rows"]) <= set(coded.tolist())
