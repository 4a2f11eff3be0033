"""Recognises a column that was computed from the response, or the response from it, and so would explain it alone."""

from itertools import product

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.models.frame import ModelFrame

# An exact relation shows in any sample of rows.
MOST_ROWS = 2000
# Rounding, and a few mistyped cells, keep a rank correlation from being exactly 1.
SAME_ORDER = 0.99
# A relation is exact when it leaves less than this share of the variance.
ONLY_ROUNDING = 1e-4
FEWEST_ROWS = 8


def is_made_from_response(frame: ModelFrame, column: Column, others: list[Column]) -> bool:
    """`others` are further columns that it may have been computed with, beside the model's own."""
    rows = np.flatnonzero(~column.missing())
    rows = rows[:: len(rows) // MOST_ROWS + 1]
    own = frame.scope.columns
    sources = [c.values for name in frame.formula.response.columns if isinstance(c := own.get(name), Numeric)]
    responses = [y[rows] for y in (frame.observed, *(s for s in sources if not np.array_equal(s, frame.observed)))]
    if isinstance(column, Category):
        return any(_is_banding(y, column.codes[rows]) for y in responses)
    x = column.values[rows]
    partners = [other.values[rows] for other in (*own.values(), *others) if isinstance(other, Numeric)]
    return any(
        _follows_order(y, x)
        or _is_banding(y, x)
        or _is_banding(x, y)
        or any(_is_sum_or_product(y, x, other) for other in partners)
        for y in responses
    )


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2


def _follows_order(y: Floats, x: Floats) -> bool:
    """Whether x rises or falls with y, or with the distance of y from one value, as a log or a square does."""
    turns = [float(at) for at in (y[x.argmin()], y[x.argmax()], 0, y.mean())]
    x_ranks = _ranks(x)
    return any(
        _share_left(x_ranks, _ranks(form)) < 1 - SAME_ORDER**2 for form in (y, *(np.abs(y - at) for at in turns))
    )


def _is_banding(y: Floats, levels: Floats | Ints) -> bool:
    """Whether the levels cut y into bands. Groups that really differ overlap, or else leave a gap."""
    codes = np.unique(levels, return_inverse=True)[1]
    order = np.lexsort((codes, y))
    cuts = np.flatnonzero(np.diff(codes[order]))
    if not 0 < len(cuts) == codes.max() <= len(y) // 3:
        return False
    within = (y - (np.bincount(codes, y) / np.bincount(codes))[codes]).std()
    return bool(within <= 1e-9 * y.std() or np.diff(y[order])[cuts].min() < within)


def _is_sum_or_product(y: Floats, x: Floats, other: Floats) -> bool:
    """Whether x and one other column give y exactly, as they do for a change, a share or a rate."""
    present = np.isfinite(other)
    if present.sum() < FEWEST_ROWS:
        return False
    for response, column, partner in product(*(_plain_and_log(values[present]) for values in (y, x, other))):
        if _share_left(response, column, partner) < ONLY_ROUNDING < _share_left(response, partner) / 10:
            return True
    return False


def _plain_and_log(values: Floats) -> list[Floats]:
    return [values, np.log(values)] if values.min() > 0 else [values]


def _share_left(y: Floats, *columns: Floats) -> float:
    """Returns 1 − R² of a regression on the columns."""
    design = np.array([(column - column.mean()) / (column.std() or 1) for column in columns])
    centred = y - y.mean()
    left = centred - np.linalg.lstsq(design @ design.T, design @ centred)[0] @ design
    return float(left @ left / (centred @ centred)) if centred.any() else 1.0
