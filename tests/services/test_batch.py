"""/v1/verdict and /v1/batch: each row is its own fit, and only the q-values and the summary join them."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import linecheck
from linecheck.progress import announcing_to
from tests.support import LINE, find


@pytest.fixture
def stores(rng):
    """Rows of five stores, dealt in turn. Sales are curved in store 10, and fall with the price in the others."""
    store, price = np.tile([2, 10, 1, 3, 4], 40), rng.uniform(1, 5, 200).round(2)
    sales = np.where(store == 10, 3 * (price - 3) ** 2, 20 - price) + rng.normal(size=200)
    columns = {"store": store, "price": price, "sales": sales.round(2), "visits": rng.gamma(9, size=200).round(2)}
    return pd.DataFrame(columns | {"week": np.arange(200) // 5, "shift": rng.choice(["day", "night"], 200)})


def post(api, frame, model="sales ~ price", status=200, options=None, **fields):
    return api.call("batch", frame.astype(object).to_dict("list"), model, options, status, **fields)


def without_q(coefficients):
    return [{name: value for name, value in each.items() if name != "q_value"} for each in coefficients]


def test_the_verdict_is_the_reports_in_under_four_kilobytes(api):
    request = api.example("funnel")
    response, report = api.send_json("/v1/verdict", request), api.send_json("/v1/diagnose", request).json()
    brief = response.json()
    assert len(response.content) < 4000
    assert (brief["verdict"], brief["issues"][0]) == (report["verdict"], "equal_variance")
    assert (brief["n"], brief["coefficients"]) == (report["fit"]["n"], report["fit"]["coefficients"])


def test_rows_come_in_the_order_of_the_levels_and_the_summary_says_where_faults_are(api, stores):
    answer = post(api, stores, by="store")
    assert [row["by"] for row in answer["rows"]] == [{"store": str(store)} for store in (1, 2, 3, 4, 10)]
    summary = answer["summary"]
    assert summary["faults"][0] == {"check": "linearity", "count": 1, "primary": 1, "rows": [4]}
    assert (summary["models"], summary["ok"], summary["statuses"]["fail"]) == (5, 4, 1)
    assert summary["discoveries"] == [{"term": "price", "tested": 5, "positive": 0, "negative": 4}]
    assert "Linearity is a problem in 1 (store 10)" in summary["text"]


def test_q_values_are_benjamini_and_hochbergs_for_each_term_and_the_focus(api, stores):
    rows = post(api, stores, "sales ~ price + visits", options={"focus": "visits"}, by=["store", "shift"])["rows"]
    assert [row["by"] for row in rows[:2]] == [{"store": "1", "shift": "day"}, {"store": "1", "shift": "night"}]
    for term in ("price", "visits"):
        found = [find(row["coefficients"], term=term) for row in rows]
        expected = false_discovery_control([each["recommended"]["p_value"] for each in found])
        assert [each["q_value"] for each in found] == pytest.approx(expected)
    reported = [(row["focus"]["repaired"] or row["focus"]["effects"])[0]["recommended"]["p_value"] for row in rows]
    assert [row["focus"]["q_value"] for row in rows] == pytest.approx(false_discovery_control(reported))


def test_a_stray_word_spoils_only_its_own_group_and_is_named_by_its_row_as_sent(api, stores):
    stores = stores.astype(object)
    stores.loc[53, "price"], stores.loc[7, "store"] = "call us", None
    answer = post(api, stores, by="store")
    assert answer["summary"]["errors"] == [2]
    spoilt = answer["rows"][2]
    assert "'call us' among its numbers at index 53" in spoilt["error"]["detail"]
    assert {spoilt[field] for field in ("verdict", "focus", "n", "coefficients", "notes")} == {None}
    assert (answer["rows"][0]["n"], answer["notes"][0]["code"]) == (39, "rows_without_group")
    rows = api.upload(stores.to_csv(index=False), "/v1/batch/file", formula="sales ~ price", by="store")["rows"]
    assert "row 55" in rows[2]["error"]["detail"]
    assert rows[4]["coefficients"] == answer["rows"][4]["coefficients"]


@pytest.mark.parametrize(
    "model",
    [
        {"formula": "sales ~ price", "exclude_rows": [0, 5, 6, 199]},
        {"formula": "sales ~ price + shift", "where": {"store": [2, 4]}, "subset": "price > 1.5"},
        {"formula": "sales ~ lag(price)", "order_by": "week", "where": {"shift": ["day"]}},
    ],
)
def test_the_models_own_choice_of_rows_holds_in_each_group(api, stores, model):
    rows = post(api, stores, model, by="store")["rows"]
    assert len(rows) == len(model.get("where", {}).get("store", range(5)))
    for row in rows:
        own = stores[stores["store"] == int(row["by"]["store"])].drop(model.get("exclude_rows", []), errors="ignore")
        where = {name: kept for name, kept in model.get("where", {}).items() if name != "store"}
        alone = api.call("verdict", own.to_dict("list"), model | {"exclude_rows": None, "where": where})
        assert without_q(row["coefficients"]) == alone["coefficients"]


def test_a_repaired_model_can_be_posted_with_the_whole_table(api, stores):
    stores.loc[stores["store"] == 10, "sales"] = np.exp(stores["price"]) + stores["visits"]
    model = {"formula": "sales ~ price", "exclude_rows": [0, 11]}
    focus = post(api, stores, model, options={"focus": "price"}, by="store")["rows"][4]["focus"]
    assert (focus["repaired_model"]["where"], focus["repaired_model"]["exclude_rows"]) == ({"store": ["10"]}, [11])
    again = api.call("effects", stores.to_dict("list"), focus["repaired_model"], variables=["price"])
    assert again["effects"][0]["estimate"] == pytest.approx(focus["repaired"][0]["estimate"])


def test_ids_and_codes_keep_their_spelling_in_every_group(api, stores):
    stores["person"] = np.resize(["1.1", "1.10", "2.1", "2.10", "3.1", "3.10", "4.1"], 200)
    stores["size"] = np.where(stores["store"] == 1, np.resize(["1", "2"], 200), np.resize(["S", "M", "L"], 200))
    model = {"formula": "sales ~ price + size", "cluster_by": "person"}
    row = api.upload(stores.to_csv(index=False), "/v1/batch/file", model=json.dumps(model), by='["store"]')["rows"][0]
    declared = model | {"where": {"store": [1]}}
    assert without_q(row["coefficients"]) == api.call("verdict", stores.to_dict("list"), declared)["coefficients"]


@pytest.mark.parametrize(
    ("model", "as_visits"),
    [
        (
            {"formula": "log(y + 9) ~ price", "subset": "y > 5"},
            {"formula": "log(visits + 9) ~ price", "subset": "visits > 5"},
        ),
        ({"response": "sales", "predictors": ["price"]}, {"formula": "visits ~ price"}),
        ({"formula": "sales ~ ."}, {"formula": "visits ~ price + week + shift"}),
        (
            {"formula": "sales ~ lag(sales)", "order_by": "week"},
            {"formula": "visits ~ lag(visits)", "order_by": "week"},
        ),
    ],
)
def test_each_response_takes_the_place_of_the_models_own(api, stores, model, as_visits):
    rows = post(api, stores, model, by="store", responses=["sales", "visits"])["rows"]
    assert [(row["by"]["store"], row["response"]) for row in rows[:3]] == [
        ("1", "sales"),
        ("1", "visits"),
        ("2", "sales"),
    ]
    alone = api.call("verdict", stores[stores["store"] == 1].to_dict("list"), as_visits)
    assert without_q(rows[1]["coefficients"]) == alone["coefficients"]


def test_a_group_that_lacks_the_reference_level_is_pointed_out(api, stores):
    stores["shift"] = np.where(stores["week"] % 3 == 0, "late", stores["shift"])
    stores.loc[(stores["store"] == 3) & (stores["shift"] == "day"), "shift"] = "night"
    answer = post(api, stores, "sales ~ shift", by="store")
    assert [row["references"]["shift"] for row in answer["rows"]] == ["day", "day", "late", "day", "day"]
    assert "from 'day', but from another level in store 3" in find(answer["notes"], code="references_differ")["message"]
    assert (
        post(api, stores, {"formula": "sales ~ shift", "reference_levels": {"shift": "late"}}, by="store")["notes"]
        == []
    )


def test_a_response_that_is_also_a_predictor_fails_alone(api, stores):
    rows = post(api, stores, responses=["price", "sales", "visits"])["rows"]
    assert "both the response and a predictor" in rows[0]["error"]["detail"]
    assert [row["n"] for row in rows] == [None, 200, 200]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "needs by"),
        ({"by": "stor"}, "Did you mean 'store'"),
        ({"by": ["store", "Store"]}, "twice"),
        ({"by": "store", "model": "sales ~ prise"}, "Did you mean 'price'"),
        ({"by": "store", "options": {"focus": "visits"}}, "visits"),
        ({"by": "store", "options": {"label": "nam"}}, "no column 'nam'"),
        ({"responses": ["sales"], "model": "sales ~ price +"}, "character"),
        ({"responses": ["sale"]}, "no column 'sale'"),
    ],
)
def test_what_is_wrong_with_every_model_is_refused_once(api, stores, fields, words):
    assert words in post(api, stores, status=422, **fields)["detail"]


def test_too_many_models_are_refused_before_any_is_fitted(api):
    many = {"g": list(range(20_001)), "x": [1] * 20_001, "y": [2] * 20_001}
    assert "20,001, where the limit is 20,000" in api.call("batch", many, "y ~ x", status=413, by="g")["detail"]


def test_a_stream_has_the_same_rows_and_then_what_joins_them(api, stores):
    request = {"data": stores.to_dict("list"), "model": {"formula": "sales ~ price"}, "by": "store"}
    whole = api.send_json("/v1/batch", request).json()
    response = api.send_json("/v1/batch", request, headers={"accept": "application/x-ndjson"})
    *rows, last = map(json.loads, response.text.splitlines())
    assert response.headers["transfer-encoding"] == "chunked"
    for row, q_values in zip(rows, last["q_values"], strict=True):
        for coefficient, q in zip(row["coefficients"], q_values["coefficients"], strict=True):
            coefficient["q_value"] = q
    assert (rows, last["summary"]) == (whole["rows"], whole["summary"])


def test_the_csv_is_tidy_and_a_spreadsheet_runs_none_of_it(api, stores):
    stores["status"] = stores["store"].map({1: "=1+1", 2: "@a", 3: "-3", 4: "+b,c", 10: "z"})
    stores.loc[stores["store"] == 10, "sales"] = 1
    request = {"data": stores.to_dict("list"), "model": {"formula": "sales ~ price"}, "by": "status"}
    lines = list(csv.DictReader(io.StringIO(api.send_json("/v1/batch?format=csv", request).text)))
    assert {line["by_status"] for line in lines} == {"'=1+1", "'@a", "-3", "'+b,c", "z"}
    assert float(find(lines, by_status="-3", term="price")["estimate"]) == pytest.approx(-1, abs=0.5)
    assert "the same in every row" in find(lines, by_status="z")["error"]
    assert "ratio" not in lines[0]
    assert api.send_json("/v1/batch?format=csv&part=models", request).text.count("\n") == 6


def test_the_library_gives_a_frame_that_merges_and_tells_its_progress(api, stores):
    steps = []
    with announcing_to(steps.append), ThreadPoolExecutor(2) as executor:
        answer = linecheck.batch(stores, "sales ~ price", by="store", executor=executor)
    assert answer.to_dict() == post(api, stores, by="store")
    assert steps == [f"{done} of 5 models" for done in range(1, 6)]
    assert len(answer.to_frame()) == 10
    assert stores.merge(answer.to_frame("models"), on="store")["ok"].mean() == 0.8


def test_limits_hold_on_an_executor():
    with ThreadPoolExecutor(1) as executor:
        answer = linecheck.batch(LINE, "y ~ poly(x, 3)", responses="y", executor=executor, max_coefficients=2)
    assert "max_coefficients" in answer.rows[0].error.detail
