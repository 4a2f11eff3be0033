"""Decides how each column of a file is spelt, from its own cells and then from the other columns."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.cells import ISO_DATE, PLAIN_GAPS, Cells, read_date
from linecheck.data.column import Category
from linecheck.data.content import WrittenNumbers
from linecheck.data.files import dates, numbers
from linecheck.data.files.grid import GridColumn
from linecheck.errors import DataError
from linecheck.prose import quote, row_name
from linecheck.schemas.base import Action
from linecheck.schemas.files import DateOrder, Decimal, FileReading, Upload
from linecheck.schemas.ways_out import DECIMAL_MARKS

FIGURES_TRIED = 10
CODE = re.compile(r"(?!YES$)[A-Z]{2,4}")
ORDER_NAMES = {"dmy": "day", "mdy": "month"}


class Spelling:
    """One file's way of writing. A column that could be read two ways follows the others, or else is refused."""

    def __init__(self, columns: Sequence[GridColumn], upload: Upload, reading: FileReading) -> None:
        self.upload, self.reading = upload, reading
        self._marks: set[Decimal] = set()
        self._orders: set[DateOrder] = set()
        # A semicolon between cells, or points in dates, hint at the custom of writing 1.234,5.
        self._is_continental = reading.delimiter == ";"
        self._number_columns: list[GridColumn] = []
        for column in columns:
            texts = column.sample
            if all(map(numbers.is_number, texts[:FIGURES_TRIED])) and (texts or column.numbers is not None):
                self._number_columns.append(column)
            if found := dates.find_dates(texts):
                self._orders.update(_if_single(dates.date_orders(found)))
                self._is_continental |= any(parts.get("mark") == "." for parts in found.values())
            elif not numbers.could_be_code_lists(texts):
                self._marks.update(_if_single(numbers.decimal_marks(texts)))
        self.decimal = reading.decimal = upload.decimal or (min(self._marks) if len(self._marks) == 1 else None)

    def standard(self, name: str, column: GridColumn) -> Sequence[Any] | WrittenNumbers | Category:
        """The column with its numbers and dates spelt as in JSON."""
        if (bare := self._bare_numbers(column)) is not None:
            return bare
        texts = column.written()
        if texts and all(map(ISO_DATE.fullmatch, texts)):
            return column.cells()
        if texts and all(read_date(text) is not None for text in texts):
            self._note(name, f"periods such as {quote(texts[0])} count as their first day")
            return column.cells()
        if dates.find_dates(column.sample) and (found := dates.find_dates(texts)):
            return column.cells(self._dates(name, found))
        if self._are_code_lists(name, texts):
            return Cells(column.cells(), name, "/file", row_name).category()
        if respelt := self._numbers(name, texts, column.numbers):
            return column.cells(respelt)
        if texts and column.equals("NA").any() and self._is_na_a_gap(texts):
            self._note(name, "'NA' was read as missing")
            return column.cells({"NA": ""})
        return column.cells()

    def _is_na_a_gap(self, words: list[str]) -> bool:
        """R writes NA for any gap. It is a level only among codes such as EU, in a file whose numbers have no NA."""
        codes = sum(bool(CODE.fullmatch(word)) for word in words)
        return 2 * codes <= len(words) or any(column.equals("NA").any() for column in self._number_columns)

    def _bare_numbers(self, column: GridColumn) -> WrittenNumbers | Sequence[Any] | None:
        """The fast way, for a column of plain numbers whose first rows leave no doubt about the decimal mark."""
        sample = column.sample
        marks = numbers.decimal_marks(sample)
        if (sample and not marks) or dates.find_dates(sample) or numbers.could_be_code_lists(sample):
            return None
        mark = self.upload.decimal or (marks[0] if len(marks) == 1 else self.decimal)
        if mark is None and column.numbers is None and column.matches(r"^[+-]?[1-9]\d{0,2}\.\d{3}$").any():
            return None
        if len(self._marks) > 1 and mark == ",":
            return None
        values = numbers.bare_numbers(column, mark or ".")
        if values is None or np.isnan(values).all():
            return None
        cells = partial(_with_points, column) if mark == "," else column.cells
        # An unusual gap mark goes the slower way, which notes it.
        gaps = column.take(np.flatnonzero(np.isnan(values))).texts.unique().to_pylist()
        return WrittenNumbers(values, cells) if PLAIN_GAPS.issuperset(map(str.lower, gaps)) else cells()

    def _are_code_lists(self, name: str, texts: list[str]) -> bool:
        if not numbers.could_be_code_lists(texts):
            return False
        example = max(texts, key=lambda text: text.count(","))
        if numbers.is_number(example) and self.decimal != ".":
            if self.decimal is None and not self._is_continental:
                raise DataError(
                    f"In column {quote(name)}, {quote(example)} could be a number with a decimal comma or a list "
                    "of codes. Say whether the decimal mark is a comma (numbers) or a point (lists).",
                    "/decimal",
                    DECIMAL_MARKS,
                    cause="ambiguous_value",
                )
            if not self.upload.decimal:
                self._note(name, f"{quote(example)} was read as a number with a decimal comma, not a list of codes")
            return False
        self._note(name, f"{quote(example)} was read as a list of codes, so the column is a category")
        return True

    def _numbers(self, name: str, texts: list[str], stored: Floats | None) -> dict[str, str]:
        if not (marks := numbers.decimal_marks(texts)):
            return {}
        mark = self.upload.decimal or (marks[0] if len(marks) == 1 else self._doubtful_mark(name, texts, stored))
        if mark == "," and "." in self._marks and not self.upload.decimal:
            self._note(name, "the comma was read as a decimal mark, though other columns have a point")
        respelt, units = numbers.respell_numbers(texts, mark)
        if negatives := [text for text in respelt if text.endswith(("-", ")"))]:
            # Ages of 50-, 55- and 60- are bands. An accountant's column has other numbers too.
            if len(negatives) == len(respelt) and not units and (stored is None or np.isnan(stored).all()):
                self._note(name, f"{quote(negatives[0])} could be a label or a negative number, and was kept as text")
                return {}
            self._note(name, f"{quote(negatives[0])} was read as a negative number")
        if len(units) > 1:
            raise DataError(
                f"Column {quote(name)} mixes the units {' and '.join(sorted(units))}. Use one.",
                "/file",
                cause="unreadable_cell",
            )
        if units:
            self._note(name, f"the {min(units)} sign was dropped, and the figures kept")
        return respelt

    def _doubtful_mark(self, name: str, texts: list[str], stored: Floats | None) -> Decimal:
        """The mark of a column that is all numbers under either, as with 1,234 or 2.073."""
        marked = [text for text in texts if ("," in text or "." in text) and numbers.is_number(text)]
        if not marked:
            return "."
        example = next((text for text in marked if "," in text), marked[0])
        if self.decimal:
            if self.decimal not in example:
                self._note(name, f"{quote(example)} was read as thousands, going by the other columns' decimal mark")
            return self.decimal
        if "," in example or self._is_continental or numbers.could_be_thousands(texts, stored):
            raise DataError(
                f"In column {quote(name)}, {quote(example)} could have a decimal mark or a thousands separator. "
                "Say whether the decimal mark is a point or a comma.",
                "/decimal",
                DECIMAL_MARKS,
                cause="ambiguous_value",
            )
        self._note(name, f"the point in {quote(example)} was read as a decimal mark, not a thousands separator")
        return "."

    def _dates(self, name: str, found: dict[str, dates.Parts]) -> dict[str, str]:
        if dates.could_be_days(found):
            example = quote(next(iter(found)))
            self._note(name, f"{example} could be a day or a month, so it was kept as text; write the years in full")
            return {}
        order = self._date_order(name, found)
        years = dates.full_years(found.values())
        respelt = dates.respell_dates(found, order, years)
        if order and 2 * len(respelt) <= len(found):
            detail = f"The dates in column {quote(name)} do not have the {ORDER_NAMES[order]} first."
            raise DataError(detail, "/date_order", cause="ambiguous_value")
        if years:
            span = " to ".join(map(str, sorted({min(years.values()), max(years.values())})))
            self._note(name, f"two-digit years were read as {span}")
        if period := next((text for text in respelt if not found[text].keys() & {"day", "first"}), None):
            self._note(name, f"months such as {quote(period)} count as their first day, {respelt[period]}")
        return respelt

    def _date_order(self, name: str, found: dict[str, dates.Parts]) -> DateOrder | None:
        if not (orders := dates.date_orders(found)):
            return None
        example = next(text for text, parts in found.items() if "first" in parts)
        if self.reading.format == "workbook" and dates.are_half_converted(found):
            raise DataError(
                f"Column {quote(name)} holds dates up to the 12th as dates and later ones, such as {quote(example)}, "
                "as text. The spreadsheet has probably swapped the day and month of the first kind. "
                "Import the column again in the right order, or send the original text file.",
                "/file",
                cause="ambiguous_value",
            )
        order = self.upload.date_order or (orders[0] if len(orders) == 1 else None)
        if order is None:
            if len(self._orders) != 1:
                raise DataError(
                    f"In column {quote(name)}, dates such as {quote(example)} could have the day or the month first. "
                    "Say which.",
                    "/date_order",
                    [
                        Action("The day is first", "/date_order", "dmy"),
                        Action("The month is first", "/date_order", "mdy"),
                    ],
                    cause="ambiguous_value",
                )
            order = min(self._orders)
            self._note(name, f"{quote(example)} was read with the {ORDER_NAMES[order]} first, as in other columns")
        self.reading.date_order = order
        return order

    def _note(self, name: str, what: str) -> None:
        if (note := f"In column {quote(name)}, {what}.") not in self.reading.notes:
            self.reading.notes.append(note)


def _if_single(choices: Sequence[Any]) -> Sequence[Any]:
    return choices if len(choices) == 1 else ()


def _with_points(column: GridColumn) -> Sequence[Any]:
    return column.cells({text: text.replace(",", ".") for text in column.written()})
