"""A file → JSON columns."""

import math

import numpy as np

from linecheck.data.cells import is_gap, read_date, read_number
from linecheck.data.column import Category, Column
from linecheck.data.files.reading import open_file
from linecheck.data.table import AskedType, Table, type_of
from linecheck.errors import DataError, pointer_to
from linecheck.prose import listing, quote
from linecheck.schemas.base import Action
from linecheck.schemas.files import ColumnInfo, FileTable, TableUpload
from linecheck.schemas.requests import Cell
from linecheck.schemas.ways_out import read_as

EXACT_INTEGERS = 2**53
MOST_LEVELS, MOST_STRAYS = 100, 5
ANSWERABLE = ("/decimal", "/date_order")


def file_table(upload: TableUpload) -> FileTable:
    with open_file(upload) as (table, reading):
        declared = upload.column_types or {}
        for name in declared:
            table.require(name, "/column_types")
        described = [_described(table, name, declared.get(name)) for name in dict.fromkeys(table.index + table.names)]
        data = {info.name: cells for info, cells in described if cells is not None}
        reading.notes += [note.message for note in table.notes_on(data)]
        return FileTable(
            rows=table.n_rows,
            columns=[info for info, _ in described],
            types={info.name: info.type for info, cells in described if cells is not None},
            label=table.label,
            file=reading,
            source_rows=table.source_rows,
            data=data,
        )


def _described(table: Table, name: str, declared: AskedType) -> tuple[ColumnInfo, list[Cell] | None]:
    try:
        written = table.cells(name)
    except DataError as error:
        # A question that a field settles is asked now. Any other fault matters only if a model uses the column.
        if error.pointer in ANSWERABLE:
            raise
        return ColumnInfo(name=name, type="category", missing=table.n_rows, distinct=0, problem=error.detail), None
    try:
        column, problem, actions = table.column(name, declared), None, []
        cells = _as_json(column, table, name)
    except DataError as error:
        column, problem, cells = table.category(name), error.detail, list(written)
        actions = [*_strays_as_missing(name, table.as_written(name)), read_as(name, "category")]
    missing = column.missing()
    distinct = len(np.unique((column.codes if isinstance(column, Category) else column.values)[~missing]))
    info = ColumnInfo(
        name=name, type=type_of(column), missing=int(missing.sum()), distinct=distinct, problem=problem, actions=actions
    )
    if isinstance(column, Category):
        info.levels = list(column.compact().levels[:MOST_LEVELS])
    return info, cells


def _strays_as_missing(name: str, written: Category) -> list[Action]:
    texts = [text for text in written.levels if not is_gap(text)]
    strays = min(([text for text in texts if read(text) is None] for read in (read_number, read_date)), key=len)
    if not 0 < len(strays) <= MOST_STRAYS or len(strays) == len(texts):
        return []
    label = f"Read {listing(list(map(quote, strays)), MOST_STRAYS)} as missing"
    return [Action(label, pointer_to("missing_values", name), strays)]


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
