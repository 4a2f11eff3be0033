"""Every endpoint keeps its promises for every kind of model. A new kind is one more line in `MODELS`."""

import numpy as np
import pytest

from tests.support import BARE, coefficient, find

LEAST_SQUARES = {"equal_variance", "normality"}
MIXED = {"random_effects", *LEAST_SQUARES}
YES_OR_NO = {"distribution", "separation"}
GLM = {"dispersion", *YES_OR_NO}
EVERY_MODEL = {"linearity", "independence", "influence", "collinearity", "data_quality"}

# Each model has a term in x, whose true effect is positive, and the checks that it has beyond those of every model.
MODELS = {
    "gaussian": ({"formula": "level ~ x + g"}, LEAST_SQUARES),
    "absorbed": ({"formula": "level ~ x + g | site"}, LEAST_SQUARES),
    "two ways": ({"formula": "level ~ x + g", "cluster_by": ["site", "trials"]}, LEAST_SQUARES),
    "places": ({"formula": "level ~ x + g", "coordinates": {"x": "day", "y": "trials"}}, LEAST_SQUARES),
    "mixed": ({"formula": "level ~ x + g + (1 | site)", "weights": "exposure"}, MIXED),
    "crossed": ({"formula": "level ~ x + g + (exposure | site) + (1 | trials)", "order_by": "day"}, MIXED),
    "logistic": ({"formula": "event ~ x + g", "family": "binomial"}, YES_OR_NO),
    "text response": ({"formula": "answer ~ x + g", "family": "binomial", "link": "probit"}, YES_OR_NO),
    "firth": ({"formula": "event ~ x + g", "family": "binomial", "estimator": "firth"}, YES_OR_NO),
    "successes": ({"formula": "cbind(hits, trials - hits) ~ x + g", "family": "binomial", "link": "cloglog"}, GLM),
    "quasibinomial": ({"formula": "share ~ x + g", "family": "quasibinomial", "weights": "trials"}, GLM),
    "poisson": ({"formula": "visits ~ x + g + offset(log(exposure))", "family": "poisson"}, GLM),
    "quasipoisson": ({"formula": "claims ~ x + g", "family": "quasipoisson", "cluster_by": "site"}, GLM),
    "negative binomial": ({"formula": "claims ~ x + g", "family": "negative_binomial", "order_by": "day"}, GLM),
    "absorbed poisson": ({"formula": "visits ~ x + g + log(exposure) | site", "family": "poisson"}, GLM),
    "gamma": ({"formula": "cost ~ x + g", "family": "gamma", "link": "log"}, GLM),
}
each_model = pytest.mark.parametrize(("model", "own_checks"), MODELS.values(), ids=MODELS)


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(3), 240
    x, g, exposure, trials = (
        rng.uniform(-1, 1, n),
        rng.integers(3, size=n),
        rng.uniform(1, 4, n),
        rng.integers(5, 15, n),
    )
    signal = 1.5 * x + 0.3 * g
    chance = 1 / (1 + np.exp(-signal))
    event, hits = rng.binomial(1, chance), rng.binomial(trials, chance)
    return {
        "x": x,
        "g": np.array(["ash", "elm", "oak"])[g],
        "site": np.array([f"s{i}" for i in rng.integers(12, size=n)]),
        "wing": np.array(["east", "west", "north"])[np.arange(n) % 3],
        "day": np.arange(n),
        "exposure": exposure,
        "trials": trials,
        "level": signal + rng.normal(size=n),
        "event": event,
        "answer": np.array(["no", "yes"])[event],
        "hits": hits,
        "share": hits / trials,
        "visits": rng.poisson(exposure * np.exp(signal)),
        "claims": rng.poisson(np.exp(1 + signal) * rng.gamma(3, 1 / 3, n)),
        "cost": np.exp(signal) * rng.gamma(4, 1 / 4, n),
    }


def without(model, term):
    return model | {"formula": model["formula"].replace(term, "")}


