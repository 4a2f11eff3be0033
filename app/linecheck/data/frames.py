"""Tables as Python holds them → a Table. Nothing here changes the caller's data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from linecheck.arrays import Floats
from linecheck.data.arrow import arrow_content, table_from_arrow
from linecheck.data.cells import CELL_TYPES, cell_text
from linecheck.data.column import Numeric
from linecheck.data.content import CellSource, Coded, Content, Typed
from linecheck.data.number_columns import EXACT_BELOW
from linecheck.data.plain import plain
from linecheck.data.shapes import by_name, table_from_json
from linecheck.data.table import ROW_NAMES, Table
from linecheck.errors import DataError
from linecheck.prose import quote

NOT_FOR_ARROW = (pa.ArrowException, TypeError, ValueError, OverflowError, OSError)
PLAIN_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64))


def table_from_python(data: Any, pointer: str = "/data") -> Table:
    if isinstance(data, pd.DataFrame):
        return _from_pandas(data, pointer)
    if isinstance(data, Mapping):
        return _from_mapping(data, pointer)
    if isinstance(data, list | tuple):
        return table_from_json([_record(row) for row in data], pointer)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        with suppress(*NOT_FOR_ARROW):
            data = pa.table(data)
    if isinstance(data, pa.Table):
        return table_from_arrow(data, pointer)
    if hasattr(data, "get_columns"):  # One polars column that Arrow lacks a type for would otherwise refuse them all.
        return _from_mapping({column.name: column for column in data.get_columns()}, pointer)
    way_out = "Call its collect() first." if hasattr(data, "collect") else "Give a frame, a dict of columns or a path."
    raise DataError(f"{pointer[1:]} is of type {type(data).__name__}, which cannot be read. {way_out}", pointer)


def row_labels(data: Any, n_rows: int) -> "pd.Index[Any]":
    """Return the index under which results line up with the caller's rows."""
    return data.index.copy() if isinstance(data, pd.DataFrame) else pd.RangeIndex(n_rows)


def _from_pandas(frame: pd.DataFrame, pointer: str) -> Table:
    """Columns are converted one by one as they are used, so that an odd one costs nothing unless a model names it."""
    if frame.empty:
        raise DataError(
            f"The table has no {'rows' if len(frame.columns) else 'columns'}.", pointer, cause="malformed_table"
        )
    names = [_name(label) for label in frame.columns]
    sources: list[CellSource] = [partial(_frame_column, frame, j, name, pointer) for j, name in enumerate(names)]
    columns, index = by_name(names, sources, pointer), frame.index
    levels = {str(name): j for j, name in enumerate(index.names) if name is not None and str(name) not in columns}
    for name, j in levels.items():
        columns[name] = partial(_content, name, index.get_level_values(j), pointer)
    if ROW_NAMES in columns or index.equals(pd.RangeIndex(len(index))):
        return Table(columns, pointer, index=list(levels))
    if index.nlevels == len(levels) == 1:
        return Table(columns, pointer, index=list(levels), label=min(levels))
    columns[ROW_NAMES] = partial(_index_labels, index, pointer)
    return Table(columns, pointer, index=list(levels), label=ROW_NAMES)


def _name(label: Any) -> str:
    """After a pivot or an aggregation, a column's label is a tuple."""
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _frame_column(frame: pd.DataFrame, position: int, name: str, pointer: str) -> Content:
    return _content(name, frame.iloc[:, position], pointer)


def _index_labels(index: "pd.Index[Any]", pointer: str) -> Content:
    if index.nlevels == 1:
        with suppress(DataError):
            return _content(ROW_NAMES, index, pointer)
    return [", ".join(map(cell_text, plain(label))) if isinstance(label, tuple) else str(label) for label in index]


def _from_mapping(data: Mapping[Any, Any], pointer: str) -> Table:
    if all(isinstance(cells, Mapping) for cells in data.values()) or data.keys() - {"index"} == {"columns", "data"}:
        return table_from_json(plain(data), pointer)
    indexes = [cells.index for cells in data.values() if isinstance(cells, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise DataError(
            "The columns have different indexes, so their rows could be paired by position or by label. "
            "Put them in one DataFrame.",
            pointer,
            cause="malformed_table",
        )
    return Table({str(name): partial(_content, str(name), cells, pointer) for name, cells in data.items()}, pointer)


def _record(row: Any) -> Any:
    if not isinstance(row, Mapping):
        return row
    return {str(name): cell if type(cell) in CELL_TYPES else plain(cell) for name, cell in row.items()}


def _content(name: str, values: Any, pointer: str) -> Content:
    if not _is_one_a_row(values):
        raise DataError(
            f"Column {quote(name)} must be a list or an array, with one value for each row.",
            pointer,
            cause="malformed_table",
        )
    if isinstance(getattr(values, "dtype", None), pd.SparseDtype):
        values = np.asarray(values)
    if (numbers := _plain_numbers(values)) is not None:
        return Typed(Numeric(numbers))
    # Arrow would give a mix of Python objects the type of the first, such as taking 7 after a date for a date.
    if _holds_objects(values):
        if (texts := _plain_texts(values)) is not None:
            return texts
    elif not isinstance(values, Sequence):
        with suppress(*NOT_FOR_ARROW):
            values = _as_arrow(values)
    if isinstance(values, pa.ChunkedArray):
        return arrow_content(pa.field(name, values.type), lambda: values, pointer)
    cells = values.tolist() if isinstance(values, pd.Series) and values.dtype == object else list(values)
    return cells if set(map(type, cells)).issubset(CELL_TYPES) else [plain(cell) for cell in cells]


def _plain_numbers(values: Any) -> Floats | None:
    """Most columns are NumPy's doubles or integers, which need no reading unless some are infinite or identifiers."""
    if type(values) not in (pd.Series, pd.Index, np.ndarray) or values.dtype not in PLAIN_NUMBERS:
        return None
    numbers = np.ascontiguousarray(values if isinstance(values, np.ndarray) else values.to_numpy(), float).view()
    numbers.flags.writeable = False  # It may be the caller's own memory.
    return None if (np.abs(numbers) >= EXACT_BELOW).any() else numbers


def _plain_texts(objects: Any) -> Coded | None:
    """None unless every object is a text or a gap."""
    try:
        codes, distinct = pd.factorize(np.asarray(objects))
    except (TypeError, UnicodeError):  # A list in a cell, or half of a surrogate pair.
        return None
    texts = distinct.tolist()
    return Coded([None, *texts], codes + 1) if set(map(type, texts)) == {str} else None


def _holds_objects(values: Any) -> bool:
    return isinstance(dtype := getattr(values, "dtype", None), np.dtype) and dtype.kind == "O"


def _is_one_a_row(values: Any) -> bool:
    is_sized = hasattr(values, "__len__") and not isinstance(values, str | bytes | Mapping | set)
    return is_sized and getattr(values, "ndim", 1) == 1


def _as_arrow(values: Any) -> pa.ChunkedArray:
    if hasattr(values, "__arrow_c_stream__") and not isinstance(values, pd.Series):
        return pa.chunked_array(values)
    array = pa.array(values, from_pandas=True)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
