import numpy as np
import pytest
from scipy import stats

from linecheck.plots.registry import KINDS
from linecheck.stats.qq import simultaneous_band, theoretical_quantiles
from tests.support import LINE, REFERENCE, coefficient, find

DATA = REFERENCE["datasets"]["large"]
MODEL = {"formula": "y ~ x + z + g", "order_by": "t", "cluster_by": "site"}
OF_OTHER_MODELS = {"binned_residuals", "calibration", "rootogram", "caterpillar", "random_effects_qq"}
OF_ALARMS = {"curve_as_judged", "spread_as_judged", "slopes_by_group", "interaction_as_judged"}


def layer(report, plot_id, **identity):
    return find(find(report["plots"], id=plot_id)["layers"], **identity)


def test_every_kind_is_drawn_with_parallel_finite_arrays_inside_its_domain(api):
    report = api.diagnose(DATA, MODEL | {"coordinates": {"x": "x", "y": "w"}}, plots="all", label="site")
    assert {plot["kind"] for plot in report["plots"]} - OF_ALARMS == set(KINDS) - OF_OTHER_MODELS - OF_ALARMS
    assert len({plot["id"] for plot in report["plots"]}) == len(report["plots"])
    for plot in report["plots"]:
        for drawn in plot["layers"]:
            arrays = [values for values in drawn.values() if isinstance(values, list)]
            assert len({len(values) for values in arrays}) == 1, plot["id"]
            assert all(None not in values for values in arrays), plot["id"]
            for axis in "xy" if drawn["mark"] == "points" else "":
                assert plot[axis]["domain"][0] <= min(drawn[axis]) <= max(drawn[axis]) <= plot[axis]["domain"][1]


def test_points_are_the_observations(api):
    report = api.diagnose(DATA, MODEL)
    rows, points = report["observations"], layer(report, "residuals_vs_fitted", mark="points")
    assert (points["row"], points["x"], points["y"]) == (rows["row"], rows["fitted"], rows["residual"])
    qq = layer(report, "qq", mark="points")
    assert qq["x"] == pytest.approx(stats.norm.ppf((stats.rankdata(rows["standardized"]) - 0.5) / 160))
    assert layer(report, "residuals_vs_order", mark="points")["group"] == DATA["site"]


def test_a_histogram_is_a_density(api):
    bars = layer(api.diagnose(DATA, bins=7), "histogram", mark="bars")
    assert (len(bars["y"]), sum(bars["count"])) == (7, 160)
    assert np.subtract(bars["x_high"], bars["x_low"]) @ bars["y"] == pytest.approx(1)


def test_the_fit_and_its_band_equal_predictions(api):
    model = {"formula": "y ~ poly(x, 2)", "cluster_by": "site"}
    report = api.diagnose(DATA, model)
    line, band = (layer(report, "response_vs_predictor:x", mark=mark) for mark in ("line", "band"))
    predicted = api.call("predict", DATA, model, new_data={"x": line["x"]})
    assert line["y"] == pytest.approx(predicted["predictions"]["estimate"])
    assert band["y_low"] == pytest.approx(predicted["recommended"]["ci_low"])
    assert "recommended 95% interval" in find(report["plots"], id="response_vs_predictor:x")["how_to_read"]


