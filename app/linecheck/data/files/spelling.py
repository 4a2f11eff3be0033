"""Numbers and dates as people write them → the spelling that JSON cells use."""

import re
import warnings
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Any

from linecheck.data.cells import MISSING_WORDS
from linecheck.errors import DataError
from linecheck.prose import quote
from linecheck.schemas.files import DateOrder, Decimal, FileReading, Upload

SAMPLE_ROWS = 1000
UNITS = "$€£¥%"
SPACES = " \u00a0\u202f\u2009'’"


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}{SPACES}]\d{{2,3}})*[{thousands}{SPACES}]\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    # Accountants write a negative number as (12) or 12-.
    sign, unit = r"([+−-]?)", rf"([{UNITS}]?)"
    return re.compile(rf"(\()?{sign}{unit} ?{sign}({digits})[{SPACES}]?{unit}(?(1)\)|(-?))", re.ASCII)


NUMBERS: dict[Decimal, re.Pattern[str]] = {".": _number(".", ","), ",": _number(",", ".")}
PLAIN_CHARACTERS = {mark: re.compile(rf"[0-9{mark}eENA\n+-]*") for mark in NUMBERS}
_TIME = r"(?:,?[ T]+\d{1,2}:\d\d.{0,16})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
DAY_OR_MONTH_FIRST = re.compile(rf"(\d{{1,2}})([/.-])(\d{{1,2}})\2(?:\d{{4}}|\d\d){_TIME}", re.ASCII)
PLAIN_DATE = re.compile(
    r"(?:\d{4}([/.-])\d{1,2}\1\d{1,2}"
    rf"|(?:[a-z]{{3,9}},? )?(?:{_DAY}[ -]?{_MONTH}[ ,-]*|{_MONTH} {_DAY},? )\d\d(?:\d\d)?"
    rf"|{_MONTH}[ -]\d{{4}}){_TIME}",
    re.ASCII | re.IGNORECASE,
)
ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d[\d:.Z+-]*$)")


class Spelling:
    """One file's way of writing. A column that could be read two ways follows the others, or else is refused."""

    def __init__(self, columns: list[Sequence[Any]], upload: Upload, reading: FileReading) -> None:
        self.upload, self.reading = upload, reading
        samples = [_texts(column[:SAMPLE_ROWS]) for column in columns]
        marks = {fitting[0] for texts in samples if len(fitting := _decimal_marks(texts)) == 1}
        orders = {found[0] for texts in samples if len(found := _date_orders(texts)) == 1}
        self.decimal = reading.decimal = upload.decimal or (marks.pop() if len(marks) == 1 else None)
        self.date_order = upload.date_order or (orders.pop() if len(orders) == 1 else None)

    def standard(self, name: str, cells: Sequence[Any]) -> Sequence[Any]:
        if self.reading.format == "workbook":
            cells = [_from_workbook(cell) for cell in cells]
        elif self.decimal and _is_plain(cells, self.decimal):
            return cells if self.decimal == "." else [cell.replace(",", ".") for cell in cells]
        texts = _texts(cells)
        respelt = self._numbers(name, texts) or self._dates(name, texts)
        return (
            [respelt.get(cell.strip(), cell) if isinstance(cell, str) else cell for cell in cells] if respelt else cells
        )

    def _numbers(self, name: str, texts: list[str]) -> dict[str, str]:
        if not (marks := _decimal_marks(texts)):
            return {}
        mark = self.upload.decimal or (marks[0] if len(marks) == 1 else self.decimal)
        if mark is None:
            # A point is a decimal point unless a semicolon between cells hints at the other custom.
            doubtful = ",." if self.reading.delimiter == ";" else ","
            if example := next((text for text in texts if any(sign in text for sign in doubtful)), None):
                raise DataError(
                    f"In column {quote(name)}, {quote(example)} could have a decimal mark or a thousands separator. "
                    "Set decimal to '.' or ','.",
                    "/decimal",
                )
            mark = "."
        matches = {text: match for text in texts if (match := NUMBERS[mark].fullmatch(text))}
        units = {match[3] + match[6] for match in matches.values()} - {""}
        if len(units) > 1:
            raise DataError(f"Column {quote(name)} mixes the units {' and '.join(sorted(units))}. Use one.", "/file")
        if units:
            self.reading.notes.append(
                f"The {min(units)} sign in column {quote(name)} was dropped, and the figures kept."
            )
        plain = str.maketrans(f"(−{mark}", "--.", SPACES + ".,".replace(mark, ""))
        return {
            text: "".join(filter(None, match.group(1, 2, 4, 7, 5))).translate(plain) for text, match in matches.items()
        }

    def _dates(self, name: str, texts: list[str]) -> dict[str, str]:
        if orders := _date_orders(texts):
            order = self.upload.date_order or (orders[0] if len(orders) == 1 else self.date_order)
            if order is None:
                raise DataError(
                    f"In column {quote(name)}, dates such as {quote(texts[0])} could have the day or the month first. "
                    "Set date_order to dmy or mdy.",
                    "/date_order",
                )
            self.reading.date_order = order
            month = 3 if order == "dmy" else 1
            valid = [text for text in texts if (m := DAY_OR_MONTH_FIRST.fullmatch(text)) and int(m[month]) <= 12]
            if len(valid) * 2 <= len(texts):
                raise DataError(f"The dates in column {quote(name)} are not in the order {order}.", "/date_order")
            return _iso(valid, is_day_first=order == "dmy")
        dates = [text for text in texts if PLAIN_DATE.fullmatch(text)]
        return (
            _iso([t for t in dates if not ISO_START.match(t)], is_day_first=False)
            if 2 * len(dates) > len(texts)
            else {}
        )


