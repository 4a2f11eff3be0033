"""How cells become numbers, dates and levels, and what is said about it."""

import json
import random

import numpy as np
import pytest

from linecheck.data import number_columns
from linecheck.data.collation import alphabetical
from linecheck.data.shapes import table_from_json
from linecheck.data.table import Table, cells_of
from linecheck.errors import DataError, InputError
from tests.support import LINE


def read(cells, as_type=None):
    table = Table({"c": cells})
    return table.column("c", as_type), {note.code: note.message for note in table.notes_on(["c"])}


@pytest.mark.parametrize("mark", ["..", ":", "***", "n.d.", "#DIV/0!", "#NULL!", "…", " - ", "None"])
def test_numbers_that_are_mostly_a_gap_mark_are_numbers(mark):
    column, notes = read([mark] * 8 + ["1.5", 2])
    np.testing.assert_array_equal(column.values, [np.nan] * 8 + [1.5, 2])
    assert f"'{mark.strip()}' was read as missing (8 cells)" in notes["gap_marks"]


def test_numbers_that_are_mostly_an_unknown_mark_are_refused():
    with pytest.raises(DataError, match="'withheld' among its numbers"):
        read(["withheld"] * 30 + list(range(12)))


def test_among_words_only_a_programs_marks_are_gaps():
    column, notes = read(["EU", "NA", "#N/A", "..", "None", "***"])
    assert column.texts() == ["EU", "NA", "", "", "None", "***"]
    assert "'NA'" in notes["gap_mark_kept"]


def test_none_is_a_level_of_a_declared_category():
    column, _ = read(["None", "10", "2", "NA", None], "category")
    assert (column.levels, column.texts()) == (("2", "10", "None"), ["None", "10", "2", "", ""])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NORTH", "North", "North", "north", " North ", "South.", "South", "South"], ["North", "South"]),
        (["Cafe\u0301", "Café", "Café", "New\u00a0 York", "New York", "New York"], ["Café", "New York"]),
        (["Ｎｏｒｔｈ", "North\u200b", "North", "North", "East"], ["East", "North"]),
        (["No", "No", "NO", "yes"], ["No", "yes"]),
        (["McKay", "McKay", "MCKAY", "Lee"], ["Lee", "McKay"]),
        (["M"] * 6 + ["m", "F"], ["F", "M"]),
    ],
)
def test_spellings_of_one_word_are_one_level(cells, levels):
    column, notes = read(cells)
    assert list(column.levels) == levels
    assert not column.missing().any()
    assert "one level" in notes["spellings_merged"]


@pytest.mark.parametrize(
    "cells",
    [
        ["AA"] * 20 + ["Aa"] * 3 + ["aa"],
        ["AABB", "AaBb", "Aabb", "aabb"],
        ["A/A", "A/a", "a/a"],
        ["A"] * 20 + ["a"],
        ["A", "a", "B", "b"],
        ["xYz", "XyZ", "abc", "ABC"],
    ],
)
def test_case_is_kept_where_it_is_the_meaning(cells):
    column, notes = read(cells)
    assert (column.texts(), notes) == (cells, {})


@pytest.mark.parametrize("cells", [["1,5", "2,25", "3"], ["$12", "$9"], ["13/02/2024", "14/02/2024"]])
def test_figures_that_become_a_category_are_pointed_out(cells):
    assert f"because of '{cells[0]}'" in read(cells)[1]["figures_as_text"]
    assert read(cells, "category")[1] == {}


@pytest.mark.parametrize("unit", [" mm", "kg", " °C", " km/h"])
def test_measurements_with_their_unit_are_pointed_out(unit):
    cells = [f"{39.1 + row:.1f}{unit}" for row in range(12)]
    assert f"because of '{cells[0]}'" in read([*cells, ""])[1]["figures_as_text"]
    assert read(cells, "category")[1] == {}


@pytest.mark.parametrize(
    "cells", [["10 mg", "20 mg", "40 mg"], [f"{row}{seat}" for row in range(1, 9) for seat in "AB"]]
)
def test_doses_and_seats_are_plain_categories(cells):
    assert read(cells)[1] == {}


def test_negative_zero_is_zero():
    assert read([0.0, -0.0, 1.0], "category")[0].levels == ("0", "1")


def test_levels_sort_as_in_r():
    # sort() in R 4, after icuSetCollate(locale = "en_US").
    in_r = [
        "<18",
        ">65",
        "≤5",
        "≥5",
        "£5",
        "€5",
        "10",
        "18-64",
        "2",
        "a",
        "A",
        "a b",
        "a_b",
        "a-b",
        "ab",
        "ae",
        "Æ",
        "af",
        "Åland",
        "B",
        "cote",
        "coté",
        "côte",
        "côté",
        "d",
        "đ",
        "e",
        "é",
        "f",
        "i",
        "ı",
        "j",
        "l",
        "ł",
        "m",
        "o",
        "Ø",
        "oe",
        "œ",
        "p",
        "resume",
        "Resume",
        "résumé",
        "ss",
        "ß",
        "st",
        "z",
        "Zambia",
        "þ",
        "α",
        "я",
    ]
    assert sorted(set(in_r), key=alphabetical) == in_r


@pytest.mark.parametrize(
    ("label", "start"),
    [
        ("2019-Q2", "2019-04-01"),
        ("2019q4", "2019-10-01"),
        ("Q3 2019", "2019-07-01"),
        ("2021M02", "2021-02-01"),
        ("2020-S2", "2020-07-01"),
        ("2024-W05", "2024-01-29"),
        ("Sep 2024", "2024-09-01"),
        ("03/2024", "2024-03-01"),
    ],
)
def test_a_period_is_its_first_day(label, start):
    assert cells_of(read([label])[0]) == [start]


