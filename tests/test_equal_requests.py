"""Two ways of asking the same thing give the same answer, for every kind of model and through every endpoint.

A new model joins by a line in `MODELS`, and a new pair of requests by a function in `PAIRS`.
"""

import json
import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import linecheck
from tests.support import BARE

MODELS = {
    "least_squares": {"formula": "y ~ x + g"},
    "logged": {"formula": "log(amount) ~ x * g"},
    "clustered": {"formula": "y ~ x + g", "cluster_by": "id"},
    "survey": {"formula": "y ~ x + g", "cluster_by": "id", "weights": "w", "weight_type": "sampling"},
    "lagged": {"formula": "y ~ lag(x) + x + g", "cluster_by": "id", "order_by": "t"},
    "logistic": {"formula": "yes ~ x + g", "family": "binomial"},
    "risk_ratio": {"formula": "rare ~ x + g", "family": "binomial", "link": "log"},
    "trials": {"formula": "cbind(hits, tries - hits) ~ x + g", "family": "binomial"},
    "poisson": {"formula": "count ~ x + g", "family": "poisson"},
    "quasipoisson": {"formula": "count ~ x + g", "family": "quasipoisson"},
    "negative_binomial": {"formula": "count ~ x + g", "family": "negative_binomial"},
    "gamma": {"formula": "amount ~ x + g", "family": "gamma", "link": "log"},
    "absorbed": {"formula": "y ~ x + g | id", "cluster_by": "id"},
    "absorbed_poisson": {"formula": "count ~ x + g | id", "family": "poisson", "cluster_by": "id"},
    "mixed": {"formula": "y ~ x + g + (1 | id)"},
    "hurdle": {"formula": "visits ~ x + g", "family": "negative_binomial", "zeros": "hurdle", "cluster_by": "id"},
    "inflated": {"formula": "visits ~ x + g", "family": "poisson", "zeros": "inflated", "zero_formula": "~ x"},
    "two_part": {"formula": "spent ~ x + g", "family": "gamma", "link": "log", "zeros": "hurdle"},
    "variance_by": {"formula": "y ~ x + g", "variance_by": "g"},
    "ar1": {"formula": "y ~ x + g", "correlation": "ar1", "cluster_by": "id", "order_by": "t"},
    "structured_mixed": {"formula": "y ~ x + g + (1 | id)", "variance_by": "g", "correlation": "ar1", "order_by": "t"},
    "mixed_trials": {"formula": "cbind(hits, tries - hits) ~ x + g + (1 | id)", "family": "binomial"},
    "mixed_counts": {"formula": "count ~ x + g + (1 | id)", "family": "negative_binomial"},
}
UNITS, TIMES = 14, 8
NEW_ROWS = [3, 40, 77]


