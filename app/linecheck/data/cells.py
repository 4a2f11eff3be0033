"""A list of JSON cells → a typed column. Text is judged once per distinct value, never per row."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import compress
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.codes import NoteCode
from linecheck.data.collation import alphabetical
from linecheck.data.column import BOOLEAN_LEVELS, EPOCH, Category, Column, Numeric, whole_numbers_as_names
from linecheck.data.content import Coded
from linecheck.data.periods import period_start
from linecheck.data.spellings import spellings_of_one_word
from linecheck.errors import DataError
from linecheck.memo import cached_property
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Action, Note
from linecheck.schemas.ways_out import read_as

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
# Marks that mean nothing else, so that reading them as gaps is no guess.
PLAIN_GAPS = frozenset({"", "na", "n/a", "nan", "nat", "null", "<na>"})
# In a category these answer "how many?" or "which?", even beside numbers.
ANSWERS = frozenset({"none", "nil"})
# With this many different numbers for each different word, a column is numbers however often the words appear.
NUMBERS_A_WORD = 10
NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
NUMBER_CHARACTERS = re.compile(r"[0-9.eE+-]*")
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d.*)?)?", re.ASCII)
ZONE = re.compile(r"[Z+-]")
# Such as 1,5 or $12 or 13/02/2024, which JSON gives no way to settle.
LOCAL_FIGURE = re.compile(r"[$€£+-]{0,2}\d[\d.,/ ]*[%€]?|\d\d?-\d\d?-\d{4}", re.ASCII)
# Such as 39.1 mm. A few of these are doses or terms, and so a category. From this many they are measurements.
FIGURE_WITH_UNIT, MEASUREMENTS_FROM = re.compile(r"[+-]?\d[\d.,]* ?(?P<unit>[^\d\s.,]+)"), 10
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
    return "0" if cell == 0 else str(cell).removesuffix(".0")  # -0.0 is 0.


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


def read_zone(text: str) -> float | None:
    """How many days a timestamp's clock is ahead of UTC, if it says."""
    if ISO_DATE.fullmatch(text) and ZONE.search(text[10:]):
        with suppress(ValueError):
            return (datetime.fromisoformat(text).utcoffset() or timedelta()).total_seconds() / 86_400
    return None


def read_boolean(text: str) -> float | None:
    return {"false": 0.0, "true": 1.0}.get(text.lower())


