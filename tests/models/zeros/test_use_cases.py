"""What is found, offered and refused in two-part models, on data whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit

import linecheck
from tests.support import BARE, coefficient, find, statuses

HURDLE = {"formula": "y ~ x + z", "family": "poisson", "zeros": "hurdle"}
INFLATED = HURDLE | {"zeros": "inflated"}
TWO_PART = HURDLE | {"family": "gamma", "link": "log"}


def draw(n=600, seed=0, zero=lambda x, z: 0.5 + x, main=lambda x, z: 1.8 + 0.4 * x, theta=1e9, is_amount=False):
    """`zero` gives the log odds that a row keeps its value, and `main` the log of that value's mean."""
    rng = np.random.default_rng([26, seed])
    x, z = rng.normal(size=n), rng.uniform(-1.7, 1.7, n)
    mean = np.exp(main(x, z))
    values = rng.gamma(3, mean / 3) if is_amount else rng.poisson(rng.gamma(theta, mean / theta))
    return {"x": x, "z": z, "g": rng.choice(["a", "b"], n), "y": values * rng.binomial(1, expit(zero(x, z)), n)}


@pytest.mark.parametrize("model", [HURDLE, INFLATED, TWO_PART])
def test_a_sound_model_passes_and_every_plot_is_drawn(api, model):
    report = api.diagnose(draw(is_amount=model is TWO_PART), model, plots="all", tests="all")
    assert set(statuses(report).values()) == {"pass"}
    assert ("rootogram" in {plot["kind"] for plot in report["plots"]}) == (model is not TWO_PART)
    assert (report["fit"]["rank"], report["fit"]["df_residual"]) == (6, 594)


@pytest.mark.parametrize("model", [HURDLE, INFLATED | {"zero_formula": "~ x + z"}])
@pytest.mark.parametrize("part", ["zero", "main"])
def test_a_curve_is_found_in_its_own_part_and_repaired(api, model, part):
    curves = {"zero": lambda x, z: 1.5 - 1.3 * z * z, "main": lambda x, z: 2.3 + 0.3 * x - 0.3 * z * z}
    answer = api.call("remedies", draw(**{part: curves[part]}), model)
    assert answer["verdict"]["primary_issue"] == "linearity"
    assert ("In the zero part" in answer["verdict"]["summary"]) == (part == "zero")
    assert answer["remedies"][0]["remaining"] == []


def test_two_parts_are_offered_for_spending_although_they_show_further_faults(api):
    rng = np.random.default_rng(3)
    x = rng.uniform(-2, 2, 3000)
    spent = (rng.random(3000) < 0.8) * np.exp(0.3 * x + 0.2 * x * x + 0.3 * np.sin(3 * x) + 1.4 * rng.normal(size=3000))
    remedies = api.call("remedies", {"x": x, "y": spent}, "y ~ x")["remedies"]
    [alone] = (r for r in remedies if (r["model"]["formula"], r["model"]["link"]) == ("y ~ x", "log"))
    assert (alone["model"]["zeros"], alone["remaining"]) == ("hurdle", ["distribution", "linearity"])


def test_a_term_that_only_the_main_part_has_is_added_to_the_zero_part(api):
    remedy = api.call("remedies", draw(), INFLATED | {"zero_formula": "~ 1"})["remedies"][0]
    assert (remedy["model"]["zero_formula"], remedy["remaining"]) == ("~ x", [])


def test_overdispersion_beyond_the_hurdle_calls_for_the_negative_binomial(api):
    data = draw(theta=2)
    answer = api.call("remedies", data, HURDLE)
    first = answer["remedies"][0]["model"]
    assert (answer["verdict"]["primary_issue"], first["family"], first["zeros"]) == (
        "dispersion",
        "negative_binomial",
        "hurdle",
    )
    ahead = api.call("predict", data, HURDLE, new_data={"x": [1], "z": [0]})
    assert ahead["recommended"]["pi_high"][0] > 1.4 * ahead["predictions"]["pi_high"][0]


