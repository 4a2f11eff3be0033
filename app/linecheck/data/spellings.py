"""Which texts are spellings of one word: those that differ only in case, spaces, a final dot or Unicode form."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

GENOTYPE = re.compile(r"(?:([a-z])/?\1 ?)+", re.IGNORECASE)
INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
LETTERS = re.compile(r"[^\W\d_]+")
# A letter beside a digit, as in ab0, marks a code. Among more levels than this, such codes are ids and never slips.
CODE, MOST_TYPED_CODES = re.compile(r"[^\W\d_]_?\d|\d[^\W\d_]"), 12
# A single letter or a code in the other case is a slip when the usual one is this many times as common.
SLIP_RATIO = 5


def tidied(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text))
    text = " ".join(text.split())
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def caseless(text: str) -> str:
    """The same for every spelling of a word. In a genotype such as Aa or AaBb, case is the meaning and is kept."""
    text = tidied(text)
    return text if GENOTYPE.fullmatch(text) else text.casefold()


def respelt(texts: Iterable[str], known: Sequence[str]) -> list[str]:
    """Each text as it is spelt among `known`, or unchanged if it matches none of them or several."""
    exact, by_word = set(known), _grouped(known, caseless)

    def known_spelling(text: str) -> str:
        if text in exact or (len(by_word) > MOST_TYPED_CODES and CODE.search(text)):
            return text
        return matches[0] if len(matches := by_word.get(caseless(text), [])) == 1 else text

    return list(map(known_spelling, texts))


def spellings_of_one_word(counts: Mapping[str, int]) -> list[list[str]]:
    """Groups of texts that are one level, each with its commonest spelling first."""
    by_word = _grouped(counts, caseless)
    if len(by_word) == len(counts):
        return []
    alike = [sorted(group, key=lambda text: (-counts[text], text)) for group in by_word.values() if len(group) > 1]
    are_ids = len(by_word) > MOST_TYPED_CODES and any(CODE.search(group[0]) for group in alike)
    # Nobody types both aBc and AbC for one word: such a column holds codes, in which case matters throughout.
    holds_codes = are_ids or any(len(set(map(tidied, filter(_has_odd_case, group)))) > 1 for group in alike)
    groups: list[list[str]] = []
    for group in alike:
        is_word = not CODE.search(group[0]) and any(len(letters) > 1 for letters in LETTERS.findall(group[0]))
        is_slip = len(by_word) > 1 and counts[group[0]] >= SLIP_RATIO * counts[group[1]]
        groups += [group] if (is_word or is_slip) and not holds_codes else _grouped(group, tidied).values()
    return [group for group in groups if len(group) > 1]


def _has_odd_case(text: str) -> bool:
    return not all(word.islower() or word.isupper() or word.istitle() for word in LETTERS.findall(text))


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(key(text), []).append(text)
    return groups
