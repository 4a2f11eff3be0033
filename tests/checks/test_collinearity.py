import numpy as np

from tests.support import statuses


def test_collinearity_is_judged_between_variables_and_stays_out_of_the_verdict(api, rng):
    x = rng.uniform(50, 60, 200)
    data = {"x": x, "twin": x + 0.3 * rng.normal(size=200), "z": rng.normal(size=200), "y": rng.normal(size=200)}
    overlapping = api.diagnose(data, "y ~ x + twin")
    assert (statuses(overlapping)["collinearity"], overlapping["verdict"]["status"]) == ("fail", "pass")
    assert statuses(api.diagnose(data, "y ~ x * z + I(x^2)"))["collinearity"] == "pass"


def test_fixed_effects_and_ready_made_squares_are_never_to_be_dropped(api, rng):
    g = np.repeat(np.arange(12), 10)
    age = 40 + 4 * g + rng.normal(size=120)
    data = {"state": g.astype(str) + np.array("s"), "age": age, "agesq": age**2 / 100, "y": rng.normal(size=120)}
    within = api.diagnose(data, "y ~ age + state")["checks"]["collinearity"]
    assert within["status"] == "fail"
    assert within["advice"][0].startswith("Keep both")
    assert statuses(api.diagnose(data, "y ~ age + agesq"))["collinearity"] == "pass"
