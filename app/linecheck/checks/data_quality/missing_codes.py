"""Numbers such as 9999 or −99 that stand for "missing", and would otherwise pass for influential rows."""

import re
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding
from linecheck.data.column import Category, Numeric
from linecheck.models.frame import ModelFrame
from linecheck.models.working import WorkingModel

# Nines, perhaps ending in the 6, 7 or 8 that surveys use for other kinds of gap; a run of 7s or 8s; or −9.
CODE = re.compile(r"-?(9+[6-9](\.9+)?|77+|88+)|-9")
# One row is enough to suspect a code from this size up, or from a tenth of it when it is negative.
UNMISTAKABLE = 990
# A code lies more than this many of the column's smallest steps from the other values.
GAP_STEPS = 4
# With this many other values and none below zero, a negative code need not be far from them.
ENOUGH_TO_SHOW_A_FLOOR = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class MissingCodes(Finding):
    codes: dict[str, list[float]]
    """By column."""
    positions: Ints

    @property
    def allowance(self) -> str:
        return "the codes for missing"

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.without(self.positions)


def missing_codes(frame: ModelFrame) -> MissingCodes | None:
    formula = frame.formula
    quantities = [
        formula.response,
        *(v for v in formula.variables if not isinstance(frame.variables[v.text], Category)),
    ]
    found: dict[str, list[float]] = {}
    is_coded = np.zeros(frame.n, bool)
    for name in sorted({name for node in quantities for name in node.columns}):
        column = frame.scope.columns.get(name)
        if isinstance(column, Numeric) and not column.is_date and (codes := _codes(column.values)):
            found[name] = codes
            is_coded |= np.isin(column.values, codes)
    if not found:
        return None
    return MissingCodes(key=("codes",), p=0.0, sizes={}, codes=found, positions=np.flatnonzero(is_coded))


def _codes(values: Floats) -> list[float]:
    if not (_looks_like_code(values.min()) or _looks_like_code(values.max())):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ordinary = [i for i, value in enumerate(distinct.tolist()) if not _looks_like_code(value)]
    if len(ordinary) < 2:
        return []
    first, last, step = ordinary[0], ordinary[-1], float(np.diff(distinct).min())
    # Values that run on from the ordinary ones without a gap, as 97 to 99 do below 100, are ordinary too.
    while (
        first
        and distinct[first] - distinct[first - 1] <= GAP_STEPS * step
        and (distinct[first - 1] > 0 or distinct[first] < 0)
    ):
        first -= 1
    while last + 1 < len(distinct) and distinct[last + 1] - distinct[last] <= GAP_STEPS * step:
        last += 1
    low, high = distinct[first], distinct[last]
    has_floor = low >= 0 and counts[ordinary].sum() >= ENOUGH_TO_SHOW_A_FLOOR
    is_far = (distinct >= 2 * high - low) | (distinct <= 2 * low - high) | (has_floor & (distinct < 0))
    is_telling = (counts > 1) | (distinct >= UNMISTAKABLE) | (distinct <= -UNMISTAKABLE / 10)
    return distinct[is_far & is_telling].tolist()


def _looks_like_code(value: float) -> bool:
    return CODE.fullmatch(f"{value:.15g}") is not None