@each_model
def test_a_report_is_whole(api, data, model, own_checks):
    report = api.diagnose(data, model, plots="all", tests="all", observations="all", plot_format="vega_lite")
    assert set(report["checks"]) == EVERY_MODEL | own_checks
    assert report["fit"]["family"] == model.get("family", "gaussian")
    slope, rows = coefficient(report), report["observations"]
    assert 0 < slope["recommended"]["ci_low"] < slope["estimate"] < slope["recommended"]["ci_high"]
    assert find(report["fit"]["terms"], term="x")["recommended"]["p_value"] < 0.01
    assert np.add(rows["fitted"], rows["residual"]) == pytest.approx(rows["observed"])
    for layer in (layer for plot in report["plots"] for layer in plot["layers"]):
        arrays = [values for values in layer.values() if isinstance(values, list)]
        assert len({len(values) for values in arrays}) == 1
        assert not any(None in values for values in arrays)


@each_model
def test_one_check_and_the_reports_for_people_agree_with_it(api, data, model, own_checks):
    report = api.diagnose(data, model, **BARE)
    for name in own_checks:
        assert api.call(f"checks/{name}", data, model, BARE)["check"] == report["checks"][name]
    for form in ("text", "html"):
        answer = api.send_json(f"/v1/diagnose?format={form}", {"data": data, "model": model})
        assert answer.status_code == 200
        assert all(name.replace("_", " ") in answer.text.lower() for name in own_checks)


@each_model
def test_predictions_for_the_fitted_rows_are_the_fitted_values(api, data, model, own_checks):
    rows = api.diagnose(data, model, plots=[], observations="all")["observations"]
    answer = api.call("predict", data, model, new_data=data)
    assert answer["predictions"]["estimate"] == pytest.approx(rows["fitted"])
    for bounds in (answer["predictions"], answer["recommended"]):
        assert (np.less(bounds["ci_low"], rows["fitted"]) & np.less(rows["fitted"], bounds["ci_high"])).all()
        if own_checks == YES_OR_NO:
            assert set(bounds["pi_low"]) == {None}
        else:
            assert np.mean(np.clip(rows["observed"], bounds["pi_low"], bounds["pi_high"]) == rows["observed"]) > 0.92


@each_model
def test_an_effect_is_the_average_change_in_the_predictions(api, data, model, own_checks):
    step = 1e-4
    trials = data["trials"] if "trials" in str(model) else None
    answers = (api.call("predict", data, model, new_data=data | {"x": data["x"] + shift}) for shift in (-step, step))
    low, high = (np.average(answer["predictions"]["estimate"], weights=trials) for answer in answers)
    effect = find(api.call("effects", data, model, BARE)["effects"], variable="x")
    assert effect["estimate"] == pytest.approx((high - low) / (2 * step), rel=1e-5)
    assert api.diagnose(data, model, focus="x", **BARE)["focus"]["effects"] == [effect]


@each_model
def test_comparing_finds_the_term_that_matters(api, data, model, own_checks):
    small, large = api.call("compare", data, None, BARE, models=[without(model, "x + "), model])["table"]
    if model.get("estimator") != "firth":
        assert large["f_test"]["p_value"] < 0.001
    if model.get("family", "").startswith("quasi"):
        assert (large["comparable"], large["aic"]) == (False, None)
    else:
        assert large["aic"] < small["aic"]


@each_model
def test_remedies_keep_their_promise(api, data, model, own_checks):
    bent = data | {"x": np.exp(3 * data["x"])}
    remedy = api.call("remedies", bent, model, BARE)["remedies"][0]
    assert "linearity" in remedy["repairs"]
    assert api.diagnose(bent, remedy["model"], **BARE)["verdict"] == remedy["verdict"]


@each_model
def test_random_groups_agree_and_a_lineup_hides_the_real_residuals(api, data, model, own_checks):
    answer = api.call("coverage", data, model, BARE, by="wing", term="x")
    assert answer["status"] == "pass"
    if model.get("estimator") != "firth" and model.get("family") != "negative_binomial" and "|" not in model["formula"]:
        alone = coefficient(api.diagnose(data, model | {"where": {"wing": ["east"]}}, **BARE))
        east = find(answer["groups"], level="east")
        assert [east[key] for key in ("estimate", "ci_low")] == pytest.approx(
            [alone["estimate"], alone["ci_low"]], 1e-5
        )
    panels = api.call("lineup", data, model, kind="qq")["panels"]
    spreads = [np.std(find(panel["layers"], mark="points")["y"]) for panel in panels]
    assert len(set(spreads)) == 20
    assert spreads == pytest.approx([1] * 20, abs=0.2)
