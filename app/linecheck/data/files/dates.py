"""Dates and months as people write them → ISO 8601."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from itertools import pairwise

from linecheck.data.periods import MONTH_NUMBERS, period_start
from linecheck.schemas.files import DateOrder

# The last of a column's two-digit years is taken to lie in the century that ends here, whatever today's date.
LATEST_YEAR = 2049

_TIME = (
    r"(?:(?:,? +|[T:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_NAME = rf"(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"


def _forms(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.ASCII | re.IGNORECASE) for pattern in patterns]


FORMS = _forms(
    rf"(?P<first>\d\d?)(?P<mark>[/.-])(?P<middle>\d\d?)(?P=mark){_YEAR}{_TIME}",
    rf"(?P<year>\d{{4}})(?P<mark>[/.-]){_MONTH}(?P=mark)(?P<day>\d\d?){_TIME}",
    rf"{_WEEKDAY}{_DAY}[ /-]?{_NAME}[ ,/-]{{0,2}}{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}[ -]{_DAY}(?:,? |-){_YEAR}{_TIME}",
    rf"{_NAME}[ /-]?'?{_YEAR}",
    rf"{_MONTH}(?P<mark>[/.-]){_FULL_YEAR}",
    rf"{_FULL_YEAR}[/-]{_MONTH}",
    rf"{_FULL_YEAR}(?P<mark>\.)(?P<month>0[1-9]|1[0-2])",
)
# Most cells are numbers, which this rules out at once: only 1.2019 and 2019.01 could also be dates.
PLAINLY_A_NUMBER = re.compile(r"(?!\d\d?\.\d{4}$|\d{4}\.\d\d$)-?\d+\.?\d*")
Parts = dict[str, str]


def is_date(text: str) -> bool:
    return _parts(text) is not None or period_start(text) is not None


def _parts(text: str) -> Parts | None:
    for form in () if PLAINLY_A_NUMBER.fullmatch(text) else FORMS:
        if match := form.fullmatch(text):
            return {part: found for part, found in match.groupdict().items() if found}
    return None


def find_dates(texts: Sequence[str]) -> dict[str, Parts]:
    """The parts of each text that is a date, if most are. The texts are distinct, and in the order of the rows."""
    dates = {text: parts for text in texts if (parts := _parts(text))}
    if 2 * len(dates) <= len(texts):
        return {}
    if all(parts.get("mark") == "." and not parts.keys() & {"day", "first"} for parts in dates.values()):
        # 1.2019 and 2019.01 could be numbers, but numbers would not all fall on a month, and on several.
        months = {parts["month"] for parts in dates.values()}
        is_padded = any(text.startswith("0") for text in dates)
        return dates if is_padded or (len(months) >= 3 and not any(map(_is_decimal, set(texts) - set(dates)))) else {}
    return dates


def _is_decimal(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal()


def could_be_days(dates: dict[str, Parts]) -> bool:
    """Whether the likes of Jan-24 may be days without a year: from row to row, the number moves more than the month."""
    found = list(dates.values())
    if not all(parts.keys() == {"name", "year"} and 1 <= int(parts["year"]) <= 31 for parts in found):
        return False
    months, years = (sum(a[part] != b[part] for a, b in pairwise(found)) for part in ("name", "year"))
    return years > months


def date_orders(dates: dict[str, Parts]) -> list[DateOrder]:
    """The orders under which the most dates such as 03/04/2024 are valid. Other spellings need none."""
    found = [parts for parts in dates.values() if "first" in parts]
    fits: dict[DateOrder, int] = {
        "dmy": sum(int(parts["middle"]) <= 12 for parts in found),
        "mdy": sum(int(parts["first"]) <= 12 for parts in found),
    }
    return [order for order, times in fits.items() if found and times == max(fits.values())]


def full_years(dates: Iterable[Parts]) -> dict[str, int]:
    """Each two-digit year in full, within the shortest run of years that holds them all."""
    written = {parts["year"] for parts in dates}
    short = [year for year in written if len(year) == 2]
    if not short:
        return {}
    endings = sorted({int(year) % 100 for year in written})
    # The run ends before the widest gap on the dial of a hundred years.
    last = max(pairwise([*endings, endings[0] + 100]), key=lambda pair: pair[1] - pair[0])[0]
    known = [int(year) for year in written if len(year) == 4]
    end = max(known) + (last - max(known)) % 100 if known else LATEST_YEAR - (LATEST_YEAR - last) % 100
    return {year: end - (last - int(year)) % 100 for year in short}


def respell_dates(dates: dict[str, Parts], order: DateOrder | None, years: dict[str, int]) -> dict[str, str]:
    """The ISO spelling of each date that the calendar has. A month becomes its first day."""
    respelt = {}
    for text, parts in dates.items():
        with suppress(ValueError):
            day = _day(parts, order, years.get(parts["year"]) or int(parts["year"]))
            moment = datetime.combine(day, _time(parts)).isoformat() + parts.get("offset", "")
            respelt[text] = moment.removesuffix("T00:00:00")
    return respelt


def _day(parts: Parts, order: DateOrder | None, year: int) -> date:
    if "first" in parts:
        first, middle = int(parts["first"]), int(parts["middle"])
        return date(year, middle, first) if order == "dmy" else date(year, first, middle)
    month = MONTH_NUMBERS[parts["name"].lower()] if "name" in parts else int(parts["month"])
    return date(year, month, int(parts.get("day", 1)))


def _time(parts: Parts) -> time:
    hour, minute, second = (int(parts.get(part, 0)) for part in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    return time(hour, minute, second, int(parts.get("fraction", "").ljust(6, "0")[:6]))


def are_half_converted(dates: dict[str, Parts]) -> bool:
    """Whether a spreadsheet that expected the other order made dates of the texts it could, and left the rest."""
    converted = [int(parts["day"]) for parts in dates.values() if "day" in parts]
    left = [max(int(parts["first"]), int(parts["middle"])) for parts in dates.values() if "first" in parts]
    return bool(converted and left) and max(converted) <= 12 < min(left)
