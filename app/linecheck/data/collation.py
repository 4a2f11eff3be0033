"""The order of levels: R's in an English locale, which is Unicode's default collation."""

import unicodedata
from functools import lru_cache

# Symbols sort before digits and letters, and among themselves in this order.
SYMBOLS = "\t\n _-–—,;:!¡?¿.'‘’\"“”«»()[]{}§@*/\\&#%‰`^°+±÷×<=>|~−≤≥¢$£¥€"
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, stroke, cedilla, ogonek, macron.
ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that sort as accented ones, though Unicode does not decompose them.
UNDECOMPOSED = str.maketrans(
    {"ø": "o\u0338", "ł": "l\u0338", "đ": "d\u0338", "ð": "d\u0304", "ħ": "h\u0338", "æ": "a\u0338e", "œ": "o\u0338e"}
    | {"ı": "i\U0010ffff"}
)


def alphabetical(text: str) -> tuple[str, ...]:
    """A sort key by letters, then accents, then case with lower case first."""
    folded = text.casefold()
    if folded.isascii():
        return folded.translate(ASCII_WEIGHTS), "", text.swapcase(), text
    folded = unicodedata.normalize("NFKD", folded).translate(UNDECOMPOSED)
    accents = "".join(map(_accent_weight, folded)).rstrip("\0")
    return "".join(map(_letter_weight, folded)), accents, text.swapcase(), text


@lru_cache(maxsize=4096)
def _letter_weight(character: str) -> str:
    if character in SYMBOLS:
        return "\0" + chr(SYMBOLS.index(character))
    if unicodedata.combining(character):
        return ""
    return ("\1" if unicodedata.category(character)[0] in "PSZC" else "\2") + character


@lru_cache(maxsize=4096)
def _accent_weight(character: str) -> str:
    if character in ACCENTS:
        return chr(1 + ACCENTS.index(character))
    return character if unicodedata.combining(character) else "\0"


ASCII_WEIGHTS = [_letter_weight(chr(code)) for code in range(128)]
