"""Independence from columns left out of the model."""

from dataclasses import dataclass

import numpy as np

from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.data.column import Column, Numeric
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import CannotRun, Outcome

# The root mean square of what the column would explain, in residual SDs.
LEFT_OUT_EFFECT = Threshold("left_out_effect", 0.1, 0.25)
# A category of more levels is allowed for as random intercepts, which cost no columns.
MAX_DUMMIES = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class LeftOut(Finding):
    is_dependence = True
    plot_kinds = ("residuals_by_group",)
    name: str
    column: Column

    @property
    def allowance(self) -> str:
        return self.name

    def repair(self, working: WorkingModel) -> WorkingModel:
        column, missing = self.column, self.column.missing()
        if isinstance(column, Numeric):
            return working.adding(np.array([np.where(missing, 0, column.values - np.nanmean(column.values)), missing]))
        if len(column.levels) <= MAX_DUMMIES:
            return working.adding(column.indicators().astype(float))
        return working.with_random_intercepts(column.codes + 1, self.sizes[LEFT_OUT_EFFECT] ** 2)


def adding_candidate(context: Context, working: WorkingModel, column: Column) -> Outcome:
    """The F test, on the rows where the column is present."""
    missing = column.missing()
    if working.n - np.count_nonzero(working.take(missing)) < working.rank + 2:
        raise CannotRun("it is missing in nearly every row")
    working = working.without(np.flatnonzero(missing))
    if not isinstance(column, Numeric):
        return working.solver.group_intercepts(column.codes).test
    values = working.take(column.values)
    centred = values - values.mean() * context.model.spans_constant
    return working.solver.columns_test(centred[None] / (np.abs(centred).max() or 1))


def left_out(
    context: Context, working: WorkingModel, columns: dict[str, Column], share: float
) -> list[tuple[Probe, Finding]]:
    found: list[tuple[Probe, Finding]] = []
    for name, column in columns.items():
        try:
            test = adding_candidate(context, working, column)
        except CannotRun:
            continue
        p, sizes = min(test.p * len(columns) / share, 1.0), {LEFT_OUT_EFFECT: working.size_of(test)}
        probe = Probe("left_out", "F test of adding the column", test, (name,))
        found.append((probe, LeftOut(key=("candidate", name), p=p, sizes=sizes, name=name, column=column)))
    return found
