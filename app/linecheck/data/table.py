"""A table whose columns are typed on first use, so that unused ones can never cause an error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.cells import Cells, cell_text
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import DataError, ModelError, pointer_to
from linecheck.limits import check_limit
from linecheck.prose import count, quote, row_name, shorten, suggestion
from linecheck.schemas.base import ColumnType

LABEL_LENGTH = 200
# The name given to a file's unnamed first column. It can label rows, but `y ~ .` leaves it out.
ROW_NAMES = "row_names"
AskedType = Literal["category", "number"] | None
# A column's JSON cells, its finite numbers, or a function that makes the cells (or raises) on first use.
CellSource = Sequence[Any] | Floats | Callable[[], Sequence[Any]]


class Table:
    def __init__(self, columns: Mapping[str, CellSource], pointer: str = "/data") -> None:
        check_size(columns=len(columns), pointer=pointer)
        self.names = [name for name in columns if name != ROW_NAMES] or list(columns)
        self.pointer = pointer
        self._sources: dict[str, CellSource | Cells | Numeric] = dict(columns)
        self._typed: dict[tuple[str, AskedType], Column] = {}
        self._first: tuple[str, int] | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._sources

    @property
    def n_rows(self) -> int:
        """The length of the columns read so far."""
        if self._first is None:
            self._cells(self.names[0])
        assert self._first is not None
        return self._first[1]

    def require(self, name: str, pointer: str) -> None:
        if name not in self:
            raise ModelError(f"There is no column {quote(name)}. {suggestion(name, self.names, 'columns')}", pointer)

    def column(self, name: str, as_type: AskedType = None) -> Column:
        if (name, as_type) not in self._typed:
            self._typed[name, as_type] = self._read(name, as_type)
        return self._typed[name, as_type]

    def category(self, name: str) -> Category:
        return self.column(name, "category").as_category()

    def texts(self, name: str, rows: Ints) -> list[str]:
        """A few cells as written, without typing the whole column."""
        cells = self._cells(name)
        chosen = cells.values[rows].tolist() if isinstance(cells, Numeric) else [cells.cells[i] for i in rows.tolist()]
        return [shorten(cell_text(cell), LABEL_LENGTH) for cell in chosen]

    def row_name(self, row: int) -> str:
        """How sentences and errors name a row, given by its 0-based position."""
        return row_name(row)

    def cells(self, name: str) -> Sequence[Any]:
        """As sent, before typing."""
        cells = self._cells(name)
        return cells.values.tolist() if isinstance(cells, Numeric) else cells.cells

    def holds_text(self, name: str) -> bool:
        """Whether the column is anything but numbers or dates throughout."""
        try:
            return not isinstance(self.column(name), Numeric)
        except DataError:
            return True

    def _read(self, name: str, as_type: AskedType) -> Column:
        cells = self._cells(name)
        if isinstance(cells, Numeric):
            if as_type != "category":
                return cells
            distinct, codes = np.unique(cells.values, return_inverse=True)
            return Cells(distinct.tolist(), name, self.pointer).category().take(codes)
        if as_type == "category":
            return cells.category()
        column = cells.typed(as_number=as_type == "number")
        if isinstance(column, Numeric) and cells.types <= {float, type(None)}:
            self._sources[name] = column  # Frees the Python floats, which take four times the memory.
        return column

    def _cells(self, name: str) -> Cells | Numeric:
        source = self._sources[name]
        if isinstance(source, Cells | Numeric):
            return source
        pointer = self.pointer + pointer_to(name)
        cells = source() if callable(source) else source
        if not isinstance(cells, list | tuple | np.ndarray):
            raise DataError(f"Column {quote(name)} must be a list of values, such as [1, 2, 3].", pointer)
        check_size(rows=len(cells), pointer=pointer)
        first, length = self._first = self._first or (name, len(cells))
        if len(cells) != length:
            raise DataError(
                f"Column {quote(name)} has {count(len(cells), 'value')} but {quote(first)} has {length:,}. "
                "Give every column one value for each row, with null where it is missing.",
                pointer,
            )
        if not len(cells):
            raise DataError(f"Column {quote(name)} has no rows.", pointer)
        checked = Numeric(cells) if isinstance(cells, np.ndarray) else Cells(cells, name, pointer)
        self._sources[name] = checked
        return checked


def type_of(column: Column) -> ColumnType:
    if isinstance(column, Numeric):
        return "date" if column.is_date else "number"
    return "boolean" if column.is_boolean else "category"


def check_size(rows: int = 0, columns: int = 0, pointer: str = "/data") -> None:
    check_limit("max_rows", rows, "rows", pointer)
    check_limit("max_columns", columns, "columns", pointer)
