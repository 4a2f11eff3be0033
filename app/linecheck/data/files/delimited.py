"""Delimited text → rows of cells."""

import csv
import io
import math
import re

import charset_normalizer
from clevercsv import Detector

from linecheck.errors import DataError
from linecheck.limits import check_limit
from linecheck.schemas.files import FileReading, Upload

ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "windows-1252"}
DELIMITERS = [",", ";", "\t", "|", " "]
DELIMITER_NAMES = {"tab": "\t", "space": " "}
# The line with which Excel is told the delimiter.
DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\r?$', re.MULTILINE)
SAMPLE_CHARACTERS = 20_000


def rows(upload: Upload) -> tuple[list[list[str]], FileReading]:
    text, encoding = _decoded(upload)
    check_limit("max_rows", text.count("\n") - 100, "rows", "/file")
    delimiter = DELIMITER_NAMES.get(upload.delimiter or "", upload.delimiter) or _delimiter(text)
    check_limit("max_values", text.count(delimiter) * (delimiter != " "), "values", "/file")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        found = list(reader)
    except csv.Error:
        raise DataError(
            f"Line {reader.line_num:,} cannot be split into cells. Look for an unclosed quote.", "/file"
        ) from None
    if text.count('"') % 2 and reader.line_num > len(found):
        line = next(i for i, row in enumerate(found) if any("\n" in cell for cell in row)) + 1
        raise DataError(
            f'A quote (") at or after line {line:,} is never closed, so it swallows the rows below.', "/file"
        )
    return found, FileReading(format="text", encoding=encoding, delimiter=delimiter)


def _decoded(upload: Upload) -> tuple[str, str]:
    allowed = [name for name, label in ENCODINGS.items() if upload.encoding in (None, label)]
    # Figures give its guess at the language nothing to go on, so whatever is valid UTF-8 is taken as UTF-8.
    matches = charset_normalizer.from_bytes(upload.file, cp_isolation=allowed, threshold=math.inf)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in (text := str(match)):
        expected = upload.encoding or "UTF-8, UTF-16 or Windows-1252"
        raise DataError(
            f"The file is not a workbook, Parquet, or text in {expected}. Save it as CSV in UTF-8.", "/file"
        )
    return text, ENCODINGS.get(match.encoding, match.encoding)


def _delimiter(text: str) -> str:
    if declared := DECLARED_DELIMITER.match(text):
        return declared[1]
    sample = text if len(text) < SAMPLE_CHARACTERS else text[:SAMPLE_CHARACTERS].rpartition("\n")[0]
    dialect = Detector().detect(sample, delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or ","