def test_counts_that_are_poisson_leave_theta_null(api):
    data = draw(seed=1)
    data["y"] = np.minimum(data["y"], 14)
    wide, plain = (api.diagnose(data, HURDLE | {"family": name}, **BARE) for name in ("negative_binomial", "poisson"))
    assert wide["fit"]["theta"] is None
    assert coefficient(wide)["estimate"] == pytest.approx(coefficient(plain)["estimate"])


@pytest.mark.parametrize(
    ("data", "family", "offered"),
    [
        (draw(), "poisson", "poisson"),
        (draw(theta=2), "poisson", "negative_binomial"),
        (draw(zero=lambda x, z: -1, theta=3), "negative_binomial", "negative_binomial"),
        (draw(zero=lambda x, z: x - 0.5, is_amount=True), "gaussian", "gamma"),
    ],
)
def test_the_first_remedy_for_extra_zeros_gives_them_a_part(api, data, family, offered):
    first = api.call("remedies", data, {"formula": "y ~ x", "family": family})["remedies"][0]
    assert (first["model"]["family"], bool(first["model"]["zeros"]), first["remaining"]) == (offered, True, [])


@pytest.mark.parametrize("zero", [lambda x, z: 30, lambda x, z: 2 + 1.5 * x])
def test_zeros_are_a_symptom_of_overdispersion_only_if_the_negative_binomial_then_has_them(api, zero):
    data = draw(4000, zero=zero, theta=1.3)
    given, wider = (
        api.diagnose(data, {"formula": "y ~ x", "family": name}, **BARE)["checks"]["distribution"]
        for name in ("poisson", "negative_binomial")
    )
    assert (given["explained_by"] == "dispersion") == (wider["status"] == "pass") == (zero(0, 0) == 30)


def test_a_row_that_steers_the_zero_part_is_named(api):
    data = draw(200)
    data["x"][5], data["y"][5] = 14, 0
    check = api.diagnose(data, HURDLE, **BARE)["checks"]["influence"]
    assert check["rows"][0] == 5 and check["status"] != "pass"
    assert "zero part" in check["summary"]


def test_a_handful_of_zeros_is_too_few_for_their_slopes(api):
    check = api.diagnose(draw(300, zero=lambda x, z: 3.2, is_amount=True), TWO_PART, **BARE)["checks"]["separation"]
    assert check["status"] != "pass" and "zeros for 2 slopes" in check["summary"]
    assert "Firth" not in str(check)


def test_clustered_intervals_cover_both_parts_and_the_effect():
    """Each site has its own level in both parts, and its own x, which does nothing."""
    covered = []
    for seed in range(60):
        rng, site = np.random.default_rng(seed), np.arange(500) // 20
        level, x = rng.normal(size=(2, 25))[:, site]
        data = {"x": x, "site": site, "y": rng.poisson(np.exp(1.5 + 0.4 * level)) * rng.binomial(1, expit(level))}
        model = INFLATED | {"formula": "y ~ x", "cluster_by": "site"}
        brief, effects = linecheck.verdict(data, model), linecheck.effects(data, model, plots=[])
        estimates = brief.coefficients[1], brief.zero_coefficients[1], effects.effects[0]
        covered.append([[each.recommended.p_value > 0.05, each.p_value > 0.05] for each in estimates])
    recommended, classical = np.mean(covered, axis=0).T
    assert recommended.min() >= 0.88 and classical.max() < 0.75


def test_a_variable_of_the_zero_part_alone_has_an_effect_and_can_be_the_focus(api):
    model = TWO_PART | {"formula": "y ~ z * g", "zero_formula": "~ x"}
    data = draw(2000, main=lambda x, z: 0 * x, is_amount=True)
    answer = api.call("effects", data, model, {"focus": "x"}, variables=["x", "z:g"], at={"z": [0]})
    truth = np.mean(expit(0.5 + data["x"]) * expit(-0.5 - data["x"]))
    slope, interaction = (effect["recommended"] for effect in answer["effects"])
    assert slope["ci_low"] < truth < slope["ci_high"] and interaction["ci_low"] < 0 < interaction["ci_high"]
    assert answer["focus"]["status"] == "pass" and "effect_curve" in {plot["kind"] for plot in answer["plots"]}


