"""An upload → a table, and an account of how it was read."""

from functools import partial

from linecheck.data.files import delimited, parquet, workbook
from linecheck.data.files.layout import find_table
from linecheck.data.files.spelling import Spelling
from linecheck.data.shapes import by_name
from linecheck.data.table import CellSource, Table
from linecheck.errors import DataError
from linecheck.schemas.files import FileReading, Upload

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_file(upload: Upload) -> tuple[Table, FileReading]:
    """Columns are converted when first used, and the reading grows as they are."""
    if not upload.file:
        raise DataError("The file is empty.", "/file")
    sources: list[CellSource]
    if upload.file.startswith(b"PAR1"):
        reading = FileReading(format="parquet")
        names, sources = parquet.columns(upload.file)
    else:
        rows, reading = (workbook if upload.file.startswith(WORKBOOK_SIGNATURES) else delimited).rows(upload)
        names, columns = find_table(rows, upload.skip_rows, reading)
        spelling = Spelling(columns, upload, reading)
        sources = [partial(spelling.standard, name, cells) for name, cells in zip(names, columns, strict=True)]
    return Table(by_name(names, sources, "/file"), "/file"), reading
