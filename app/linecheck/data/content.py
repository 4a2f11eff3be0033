"""The forms in which a reader hands a column to a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from linecheck.arrays import Floats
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


@dataclass(frozen=True)
class WrittenNumbers:
    """Numbers that a fast parser has read. Their text is fetched only if it is wanted, as for a category."""

    values: Floats
    """NaN for gaps, and otherwise finite."""
    cells: Callable[[], Sequence[Any]]


# A column's JSON cells, its finite numbers or its typed values; or a function that makes them (or raises) on first use.
Content = Sequence[Any] | Floats | WrittenNumbers | Category | Typed
CellSource = Content | Callable[[], Content]
