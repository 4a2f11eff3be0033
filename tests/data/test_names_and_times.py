"""Ids stay names, times stay local, and rows that are no data stay out of the fit."""

import io
import struct
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import linecheck
from tests.support import BARE, coefficient, find

N = 24
Y = np.arange(N) * 2.0 + np.sin(np.arange(N))


def saved(tmp_path, writer, columns, **settings):
    writer(pd.DataFrame(columns), str(tmp_path / "table"), **settings)
    return (tmp_path / "table").read_bytes()


def table_of(api, content, **fields):
    return api.upload(content, "/v1/tables", **fields)


@pytest.mark.parametrize(
    ("display", "stored", "day"),
    [("%tdCCYY-NN-DD", 23437.0, "2024-03-02"), ("%d", 1.0, "1960-01-02"), ("%tcHH:MM", 9e7, "1960-01-02T01:00:00")],
)
def test_a_stata_date_is_one_in_any_format(api, tmp_path, display, stored, day):
    content = saved(tmp_path, pyreadstat.write_dta, {"d": [stored] * N, "y": Y}, variable_format={"d": display})
    assert table_of(api, content)["data"]["d"][0] == day


def test_stata_months_are_counts_until_they_are_declared_dates(tmp_path):
    content = saved(tmp_path, pyreadstat.write_dta, {"m": 720.0 + np.arange(N), "y": Y}, variable_format={"m": "%tm"})
    assert linecheck.diagnose(content, "y ~ m").fit.coefficients[1].estimate == pytest.approx(2, abs=0.05)
    assert linecheck.diagnose(content, "y ~ m", column_types={"m": "date"}, subset="year(m) == 2020").fit.n == 12


def test_spss_durations_do_not_wrap_and_a_far_date_spoils_only_its_column(api, tmp_path):
    columns = {"lasted": [97_200.0] * N, "born": [1e13] * N, "y": Y}
    content = saved(tmp_path, pyreadstat.write_sav, columns, variable_format={"lasted": "TIME8", "born": "DATE11"})
    table = table_of(api, content)
    assert table["data"]["lasted"][0] == 97_200
    assert "outside the years" in api.upload(content, status=422, formula="y ~ born")["detail"]


def test_an_spss_weight_is_named(api, tmp_path):
    content = bytearray(saved(tmp_path, pyreadstat.write_sav, {"town": ["Saint Petersburg"] * N, "w": Y + 1, "y": Y}))
    assert not table_of(api, bytes(content))["file"]["notes"]
    struct.pack_into("<i", content, 76, 3)
    assert "weights the cases by 'w'" in table_of(api, bytes(content))["file"]["notes"][0]


def test_codes_that_share_a_label_stay_apart_and_in_their_order(api, tmp_path):
    labels = {"town": {1: "Paris", 2: "Paris", 3: "Rome"}, "size": {"a": "small", "b": "large"}}
    columns = {"town": [1, 2, 3] * 8, "size": ["a", "b"] * 12, "y": Y}
    found = table_of(api, saved(tmp_path, pyreadstat.write_sav, columns, variable_value_labels=labels))["columns"]
    assert find(found, name="town")["levels"] == ["Paris (1)", "Paris (2)", "Rome"]
    assert find(found, name="size")["levels"] == ["small", "large"]


def test_stata_text_is_read_in_the_encoding_given_and_long_text_is_no_obstacle(api):
    file, notes = io.BytesIO(), [f"caf\xc3\xa9 {i}" for i in range(8000)]
    pd.DataFrame({"note": notes[:2], "y": [1, 2]}).to_stata(file, version=114, write_index=False)
    assert table_of(api, file.getvalue(), encoding="utf-8")["data"]["note"][0] == "café 0"
    pd.DataFrame({"note": notes}).to_stata(file := io.BytesIO(), version=118, convert_strl=["note"])
    assert len(table_of(api, file.getvalue())["data"]["note"]) == len(notes)


@pytest.mark.parametrize("as_text", [False, True])
def test_calendars_are_local_and_differences_are_not(as_text):
    left = pd.date_range("2024-03-25 00:30", periods=N, freq="7D", tz="Europe/Berlin")
    landed = (left + pd.to_timedelta(np.arange(N) + 1, "h")).tz_convert("America/New_York")
    data = pd.DataFrame({"left": left, "landed": landed, "y": Y})
    data = data.astype({"left": str, "landed": str}) if as_text else data
    subset = 'weekday(left) == "Monday" & hour(left) == 0 & left >= "2024-03-25"'
    fit = linecheck.diagnose(data, "y ~ I(24 * (landed - left))", subset=subset).fit
    assert (fit.n, fit.coefficients[1].estimate) == (N, pytest.approx(np.polyfit(np.arange(N), Y, 1)[0]))


