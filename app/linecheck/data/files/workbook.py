"""A workbook's sheet → rows of cells."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from linecheck.data.table import check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit
from linecheck.prose import quote, suggestion
from linecheck.schemas.files import FileReading, Upload

LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def rows(upload: Upload) -> tuple[list[list[Any]], FileReading]:
    try:
        if upload.file.startswith(b"PK"):
            _check_unzipped_size(upload.file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(upload.file))
        name = _sheet_name(book, upload.sheet)
        sheet = book.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in upload.file[:200])
        check_size(sheet.height - 100, sheet.width, "/file")
        found = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise DataError(
            "The file is damaged, has a password, or is not a workbook. Save it again as xlsx or CSV.", "/file"
        ) from None
    # A cell merged down a column shows its value in every row, though only the first holds it.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in found[top + 1 : bottom + 1] if left == right and left < len(found[0] if found else ()) else ():
            row[left] = found[top][left]
    return found, FileReading(format="workbook", sheet=name, sheets=book.sheet_names[:200])


def _check_unzipped_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_limit("max_workbook_bytes", size, "bytes in the unzipped workbook", "/file", "Save it as CSV or Parquet.")
        # A sheet is read into one rectangle, so a single far-off cell costs as much as a full sheet.
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                with archive.open(member) as sheet:
                    if last := LAST_CELL.search(sheet.read(4096)):
                        width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last[1])))
                        way_out = f"Delete the stray cells out to {last[1].decode()}{last[2].decode()}."
                        check_limit("max_values", width * int(last[2]), "cells in a sheet", "/file", way_out)


def _sheet_name(book: CalamineWorkbook, asked: str | None) -> str:
    if asked is not None and asked not in book.sheet_names:
        raise DataError(f"There is no sheet {quote(asked)}. {suggestion(asked, book.sheet_names, 'sheets')}", "/sheet")
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if asked is not None or len(visible) == 1:
        return asked or visible[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
    if first := next((sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1), None):
        return first.name
    raise DataError("No sheet of the workbook holds a table. Name one in the field sheet.", "/sheet")
