"""Runs a model's probes, on the model as given or with repairs in place, and remembers the evidence."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from linecheck.checks.check import Check, Probing
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.grading import Standard
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel
from linecheck.schemas.base import CheckName

# Repaired models are kept for others to build on while their bases hold this many values in all. The last always is.
KEPT_CELLS = 16_000_000


class Examiner:
    """It is only a cache. What was asked before decides which model a repair starts from, but not what it leads to."""

    def __init__(self, context: Context, checks: dict[CheckName, Check], standards: dict[CheckName, Standard]) -> None:
        self.context, self.checks, self.standards = context, checks, standards
        self._procedures = {
            name: check.procedure for name, check in checks.items() if isinstance(check.procedure, Probing)
        }
        self.probed = list(self._procedures)
        self._evidence: dict[tuple[object, ...], Evidence] = {}
        self._models: dict[tuple[Hashable, ...], WorkingModel] = {}

    @cached_property
    def base(self) -> WorkingModel:
        model = self.context.model
        return model.working.without_sampling_weights().without(np.flatnonzero(~model.row_measures.has_residual))

    def evidence(self, name: CheckName, repairs: Sequence[Finding] = ()) -> Evidence:
        repairs = _effective(repairs)
        key = (name, frozenset(repair.key for repair in repairs))
        if key not in self._evidence:
            working = self.repaired(repairs)
            is_exhausted = working.is_exhausted or (bool(repairs) and working.is_only_rounding)
            is_exhausted &= not (working.df and not repairs and self._procedures[name].sees_with_one_df(working))
            found = Evidence() if is_exhausted else self._procedures[name].examine(self.context, working)
            if repairs:
                found = replace(found, findings=[replace(f, after=(*repairs, *f.after)) for f in found.findings])
            self._evidence[key] = found
        return self._evidence[key]

    def alarms(self, name: CheckName, repairs: Sequence[Finding] = ()) -> list[Finding]:
        return self.standards[name].alarms(self.evidence(name, repairs))

    def repaired(self, repairs: Sequence[Finding]) -> WorkingModel:
        """Starts from the kept model that has most of these repairs, and makes those of one kind in one refit."""
        if not (wanted := {repair.repair_key: repair for repair in _effective(repairs)}):
            return self.base
        keys = tuple(wanted)
        made = max((made for made in self._models if self._leads_to(made, keys)), key=len, default=())
        working = self._models[made] if made else self.base
        self._keep(made, working)
        for _, alike in groupby((wanted[key] for key in keys if key not in made), type):
            if not working.is_exhausted:
                findings = list(alike)
                working = findings[0].repair_all(findings, working)
                made += tuple(finding.repair_key for finding in findings)
                self._keep(made, working)
        return working

    def _leads_to(self, made: tuple[Hashable, ...], wanted: tuple[Hashable, ...]) -> bool:
        """Rows, columns and weights can be changed in any order, until whitening has mixed the rows."""
        return made == wanted[: len(made)] or (set(made) <= set(wanted) and not self._models[made].solver.whiteners)

    def _keep(self, made: tuple[Hashable, ...], working: WorkingModel) -> None:
        if made:
            self._models.pop(made, None)
            self._models[made] = working
        while len(self._models) > 1 and sum(map(_cells, self._models.values())) > KEPT_CELLS:
            del self._models[next(iter(self._models))]


def _effective(repairs: Sequence[Finding]) -> list[Finding]:
    return [repair for repair in repairs if repair.allowance]


def _cells(working: WorkingModel) -> int:
    """Beside its basis, a model comes to hold about ten values for each row."""
    return working.n * (working.width + 10)