def panel(seed):
    """Each unit's rows come in time order."""
    rng = np.random.default_rng([11, seed])
    n, ids = UNITS * TIMES, np.repeat(np.arange(UNITS), TIMES)
    x, g, tries = rng.normal(size=n).round(3), rng.choice(["a", "b", "c"], n), rng.integers(2, 7, n)
    linear = 0.5 * x + 0.4 * (g == "b") + 0.5 * rng.normal(size=UNITS)[ids]
    return pd.DataFrame(
        {
            "id": ids,
            "t": np.tile(np.arange(TIMES), UNITS),
            "half": np.where(np.arange(n) % TIMES < TIMES // 2, "early", "late"),
            "x": x,
            "g": g,
            "w": rng.integers(1, 4, n),
            "y": (linear + rng.normal(size=n)).round(3),
            "amount": rng.gamma(4, np.exp(linear)).round(3),
            "count": rng.poisson(rng.gamma(4, np.exp(linear))),
            "yes": rng.binomial(1, expit(linear)),
            "rare": rng.binomial(1, 0.3 * np.exp(0.3 * np.tanh(x))),
            "tries": tries,
            "hits": rng.binomial(tries, expit(linear)),
            "visits": rng.poisson(rng.gamma(4, np.exp(linear))) * rng.binomial(1, 0.7, n),
            "spent": rng.gamma(4, np.exp(linear)).round(3) * rng.binomial(1, expit(0.5 + x)),
        }
    )


@dataclass(frozen=True)
class Request:
    data: pd.DataFrame
    model: dict
    new_data: pd.DataFrame
    ignoring: frozenset = field(default_factory=frozenset)
    """The figures that rightly differ from those of the other request in its pair."""

    def but(self, data=None, ignoring=(), **fields):
        data = self.data if data is None else data
        return replace(self, data=data, model=self.model | fields, ignoring=frozenset(ignoring))

    def with_ids(self, name_of):
        data, new_data = (table.assign(id=table["id"].map(name_of)) for table in (self.data, self.new_data))
        return replace(self, data=data, new_data=new_data)

    def body(self, endpoint):
        smaller = self.model | {"formula": self.model["formula"].replace(" + g", "").replace(" * g", "")}
        return {"options": BARE} | {
            "diagnose": {"model": self.model},
            "effects": {"model": self.model, "variables": ["x", "g"]},
            "predict": {"model": self.model, "new_data": self.new_data.to_dict("list")},
            "compare": {"models": [smaller, self.model]},
            "coverage": {"model": self.model, "by": "half", "term": "x"},
            "remedies": {"model": self.model},
        }[endpoint]

    def answer(self, api, endpoint):
        response = api.send_json(f"/v1/{endpoint}", {"data": self.data.to_dict("list"), **self.body(endpoint)})
        assert response.status_code == 200, f"{endpoint}: {response.text[:300]}"
        return response.json()


def _of_estimates(estimates):
    return {
        "estimates": [row["estimate"] for row in estimates],
        "classical errors": [row["std_error"] for row in estimates],
        "recommended errors": [row["recommended"]["std_error"] for row in estimates],
        "recommended df": [row["recommended"]["df"] for row in estimates],
    }


def _of_report(report):
    fit, verdict = report["fit"], report["verdict"]
    return _of_estimates([row for row in fit["coefficients"] if row["term"] in ("x", "gb", "gc")]) | {
        "rows": [fit["n"], fit["df_residual"]],
        "likelihood": [fit["aic"]],
        "verdict": [verdict["primary_issue"], *verdict["trust"].values()],
    }


def _of_prediction(answer):
    classical, recommended = answer["predictions"], answer["recommended"]
    return {
        "estimates": classical["estimate"],
        "classical errors": classical["ci_low"],
        "classical prediction intervals": classical["pi_low"] + classical["pi_high"],
        "recommended df": recommended["ci_low"],
        "recommended df of new rows": recommended["pi_high"],
    }


def _of_comparison(answer):
    test = answer["table"][1]["f_test"]
    return {
        "likelihood": [row["delta_aic"] for row in answer["table"]],
        "classical errors": [test["p_value"]],
        "recommended errors": [test["recommended"]["p_value"]],
        "verdict": [answer["preferred"]],
    }


FIGURES = {
    "diagnose": _of_report,
    "effects": lambda answer: _of_estimates(answer["effects"] + answer["means"]),
    "predict": _of_prediction,
    "compare": _of_comparison,
    "coverage": lambda answer: {
        "estimates": [group["estimate"] for group in answer["groups"]],
        "classical errors": [group["ci_low"] for group in answer["groups"]],
    },
    "remedies": lambda answer: {"verdict": [remedy["kind"] for remedy in answer["remedies"][:1]]},
}


def assert_same_figures(endpoint, one, other, ignoring=()):
    expected = FIGURES[endpoint](one)
    for name, figures in FIGURES[endpoint](other).items():
        if name not in ignoring:
            near = [pytest.approx(v, rel=1e-4, abs=1e-7) if isinstance(v, float) else v for v in expected[name]]
            assert figures == near, f"{endpoint}: {name}"


def has_lags(request):
    return "lag(" in request.model["formula"]


def absorbed_levels_and_dummies(request):
    if " | id" in request.model["formula"] and "(1 | id)" not in request.model["formula"]:
        # Absorbed levels are not examined as a model's terms are, and their own error adds no df to a mean.
        of_levels = {"verdict", "recommended df", "recommended df of new rows"}
        yield (
            request,
            request.but(formula=request.model["formula"].replace("| id", "+ factor(id)"), ignoring=of_levels),
        )


def frequency_weights_and_repeated_rows(request):
    if "weights" not in request.model and "order_by" not in request.model:
        data = request.data
        # Rows that are sent twice lie side by side, which is a pattern in the order of the rows.
        repeated = request.but(data.loc[data.index.repeat(data["w"])], ignoring={"verdict"})
        counted = request.but(weights="w", weight_type="frequency")
        yield counted, repeated
        yield counted.but(subset="y > median(y) - 2"), repeated.but(subset="y > median(y) - 2", ignoring={"verdict"})


def counted_trials_and_a_row_for_each(request):
    if "cbind" in request.model["formula"]:
        data = request.data
        rows = data.loc[data.index.repeat(data["tries"])]
        rows = rows.assign(hit=(rows.groupby(level=0).cumcount() < rows["hits"]) * 1)
        # Only counted rows can show that trials are alike within a row, or be predicted as a whole.
        of_rows = {"rows", "likelihood", "verdict", "recommended errors", "recommended df"}
        of_rows |= {"classical prediction intervals", "recommended df of new rows"}
        formula = request.model["formula"].replace("cbind(hits, tries - hits)", "hit")
        yield request, request.but(rows, of_rows, formula=formula)


def a_subset_and_the_smaller_table(request):
    if not has_lags(request):
        data = request.data
        is_in = data["w"] + data["t"] != 5
        # A survey's errors count every unit that was drawn, and no unit is lost whole here.
        smaller = request.but(data[is_in])
        yield request.but(subset="w + t != 5"), smaller
        yield request.but(exclude_rows=np.flatnonzero(~is_in).tolist()), smaller
        yield request.but(data.assign(x=data["x"].astype(object).where(is_in, None))), smaller


def ids_as_numbers_text_or_labels(request):
    if "id" in request.model["formula"] or "cluster_by" in request.model:
        yield request, request.with_ids(lambda i: 9_007_199_254_740_992 + i)
        yield request, request.with_ids(lambda i: f"1.{i + 1}")
        yield request, request.with_ids(lambda i: ("ab", "AB", "Ab")[i % 3] + str(i // 3))


def order_by_and_rows_in_that_order(request):
    if "order_by" in request.model:
        yield request, request.but(order_by=None, rows_in_time_order=True)
        yield (
            request,
            request.but(
                request.data.assign(t=[201909, 201910, 201911, 201912, 202001, 202002, 202003, 202004] * UNITS)
            ),
        )
    elif "id" not in request.model["formula"] and "cluster_by" not in request.model:
        timed = request.data.assign(t=np.arange(len(request.data)))
        shuffled = timed.sample(frac=1, random_state=0)
        yield request.but(timed, rows_in_time_order=True), request.but(shuffled, order_by="t")


def weights_in_any_unit(request):
    # In a family that fixes its variance, a precision weight counts rows, and so has a unit of its own.
    has_free_variance = request.model.get("family", "gaussian") in ("gaussian", "quasipoisson", "gamma")
    kinds = ["precision"] if has_free_variance and not {"weights", "zeros"} & request.model.keys() else []
    is_structured = request.model.keys() & {"variance_by", "correlation"}
    kinds += [] if is_structured or "(1 | id)" in request.model["formula"] else ["sampling"]
    for kind in kinds:
        # As in R, precision weights multiply a GLM's log-likelihood. The model that is preferred must not follow that.
        as_in_r = {"likelihood"} if kind == "precision" and "family" in request.model else ()
        larger = request.but(ignoring=as_in_r, weights="1000 * w", weight_type=kind)
        yield request.but(weights="w", weight_type=kind), larger


def shuffled_rows(request):
    """Both are shuffled, as a unit's rows that lie side by side are a pattern in the order of the rows."""
    yield tuple(request.but(request.data.sample(frac=1, random_state=seed)) for seed in (1, 2))


PAIRS = [
    absorbed_levels_and_dummies,
    frequency_weights_and_repeated_rows,
    counted_trials_and_a_row_for_each,
    a_subset_and_the_smaller_table,
    ids_as_numbers_text_or_labels,
    order_by_and_rows_in_that_order,
    weights_in_any_unit,
    shuffled_rows,
]


def request_for(name):
    data = panel(list(MODELS).index(name))
    return Request(data, MODELS[name], data.loc[NEW_ROWS, ["id", "t", "x", "g", "w", "tries"]])


def endpoints_for(request):
    """The new rows of a model with lags would need a past of their own."""
    return [endpoint for endpoint in FIGURES if endpoint != "predict" or not has_lags(request)]


@pytest.mark.parametrize(
    ("name", "pairs"), [(name, pairs) for name in MODELS for pairs in PAIRS if any(pairs(request_for(name)))]
)
def test_equal_requests_give_equal_answers(api, name, pairs):
    for one, other in pairs(request_for(name)):
        for endpoint in endpoints_for(one):
            if endpoint != "remedies" or "verdict" not in other.ignoring:
                assert_same_figures(endpoint, one.answer(api, endpoint), other.answer(api, endpoint), other.ignoring)


@pytest.mark.parametrize("name", MODELS)
def test_a_group_of_coverage_is_its_own_fit(api, name):
    request = request_for(name)
    groups = [group for group in request.answer(api, "coverage")["groups"] if group["estimate"] is not None]
    assert groups
    for group in groups:
        alone = request.but(where={"half": [group["level"]]}).answer(api, "diagnose")
        own = next(row for row in alone["fit"]["coefficients"] if row["term"] == "x")
        assert [group["estimate"], group["ci_low"]] == pytest.approx([own["estimate"], own["ci_low"]], rel=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_group_of_a_batch_is_its_own_fit(api, name):
    request = request_for(name)
    request = request.but(request.data.assign(wing=np.where(request.data["id"] % 2, "west", "east")))
    rows = api.call("batch", request.data.to_dict("list"), request.model, by="wing")["rows"]
    assert [row["by"]["wing"] for row in rows] == ["east", "west"]
    for row in rows:
        own_rows = request.data[request.data["wing"] == row["by"]["wing"]]
        if row["error"]:
            assert row["error"] == api.refusal(own_rows.to_dict("list"), request.model)
            continue
        alone = request.but(own_rows).answer(api, "diagnose")
        own = {"fit": alone["fit"] | {"n": row["n"], "coefficients": row["coefficients"]}, "verdict": row["verdict"]}
        assert_same_figures("diagnose", alone, own)


@pytest.mark.parametrize("name", MODELS)
def test_a_response_of_a_batch_is_its_own_fit(api, name):
    """The second shares the work on the design with the first, and the third, which has gaps, cannot."""
    request = request_for(name)
    own = re.match(r"(?:\w+\()?(\w+)", request.model["formula"])[1]
    other = panel(99)[own].clip(upper=request.data["tries"] if own == "hits" else None)
    data = request.data.assign(other=other, gappy=other.astype(object).where(other.index % 9 > 0, None))
    for row in api.call("batch", data.to_dict("list"), request.model, responses=[own, "other", "gappy"])["rows"][1:]:
        formula = re.sub(rf"\b{own}\b", row["response"], request.model["formula"])
        alone = request.but(data.drop(columns=list({own, "other", "gappy"} - {row["response"]})), formula=formula)
        alone = api.call("verdict", alone.data.to_dict("list"), alone.model)
        assert (row["verdict"], row["notes"]) == (alone["verdict"], alone["notes"])
        assert [each | {"q_value": None} for each in row["coefficients"]] == [
            each | {"q_value": None} for each in alone["coefficients"]
        ]


@pytest.mark.parametrize("name", MODELS)
def test_a_file_a_frame_and_json_are_one_table(api, name):
    request = request_for(name)
    for endpoint in endpoints_for(request):
        expected, fields = request.answer(api, endpoint), request.body(endpoint)
        form = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
        assert_same_figures(
            endpoint, expected, api.upload(request.data.to_csv(index=False), f"/v1/{endpoint}/file", **form)
        )
        options, model = fields.pop("options"), fields.pop("model", None) or fields.pop("models")
        assert_same_figures(
            endpoint, expected, getattr(linecheck, endpoint)(request.data, model, **fields, **options).to_dict()
        )
