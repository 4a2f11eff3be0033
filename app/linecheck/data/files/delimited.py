"""Delimited text → a grid. A sample settles the delimiter and the width, and Arrow splits the whole."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linecheck.arrays import Ints
from linecheck.cores import in_parallel
from linecheck.data.files.grid import Grid, GridColumn, Row
from linecheck.data.files.numbers import is_number
from linecheck.data.table import check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit
from linecheck.schemas.files import FileReading, Upload

ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "windows-1252"}
# Of delimiters that split a file equally well, the earlier is less likely to be part of a cell.
DELIMITERS = ["\t", ";", "|", ","]
DELIMITER_NAMES = {"tab": "\t", "space": " "}
# The line with which Excel is told the delimiter.
DECLARED_DELIMITER = re.compile(rb'"?sep=([ -!#-~\t])"?[,;\t]*\n')
QUOTED_CELL = r'"(?<![^\n,;|\t ]")(?:[^"]++|"")*+"(?=[\n,;|\t ])'
ROW = re.compile(rf'(?:[^\n"]++|{QUOTED_CELL}|")++')
# Some programs export these under the name .xls or .csv.
OTHER_TEXT = re.compile(rb'\s*(?:(?P<JSON>\[?\s*\{\s*")|(?P<HTML><(?:!doctype|html|table)\b)|(?P<XML><\?xml))', re.I)
SAMPLE_BYTES, SAMPLE_LINES = 500_000, 300
# Arrow splits this much at a time, so no row can be longer.
BLOCK_BYTES = 4_000_000
# Titles, notes and the header do not count against the limit on rows.
SPARE_ROWS = 100


def read_grid(content: bytes, upload: Upload) -> tuple[Grid, FileReading]:
    text, encoding = _as_utf8(content, upload.encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _check_is_delimited(text, upload.encoding)
    if declared := DECLARED_DELIMITER.match(text):
        text = text[declared.end() :]
    # The empty line gives a quote that opens in the last row something to swallow, so that it is noticed.
    text += b"\n\n"
    n_lines = _count(text, "\n")
    check_size(rows=n_lines - SPARE_ROWS, pointer="/file")
    delimiter = DELIMITER_NAMES.get(upload.delimiter or "", upload.delimiter)
    delimiter = delimiter or (declared[1].decode() if declared else _find_delimiter(_sample(text)))
    _check_values(_count(text, delimiter, runs_as_one=delimiter == " "))
    columns, lengths = _split(_without_padding(text, delimiter), delimiter, n_lines)
    grid = Grid(columns, np.arange(1, len(lengths) + 1), lengths, hidden_lines=int(declared is not None))
    is_filled = np.zeros(len(grid), dtype=bool)
    for column in columns:
        is_filled |= column.filled()
    reading = FileReading(format="text", encoding=encoding, delimiter=delimiter)
    if encoding == "windows-1252" and upload.encoding is None:
        reading.notes.append("The text was read as Windows-1252. If its letters look wrong, save it as UTF-8.")
    return grid.take(np.flatnonzero(is_filled)), reading


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None and content.isascii():
        return content, "utf-8"
    allowed = [name for name, label in ENCODINGS.items() if encoding in (None, label)]
    # Figures give its guess at the language nothing to go on, so whatever is valid UTF-8 is taken as UTF-8.
    matches = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=math.inf)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise DataError(_not_text(encoding), "/file", cause="unreadable_file")
    return str(match).encode(), ENCODINGS.get(match.encoding, match.encoding)


def _not_text(encoding: str | None) -> str:
    expected = encoding or "UTF-8, UTF-16 or Windows-1252"
    return f"The file is not a workbook, Parquet, SPSS, Stata, or text in {expected}. Save it as CSV in UTF-8."


def _check_is_delimited(text: bytes, encoding: str | None) -> None:
    if (at := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise DataError(f"Line {line:,} holds a NUL byte. {_not_text(encoding)}", "/file", cause="unreadable_file")
    if found := OTHER_TEXT.match(text):
        raise DataError(
            f"The file is {found.lastgroup}, whatever its name. Save its table as CSV or xlsx.",
            "/file",
            cause="unreadable_file",
        )


def _sample(text: bytes) -> list[str]:
    """Return the first rows, each on one line even if a quoted cell holds line breaks."""
    start = text[:SAMPLE_BYTES].decode(errors="ignore")
    # A row that the sample cuts short is left out, unless it is the only one.
    rows = (row[0] for row in ROW.finditer(start) if row.end() < len(start) or not row.start())
    return list(islice((row.replace("\n", " ") for row in rows if row.strip()), SAMPLE_LINES))


def _sample_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """The lines whose quotes make sense under this delimiter."""
    for line in lines:
        with suppress(csv.Error):
            yield next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True))


def _even_rows(lines: list[str], delimiter: str) -> list[Row]:
    """The rows that this delimiter splits into the commonest number of cells."""
    rows = [row for row in _sample_rows([line for line in lines if delimiter in line], delimiter) if len(row) > 1]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in rows if len(row) == width]


def _find_delimiter(lines: list[str]) -> str:
    """The mark that splits the most rows evenly; of equals, the one that leaves more cells as whole numbers."""

    def merit(delimiter: str) -> tuple[int, float]:
        rows = _even_rows(lines, delimiter)
        cells = [cell.strip() for row in rows[-10:] for cell in row]
        return len(rows), sum(map(is_number, cells)) / max(len(cells), 1)

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    spaced = _even_rows(lines, " ")
    if len(spaced) <= merits[best][0]:
        return best if merits[best][0] else ","
    # Dates and names hold spaces too, so spaces win only where their rival is rare or a part of numbers.
    rivals = sum(any(best in cell and not is_number(cell) for cell in row) for row in spaced)
    return " " if not merits[best][0] or 2 * rivals < len(spaced) else best


def _count(text: bytes, character: str, runs_as_one: bool = False) -> int:
    """How often a character occurs. NumPy counts several times as fast as `bytes.count`."""
    octets, total = np.frombuffer(text, np.uint8), 0
    for start in range(0, len(octets), SAMPLE_BYTES):
        is_it = octets[start : start + SAMPLE_BYTES + 1] == ord(character)
        total += int(np.count_nonzero(is_it[:-1] & ~is_it[1:] if runs_as_one else is_it[:SAMPLE_BYTES]))
    return total


def _without_padding(text: bytes, delimiter: str) -> bytes:
    """Without the spaces that align columns or precede an opening quote, neither of which Arrow can skip."""
    if delimiter == " ":
        is_padded = text.startswith(b" ") or any(padding in text for padding in (b"  ", b" \n", b"\n "))
        padding = "^ +| +$|( ) +"
    else:
        is_padded, padding = b'"' in text and b' "' in text, rf"(\x{ord(delimiter):02x}) +"
    if not is_padded:
        return text
    whole = pa.array([text], pa.large_binary())
    return pc.replace_substring_regex(whole, rf'(?m)("[^"\n]*")|{padding}', r"\1\2")[0].as_py()


def _split(text: bytes, delimiter: str, n_lines: int) -> tuple[list[GridColumn], Ints]:
    """Every row as wide as the widest, and how many cells each was written with."""
    widths = Counter(map(len, _sample_rows(_sample(text), delimiter)))
    width = max(widths, key=widths.__getitem__, default=1)
    check_size(columns=width - 1, pointer="/file")
    # Arrow takes only rows of one width. It hands back the others, which are padded and read in a second pass.
    uneven: dict[int, tuple[int, str]] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.actual_columns, row.text
        return "skip"

    # Arrow gives an empty line as much room as a full one.
    _check_values((n_lines - _count(text, "\n", runs_as_one=True) - SPARE_ROWS) * width)
    try:
        table = _read_rows(text, delimiter, width, set_aside)
    except pa.ArrowInvalid:
        _check_quotes(text, delimiter)
        raise DataError(
            f"A row of the file is longer than {BLOCK_BYTES:,} bytes.", "/file", cause="unreadable_file"
        ) from None
    lengths = np.full(len(table) + len(uneven), width)
    if len(lengths) < n_lines:
        _check_quotes(text, delimiter)
    lengths[list(uneven)] = [length for length, _ in uneven.values()]
    widest = int(lengths.max(initial=width))
    check_size(columns=widest - 1, pointer="/file")
    _check_values((len(lengths) - SPARE_ROWS) * widest)
    if uneven:
        padded = "".join(f"{line}{delimiter * (widest - length)}\n" for length, line in uneven.values())
        table = pa.concat_tables([table, _read_rows(padded.encode(), delimiter, widest)], promote_options="default")
        places = np.concatenate([np.delete(np.arange(len(lengths)), list(uneven)), list(uneven)])
        table = table.take(np.argsort(places, kind="stable"))
    return in_parallel(_trimmed, table.columns, len(lengths) * widest), lengths


def _trimmed(cells: Any) -> GridColumn:
    return GridColumn(pc.utf8_trim_whitespace(cells.fill_null("")).combine_chunks())


def _read_rows(text: bytes, delimiter: str, width: int, on_uneven_row: Any = None) -> Any:
    names = [str(j) for j in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_uneven_row
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _check_quotes(text: bytes, delimiter: str) -> None:
    """A quote may hold line breaks only if it is closed where its cell ends. Otherwise it has swallowed rows."""
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(text), "utf-8"), delimiter=delimiter, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > line:
                raise DataError(
                    f'A quote (") on line {line:,} is never closed, so it swallows the rows below.',
                    "/file",
                    cause="malformed_table",
                ) from None


def _check_values(values: int) -> None:
    check_limit("max_values", values, "values, counting empty cells", "/file")
