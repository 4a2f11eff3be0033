"""Some of a table's rows and columns, which can be cut smaller in time that depends only on the cut, and pickled."""

from collections.abc import Container, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.data.content import CellSource, Typed
from linecheck.data.table import Table
from linecheck.errors import DataError

# Cells that are not typed are left for each excerpt to type, so that a stray word spoils only the one that holds it.
Held = Typed | Sequence[Any] | DataError


@dataclass(frozen=True)
class Excerpt:
    columns: dict[str, Held]
    positions: Ints
    """Each row's place in the data as sent."""
    source_rows: Ints | None
    is_subtotal: Bools
    pointer: str
    index: tuple[str, ...]
    label: str | None

    @classmethod
    def of(cls, table: Table, used: Container[str], as_written: Container[str], index: Iterable[str]) -> "Excerpt":
        """The whole table. Only the `used` columns are typed at once.

        Numbers keep their spelling in the columns `as_written`, which may be read as names.
        """
        positions = np.arange(table.n_rows)
        return cls(
            {
                name: _held(table, name, name in used, name in as_written)
                for name in dict.fromkeys(table.index + table.names)
            },
            positions,
            table.source_rows,
            np.isin(positions, table.subtotals),
            table.pointer,
            (*table.index, *index),
            table.given_label,
        )

    def take(self, rows: Ints) -> "Excerpt":
        return replace(
            self,
            columns={name: _taken(held, rows) for name, held in self.columns.items()},
            positions=self.positions[rows],
            source_rows=None if self.source_rows is None else self.source_rows[rows],
            is_subtotal=self.is_subtotal[rows],
        )

    def with_columns(self, names: Iterable[str]) -> "Excerpt":
        return replace(self, columns={name: self.columns[name] for name in names})

    def table(self) -> Table:
        columns: dict[str, CellSource] = {
            name: partial(_refuse, held) if isinstance(held, DataError) else held for name, held in self.columns.items()
        }
        subtotals = np.flatnonzero(self.is_subtotal)
        return Table(columns, self.pointer, self.source_rows, self.index, self.label, subtotals, self.positions)


def _held(table: Table, name: str, is_used: bool, keeps_spelling: bool) -> Held:
    try:
        if stored := table.as_stored(name, keeps_spelling):
            # What was guessed is said once, of the whole column.
            first_days = stored.first_days and partial(_given, stored.first_days())
            return Typed(stored.column, stored.other, first_days=first_days)
        # A category stays one in an excerpt whose levels all look like numbers, and has the same spellings in each.
        if is_used and (isinstance(column := table.column(name), Category) or not keeps_spelling):
            return Typed(column)
    except DataError:
        pass
    try:
        return table.cells(name)
    except DataError as error:
        return error


def _taken(held: Held, rows: Ints) -> Held:
    if isinstance(held, DataError):
        return held
    if not isinstance(held, Typed):
        return [held[row] for row in rows.tolist()]
    first_days = held.first_days and partial(_given, held.first_days().take(rows))
    return Typed(_part(held.column, rows), held.other and _part(held.other, rows), first_days=first_days)


def _part(column: Column, rows: Ints) -> Column:
    """`Category.compact` would visit every level of the whole table, for each excerpt."""
    if isinstance(column, Numeric) or column.is_boolean:
        return column.take(rows)
    used, codes = np.unique(column.codes[rows], return_inverse=True)
    levels = tuple(column.levels[code] for code in used.tolist() if code >= 0)
    return Category(codes - int(used[0] < 0), levels)


def _given(column: Numeric) -> Numeric:
    return column


def _refuse(error: DataError) -> Typed:
    raise copy(error)
