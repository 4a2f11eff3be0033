"""The forms in which a reader hands a column to a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.schemas.base import Note


@dataclass(frozen=True)
class Typed:
    """A column from a format that stores its type, so that nothing about it need be guessed."""

    column: Column
    other: Column | None = None
    """In a file with value labels: a category's codes, or the labels of numbers."""
    notes: Sequence[Note] = ()
    first_days: Callable[[], Numeric] | None = None
    """For numbers that count periods, such as Stata's months: makes them dates."""


class Coded(Sequence[Any]):
    """Cells that repeat, held as each distinct one and where it stands, so that typing them is not a loop over rows."""

    def __init__(self, values: Sequence[Any], codes: Ints) -> None:
        firsts = np.full(len(values), len(codes))
        np.minimum.at(firsts, codes, np.arange(len(codes)))
        order = np.argsort(firsts)
        self.values = [values[i] for i in order[: np.count_nonzero(firsts < len(codes))].tolist()]
        """Those that occur, in the order in which they first do."""
        self.codes = np.argsort(order)[codes]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        codes = self.codes[rows]
        return [self.values[code] for code in codes.tolist()] if isinstance(rows, slice) else self.values[codes]

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.codes.tolist())


@dataclass(frozen=True)
class WrittenNumbers:
    """Numbers that a fast parser has read. Their text is fetched only if it is wanted, as for a category."""

    values: Floats
    """NaN for gaps, and otherwise finite."""
    cells: Callable[[], Sequence[Any]]


# A column's JSON cells, its finite numbers or its typed values; or a function that makes them (or raises) on first use.
Content = Sequence[Any] | Floats | WrittenNumbers | Category | Typed
CellSource = Content | Callable[[], Content]
