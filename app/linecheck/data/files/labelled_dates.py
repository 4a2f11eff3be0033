"""Dates in SPSS and Stata files: plain numbers, whose display format says from when and in what unit they count."""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import FIRST_DAY, LAST_DAY, MILLISECONDS_A_DAY, Numeric
from linecheck.errors import DataError
from linecheck.prose import quote

Format = Literal["spss", "stata"]
ToDays = Callable[[Floats], Floats]

# 1 January 1960 and 14 October 1582, in days since 1970.
STATA_EPOCH, SPSS_EPOCH = -3653, -141_428
SPSS_DATE = re.compile(r"(?:[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
STATA_UNIT = re.compile(r"%-?(?:t([cCdwmqhy])|(d))")
STATA_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}


def moments(kind: Format, display: str) -> ToDays | None:
    """Return what turns the numbers into days since 1970, if the format is that of a day or a moment."""
    if kind == "spss":
        return (lambda seconds: seconds / 86_400 + SPSS_EPOCH) if SPSS_DATE.fullmatch(display) else None
    if _stata_unit(display) == "c":
        return lambda milliseconds: milliseconds / MILLISECONDS_A_DAY + STATA_EPOCH
    return (lambda days: days + STATA_EPOCH) if _stata_unit(display) == "d" else None


def periods(display: str) -> ToDays | None:
    """The same for Stata's counts of weeks, months, quarters, half-years and years, which give their first days."""
    unit = _stata_unit(display)
    if unit == "y":
        return lambda years: _first_days((years - 1970) * 12)
    if unit == "w":
        return lambda weeks: _first_days((weeks // 52 - 10) * 12) + weeks % 52 * 7
    if unit in STATA_PERIODS_A_YEAR:
        return lambda counts: _first_days(counts * 12 / STATA_PERIODS_A_YEAR[unit] - 120)
    return None


def as_dates(name: str, values: Floats, to_days: ToDays) -> Numeric:
    days = to_days(values)
    if (is_far := (days < FIRST_DAY) | (days >= LAST_DAY)).any():
        raise DataError(
            f"Column {quote(name)} has a date outside the years 1 to 9999 at row {int(is_far.argmax()) + 1:,}. "
            "Correct it, or make it missing.",
            "/file",
            cause="unreadable_cell",
        )
    return Numeric(days, is_date=True)


def _stata_unit(display: str) -> str:
    match = STATA_UNIT.match(display)
    return (match[1] or match[2]).lower() if match else ""


def _first_days(months: Floats) -> Floats:
    """`months` are counted from January 1970."""
    days = np.nan_to_num(months).clip(-1e6, 1e6).astype(np.int64).astype("datetime64[M]").astype("datetime64[D]")
    return np.where(np.isnan(months), np.nan, days.astype(float))
