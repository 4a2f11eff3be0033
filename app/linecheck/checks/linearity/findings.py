"""What the model's mean can lack, and from what size that matters."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Finding, Threshold
from linecheck.edits.curves import own_terms
from linecheck.formula.syntax import is_rescaling
from linecheck.formula.terms import Formula
from linecheck.models.context import Context
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.working import WorkingModel

# The root mean square of what the model misses, in residual SDs.
MISSED_CURVE = Threshold("missed_curve", 0.1, 0.25)
# The spline that is advised before any refit has sized one, and how much it adds to a curve that is there already.
ADVISED_DF, MORE_DF = 3, 2

Kind = Literal["curve", "interaction", "intercept", "term"]
Part = Predictor | Grouping


class Miss(NamedTuple):
    at: float
    by: float
    """How far the truth lies above the fit there, on the scale of the response."""


@dataclass(frozen=True, kw_only=True, eq=False)
class LackOfFit(Finding):
    kind: Kind
    parts: tuple[Part, ...]
    columns: Callable[[], Floats]
    """Makes what the model lacks, shape (k, n)."""
    bend: int = 0
    """1 or -1 where the curve is mostly a square that opens upward or downward."""
    is_confirmed: bool = True
    """Whether its size is a refit's, and not only the probe's approximation of one."""
    largest_miss: Miss | None = None

    @property
    def pattern(self) -> tuple[object, ...]:
        return self.kind, frozenset(part.name for part in self.parts), self.in_zero_part

    @property
    def allowance(self) -> str:
        names = " and ".join(part.name for part in self.parts)
        phrases = {"curve": f"the curve along {names}", "interaction": f"the interaction of {names}", "term": names}
        return phrases.get(self.kind, "an intercept")

    @property
    def along(self) -> tuple[Part, ...]:
        return self.parts

    def is_on_straight_line(self, formula: Formula) -> bool:
        """Whether the model has no other term in the column along which it bends."""
        node = self.parts[0].node
        return node is not None and all(is_rescaling(use, node) for use in formula.uses_of(node))

    def advised_spline(self, context: Context) -> int | None:
        """Returns the df of the spline that is advised for a curve in a column, or None where a square is."""
        node = self.parts[0].node
        if node is None or (self.bend and self.is_on_straight_line(context.frame.formula)):
            return None
        return max(ADVISED_DF, sum(map(len, own_terms(context, node).values())) + MORE_DF)

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.adding(self.columns())

    @classmethod
    def repair_all(cls, findings: Sequence[Self], working: WorkingModel) -> WorkingModel:
        return working.adding(np.vstack([finding.columns() for finding in findings]))

    @property
    def repair_key(self) -> Hashable:
        return self.key

    def with_details(self, context: Context, before: Callable[[], WorkingModel]) -> Self:
        """Finds a curve's largest miss within the middle nine tenths of its axis, where the curve is well known."""
        if not self.is_confirmed and (test := (working := self._own_part(before())).refit_test(self.columns)):
            confirmed = replace(self, sizes={MISSED_CURVE: working.size_of(test)}, is_confirmed=True)
            return confirmed.with_details(context, before)
        if self.kind != "curve" or not isinstance(axis := self.parts[0], Predictor):
            return self
        working = self._own_part(before())
        missed = working.missed_without(self.columns())
        values, (low, high) = working.take(axis.column.values), axis.quantiles(0.05, 0.95)
        row = int(np.argmax(np.abs(missed) * ((values >= low) & (values <= high))))
        return replace(self, largest_miss=Miss(values[row], missed[row]))

    def _own_part(self, working: WorkingModel) -> WorkingModel:
        return working.zero_part if self.in_zero_part and working.zero_part else working
