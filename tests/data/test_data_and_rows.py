import json

import pandas as pd
import pytest

from tests.support import LINE, assert_holds, coefficient

FRAME = pd.DataFrame(LINE)


def with_cell(column, row, value, data=LINE):
    return data | {column: [value if i == row else cell for i, cell in enumerate(data[column])]}


@pytest.mark.parametrize("orient", ["columns", "records", "split"])
def test_every_shape_gives_the_same_report(api, orient):
    assert api.diagnose(json.loads(FRAME.to_json(orient=orient))) == api.diagnose(LINE)


def test_numbers_as_text_are_numbers(api):
    assert api.diagnose({name: [f" {value} " for value in values] for name, values in LINE.items()}) == api.diagnose(
        LINE
    )


@pytest.mark.parametrize("gap", [None, float("nan"), "", "NA", "N/A", "nan"])
def test_missing_values_drop_their_row(api, gap):
    report = api.diagnose(with_cell("y", 3, gap))
    assert [(drop["reason"], drop["column"], drop["rows"]) for drop in report["data"]["dropped"]] == [
        ("missing", "y", [3])
    ]
    assert report["observations"]["row"] == [0, 1, 2, *range(4, 12)]


def test_column_types(api):
    data = LINE | {
        "region": ["NA", "eu", "None"] * 4,
        "flag": [True, False] * 6,
        "day": [f"2024-02-{2 * x:02}" for x in LINE["x"]],
        "zip": ["09", "10"] * 3 + ["10", "09"] * 3,
    }
    report = api.diagnose(data, {"formula": "y ~ region + flag + day + zip", "column_types": {"zip": "category"}})
    names = [c["term"] for c in report["fit"]["coefficients"]]
    assert names == ["(Intercept)", "regionNA", "regionNone", "flagTRUE", "day", "zip10"]
    assert report["data"]["types"] == {
        "y": "number",
        "region": "category",
        "flag": "boolean",
        "day": "date",
        "zip": "category",
    }
    assert coefficient(api.diagnose(data, "y ~ day"), "day")["estimate"] == pytest.approx(
        coefficient(api.diagnose(LINE))["estimate"] / 2
    )


def test_reference_levels(api):
    data = LINE | {"g": ["a", "b", "c"] * 4}
    report = api.diagnose(data, {"formula": "y ~ g", "reference_levels": {"g": "c"}})
    assert_holds(
        report["fit"]["coefficients"], [{"term": "(Intercept)", "estimate": sum(LINE["y"][2::3]) / 4}, {"term": "ga"}]
    )


