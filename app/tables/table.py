"""A table whose columns are typed on first use, so that unused ones can never cause an error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from app.errors import DataError, LimitError, ModelError, pointer_to
from app.prose import count, quote, suggestion
from app.schemas.base import ColumnType
from app.settings import get_settings
from app.tables.cells import Cells
from app.tables.column import Category, Column, Numeric

AskedType = Literal["category", "number"] | None
# A column's JSON cells, or a function that makes them (or raises a DataError) when the column is first used.
CellSource = Sequence[Any] | Callable[[], Sequence[Any]]


class Table:
    def __init__(self, columns: Mapping[str, CellSource], pointer: str = "/data") -> None:
        check_size(columns=len(columns), pointer=pointer)
        self.names = list(columns)
        self.pointer = pointer
        self._sources: dict[str, CellSource | Numeric] = dict(columns)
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

    def _read(self, name: str, as_type: AskedType) -> Column:
        cells = self._cells(name)
        if isinstance(cells, Numeric):
            return cells.as_category() if as_type == "category" else cells
        if as_type == "category":
            return cells.category()
        column = cells.typed(as_number=as_type == "number")
        if isinstance(column, Numeric) and cells.types <= {float, type(None)}:
            self._sources[name] = column  # Frees the Python floats, which take four times the memory.
        return column

    def _cells(self, name: str) -> Cells | Numeric:
        source = self._sources[name]
        if isinstance(source, Numeric):
            return source
        pointer = self.pointer + pointer_to(name)
        cells = source() if callable(source) else source
        if not isinstance(cells, list | tuple):
            raise DataError(f"Column {quote(name)} must be a list of values, such as [1, 2, 3].", pointer)
        check_size(rows=len(cells), pointer=pointer)
        first, length = self._first = self._first or (name, len(cells))
        if len(cells) != length:
            raise DataError(
                f"Column {quote(name)} has {count(len(cells), 'value')} but {quote(first)} has {length:,}. "
                "Give every column one value for each row, with null where it is missing.",
                pointer,
            )
        if not cells:
            raise DataError(f"Column {quote(name)} has no rows.", pointer)
        return Cells(cells, name, pointer)


def type_of(column: Column) -> ColumnType:
    if isinstance(column, Numeric):
        return "date" if column.is_date else "number"
    return "boolean" if column.is_boolean else "category"


def check_size(rows: int = 0, columns: int = 0, pointer: str = "/data") -> None:
    settings = get_settings()
    for found, limit, noun in ((rows, settings.max_rows, "rows"), (columns, settings.max_columns, "columns")):
        if found > limit:
            raise LimitError(
                f"The data have {found:,} {noun}; the limit is {limit:,} (LINECHECK_MAX_{noun.upper()}). Send fewer.",
                pointer,
            )
