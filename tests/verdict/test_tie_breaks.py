import numpy as np

from benchmarks.verdicts import causes
from tests.samples import example, seeded
from tests.support import find


def test_an_outlier_and_a_curve_do_not_hide_each_other(api):
    checks = example(api, "masked")["checks"]
    assert find(checks["linearity"]["tests"], name="reset")["p_value"] > 0.1
    assert (checks["linearity"]["status"], checks["influence"]["rows"]) == ("fail", [11])


def test_a_curve_and_an_outlier_on_its_long_side_are_not_taken_for_a_skew(api):
    for rng in seeded(8):
        x = rng.uniform(0, 3, 40)
        y = np.exp(x) + 0.6 * rng.normal(size=40)
        y[4] += 14
        assert {"linearity", "influence"} <= causes(api.diagnose({"x": x, "y": y}, plots=[]))


def test_one_stray_row_among_many_is_named_and_not_called_heavy_tails(api):
    named = 0
    for rng in seeded(8):
        x, error = rng.normal(size=(2, 600))
        x[5], error[5] = 0.3, 9
        report = api.diagnose({"x": x, "y": x + error}, plots=[])
        verdict, checks = report["verdict"], report["checks"]
        if verdict["primary_issue"] == "influence":
            named += 1
            assert (checks["influence"]["rows"], checks["normality"]["explained_by"]) == ([5], "influence")
            assert checks["influence"]["effect"]["value"] >= checks["influence"]["effect"]["warn_at"]
            assert (verdict["status"], verdict["trust"]["confidence_intervals"]) == ("warn", "pass")
    assert named >= 7


def test_a_curve_that_skews_the_residuals_is_one_problem(api, rng):
    x = rng.normal(size=150)
    report = api.diagnose({"x": x, "y": 2 * x**2 + rng.normal(size=150)})
    alarms = {name: check["explained_by"] for name, check in report["checks"].items() if check["status"] != "pass"}
    assert alarms.pop("linearity") is None
    assert alarms["normality"] == "linearity"
    assert set(alarms.values()) == {"linearity"}


def test_swapped_values_are_influence_even_among_skewed_errors(api, rng):
    height = rng.normal(170, 9, 200)
    weight = 0.9 * height - 95 + rng.gamma(4, 3, 200)
    height[11], weight[11] = weight[11], height[11]
    report = api.diagnose({"x": height, "y": weight})
    assert (report["verdict"]["primary_issue"], report["checks"]["influence"]["rows"][0]) == ("influence", 11)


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
