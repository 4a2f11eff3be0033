"""A list of JSON cells → a typed column. Text is judged once per distinct value, never per row."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import BOOLEAN_LEVELS, EPOCH, Category, Column, Numeric, alphabetical
from linecheck.data.periods import period_start
from linecheck.errors import DataError
from linecheck.prose import quote

# What only a program writes, and so is missing in any column.
PROGRAM_GAPS = frozenset(
    {"", "..", "<na>", "\\n", "#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!"}
    | {"#error!", "#nv", "#wert!", "#zahl!", "#bezug!", "#n/d", "#n/b", "#valeur!", "#¡div/0!", "#¡valor!"}
)
# Every gap mark, in lower case. Among words most can be an answer (NA is North America), so there they are levels.
MISSING_WORDS = PROGRAM_GAPS.union(
    ("na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "none", "nil", "missing", "nd", "n.d.", "n.d", "n/d", "k.a."),
    (".", "...", "....", "…", ":", "-", "--", "---", "–", "—", "?", "(na)", "(x)", "(d)", "[x]", "[c]", "[z]"),
    ("*" * length for length in range(1, 9)),
)
NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
NUMBER_CHARACTERS = re.compile(r"[0-9.eE+-]*")
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d.*)?)?", re.ASCII)
NUMBER_TYPES = frozenset({int, float, type(None)})
CELL_TYPES = NUMBER_TYPES | {str, bool}


def cell_text(cell: Any) -> str:
    """The text by which cells are matched, so that 1, 1.0 and "1" are one level."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return BOOLEAN_LEVELS[cell]
    if cell is None or cell != cell:
        return ""
    return str(cell).removesuffix(".0")


def is_gap(text: str) -> bool:
    """Whether `text` stands for a missing value among numbers or dates."""
    return text.strip().lower() in MISSING_WORDS


def read_number(text: str) -> float | None:
    return float(text) if NUMBER.fullmatch(text) else None


def read_date(text: str) -> float | None:
    """Days since 1970 for an ISO date, month or timestamp, or for the first day of a period such as 2019-Q1."""
    if not ISO_DATE.fullmatch(text):
        start = period_start(text)
        return None if start is None else float((start - EPOCH.date()).days)
    try:
        moment = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return (moment - EPOCH).total_seconds() / 86_400


def read_boolean(text: str) -> float | None:
    return {"false": 0.0, "true": 1.0}.get(text.lower())


class Cells:
    """One column's cells, with where they came from for error messages."""

    def __init__(self, cells: Sequence[Any], name: str, pointer: str, row_name: Callable[[int], str]) -> None:
        self.cells, self.name, self.pointer, self.row_name = cells, name, pointer, row_name
        self.types = set(map(type, cells))
        if not self.types <= CELL_TYPES:
            row = next(i for i, cell in enumerate(cells) if type(cell) not in CELL_TYPES)
            raise self._error(row, "a list or an object", "A cell must be a number, text, true, false or null.")

    def typed(self, as_number: bool = False) -> Column:
        if self.types <= NUMBER_TYPES:
            try:
                return self._finite(np.array(self.cells, dtype=float))
            except OverflowError:
                pass  # An integer beyond a float's range: the text path names its row.
        if self.types == {str} and NUMBER_CHARACTERS.fullmatch("".join(self.cells)):
            with suppress(ValueError):
                return self._finite(np.array([cell or "nan" for cell in self.cells], dtype=float))
        codes, texts = self._distinct()
        blank = np.array([text.lower() in MISSING_WORDS for text in texts])
        booleans, unread = _read_all(read_boolean, texts, blank)
        if not unread.any() and not blank.all():
            if as_number:
                return Numeric(booleans[codes])
            return Category(np.nan_to_num(booleans, nan=-1).astype(np.intp)[codes], BOOLEAN_LEVELS, is_boolean=True)
        sizes = np.bincount(codes) * ~blank
        for read, noun in ((read_number, "numbers"), (read_date, "ISO dates")):
            values, unread = _read_all(read, texts, blank)
            if not unread.any() and (sizes.any() or as_number or texts == [""]):
                return self._finite(values[codes], is_date=read is read_date)
            if unread.any() and (as_number or 2 * sizes[unread].sum() < sizes.sum()):
                raise self._stray(int(np.argmax(unread[codes])), noun)
        return _category(codes, texts)

    def category(self) -> Category:
        """Every distinct cell as a level, however it looks: identifiers keep their zeros and all their digits."""
        return _category(*self._distinct())

    def _distinct(self) -> tuple[Ints, list[str]]:
        # True equals 1 as a key and NaN equals nothing, so those columns go through their text.
        cells = list(map(cell_text, self.cells)) if self.types & {bool, float} else self.cells
        texts: dict[str, int] = {}
        code_of = {cell: texts.setdefault(cell_text(cell), len(texts)) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells)), list(texts)

    def _finite(self, values: Floats, is_date: bool = False) -> Numeric:
        if (infinite := np.isinf(values)).any():
            raise self._error(int(np.argmax(infinite)), "an infinite value", "Correct it, or send null.")
        return Numeric(values, is_date)

    def _stray(self, row: int, noun: str) -> DataError:
        return self._error(
            row,
            f"{quote(self.cells[row])} among its {noun}",
            "Correct the cell or leave it empty; if the column is a category, say so in model.column_types.",
        )

    def _error(self, row: int, what: str, way_out: str) -> DataError:
        return DataError(f"Column {quote(self.name)} has {what} at {self.row_name(row)}. {way_out}", self.pointer)


def _read_all(read: Callable[[str], float | None], texts: list[str], blank: Bools) -> tuple[Floats, Bools]:
    values = np.array(list(map(read, texts)), dtype=float)
    return values, np.isnan(values) & ~blank


def _category(codes: Ints, texts: list[str]) -> Category:
    numbers = {text: value for text in texts if (value := read_number(text)) is not None}
    if numbers and all(text in numbers or text.lower() in MISSING_WORDS for text in texts):
        levels = sorted(numbers, key=lambda text: (numbers[text], text))
    else:
        levels = sorted(filter(None, texts), key=alphabetical)
    return Category(codes, texts).recoded(levels)