@pytest.mark.parametrize(("frequency", "days"), [("W-WED", 7), ("Q-MAR", 91.3), ("h", 1 / 24)])
def test_any_pandas_period_is_a_date(frequency, days):
    data = pd.DataFrame({"t": pd.period_range("2020-01-01", periods=N, freq=frequency), "y": Y})
    assert linecheck.diagnose(data, "y ~ t").fit.coefficients[1].estimate == pytest.approx(2 / days, rel=0.02)


def test_a_polars_column_that_arrow_lacks_blocks_nothing():
    data = pl.DataFrame({"id": pl.Series(range(N), dtype=pl.Int128), "x": np.arange(N), "y": Y})
    assert linecheck.diagnose(data, "y ~ x").fit.n == N


@pytest.mark.parametrize(
    "times",
    [
        [100 * (2019 + i // 12) + i % 12 + 1 for i in range(N)],
        [10 * (2019 + i // 4) + i % 4 + 1 for i in range(N)],
        [201_841 + i if i < 12 else 201_889 + i for i in range(N)],
        [int(f"{day:%Y%m%d}") for day in pd.date_range("2023-12-20", periods=N)],
    ],
)
def test_periods_written_as_numbers_have_no_gaps(api, times):
    data, model = {"t": times[:-1], "y": Y[:-1]}, {"formula": "y ~ lag(y)", "order_by": "t"}
    assert api.diagnose(data, model, **BARE)["fit"]["n"] == N - 2
    assert api.call("predict", data, model, new_data={"t": times[-1:]})["predictions"]["estimate"][0] > Y[-2]


def test_a_lag_reads_no_excluded_row_and_no_other_unit(api, rng):
    data = {
        "county": np.arange(48) // 6,
        "state": np.arange(48) // 12,
        "x": rng.normal(size=48),
        "y": rng.normal(size=48),
    }
    model = {"formula": "y ~ lag(x) | county", "cluster_by": "state", "rows_in_time_order": True}
    assert api.diagnose(data, model, **BARE)["fit"]["n"] == 40
    assert api.diagnose(data, model | {"exclude_rows": [2]}, **BARE)["fit"]["n"] == 38


def test_a_word_among_numbered_groups_is_one_new_group(api, rng):
    data = {"g": np.arange(60) // 6, "y": np.arange(60) // 6 * 10 + rng.normal(size=60)}
    found = api.call("predict", data, "y ~ 1 + (1 | g)", new_data={"g": [0, "9.0", "new"]})["predictions"]["estimate"]
    assert found == pytest.approx([0, 90, 45], abs=1.5)


def with_subtotals(label, is_first=False):
    lines = ["shop,item,staff,sales"]
    for shop in range(5):
        rows = [(3 + shop + 2 * item, 41 + 17 * item * shop + item**2) for item in range(3)]
        parts = [f"s{shop},i{item},{staff},{sales}" for item, (staff, sales) in enumerate(rows)]
        total = [f"{label.format(shop)},{sum(row[0] for row in rows)},{sum(row[1] for row in rows)}"]
        lines += total + parts if is_first else parts + total
    return "\n".join(lines)


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("label", ["s{} total,", "s{},", "s{},Total"])
def test_subtotals_are_not_fitted_beside_their_parts(api, label, is_first):
    assert api.upload(with_subtotals(label, is_first), formula="sales ~ staff")["fit"]["n"] == 15


def test_subtotals_that_are_a_level_can_be_fitted_alone(api):
    model = '{"formula": "sales ~ staff", "where": {"item": ["Total"]}}'
    assert api.upload(with_subtotals("s{},Total"), model=model)["fit"]["n"] == 5


def test_details_under_the_header_are_left_out_even_if_they_are_figures(api):
    rows = [f"2020-{month:02}-01,{month},{Y[month]}" for month in range(1, 13)]
    content = "\n".join(
        ["date,x,y", "Unit,Tonnes,Dollars", "Rows,12,12", "Source,Census,Survey", "Base,100,100", *rows]
    )
    report = api.upload(content, formula="y ~ x")
    assert (report["fit"]["n"], coefficient(report)["estimate"]) == (12, pytest.approx(2, abs=0.1))


def test_a_workbook_gives_seconds_for_times_and_a_note_for_errors(api):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["lap", "y", "unused"])
    for i in range(N):
        book.active.append([time(0, 4, i), "#DIV/0!" if i == 3 else Y[i], timedelta(hours=i)])
        book.active.cell(i + 2, 1).number_format = "mm:ss"
    book.save(file)
    report = api.upload(file.getvalue(), formula="y ~ lap")
    assert coefficient(report, "lap")["estimate"] == pytest.approx(2, abs=0.05)
    assert "#DIV/0!" in find(report["notes"], code="gap_marks")["message"]
    book.active["C5"].value, book.active["C5"].number_format = 1e12, "[h]:mm:ss"
    book.save(file := io.BytesIO())
    assert "Row 5 has" in api.upload(file.getvalue(), status=422, formula="y ~ lap")["detail"]