@pytest.mark.parametrize("n", [60, 3000])
@pytest.mark.parametrize("design", [{}, {"cluster_by": "site"}, {"rows_in_time_order": True}])
def test_a_band_without_an_intercept_closes_at_the_origin(api, rng, design, n):
    data = {"x": np.arange(n) % 20, "site": np.arange(n) // 6, "y": np.arange(n) % 20 + rng.normal(size=n)}
    model = {"formula": "y ~ 0 + x", **design}
    band = layer(api.diagnose(data, model), "response_vs_predictor:x", mark="band")
    predicted = api.call("predict", data, model, new_data={"x": band["x"]})["recommended"]
    assert band["y_low"][0] == band["y_high"][0] == 0
    assert band["y_high"] == pytest.approx(predicted["ci_high"])


@pytest.mark.parametrize(("example", "beyond"), [("overdispersed", 0), ("influential", 1)])
def test_rows_lie_beyond_cooks_contours_only_where_the_check_says_so(api, example, beyond):
    report = api.call("diagnose", **api.example(example))
    points = layer(report, "residuals_vs_leverage", mark="points")
    leverage, residual = np.array([points["x"], points["y"]])
    distances = residual**2 * leverage / (1 - leverage) / report["fit"]["rank"]
    assert (distances > 0.5).sum() == report["checks"]["influence"]["row_count"] == beyond


def test_an_alarm_found_after_a_repair_has_a_plot_of_those_residuals(api):
    report = api.call("diagnose", **api.example("left_out"))
    check = report["checks"]["equal_variance"]
    assert check["summary"].startswith("After allowing for species, spread shrinks")
    assert find(report["plots"], id=check["plots"][0])["title"].endswith("after allowing for species")
    smooth = layer(report, check["plots"][0], role="smooth")["y"]
    assert smooth[0] > 1.1 * smooth[-1]


def test_a_check_that_passes_says_which_other_problem_marks_its_plots(api):
    curved, sound = (api.call("diagnose", **api.example(name))["checks"] for name in ("curved", "sound"))
    assert "the curve along fertiliser_kg" in curved["independence"]["about_plots"]
    assert [check["about_plots"] for check in (curved["linearity"], *sound.values())] == [None] * (len(sound) + 1)


def test_slopes_that_differ_are_drawn_and_excuse_the_bow_tie(api):
    request = api.example("repeated_measures")
    report = api.call("diagnose", **request)
    assert report["checks"]["independence"]["plots"][0] == "slopes_by_group:week"
    assert "bow tie" in report["checks"]["equal_variance"]["about_plots"]
    lines, rows = layer(report, "slopes_by_group:week", role="smooth"), report["observations"]
    patient, week = (np.array(request["data"][name])[rows["row"]] for name in ("patient", "week"))
    slopes = [np.polyfit(week[patient == p], np.array(rows["residual"])[patient == p], 1)[0] for p in set(patient)]
    assert np.subtract(lines["y_end"], lines["y"]) / 7 == pytest.approx(sorted(slopes))


def test_a_missing_interaction_is_drawn_as_lines_that_cross(api, rng):
    a, b, noise = rng.normal(size=(3, 200))
    report = api.diagnose({"a": a, "b": b, "y": a * b + noise}, "y ~ a + b")
    lines = layer(report, report["checks"]["linearity"]["plots"][0], role="smooth")
    assert np.sign(np.subtract(lines["y_end"], lines["y"])).tolist() == [-1, 1]


def test_binned_residuals_allow_for_overdispersion(api):
    bins = layer(api.call("diagnose", **api.example("overdispersed")), "binned_residuals", name="bins")
    assert sum(bins["flagged"]) <= 1


def test_every_variable_that_an_alarm_names_is_drawn(api, rng):
    data = {f"v{j}": rng.normal(size=2000) for j in range(8)}
    bends = sum(size * data[f"v{j}"] ** 2 for j, size in enumerate((1, 0.8, 0.6)))
    data["y"] = bends + rng.normal(size=2000) * np.exp(0.3 * data["v6"] + 0.3 * data["v7"])
    report = api.diagnose(data, "y ~ .")
    for check in (report["checks"][name] for name in ("linearity", "equal_variance")):
        drawn = {find(report["plots"], id=plot_id)["variable"] for plot_id in check["plots"]}
        assert set() < {name for name in data if f" {name} " in check["summary"]} - {"y"} <= drawn


@pytest.mark.parametrize("n", [200, 20_000])
def test_the_smooth_follows_a_curve(api, rng, n):
    x = rng.uniform(-1, 1, n)
    smooth = layer(
        api.diagnose({"x": x, "y": x**2 + 0.05 * rng.normal(size=n)}), "residuals_vs_predictor:x", role="smooth"
    )
    assert smooth["y"] == pytest.approx(np.square(smooth["x"]) - 1 / 3, abs=0.2)


def test_an_added_variable_plot_has_the_coefficient_as_its_slope(api):
    report = api.diagnose(DATA, MODEL, plots=["added_variable"])
    points = layer(report, "added_variable:z", mark="points")
    assert np.polyfit(points["x"], points["y"], 1)[0] == pytest.approx(coefficient(report, "z")["estimate"])


def test_few_values_get_boxes(api):
    boxes = layer(api.diagnose(DATA, "y ~ k"), "response_vs_predictor:k", mark="boxes")
    groups = [np.array(DATA["y"])[np.array(DATA["k"]) == k] for k in boxes["x"]]
    assert boxes["x"] == [1, 2, 3, 4]
    assert boxes["q3"] == pytest.approx([np.quantile(group, 0.75) for group in groups])


def test_axes_follow_their_column(api, rng):
    data = {
        "size": rng.lognormal(0, 2, 28),
        "day": [f"2024-02-{d + 1:02}" for d in range(28)],
        "y": rng.normal(size=28),
    }
    plots = api.diagnose(data, "y ~ size + day")["plots"]
    assert find(plots, id="residuals_vs_predictor:size")["x"]["scale"] == "log"
    dates = find(plots, id="residuals_vs_predictor:day")
    assert (dates["x"]["type"], find(dates["layers"], mark="points")["x"][0]) == ("date", 1706745600000)


def test_thinning_keeps_flagged_rows_and_extremes_and_changes_no_statistic(api, rng):
    x, e = rng.normal(size=(2, 5000))
    e[1234] = 60
    thin, whole = (api.diagnose({"x": x, "y": x + e}, max_points=most) for most in (100, 5000))
    points = layer(thin, "residuals_vs_fitted", mark="points")
    assert len(points["row"]) == 100
    assert {1234, x.argmin(), x.argmax(), e.argmin()} <= set(points["row"])
    assert points["flagged"][points["row"].index(1234)]
    assert (thin["observations"]["sampled"], thin["checks"]) == (True, whole["checks"])


def test_a_wide_model_draws_the_telling_variables_and_names_the_rest(api, rng):
    data = {f"v{j}": rng.normal(size=200) for j in range(20)}
    data["y"] = data["v17"] ** 2 + rng.normal(size=200)
    report = api.diagnose(data, "y ~ .", plots=["residuals_vs_predictor"])
    assert len(report["plots"]) == 4
    assert "v17" in [plot["variable"] for plot in report["plots"]]
    assert find(report["notes"], code="plots_left_out")["actions"][0]["field"] == "/options/plot_variables"
    named = api.diagnose(data, "y ~ .", plots=["residuals_vs_predictor"], plot_variables=["v3"])
    assert [plot["variable"] for plot in named["plots"]] == ["v3"]


def test_an_unknown_kind_suggests_the_nearest(api):
    assert "'histogram'" in api.refusal(LINE, plots=["histgram"])["detail"]


@pytest.mark.parametrize("n", [12, 60, 600])
def test_normal_samples_leave_the_qq_band_about_one_time_in_twenty(rng, n):
    samples = np.sort(stats.zscore(rng.normal(size=(2000, n)), axis=1))
    x, low, high = simultaneous_band(n, 0.95)
    places = theoretical_quantiles(np.arange(n), n)
    escapes = (samples < np.interp(places, x, low)) | (samples > np.interp(places, x, high))
    assert 0.025 <= escapes.any(axis=1).mean() <= 0.08
