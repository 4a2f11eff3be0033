"""An Arrow table → a Table. Data frames, Parquet, SPSS and Stata files all come this way."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from linecheck.arrays import Floats, Ints
from linecheck.data.cells import Cells, cell_text
from linecheck.data.column import FIRST_DAY, LAST_DAY, Numeric
from linecheck.data.content import CellSource, Coded, Content, Typed
from linecheck.data.number_columns import EXACT_BELOW
from linecheck.data.shapes import by_name
from linecheck.data.table import ROW_NAMES, Table, cells_of, check_size
from linecheck.errors import DataError
from linecheck.prose import quote, row_name

TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
SECONDS_A_DAY = 86_400
UNNAMED_INDEX = "__index_level_"


def table_from_arrow(frame: pa.Table, pointer: str = "/data") -> Table:
    return lazy_table(frame.schema, frame.num_rows, frame.column, pointer)


def lazy_table(
    schema: pa.Schema,
    n_rows: int,
    read: Callable[[int], pa.ChunkedArray],
    pointer: str,
    source_rows: Ints | None = None,
) -> Table:
    """`read` fetches the column at a position. It is called on first use, and never for one of lists or records."""
    check_size(n_rows, len(schema), pointer)
    if not len(schema) or not n_rows:
        raise DataError(f"The table has no {'rows' if len(schema) else 'columns'}.", pointer, cause="malformed_table")
    about_pandas = _pandas_metadata(schema)
    categorical = {
        about.get("field_name")
        for about in _parts(about_pandas, "columns", dict)
        if about.get("pandas_type") == "categorical"
    }

    def content(position: int) -> Content:
        field = schema.field(position)
        return arrow_content(field, partial(read, position), pointer, is_categorical=field.name in categorical)

    names = list(map(_column_name, schema.names))
    sources: list[CellSource] = [partial(content, position) for position in range(len(schema))]
    columns, index = (
        by_name(names, sources, pointer),
        list(map(_column_name, _parts(about_pandas, "index_columns", str))),
    )
    for name, numbers in _range_indexes(about_pandas, n_rows):
        if name not in columns:
            columns[name] = numbers
            index.append(name)
    return Table(columns, pointer, source_rows, index)


def arrow_content(
    field: pa.Field, read: Callable[[], pa.ChunkedArray], pointer: str, is_categorical: bool = False
) -> Content:
    """Read one column, or refuse it by name."""
    if types.is_nested(_storage(field.type)):
        raise DataError(f"Column {quote(field.name)} holds lists or records, not one value a row.", pointer)
    try:
        return column_content(field, read(), is_categorical)
    except pa.ArrowException:
        raise DataError(
            f"Column {quote(field.name)} is of type {quote(field.type)}, which cannot be read as numbers, dates "
            "or text.",
            pointer,
        ) from None


def column_content(field: pa.Field, column: pa.ChunkedArray, is_categorical: bool = False) -> Content:
    """A column in the form that a Table takes. Text is typed as JSON's is, since it may hold numbers or dates."""
    extension, settings = _extension(field)
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if extension == "pandas.period":
        return _period_starts(column, str(settings.get("freq")))
    if types.is_dictionary(field.type) or is_categorical:
        # Parquet keeps the order of levels only for text, and a polars Categorical has none.
        is_polars_categorical = any(key.startswith(b"_PL_CATEGORICAL") for key in field.metadata or ())
        return _category(field.name, column, keeps_order=types.is_dictionary(column.type) and not is_polars_categorical)
    return _plain_content(column)


def _plain_content(column: pa.ChunkedArray) -> Content:
    kind = column.type
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return _numbers(column)
    if types.is_date(kind):
        return _dates(_floats(column.cast(pa.date32(), safe=False).cast(pa.int32())))
    if types.is_duration(kind):
        return Typed(Numeric(_seconds(column)))
    if types.is_timestamp(kind):
        universal = _dates(days := _seconds(column) / SECONDS_A_DAY)
        if kind.tz is None:
            return universal
        return Typed(Numeric.of_times(days, _seconds(pc.local_timestamp(column)) / SECONDS_A_DAY))
    if types.is_null(kind):
        return column.to_pylist()
    if types.is_boolean(kind):
        return Coded([False, True, None], column.cast(pa.int64()).fill_null(2).to_numpy())
    if types.is_fixed_size_binary(kind):  # Such as a UUID.
        return [None if value is None else value.hex() for value in column.to_pylist()]
    if not types.is_dictionary(kind):
        column = column.cast(pa.large_string()).dictionary_encode()
    return _decoded(column)[0]


def _numbers(column: pa.ChunkedArray) -> Content:
    # Through their shortest decimal text, a decimal 19.99 and a float32 0.1 become what 19.99 and 0.1 are in a formula.
    if types.is_float16(column.type):
        values = column.to_numpy().astype(str).astype(float)
    elif types.is_float32(column.type) or types.is_decimal(column.type):
        values = _floats(column.cast(pa.string()))
    else:
        values = _floats(column)
    if np.isinf(values).any():
        return values.tolist()  # As cells, so that the error names the row.
    if not types.is_floating(column.type) and (np.abs(values) >= EXACT_BELOW).any():
        return column.cast(pa.string()).to_pylist()  # Long identifiers keep all their digits.
    return Typed(Numeric(values))