def _is_plain(cells: Sequence[str], mark: Decimal) -> bool:
    """Whether a column is bare numbers, which need no look at each cell. A date such as 3.4.2024 is not."""
    sample = _texts(cells[:SAMPLE_ROWS])
    if not sample or mark not in _decimal_marks(sample):
        return False
    joined = "\n".join([*cells, ""])
    return PLAIN_CHARACTERS[mark].fullmatch(joined) is not None and "-\n" not in joined


def _texts(cells: Sequence[Any]) -> list[str]:
    distinct = (cell.strip() for cell in dict.fromkeys(cells) if isinstance(cell, str))
    return [text for text in distinct if text.lower() not in MISSING_WORDS]


def _decimal_marks(texts: list[str]) -> list[Decimal]:
    """Those under which the most texts are numbers, if most are."""
    fits = {mark: sum(1 for text in texts if pattern.fullmatch(text)) for mark, pattern in NUMBERS.items()}
    return [mark for mark, times in fits.items() if times == max(fits.values()) and 2 * times > len(texts)]


def _date_orders(texts: list[str]) -> list[DateOrder]:
    matches = [match for text in texts if (match := DAY_OR_MONTH_FIRST.fullmatch(text))]
    fits: dict[DateOrder, int] = {
        "dmy": sum(int(m[3]) <= 12 for m in matches),
        "mdy": sum(int(m[1]) <= 12 for m in matches),
    }
    return [order for order, times in fits.items() if times == max(fits.values()) and 2 * times > len(texts)]


def _iso(texts: list[str], is_day_first: bool) -> dict[str, str]:
    if not texts:
        return {}
    import pandas as pd  # Slow to import, and only dates need it.

    found: dict[str, str] = {}
    # One format for all is far faster; only what does not fit it is read text by text.
    for layout in (None, "mixed"):
        left = [text for text in texts if text not in found]
        with warnings.catch_warnings(action="ignore"):
            moments = pd.to_datetime(left, format=layout, dayfirst=is_day_first, errors="coerce", utc=True)
        spelt = zip(left, moments.tz_localize(None).to_numpy("datetime64[s]").astype(str).tolist(), strict=True)
        found |= {text: iso.removesuffix("T00:00:00") for text, iso in spelt if iso != "NaT"}
    return found


def _from_workbook(cell: Any) -> Any:
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    return cell.total_seconds() if isinstance(cell, timedelta) else cell
