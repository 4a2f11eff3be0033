"""Parquet → columns of cells, each read when first used."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from linecheck.data.table import ROW_NAMES, CellSource, check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit

PANDAS_INDEX = "__index_level_0__"


@contextmanager
def _arrow() -> Iterator[Any]:
    import pyarrow.parquet  # 50 MB that most requests never need.

    try:
        yield pyarrow
    except (pyarrow.ArrowException, OSError, ValueError):
        raise DataError("The Parquet file is damaged or cut short.", "/file") from None


def columns(content: bytes) -> tuple[list[str], list[CellSource]]:
    with _arrow() as arrow:
        file = arrow.parquet.ParquetFile(arrow.BufferReader(content))
        names, about = file.schema_arrow.names, file.metadata
    check_size(about.num_rows, about.num_columns, "/file")
    check_limit("max_values", about.num_rows * about.num_columns, "values", "/file")
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    check_limit("max_body_bytes", size, "bytes in the uncompressed file", "/file")
    if not names:
        raise DataError("The Parquet file has no columns.", "/file")
    return [ROW_NAMES if name == PANDAS_INDEX else name for name in names], [partial(_cells, file, n) for n in names]


def _cells(file: Any, name: str) -> list[Any]:
    with _arrow() as arrow:
        column, kinds = file.read([name], use_threads=False)[name], arrow.types
        if kinds.is_floating(column.type) or kinds.is_decimal(column.type):
            return column.cast(arrow.float64()).to_numpy().tolist()
        if kinds.is_timestamp(column.type) or kinds.is_date(column.type) or kinds.is_time(column.type):
            return column.cast(arrow.string()).to_pylist()
        return column.to_pylist()
