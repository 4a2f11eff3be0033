"""Dates that are written as numbers: 20240301, 202403 for a month, or pandas' milliseconds since 1970."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.cells import cell_text
from linecheck.data.column import FIRST_DAY, LAST_DAY, MILLISECONDS_A_DAY, Category, Column, Numeric
from linecheck.errors import DataError
from linecheck.prose import quote
from linecheck.schemas.base import Note
from linecheck.schemas.ways_out import read_as

EARLIEST_YEAR, LATEST_YEAR = 1800, 2199
# Years, spreadsheet serials and seconds, taken as milliseconds, would all fall within this many days of 1970.
DAYS_NEAR_1970 = 100


@dataclass(frozen=True)
class Packing:
    """A year, followed by so many digits that place a time within it."""

    digits: int
    first_day: Callable[[Ints, Ints], Floats]
    """Given the years and the digits after them. NaN where there is no such time."""

    def days(self, values: Floats) -> Floats:
        """Return days since 1970, or NaN for a number that is not packed in this way."""
        years = values // 10**self.digits
        is_packed = (years >= EARLIEST_YEAR) & (years <= LATEST_YEAR) & (values % 1 == 0)
        whole = np.where(is_packed, values, 0).astype(np.intp)
        return np.where(is_packed, self.first_day(*np.divmod(whole, 10**self.digits)), np.nan)


def _month(years: Ints, months: Ints) -> Floats:
    starts = (12 * (years - 1970) + months - 1).astype("datetime64[M]").astype("datetime64[D]")
    return np.where((months >= 1) & (months <= 12), starts.astype(float), np.nan)


def _day(years: Ints, rest: Ints) -> Floats:
    months, days = np.divmod(rest, 100)
    found = _month(years, months) + days - 1
    return np.where((days >= 1) & (found < _month(years + months // 12, months % 12 + 1)), found, np.nan)


def _quarter(years: Ints, quarters: Ints) -> Floats:
    return _month(years, 3 * quarters - 2)


def _week(years: Ints, weeks: Ints) -> Floats:
    """ISO's first week is that of 4 January. The days are counted from a Thursday."""
    fourth = _month(years, np.ones_like(years)) + 3
    return np.where((weeks >= 1) & (weeks <= 53), fourth - (fourth + 3) % 7 + 7 * (weeks - 1), np.nan)


DAYS, MONTHS, WEEKS, QUARTERS = Packing(4, _day), Packing(2, _month), Packing(2, _week), Packing(1, _quarter)


def packing_of_times(values: Floats) -> Packing | None:
    """For a column that is known to hold times. Periods within one year are evenly spaced as they are."""
    packing = _packing_of(values, (DAYS, QUARTERS, Packing(2, _quarter), MONTHS, WEEKS))
    if packing is None or packing is DAYS:
        return packing
    return packing if np.ptp(values[~np.isnan(values)] // 10**packing.digits) else None


def declared_dates(column: Column, name: str, pointer: str, row_name: Callable[[int], str]) -> Numeric:
    way_out = "Write dates as 2024-03-01 or 20240301, or as milliseconds since 1970."
    if isinstance(column, Category):
        raise DataError(
            f"Column {quote(name)} holds {quote(column.levels[0])}, which is no date. {way_out}",
            pointer,
            cause="unreadable_cell",
        )
    if column.is_date:
        return column
    if packing := _packing_of(column.values, (DAYS, MONTHS, WEEKS, QUARTERS)):
        return Numeric(packing.days(column.values), is_date=True)
    days = column.values / MILLISECONDS_A_DAY
    wrong = (days < FIRST_DAY) | (days >= LAST_DAY) if (np.abs(days) > DAYS_NEAR_1970).any() else days % 1 > 0
    if wrong.any():
        row = int(np.argmax(wrong))
        cell = quote(cell_text(float(column.values[row])))
        raise DataError(
            f"Column {quote(name)} has {cell} at {row_name(row)}, which is no date. {way_out}",
            pointer,
            cause="unreadable_cell",
        )
    return Numeric(days, is_date=True)


def undeclared_date_notes(column: Column, name: str) -> list[Note]:
    """They stay numbers, as `day > 20240301` and identifiers need. But as a predictor they jump at each month's end."""
    if isinstance(column, Category) or column.is_date or not _packing_of(column.values, [DAYS]):
        return []
    example = quote(cell_text(float(np.nanmin(column.values))))
    message = (
        f"Column {quote(name)} looks like dates, such as {example}, but was read as numbers. "
        "To count days, declare it a date."
    )
    return [Note(code="dates_as_numbers", message=message, actions=[read_as(name, "date")])]


def _packing_of(values: Floats, packings: Iterable[Packing]) -> Packing | None:
    """Return the first under which every number is a time."""
    if values[0] < 10 * EARLIEST_YEAR or not len(present := values[~np.isnan(values)]):
        return None
    likely = (packing for packing in packings if not np.isnan(packing.days(present[:10])).any())
    return next((packing for packing in likely if not np.isnan(packing.days(present)).any()), None)
