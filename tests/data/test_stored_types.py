"""Arrow tables, and the formats that store types: Parquet, SPSS and Stata."""

import io
import os
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from linecheck.data.arrow import table_from_arrow
from linecheck.data.files import labelled, parquet
from linecheck.errors import DataError, LimitError, ModelError
from linecheck.limits import Limits, limited_to
from linecheck.models.fitting import fit_model
from linecheck.models.notes import reading_notes
from linecheck.schemas.requests import ModelSpec
from tests.support import LINE


def as_parquet(frame, **settings):
    file = io.BytesIO()
    pq.write_table(frame, file, **settings)
    return file.getvalue()


@pytest.fixture(params=["arrow", "parquet"])
def read(request):
    def table_of(data):
        frame = pa.Table.from_pandas(data) if isinstance(data, pd.DataFrame) else pa.table(data)
        if request.param == "arrow":
            return table_from_arrow(frame)
        return parquet.table(as_parquet(frame, row_group_size=5))

    return table_of


def stored(content, encoding=None):
    return labelled.read(content, labelled.format_of(content), encoding)[0]


def fit(table, formula, **model):
    return fit_model(table, ModelSpec(formula=formula, **model))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([Decimal("19.99"), Decimal("0.07"), None]), [19.99, 0.07, np.nan]),
        (pa.array([0.1, 16.3, None], pa.float32()), [0.1, 16.3, np.nan]),
        (pa.array(np.array([0.1, 2.5], np.float16)), [0.1, 2.5]),
        (pa.array([3, None], pa.uint8()), [3, np.nan]),
        (pa.array([timedelta(minutes=2), None]), [120, np.nan]),
        (pa.array(["1.5", "NA"]), [1.5, np.nan]),
        (pa.array([b"1.5", None]), [1.5, np.nan]),
        (pa.nulls(2), [np.nan, np.nan]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_numbers_are_read_as_they_are_written(read, column, expected):
    np.testing.assert_array_equal(read({"x": column}).column("x").values, expected)


@pytest.mark.parametrize("kind", [pa.int64(), pa.uint64(), pa.decimal128(20, 0)])
def test_long_identifiers_stay_apart(read, kind):
    ids = [2**60 + i for i in range(4)]
    assert list(read({"id": pa.array(ids, kind)}).category("id").levels) == list(map(str, ids))


@pytest.mark.parametrize(
    "days",
    [
        [date(2024, 1, 1), None],
        pd.to_datetime(["2024-01-01", None]),
        pd.to_datetime(["2024-01-01 00:00", None]).tz_localize("Europe/Paris"),
        pd.PeriodIndex(["2024Q1", None], freq="Q"),
        pd.PeriodIndex(["2024-01", None], freq="M"),
    ],
)
def test_dates_are_dates(read, days):
    assert read(pd.DataFrame({"day": days})).category("day").texts() == ["2024-01-01", ""]


def test_nullable_types_keep_their_gaps(read):
    table = read(pd.DataFrame({"n": [1, None], "b": [True, None], "s": ["a", None]}, dtype=object).convert_dtypes())
    assert [table.column(name).missing().tolist() for name in "nbs"] == [[False, True]] * 3
    assert table.column("b").is_boolean


@pytest.mark.parametrize("levels", [["low", "mid", "high"], ["20", "5", "10"], [5, 10, 20]])
def test_a_categorical_keeps_its_type_and_order(read, levels):
    dose = pd.Categorical([levels[2]] * 5 + [levels[1], None] + [levels[0]] * 5, levels, ordered=True)
    model = fit(read(pd.DataFrame(LINE | {"dose": dose})), "y ~ dose")
    assert model.coefficients.names == ["(Intercept)", f"dose{levels[1]}", f"dose{levels[2]}"]
    assert model.coefficients.estimates[0] == pytest.approx(np.mean(LINE["y"][7:]))


def test_bands_from_pandas_cut_are_levels():
    frame = pd.DataFrame({"band": pd.cut([12, 1, 7], [0, 5, 10, 15])})
    assert table_from_arrow(pa.Table.from_pandas(frame)).column("band").levels == ("(0,5]", "(5,10]", "(10,15]")


@pytest.mark.parametrize(
    ("index", "name", "first"),
    [
        (pd.RangeIndex(2001, 2013, name="year"), "year", "2001"),
        (pd.Index([7, 3, *range(20, 30)]), "row_names", "7"),
        (pd.Index(list("abcdefghijkl"), name="site"), "site", "a"),
        (pd.MultiIndex.from_product([["p", "q"], range(6)]), "row_names_1", "0"),
    ],
)
def test_an_index_can_be_used_but_is_no_predictor(read, index, name, first):
    table = read(pd.DataFrame(LINE, index=index))
    assert fit(table, "y ~ .").coefficients.names == ["(Intercept)", "x"]
    assert table.texts(name, np.array([0])) == [first]


def test_a_list_column_matters_only_when_used(read):
    table = read(LINE | {"tags": [[1, 2]] * 12})
    assert fit(table, "y ~ x").frame.n == 12
    with pytest.raises(DataError, match="'tags' holds lists"):
        fit(table, "y ~ tags")


def test_an_infinite_value_is_named_by_its_row():
    table = parquet.table(as_parquet(pa.table({"site": ["Avon", "Bude"], "x": [1, np.inf]})))
    with pytest.raises(DataError, match=r"infinite value at row 2 \(Bude\)"):
        table.column("x")


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_every_encoding_of_text_is_read(encoding):
    words = ["elm", None, "ash", "elm"] * 3
    file = as_parquet(pa.table({"g": words}), use_dictionary=False, column_encoding={"g": encoding}, row_group_size=5)
    assert parquet.table(file).column("g").texts() == [word or "" for word in words]


UNDER_A_MEMORY_CAP = """
import resource, sys
from linecheck.data.files import parquet
from linecheck.errors import InputError
from linecheck.limits import Limits, limited_to
with open("/proc/self/statm") as usage:
    cap = int(usage.read().split()[5]) * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
with limited_to(Limits(max_body_bytes=20_000_000)):
    table = parquet.table(sys.stdin.buffer.read())
    print(table.column("y").size)
    try:
        table.column("big")
    except InputError as error:
        print(type(error).__name__)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("kind", "error"), [("dictionary", "LimitError"), ("delta", "LimitError"), ("lists", "DataError")]
)
def test_a_small_parquet_file_cannot_take_much_memory(kind, error):
    chunks, rows = 100, 100
    if kind == "lists":
        offsets = np.arange(rows + 1, dtype=np.int32) * 2_000
        chunk, settings = pa.ListArray.from_arrays(offsets, np.zeros(rows * 2_000, np.int32)), {}
    elif kind == "delta":
        chunk = pa.array(["x" * 100_000] * rows)
        settings = {"use_dictionary": False, "column_encoding": {"big": "DELTA_BYTE_ARRAY"}}
    else:
        chunk, settings = pa.DictionaryArray.from_arrays([0] * rows, ["x" * 1_000_000]), {"store_schema": False}
    frame = pa.table({"y": np.zeros(chunks * rows), "big": pa.chunked_array([chunk] * chunks)})
    file = as_parquet(frame, compression="zstd", write_statistics=False, **settings)
    assert len(file) < 200_000
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_MEMORY_CAP],
        input=file,
        capture_output=True,
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"},
    )
    assert run.stdout.split() == [b"10000", error.encode()], run.stderr


SURVEY = pd.DataFrame(
    LINE
    | {
        "region": [3, 1, 2] * 4,
        "mood": [1, 2, 3, 4, 5, 3] * 2,
        "day": [date(2024, 1, day) for day in range(1, 13)],
    }
)
LABELS = {"region": {1: "West", 2: "East", 3: "North"}, "mood": {1: "Low", 5: "High"}}


@pytest.fixture(params=["sav", "zsav", "dta", "old dta"])
def survey(request, tmp_path):
    """In its first row, x holds the format's own code for a refusal."""
    path = tmp_path / "survey"
    if request.param.endswith("sav"):
        frame, compress = SURVEY.assign(x=[99, *LINE["x"][1:]]), request.param == "zsav"
        pyreadstat.write_sav(frame, path, variable_value_labels=LABELS, missing_ranges={"x": [99]}, compress=compress)
    else:
        frame, version = SURVEY.assign(x=["a", *LINE["x"][1:]]), 15 if request.param == "dta" else 12
        pyreadstat.write_dta(
            frame, path, variable_value_labels=LABELS, missing_user_values={"x": ["a"]}, version=version
        )
    return path.read_bytes()


def test_labels_and_missing_codes_are_honoured(survey):
    model = fit(stored(survey), "y ~ x + region + mood", order_by="day")
    assert model.coefficients.names == ["(Intercept)", "x", "regionEast", "regionNorth", "mood"]
    assert model.frame.rows.tolist() == list(range(1, 12))
    assert model.frame.times.is_date
    said = " ".join(note.message for note in reading_notes(model.frame))
    assert "'region' has a label for every value" in said
    assert "'mood' has a label for only some values" in said


def test_column_types_give_the_other_reading_of_labels(survey):
    table = stored(survey)
    model = fit(table, "y ~ region + mood", column_types={"region": "number", "mood": "category"})
    assert model.frame.design.names == ("(Intercept)", "region", "mood2", "mood3", "mood4", "moodHigh")


def test_a_label_is_never_compared_with_a_code(survey):
    with pytest.raises(ModelError, match="compares a number with text"):
        fit(stored(survey), "y ~ ifelse(region == 1, x, 0)")


def test_a_file_cut_short_is_refused(survey):
    with pytest.raises(DataError, match="damaged or cut short"):
        fit(stored(survey[:-300]), "y ~ x")


def test_a_stata_float_is_read_as_written():
    file = io.BytesIO()
    pd.DataFrame({"x": np.array([0.1, 19.99], np.float32)}).to_stata(file, write_index=False)
    assert labelled.read(file.getvalue(), "stata", None)[0].column("x").values.tolist() == [0.1, 19.99]


def test_long_text_shared_by_stata_rows_is_refused_before_it_is_copied():
    file = io.BytesIO()
    frame = pd.DataFrame({"y": np.arange(1000.0), "big": ["x" * 10_000] * 1000})
    frame.to_stata(file, write_index=False, version=118, convert_strl=["big"])
    with limited_to(Limits(max_body_bytes=1_000_000)):
        table = labelled.read(file.getvalue(), "stata", None)[0]
        assert table.column("y").size == 1000
        with pytest.raises(LimitError, match="strL"):
            table.column("big")
