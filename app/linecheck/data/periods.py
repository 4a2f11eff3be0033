"""Labels of months, quarters, half-years and weeks, as statistical offices write them."""

import re
from datetime import date

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
MONTH_NUMBERS = {name: i + 1 for i, month in enumerate(MONTHS) for name in (month, month[:3])} | {"sept": 9}
MONTHS_IN = {"m": 1, "q": 3, "s": 6, "h": 6}
_YEAR = r"(?P<year>1[6-9]\d\d|2[01]\d\d)"
_PART = rf"(?:(?P<unit>[mqshw])(?P<number>\d\d?)|(?P<month>{'|'.join(MONTH_NUMBERS)})\.?)"
YEAR = re.compile(_YEAR, re.ASCII)
LABELS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (rf"{_YEAR}[ /:-]?{_PART}", rf"{_PART}[ /-]{_YEAR}", rf"(?P<number>\d\d?)/{_YEAR}")
]


def period_start(text: str) -> date | None:
    """The first day of a period such as 2019-Q1, Q1 2019, 2021M01, 2024-W05, Jan 2024 or 01/2024."""
    match = YEAR.search(text) and next(filter(None, (label.fullmatch(text) for label in LABELS)), None)
    if match is None:
        return None
    parts, year = match.groupdict(), int(match["year"])
    unit = (parts.get("unit") or "m").lower()
    number = int(parts["number"] or MONTH_NUMBERS[parts["month"].lower()])
    try:
        if unit == "w":
            return date.fromisocalendar(year, number, 1)
        return date(year, (number - 1) * MONTHS_IN[unit] + 1, 1)
    except ValueError:
        return None
