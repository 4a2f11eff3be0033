"""The parts of a date, in local time."""

from collections.abc import Sequence

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import MILLISECONDS_A_DAY, Category, Numeric
from linecheck.data.periods import MONTHS
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.values import Numbered, Value
from linecheck.schemas.ways_out import CHOOSE_TYPES

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# The first of January 1970, from which dates are counted.
FIRST_YEAR, FIRST_WEEKDAY = 1970, WEEKDAYS.index("Thursday")


def weekday_codes(days: Floats) -> Floats:
    """Return 0 for a Monday and 6 for a Sunday."""
    return (np.floor(days) + FIRST_WEEKDAY) % len(WEEKDAYS)


def _days(arguments: Arguments) -> Floats:
    if isinstance(dates := arguments.value(), Numeric) and (dates.is_date or dates.missing().all()):
        return dates.local
    raise arguments.fault(
        "needs dates, such as 2024-03-01",
        "For milliseconds since 1970, declare the column a date. For numbered seasons, use factor().",
        [CHOOSE_TYPES],
    )


def _months(days: Floats) -> Floats:
    """Return the whole months since 1970."""
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, dates.astype("datetime64[M]").astype(np.int64))


def _year(arguments: Arguments) -> Value:
    return Numeric(FIRST_YEAR + _months(_days(arguments)) // 12)


def _month(arguments: Arguments) -> Value:
    codes = _months(_days(arguments)) % 12
    if arguments.setting("label", False):
        return _season(Category, codes, [month[:3].title() for month in MONTHS])
    return _season(Numbered, codes, range(1, 13))


def _quarter(arguments: Arguments) -> Value:
    return _season(Numbered, _months(_days(arguments)) % 12 // 3, range(1, 5))


def _weekday(arguments: Arguments) -> Value:
    return _season(Category, weekday_codes(_days(arguments)), WEEKDAYS)


def _hour(arguments: Arguments) -> Value:
    milliseconds = np.round(_days(arguments) * MILLISECONDS_A_DAY)
    return _season(Numbered, milliseconds // (MILLISECONDS_A_DAY // 24) % 24, range(24))


def _season(kind: type[Category], codes: Floats, levels: Sequence[object]) -> Category:
    return kind(np.nan_to_num(codes, nan=-1).astype(np.intp), tuple(map(str, levels)))


DATES = {
    "year": Function(_year),
    "quarter": Function(_quarter),
    "month": Function(_month, optional=("label",)),
    "weekday": Function(_weekday),
    "hour": Function(_hour),
}
