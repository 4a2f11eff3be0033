"""Finds the table among a sheet's rows: its header, below any titles, and its end, above any totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from linecheck.data.cells import MISSING_WORDS
from linecheck.data.table import ROW_NAMES, check_size
from linecheck.errors import DataError
from linecheck.prose import count, quote
from linecheck.schemas.files import FileReading

Row = list[Any]
SAMPLE_ROWS = 200
FIGURE = re.compile(r"\W{0,2}\d[\d\W]*(?:[eE][+-]?\d+)?")
# The count is bounded because "mm" is one unit or two, and a long run of them would be tried every way.
UNIT = re.compile(r"\(.+\)|\[.+\]|(?:(?:[kcmµ][mgLlsAVWJ]|[gms%]|°[CF]|mph|min|k?Pa|Hz|ppm|years|days)[²³]?/?){1,6}")
NOTE = re.compile(r"^[*#(]|: |(?:\S+ ){4}")
TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)


def find_table(rows: list[Row], skip_rows: int | None, reading: FileReading) -> tuple[list[str], list[Sequence[Any]]]:
    """The column names, and each column's cells."""
    lines = [i for i in range(skip_rows or 0, len(rows)) if any(map(_is_filled, rows[i]))]
    if len(lines) < 2:
        raise DataError("The file needs a header row with rows of data below it.", "/file")
    first = 0 if skip_rows is not None else _header([rows[i] for i in lines[:SAMPLE_ROWS]])
    reading.skip_rows = lines[first]
    header, lines = [_text(cell) for cell in rows[lines[first]]], lines[first + 1 :]
    while header and not header[-1] and reading.format == "text":
        header.pop()
    if len(lines) > 1 and _is_units(rows[lines[0]]):
        reading.notes.append(f"Row {lines.pop(0) + 1:,} of the file gives units and was left out.")
    lines = _without_footer(rows, lines, header, reading)
    body = [rows[i] for i in lines]
    check_size(len(body), len(header), "/file")
    if _has_row_names(header, body, reading):
        header.insert(0, "")
    _check_widths(body, lines, len(header), reading)
    cells = zip_longest(*body, fillvalue="")
    found = [(name, next(cells, ("",) * len(body))) for name in header]
    found = [(name, column) for name, column in found if name or any(map(_is_filled, column))]
    if not found[0][0] and all(_text(cell).isdecimal() for cell in found[0][1]) and len(set(found[0][1])) == len(body):
        reading.notes.append("The unnamed first column numbers the rows and was left out.")
        del found[0]
    names = [name or (f"column_{i + 1}" if i else ROW_NAMES) for i, (name, _) in enumerate(found)]
    return names, [column for _, column in found]


def _is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _text(cell: Any) -> str:
    return " ".join(cell.split()) if isinstance(cell, str) else str(cell).removesuffix(".0")


def _is_figure(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(FIGURE.fullmatch(cell.strip()))


def _is_units(row: Row) -> bool:
    texts = [text for text in map(_text, row) if text not in ("", "-")]
    return all(UNIT.fullmatch(text) for text in texts) and not any(map(_is_figure, texts))


def _header(rows: list[Row]) -> int:
    """The fullest row above the first row of figures; of equals, the lowest."""
    filled = [sum(map(_is_filled, row)) for row in rows]
    lower = rows[len(rows) // 2 :]
    width = Counter(filled[len(rows) // 2 :]).most_common(1)[0][0]
    figures = Counter(j for row in lower for j, cell in enumerate(row) if _is_figure(cell))
    numeric = [j for j, times in figures.items() if 2 * times >= len(lower)]

    def is_data(row: Row) -> bool:
        cells = [row[j] if j < len(row) else "" for j in numeric]
        gaps = sum(_text(cell).lower() in MISSING_WORDS for cell in cells)
        return any(map(_is_figure, cells)) and sum(map(_is_figure, cells)) + gaps == len(cells)

    def is_gap(row: Row) -> bool:
        return all(_text(row[j]).lower() in MISSING_WORDS for j in numeric if j < len(row))

    full = [i for i in range(len(rows) - 1) if filled[i] >= max(width - 1, min(width, 2))] or [0]
    start = next((i for i in full if is_data(rows[i]) and filled[i] >= width), len(rows))
    if numeric and (above := [i for i in full if i < start and not (is_gap(rows[i]) or _is_units(rows[i]))]):
        return max(above, key=lambda i: (min(filled[i], width), not any(map(_is_figure, rows[i])), i))
    if all(_is_figure(cell) for cell in rows[full[0]] if _is_filled(cell)):
        raise DataError(
            "The first row holds only numbers, so the file seems to have no header. Add a row of column names, "
            "or if those numbers are the names, set skip_rows to the number of rows above them.",
            "/skip_rows",
        )
    return full[0]


def _without_footer(rows: list[Row], lines: list[int], header: list[str], reading: FileReading) -> list[int]:
    end = len(lines)
    while end > 1 and len(lines) - end < 10:
        row = rows[lines[end - 1]]
        filled = [cell for cell in row if _is_filled(cell)]
        is_total = (
            TOTAL.fullmatch(_text(filled[0])) and sum(_text(rows[i][0]) == _text(row[0]) for i in lines[-200:]) == 1
        )
        is_set_off = lines[end - 1] - lines[max(end - 4, 0)] > min(end - 1, 3)
        # A lone cell is a note if it reads like one or follows an empty row; otherwise, a row with gaps.
        is_note = (
            len(filled) == 1 < len(header)
            and not _is_figure(filled[0])
            and (is_set_off or NOTE.search(_text(filled[0])))
        )
        if not (is_total or is_note or filled == ["\x1a"]):
            break
        reading.notes.append(
            f"Row {lines[end - 1] + 1:,} of the file, {quote(filled[0])}, is not data and was left out."
        )
        end -= 1
    return lines[:end]


def _has_row_names(header: list[str], body: list[Row], reading: FileReading) -> bool:
    """R's write.table names every column but the first. Between commas, a decimal comma looks much the same."""
    if not all(len(row) == len(header) + 1 and _is_filled(row[0]) for row in body):
        return False
    firsts = [row[0] for row in body]
    if len(set(firsts)) < len(body) or not any(_is_filled(row[-1]) for row in body):
        return False
    return reading.delimiter != "," or not all(row[-1].isdecimal() for row in body)


def _check_widths(body: list[Row], lines: list[int], width: int, reading: FileReading) -> None:
    for line, row in zip(lines, body, strict=True):
        is_long = len(row) > width and any(map(_is_filled, row[width:]))
        if is_long or (len(row) < width and reading.delimiter == " "):
            raise DataError(
                f"Row {line + 1:,} of the file has {count(len(row), 'cell')} but the header, row "
                f"{reading.skip_rows + 1:,}, has {width:,}. Quote cells that contain the delimiter "
                f"({quote(reading.delimiter)}), name every column, or set delimiter or skip_rows.",
                "/file",
            )
