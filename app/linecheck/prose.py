"""Small pieces of English shared by errors, summaries and reports."""

import difflib
import math
from collections.abc import Iterable, Sequence
from itertools import islice

QUOTE_LENGTH = 40
MOST_WORDS = 60
# Unprintable to Python but part of ordinary writing: wide and no-break spaces, and the joiners of Persian and emoji.
HARMLESS = frozenset("\u00a0\u2009\u202f\u3000\u200c\u200d")


def shorten(text: str, length: int = QUOTE_LENGTH) -> str:
    """A caller's text, cut short and safe to put in a sentence."""
    return printable(text if len(text) <= length else text[: length - 1] + "…")


def printable(text: str) -> str:
    """With control characters made visible, so that they can neither drive a terminal nor reverse a sentence."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in HARMLESS else repr(c)[1:-1] for c in text)


def quote(value: object) -> str:
    """A caller's cell or name, cut short."""
    return f"'{shorten(str(value))}'"


def number(value: float, digits: int = 3) -> str:
    if value == 0 or not math.isfinite(value) or not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return text if abs(value) >= 1e4 else text.replace(",", "")


def from_to(before: float, after: float) -> str:
    """With as many digits as it takes to show a change."""
    digits = next((digits for digits in range(3, 10) if number(before, digits) != number(after, digits)), 3)
    return f"from {number(before, digits)} to {number(after, digits)}"


def percent(share: float) -> str:
    return f"{number(100 * share, 2)}%"


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 4, last: str = "and") -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def ordinal(n: int) -> str:
    return f"{n}{'th' if 10 <= n % 100 <= 20 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


def row_name(row: int) -> str:
    return f"index {row} (the {ordinal(row + 1)} row)"


def sentence(text: str) -> str:
    """Capitalise a clause that opens with our own words; never use it on one that opens with a caller's name."""
    return text[:1].upper() + text[1:]


def within_words(sentences: Sequence[tuple[int, str]]) -> str:
    """Joins those that a summary has room for. Each comes with its turn to be kept, and those of turn 0 always are."""
    room, kept = MOST_WORDS, set()
    for place, (turn, text) in sorted(enumerate(sentences), key=lambda item: item[1][0]):
        if text and (turn == 0 or len(text.split()) <= room):
            room -= len(text.split())
            kept.add(place)
    return " ".join(sentences[place][1] for place in sorted(kept))


def suggestion(word: str, known: Iterable[str], noun: str = "choices") -> str:
    """The nearest known word or, failing that, the first few."""
    by_folded = {shorten(name, 80).casefold(): name for name in islice(known, 5000)}
    if nearest := difflib.get_close_matches(shorten(word, 80).casefold(), by_folded, n=1):
        return f"Did you mean {quote(by_folded[nearest[0]])}?"
    return f"The {noun} are {listing([quote(name) for name in by_folded.values()], 8)}." if by_folded else ""
