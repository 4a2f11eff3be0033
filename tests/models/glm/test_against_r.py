"""Every family and link against `glm`, `glm.nb`, `brglm2`, `car::Anova` and `sandwich`."""

import json

import numpy as np
import pytest

from linecheck.models.glm.families import FAMILIES
from linecheck.models.glm.links import LINKS
from tests.support import BARE, ROOT, assert_holds, coefficient, find

REFERENCE = json.loads((ROOT / "tests/reference/glm.json").read_text())
DATA = REFERENCE["data"]
BY_LIKELIHOOD = [case for case in REFERENCE["cases"] if "estimator" not in case["model"]]


def named(case):
    return " ".join(case["model"].values())


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=named)
def test_fit_and_rows(api, case):
    assert_holds(api.diagnose(DATA, case["model"], plots=[]), case["report"], rel=1e-5)


@pytest.mark.parametrize("case", BY_LIKELIHOOD, ids=named)
def test_terms_robust_errors_and_predictions(api, case):
    model = case["model"]
    for method, expected in [*case["robust"].items(), ("cr1", case["clustered"])]:
        fit = api.diagnose(DATA, model | {"standard_errors": method, "cluster_by": "site"}, **BARE)["fit"]
        assert [c["recommended"]["std_error"] for c in fit["coefficients"]] == pytest.approx(expected, 1e-5), method
    assert [term["statistic"] for term in fit["terms"]] == pytest.approx(case["anova"]["statistic"], 1e-5)
    assert [term["p_value"] for term in fit["terms"]] == pytest.approx(case["anova"]["p_value"], 1e-4, 1e-12)
    ahead = api.call("predict", DATA, model, new_data={name: values[:8] for name, values in DATA.items()})
    low, middle, high = (
        LINKS[model["link"]].of_mean(np.array(ahead["predictions"][key])) for key in ("ci_low", "estimate", "ci_high")
    )
    assert middle == pytest.approx(case["predictions"]["linear"], rel=1e-5, abs=1e-7)
    errors = np.abs(high - low) / 2 / case["predictions"]["std_error"]
    assert errors == pytest.approx([1.988 if FAMILIES[model["family"]].estimates_dispersion else 1.96] * 8, 1e-3)


def test_ratios_are_the_exponentials_of_slopes_and_their_recommended_intervals(api):
    report = api.diagnose(DATA, {"formula": "event ~ x", "family": "binomial"}, **BARE)
    slope = coefficient(report)
    logs = [slope["estimate"], slope["recommended"]["ci_low"], slope["recommended"]["ci_high"]]
    assert list(slope["ratio"].values()) == pytest.approx(np.exp(logs))
    assert (report["fit"]["ratio_name"], coefficient(report, "(Intercept)")["ratio"]) == ("odds ratio", None)


def test_a_table_can_have_a_coefficient_for_every_cell(api):
    table = {"arm": ["control", "drug"], "cured": [12, 25], "ill": [28, 15]}
    report = api.diagnose(table, {"formula": "cbind(cured, ill) ~ arm", "family": "binomial"})
    drug = coefficient(report, "armdrug")
    assert drug["ratio"]["estimate"] == pytest.approx(25 / 15 / (12 / 28))
    assert drug["recommended"]["std_error"] == pytest.approx((1 / 12 + 1 / 25 + 1 / 28 + 1 / 15) ** 0.5)
    assert report["verdict"]["status"] == "not_assessed"


def test_grouped_weighted_and_repeated_rows_give_the_same_inference(api):
    cells = {"x": [0, 1, 2, 3, 4] * 2, "y": [1] * 5 + [0] * 5, "n": [3, 8, 12, 15, 19, 17, 12, 8, 5, 1]}
    grouped = {"x": cells["x"][:5], "yes": cells["n"][:5], "no": cells["n"][5:]}
    weighted = {"formula": "y ~ x", "family": "binomial", "weights": "n"}
    slopes = [
        coefficient(api.diagnose(grouped, {"formula": "cbind(yes, no) ~ x", "family": "binomial"}, **BARE)),
        coefficient(api.diagnose(cells, weighted, **BARE)),
        coefficient(api.diagnose(cells, weighted | {"weight_type": "frequency"}, **BARE)),
    ]
    assert [s["std_error"] for s in slopes] == pytest.approx([slopes[0]["std_error"]] * 3)
    assert slopes[1]["recommended"] == pytest.approx(slopes[2]["recommended"])


def test_sampling_weights_claim_no_more_rows_than_there_are(api):
    model = {"formula": "event ~ x", "family": "binomial", "weight_type": "sampling"}
    small, large = (coefficient(api.diagnose(DATA, model | {"weights": w}, **BARE)) for w in ("w", "1000 * w"))
    assert (small["std_error"], small["recommended"]) == (
        pytest.approx(large["std_error"]),
        pytest.approx(large["recommended"]),
    )


