"""Dates that are written as numbers: 20240301, or the milliseconds since 1970 that pandas writes."""

from collections.abc import Callable

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.cells import cell_text
from linecheck.data.column import FIRST_DAY, LAST_DAY, MILLISECONDS_A_DAY, Category, Column, Numeric
from linecheck.errors import DataError
from linecheck.prose import quote
from linecheck.schemas.base import Note
from linecheck.schemas.ways_out import read_as

EARLIEST_PACKED, LATEST_PACKED = 1800_01_01, 2199_12_31
# Years, spreadsheet serials and seconds, taken as milliseconds, would all fall within this many days of 1970.
DAYS_NEAR_1970 = 100


def declared_dates(column: Column, name: str, pointer: str, row_name: Callable[[int], str]) -> Numeric:
    way_out = "Write dates as 2024-03-01 or 20240301, or as milliseconds since 1970."
    if isinstance(column, Category):
        raise DataError(f"Column {quote(name)} holds {quote(column.levels[0])}, which is no date. {way_out}", pointer)
    if column.is_date:
        return column
    if (days := _unpacked(column.values)) is not None:
        return Numeric(days, is_date=True)
    days = column.values / MILLISECONDS_A_DAY
    wrong = (days < FIRST_DAY) | (days >= LAST_DAY) if (np.abs(days) > DAYS_NEAR_1970).any() else days % 1 > 0
    if wrong.any():
        row = int(np.argmax(wrong))
        cell = quote(cell_text(float(column.values[row])))
        raise DataError(f"Column {quote(name)} has {cell} at {row_name(row)}, which is no date. {way_out}", pointer)
    return Numeric(days, is_date=True)


def undeclared_date_notes(column: Column, name: str) -> list[Note]:
    """They stay numbers, as `day > 20240301` and identifiers need. But as a predictor they jump at each month's end."""
    if isinstance(column, Category) or column.is_date or _unpacked(column.values) is None:
        return []
    example = quote(cell_text(float(np.nanmin(column.values))))
    message = (
        f"Column {quote(name)} looks like dates, such as {example}, but was read as numbers. "
        "To count days, declare it a date."
    )
    return [Note(code="dates_as_numbers", message=message, actions=[read_as(name, "date")])]


def _unpacked(values: Floats) -> Floats | None:
    """Return days since 1970 if every number is a date written as 20240301."""
    if values[0] < EARLIEST_PACKED or not np.fmin.reduce(values) >= EARLIEST_PACKED:
        return None
    if np.fmax.reduce(values) > LATEST_PACKED or (values % 1 > 0).any():
        return None
    packed = np.nan_to_num(values, nan=EARLIEST_PACKED).astype(int)
    year, month, day = packed // 10_000, packed // 100 % 100, packed % 100
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    if not ((month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)).all():
        return None
    return np.where(np.isnan(values), np.nan, dates.astype(float))
