"""Columns outside the model that look like clusters which the request did not declare."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from linecheck.checks.independence.clusters import INTRACLASS_CORRELATION, SharedLevel, shared_level
from linecheck.checks.independence.leakage import is_made_from_response
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import DataError
from linecheck.models.context import Context

# A column of fewer values is more likely a treatment or a trait than a sample of people or sites.
FEWEST_CLUSTERS = 6
# The question is put to a caller who did not ask, so it takes far more evidence than an alarm.
LEVEL = 0.001
# Unused columns otherwise cost nothing, so only so many of them are read, and so many cells in all.
MOST_COLUMNS, MOST_CELLS = 30, 1_000_000


def likely_cluster(context: Context) -> SharedLevel | None:
    """Returns the shared level of the column whose groups' residuals are most surely alike, if any are."""
    frame, working, found = context.frame, context.model.working, []
    if frame.clusters is not None or frame.selection.has_repeats or context.model.is_perfect:
        return None
    for name, column, groups in _identifiers(context):
        # A quantity such as age has a smooth effect, whereas the numbers that name people are in no order.
        beyond_trend = working.adding(_powers(column)) if isinstance(column, Numeric) else working
        if beyond_trend.is_exhausted or not (level := shared_level(beyond_trend, name, groups.codes, 1)):
            continue
        if level[1].p < LEVEL and level[1].sizes[INTRACLASS_CORRELATION] >= INTRACLASS_CORRELATION.warn_at:
            found += [] if is_made_from_response(frame, column, []) else [level[1]]
    return min(found, key=lambda level: (level.p, -level.variance_ratio), default=None)


def _identifiers(context: Context) -> Iterator[tuple[str, Column, Category]]:
    """Yields the unused columns of text or whole numbers that have no gaps, and whose values repeat."""
    frame = context.frame
    used = {*frame.scope.columns, *frame.spec.design_columns, frame.spec.order_by}
    spare = [name for name in frame.table.names if name not in used]
    for name in spare[: min(MOST_COLUMNS, MOST_CELLS // frame.table.n_rows)]:
        with suppress(DataError):
            column = frame.table.column(name).take(frame.rows)
            if isinstance(column, Numeric) and not (column.values == column.values.round()).all():
                continue
            groups = column.as_category().compact()
            if FEWEST_CLUSTERS <= len(groups.levels) <= frame.n / 2 and not groups.missing().any():
                yield name, column, groups


def _powers(column: Numeric) -> np.ndarray:
    ranks = np.unique(column.values, return_inverse=True)[1]
    scaled = ranks / ranks.max() - 0.5
    return np.array([scaled, scaled**2, scaled**3])