def test_rows_without_trials_are_dropped(api):
    data = DATA | {"trials": [0, *DATA["trials"][1:]], "hits": [0, *DATA["hits"][1:]]}
    report = api.diagnose(data, {"formula": "cbind(hits, trials - hits) ~ x", "family": "binomial"}, **BARE)
    assert find(report["data"]["dropped"], reason="zero_weight")["rows"] == [0]


@pytest.mark.parametrize(
    ("model", "pointer", "words"),
    [
        ({"formula": "I(visits - 1) ~ x", "family": "poisson"}, "/model/formula", ["visits", "negative"]),
        ({"formula": "cost ~ x", "family": "negative_binomial"}, "/model/formula", ["cost", "quasipoisson"]),
        ({"formula": "faults ~ x", "family": "gamma"}, "/model/formula", ["faults", "above zero"]),
        ({"formula": "g ~ x", "family": "binomial"}, "/model/formula", ["g", "3 levels"]),
        ({"formula": "hits ~ x", "family": "binomial"}, "/model/formula", ["hits", "cbind"]),
        ({"formula": "I(event + 1) ~ x", "family": "binomial"}, "/model/formula", ["== 2"]),
        ({"formula": "share ~ x", "family": "binomial"}, "/model/formula", ["share", "trials"]),
        ({"formula": "event ~ x", "family": "binomial", "weights": "w"}, "/model/weights", ["sampling"]),
        ({"formula": "cbind(hits, 5 - hits) ~ x", "family": "binomial"}, "/model/formula", ["5 - hits"]),
        ({"formula": "cbind(hits, trials) ~ x"}, "/model/family", ["binomial"]),
        ({"formula": "visits ~ x", "family": "poisson", "link": "logit"}, "/model/link", ["log, sqrt or identity"]),
        ({"formula": "cost ~ x", "link": "log"}, "/model/link", ["gamma"]),
        ({"formula": "cost ~ x", "family": "gamma", "estimator": "firth"}, "/model/estimator", ["binomial"]),
        (
            {"formula": "faults ~ g", "family": "poisson", "link": "identity"},
            "/model/link",
            ["not converge", "log link"],
        ),
        ({"formula": "faults ~ 0 + g", "family": "poisson", "link": "sqrt"}, "/model/link", ["not converge"]),
        ({"formula": "I(x > 1) ~ x", "family": "binomial", "link": "identity"}, "/model/link", ["not converge"]),
    ],
)
def test_a_refusal_names_the_column_and_the_way_out(api, model, pointer, words):
    problem = api.refusal(DATA, model)
    assert [word for word in words if word not in problem["detail"]] == []
    assert pointer in json.dumps(problem)


def test_extreme_magnitudes_are_answered_or_refused(api):
    few = {"x": [1, 2, 3, 4, 5], "y": [1, 1, 0, 1, 1], "w": [1e38, 1e37, 2e37, 3e37, 2e38]}
    assert "not counts" in api.refusal(few, {"formula": "y ~ x", "family": "binomial", "weights": "w"})["detail"]
    assert api.diagnose(few, {"formula": "y ~ x", "family": "quasibinomial", "weights": "w"})["fit"]["deviance"] > 0
    x = 1.7e12 + 1000.0 * np.arange(120) ** 1.5
    report = api.diagnose({"x": x, "y": x**2}, {"formula": "y ~ 0 + x", "family": "quasipoisson"})
    assert report["observations"]["fitted"] == pytest.approx(x**2, rel=1e-3)


def test_a_negative_binomial_converges_where_a_poisson_start_would_lose_its_way(api):
    y = np.zeros(40)
    y[[10, 15, 22, 24, 25, 27, 39]] = 3, 7, 500, 60, 1, 129, 1
    report = api.diagnose({"x": np.arange(40), "y": y}, {"formula": "y ~ ns(x, 3)", "family": "negative_binomial"})
    assert 0.01 < report["fit"]["theta"] < 0.2


def test_a_perfect_fit_with_an_order_and_one_huge_count_give_reports(api, rng):
    x = np.arange(40.0)
    ordered = {"formula": "y ~ x", "family": "binomial", "rows_in_time_order": True}
    assert api.diagnose({"x": x, "y": x > 20}, ordered)["verdict"]["primary_issue"] == "separation"
    y = np.append(rng.poisson(2, 39), 8000)
    assert (
        api.diagnose({"x": x, "y": y}, {"formula": "y ~ poly(x, 2)", "family": "poisson"})["verdict"]["status"]
        == "fail"
    )


def test_an_offset_that_lacks_its_log_is_refused_as_not_converging(api, rng):
    data = {"x": rng.normal(size=60), "y": rng.poisson(2, 60), "people": rng.integers(1000, 900_000, 60)}
    problem = api.refusal(data, {"formula": "y ~ x + offset(people)", "family": "poisson"})
    assert "did not converge" in problem["detail"]
    assert "offset" in problem["detail"]
