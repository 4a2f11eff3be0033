"""A fixed sample of a large table, on which to see which changes deserve a trial on all the rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.content import Typed
from linecheck.data.table import Table
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.schemas.requests import ModelSpec

# Among so many rows, a fault of the size that matters is over five standard errors from none.
SAMPLE_ROWS = 3000
# With fewer, a trial on the sample saves too little to pay for trying the best again.
SAMPLED_FROM_ROWS = 5 * SAMPLE_ROWS
# With fewer groups than this in the sample, rows are drawn instead.
FEWEST_GROUPS = 40
# The sample holds only rows that the model uses, and numbers them anew.
EVERY_ROW = dict.fromkeys(("where", "subset", "exclude_rows", "one_per", "every_nth"))


@dataclass(frozen=True)
class Sample:
    table: Table
    spec: ModelSpec


def sample_of(model: FittedModel) -> Sample | None:
    """Returns None for a small table, and for rows whose meaning rests on their neighbours or their frequencies."""
    frame = model.frame
    is_one_series = frame.is_ordered and frame.units is None
    if frame.n < SAMPLED_FROM_ROWS or is_one_series or frame.history or frame.places or frame.selection.has_repeats:
        return None
    table, rows = frame.table, np.sort(frame.rows[_is_drawn(frame, model.residuals.response)])
    columns = {name: partial(_column, frame, name, rows) for name in [*table.index, *table.names]}
    return Sample(Table(columns, index=table.index), frame.spec.model_copy(update=EVERY_ROW))


def _column(frame: ModelFrame, name: str, rows: Ints) -> Typed:
    return Typed(frame.table.column(name, (frame.spec.column_types or {}).get(name)).take(rows))


def _is_drawn(frame: ModelFrame, residuals: Floats) -> Bools:
    """Draws rows, or whole groups if there are many, evenly along their residuals. Their order plays no part."""
    share = SAMPLE_ROWS / frame.n
    groupings = [*frame.cluster_ways, *frame.absorbed, *(grouping.groups for grouping in frame.random)]
    groups = max(groupings, key=lambda groups: len(groups.levels), default=None)
    if groups is None or share * len(groups.levels) < FEWEST_GROUPS:
        return _evenly_along(residuals, share)
    return _evenly_along(np.bincount(groups.codes, residuals**2).astype(float), share)[groups.codes]


def _evenly_along(values: Floats, share: float) -> Bools:
    is_drawn = np.zeros(len(values), bool)
    is_drawn[np.argsort(values)[np.arange(0.5 / share, len(values), 1 / share).astype(np.intp)]] = True
    return is_drawn
