"""Numbers as people write them → the spelling that JSON cells use."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linecheck.arrays import Floats
from linecheck.data.files.grid import GridColumn
from linecheck.schemas.files import Decimal

UNITS = "$€£¥%"
SPACES = " \u00a0\u202f\u2009'’"


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}{SPACES}]\d{{2,3}})*[{thousands}{SPACES}]\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    # Accountants write a negative number as (12) or 12-.
    sign, unit = r"([+−-]?)", rf"([{UNITS}]?)"
    return re.compile(rf"(\()?{sign}{unit} ?{sign}({digits})[{SPACES}]?{unit}(?(1)\)|(-?))", re.ASCII)


NUMBERS: dict[Decimal, re.Pattern[str]] = {".": _number(".", ","), ",": _number(",", ".")}
CODE_LIST = re.compile(r"(?:0|[1-9]\d?)(?:, ?(?:0|[1-9]\d?))*", re.ASCII)


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in NUMBERS.values())


def decimal_marks(texts: Sequence[str]) -> list[Decimal]:
    """The marks under which the most texts are numbers, if most are."""
    if texts and (fit_all := [mark for mark, pattern in NUMBERS.items() if all(map(pattern.fullmatch, texts))]):
        return fit_all
    fits = {mark: sum(map(bool, map(pattern.fullmatch, texts))) for mark, pattern in NUMBERS.items()}
    return [mark for mark, times in fits.items() if times == max(fits.values()) and 2 * times > len(texts)]


def respell_numbers(texts: Sequence[str], mark: Decimal) -> tuple[dict[str, str], set[str]]:
    """The plain spelling of each text that is a number, and the currency and percent signs that were dropped."""
    plain = str.maketrans(f"(−{mark}", "--.", SPACES + ".,".replace(mark, ""))
    respelt, units = {}, set()
    for text in texts:
        if match := NUMBERS[mark].fullmatch(text):
            respelt[text] = "".join(filter(None, match.group(1, 2, 4, 7, 5))).translate(plain)
            units.add(match[3] + match[6])
    return respelt, units - {""}


def bare_numbers(column: GridColumn, mark: Decimal) -> Floats | None:
    """The column's values if it holds only gaps and numbers without separators or signs, which Arrow parses."""
    if column.numbers is not None:
        return column.numbers if (column.gaps() | ~np.isnan(column.numbers)).all() else None
    if mark not in column.parsed:
        values = _cast(column.texts, mark)
        column.parsed[mark] = _cast(pc.if_else(column.gaps(), None, column.texts), mark) if values is None else values
    return column.parsed[mark]


def _cast(texts: pa.Array, mark: Decimal) -> Floats | None:
    if mark == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        # Arrow works through a whole column before it fails, and slowly, so the first cells are tried first.
        texts[:100].cast(pa.float64())
        values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def could_be_thousands(texts: Sequence[str], stored: Floats | None) -> bool:
    """Whether whole numbers beside the likes of 2.073 make more sense if the point separates thousands.

    They do if they have three digits, as 739 has, or if the others keep a final zero that a whole number would too.
    """
    whole = [len(digits) for text in texts if "." not in text and (digits := re.sub(r"\D", "", text).lstrip("0"))]
    if stored is not None and (np.abs(stored) >= 100).any():
        return True
    return 3 in whole or (bool(whole) and any("." in text and text.endswith("0") for text in texts))


def could_be_code_lists(texts: Sequence[str]) -> bool:
    """Whether the texts read as the boxes ticked in answer to one question, such as 1, 3 and 1,3."""
    if not all(map(CODE_LIST.fullmatch, texts)):
        return False
    answers = [[int(code) for code in text.split(",")] for text in texts]
    lists = [codes for codes in answers if len(codes) > 1]
    alone = {codes[0] for codes in answers if len(codes) == 1}
    # Decimals pair their digits in any way. Boxes are listed in order or are ticked alone too, and any can come first.
    is_ordered = all(codes == sorted(set(codes)) for codes in lists)
    is_known = all(len(set(codes)) == len(codes) and alone.issuperset(codes) for codes in lists)
    is_shared = not {codes[0] for codes in answers}.isdisjoint(codes[-1] for codes in lists)
    return any(len(codes) > 2 for codes in lists) or (is_shared and (is_known or is_ordered))