def test_rows_are_dropped_in_the_documented_order(api):
    data = {
        "x": list(range(40)),
        "y": [None if i == 5 else (i * 7) % 11 for i in range(40)],
        "kind": ["other" if i in (0, 5) else "wanted" for i in range(40)],
        "w": [0 if i == 9 else 1 for i in range(40)],
        "t": [-i for i in range(40)],
        "id": [i // 2 for i in range(40)],
    }
    model = {"where": {"kind": ["wanted"]}, "exclude_rows": [0, 1], "weights": "w", "order_by": "t", "one_per": "id"}
    report = api.diagnose(data, model | {"formula": "y ~ x", "every_nth": 2})
    reasons = [(drop["reason"], drop["count"]) for drop in report["data"]["dropped"]]
    assert reasons == [("where", 2), ("excluded", 1), ("zero_weight", 1), ("one_per", 17), ("every_nth", 9)]
    assert report["observations"]["row"] == [3, 7, 11, 15, 19, 23, 27, 31, 35, 39]


def test_unused_columns_never_cause_an_error(api):
    assert api.diagnose(LINE | {"junk": [[1], {"a": 2}], "more": 7})["fit"] == api.diagnose(LINE)["fit"]


@pytest.mark.parametrize(("lost", "status"), [(10, "pass"), (11, "warn"), (20, "warn"), (21, "fail")])
def test_data_quality_follows_the_share_of_rows_lost(api, rng, lost, status):
    data = {"x": [None] * lost + rng.normal(size=40 - lost).tolist(), "y": rng.normal(size=40)}
    assert api.diagnose(data)["checks"]["data_quality"]["status"] == status


@pytest.mark.parametrize(
    ("data", "model", "code", "said"),
    [
        (with_cell("x", 4, "five"), {}, "invalid_data", "'five' among its numbers at index 4"),
        (with_cell("x", 4, [5]), {}, "invalid_data", "index 4"),
        (with_cell("x", 4, True), {}, "invalid_data", "index 4"),
        (with_cell("x", 4, float("inf")), {}, "invalid_data", "infinite"),
        (with_cell("x", 4, 10**400), {}, "invalid_data", "infinite"),
        (LINE | {"x": LINE["x"][1:]}, {}, "invalid_data", "'x' has 11 values"),
        (LINE | {"y": [2] * 12}, {}, "invalid_data", "same in every row"),
        (LINE | {"y": [None] * 12}, {}, "invalid_model", "12 rows missing 'y'"),
        ({"x": [1, 2], "y": [3, 5]}, {}, "invalid_model", "needs more rows"),
        ([], {}, "invalid_data", "holds no table"),
        (LINE, {"weights": "x - 2"}, "invalid_data", "negative at index 0"),
        (LINE, {"exclude_rows": [12]}, "invalid_model", "from 0 to 11"),
        (LINE | {"t": [1e300] * 12}, {"order_by": "t"}, "invalid_data", "'t' is too large"),
        (LINE, {"order_by": "time"}, "invalid_model", "no column 'time'"),
        (LINE, {"standard_errors": "cr2"}, "invalid_model", "cluster_by"),
        (LINE | {"g": ["a"] * 12}, {"cluster_by": "g"}, "invalid_model", "two clusters"),
        (LINE | {"g": ["pine"] * 12}, {"where": {"g": ["pines"]}}, "invalid_model", "Did you mean 'pine'?"),
    ],
)
def test_bad_input_is_named(api, data, model, code, said):
    problem = api.refusal(data, {"formula": "y ~ x"} | model)
    assert problem["code"] == code
    assert said in problem["detail"]


def terms(report):
    return [coefficient["term"] for coefficient in report["fit"]["coefficients"]]


def notes(report):
    return {note["code"]: note["message"] for note in report["notes"]}


@pytest.mark.parametrize(
    ("term", "lost"),
    [
        ("w", [0, 7]),
        ("ifelse(x > 4, w, 0)", [7]),
        ("ifelse(is.na(w), 0, w)", []),
        ("I(x > 4 & w > 5)", [7]),
        ("I(x > 4 | w > 5)", [0]),
        ("poly(w, 2)", [0, 7]),
    ],
)
def test_a_row_is_dropped_only_when_a_term_is_missing(api, term, lost):
    data = LINE | {"w": [None, 4, 9, 2, 7, 1, 8, None, 3, 6, 5, 9.5]}
    report = api.diagnose(data, f"y ~ {term}", plots="all", tests="all")
    assert [(drop["column"], drop["rows"]) for drop in report["data"]["dropped"]] == [("w", lost)] * bool(lost)
    estimates = api.call("predict", data, f"y ~ {term}", new_data=data)["predictions"]["estimate"]
    assert [row for row, estimate in enumerate(estimates) if estimate is None] == lost


def test_a_name_may_differ_from_its_column_in_case(api):
    data = {"DOSE": LINE["x"], "Growth ": LINE["y"], "Site": [1, 2] * 6}
    model = {"formula": "growth ~ . - dose + log(dose)", "column_types": {"site": "category"}, "order_by": "dose"}
    report = api.diagnose(data, model)
    assert terms(report) == ["(Intercept)", "Site2", "log(DOSE)"]
    assert "was used" in notes(report)["name_matched"]
    assert api.call("predict", data, model, new_data={"dose": [2], "site": [1]})["predictions"]["estimate"][0]


def test_a_name_is_not_guessed_from_two_columns_or_for_a_constant(api):
    assert "no column 'ab'" in api.refusal(LINE | {"AB": LINE["x"], "Ab": LINE["x"]}, "y ~ ab")["detail"]
    assert api.diagnose(LINE | {"PI": LINE["y"]}, "y ~ I(pi * x)") == api.diagnose(LINE, "y ~ I(pi * x)")


def test_any_spelling_of_a_level_finds_it(api):
    data = LINE | {"site": ["NORTH", *["South", "North"] * 5, "south."]}
    report = api.diagnose(data, {"formula": "y ~ site", "reference_levels": {"site": "SOUTH"}})
    assert terms(report) == ["(Intercept)", "siteNorth"]
    assert "'NORTH' as 'North'" in notes(report)["spellings_merged"]
    assert api.diagnose(data, {"formula": "y ~ x", "where": {"site": ["north"]}})["fit"]["n"] == 6
    for formula in ("y ~ site", "y ~ I(site == 'NORTH')"):
        answer = api.call("predict", data, formula, new_data={"site": ["north", "North", "NA"]})
        assert answer["predictions"]["estimate"] == [pytest.approx(sum(LINE["y"][::2]) / 6)] * 2 + [None]


def test_factor_keeps_periods_and_the_answer_none_as_written(api):
    assert terms(api.diagnose(LINE | {"q": ["2019-Q1", "2019-Q2"] * 6}, "y ~ factor(q)"))[1] == "factor(q)2019-Q2"
    assert terms(api.diagnose(LINE | {"k": ["None", 1, 2] * 4}, "y ~ factor(k)"))[1:] == ["factor(k)2", "factor(k)None"]
    grades = LINE | {"k": ["K", 1, 2] * 4}
    assert terms(api.diagnose(grades, 'y ~ x + I(factor(k) == "K")'))[-1] == 'I(factor(k) == "K")TRUE'


@pytest.mark.parametrize("new_day", ["2024-01-20", 1705708800000])
def test_dates_can_be_predicted_from(api, new_day):
    frame = FRAME.assign(day=pd.date_range("2024-01-01", periods=12))
    milliseconds = LINE | {"day": [1704067200000 + 86_400_000 * i for i in range(12)]}
    expected = api.call("predict", LINE, "y ~ x", new_data={"x": [20]})["predictions"]["estimate"]
    for data in (milliseconds, json.loads(frame.to_json(date_format="iso"))):
        model = {"formula": "y ~ day", "column_types": {"day": "date"}}
        answer = api.call("predict", data, model, new_data={"day": [new_day]})
        assert answer["predictions"]["estimate"] == pytest.approx(expected)


@pytest.mark.parametrize(("reference", "one", "share"), [({}, "yes", 0.25), ({"won": "yes"}, "no", 0.75)])
def test_a_response_of_two_words_is_one_for_the_level_that_is_not_the_reference(api, reference, one, share):
    report = api.diagnose({"won": ["yes", "no", "no", "no"] * 3}, {"formula": "won ~ 1", "reference_levels": reference})
    assert coefficient(report, "(Intercept)")["estimate"] == pytest.approx(share)
    assert f"1 for '{one}'" in notes(report)["response_coded"]


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ poly(x, 2)", "y ~ scale(x) + g"])
def test_frequency_weights_are_repeated_rows(api, formula):
    data = with_cell("y", 4, None) | {"g": ["a", "b"] * 6, "times": [3, 0, 1, 2] * 3}
    repeated = pd.DataFrame(data).loc[lambda frame: frame.index.repeat(frame["times"])].to_dict("list")
    report = api.diagnose(data, {"formula": formula, "weights": "times", "weight_type": "frequency"})
    assert report["fit"] == api.diagnose(repeated, formula)["fit"]
    assert "8 rows stand for 15 observations" in notes(report)["rows_repeated"]
    assert [(drop["reason"], drop["count"]) for drop in report["data"]["dropped"]] == [
        ("zero_weight", 3),
        ("missing", 1),
    ]


@pytest.mark.parametrize(
    ("weights", "status", "said"),
    [("x / 2", 422, "0.5 at index 0"), ("-x", 422, "negative"), ("x * 1e250", 413, "repeat rows"), (None, 422, "need")],
)
def test_frequency_weights_are_whole_numbers_within_the_limits(api, weights, status, said):
    model = {"formula": "y ~ x", "weights": weights, "weight_type": "frequency"}
    assert said in api.refusal(LINE, model, status)["detail"]


def test_rows_without_exposure_are_refused_with_the_subset_that_leaves_them_out(api, rng):
    data = {"years": [0, 0, *range(1, 29)], "x": rng.normal(size=30), "y": [0, 0, *rng.poisson(4, 28).tolist()]}
    model = {"formula": "y ~ x + offset(log(years))", "family": "poisson"}
    assert "Leave such rows out with the condition years > 0." in api.refusal(data, model)["detail"]
    assert api.diagnose(data, model | {"subset": "years > 0"})["data"]["rows_used"] == 28
