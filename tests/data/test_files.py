import csv
import io
import json
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

from tests.support import find

HEADER = ["day", "city", "dose", "income", "y"]
CITIES = ["Zürich", "São Paulo", "None"]
ROWS = [
    [
        date(2024, 1, 3) + timedelta(9 * i),
        CITIES[i % 3],
        1.25 + (i * 7) % 11,
        980 + 731 * ((i * 5) % 13),
        (i * i) % 17 - 6.5,
    ]
    for i in range(18)
]
FORMULA = "y ~ day + city + dose + income"
FRAME = pd.DataFrame(ROWS, columns=HEADER)
EUROPEAN = str.maketrans(",.", ".,")


def written(delimiter=",", day="%Y-%m-%d", number=str, rows=ROWS, **dialect):
    text = io.StringIO()
    cells = [[row[0].strftime(day), row[1], *map(number, row[2:])] for row in rows]
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows([HEADER, *cells])
    return text.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


CLEAN = written()
LINES = CLEAN.splitlines()
R_TABLE = ['"' + '" "'.join(HEADER) + '"'] + [
    f'"{i + 1}" {d} "{c}" {a} {b} {y}' for i, (d, c, a, b, y) in enumerate(ROWS)
]
SAME = {
    "tabs": written("\t"),
    "bars": written("|"),
    "everything quoted": written(quoting=csv.QUOTE_ALL),
    "Windows": written(lineterminator="\r\n").encode("cp1252"),
    "old Mac": written(lineterminator="\r"),
    "Excel UTF-8": CLEAN.encode("utf-8-sig"),
    "Excel Unicode text": written("\t", lineterminator="\r\n").encode("utf-16"),
    "sep line": "sep=;\n" + written(";"),
    "decimal commas": written(";", "%d.%m.%Y", lambda value: f"{value:,}".translate(EUROPEAN)),
    "quoted decimal commas": written(number=lambda value: str(value).replace(".", ",")),
    "thousands": written(day="%m/%d/%Y", number="{:,}".format),
    "spaced thousands": written(";", "%d/%m/%y", lambda value: f"{value:,}".replace(",", "\u202f").replace(".", ",")),
    "accountant": written(number=lambda value: f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}"),
    "month names": written(day="%d-%b-%Y"),
    "American month names": written(day="%B %d, %Y"),
    "slashed years": written(day="%Y/%m/%d"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "titles": "Trial 4,,,,\nExported,2024-09-01,,,\n,,,,\n" + CLEAN,
    "comments": "# made by a logger\n# version 2\n" + CLEAN,
    "units": "\n".join([LINES[0], ",,(mg),(€),kg", *LINES[1:]]),
    "empty rows": "\n\n" + "\n,,,,\n".join(LINES) + "\n\n",
    "totals and a note": CLEAN + "Total,,99,9999,9\n\nSource: the 2024 survey\n",
    "trailing commas": "\n".join([LINES[0], *(line + "," for line in LINES[1:])]),
    "write.csv": FRAME.set_axis(range(1, 19)).to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": "\n".join(R_TABLE),
    "xlsx": workbook(
        ("Notes", [["About this book"]]), ("Data", [["Trial 4"], [], [None, *HEADER], *([None, *r] for r in ROWS)])
    ),
    "Parquet": FRAME.astype({"city": "category", "day": "datetime64[ns]"})
    .set_axis([9 * i * i for i in range(18)])
    .to_parquet(),
}


@pytest.fixture(scope="module")
def expected(api):
    return api.diagnose(
        {name: [str(cell) if name == "day" else cell for cell in FRAME[name]] for name in HEADER}, FORMULA
    )


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them_give_the_clean_result(api, expected, name):
    report = api.upload(SAME[name], formula="y ~ .")
    assert report["fit"] == expected["fit"]
    assert report["observations"] | {"source_row": None} == expected["observations"]
    assert api.diagnose(api.upload(SAME[name], "/v1/tables")["data"], FORMULA)["fit"] == expected["fit"]


def test_the_answer_says_how_the_file_was_read(api):
    reading = api.upload(("Trial 4\n" + SAME["decimal commas"]).encode("cp1252"), formula=FORMULA)["data"]["file"]
    wanted = {"encoding": "windows-1252", "delimiter": ";", "decimal": ",", "date_order": "dmy", "skip_rows": 1}
    assert {key: reading[key] for key in wanted} == wanted
    notes = " ".join(api.upload(SAME["totals and a note"], "/v1/tables")["file"]["notes"])
    assert "summary of the other rows: row 20" in notes
    assert "notes below the data: row 22" in notes


def test_cells_merged_down_a_column_fill_their_rows(api):
    book, content = openpyxl.load_workbook(io.BytesIO(workbook(("Data", [HEADER, *ROWS])))), io.BytesIO()
    book["Data"].merge_cells("B2:B4")
    book.save(content)
    assert api.upload(content.getvalue(), "/v1/tables")["data"]["city"][:5] == ["Zürich"] * 4 + ["São Paulo"]


def test_a_last_row_with_only_its_name_is_data(api):
    assert api.upload("city,y\nLima,1\nOslo,2\nSan Diego,\n", "/v1/tables")["data"]["y"] == [1, 2, None]


def test_a_long_run_of_unit_letters_is_an_ordinary_cell(api):
    assert api.upload(f"code,y\n{'m' * 80}x,1\nab,2\ncd,3\n", "/v1/tables")["rows"] == 3


def test_a_named_sheet(api):
    book = workbook(("First", [HEADER, *ROWS]), ("Second", [HEADER, *ROWS[:9]]))
    assert [api.upload(book, "/v1/tables", **sheet)["rows"] for sheet in ({}, {"sheet": "Second"})] == [18, 9]
    assert "Did you mean 'Second'?" in api.upload(book, "/v1/tables", 422, sheet="Secnd")["detail"]


@pytest.mark.parametrize(
    ("text", "field", "readings"),
    [
        ('a,b\n"1,234",1\n"2,500",2\n', "decimal", {".": [1234, 2500], ",": [1.234, 2.5]}),
        ("a;b\n1.234;1\n2.500;2\n", "decimal", {".": [1.234, 2.5], ",": [1234, 2500]}),
        (
            "a,b\n01/02/2024,1\n03/04/2024,2\n",
            "date_order",
            {"dmy": ["2024-02-01", "2024-04-03"], "mdy": ["2024-01-02", "2024-03-04"]},
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_the_caller_says(api, text, field, readings):
    assert api.upload(text, "/v1/tables", 422)["errors"][0]["pointer"] == f"/{field}"
    assert {choice: api.upload(text, "/v1/tables", **{field: choice})["data"]["a"] for choice in readings} == readings


def test_an_ambiguous_column_that_is_not_used_does_no_harm(api):
    text = "when,note,note,x,y\n" + "".join(f"01/0{i}/2024,a,b,{i},{i * i % 7}\n" for i in range(1, 10))
    assert api.upload(text, formula="y ~ x")["fit"]["n"] == 9


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "empty"),
        ("x,y\n", "rows of data"),
        ("1,2\n3,4\n5,6\n", "no header"),
        ("x,y\n1,2,3\n2,3,8\n3,6,4\n", "Row 2 of the file has 3 cells"),
        ('x,y\n1,2\n2,"3\n3,6\n4,9\n', "never closed"),
        ('x,y\n1,2\n2,"3', "never closed"),
        (b"\x1f\x8b\x08\0", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a workbook"),
        ("x,y\n1,2\n2,\x003\n", "Line 3 holds a NUL"),
        ('[\n {"x": 1,\n "y": 2},\n {"x": 2,\n "y": 3}]', "is JSON"),
        ("<html>\n<table>\n<tr><td>1</td></tr>", "is HTML"),
        (SAME["xlsx"][:500], "damaged"),
        (SAME["Parquet"][:500], "damaged"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_an_unreadable_file_is_refused_with_the_cause(api, content, said):
    assert said in api.upload(content, "/v1/tables", 422)["detail"]


@pytest.mark.parametrize(
    ("text", "said"),
    [("x,x,y\n1,2,3\n4,5,6\n", "More than one column is named 'x'"), ("x,y\n$1,2\n€2,3\n$4,5\n", "mixes the units")],
)
def test_an_unusable_column_is_refused_only_when_it_is_used(api, text, said):
    assert said in api.upload(text, status=422, formula="y ~ x")["detail"]
    assert said in find(api.upload(text, "/v1/tables")["columns"], name="x")["problem"]


def test_a_cover_page_of_words_is_passed_over(api):
    cover = [["Title", "Trial 4"], ["Author", "The lab"], ["Version", 2], ["Licence", "Open"]]
    reading = api.upload(workbook(("Cover", cover), ("Data", [HEADER, *ROWS])), "/v1/tables")["file"]
    assert (reading["sheet"], "choose the sheet 'Cover'" in reading["notes"][0]) == ("Data", True)


@pytest.mark.parametrize("top", [[]])
def test_an_error_names_the_sheet_and_offers_the_others(api, top):
    book = workbook(("Contents", [*top, ["Doses", 3], ["Costs", 7], ["Sites", 4]]), ("Data", [HEADER, *ROWS]))
    problem = api.upload(book, status=422, formula=FORMULA)
    assert "Sheet 'Contents' was read; you could choose the sheet 'Data' instead." in problem["detail"]
    assert problem["sheets"] == ["Contents", "Data"]


def test_a_workbooks_truth_values_are_not_taken_for_the_numbers_that_equal_them(api):
    rows = [["mixed", "truth", "number"], [1, True, 1], [True, False, 0], [0, True, 1], [False, True, 0]]
    data = api.upload(workbook(("Data", rows)), "/v1/tables")["data"]
    assert len(set(map(repr, data["mixed"]))) == 4
    assert [repr(data[name][0]) for name in ("truth", "number")] == ["True", "1"]


def test_tables_describes_columns_and_keeps_identifiers(api):
    table = api.upload(",zip,dose,ok\nann,007,1,TRUE\nbob,012,,false\ncy,012,high,true\ndi,9,2,true\n", "/v1/tables")
    assert table["data"]["row_names"] == ["ann", "bob", "cy", "di"]
    assert (table["data"]["zip"], table["data"]["ok"]) == (["007", "012", "012", "9"], [True, False, True, True])
    assert "'high'" in find(table["columns"], name="dose")["problem"]


def test_model_and_options_come_as_json_fields(api):
    report = api.upload(CLEAN, formula="y ~ dose", model=json.dumps({"exclude_rows": [0]}), options='{"plots": []}')
    assert (report["fit"]["n"], report["plots"]) == (17, [])
    assert "model is not JSON" in api.upload(CLEAN, status=400, model="y ~ dose")["detail"]
    assert "formula" in api.upload(CLEAN, status=422)["detail"]
    assert "Did you mean 'sheet'?" in api.upload(CLEAN, status=422, formula="y ~ dose", sheets="a")["detail"]


def test_a_stray_word_can_be_read_as_missing_and_a_table_as_a_model_would_type_it(api):
    file = "grade;y\n" + "".join(f"{'top' if i == 7 else f'{i % 3},5'};{i}\n" for i in range(12))
    as_missing, as_category = api.upload(file, "/v1/tables")["columns"][0]["actions"]
    assert (as_missing["field"], as_category["value"]) == ("/missing_values/grade", "category")
    gaps = json.dumps({"grade": as_missing["value"]})
    table = api.upload(file, "/v1/tables", missing_values=gaps, column_types='{"y": "category"}')
    assert (table["data"]["grade"][6:9], table["types"]["y"]) == ([0.5, None, 2.5], "category")
    assert api.upload(file, formula="y ~ grade", missing_values=gaps)["data"]["rows_used"] == 11
    assert "Did you mean 'grade'" in api.upload(file, "/v1/tables", 422, missing_values='{"grad": ["top"]}')["detail"]
