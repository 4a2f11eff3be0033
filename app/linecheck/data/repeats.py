"""Real columns repeat their values, so whatever depends on the value alone is worked out once for each."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints

# With fewer rows, or fewer for each value, it is quicker to go through the rows.
FEWEST_ROWS, ROWS_A_VALUE = 2000, 3
# A table to look values up in may have this many cells for each row.
CELLS_A_ROW = 8


@dataclass(frozen=True)
class Repeats:
    values: Floats
    """The distinct ones, in rising order."""
    codes: Ints
    """Which of them each row has."""

    @classmethod
    def in_column(cls, column: Floats, ordered: Floats) -> "Repeats | None":
        """`ordered` is the column, sorted. Returns None where too few values repeat to save any work."""
        if len(column) < FEWEST_ROWS:
            return None
        is_first = np.append(True, ordered[1:] != ordered[:-1])
        if ROWS_A_VALUE * np.count_nonzero(is_first) > len(column):
            return None
        return cls(values := ordered.compress(is_first), places_among(values, column))


def places_among(distinct: Floats, column: Floats) -> Ints:
    """Returns where each row's value is among the column's distinct ones, which are in rising order."""
    if len(column) < FEWEST_ROWS or len(distinct) < 2:
        return distinct.searchsorted(column)
    low, span = distinct.item(0), distinct.item(-1) - distinct.item(0)
    # Cells half as wide as the narrowest gap hold one value at most, so arithmetic can stand in for a search.
    if span < np.inf and span * (scale := 2 / float(np.diff(distinct).min())) < CELLS_A_ROW * len(column):
        places = np.empty(int(span * scale) + 1, np.intp)
        places[((distinct - low) * scale).astype(np.intp)] = np.arange(len(distinct))
        return places.take(((column - low) * scale).astype(np.intp))
    return searched(distinct, column)


def searched(edges: Floats, column: Floats) -> Ints:
    """`edges.searchsorted(column)`. A search for values that come in order is so much faster that it pays to sort."""
    order, places = column.argsort(), np.empty(len(column), np.intp)
    places[order] = edges.searchsorted(column.take(order))
    return places
