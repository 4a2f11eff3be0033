"""What kind of thing the response is. Decided once, from its values, and read by every check and remedy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from linecheck.arrays import Floats

Kind = Literal["binary", "count", "share", "mostly_zeros", "piled", "positive", "plain"]

# A pile holds at least this share of the rows, this many rows, and this many times as many as the next value does.
PILE_SHARE, PILE_ROWS, PILE_LEAD = 0.1, 5, 2
# Amounts can be whole numbers too, but rarely as small as counts are.
SMALL_COUNT = 2
# Fewer rows than this fall between 0 and 1, or on whole numbers, too easily for it to mean anything.
FEWEST_ROWS = 10


@dataclass(frozen=True)
class Pile:
    """Many rows at exactly the lowest or highest value of the response."""

    value: float
    share: float
    is_ceiling: bool


@dataclass(frozen=True)
class ResponseKind:
    name: Kind
    pile: Pile | None = None

    @property
    def is_binary(self) -> bool:
        return self.name == "binary"

    @property
    def is_lumpy(self) -> bool:
        """Whether many rows share one value by the response's nature."""
        return self.is_binary or self.pile is not None


def response_kind(values: Floats) -> ResponseKind:
    low, high = float(values.min()), float(values.max())
    at_low, at_high = (int(np.count_nonzero(values == end)) for end in (low, high))
    if at_low + at_high == len(values):
        return ResponseKind("binary")
    pile = _pile(values, high, at_high, True) if at_high > at_low else _pile(values, low, at_low, False)
    is_telling = len(values) >= FEWEST_ROWS
    if is_telling and low == 0 and not (pile and pile.is_ceiling) and _are_counts(values):
        return ResponseKind("count", pile)
    if pile and pile.value == 0 and pile.share > 0.5:
        return ResponseKind("mostly_zeros", pile)
    if is_telling and low >= 0 and high <= 1:
        return ResponseKind("share", pile)
    if pile:
        return ResponseKind("piled", pile)
    return ResponseKind("positive" if low > 0 else "plain")


def _pile(values: Floats, end: float, rows: int, is_ceiling: bool) -> Pile | None:
    share = rows / len(values)
    if rows < PILE_ROWS or share < PILE_SHARE:
        return None
    # The end of a coarse scale holds many rows too, but so does the value beside it.
    others = values[values != end]
    beside = np.count_nonzero(others == (others.max() if is_ceiling else others.min()))
    return Pile(end, share, is_ceiling) if rows >= PILE_LEAD * beside or share > 0.5 else None


def _are_counts(values: Floats) -> bool:
    return bool((values == np.round(values)).all() and values[values > 0].min() <= SMALL_COUNT)
