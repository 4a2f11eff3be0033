"""What a cell looks like, which is all that finding a table goes by."""

import re
from collections.abc import Sequence

from linecheck.data.cells import is_gap
from linecheck.data.files.dates import is_date
from linecheck.data.files.grid import Row

FIGURE = re.compile(r"[^\w#]{0,3}\d[\d\W]*(?:[eE][+-]?\d+)?")
# A ruled line, a Markdown fence, or a mark for the end of the file.
RULE = re.compile(r"[-_=*~+:#─━ ]{3,}|```\w*|\W(?:end|eof)\W|\x1a", re.IGNORECASE)


def is_figure(cell: str) -> bool:
    """Whether the cell is a number or a date, however it is spelt."""
    return len(cell) < 60 and (FIGURE.fullmatch(cell) is not None or is_date(cell))


def is_word(cell: str) -> bool:
    return not (is_gap(cell) or is_figure(cell))


def is_rule(row: Row) -> bool:
    cells = filled(row)
    # A row of gap marks such as *** is data that is missing, unless it is a single mark.
    return all(map(RULE.fullmatch, cells)) and not (len(cells) > 1 and all(map(is_gap, cells)))


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def tally(row: Row, columns: Sequence[int]) -> tuple[int, int]:
    """How many figures and how many words the row has in those columns."""
    figures = [is_figure(row[j]) for j in columns if not is_gap(row[j])]
    return sum(figures), len(figures) - sum(figures)
