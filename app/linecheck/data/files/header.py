"""Finds the header among a sheet's first rows.

The data starts where the figures do. The header is the fullest row above that, what lies above the header is a title,
and what lies between the two gives labels or units.
"""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median_low

from linecheck.data.cells import is_gap
from linecheck.data.files.dates import is_date
from linecheck.data.files.grid import Grid, Row
from linecheck.data.files.kinds import filled, is_figure, is_rule, is_word, tally
from linecheck.errors import DataError
from linecheck.prose import quote
from linecheck.schemas.ways_out import CHOOSE_HEADER

SAMPLE_ROWS = 300
# The columns' kinds are told from this many rows, and the data starts at this many rows of figures together.
TYPICAL_ROWS, RUN_ROWS = 40, 3
MOST_LABEL_ROWS = 5
YEAR = re.compile(r"(?:1[6-9]|2[01])\d\d")
# The count is bounded because "mm" is one unit or two, and a long run of them would be tried every way.
UNIT = re.compile(
    r"\(.+\)|\[.+\]|deg ?[CF]|(?:(?:[kcmµ][mgLlsAVWJ]|[gms%$€£]|°[CF]|mph|min|k?Pa|Hz|ppm|years|days)[²³]?/?){1,6}"
)


@dataclass(frozen=True)
class Header:
    row: int
    first_data_row: int
    figure_columns: list[int]
    """The columns that hold numbers or dates."""


def find_header(grid: Grid, is_first_row: bool) -> Header:
    rows = grid.rows(0, SAMPLE_ROWS)
    typical = _typical_rows(rows)
    figure_columns = _figure_columns(typical)
    row = 0 if is_first_row else _header_row(grid, rows, typical, figure_columns)
    first_data_row = row + 1
    while first_data_row < min(len(rows) - 1, row + 1 + MOST_LABEL_ROWS) and _is_label_row(
        rows[first_data_row], rows[first_data_row + 1 :], figure_columns
    ):
        first_data_row += 1
    first_data_row = max(first_data_row, _end_of_details(rows, row + 1, figure_columns))
    return Header(row, first_data_row, figure_columns)


def _end_of_details(rows: list[Row], start: int, figure_columns: list[int]) -> int:
    """Above a first column of dates or numbers, words name details such as Unit or Count, some of which are figures."""
    if 0 not in figure_columns:
        return start
    end = next((i for i in range(start, len(rows)) if not is_word(rows[i][0])), start)
    has_labels = any(_is_label_row(row, rows[end:], figure_columns[1:]) for row in rows[start:end])
    return end if has_labels else start


def holds_figures(grid: Grid) -> bool:
    return bool(_figure_columns(_typical_rows(grid.rows(0, SAMPLE_ROWS)), least=2))


def _figure_columns(rows: list[Row], least: int = 1) -> list[int]:
    columns = enumerate(zip(*rows, strict=True))
    return [j for j, cells in columns if sum(map(is_figure, cells)) >= max(sum(map(is_word, cells)) + 1, least)]


def _typical_rows(rows: list[Row]) -> list[Row]:
    """Rows that are surely data: the later of those with figures, leaving aside lone cells such as notes."""
    several = [row for row in rows if len(filled(row)) > 1] or rows
    figured = [row for row in several if any(map(is_figure, row))]
    chosen = figured if 4 * len(figured) >= len(several) else several
    return chosen[len(chosen) // 2 :][:TYPICAL_ROWS]


def _header_row(grid: Grid, rows: list[Row], typical: list[Row], figure_columns: list[int]) -> int:
    width = median_low(len(filled(row)) for row in typical)
    if not figure_columns:
        # Among words nothing marks where the data starts, so the header is the first row that is full enough.
        return next((i for i, row in enumerate(rows[:-1]) if len(filled(row)) >= max(width - 1, min(width, 2))), 0)
    start = _start_of_figures(rows, figure_columns, width)
    used = [j for j, cells in enumerate(zip(*typical, strict=True)) if any(cells)]
    candidates = [i for i in range(start) if _could_name(rows[i], figure_columns)]
    # Years that name columns look like data, and may be the row at which the figures seem to start.
    candidates += [i for i in range(min(start + 1, len(rows) - 1)) if _names_by_figures(rows[i], typical)]
    # An empty row, a lone cell or a detail such as "Rows, 24" closes the titles above it.
    is_detail = (len(filled(row)) < max(width, 3) and all(tally(row, figure_columns)) for row in rows)
    breaks = list(accumulate(len(filled(row)) < 2 or detail for row, detail in zip(rows, is_detail, strict=True)))

    def merit(i: int) -> tuple[int, ...]:
        row, cells = rows[i], filled(rows[i])
        return (
            # The first column often has no name, so only the others count.
            len({row[j] for j in used[1:] or used} - {""}),
            i == start or tally(row, figure_columns)[1] > 0,
            i == start or not any(map(is_figure, row)),
            not (cells[0].startswith("#") or cells[0].endswith(":")),
            2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) < len(cells),
            int(grid.row_numbers[i]) - i + breaks[i],
            # Names come before their labels.
            -i,
        )

    best = max(candidates, key=merit, default=None)
    if best is None or 2 * merit(best)[0] < width - 1:
        raise _no_header(grid, next((i for i, row in enumerate(rows) if tally(row, figure_columns)[0]), 0))
    return best


