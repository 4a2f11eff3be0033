"""Predictions whose faults are known, judged through the API."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit, logit

import linecheck
from tests.support import BARE

BOUNDS = {"lower": "lo", "upper": "hi", "level": 0.9}
DRAWS = [f"draw{i}" for i in range(60)]


@pytest.fixture
def validate(api):
    def call(data, options=BARE, status=200, **fields):
        columns = {name: [None if pd.isna(cell) else cell for cell in cells] for name, cells in data.items()}
        predictions = {"observed": "y", "predicted": "p", **fields}
        return api.call("validate", columns, None, options, status, predictions=predictions)

    return call


def sound(rng, n=600):
    data = pd.DataFrame({"a": rng.normal(size=n), "b": rng.random(n), "g": rng.choice(list("wxyz"), n), "t": range(n)})
    data["p"] = 20 + 2 * data.a
    return data.assign(y=data.p + rng.normal(size=n))


def chances(rng, n=2000):
    data = sound(rng, n).assign(p=lambda data: expit(data.a - 0.5))
    return data.assign(y=rng.binomial(1, data.p))


def with_bounds(data, half_width=1.645):
    return data.assign(lo=data.p - half_width, hi=data.p + half_width)


def counts(rng, outcome):
    data = sound(rng, 800).assign(p=lambda data: 3 * np.exp(0.3 * data.a))
    return data.assign(y=outcome(data.p), **{name: rng.poisson(data.p) for name in DRAWS})


def carried_over(rng, n, rho):
    errors = rng.normal(size=n)
    for i in range(1, n):
        errors[i] += rho * errors[i - 1]
    return errors


def test_scores_of_means_follow_their_definitions(validate, rng):
    data = with_bounds(sound(rng).assign(p=lambda data: 1.1 * data.p, w=rng.uniform(1, 3, 600)))
    errors, mean = data.y - data.p, lambda values: np.average(values, weights=data.w)
    assert validate(data, weights="w", **BOUNDS)["scores"] == pytest.approx(
        dict.fromkeys(["brier", "log_loss", "auc", "share_below", "pinball_loss"])
        | {"n": 600, "bias": mean(errors), "rmse": mean(errors**2) ** 0.5, "mae": mean(errors.abs())}
        | {"r_squared": 1 - mean(errors**2) / mean((data.y - mean(data.y)) ** 2)}
        | {"calibration_slope": np.polyfit(data.p, data.y, 1, w=data.w**0.5)[0]}
        | {"coverage": mean(data.y.between(data.lo, data.hi))}
    )


def test_scores_of_probabilities_follow_their_definitions(validate, rng):
    data = chances(rng).assign(p=lambda data: data.p.round(2).clip(0.01, 0.99))
    scores, design = validate(data)["scores"], np.array([np.ones(2000), logit(data.p)])
    line = optimize.root(lambda line: design @ (data.y - expit(line @ design)), [0, 1]).x
    yes, no = data.p[data.y == 1], data.p[data.y == 0]
    assert scores["calibration_slope"] == pytest.approx(line[1])
    assert scores["auc"] == pytest.approx(stats.mannwhitneyu(yes, no).statistic / len(yes) / len(no))
    assert scores["log_loss"] == pytest.approx(-stats.bernoulli.logpmf(data.y, data.p).mean())
    assert scores["brier"] == pytest.approx(((data.y - data.p) ** 2).mean())


FAULTS = {
    "too low": (lambda d: d.assign(y=d.y + 1), "bias", "too low"),
    "too extreme": (lambda d: d.assign(p=d.p + d.a), "calibration", "too extreme"),
    "too timid": (lambda d: d.assign(p=d.p - d.a), "calibration", "vary too little"),
    "reversed": (
        lambda d: d.assign(p=2 * d.p.mean() - d.p),
        "calibration",
        "no better than giving every row the average",
    ),
    "one group": (lambda d: d.assign(y=d.y - 2 * (d.g == "x")), "segments", "Where g is 'x'"),
    "both ends": (lambda d: d.assign(y=d.y + 2 * (abs(d.b - 0.5) > 0.4)), "segments", "Where b is below 0."),
    "gaps": (lambda d: d.assign(y=d.y + 2 * (d.t % 7 == 0), b=d.b.where(d.t % 7 > 0)), "segments", "b is missing"),
    "a step": (lambda d: d.assign(y=d.y + 3 * (d.t >= 420)), "drift", "Since t 420 (180 rows)"),
    "the last rows": (lambda d: d.assign(y=d.y + 3 * (d.t >= 582)), "drift", "Since t 582"),
    "a spell": (lambda d: d.assign(y=d.y + 4 * d.t.between(240, 299)), "drift", "From t 240 to 299"),
    "a climb": (lambda d: d.assign(y=d.y + d.t / 250), "drift", "steadily upward"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_nothing_else_is_blamed(validate, rng, fault):
    spoil, check, words = FAULTS[fault]
    answer = validate(with_bounds(spoil(sound(rng))), order_by="t", **BOUNDS)
    assert (answer["verdict"]["primary_issue"], answer["verdict"]["ok"]) == (check, False)
    assert words in answer["verdict"]["summary"]
    alarms = {name: found for name, found in answer["checks"].items() if found["status"] != "pass"}
    assert [name for name, found in alarms.items() if not found["explained_by"]] == [check]


def test_separate_faults_are_each_reported_in_the_datas_units(validate, rng):
    data = sound(rng, 2000).assign(y=lambda d: d.y + 3 + 2 * (d.g == "x") + 1.5 * (d.b > 0.7))
    checks, group = validate(data)["checks"], data[data.g == "x"]
    assert (checks["bias"]["status"], checks["bias"]["explained_by"]) == ("fail", None)
    first, second = checks["segments"]["segments"]
    assert first == pytest.approx(
        {"variable": "g", "where": "g is 'x'", "n": len(group), "observed": group.y.mean(), "expected": group.p.mean()}
    )
    assert second["variable"] == "b"


SOUND = {
    "skewed": (lambda rng, d: d.assign(y=d.p + rng.lognormal(size=300) - np.exp(0.5)), {}),
    "funnel": (lambda rng, d: d.assign(y=d.p + np.exp(d.a) * rng.normal(size=300)), {}),
    "carry-over": (lambda rng, d: d.assign(y=d.p + carried_over(rng, 300, 0.8)), {"order_by": "t"}),
    "clusters": (lambda rng, d: d.assign(t=d.t // 20, y=d.y + rng.normal(size=15)[d.t // 20]), {"cluster_by": "t"}),
    "rare events": (lambda rng, d: d.assign(p=(p := expit(d.a - 3.5)), y=rng.binomial(1, p)), {}),
    "tied quantile": (
        lambda rng, d: d.assign(y=rng.poisson(np.exp(d.a)), p=stats.poisson.ppf(0.8, np.exp(d.a))),
        {"quantile": 0.8},
    ),
}


@pytest.mark.parametrize("kind", SOUND)
def test_sound_predictions_seldom_raise_an_alarm(rng, kind):
    make, fields = SOUND[kind]
    tables = (make(rng, sound(rng, 300)) for _ in range(60))
    found = [linecheck.validate(data, observed="y", predicted="p", **fields, **BARE).verdict.status for data in tables]
    assert found.count("pass") >= 54


def test_clusters_that_are_not_declared_do_raise_one(validate, rng):
    data = sound(rng).assign(
        site=lambda d: "s" + (d.t // 30).astype(str), y=lambda d: d.y + rng.normal(size=20)[d.t // 30]
    )
    [action] = validate(data)["checks"]["segments"]["actions"]
    assert (action["field"], action["value"]) == ("/predictions/cluster_by", "site")
    assert validate(data, cluster_by="site")["verdict"]["status"] == "pass"


def test_a_sure_but_slight_bias_passes_unless_the_threshold_is_lowered(validate, rng):
    data = sound(rng, 20_000).assign(y=lambda d: d.y + 0.08)
    assert "too slight to matter" in validate(data)["checks"]["bias"]["summary"]
    assert validate(data, BARE | {"thresholds": {"miss": {"warn_at": 0.05}}})["verdict"]["primary_issue"] == "bias"


def test_half_the_claims_are_missed_though_that_is_few_sds(validate, rng):
    data = pd.DataFrame({"y": rng.poisson(0.01, 50_000) * 1000, "p": 5})
    bias = validate(data, kind="mean")["checks"]["bias"]
    assert (bias["status"], bias["effect"]["name"]) == ("fail", "relative_miss")


def test_a_recalibration_finds_the_line_that_spoilt_the_probabilities(validate, rng):
    data = chances(rng, 8000).assign(p=lambda d: expit(2 * logit(d.p) + 1))
    line = validate(data)["recalibration"]
    assert (line["intercept"], line["slope"]) == pytest.approx((-0.5, 0.5), abs=0.06)
    mended = validate(data.assign(p=expit(line["intercept"] + line["slope"] * logit(data.p))))
    assert (mended["verdict"]["status"], mended["recalibration"]) == ("pass", None)
    gain_on_own_rows = 1 - mended["scores"]["log_loss"] / validate(data)["scores"]["log_loss"]
    assert gain_on_own_rows - 0.005 < line["gain"] < gain_on_own_rows


def test_a_quantile_is_judged_by_the_share_above_it(validate, rng):
    data = sound(rng, 1500)
    assert validate(data.assign(p=data.p + stats.norm.ppf(0.9)), quantile=0.9)["verdict"]["status"] == "pass"
    answer = validate(data, quantile=0.9)
    assert (answer["verdict"]["primary_issue"], answer["scores"]["bias"]) == ("bias", None)
    assert answer["recalibration"]["intercept"] == pytest.approx(1.28, abs=0.12)


@pytest.mark.parametrize(("half_width", "status"), [(1.0, "fail"), (1.645, "pass"), (3.0, "warn")])
def test_narrow_intervals_fail_and_wide_ones_warn(validate, rng, half_width, status):
    assert validate(with_bounds(sound(rng), half_width), **BOUNDS)["checks"]["intervals"]["status"] == status


def test_intervals_that_hold_overall_are_caught_in_a_noisy_group(validate, rng):
    data = with_bounds(sound(rng, 1200).assign(y=lambda d: d.p + (d.y - d.p) * np.where(d.g == "z", 2, 0.5)))
    answer = validate(data, **BOUNDS)
    assert answer["scores"]["coverage"] == pytest.approx(0.9, abs=0.02)
    assert answer["checks"]["intervals"]["segments"][0]["where"] == "g is 'z'"


def test_draws_show_zeros_spread_and_shape(validate, rng):
    def judged(data):
        return validate(data, simulated=DRAWS)["checks"]["distribution"]

    assert judged(counts(rng, rng.poisson))["status"] == "pass"
    assert (
        "zeros in y" in judged(counts(rng, lambda mean: rng.poisson(mean / 0.8) * (rng.random(800) < 0.8)))["summary"]
    )
    assert judged(counts(rng, lambda mean: rng.poisson(mean / 2)))["explained_by"] in ("bias", "calibration")
    data = sound(rng).pipe(lambda data: data.assign(**{name: data.p + rng.normal(size=600) for name in DRAWS}))
    assert "scatter more" in judged(data.assign(y=data.p + rng.normal(0, 1.6, 600)))["summary"]
    assert "longer upper tail" in judged(data.assign(y=data.p + rng.exponential(size=600) - 1))["summary"]


def test_ids_and_columns_made_from_the_outcome_are_no_features(validate, rng):
    data = sound(rng).assign(user_id=rng.integers(9, size=600), error=lambda d: d.y - d.p, log_y=lambda d: np.log(d.y))
    answer = validate(data)
    assert (answer["predictions"]["features"], answer["verdict"]["status"]) == (["a", "b", "g"], "pass")
    assert "'error' and 'log_y' (made from the outcome)" in answer["notes"][0]["message"]


def test_lost_rows_and_codes_for_missing_are_reported(validate, rng):
    data = sound(rng)
    assert validate(data.assign(p=data.p.where(data.t > 350)))["verdict"]["primary_issue"] == "data_quality"
    coded = data.assign(y=data.y.where(data.t != 5, -999))
    [action] = validate(coded)["checks"]["data_quality"]["actions"]
    assert (action["field"], action["value"]) == ("/predictions/exclude_rows", [5])


@pytest.mark.parametrize("change", [lambda data: data.head(4), lambda data: data.assign(p=data.y)])
def test_too_few_rows_or_no_errors_are_not_ok(validate, rng, change):
    verdict = validate(change(sound(rng)), {})["verdict"]
    assert (verdict["status"], verdict["ok"]) == ("not_assessed", False)


@pytest.mark.parametrize(
    ("cells", "fields", "pointer", "words"),
    [
        ({"p": [0.2, 1.4, 0.5]}, {}, "/predictions/predicted", "1.4 at index 1"),
        ({"y": [0, 1, 2]}, {"kind": "probability"}, "/predictions/observed", "2 at index 2"),
        ({"lo": [0, 2, 0], "hi": [1, 1, 1]}, BOUNDS, "/predictions/lower", "'hi' is 1, 'lo' is 2 at index 1"),
        ({}, {"predicted": "q"}, "/predictions/predicted", "no column 'q'"),
        ({}, {"features": ["age"]}, "/predictions/features", "no column 'age'"),
        ({}, {"order_by": "day"}, "/predictions/order_by", "no column 'day'"),
        ({}, {"predicted": "y"}, "/predictions/predicted", "what was observed"),
        ({}, {"kind": "quantile"}, "/predictions/quantile", "which quantile"),
        ({"p": [0.2, "high", 0.5]}, {}, "/data/p", "'high'"),
    ],
)
def test_bad_input_is_refused_by_name(validate, cells, fields, pointer, words):
    problem = validate({"y": [0, 1, 1], "p": [0.2, 0.6, 0.5]} | cells, status=422, **fields)
    assert (problem["errors"][0]["pointer"], words in problem["detail"]) == (pointer, True), problem["detail"]


def test_equal_requests_give_equal_answers(validate, rng):
    data = sound(rng, 300).assign(y=lambda d: d.y + (d.g == "x") + 0.4 * d.a, w=rng.integers(1, 4, 300))

    def judged(table, **fields):
        answer = validate(table, features=["a", "b", "g"], **fields)
        return [check["summary"] for check in answer["checks"].values()], {
            name: score and round(score, 9) for name, score in answer["scores"].items()
        }

    assert judged(data.sample(frac=1, random_state=1)) == judged(data)
    assert judged(data, weights="w", weight_type="frequency") == judged(data.loc[data.index.repeat(data.w)])
    assert judged(data, weights="w") == judged(data, weights="w * 1000")
    assert judged(data, subset="b > 0.3") == judged(data[data.b > 0.3])


def test_plots_show_what_the_checks_name(validate, rng):
    data = with_bounds(sound(rng).assign(y=lambda d: d.y + 2 * (d.g == "x")))
    answer = validate(data, {"plot_format": "vega_lite"}, order_by="t", **BOUNDS)
    plots = {plot["id"]: plot for plot in answer["plots"]}
    assert {"observed_vs_predicted", "reliability", "errors_over_time", "coverage"} < plots.keys()
    assert "errors_by_feature:g" in answer["checks"]["segments"]["plots"]
    heights = plots["errors_by_feature:g"]["layers"][-1]["y"]
    assert heights == pytest.approx((data.y - data.p).groupby(data.g).mean().tolist())
    answer = validate(chances(rng), {"plots": ["roc"]})
    curve = answer["plots"][0]["layers"][-1]
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(answer["scores"]["auc"], abs=0.002)


def test_the_example_teaches_what_it_says_in_every_format(api):
    request = api.example("forecast")
    answer = api.send_json("/v1/validate", request).json()
    assert answer["verdict"]["summary"].startswith("Since 2025-04-01")
    assert answer["checks"]["bias"]["explained_by"] == answer["checks"]["intervals"]["explained_by"] == "drift"
    for kind in ("text", "html", "csv"):
        assert "Since 2025-04-01" in api.send_json(f"/v1/validate?format={kind}", request).text
    fields = {"predictions": json.dumps(request["predictions"])}
    uploaded = api.upload(pd.DataFrame(request["data"]).to_csv(index=False), "/v1/validate/file", **fields)
    assert uploaded["verdict"] == answer["verdict"]


@pytest.mark.parametrize(
    "model",
    [
        {"formula": "y ~ a"},
        {"formula": "log(y) ~ a"},
        {"formula": "count ~ a", "family": "poisson"},
        {"formula": "high ~ a", "family": "binomial"},
        {"formula": "cbind(count, 60 - count) ~ a", "family": "binomial"},
    ],
)
def test_predict_judges_itself_on_new_rows_that_hold_the_response(api, rng, model):
    def table(n, shift=0):
        data = sound(rng, n).assign(y=lambda d: d.y + shift, count=lambda d: rng.binomial(60, (d.p + 2 * shift) / 200))
        return data.assign(high=np.where(rng.random(n) < expit(data.a + shift), "yes", "no")).to_dict("list")

    def predicted(new_data):
        return api.call("predict", data, model, BARE, new_data=new_data)

    data = table(3000)
    assert predicted({"a": [0.5]})["validation"] is None
    assert predicted({"a": [0.5], "y": [None], "count": [None], "high": [None]})["validation"] is None
    assert predicted(table(400))["validation"]["verdict"]["ok"]
    answer = predicted(table(400, shift=2))
    assert (answer["validation"]["verdict"]["primary_issue"], answer["notes"][0]["code"]) == (
        "bias",
        "validation_alarm",
    )


def test_a_classifiers_other_columns_are_no_features_and_its_classes_no_predictions(validate, rng):
    data = chances(rng).assign(p=lambda data: expit(2 * logit(data.p)))
    data = data.assign(
        y=np.where(data.y, "yes", "no"), p_no=(1 - data.p).round(3), said=np.where(data.p > 0.5, "yes", "no")
    )
    answer = validate(data.drop(columns="a"))
    assert answer["verdict"]["primary_issue"] == "calibration"
    assert any("'p_no' and 'said' (made from the prediction)" in note["message"] for note in answer["notes"])
    assert "Give the predicted probability" in validate(data, predicted="said", status=422)["detail"]
