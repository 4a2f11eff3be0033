"""A sheet's cells before any of them is known to be a name, a note or data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.cells import MISSING_WORDS, is_gap
from linecheck.data.content import Coded
from linecheck.memo import cached_property

Row = list[str]
SAMPLE_ROWS = 300


@dataclass(frozen=True)
class GridColumn:
    """One column of a sheet. Its text stays in Arrow, where a cell costs a few bytes and no Python object."""

    texts: Any
    """An Arrow array of every cell without its outer spaces. An empty cell is empty text."""
    numbers: Floats | None = None
    """The cells that a workbook stores as numbers, and NaN for the others."""
    parsed: dict[str, Floats | None] = field(default_factory=dict, compare=False)
    """The texts as numbers under each decimal mark tried, since the search for summaries reads them first."""

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "GridColumn":
        """The given rows, which must ascend. An unbroken run of them is not copied."""
        is_run = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
        texts = self.texts.slice(int(rows[0]), len(rows)) if is_run else self.texts.take(rows)
        return GridColumn(texts, None if self.numbers is None else self.numbers[rows])

    def blanked(self, texts: list[str]) -> "GridColumn":
        """With empty cells in place of those that are written so."""
        is_gap = pc.is_in(self.texts, pa.array([text.strip() for text in texts], self.texts.type))
        numbers = None if self.numbers is None else np.where(as_mask(is_gap), np.nan, self.numbers)
        return GridColumn(pc.if_else(is_gap, "", self.texts), numbers)

    def filled(self) -> Bools:
        return as_mask(pc.not_equal(self.texts, ""))

    def gaps(self) -> Bools:
        return as_mask(pc.is_in(pc.ascii_lower(self.texts), pa.array(sorted(MISSING_WORDS))))

    def equals(self, text: str) -> Bools:
        return as_mask(pc.equal(self.texts, text))

    def matches(self, pattern: str) -> Bools:
        return as_mask(pc.match_substring_regex(self.texts, pattern, ignore_case=True))

    @cached_property
    def sample(self) -> list[str]:
        """What is `written` in the first rows, which is enough to tell how the column is spelt."""
        return self.written(SAMPLE_ROWS)

    def written(self, first: int | None = None) -> list[str]:
        """The distinct texts that are neither gaps nor stored numbers, in all rows or only the first."""
        texts = self.texts if self.numbers is None else self.texts.filter(np.isnan(self.numbers))
        return [text for text in pc.unique(texts[:first]).to_pylist() if not is_gap(text)]

    def cells(self, respelt: dict[str, str] | None = None) -> Sequence[Any]:
        """The cells as JSON would hold them. Equal texts share one object."""
        encoded, respelt = self.texts.dictionary_encode(), respelt or {}
        distinct, codes = (
            [respelt.get(text, text) for text in encoded.dictionary.to_pylist()],
            encoded.indices.to_numpy(),
        )
        if self.numbers is None:
            return Coded(distinct, codes)
        cells, stored = np.array(distinct, dtype=object)[codes], ~np.isnan(self.numbers)
        cells[stored] = self.numbers[stored]
        return cells.tolist()


@dataclass(frozen=True)
class Grid:
    """The rows of a sheet that hold anything."""

    columns: list[GridColumn]
    row_numbers: Ints
    """Each row's number as a spreadsheet shows it."""
    lengths: Ints | None = None
    """How many cells each line of delimited text was written with."""
    hidden_lines: int = 0
    """The lines at the top of the file that a spreadsheet obeys and does not show."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Ints) -> "Grid":
        lengths = None if self.lengths is None else self.lengths[rows]
        return Grid([column.take(rows) for column in self.columns], self.row_numbers[rows], lengths, self.hidden_lines)

    def without(self, rows: list[int]) -> "Grid":
        return self.take(np.delete(np.arange(len(self)), rows)) if rows else self

    def rows(self, start: int, stop: int | None = None) -> list[Row]:
        return [list(row) for row in zip(*(c.texts[start:stop].to_pylist() for c in self.columns), strict=True)]

    def row(self, row: int) -> Row:
        return self.rows(row, row + 1)[0]

    def is_set_off(self, row: int) -> bool:
        """Whether empty rows lie above this one, and more of them than between most rows."""
        steps = np.diff(self.row_numbers[max(row - 20, 0) : row + 1])
        return len(steps) > 0 and bool(steps[-1] > (np.median(steps[:-1]) if len(steps) > 1 else 1))


def as_mask(booleans: Any) -> Bools:
    return booleans.to_numpy(zero_copy_only=False)