class Cells:
    """One column's cells, with where they came from for error messages, and notes on what was guessed about them."""

    def __init__(self, cells: Sequence[Any], name: str, pointer: str, row_name: Callable[[int], str]) -> None:
        self.cells, self.name, self.pointer, self.row_name = cells, name, pointer, row_name
        self.notes: list[Note] = []
        self._values: Sequence[Any] = cells.values if isinstance(cells, Coded) else cells
        self._of_rows: Ints | slice = cells.codes if isinstance(cells, Coded) else slice(None)
        self.types = set(map(type, self._values))
        if not self.types <= CELL_TYPES:
            row = next(i for i, cell in enumerate(cells) if type(cell) not in CELL_TYPES)
            raise self._error(row, "a list or an object", "A cell must be a number, text, true, false or null.")

    def typed(self, as_number: bool = False) -> Column:
        if self.types <= NUMBER_TYPES:
            try:
                return self._finite(np.array(self._values, dtype=float)[self._of_rows])
            except OverflowError:
                pass  # An integer beyond a float's range: the text path names its row.
        if self.types == {str} and NUMBER_CHARACTERS.fullmatch("".join(self._values)):
            with suppress(ValueError):
                return self._finite(np.array([cell or "nan" for cell in self._values], dtype=float)[self._of_rows])
        codes, texts = self._distinct
        blank = np.array([text.lower() in MISSING_WORDS for text in texts])
        booleans, unread = _read_all(read_boolean, texts, blank)
        if not unread.any() and not blank.all():
            self._note_gaps(codes, texts, blank)
            if as_number:
                return Numeric(booleans[codes])
            return Category(np.nan_to_num(booleans, nan=-1).astype(np.intp)[codes], BOOLEAN_LEVELS, is_boolean=True)
        if blank.all() and not as_number and not PROGRAM_GAPS.issuperset(map(str.lower, texts)):
            return self._category(codes, texts)
        readings = [_read_all(read_number, texts, blank)]
        if readings[0][1].any():
            readings.append(_read_all(read_date, texts, blank))
        values, unread = min(readings, key=lambda reading: np.count_nonzero(reading[1]))
        is_date = values is not readings[0][0]
        if not unread.any():
            self._note_gaps(codes, texts, blank)
            if is_date and any(zones := [read_zone(text) or 0.0 for text in texts]):
                return Numeric.of_times(values[codes], (values + zones)[codes])
            return self._finite(values[codes], is_date)
        sizes = np.bincount(codes) * ~blank
        is_mostly_read = 2 * sizes[unread].sum() < sizes.sum()
        if as_number or is_mostly_read or np.count_nonzero(~np.isnan(values)) >= NUMBERS_A_WORD * unread.sum():
            raise self._stray(int(np.argmax(unread[codes])), "dates" if is_date else "numbers")
        if all(LOCAL_FIGURE.fullmatch(text) or is_gap(text) for text in texts) or _are_measurements(texts, unread):
            self._note(
                "figures_as_text",
                f"Column {quote(self.name)} was read as a category, because of {quote(texts[int(np.argmax(unread))])}. "
                "If it holds numbers or dates, write them as 1234.5 or 2024-03-01.",
            )
        return self._category(codes, texts)

    def category(self) -> Category:
        """Every distinct cell as a level, however it looks: identifiers keep their zeros and all their digits."""
        if self.types <= NUMBER_TYPES:
            with suppress(OverflowError):
                if (category := whole_numbers_as_names(np.array(self._values, dtype=float))) is not None:
                    return replace(category, codes=category.codes[self._of_rows])
        return self._category(*self._distinct)

    def as_written(self) -> Category:
        """A level for each text, with no spellings merged, in no particular order."""
        codes, texts = self._distinct
        return Category(codes, texts).renamed(["" if text.lower() in PROGRAM_GAPS else text for text in texts])

    def count_texts(self, rows: Ints) -> int:
        """How many different cells these rows have as written, in a column that holds text. Otherwise 0."""
        return int(np.count_nonzero(np.bincount(self._distinct[0][rows]))) if str in self.types else 0

    def holds_labels(self) -> bool:
        """Whether a category would keep what `typed` does not: the answer None, 2019-Q1, or 1.10 beside 1.1."""
        if str not in self.types:
            return False
        texts = {cell_text(cell) for cell in set(self._values)}
        return any(text.lower() in ANSWERS or period_start(text) for text in texts) or bool(_equal_numbers(texts))

    def _category(self, codes: Ints, texts: list[str]) -> Category:
        numbers = {text: value for text in texts if (value := read_number(text)) is not None}
        words = [text for text in texts if text not in numbers and text.lower() not in PROGRAM_GAPS]
        is_numbered = bool(numbers) and all(word.lower() in MISSING_WORDS for word in words)
        if is_numbered:
            words = [word for word in words if word.lower() in ANSWERS]
        elif doubtful := [quote(word) for word in words if word.lower() in MISSING_WORDS - ANSWERS]:
            self._note(
                "gap_mark_kept",
                f"In column {quote(self.name)}, which holds text, {listing(doubtful)} counts as a level. "
                "If it means missing, leave those cells empty.",
            )
        if twins := _equal_numbers(numbers):
            self._note(
                "codes_kept_apart",
                f"Column {quote(self.name)} names groups, so {listing(list(map(quote, twins)))} are different levels. "
                "If they are one, spell them alike.",
            )
        kept = {*numbers, *words}
        self._note_gaps(codes, texts, np.array([text not in kept for text in texts]))
        usual = self._usual_spellings(dict(zip(texts, np.bincount(codes).tolist(), strict=True)), words)
        words = [word for word in words if usual.get(word, word) == word]
        if is_numbered:
            levels = sorted(numbers, key=lambda text: (numbers[text], text)) + words
        else:
            levels = sorted([*numbers, *words], key=alphabetical)
        return Category(codes, [usual.get(text, text) for text in texts]).recoded(levels)

    def _usual_spellings(self, counts: dict[str, int], words: list[str]) -> dict[str, str]:
        groups = spellings_of_one_word({word: counts[word] for word in words})
        if groups:
            merged = [f"{listing(list(map(quote, others)), 3)} as {quote(usual)}" for usual, *others in groups[:3]]
            merged += [f"and {count(len(groups) - 3, 'more word')} likewise"] if len(groups) > 3 else []
            self._note(
                "spellings_merged",
                f"In column {quote(self.name)}, spellings of one word were read as one level: {'; '.join(merged)}.",
            )
        return {text: group[0] for group in groups for text in group}

    def _note_gaps(self, codes: Ints, texts: list[str], blank: Bools) -> None:
        if marks := [i for i in np.flatnonzero(blank).tolist() if texts[i].lower() not in PLAIN_GAPS]:
            cells = count(int(np.bincount(codes)[marks].sum()), "cell")
            spelt = listing([quote(texts[i]) for i in marks], last="or")
            self._note("gap_marks", f"In column {quote(self.name)}, {spelt} was read as missing ({cells}).")

    def _note(self, code: NoteCode, message: str) -> None:
        if (note := Note(code=code, message=message)) not in self.notes:
            self.notes.append(note)

    @cached_property
    def _distinct(self) -> tuple[Ints, list[str]]:
        # True equals 1 as a key and NaN equals nothing, so those columns go through their text.
        has_odd_keys = float in self.types or {bool, int} <= self.types
        cells = list(map(cell_text, self._values)) if has_odd_keys else self._values
        texts: dict[str, int] = {}
        code_of = {cell: texts.setdefault(cell_text(cell), len(texts)) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))[self._of_rows], list(texts)

    def _finite(self, values: Floats, is_date: bool = False) -> Numeric:
        if (infinite := np.isinf(values)).any():
            raise self._error(int(np.argmax(infinite)), "an infinite value", "Correct it, or leave the cell empty.")
        return Numeric(values, is_date)

    def _stray(self, row: int, noun: str) -> DataError:
        way_out = "Correct the cell or leave it empty; if the column is a category, say so."
        return self._error(row, f"{quote(self.cells[row])} among its {noun}", way_out, read_as(self.name, "category"))

    def _error(self, row: int, what: str, way_out: str, *actions: Action) -> DataError:
        detail = f"Column {quote(self.name)} has {what} at {self.row_name(row)}. {way_out}"
        return DataError(detail, self.pointer, actions, cause="unreadable_cell")


def _read_all(read: Callable[[str], float | None], texts: list[str], blank: Bools) -> tuple[Floats, Bools]:
    values = np.array(list(map(read, texts)), dtype=float)
    return values, np.isnan(values) & ~blank


def _are_measurements(texts: list[str], unread: Bools) -> bool:
    units = set()
    for text in compress(texts, unread):
        if not (match := FIGURE_WITH_UNIT.fullmatch(text)):
            return False
        units.add(match["unit"])
    return len(units) == 1 and int(unread.sum()) >= MEASUREMENTS_FROM


def _equal_numbers(texts: Iterable[str]) -> list[str]:
    """Return the first two texts that spell one number, if any do."""
    seen: dict[Decimal, str] = {}
    for text in sorted(text for text in texts if is_plain_number(text)):
        if (first := seen.setdefault(Decimal(text), text)) != text:
            return [first, text]
    return []


def is_plain_number(text: str) -> bool:
    """Whether `Decimal` can hold it exactly, which it cannot with an exponent of any length."""
    return NUMBER.fullmatch(text) is not None and len(text.lower().partition("e")[2]) < 6
