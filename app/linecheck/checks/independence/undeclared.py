"""Columns outside the model that look like clusters which the request did not declare."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.independence.clusters import INTRACLASS_CORRELATION, SharedLevel, shared_level
from linecheck.checks.independence.leakage import is_made_from_response
from linecheck.data.column import Category, Column, Numeric
from linecheck.data.repeats import places_among
from linecheck.errors import DataError
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import CannotRun, Outcome, f_test

# A column of fewer values is more likely a treatment or a trait than a sample of people or sites.
FEWEST_CLUSTERS = 6
# The question is put to a caller who did not ask, so it takes far more evidence than an alarm.
LEVEL = 0.001
# Numbers are a quantity if one fifth of their values is this many times as common as another, or they show a trend.
HUMP, TREND_LEVEL = 2, 0.01
# Unused columns otherwise cost nothing, so only so many of them are read, and so many cells in all.
MOST_COLUMNS, MOST_CELLS = 30, 1_000_000


def likely_cluster(context: Context) -> SharedLevel | None:
    """Returns the shared level of the column whose groups' residuals are most surely alike, if any are."""
    frame, working, found = context.frame, context.model.working, []
    if frame.clusters or frame.places or frame.selection.has_repeats or context.model.is_perfect:
        return None
    for name, column, codes in _identifiers(context):
        if not (probed := shared_level(working, name, codes, 1)):
            continue
        probe, level = probed
        if level.p >= LEVEL or level.sizes[INTRACLASS_CORRELATION] < INTRACLASS_CORRELATION.warn_at:
            continue
        is_quantity = isinstance(column, Numeric) and (_is_humped(codes) or _has_trend(working, codes, probe.outcome))
        found += [] if is_quantity or is_made_from_response(frame, column, []) else [level]
    return min(found, key=lambda level: (level.p, -level.variance_ratio), default=None)


def _identifiers(context: Context) -> Iterator[tuple[str, Column, Ints]]:
    """Yields the unused columns of text or whole numbers that have no gaps, and whose values repeat."""
    frame = context.frame
    used = {*frame.scope.columns, *frame.spec.design_columns, frame.spec.order_by}
    spare = [name for name in frame.table.names if name not in used]
    for name in spare[: min(MOST_COLUMNS, MOST_CELLS // frame.table.n_rows)]:
        with suppress(DataError):
            if frame.table.is_free_text(name, frame.rows):
                continue
            column = frame.table.column(name).take(frame.rows)
            if (codes := _group_codes(column)) is not None and FEWEST_CLUSTERS <= codes.max() + 1 <= frame.n / 2:
                yield name, column, codes


def _group_codes(column: Column) -> Ints | None:
    """Numbers the values from 0, in their order. None for a column with gaps or fractions."""
    if isinstance(column, Category):
        return None if column.missing().any() else column.compact().codes
    values = column.values
    return places_among(np.unique(values), values) if (values == values.round()).all() else None


def _is_humped(codes: Ints) -> bool:
    """Whether some stretch of the values is much commoner than another, as it is of a measurement."""
    sizes = [part.mean() for part in np.array_split(np.bincount(codes), 5)]
    return bool(max(sizes) > HUMP * min(sizes))


def _has_trend(working: WorkingModel, codes: Ints, between: Outcome) -> bool:
    """Whether the groups' levels follow their numbers, as they follow an age but not the numbers that name people."""
    place = working.take(codes) / codes.max() - 0.5
    try:
        trend = working.solver.columns_test(np.array([place, place**2]))
        smooth, whole = (_share_explained(test) for test in (trend, between))
        return f_test(smooth, trend.df[0], whole - smooth, between.df[0] - trend.df[0]).p < TREND_LEVEL
    except CannotRun:
        return False


def _share_explained(test: Outcome) -> float:
    return test.statistic * test.df[0] / (test.statistic * test.df[0] + test.df[1])
