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
    assert report["data"]["dropped"] == [{"reason": "missing", "column": "y", "count": 1, "rows": [3], "labels": None}]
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
