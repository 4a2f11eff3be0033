"""Every use case takes a file in place of `data`."""

import io
import json

import pandas as pd
import pytest

from tests.support import LINE, find

TABLE = pd.DataFrame(LINE | {"arm": ["b", "a"] * 6})
CSV = TABLE.to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "model", "fields"),
    [
        ("remedies", "y ~ x", {}),
        ("predict", "y ~ x", {"new_data": {"x": [3, 4]}}),
        ("coverage", "y ~ x", {"by": "arm", "term": "x"}),
        ("lineup", "y ~ x", {"kind": "qq"}),
    ],
)
def test_a_file_is_answered_as_its_json_is(api, name, model, fields):
    form = {field: value if isinstance(value, str) else json.dumps(value) for field, value in fields.items()}
    answer = api.upload(CSV, f"/v1/{name}/file", formula=model, options='{"seed": 4}', **form)
    assert answer == api.call(name, TABLE.to_dict("list"), model, {"seed": 4}, **fields)


def test_guesses_show_in_every_answer(api):
    text = CSV + "Total,166.1,\n"
    answer = api.upload(text, "/v1/compare/file", models='[{"formula": "y ~ x"}]')
    reading = answer["reports"][0]["data"]["file"]
    assert (reading["name"], answer["table"][0]["n"]) == ("table", 12)
    assert find(answer["notes"], code="file_reading")["message"] == reading["notes"][0]


def test_an_error_in_the_model_names_the_sheet(api):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        TABLE[["x", "arm"]].to_excel(book, sheet_name="First", index=False)
        TABLE.to_excel(book, sheet_name="Second", index=False)
    problem = api.upload(file.getvalue(), status=422, formula="y ~ x")
    assert "Sheet 'First' was read" in problem["detail"] and problem["sheets"] == ["First", "Second"]


def test_a_table_has_its_levels_and_its_rows_numbers(api):
    table = api.upload("A title\n\n" + CSV, "/v1/tables", file_name="trial.csv")
    assert (table["source_rows"], table["file"]["name"]) == (list(range(4, 16)), "trial.csv")
    assert [column["levels"] for column in table["columns"]] == [None, None, ["a", "b"]]
