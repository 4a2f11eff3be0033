"""Tells causes from symptoms: each check is run again with the other checks' repairs in place."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linecheck.checks import equal_variance, independence, influence, linearity, normality
from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel
from linecheck.checks.equal_variance import UnequalSpread
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.influence import Outliers
from linecheck.checks.linearity import Misfit
from linecheck.checks.masked import masked_rows
from linecheck.checks.missing_codes import MissingCodes
from linecheck.checks.serial import Autocorrelation
from linecheck.models.context import Context
from linecheck.models.view import View
from linecheck.schemas.base import CheckName
from linecheck.verdict import grading
from linecheck.verdict.tails import are_a_tail, are_modest
from linecheck.verdict.thresholds import (
    BENEFIT_OF_DOUBT,
    CURVE_LEAD,
    EFFECTS,
    GROUP_LEAD,
    HINT_P,
    STRONG_EVIDENCE,
    SUSPECT_P,
)

# In the order in which they are examined.
EXAMINERS: dict[CheckName, Callable[[View], Evidence]] = {
    "influence": influence.examine,
    "linearity": linearity.examine,
    "independence": independence.examine,
    "equal_variance": equal_variance.examine,
    "normality": normality.examine,
}
# In the order in which repairs can be applied: rows, columns, weights, whitening.
REPAIRABLE: tuple[CheckName, ...] = ("data_quality", "influence", "linearity", "equal_variance", "independence")
MOST_REPAIRS: dict[CheckName, int] = {"linearity": 3, "equal_variance": 2}
MOST_SWEEPS = 3


class Peeling:
    def __init__(self, context: Context, codes: MissingCodes | None) -> None:
        self.excused: Outliers | None = None
        self.context, self.levels = context, grading.levels(context)
        self.base = View.examined(context).without((~context.fit.is_free).nonzero()[0])
        self._seen: dict[tuple[object, ...], Evidence] = {}
        self._last: tuple[list[Finding], View] = ([], self.base)
        self._hints: list[Finding] = []
        self.given = {check: self.evidence(check, []) for check in EXAMINERS}
        """On the model as given."""
        self.final = dict(self.given)
        """With the other checks' repairs."""
        self.causes: dict[CheckName, list[Finding]] = {}
        self._tail: list[Finding] = []
        self._settled: set[CheckName] = set()
        self.steering = influence.steering_rows(context.fit, self.given["influence"], self.levels["influence"])
        if codes:
            self.causes["data_quality"] = [codes]
            self.steering = self.steering[:0]
        else:
            self._unmask_group()
        if not self.causes:
            self._unmask_curve()
            self._prefer_curve()
        if self.causes or any(map(self.given_alarms, EXAMINERS)):
            self._sweep()
        self._fold_rows_into_tail()
        self._name_steering_rows()

    def _unmask_group(self) -> None:
        """Many wrong rows pass for a curve or a funnel. They win unless such a repair fits nearly as well."""
        hinted = [f for check in EXAMINERS for f in self.given[check].findings if f.p < self.context.options.alpha]
        if not hinted or self.context.response_kind.is_lumpy or self.base.is_spent:
            return
        positions = self.base.positions(masked_rows(self.base))
        known = [f.positions for f in self.given_alarms("influence") if isinstance(f, Outliers)]
        if len(positions) < 2 or any(np.isin(positions, rows).all() for rows in known):
            return
        group = influence.outlying(self.context, positions, 0.0, is_apart=True, is_gross=True)
        trimmed = self.view([group])
        if trimmed.is_spent or trimmed.q.shape[1] < self.base.q.shape[1]:
            return
        rivals = [f for f in hinted if isinstance(f, Misfit | LeftOut | SharedLevel)]
        if all(self.view([rival]).sigma > GROUP_LEAD * trimmed.sigma for rival in rivals):
            self.causes["influence"] = [group]
            self._settled.add("influence")

    def _fold_rows_into_tail(self) -> None:
        rows = self.causes.get("influence", [None])[0]
        if not isinstance(rows, Outliers) or np.isin(rows.positions, self.steering).any():
            return
        if are_a_tail(self.context.fit, rows, self.final["normality"], self.levels["normality"]):
            before = dict(self.causes), dict(self.final)
            self._tail = self.causes.pop("influence")
            self._settled.add("influence")
            # Trimming a long tail moves the mean, and can fake a curve; so all is judged again with the rows in.
            self._sweep() if rows.is_apart else self._examine("normality")
            if "normality" not in self.causes:
                (self.causes, self.final), self._tail = before, []

    def _name_steering_rows(self) -> None:
        """Only a better mean can excuse a row on which the estimates hang: spread or a long tail leave it steering."""
        if not len(self.steering):
            return
        rows = self.causes.get("influence", [None])[0]
        if isinstance(rows, Outliers):
            both = np.union1d(rows.positions, self.steering)
            self.causes["influence"] = [influence.outlying(self.context, both, rows.p, rows.is_apart, rows.is_gross)]
            return
        steering = influence.outlying(self.context, self.steering, 1.0, is_apart=True)
        bent = self.view(self.causes.get("linearity", []))
        if "linearity" in self.causes and (bent.is_spent or influence.cooks_distances(bent).max() < 1):
            self.excused = steering
        else:
            self.causes["influence"] = [*self.causes.get("influence", []), steering]

    def given_alarms(self, check: CheckName) -> list[Finding]:
        return grading.alarms(self.given[check], self.levels[check])

    def explanation(self, check: CheckName) -> list[CheckName]:
        """The causes whose repair ends this check's alarm: one if it does so alone, else all of them."""
        causes = {cause: self.causes[cause] for cause in REPAIRABLE if cause in self.causes}
        if self._tail:
            if check == "influence":
                return ["normality"]
            causes["normality"] = self._tail
        for cause, repairs in causes.items() if len(causes) > 1 else ():
            if not grading.alarms(self.evidence(check, repairs), self.levels[check]):
                return [cause]
        return list(causes)

    def evidence(self, check: CheckName, repairs: list[Finding]) -> Evidence:
        key = (check, *(repair.key for repair in repairs))
        if key not in self._seen:
            view = self.view(repairs)
            is_spent = view.is_spent or (bool(repairs) and view.is_only_rounding)
            found = Evidence() if is_spent else EXAMINERS[check](view)
            if repairs:
                found = replace(found, findings=[replace(f, after=(*repairs, *f.after)) for f in found.findings])
            self._seen[key] = found
        return self._seen[key]

    def view(self, repairs: list[Finding]) -> View:
        """Only the last is kept, as each is the size of the design."""
        applied, view = self._last
        if applied != repairs[: len(applied)]:
            applied, view = [], self.base
        for repair in repairs[len(applied) :]:
            view = view if view.is_spent else repair.repair(view)
        self._last = (repairs, view)
        return view

    def repairs(self, but: CheckName | None) -> list[Finding]:
        found = [finding for check in REPAIRABLE if check != but for finding in self.causes.get(check, ())]
        if but == "linearity" and "independence" not in self.causes:
            found += self._hints
        rows = self.causes.get("influence", [None])[0]
        if but == "influence" and isinstance(rows, Outliers) and rows.is_apart:
            # A curve or funnel can stretch to meet any far-out row, so the other rows must show it clearly.
            doubted = Misfit if are_modest(rows) else Misfit | UnequalSpread
            found = [f for f in found if not isinstance(f, doubted) or f.p < self.levels["linearity"] / STRONG_EVIDENCE]
        # Without a gap the rows may be the ends of a curve or funnel, which must be judged with them in.
        return [f for f in found if but == "normality" or not isinstance(f, Outliers) or f.is_apart]

    def _unmask_curve(self) -> None:
        """An outlier inflates the residual SD and hides a curve, which in turn hides the outlier."""
        suspects = [
            finding
            for finding in self.given["influence"].findings
            if isinstance(finding, Outliers)
            and finding.p < SUSPECT_P
            and finding.effects["sd_inflation"] > EFFECTS["sd_inflation"].warn_at
        ]
        if suspects and not self.given_alarms("linearity"):
            without = self.evidence("linearity", [suspects[0]])
            if curves := grading.alarms(without, self.levels["linearity"] / STRONG_EVIDENCE):
                self.causes["linearity"], self.final["linearity"] = curves[:1], without

    def _prefer_curve(self) -> None:
        """A curve's far end looks like outliers. It wins if it fits all rows better than a line fits the rest."""
        curves, rows = self.given_alarms("linearity"), self.given_alarms("influence")
        if curves and rows and isinstance(rows[0], Outliers):
            bent, trimmed = self.view(curves[:1]), self.view(rows[:1])
            if bent.is_spent or trimmed.is_spent:
                return
            further_columns = self.base.df - bent.df - 1
            lead = (trimmed.rss - bent.rss) / bent.sigma**2
            if lead > CURVE_LEAD * (1 + further_columns):
                self.causes["linearity"] = curves[:1]

    def _sweep(self) -> None:
        for _ in range(MOST_SWEEPS):
            before = len(self._seen), self._keys()
            for check in EXAMINERS:
                if check != "normality" and check not in self._settled:
                    self._examine(check)
            if before == (len(self._seen), self._keys()):
                break
        self._examine("normality")

    def _keys(self) -> list[object]:
        return [finding.key for finding in self.repairs("normality")]

    def _examine(self, check: CheckName) -> None:
        others, level = self.repairs(check), self.levels[check]
        evidence = self.final[check] = self.evidence(check, others)
        # Allowing for spread or dependence makes the test of a curve honest, where other repairs cost a test power.
        is_honest = check == "linearity" and not all(isinstance(repair, Outliers) for repair in others)
        found = grading.alarms(evidence, level, BENEFIT_OF_DOUBT if self.given_alarms(check) and not is_honest else 1)
        if check == "independence":
            found = _one_of_each_kind(found)
            if "linearity" in self.causes:
                self._hints = _one_of_each_kind([f for f in evidence.findings if f.p < HINT_P and _is_dependence(f)])
        elif check == "influence":
            found = sorted(found, key=lambda f: isinstance(f, Outliers) and not f.is_apart)[:1]
        else:
            found = found[:1]
            while 0 < len(found) < MOST_REPAIRS.get(check, 1):
                further = grading.alarms(self.evidence(check, others + found), level)
                if not (further := [f for f in further if f.key[:2] not in [known.key[:2] for known in found]]):
                    break
                found = [*found, further[0]]
        self.causes[check] = found
        if not found:
            del self.causes[check]


def _is_dependence(finding: Finding) -> bool:
    return isinstance(finding, SharedLevel) or (isinstance(finding, Autocorrelation) and finding.rho > 0)


def _one_of_each_kind(findings: list[Finding]) -> list[Finding]:
    """Candidates overlap, and a lag echoes in its multiples, so only the best of each is a repair of its own."""
    best: dict[object, Finding] = {}
    for finding in findings:
        best.setdefault((type(finding), isinstance(finding, Autocorrelation) and finding.lag == 1), finding)
    return sorted(best.values(), key=lambda finding: not isinstance(finding, LeftOut))
