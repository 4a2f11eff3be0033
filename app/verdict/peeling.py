"""Tells causes from symptoms: each check is run again with the other checks' repairs in place."""

from collections.abc import Callable

from app.checks import equal_variance, independence, influence, linearity, normality
from app.checks.candidates import LeftOut
from app.checks.clusters import SharedLevel
from app.checks.evidence import Evidence, Finding
from app.checks.influence import Outliers
from app.checks.serial import Autocorrelation
from app.model.context import Context
from app.model.view import View
from app.schemas.base import CheckName
from app.verdict import grading
from app.verdict.thresholds import BENEFIT_OF_DOUBT, CLEARLY_NORMAL_P, EFFECTS, STRONG_EVIDENCE, SUSPECT_P

# In the order in which they are examined.
EXAMINERS: dict[CheckName, Callable[[View], Evidence]] = {
    "influence": influence.examine,
    "linearity": linearity.examine,
    "independence": independence.examine,
    "equal_variance": equal_variance.examine,
    "normality": normality.examine,
}
# In the order in which repairs can be applied: rows, columns, weights, whitening.
REPAIRABLE: tuple[CheckName, ...] = ("influence", "linearity", "equal_variance", "independence")
MOST_REPAIRS: dict[CheckName, int] = {"linearity": 3, "equal_variance": 2}
MOST_SWEEPS = 3
# Dependence is allowed for when a curve is confirmed, unless there is no hint of it at all.
HINT_P = 0.5


class Peeling:
    def __init__(self, context: Context) -> None:
        self.levels = grading.levels(context)
        self.base = View.of(context).without((~context.fit.is_free).nonzero()[0])
        self._seen: dict[tuple[object, ...], Evidence] = {}
        self._last: tuple[list[Finding], View] = ([], self.base)
        self._hints: list[Finding] = []
        self.given = {check: self.evidence(check, []) for check in EXAMINERS}
        """On the model as given."""
        self.final = dict(self.given)
        """With the other checks' repairs."""
        self.causes: dict[CheckName, list[Finding]] = {}
        self.rows_are_a_tail = False
        self._unmask_curve()
        self._sweep()
        if self._are_rows_a_tail():
            self.rows_are_a_tail = True
            del self.causes["influence"]
            self._sweep()

    def given_alarms(self, check: CheckName) -> list[Finding]:
        return grading.alarms(self.given[check], self.levels[check])

    def explanation(self, check: CheckName) -> CheckName | None:
        """The cause whose repair ends this check's alarm: alone if one does, else the first of them."""
        if check == "influence" and self.rows_are_a_tail and "normality" in self.causes:
            return "normality"
        causes = [cause for cause in REPAIRABLE if cause in self.causes]
        for cause in causes * (len(causes) > 1):
            if not grading.alarms(self.evidence(check, self.causes[cause]), self.levels[check]):
                return cause
        return causes[0] if causes else None

    def evidence(self, check: CheckName, repairs: list[Finding]) -> Evidence:
        key = (check, *(repair.key for repair in repairs))
        if key not in self._seen:
            view = self.view(repairs)
            self._seen[key] = Evidence() if view.is_spent else EXAMINERS[check](view)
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

    def _sweep(self) -> None:
        for _ in range(MOST_SWEEPS):
            before = len(self._seen), self._keys()
            for check in EXAMINERS:
                if check != "normality" and not (check == "influence" and self.rows_are_a_tail):
                    self._examine(check)
            if before == (len(self._seen), self._keys()):
                break
        self._examine("normality")

    def _keys(self) -> list[object]:
        return [finding.key for finding in self.repairs("normality")]

    def _examine(self, check: CheckName) -> None:
        others, level = self.repairs(check), self.levels[check]
        evidence = self.final[check] = self.evidence(check, others)
        found = grading.alarms(evidence, level, BENEFIT_OF_DOUBT if self.given_alarms(check) else 1)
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
                if not (further := [f for f in further if f.key not in [known.key for known in found]]):
                    break
                found = [*found, further[0]]
        self.causes[check] = found
        if not found:
            del self.causes[check]

    def _are_rows_a_tail(self) -> bool:
        """Skew and heavy tails make outliers too. They are the cause when the other rows are not normal either."""
        rows = self.causes.get("influence", [None])[0]
        if not isinstance(rows, Outliers) or rows.is_gross:
            return False
        level, others = self.levels["normality"], self.repairs("influence")
        if not grading.alarms(self.evidence("normality", others), level, BENEFIT_OF_DOUBT):
            return False
        if not rows.is_apart and len(rows.positions) > 1:
            return True
        bar = level * BENEFIT_OF_DOUBT if rows.is_apart else CLEARLY_NORMAL_P
        return bool(grading.alarms(self.final["normality"], bar))


def _is_dependence(finding: Finding) -> bool:
    return isinstance(finding, SharedLevel) or (isinstance(finding, Autocorrelation) and finding.rho > 0)


def _one_of_each_kind(findings: list[Finding]) -> list[Finding]:
    """Candidates overlap, and a lag echoes in its multiples, so only the best of each is a repair of its own."""
    best: dict[object, Finding] = {}
    for finding in findings:
        best.setdefault((type(finding), isinstance(finding, Autocorrelation) and finding.lag == 1), finding)
    return sorted(best.values(), key=lambda finding: not isinstance(finding, LeftOut))