def _floats(column: pa.ChunkedArray) -> Floats:
    return pc.cast(column, pa.float64(), safe=False).to_numpy()


def _seconds(column: pa.ChunkedArray) -> Floats:
    return _floats(column.cast(pa.int64())) / TICKS_A_SECOND[column.type.unit]


def _period_starts(column: pa.ChunkedArray, frequency: str) -> Typed:
    """pandas stores a period as its number since 1970, and alone knows every calendar that it may be in."""
    import pandas as pd  # The server needs it for nothing else.

    ordinals, unit = column.fill_null(0).to_numpy(), frequency.replace("A-", "Y-")  # A year's name before pandas 2.2.
    try:
        starts = pd.PeriodIndex.from_ordinals(ordinals, freq=unit).asfreq("s", "START").asi8
    except (ValueError, OverflowError) as error:
        raise pa.ArrowInvalid(str(error)) from None
    return _dates(np.where(column.is_null().to_numpy(), np.nan, starts / SECONDS_A_DAY))


def _dates(days: Floats) -> Typed:
    if ((days < FIRST_DAY) | (days >= LAST_DAY)).any():
        raise pa.ArrowInvalid("A date is outside the years 1 to 9999.")
    return Typed(Numeric(days, is_date=True))


def _category(name: str, column: pa.ChunkedArray, keeps_order: bool) -> Typed:
    values, levels = _decoded(column) if types.is_dictionary(column.type) else (_cells(column), [])
    cells = Cells(values, name, "", row_name)
    category = cells.category()
    if keeps_order:
        present = set(category.levels)
        category = category.recoded([text for text in dict.fromkeys(map(cell_text, levels)) if text in present])
    return Typed(category, notes=cells.notes)


def _decoded(column: pa.ChunkedArray) -> tuple[Coded, list[Any]]:
    """A dictionary column's cells, and its values in their stored order."""
    chunks = column.unify_dictionaries().chunks
    levels = _levels(chunks[0].dictionary) if chunks else []
    indices = pa.chunked_array([chunk.indices.cast(pa.int64()) for chunk in chunks], pa.int64())
    return Coded([*levels, None], indices.fill_null(len(levels)).to_numpy()), levels


def _levels(dictionary: pa.Array) -> list[Any]:
    kind = dictionary.type
    if getattr(kind, "extension_name", None) == "pandas.interval":  # From pandas.cut.
        opening, closing = "(["[kind.closed in ("left", "both")], ")]"[kind.closed in ("right", "both")]
        ends = dictionary.storage.to_pylist()
        return [f"{opening}{cell_text(end['left'])},{cell_text(end['right'])}{closing}" for end in ends]
    if is_text(kind):
        return dictionary.cast(pa.large_string()).to_pylist()
    return _cells(pa.chunked_array([dictionary]))


def _cells(column: pa.ChunkedArray) -> list[Any]:
    content = column_content(pa.field("", column.type), column)
    return cells_of(content.column) if isinstance(content, Typed) else list(cast(Sequence[Any], content))


def is_text(kind: pa.DataType) -> bool:
    """Some writers store text as plain bytes."""
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())


def _storage(kind: pa.DataType) -> pa.DataType:
    return kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind


def _extension(field: pa.Field) -> tuple[str, dict[str, Any]]:
    """An extension type's name and settings, which stay in the field's metadata unless its library is loaded."""
    if isinstance(field.type, pa.ExtensionType):
        return field.type.extension_name, _json_object(field.type.__arrow_ext_serialize__())
    metadata = field.metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace")
    return name, _json_object(metadata.get(b"ARROW:extension:metadata", b"")) if name else {}


def _pandas_metadata(schema: pa.Schema) -> dict[str, Any]:
    return _json_object((schema.metadata or {}).get(b"pandas", b""))


def _json_object(text: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}


def _parts(metadata: dict[str, Any], key: str, kind: type) -> list[Any]:
    parts = metadata.get(key)
    return [part for part in parts if isinstance(part, kind)] if isinstance(parts, list) else []


def _column_name(stored: str) -> str:
    if not stored.startswith(UNNAMED_INDEX):
        return stored
    level = stored.removeprefix(UNNAMED_INDEX).removesuffix("__")
    return ROW_NAMES if level == "0" else f"{ROW_NAMES}_{level}"


def _range_indexes(about_pandas: dict[str, Any], n_rows: int) -> Iterator[tuple[str, Floats]]:
    """pandas stores an evenly spaced index, such as years, only as its ends. One that counts rows is no data."""
    for about in _parts(about_pandas, "index_columns", dict):
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            numbers = range(about["start"], about["stop"], about["step"])
            if len(numbers) == n_rows and (about["name"] is not None or numbers != range(n_rows)):
                name = ROW_NAMES if about["name"] is None else str(about["name"])
                yield name, np.arange(n_rows) * float(numbers.step) + numbers.start
