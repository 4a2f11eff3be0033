"""The columns along which errors are looked for."""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import DataError
from linecheck.models.frame import ModelFrame
from linecheck.models.variables import check_magnitudes
from linecheck.prose import listing, quote
from linecheck.schemas.base import Action, Note

MOST_BY_DEFAULT = 100
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|rownames))$|[a-z](Id|ID)$|^Unnamed: \d+$")
# A column that ranks this many rows just as the outcome or the error does was made from it.
ROWS_COMPARED, SAME_RANKS = 2000, 0.9999
FEWEST_TO_TELL = 20
# Probabilities are seldom saved with fewer than three decimals.
ROUNDING = 0.0011
CHOOSE_FEATURES = Action("Choose the features", "/predictions/features")


def feature(frame: ModelFrame, name: str) -> Column:
    column = frame.table.column(name, (frame.spec.column_types or {}).get(name))
    if frame.n < frame.table.n_rows or frame.times is not None or frame.selection.has_repeats:
        column = column.take(frame.rows)
    if isinstance(column, Category):
        return column.compact()
    check_magnitudes(np.array([[np.fmax.reduce(np.abs(column.values), initial=0)]]), [name])
    return column


def default_features(
    frame: ModelFrame, used: Collection[str], observed: Floats, predicted: Floats
) -> tuple[dict[str, Column], list[Note]]:
    found: dict[str, Column] = {}
    skipped: dict[str, list[str]] = {}
    sample = slice(None, None, max(frame.n // ROWS_COMPARED, 1))
    errors = observed[sample] - predicted[sample]
    outcomes = [_ranks(values) for values in (observed[sample], errors, np.abs(errors))]
    for name in (name for name in frame.table.names if name not in used):
        reason = f"beyond the first {MOST_BY_DEFAULT}" if len(found) == MOST_BY_DEFAULT else "unreadable"
        with suppress(DataError):
            if len(found) < MOST_BY_DEFAULT:
                column = feature(frame, name)
                if ID_NAME.search(name) or _names_rows(column, frame):
                    reason = "taken for an id"
                elif _follows(column, sample, outcomes):
                    reason = "made from the outcome"
                elif _restates(column, sample, predicted[sample]):
                    reason = "made from the prediction"
                else:
                    found[name] = column
                    continue
        skipped.setdefault(reason, []).append(quote(name))
    parts = "; ".join(f"{listing(names)} ({reason})" for reason, names in skipped.items())
    note = Note(code="features_left_out", message=f"Errors were not looked for along {parts}.")
    note.actions = [CHOOSE_FEATURES]
    return found, [note] if skipped else []


def _names_rows(column: Column, frame: ModelFrame) -> bool:
    """Whether it is text that seldom repeats, or numbers that count the rows."""
    if isinstance(column, Category):
        return len(column.levels) > max(frame.n // 2, 2)
    values = column.values
    if column.is_date or frame.n < FEWEST_TO_TELL or np.ptp(values) != frame.n - 1:
        return False
    return bool((np.diff(np.sort(values)) == 1).all())


def _values(column: Column, sample: slice) -> Floats:
    return column.values[sample] if isinstance(column, Numeric) else column.codes[sample].astype(float)


def _restates(column: Column, sample: slice, predicted: Floats) -> bool:
    """A classifier's output often holds the other class's probability too, and the likelier class."""
    if predicted.min() < 0 or predicted.max() > 1 or len(np.unique(predicted)) < FEWEST_TO_TELL:
        return False
    values, is_likelier = _values(column, sample), predicted > 0.5
    if np.allclose(values, 1 - predicted, atol=ROUNDING):
        return True
    is_clear = np.abs(predicted - 0.5) > ROUNDING
    yes, no = (np.unique(values[is_clear & side]) for side in (is_likelier, ~is_likelier))
    return len(yes) == len(no) == 1 and yes[0] != no[0]


def _follows(column: Column, sample: slice, outcomes: list[Floats]) -> bool:
    if len(values := _values(column, sample)) < FEWEST_TO_TELL:
        return False
    ranks = _ranks(values)
    return any(abs(ranks @ outcome) > SAME_RANKS for outcome in outcomes)


def _ranks(values: Floats) -> Floats:
    """Centred and of length 1, so that the product of two is their correlation."""
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - float(len(values))
    return ranks / (np.linalg.norm(ranks) or 1)
