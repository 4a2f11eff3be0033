"""A file's bytes → a table, and an account of how it was read."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from linecheck.data.files.other_sheets import naming_the_sheet
from linecheck.data.table import Table
from linecheck.errors import DataError
from linecheck.limits import check_limit, current_limits
from linecheck.prose import shorten
from linecheck.schemas.files import FileReading, Upload

LONGEST_NAME = 200
GZIP_SIGNATURE = b"\x1f\x8b"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_file(upload: Upload) -> Iterator[tuple[Table, FileReading]]:
    """As `read_file`, and an error in using a workbook's table names the sheet and offers the others."""
    table, reading = read_file(upload)
    with naming_the_sheet(reading):
        yield table, reading


def read_file(upload: Upload) -> tuple[Table, FileReading]:
    """Columns are converted when first used, and the reading's notes grow as they are."""
    table, reading = _read(upload)
    if upload.missing_values and reading.missing_values is None:
        detail = "This kind of file marks its own missing values. Leave other rows out with a condition."
        raise DataError(detail, "/missing_values", cause="unreadable_file")
    reading.name = shorten(upload.file_name, LONGEST_NAME) if upload.file_name else None
    return table, reading


def _read(upload: Upload) -> tuple[Table, FileReading]:
    content = _unzipped(upload.file) if upload.file.startswith(GZIP_SIGNATURE) else upload.file
    if not content:
        raise DataError("The file is empty.", "/file", cause="unreadable_file")
    # The readers load Arrow: 50 MB that requests with JSON never need.
    from linecheck.data.files import labelled, sheets

    if content.startswith(b"PAR1"):
        from linecheck.data.files import parquet

        return parquet.table(content), FileReading(format="parquet")
    if kind := labelled.format_of(content):
        return labelled.read(content, kind, upload.encoding)
    return (sheets.read_workbook if content.startswith(WORKBOOK_SIGNATURES) else sheets.read_text)(content, upload)


def _unzipped(content: bytes) -> bytes:
    size = 0
    try:
        # It is measured first, so that a file over the limit is never held.
        with gzip.open(io.BytesIO(content)) as file:
            while size <= current_limits().max_body_bytes and (block := file.read(1_000_000)):
                size += len(block)
        check_limit("max_body_bytes", size, "bytes in the unzipped file", "/file")
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise DataError("The gzip file is damaged or cut short.", "/file", cause="unreadable_file") from None
