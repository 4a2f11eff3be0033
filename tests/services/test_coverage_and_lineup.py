import numpy as np
import pytest

from tests.support import LINE, REFERENCE, assert_holds, find

DATA = REFERENCE["datasets"]["large"]


def groups(rng, slope_sd):
    g, x = np.repeat(np.arange(20), 15), rng.normal(size=300)
    return {"g": g, "x": x, "y": (1 + slope_sd * rng.normal(size=20))[g] * x + rng.normal(size=300)}


def test_group_fits_equal_r(api):
    answer = api.call("coverage", DATA, "y ~ x + z", by="site", term="x")
    assert_holds(answer["groups"], REFERENCE["per_group"])
    covers = [g["ci_low"] <= answer["pooled_estimate"] <= g["ci_high"] for g in answer["groups"]]
    assert ([g["covers"] for g in answer["groups"]], answer["coverage"]) == (covers, np.mean(covers))
    assert len(find(answer["plots"][0]["layers"], name="intervals")["x"]) == 9


def test_groups_with_their_own_slopes_fail(api, rng):
    answer = api.call("coverage", groups(rng, 1), "y ~ x", by="g")
    assert (answer["status"], answer["random_coverage"] - answer["coverage"] > 0.2) == ("fail", True)


def test_random_groups_seldom_alarm(api, rng):
    answers = [api.call("coverage", groups(rng, 0), "y ~ x", by="g") for _ in range(30)]
    assert sum(answer["status"] != "pass" for answer in answers) <= 3
    assert np.mean([answer["random_coverage"] for answer in answers]) == pytest.approx(0.95, abs=0.02)


def test_groups_that_cannot_be_fitted_are_null(api):
    answer = api.call("coverage", LINE | {"g": ["a"] * 10 + ["b"] * 2}, "y ~ x", by="g")
    assert (answer["status"], answer["groups"][1]["estimate"], answer["groups"][1]["covers"]) == (
        "not_assessed",
        None,
        None,
    )
    assert "Did you mean 'x'?" in api.call("coverage", DATA, "y ~ x", status=422, by="g", term="X")["detail"]


@pytest.mark.parametrize(("kind", "column"), [("residuals_vs_fitted", "residual"), ("qq", "standardized")])
def test_only_the_real_panel_holds_the_residuals_and_nothing_else_tells(api, kind, column):
    answer, real = api.call("lineup", DATA, "y ~ x", kind=kind), sorted(api.diagnose(DATA)["observations"][column])
    points = [find(panel["layers"], mark="points") for panel in answer["panels"]]
    assert [sorted(p["y"]) == pytest.approx(real) for p in points] == [i == answer["real_index"] for i in range(20)]
    assert (
        len({str([panel["x"], panel["y"], p | {"y": None}]) for panel, p in zip(answer["panels"], points, strict=True)})
        == 1
    )


def test_the_real_position_changes_with_the_seed_and_the_data(api, rng):
    by_seed = {api.call("lineup", LINE, "y ~ x", {"seed": seed})["real_index"] for seed in range(10)}
    by_data = {api.call("lineup", LINE | {"y": rng.normal(size=12)}, "y ~ x")["real_index"] for _ in range(10)}
    assert min(len(by_seed), len(by_data)) >= 5
