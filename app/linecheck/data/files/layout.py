"""Finds the table in a grid: below titles, the header and its labels, and above summaries and notes."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linecheck.arrays import NO_ROWS, Ints
from linecheck.data.files.grid import Grid, GridColumn, Row
from linecheck.data.files.header import find_header
from linecheck.data.files.kinds import filled, is_figure, is_rule, is_word, tally
from linecheck.data.files.summaries import Summaries
from linecheck.data.table import ROW_NAMES, check_size
from linecheck.errors import DataError
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Action
from linecheck.schemas.files import FileReading
from linecheck.schemas.ways_out import CHOOSE_HEADER

MOST_FOOTER_ROWS = 100
# What sets a note apart from a name whose row has no values: a mark, a colon, or several words.
NOTE = re.compile(r"^[*#(\[©†]|:(?: |$)|(?:\S+ ){4}")


def find_table(grid: Grid, skip_rows: int | None, reading: FileReading) -> tuple[list[str], Grid, Ints]:
    """The column names, the rows of data, and the subtotals among them. Whatever is left out is noted in `reading`."""
    if skip_rows is not None:
        grid = grid.take(np.flatnonzero(grid.row_numbers + grid.hidden_lines > skip_rows))
    if len(grid) < 2:
        raise DataError("The file needs a header row with rows of data below it.", "/file", cause="malformed_table")
    header = find_header(grid, is_first_row=skip_rows is not None)
    header_number = int(grid.row_numbers[header.row])
    reading.skip_rows = header_number + grid.hidden_lines - 1
    _note_left_out(grid, range(header.row), "titles above the header", reading)
    _note_left_out(grid, range(header.row + 1, header.first_data_row), "labels or units", reading)
    if any(map(is_figure, grid.row(header.row))) and skip_rows is None:
        reading.notes.append(f"Row {header_number:,} was taken as the header, though it holds figures.")

    body = grid.take(np.arange(header.first_data_row, len(grid)))
    _check_one_table(body, grid.row(header.row), header.figure_columns)
    body = _without_footer(body, header.figure_columns, reading)
    check_size(rows=len(body), pointer="/file")
    body, subtotals = _without_summaries(body, header.figure_columns, reading)

    names = [" ".join(cell.split()) for cell in grid.row(header.row)]
    if grid.lengths is not None:
        names = _fitted_to_rows(names[: grid.lengths[header.row]], header_number, body, header.figure_columns, reading)
    return *_named_columns(names, body, reading), subtotals


def _note_left_out(grid: Grid, rows: Sequence[int], why: str, reading: FileReading) -> None:
    if rows:
        reading.notes.append(f"Left out as {why}: {_name_rows(grid, rows)}.")


def _name_rows(grid: Grid, rows: Sequence[int]) -> str:
    shown = [f"{grid.row_numbers[row]:,} ({quote(', '.join(filled(grid.row(row))))})" for row in rows[:3]]
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(shown + [''] * (len(rows) - 3), 3)}"


def _check_one_table(body: Grid, header: Row, figure_columns: list[int]) -> None:
    """Refuses a second header: the first again, or one that an empty row sets off and figures follow."""
    named = [j for j, name in enumerate(header) if name]
    repeats = np.arange(len(body))
    for j in named[1:] if len(named) > 2 else named:
        repeats = repeats[body.columns[j].take(repeats).equals(header[j])]
    found = repeats[:1].tolist() if figure_columns else []
    for row in np.flatnonzero(np.diff(body.row_numbers) > 1)[:20].tolist():
        rows = body.rows(row + 1, row + 5)
        for i, (cells, below) in enumerate(pairwise(rows)):
            figures, words = tally(cells, figure_columns)
            if figures:
                break
            if words > 1 and tally(below, figure_columns)[0] and body.is_set_off(row + 1):
                found.append(row + 1 + i)
    if found:
        above = int(body.row_numbers[min(found)]) + body.hidden_lines - 1
        raise DataError(
            f"A header comes again at {_name_rows(body, [min(found)])}, so the file seems to hold more than one table. "
            "If they belong together, delete that row. Otherwise keep one table, or "
            f"skip {count(above, 'row')} to read the lower one.",
            "/file",
            [Action("Read the lower table", "/skip_rows", above)],
            cause="malformed_table",
        )


def _without_footer(body: Grid, figure_columns: list[int], reading: FileReading) -> Grid:
    """Of the last rows without figures, the first that is plainly no data starts the footer."""
    first = max(len(body) - MOST_FOOTER_ROWS, 1)
    width = max(len(filled(cells)) for cells in body.rows(0, 20))
    start = len(body)
    for row, cells in reversed(list(enumerate(body.rows(first), first))):
        figures, words = tally(cells, figure_columns)
        is_lone = len(filled(cells)) == 1 < width and not is_figure(filled(cells)[0])
        is_caption = filled(cells)[0].endswith(":") and is_word(filled(cells)[0]) and len(filled(cells)) == 2 < width
        if not (is_lone or is_rule(cells) or is_caption or (figure_columns and not figures)):
            break
        is_note = is_lone and (words > 0 or NOTE.search(filled(cells)[0][:200]) is not None)
        if is_note or is_rule(cells) or (body.is_set_off(row) and len(filled(cells)) < max(width, 3)):
            start = row
    _note_left_out(body, range(start, len(body)), "notes below the data", reading)
    return body.take(np.arange(start))


def _without_summaries(body: Grid, figure_columns: list[int], reading: FileReading) -> tuple[Grid, Ints]:
    """Also return where the subtotals that stay now are."""
    summaries = Summaries(body, figure_columns)
    subtotals = summaries.subtotals()
    if subtotals and summaries.look_like_data(subtotals):
        # "Total" may be a level like any other, as in official statistics, and the only one that is wanted.
        reading.notes.append(
            f"These sum up other rows, and are fitted only if they are chosen alone: {_name_rows(body, subtotals)}."
        )
        return body, np.array(subtotals)
    _note_left_out(body, subtotals, "subtotals", reading)
    if subtotals:
        summaries = Summaries(body := body.without(subtotals), figure_columns)
    found = summaries.at_end()
    labelled = sorted(set(summaries.labelled) - set(found))
    others = np.delete(np.arange(len(body)), found + labelled)
    if len(labelled) == 1 and summaries.sums_up(labelled[0], others):
        found, labelled = sorted(found + labelled), []
    if labelled:
        reading.notes.append(
            f"Kept as data, though labelled like a summary: {_name_rows(body, labelled)}. "
            "If that is wrong, delete such rows or fit a subset without them."
        )
    _note_left_out(body, found, "a summary of the other rows", reading)
    return body.without(found), NO_ROWS


def _fitted_to_rows(
    names: list[str], header_number: int, body: Grid, figure_columns: list[int], reading: FileReading
) -> list[str]:
    """A name, perhaps empty, for each column of delimited text, whose lines can differ in length from the header."""
    assert body.lengths is not None
    width = len(names)
    overflows = np.zeros(len(body), dtype=bool)
    for column in body.columns[width:]:
        overflows |= column.filled()
    if overflows.any() and (body.lengths == width + 1).all() and _are_distinct(body.columns[0]):
        # R's write.table names every column but the first. Between commas, a decimal comma looks much the same.
        is_split_number = reading.delimiter == "," and body.columns[width].matches(r"^\d+$").all()
        if not overflows.all():
            raise DataError(
                f"Every row has one cell more than the header, row {header_number:,}, so either the first column or "
                "the last has no name. Add the missing name to the header.",
                "/file",
                cause="malformed_table",
            )
        if not is_split_number:
            reading.notes.append("The header is one name short, so the first column was taken as row names, as R does.")
            return ["", *names] + [""] * (len(body.columns) - width - 1)
    if overflows.any() and width - 1 in figure_columns and reading.delimiter != " ":
        # Words beyond a last figure that is in its place are a remark: a split cell would have pushed the figure out.
        is_remark = body.columns[width - 1].matches(r"^[^\pL]*$")
        for column in body.columns[width : width + 1]:
            overflows &= ~(is_remark & column.matches(r"\pL\pL"))
    is_short = body.lengths < len(np.trim_zeros(list(map(len, names)), "b"))
    if (is_wrong := overflows | (is_short & (reading.delimiter == " "))).any():
        row = int(np.argmax(is_wrong))
        raise DataError(
            f"Row {body.row_numbers[row]:,} of the file has {count(int(body.lengths[row]), 'cell')} but the header, "
            f"row {header_number:,}, has {width:,}. Quote cells that contain the delimiter "
            f"({quote(reading.delimiter)}), name every column, or say what the delimiter is or where the header is.",
            "/file",
            [Action("Choose the delimiter", "/delimiter"), CHOOSE_HEADER],
            cause="malformed_table",
        )
    if is_short.any():
        short = _name_rows(body, np.flatnonzero(is_short).tolist())
        reading.notes.append(f"Shorter than the header, so the last cells were taken as missing: {short}.")
    return names + [""] * (len(body.columns) - width)


def _are_distinct(column: GridColumn) -> bool:
    return bool(column.filled().all()) and pc.count_distinct(column.texts).as_py() == len(column)


def _named_columns(names: list[str], body: Grid, reading: FileReading) -> tuple[list[str], Grid]:
    """Names the columns that have no name, or leaves them out if they hold no data."""
    found = [(name, column) for name, column in zip(names, body.columns, strict=True) if name or column.filled().any()]
    if not found[0][0] and _numbers_the_rows(found[0][1]) and len(found) > 1:
        reading.notes.append("The unnamed first column numbers the rows and was left out.")
        del found[0]
    kept: list[tuple[str, GridColumn]] = []
    for i, (name, column) in enumerate(found):
        rows = np.flatnonzero(column.filled()) if not name else np.arange(0)
        if not name and i and 2 * len(rows) < len(body) and any(map(is_word, column.written())):
            reading.notes.append(
                f"A column without a name holds only remarks, such as {quote(column.texts[int(rows[0])].as_py())} in "
                f"row {body.row_numbers[rows[0]]:,}, and was left out."
            )
            continue
        given = name or (f"column_{i + 1}" if i else ROW_NAMES)
        if not name:
            reading.notes.append(f"Column {i + 1:,} has no name and was called {given}.")
        # A column that is pasted twice leaves nothing to choose between.
        if not any(given == other and column.texts.equals(twin.texts) for other, twin in kept):
            kept.append((given, column))
    return [name for name, _ in kept], Grid([column for _, column in kept], body.row_numbers)


def _numbers_the_rows(column: GridColumn) -> bool:
    first = column.texts[0].as_py()
    return first in ("0", "1") and column.texts.equals(pa.array(np.arange(len(column)) + int(first)).cast(pa.string()))
