"""Delimited text and workbooks → tables. Both are a grid in which the table must be found and its spelling decided."""

from collections import Counter
from functools import partial

from linecheck.data.content import CellSource
from linecheck.data.files import delimited
from linecheck.data.files.grid import Grid, GridColumn
from linecheck.data.files.header import holds_figures
from linecheck.data.files.layout import find_table
from linecheck.data.files.other_sheets import naming_the_sheet, sheet_sentence
from linecheck.data.files.spelling import Spelling
from linecheck.data.files.workbook import Workbook
from linecheck.data.shapes import by_name
from linecheck.data.table import Table
from linecheck.errors import DataError
from linecheck.prose import quote, suggestion
from linecheck.schemas.files import FileReading, Upload

MOST_SHEETS = 200


def read_text(content: bytes, upload: Upload) -> tuple[Table, FileReading]:
    grid, reading = delimited.read_grid(content, upload)
    return _table(grid, upload, reading), reading


def read_workbook(content: bytes, upload: Upload) -> tuple[Table, FileReading]:
    book = Workbook(content)
    reading = FileReading(format="workbook", sheets=book.sheets[:MOST_SHEETS])
    with naming_the_sheet(reading):
        table = _table(_choose_sheet(book, upload.sheet, reading), upload, reading)
    if upload.sheet is None and len(book.visible_sheets) > 1:
        reading.notes.insert(0, sheet_sentence(reading))
    return table, reading


def _choose_sheet(book: Workbook, asked: str | None, reading: FileReading) -> Grid:
    """The sheet asked for; or the first with a table of figures, which a cover page lacks; or the first at all."""
    if asked is not None and asked not in book.sheets:
        raise DataError(f"There is no sheet {quote(asked)}. {suggestion(asked, book.sheets, 'sheets')}", "/sheet")
    names = [asked] if asked is not None else (book.visible_sheets or book.sheets)[:MOST_SHEETS]
    if not names:
        raise DataError("The workbook has no sheets.", "/file")
    fallback = None
    for name in names:
        reading.sheet = name
        grid = book.grid(name)
        is_table = len(grid) > 2 and len(grid.columns) > 1
        if len(names) == 1 or (is_table and holds_figures(grid)):
            return grid
        fallback = fallback or (name if is_table else None)
    reading.sheet = fallback or names[0]
    return book.grid(reading.sheet)


def _table(grid: Grid, upload: Upload, reading: FileReading) -> Table:
    names, body, subtotals = find_table(grid, upload.skip_rows, reading)
    columns = _with_gaps(names, body.columns, upload.missing_values or {})
    spelling, reading.missing_values = Spelling(columns, upload, reading), upload.missing_values
    sources: list[CellSource] = [partial(spelling.standard, *named) for named in zip(names, columns, strict=True)]
    reading.notes += [
        f"More than one column is named {quote(name)}, so none of them can be used."
        for name, uses in Counter(names).items()
        if uses > 1
    ]
    return Table(by_name(names, sources, "/file"), "/file", body.row_numbers, subtotals=subtotals)


def _with_gaps(names: list[str], columns: list[GridColumn], gaps: dict[str, list[str]]) -> list[GridColumn]:
    for name in gaps:
        if name not in names:
            hint = suggestion(name, names, "columns")
            raise DataError(
                f"There is no column {quote(name)} to have missing values. {hint}",
                "/missing_values",
                cause="unknown_column",
            )
    return [column.blanked(gaps[name]) if name in gaps else column for name, column in zip(names, columns, strict=True)]
