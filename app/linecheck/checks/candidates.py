"""Independence from columns left out of the model."""

from dataclasses import dataclass

import numpy as np

from linecheck.checks.evidence import Finding, Probe
from linecheck.checks.linearity import missed_size
from linecheck.data.column import Column, Numeric
from linecheck.models.view import View
from linecheck.models.whitening import for_clusters
from linecheck.stats.added import added_columns_test, added_groups
from linecheck.stats.outcome import CannotRun, Outcome

MAX_DUMMIES = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class LeftOut(Finding):
    name: str
    column: Column

    @property
    def allowance(self) -> str:
        return self.name

    def repair(self, view: View) -> View:
        column, missing = self.column, self.column.missing()
        if isinstance(column, Numeric):
            return view.adding(np.array([np.where(missing, 0, column.values - np.nanmean(column.values)), missing]))
        if len(column.levels) <= MAX_DUMMIES:
            return view.adding(column.indicators().astype(float))
        codes = view.take(column.codes + 1)
        return view.whitened(for_clusters(codes, view.root_weights, self.effects["left_out_effect"] ** 2))


def adding_candidate(view: View, column: Column) -> Outcome:
    """The F test, on the rows where the column is present."""
    missing = column.missing()
    if view.n - np.count_nonzero(view.take(missing)) < view.q.shape[1] + 2:
        raise CannotRun("it is missing in nearly every row")
    view = view.without(np.flatnonzero(missing))
    if not isinstance(column, Numeric):
        return added_groups(view.q, view.e, view.take(column.codes), view.root_weights).test
    values = view.take(column.values)
    centred = values - values.mean() * view.context.fit.spans_constant
    return added_columns_test(view.q, view.e, view.treated(centred[None] / (np.abs(centred).max() or 1)))


def left_out(view: View, columns: dict[str, Column], share: float) -> list[tuple[Probe, Finding]]:
    found: list[tuple[Probe, Finding]] = []
    for name, column in columns.items():
        try:
            test = adding_candidate(view, column)
        except CannotRun:
            continue
        p, effects = min(test.p * len(columns) / share, 1.0), {"left_out_effect": missed_size(view, test)}
        probe = Probe("left_out", "F test of adding the column", test, name)
        found.append((probe, LeftOut(key=("candidate", name), p=p, effects=effects, name=name, column=column)))
    return found
