"""A workbook's sheets → grids."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from linecheck.data.cells import cell_text, is_gap
from linecheck.data.files.grid import Grid, GridColumn
from linecheck.data.files.workbook_size import check_sheet, check_workbook
from linecheck.data.table import check_size
from linecheck.errors import DataError, InputError
from linecheck.limits import check_limit

DAY_ZERO = datetime(1899, 12, 31)
DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, RuntimeError, EOFError, ValueError, LookupError):
        raise DataError(
            "The file is damaged, has a password, or is not a workbook. Unzip it, or save it again as xlsx or CSV.",
            "/file",
            cause="unreadable_file",
        ) from None


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content, self._is_zipped = content, content.startswith(b"PK")
        with _refusing_damage():
            if self._is_zipped:
                check_workbook(content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.sheets = self._book.sheet_names
        self.visible_sheets = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]

    def grid(self, name: str) -> Grid:
        with _refusing_damage():
            if self._is_zipped:
                check_sheet(self._content, name)
            has_merges = b"opendocument" not in self._content[:200]
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=has_merges)
            if sheet.start is None:
                return Grid([], np.arange(0))
            check_limit("max_values", sheet.height * sheet.width, "cells, counting empty ones", "/file")
            # The rows start at the top of the sheet, but their cells start at the first column in use.
            rows = _filled_rows(sheet.iter_rows(preserve_errors=True))
            merges = sheet.merged_cell_ranges if has_merges else []
        # A cell merged down a column shows its value in every row, though only the first holds it.
        for (top, left), (bottom, right) in merges:
            j = left - sheet.start[1]
            if left == right and top in rows and 0 <= j < sheet.width:
                for i in filter(rows.__contains__, range(top + 1, min(bottom, sheet.start[0] + sheet.height) + 1)):
                    rows[i][j] = rows[top][j]
        columns = [_column(cells) for cells in zip(*rows.values(), strict=True) if not all(map(_is_blank, cells))]
        check_size(columns=len(columns) - 1, pointer="/file")
        return Grid(columns, np.array(list(rows), dtype=np.intp) + 1)


def _filled_rows(every_row: Iterator[Any]) -> dict[int, list[Any]]:
    rows, i = {}, -1
    try:
        for i, row in enumerate(every_row):
            if not all(map(_is_blank, row)):
                rows[i] = row
    except OverflowError:
        raise DataError(
            f"Row {i + 2:,} has a cell that is formatted as a duration but holds millions of years, so the row cannot "
            "be read. Empty that cell, or format it as a number.",
            "/file",
            cause="unreadable_cell",
        ) from None
    return rows


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _column(cells: Sequence[Any]) -> GridColumn:
    """Each distinct cell is put into words once, as that costs far more than finding it."""
    kinds = set(map(type, cells))
    if time in kinds:
        cells = list(map(_as_duration, cells))
    if kinds & {time, timedelta, bool, CellError}:
        cells = list(map(_plain, cells))
    distinct = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    codes = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
    numbers = np.array([cell if type(cell) in (int, float) else math.nan for cell in distinct], dtype=float)
    return GridColumn(pa.array(list(map(_text, distinct)), pa.string()).take(codes), numbers[codes])


def _as_duration(cell: Any) -> Any:
    """A time without a date, such as 04:30 for a lap, is a length of time. From 24 hours on, it is a date in 1900."""
    if isinstance(cell, time):
        return datetime.combine(DAY_ZERO, cell) - DAY_ZERO
    if isinstance(cell, date) and cell.year == 1900:
        return datetime.fromisoformat(cell.isoformat()) - DAY_ZERO
    return cell


def _plain(cell: Any) -> Any:
    """A duration as seconds. An error as text, and a truth value too, which would otherwise equal 1 or 0."""
    if isinstance(cell, bool):
        return cell_text(cell)
    if isinstance(cell, CellError):
        return cell.value if is_gap(cell.value) else "#VALUE!"
    return cell.total_seconds() if isinstance(cell, timedelta) else cell


def _text(cell: Any) -> str:
    return cell.isoformat().removesuffix("T00:00:00") if isinstance(cell, date) else cell_text(cell)
