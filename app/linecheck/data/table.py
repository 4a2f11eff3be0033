"""A table whose columns are typed on first use, so that unused ones can never cause an error."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from linecheck.arrays import NO_ROWS, Ints
from linecheck.codes import NoteCode
from linecheck.data.cells import Cells, cell_text
from linecheck.data.column import Category, Column, Numeric, as_digits, date_text, whole_numbers_as_names
from linecheck.data.content import CellSource, Coded, Content, Typed, WrittenNumbers
from linecheck.data.number_columns import EXACT_BELOW
from linecheck.data.number_dates import declared_dates, undeclared_date_notes
from linecheck.data.row_names import MOST_LABELLED, holds_names, name_rows
from linecheck.data.spellings import tidied
from linecheck.errors import DataError, ModelError, pointer_to
from linecheck.limits import check_limit
from linecheck.memo import cached_property
from linecheck.prose import count, quote, shorten, suggestion
from linecheck.schemas.base import ColumnType, Note

LABEL_LENGTH = 200
LEADING_COLUMNS = 2
# Even pairs of rows, some with their name misspelt, have fewer different texts than this for each row.
FREE_TEXT_SHARE = 0.8
# The name given to row names that have none: a file's unnamed first column, or a pandas index.
ROW_NAMES = "row_names"
JSONLITE_ROW_NAMES = "_row"
AskedType = Literal["category", "number", "date"] | None


class Table:
    def __init__(
        self,
        columns: Mapping[str, CellSource],
        pointer: str = "/data",
        source_rows: Sequence[int] | Ints | None = None,
        index: Sequence[str] = (),
        label: str | None = None,
        subtotals: Ints = NO_ROWS,
        positions: Ints | None = None,
    ) -> None:
        """For a file, `source_rows` is each row's number in the user's spreadsheet, counted from 1.

        The columns in `index` identify rows. They can be used by name but are not among `names`, so `y ~ .` and the
        search for a missing variable leave them out. `label` is the one by which the caller knows the rows, whatever
        it holds, as with a frame's index. `subtotals` are rows that sum up others, yet could be wanted by themselves.
        In an excerpt, sentences name rows by their `positions` in the data as sent.
        """
        self.given_label, self.subtotals, self._positions = label, subtotals, positions
        self.index = [name for name in dict.fromkeys([*index, ROW_NAMES, JSONLITE_ROW_NAMES]) if name in columns]
        self.names = [name for name in columns if name not in self.index] or list(columns)
        check_size(columns=len(self.names), pointer=pointer)
        self.pointer = pointer
        self.source_rows: Ints | None = None if source_rows is None else np.asarray(source_rows, np.intp)
        self._notes: dict[str, dict[str, Note]] = {}
        self._unread: dict[str, CellSource] = dict(columns)
        self._read: dict[str, Cells | Typed] = {}
        self._typed: dict[tuple[str, AskedType], Column] = {}
        self._first: tuple[str, int] | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._unread or name in self._read

    @property
    def n_rows(self) -> int:
        """For JSON, the length of the columns read so far."""
        if self.source_rows is not None:
            return len(self.source_rows)
        if self._first is None:
            self._cells(self.names[0])
        assert self._first is not None
        return self._first[1]

    def find(self, name: str) -> str | None:
        """The column called `name` or, failing that, the only one that differs from it just in case or spaces."""
        if name in self:
            return name
        alike = self._by_loose_name.get(_loose(name), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_loose_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.index + self.names):
            names.setdefault(_loose(name), []).append(name)
        return names

    def require(self, name: str, pointer: str) -> None:
        if name not in self:
            raise ModelError(
                f"There is no column {quote(name)}. {suggestion(name, self.names, 'columns')}",
                pointer,
                cause="unknown_column",
            )

    def column(self, name: str, as_type: AskedType = None) -> Column:
        if (name, as_type) not in self._typed:
            self._typed[name, as_type] = self._as_type(name, as_type)
        return self._typed[name, as_type]

    def category(self, name: str) -> Category:
        return self.column(name, "category").as_category()

    def as_written(self, name: str) -> Category:
        """The column as a category in which no spellings have been merged."""
        cells = self._cells(name)
        return cells.as_written() if isinstance(cells, Cells) else self.category(name)

    def texts(self, name: str, rows: Ints) -> list[str]:
        """A few cells as written, without typing the whole column."""
        cells = self._cells(name)
        column = cells.column if isinstance(cells, Typed) else None
        if isinstance(column, Numeric) and not column.is_date and (digits := as_digits(column.values[rows])):
            return digits
        chosen = (
            cells_of(cells.column.take(rows)) if isinstance(cells, Typed) else [cells.cells[i] for i in rows.tolist()]
        )
        return [shorten(cell_text(cell), LABEL_LENGTH) for cell in chosen]

    def labels(self, rows: Ints, label: str | None = None) -> list[str] | None:
        """The names that sentences give these rows, if they have any. `label` is as in `rows_in_words`."""
        label = self.label if label is None else label
        return None if label is None else self.texts(label, rows)

    def row_name(self, row: int) -> str:
        """How an error names the row at a 0-based position: "row 7 (Ohio)", or "index 2 (the 3rd row)"."""
        words = self.rows_in_words(np.array([row]))
        return words if words.startswith("the row labelled") else words.removeprefix("the row ").removeprefix("at ")

    def rows_in_words(self, rows: Ints, label: str | None = None) -> str:
        """How a sentence names the rows at 0-based positions. `label` is the caller's column of names, if any."""
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])]  # Frequency weights repeat rows.
        label = self.label if label is None else label
        labels = [] if label is None else [shorten(text) for text in self.texts(label, rows[:MOST_LABELLED])]
        if self._positions is not None and self.source_rows is None:
            rows = self._positions[rows]
        return name_rows(rows, labels if all(labels) else [], self.source_rows, is_index=label == self.given_label)

    @cached_property
    def label(self) -> str | None:
        """The column that plainly names the rows: their row names or, in a file, one of the first few columns."""
        with suppress(DataError):
            if self.given_label is not None and self._cells(self.given_label):
                return self.given_label
        leading = [] if self.source_rows is None else self.names[:LEADING_COLUMNS]
        for name in self.index + leading:
            with suppress(DataError):
                if holds_names(self._content(name)) and self._cells(name):
                    return name
        return None

    def note(self, name: str, code: NoteCode, message: str) -> None:
        """Records what was guessed in reading the column `name`."""
        self._notes.setdefault(name, {})[message] = Note(code=code, message=message)

    def notes_on(self, names: Iterable[str]) -> list[Note]:
        """What was guessed about these columns. Others may have been read only to look for a repair."""
        notes: list[Note] = []
        for name in dict.fromkeys(names):
            notes += self._notes.get(name, {}).values()
            notes += self._read[name].notes if name in self._read else ()
            as_read = self._typed.get((name, None)) or self._typed.get((name, "number"))
            if as_read is not None and (name, "date") not in self._typed:
                notes += undeclared_date_notes(as_read, name)
        return notes

    def cells(self, name: str) -> Sequence[Any]:
        """As sent, before typing."""
        cells = self._cells(name)
        return cells_of(cells.column) if isinstance(cells, Typed) else cells.cells

    def as_stored(self, name: str, keeps_spelling: bool) -> Typed | None:
        """The column, if nothing about its type is left to be guessed."""
        if isinstance(self._content(name), WrittenNumbers) and not keeps_spelling:
            return Typed(self.column(name))
        cells = self._cells(name)
        return cells if isinstance(cells, Typed) else None

    def holds_text(self, name: str) -> bool:
        """Whether the column holds anything that reading it as numbers or dates would lose."""
        try:
            column, cells = self.column(name), self._cells(name)
            if not isinstance(column, Numeric) or (np.abs(column.values) >= EXACT_BELOW).any():
                return True
            return isinstance(cells, Cells) and cells.holds_labels()
        except DataError:
            return True

    def is_free_text(self, name: str, rows: Ints) -> bool:
        """Whether nearly all these rows have a text of their own, such as a title. Typing so many texts is slow."""
        cells = None if isinstance(self._content(name), WrittenNumbers) else self._cells(name)
        return isinstance(cells, Cells) and cells.count_texts(rows) > FREE_TEXT_SHARE * len(rows)

    def _as_type(self, name: str, as_type: AskedType) -> Column:
        if as_type == "date":
            return self._dates(name)
        if as_type != "category" and isinstance(content := self._content(name), WrittenNumbers):
            return Numeric(content.values)
        cells = self._cells(name)
        if isinstance(cells, Typed):
            return self._retyped(name, cells, as_type)
        if as_type == "category":
            return cells.category()
        column = cells.typed(as_number=as_type == "number")
        if isinstance(column, Numeric) and cells.types <= {float, type(None)}:
            self._read[name] = Typed(column)  # Frees the Python floats, which take four times the memory.
        return column

    def _retyped(self, name: str, typed: Typed, as_type: AskedType) -> Column:
        column = typed.column
        if isinstance(column, Category) and as_type == "number":
            return typed.other or self._checked(name, column.texts()).typed(as_number=True)
        if isinstance(column, Numeric) and as_type == "category":
            if typed.other is not None:
                return typed.other
            # Through the cells' text, so that the levels are those of the same numbers sent as JSON.
            if not column.is_date and (category := whole_numbers_as_names(column.values)) is not None:
                return category
            firsts, codes = np.unique(column.values, return_index=True, return_inverse=True)[1:]
            return self._checked(name, cells_of(column.take(firsts))).category().take(codes)
        return column

    def _dates(self, name: str) -> Numeric:
        column = self.column(name)
        if isinstance(content := self._content(name), Typed) and content.first_days is not None:
            return content.first_days()
        if isinstance(column, Category) and not column.is_boolean:
            column = self._checked(name, column.texts()).typed()  # Dates can be stored as a category.
        return declared_dates(column, name, self.pointer + pointer_to(name), self.row_name)

    def _content(self, name: str) -> Content:
        """Unchecked, so that naming a row in one error cannot raise another."""
        if name in self._read:
            read = self._read[name]
            return read.cells if isinstance(read, Cells) else read
        source = self._unread[name]
        content = self._unread[name] = source() if callable(source) else source
        return content

    def _cells(self, name: str) -> Cells | Typed:
        if name in self._read:
            return self._read[name]
        content, pointer = self._content(name), self.pointer + pointer_to(name)
        if isinstance(content, np.ndarray):
            content = Typed(Numeric(content))
        elif isinstance(content, Category):
            content = Typed(content)
        elif isinstance(content, WrittenNumbers):
            content = content.cells()
        if not isinstance(content, list | tuple | Coded | Typed):
            raise DataError(
                f"Column {quote(name)} must be a list of values, such as [1, 2, 3].", pointer, cause="malformed_table"
            )
        size = content.column.size if isinstance(content, Typed) else len(content)
        check_size(rows=size, pointer=pointer)
        first, length = self._first = self._first or (name, size)
        if size != length:
            raise DataError(
                f"Column {quote(name)} has {count(size, 'value')} but {quote(first)} has {length:,}. "
                "Give every column one value for each row, with null where it is missing.",
                pointer,
                cause="malformed_table",
            )
        if not size:
            raise DataError(f"Column {quote(name)} has no rows.", pointer, cause="malformed_table")
        self._read[name] = content if isinstance(content, Typed) else self._checked(name, content)
        del self._unread[name]
        return self._read[name]

    def _checked(self, name: str, cells: Sequence[Any]) -> Cells:
        return Cells(cells, name, self.pointer + pointer_to(name), self.row_name)


def cells_of(column: Column) -> list[Any]:
    """The JSON cells that would be read as this column."""
    if isinstance(column, Numeric) and column.zones is not None:
        times = zip(column.values.tolist(), column.zones.tolist(), strict=True)
        return [date_text(days, zone) if days == days else "" for days, zone in times]
    if isinstance(column, Category) or column.is_date:
        return column.as_category().texts()
    return column.values.tolist()


def _loose(name: str) -> str:
    return tidied(name).casefold()


def type_of(column: Column) -> ColumnType:
    if isinstance(column, Numeric):
        return "date" if column.is_date else "number"
    return "boolean" if column.is_boolean else "category"


def check_size(rows: int = 0, columns: int = 0, pointer: str = "/data") -> None:
    check_limit("max_rows", rows, "rows", pointer)
    check_limit("max_columns", columns, "columns", pointer)
