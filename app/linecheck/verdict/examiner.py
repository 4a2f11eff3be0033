"""Runs a model's probes, on the model as given or with repairs in place, and remembers the evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linecheck.checks.check import Check, Probing
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.grading import Standard
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel
from linecheck.schemas.base import CheckName


class Examiner:
    """It is only a cache: what it answers never depends on what it was asked before."""

    def __init__(self, context: Context, checks: dict[CheckName, Check], standards: dict[CheckName, Standard]) -> None:
        self.context, self.checks, self.standards = context, checks, standards
        self._procedures = {
            name: check.procedure for name, check in checks.items() if isinstance(check.procedure, Probing)
        }
        self.probed = list(self._procedures)
        self._evidence: dict[tuple[object, ...], Evidence] = {}
        self._last: tuple[list[Finding], WorkingModel] | None = None

    @cached_property
    def base(self) -> WorkingModel:
        model = self.context.model
        return model.working.without_sampling_weights().without(np.flatnonzero(~model.row_measures.has_residual))

    def evidence(self, name: CheckName, repairs: Sequence[Finding] = ()) -> Evidence:
        key = (name, *(repair.key for repair in repairs))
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
        """Keeps only the last working model, as each is the size of the design."""
        (applied, working), wanted = self._last or ([], self.base), list(repairs)
        if applied != wanted[: len(applied)]:
            applied, working = [], self.base
        for finding in wanted[len(applied) :]:
            working = working if working.is_exhausted else finding.repair(working)
        self._last = (wanted, working)
        return working
