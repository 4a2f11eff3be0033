"""A file → JSON columns."""

import math

import numpy as np

from linecheck.data.column import Category, Column
from linecheck.data.files.reading import open_file
from linecheck.data.table import Table, type_of
from linecheck.errors import DataError
from linecheck.schemas.files import ColumnInfo, FileReading, FileTable, Upload
from linecheck.schemas.requests import Cell

EXACT_INTEGERS = 2**53
MOST_LEVELS = 100
ANSWERABLE = ("/decimal", "/date_order")


def file_table(upload: Upload) -> FileTable:
    with open_file(upload) as (table, reading):
        return _as_columns(table, reading)


def _as_columns(table: Table, reading: FileReading) -> FileTable:
    columns, data = [], {}
    for name in dict.fromkeys(table.index + table.names):
        try:
            cells = table.cells(name)
        except DataError as error:
            # A question that a field settles is asked now. Any other fault matters only if a model uses the column.
            if error.pointer in ANSWERABLE:
                raise
            columns.append(
                ColumnInfo(name=name, type="category", missing=table.n_rows, distinct=0, problem=error.detail)
            )
            continue
        try:
            column, problem = table.column(name), None
            data[name] = _as_json(column, table, name)
        except DataError as error:
            column, problem = table.category(name), error.detail
            data[name] = list(cells)
        missing = column.missing()
        distinct = len(np.unique((column.codes if isinstance(column, Category) else column.values)[~missing]))
        info = ColumnInfo(
            name=name, type=type_of(column), missing=int(missing.sum()), distinct=distinct, problem=problem
        )
        if isinstance(column, Category):
            info.levels = list(column.compact().levels[:MOST_LEVELS])
        columns.append(info)
    types = {column.name: column.type for column in columns if column.name in data}
    reading.notes += [note.message for note in table.notes_on(data)]
    return FileTable(
        rows=table.n_rows, columns=columns, types=types, file=reading, source_rows=table.source_rows, data=data
    )


def _as_json(column: Column, table: Table, name: str) -> list[Cell]:
    if isinstance(column, Category) and column.is_boolean:
        return [None if code < 0 else bool(code) for code in column.codes.tolist()]
    if isinstance(column, Category) or column.is_date:
        return [text or None for text in column.as_category().texts()]
    # Identifiers keep their leading zeros and all their digits, which a JSON number would lose.
    is_huge = np.fmax.reduce(np.abs(column.values)) >= EXACT_INTEGERS
    if is_huge or any(
        isinstance(cell, str) and cell[:1] == "0" and cell[1:2].isdecimal() for cell in table.cells(name)
    ):
        return [text or None for text in table.category(name).texts()]
    return [
        None if math.isnan(value) else int(value) if value.is_integer() else value for value in column.values.tolist()
    ]
