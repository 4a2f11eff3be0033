import numpy as np

from tests.samples import seeded
from tests.support import BARE, find, statuses


def test_a_curve_is_blamed_on_its_predictor_rather_than_the_fitted_values(api, rng):
    dose, g = np.repeat([0.5, 1, 2], 40), np.tile(["a", "b"], 60)
    data = {"dose": dose, "g": g, "y": 11 * np.log(dose) + 2 * (g == "a") + 2 * rng.normal(size=120)}
    assert "The relation of y to dose curves down" in api.diagnose(data, "y ~ dose + g")["verdict"]["summary"]


def test_a_mean_for_every_cell_has_no_curve_to_miss(api):
    for rng in seeded(15):
        a, b = rng.integers(0, 2, (2, 600))
        report = api.diagnose({"a": a, "b": b, "y": rng.lognormal(0.3 * a + 0.2 * b, 1)}, "y ~ a * b", **BARE)
        assert statuses(report)["linearity"] == "not_assessed"


def test_a_faint_wiggle_is_told_by_the_test_that_shows_it(api):
    alarms = 0
    for rng in seeded(20):
        x = rng.uniform(-2, 2, 200)
        check = api.diagnose({"x": x, "y": x + 0.5 * np.sin(3 * x) + rng.normal(size=200)})["checks"]["linearity"]
        if check["status"] != "pass":
            alarms += 1
            assert find(check["tests"], name="curve")["p_value"] < 0.02
    assert alarms >= 12


def test_the_spline_advised_for_a_curve_that_is_there_is_richer_and_is_the_one_offered(api, rng):
    x = rng.uniform(0, 10, 400)
    data = {"x": x, "y": np.sin(1.5 * x) + 0.3 * rng.normal(size=400)}
    check = api.diagnose(data, "y ~ ns(x, df = 4)", **BARE)["checks"]["linearity"]
    assert "ns(x, df = 6)" in check["advice"][0]
    assert check["actions"][0]["value"] == "y ~ ns(x, df = 6)"


def test_a_log_of_the_predictor_is_advised_only_for_a_curve_that_flattens(api, rng):
    x, noise = rng.uniform(1, 10, 200), rng.normal(size=200)
    for y, flattens in ((10 * np.log(x), True), (-10 * np.log(x), True), (x**2, False), (-(x**2), False)):
        advice = api.diagnose({"x": x, "y": y + noise}, **BARE)["checks"]["linearity"]["advice"][0]
        assert ("log(x)" in advice) == flattens
