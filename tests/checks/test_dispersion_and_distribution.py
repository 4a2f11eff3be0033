import numpy as np
import pytest

from benchmarks.direct import call
from benchmarks.glm_scenarios import GLM_SCENARIOS
from benchmarks.verdicts import causes, is_right
from tests.samples import example
from tests.support import BARE, coefficient, statuses

POISSON = {"formula": "y ~ x", "family": "poisson"}
# For each group: the trials of a scenario, and how many of them may be wrong.
ALLOWED = {"clean": (12, 2), "harmless": (1, 0), "harmful": (6, 2), "faint": (12, 5), "two faults": (4, 1)}


@pytest.mark.parametrize("scenario", GLM_SCENARIOS, ids=lambda scenario: f"{scenario.group}: {scenario.name}")
def test_the_planted_fault_is_named(scenario):
    trials, allowed = ALLOWED[scenario.group]
    reports = [call("diagnose", scenario.request(0, trial) | {"options": BARE}) for trial in range(trials)]
    assert sum(not is_right(scenario, r["verdict"]["primary_issue"], causes(r)) for r in reports) <= allowed


def test_the_examples_teach_what_they_say(api):
    assert example(api, "logistic")["verdict"]["status"] == "pass"
    report = example(api, "overdispersed")
    assert report["checks"]["distribution"]["explained_by"] == report["verdict"]["primary_issue"] == "dispersion"
    assert coefficient(report, "marginwild")["recommended"]["conclusion_changes"]
    assert list(report["verdict"]["trust"].values()) == ["pass", "fail", "pass", "fail"]
    remedy = api.send_json("/v1/remedies", api.example("overdispersed")).json()["remedies"][0]
    assert (remedy["model"]["family"], remedy["verdict"]["status"]) == ("negative_binomial", "pass")


def test_extra_zeros_explain_the_overdispersion_and_call_for_a_hurdle(api, rng):
    x = rng.uniform(size=300)
    checks = api.diagnose({"x": x, "y": rng.poisson(np.exp(1.5 + x)) * (rng.random(300) > 0.3)}, POISSON)["checks"]
    assert checks["dispersion"]["explained_by"] == "distribution"
    assert "hurdle" in checks["distribution"]["advice"][0]


def test_the_seed_moves_the_quantile_residuals_and_no_check(api):
    first, second = (example(api, "overdispersed", seed=seed) for seed in (1, 2))
    assert first["observations"]["quantile_residual"] != second["observations"]["quantile_residual"]
    assert first["checks"] == second["checks"]


def test_the_order_of_the_rows_changes_no_status(api, rng):
    request, order = api.example("overdispersed"), rng.permutation(120)
    model = request["model"] | {"family": "negative_binomial"}
    shuffled = {name: np.array(values)[order] for name, values in request["data"].items()}
    first, second = (api.diagnose(data, model) for data in (request["data"], shuffled))
    assert statuses(first) == statuses(second)
    assert first["checks"]["distribution"]["summary"] == second["checks"]["distribution"]["summary"]


def test_recommended_prediction_intervals_cover_despite_overdispersion(api, rng):
    x = rng.uniform(size=4400)
    y = rng.poisson(np.exp(2 + x) * rng.gamma(2, 0.5, 4400))
    answer = api.call("predict", {"x": x[:400], "y": y[:400]}, POISSON, new_data={"x": x[400:]})
    classical, recommended = (
        np.mean((answer[kind]["pi_low"] <= y[400:]) & (y[400:] <= answer[kind]["pi_high"]))
        for kind in ("predictions", "recommended")
    )
    assert classical < 0.7
    assert 0.94 < recommended < 0.98


@pytest.mark.parametrize(
    ("draw", "families", "is_first"),
    [
        (lambda rng, x: 1 + (x > rng.logistic(size=300)), {"binomial"}, True),
        (lambda rng, x: rng.poisson(np.exp(x - 0.5)), {"poisson"}, True),
        (lambda rng, x: rng.poisson(np.exp(x + 1) * rng.gamma(1, 1, 300)), {"negative_binomial"}, True),
        (lambda rng, x: rng.beta(np.exp(x), 6), {"quasibinomial"}, False),
        (lambda rng, x: np.exp(x) * rng.gamma(2, 1, 300), {"gamma"}, False),
    ],
)
def test_least_squares_is_offered_the_family_that_suits(api, rng, draw, families, is_first):
    x = rng.normal(size=300)
    remedies = api.call("remedies", {"x": x, "y": draw(rng, x)}, "y ~ x")["remedies"]
    assert families <= {remedy["model"]["family"] for remedy in (remedies[:1] if is_first else remedies)}


def test_only_likelihoods_of_one_kind_are_compared(api):
    request = api.example("overdispersed")
    names = ("gaussian", "poisson", "quasipoisson", "negative_binomial")
    models = [{"formula": "bees ~ flower_cover + log(hours)", "family": name} for name in names]
    answer = api.call("compare", request["data"], None, BARE, models=models)
    assert [line["comparable"] for line in answer["table"]] == [False, True, False, True]
    assert answer["summary"].startswith("Prefer the 4th model")


def test_binned_plots_hold_the_rows_averages(api):
    plots = {plot["id"]: plot for plot in example(api, "logistic")["plots"]}
    bins = plots["calibration"]["layers"][-1]
    assert np.mean(bins["y"]) == pytest.approx(np.mean(bins["x"]), abs=0.02)
    assert np.mean(plots["binned_residuals"]["layers"][-1]["flagged"]) < 0.2
    bars, expected = next(p for p in example(api, "overdispersed")["plots"] if p["kind"] == "rootogram")["layers"]
    assert (bars["count"][0], sum(bars["count"])) == (12, 120)
    assert np.sum(np.square(expected["y"])) == pytest.approx(120)
