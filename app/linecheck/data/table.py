"""A table whose columns are typed on first use, so that unused ones can never cause an error."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.cells import Cells, cell_text, read_date, read_number
from linecheck.data.column import FIRST_DAY, LAST_DAY, MILLISECONDS_A_DAY, Category, Column, Numeric
from linecheck.errors import DataError, ModelError, pointer_to
from linecheck.limits import check_limit
from linecheck.memo import cached_property
from linecheck.prose import count, listing, quote, row_name, shorten, suggestion
from linecheck.schemas.base import ColumnType, Note

LABEL_LENGTH = 200
LEADING_COLUMNS = 2
LETTER = re.compile(r"[^\W\d_]")
# The name given to a file's unnamed first column. It can label rows, but `y ~ .` leaves it out.
ROW_NAMES = "row_names"
AskedType = Literal["category", "number", "date"] | None
# A column's JSON cells, its finite numbers, or a function that makes the cells (or raises) on first use.
CellSource = Sequence[Any] | Floats | Callable[[], Sequence[Any]]


class Table:
    def __init__(
        self, columns: Mapping[str, CellSource], pointer: str = "/data", source_rows: Sequence[int] | Ints | None = None
    ) -> None:
        """For a file, `source_rows` is each row's number in the user's spreadsheet, counted from 1."""
        check_size(columns=len(columns), pointer=pointer)
        self.names = [name for name in columns if name != ROW_NAMES] or list(columns)
        self.pointer = pointer
        self.source_rows: Ints | None = None if source_rows is None else np.asarray(source_rows, np.intp)
        self._notes: dict[str, dict[str, Note]] = {}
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
        """How an error names the row at a 0-based position: "row 7 (Ohio)", or "index 2 (the 3rd row)"."""
        return self.rows_in_words(np.array([row])).removeprefix("the row ").removeprefix("at ")

    def rows_in_words(self, rows: Ints, label: str | None = None) -> str:
        """How a sentence names the rows at 0-based positions. `label` is the caller's column of names, if any."""
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])]  # Frequency weights repeat rows.
        label = self.label if label is None else label
        labels = [] if label is None else [shorten(text) for text in self.texts(label, rows[:3])]
        labels = labels if all(labels) else []
        shown = rows[: len(labels) or 5]
        noun = "row" if len(rows) == 1 else "rows"
        if self.source_rows is not None:
            names = [str(number) for number in self.source_rows[shown]]
            lead, names = noun, [f"{name} ({text})" for name, text in zip(names, labels, strict=False)] or names
        elif labels:
            lead, names = f"the {noun}", [f"{text} (index {row})" for text, row in zip(labels, shown, strict=True)]
        elif len(rows) == 1:
            lead, names = "the row at", [row_name(int(rows[0]))]
        else:
            lead, names = "the rows at 0-based indices", [str(row) for row in shown]
        more = [f"{len(rows) - len(names):,} more"] * (len(rows) > len(names))
        return f"{lead} {listing(names + more, most=6)}"

    @cached_property
    def label(self) -> str | None:
        """The column that plainly names the rows: their row names or, in a file, one of the first few columns."""
        leading = [] if self.source_rows is None else self.names[:LEADING_COLUMNS]
        for name in [ROW_NAMES] * (ROW_NAMES in self) + leading:
            with suppress(DataError):
                if _holds_names(self._raw(name)) and self._cells(name):
                    return name
        return None

    def note(self, name: str, code: str, message: str) -> None:
        """Records what was guessed in reading the column `name`."""
        self._notes.setdefault(name, {})[message] = Note(code=code, message=message)

    def notes_on(self, names: Iterable[str]) -> list[Note]:
        """What was guessed about these columns. Others may have been read only to look for a repair."""
        return [note for name in dict.fromkeys(names) for note in self._notes.get(name, {}).values()]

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
        if as_type == "date":
            return self._dates(name)
        if isinstance(cells, Numeric):
            if as_type != "category":
                return cells
            distinct, codes = np.unique(cells.values, return_inverse=True)
            return Cells(distinct.tolist(), name, self.pointer, self.row_name).category().take(codes)
        if as_type == "category":
            return cells.category()
        column = cells.typed(as_number=as_type == "number")
        if isinstance(column, Numeric) and cells.types <= {float, type(None)}:
            self._sources[name] = column  # Frees the Python floats, which take four times the memory.
        return column

    def _dates(self, name: str) -> Numeric:
        """ISO text, or the milliseconds since 1970 that pandas writes."""
        column, pointer = self.column(name), self.pointer + pointer_to(name)
        way_out = "Write dates as 2024-03-01, or as milliseconds since 1970."
        if isinstance(column, Category):
            raise DataError(
                f"Column {quote(name)} holds {quote(column.levels[0])}, which is no date. {way_out}", pointer
            )
        if column.is_date:
            return column
        days = column.values / MILLISECONDS_A_DAY
        wrong = (days < FIRST_DAY) | (days >= LAST_DAY)
        # Years, spreadsheet serials and seconds, taken as milliseconds, would all fall in the first weeks of 1970.
        if not (np.abs(days) > 100).any():
            wrong = days % 1 > 0
        if wrong.any():
            row = int(np.argmax(wrong))
            cell = quote(cell_text(float(column.values[row])))
            raise DataError(
                f"Column {quote(name)} has {cell} at {self.row_name(row)}, which is no date. {way_out}", pointer
            )
        return Numeric(days, is_date=True)

    def _raw(self, name: str) -> object:
        """Unchecked, so that naming a row in an error cannot raise another."""
        source = self._sources[name]
        if callable(source):
            source = self._sources[name] = source()
        return source.cells if isinstance(source, Cells) else source

    def _cells(self, name: str) -> Cells | Numeric:
        source = self._sources[name]
        if isinstance(source, Cells | Numeric):
            return source
        pointer = self.pointer + pointer_to(name)
        cells = self._raw(name)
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
        checked = Numeric(cells) if isinstance(cells, np.ndarray) else Cells(cells, name, pointer, self.row_name)
        self._sources[name] = checked
        return checked


def _holds_names(cells: object) -> bool:
    """Whether every cell is a different piece of text, and not a number or a date."""
    if not isinstance(cells, list | tuple) or not all(isinstance(cell, str) for cell in cells):
        return False
    sample = [cell.strip() for cell in cells[:100]]
    is_words = all(LETTER.search(text) and read_number(text) is None and read_date(text) is None for text in sample)
    return is_words and len(set(cells)) == len(cells)


def type_of(column: Column) -> ColumnType:
    if isinstance(column, Numeric):
        return "date" if column.is_date else "number"
    return "boolean" if column.is_boolean else "category"


def check_size(rows: int = 0, columns: int = 0, pointer: str = "/data") -> None:
    check_limit("max_rows", rows, "rows", pointer)
    check_limit("max_columns", columns, "columns", pointer)
