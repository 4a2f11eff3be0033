"""Frames, dicts and records are read as the same table sent as JSON would be."""

import copy
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import linecheck
from tests.support import BARE, LINE

DAYS = [date(2024, 1, 1) + timedelta(days=i * i) for i in range(12)]
ARMS = ["low", "mid", "high"] * 4
WITH_GAP = [*LINE["x"][:-1], None]


def estimates(data, formula="y ~ x", **keywords):
    return linecheck.diagnose(data, formula, **BARE, **keywords).coefficients["estimate"].to_dict()


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).to_dict(),
        lambda columns: pd.DataFrame(columns).to_dict("records"),
        lambda columns: pd.DataFrame(columns).to_dict("split"),
        lambda columns: pd.DataFrame(columns).to_dict("series"),
        lambda columns: pl.DataFrame(columns).to_dict(),
        lambda columns: {name: np.array(cells) for name, cells in columns.items()},
        pl.DataFrame,
        pa.table,
        lambda columns: pa.table(columns).to_reader(),
    ],
)
def test_every_form_of_a_table_gives_one_fit(convert):
    columns = LINE | {"x": WITH_GAP, "arm": ARMS, "day": DAYS, "late": [x % 5 > 2 for x in LINE["x"]]}
    formula, as_json = "y ~ x + arm + day + late", columns | {"day": [day.isoformat() for day in DAYS]}
    assert estimates(convert(columns), formula) == pytest.approx(estimates(as_json, formula))


@pytest.mark.parametrize(
    ("column", "as_json"),
    [
        (pd.array(WITH_GAP, dtype="Int8"), WITH_GAP),
        (pd.arrays.SparseArray(LINE["x"]), LINE["x"]),
        (np.ma.masked_equal(LINE["x"], 12), WITH_GAP),
        (range(1, 13), LINE["x"]),
        ([*map(Decimal, LINE["x"][:-1]), pd.NA], WITH_GAP),
        ([*map(np.int32, LINE["x"][:-2]), "11", pd.NaT], WITH_GAP),
        (pd.to_timedelta(LINE["x"], unit="s"), LINE["x"]),
        (pd.period_range("2020-01", periods=12, freq="M"), [f"2020-{month:02}" for month in LINE["x"]]),
        (pd.to_datetime(DAYS).tz_localize("Europe/Paris"), [f"{day}T00:00Z" for day in DAYS]),
        (np.array(DAYS, "datetime64[D]"), [str(day) for day in DAYS]),
        ([datetime(2024, 1, 1, hour) for hour in range(12)], [f"2024-01-01T{hour:02}:00" for hour in range(12)]),
    ],
)
def test_types_of_column(column, as_json):
    found, expected = (estimates({"y": LINE["y"], "x": cells})["x"] for cells in (column, as_json))
    assert found == pytest.approx(expected, rel=1e-3 if getattr(column, "tz", None) else 1e-9)


@pytest.mark.parametrize("last", [None, np.nan, pd.NA, pd.NaT, np.str_("high"), 7, " high"])
def test_python_objects_among_texts_are_read_as_in_a_list(last):
    arms = [*ARMS[:-1], last]
    frame = pd.DataFrame(LINE).assign(arm=pd.Series(arms, dtype=object), unused=[["a list"], *ARMS[1:]])
    assert estimates(frame, "y ~ x + arm") == pytest.approx(estimates(LINE | {"arm": arms}, "y ~ x + arm"))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(LINE).assign(arm=pd.Categorical(ARMS, ["unused", "low", "mid", "high"])),
        pl.DataFrame(LINE).with_columns(arm=pl.Series(ARMS, dtype=pl.Enum(["low", "mid", "high"]))),
    ],
)
def test_categoricals_keep_their_order(frame):
    assert list(estimates(frame, "y ~ arm")) == ["(Intercept)", "armmid", "armhigh"]


def test_an_odd_column_matters_only_if_it_is_used():
    frame = pd.DataFrame(LINE).assign(lists=[[1, 2]] * 12, things=[object(), 1] * 6, waves=1j)
    frame = pd.concat([frame, frame[["waves"]]], axis=1)
    assert estimates(frame) == estimates(LINE)
    for name in ("lists", "waves"):
        with pytest.raises(linecheck.InputError, match=f"'{name}'"):
            estimates(frame, f"y ~ {name}")


@pytest.mark.parametrize(
    ("index", "words"),
    [
        (list("abcdefghijkl"), "a (index 0)"),
        (range(11, -1, -1), "the row labelled 11 (position 0)"),
        (pd.DatetimeIndex(DAYS, name="day"), "the row labelled 2024-01-01 (position 0)"),
        (pd.MultiIndex.from_product([["a", "b"], range(6)], names=["firm", "year"]), "a, 0 (index 0)"),
    ],
)
def test_the_index_names_rows_and_is_no_predictor(index, words):
    frame = pd.DataFrame(LINE, index=index)
    assert list(estimates(frame, "y ~ .")) == ["(Intercept)", "x"]
    with pytest.raises(linecheck.InputError) as raised:
        estimates(frame, "y ~ log(x - 1)")
    assert words in str(raised.value)


def test_a_named_index_is_a_column():
    assert estimates(pd.DataFrame(LINE).set_index("x")) == estimates(LINE)


def test_series_that_pandas_would_align_are_refused():
    frame = pd.DataFrame(LINE)
    with pytest.raises(linecheck.InputError, match="different indexes"):
        estimates({"x": frame["x"], "y": frame["y"][::-1]})


def test_the_input_is_not_changed_and_the_report_does_not_follow_it():
    columns = {"x": np.arange(12.0), "y": np.array(LINE["y"]), "arm": list(ARMS)}
    where, before = {"arm": ["low", "mid", "high"]}, copy.deepcopy(columns)
    for data in (pd.DataFrame(columns, copy=False), columns):
        linecheck.remedies(data, "y ~ x + arm", where=where, order_by="x")
        np.testing.assert_equal((columns, where), (before, {"arm": ["low", "mid", "high"]}))
    report = linecheck.diagnose(columns, "y ~ x")
    answer = report.to_dict()
    columns["x"][:] = columns["y"][:] = 0
    assert report.to_dict() == answer