def test_comparisons_test_what_either_part_adds(api):
    models = [HURDLE | {"zeros": None}, INFLATED | {"zero_formula": "~ 1"}, INFLATED | {"zero_formula": "~ x"}]
    answer = api.call("compare", draw(), None, BARE, models=models)
    plain, constant, full = answer["table"]
    slope = find(answer["reports"][2]["fit"]["zero_coefficients"], term="x")
    assert (answer["preferred"], constant["f_test"], full["f_test"]["against"]) == (2, None, 1)
    assert full["f_test"]["statistic"] == pytest.approx(2 * (full["log_likelihood"] - constant["log_likelihood"]))
    assert full["f_test"]["recommended"]["p_value"] == pytest.approx(slope["recommended"]["p_value"])
    assert full["cross_validated_error"] < constant["cross_validated_error"] and plain["delta_aic"] > 100


def test_reports_show_the_zero_part():
    report = linecheck.diagnose(draw(), INFLATED | {"zero_formula": "~ x"})
    assert list(report.zero_coefficients.index) == ["(Intercept)", "x"]
    assert all("the log odds of an extra zero" in text for text in (report.to_text(), report.to_html()))
    assert "zero-inflated model (Poisson family, log link; logistic zero part on x)" in report.to_html()


def where(data, is_changed, value):
    return data | {"y": np.where(is_changed(data), value, data["y"])}


@pytest.mark.parametrize(
    ("data", "changes", "words"),
    [
        (draw(), {"family": "gaussian"}, "needs the poisson"),
        (draw(), {"family": "gamma", "zeros": "inflated"}, "Use a hurdle"),
        (draw(), {"link": "sqrt"}, "log link"),
        (draw(), {"zeros": None, "zero_formula": "~ x"}, "hurdle or inflated"),
        (draw(), {"zero_formula": "y ~ x"}, "no response"),
        (draw(), {"zero_formula": "~ xx"}, "no column 'xx'"),
        (draw(), {"zero_formula": "~ (1 | g)"}, "ordinary terms"),
        (draw(), {"formula": "y ~ x | g"}, "its own formula"),
        (draw(), {"formula": "y ~ x + (1 | g)"}, "random terms"),
        (draw(), {"weights": "z + 2"}, "repeated rows"),
        (where(draw(), lambda data: data["y"] == 0, 1), {}, "never zero"),
        (where(draw(), lambda data: data["y"] > 0, 1), {}, "never above 1"),
        (where(draw(), lambda data: data["g"] == "b", 0), {"formula": "y ~ x + g"}, "main part has no finite"),
        (
            draw(zero=lambda x, z: 30, main=lambda x, z: 0 * x),
            {"zeros": "inflated", "subset": "y > 0 | z > 0", "zero_formula": "~ 1"},
            "as many zeros",
        ),
    ],
)
def test_refusals_name_the_cause(api, data, changes, words):
    assert words in api.refusal(data, HURDLE | changes)["detail"]


def test_a_level_with_no_zeros_is_refused_with_a_zero_part_that_fits(api):
    data, model = (
        where(draw(), lambda data: (data["g"] == "b") & (data["y"] == 0), 4),
        HURDLE | {"formula": "y ~ x + g"},
    )
    [action] = api.refusal(data, model)["actions"]
    assert (action["field"], action["value"]) == ("/model/zero_formula", "~ x")
    assert len(api.diagnose(data, model | {"zero_formula": action["value"]}, **BARE)["fit"]["zero_coefficients"]) == 2


def test_a_rare_level_with_no_zeros_is_left_out_of_the_zero_part_that_is_offered(api):
    data = draw()
    data["g"][np.flatnonzero(data["y"])[:5]] = "c"
    offered = api.call("remedies", data, {"formula": "y ~ x + g", "family": "poisson"})["remedies"][0]["model"]
    assert offered["zeros"] and offered["zero_formula"] == "~ x"