@pytest.mark.parametrize("label", ["2019-Q5", "2019-Q0", "2021M13", "2024-W54", "13/2024", "Q1"])
def test_what_only_looks_like_a_period_is_text(label):
    assert read([label])[0].levels == (label,)


def test_a_declared_date_is_iso_text_or_milliseconds():
    for cells in ([1704067200000, None, -86_400_000], ["2024-01-01", None, "1969-12-31"], [20240101, None, 19691231]):
        assert cells_of(read(cells, "date")[0]) == ["2024-01-01", "", "1969-12-31"]


def test_numbers_that_look_like_dates_are_pointed_out_unless_declared():
    def notes(cells, as_type=None):
        table = Table({"day": cells})
        table.column("day", as_type)
        return [note.code for note in table.notes_on(["day"])]

    assert notes([None, 20240131, 20240201]) == ["dates_as_numbers"]
    assert notes([20240131, 20240201], "date") == notes([20240131, 20240132]) == notes([None, None]) == []


@pytest.mark.parametrize(
    "cell", [2024, 45292, 20240230, 20241301, 20240100, 1704067200, 1704067200000000000, "soon", True]
)
def test_other_things_declared_dates_are_refused(cell):
    with pytest.raises(DataError, match="no date"):
        read([cell, cell], "date")


@pytest.mark.parametrize(
    "data",
    [
        [{"x": 1, "_row": "Avon"}, {"x": 2, "_row": "Bude"}],
        {"x": {"Avon": 1, "Bude": 2}},
        {"columns": ["x"], "index": ["Avon", "Bude"], "data": [[1], [2]]},
    ],
)
def test_row_names_name_rows_and_are_no_column(data):
    table = table_from_json(data)
    assert (table.names, table.row_name(1)) == (["x"], "Bude (index 1)")


def test_rows_of_a_file_are_named_as_its_spreadsheet_numbers_them():
    columns = {"id": [7, 8, 9], "town": ["Avon", "Bude", "Cray"], "x": [1, "two", 3]}
    table = Table(columns, "/file", source_rows=[4, 5, 8])
    assert table.rows_in_words(np.array([2, 0, 2])) == "rows 8 (Cray) and 4 (Avon)"
    with pytest.raises(DataError, match=r"'two' among its numbers at row 5 \(Bude\)"):
        table.column("x")
    assert Table(columns | {"town": ["Avon"] * 3}, "/file", [4, 5, 8]).row_name(2) == "row 8"
    assert Table(LINE).row_name(2) == "index 2 (the 3rd row)"


NAMES = [
    "x",
    "y",
    "x\0",
    "x\0y",
    "",
    "a[",
    "a]",
    "[1]",
    "\\[1]",
    "é",
    '"',
    "\\",
    "/x",
    "~0",
    "data",
    "columns",
    "index",
    "0",
    "😀",
]
PLAIN_CELLS = ["0", "1", "2.5", "1.0", "-3e2", "-0.0", "-0", "1e-320", "0.30000000000000004", "999999999999999"]
ODD_CELLS = ["null", "true", '"2"', '"["', "[1]", "[]", "{}", "NaN", "1e999", "9007199254740993", "1" + "0" * 30]
BROKEN_CELLS = ["", " ", "01", "1 2"]


def random_body(dice):
    def key(name):
        text = json.dumps(name, ensure_ascii=dice.random() < 0.5)
        return text.replace("[", "\\u005b") if dice.random() < 0.5 else text

    def column():
        cells = dice.choices(PLAIN_CELLS, k=4)
        if dice.random() < 0.3:
            cells[dice.randrange(4)] = dice.choice([*ODD_CELLS, '"[1,2]"', *BROKEN_CELLS])
        return f"[{','.join(cells)}]"

    columns = ",".join(f"{key(name)}:{column()}" for name in dice.sample(NAMES, 3))
    fields = [f'"data":{{{columns}}}', f'{key(dice.choice(["model", "data" + chr(0), "a["]))}:{{"x":{column()}}}']
    return f"{{{','.join(dice.sample(fields, 2))}}}".encode()


def every_reading(data):
    def reading(name, as_type):
        try:
            return [cell if cell == cell else None for cell in cells_of(table.column(name, as_type))]
        except InputError as error:
            return error.detail

    try:
        table = table_from_json(data)
    except InputError as error:
        return error.detail
    return {name: [reading(name, as_type) for as_type in (None, "category", "number", "date")] for name in table.names}


def test_a_wide_split_table_keeps_its_numbered_columns():
    split = {"columns": list(range(300)), "index": list(range(300)), "data": np.eye(300).tolist()}
    table = table_from_json(number_columns.parse(json.dumps({"data": split}).encode(), json.loads)["data"])
    assert table.names == [str(number) for number in range(300)]


@pytest.mark.skipif(number_columns.simdjson is None, reason="there is one path without simdjson")
def test_both_json_paths_agree(request, monkeypatch):
    monkeypatch.setattr(number_columns, "WORTH_IT_FROM_BYTES", 0)
    monkeypatch.setattr(number_columns, "PIECE_BYTES", 5)
    dice, as_arrays, refused = random.Random(1), 0, 0
    for _ in range(request.config.getoption("--fuzz") * 30):
        body = random_body(dice)
        try:
            expected = json.loads(body)
        except ValueError:
            with pytest.raises(json.JSONDecodeError):
                number_columns.parse(body, json.loads)
            refused += 1
            continue
        parsed = number_columns.parse(body, json.loads)
        as_arrays += any(isinstance(cells, np.ndarray) for cells in parsed["data"].values())
        assert every_reading(parsed.pop("data")) == every_reading(expected.pop("data")), body
        assert json.dumps(parsed) == json.dumps(expected), body
    assert as_arrays > 300
    assert refused > 10