def _start_of_figures(rows: list[Row], figure_columns: list[int], width: int) -> int:
    """The first full row of figures that has no words in the rows just below, as a detail in a title would."""
    for i, row in enumerate(rows):
        figures, words = tally(row, figure_columns)
        if figures > words and len(filled(row)) >= width:
            below = [tally(row, figure_columns) for row in rows[i + 1 : i + RUN_ROWS] if len(filled(row)) >= width]
            if all(figures >= words for figures, words in below):
                return i
    return len(rows) - 1


def _could_name(row: Row, figure_columns: list[int]) -> bool:
    figures, words = tally(row, figure_columns)
    # Na and None are gaps below the header, but can be names in it.
    return (words > 0 and words >= figures) or all(row[j].isalpha() for j in figure_columns)


def _names_by_figures(row: Row, typical: list[Row]) -> bool:
    """Whether the figures in a row are names: periods above other numbers, or a count such as 1, 2, 3 beside a name."""
    places = [j for j, cell in enumerate(row) if is_figure(cell)]
    figures = [row[j] for j in places]
    if not figures or len(set(figures)) < len(figures):
        return False
    below = [other[j] for other in typical for j in places if not is_gap(other[j])]
    if all(map(_is_period, figures)):
        return 2 * sum(map(_is_period, below)) < len(below)
    if not all(figure.isdecimal() for figure in figures) or not any(map(is_word, row)):
        return False
    is_rising = len(figures) > 1 and all(int(a) < int(b) for a, b in pairwise(figures))
    names_figures = any(is_word(cell) and is_figure(typical[0][j]) for j, cell in enumerate(row))
    is_count = len(figures) > 2 and int(figures[-1]) - int(figures[0]) == len(figures) - 1
    return is_rising and (names_figures or is_count or 2 * sum(map(str.isdecimal, below)) < len(below))


def _is_period(cell: str) -> bool:
    return YEAR.fullmatch(cell) is not None or is_date(cell)


def _is_label_row(row: Row, below: list[Row], figure_columns: list[int]) -> bool:
    """Whether the row has words where figures belong, and none of the values that the data below has."""
    if is_rule(row) or all(UNIT.fullmatch(cell) or cell == "-" for cell in filled(row)):
        return not any(map(is_figure, row)) and any(not is_gap(cell) for cell in row)
    figures, words = tally(row, figure_columns)
    data = [other for other in below if tally(other, figure_columns)[0]][:TYPICAL_ROWS] if words > figures else []
    recurs = any(cell == other[j] for j, cell in enumerate(row) if is_word(cell) for other in data)
    # A unit such as 1000 is rare, and a row of data with a stray word or two must not pass for labels.
    return words > 3 * figures and not recurs


def _no_header(grid: Grid, row: int) -> DataError:
    return DataError(
        f"The file seems to have no header: row {grid.row_numbers[row]:,}, "
        f"{quote(', '.join(filled(grid.row(row))))}, reads as data, and no row above it names the columns. Add a row "
        "of column names, or if those are the names, say how many rows lie above them.",
        "/skip_rows",
        [CHOOSE_HEADER],
        cause="malformed_table",
    )
