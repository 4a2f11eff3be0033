"""The columns of interactions, and what they would add to a fit."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.linearity.findings import Part
from linecheck.models.predictors import Grouping
from linecheck.models.working import WorkingModel
from linecheck.stats.added import Gains

# Whitened columns cannot be made a run of rows at a time, so they are made a few blocks at a time.
BATCH_CELLS, MOST_BLOCKS = 2_000_000, 70
# From so many columns and rows, it is quicker to add each row to its own column than to multiply all the zeros.
SPARSE_FROM_WIDTH, SPARSE_FROM_ROWS = 3, 2000

Pair = tuple[Part, Part]


def width_of(part: Part) -> int:
    return len(part.category.levels) - 1 if isinstance(part, Grouping) else 1


def columns_of(part: Part) -> Floats:
    return part.category.indicators(1).astype(float) if isinstance(part, Grouping) else part.scores[None]


def crossed(first: Part, second: Part) -> Floats:
    left = columns_of(first)
    return (left[:, None] * columns_of(second)).reshape(-1, left.shape[1])


def blocks_at_once(working: WorkingModel, width: int) -> int:
    return max(BATCH_CELLS // (width * working.n), 1) if working.solver.mixes_rows else MOST_BLOCKS


def product_gains(working: WorkingModel, pairs: list[Pair]) -> Iterator[tuple[Pair, float, int]]:
    """Yields the fall in the sum of squares from each interaction, and how many of its columns are new."""
    can_be_sparse = working.n >= SPARSE_FROM_ROWS and not working.solver.mixes_rows
    by_width, wide = defaultdict[int, list[Pair]](list), list[Pair]()
    for pair in pairs:
        width = _width(pair)
        (wide if can_be_sparse and width >= SPARSE_FROM_WIDTH else by_width[width]).append(pair)
    for width, alike in by_width.items():
        step = blocks_at_once(working, width)
        for batch in (alike[start : start + step] for start in range(0, len(alike), step)):
            yield from _totals(batch, _dense_gains(working, batch))
    if wide:
        yield from _totals(wide, _sparse_gains(working, wide))


def _width(pair: Pair) -> int:
    return width_of(pair[0]) * width_of(pair[1])


def _parts_in(pairs: list[Pair]) -> dict[str, Part]:
    return {part.name: part for pair in pairs for part in pair}


def _totals(pairs: list[Pair], gains: Gains) -> Iterator[tuple[Pair, float, int]]:
    return zip(pairs, (gains.scores**2).sum(axis=1).tolist(), gains.is_new.sum(axis=1).tolist(), strict=True)


def _dense_gains(working: WorkingModel, pairs: list[Pair]) -> Gains:
    columns, spans = list[Floats](), dict[str, range]()
    for name, part in _parts_in(pairs).items():
        spans[name] = range(len(columns), len(columns) + width_of(part))
        own = working.take(columns_of(part))
        columns.extend(own)
    factors = np.array([[(a, b) for a in spans[first.name] for b in spans[second.name]] for first, second in pairs])
    return working.solver.gains(partial(_products, columns, factors), (len(pairs), _width(pairs[0])))


def _products(columns: list[Floats], factors: Ints, rows: slice) -> Floats:
    chunk = np.array([column[rows] for column in columns])
    products = chunk[factors[..., 0]]
    products *= chunk[factors[..., 1]]
    return products


def _sparse_gains(working: WorkingModel, pairs: list[Pair]) -> Gains:
    """A narrower block is filled up with empty columns, which add nothing."""
    entries = {name: _entries(working, part) for name, part in _parts_in(pairs).items()}

    def cells(rows: slice) -> tuple[Ints, Floats]:
        columns, values = [], []
        for first, second in pairs:
            (left, left_values), (right, right_values) = entries[first.name], entries[second.name]
            columns.append(left[rows] * width_of(second) + right[rows])
            values.append(left_values[rows] * right_values[rows])
        return np.array(columns), np.array(values)

    return working.solver.cell_gains(cells, (len(pairs), max(map(_width, pairs))))


def _entries(working: WorkingModel, part: Part) -> tuple[Ints, Floats]:
    """Returns the one column of the variable that each row enters, and its value there: 0 at the first level."""
    if not isinstance(part, Grouping):
        return np.zeros(working.n, np.intp), working.take(part.scores)
    codes = working.take(part.category.codes)
    return np.maximum(codes - 1, 0), (codes > 0).astype(float)
