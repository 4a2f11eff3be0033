"""One assumption's status, and what it rests on."""

from dataclasses import dataclass, field

from linecheck.checks.evidence import Evidence, Finding
from linecheck.schemas.base import CheckName, Status
from linecheck.verdict import grading
from linecheck.verdict.peeling import EXAMINERS, Peeling


@dataclass(frozen=True)
class Judgement:
    status: Status
    evidence: Evidence
    findings: list[Finding] = field(default_factory=list)
    """Those that raise the alarm, worst first; for a pass, those that came nearest."""
    explained_by: CheckName | None = None
    is_peeled: bool = False
    """Whether the evidence was taken after other checks' repairs."""

    @property
    def own_status(self) -> Status:
        """A symptom costs nothing beyond what its cause does."""
        return "pass" if self.explained_by or self.status == "not_assessed" else self.status


def judge(peeling: Peeling) -> dict[CheckName, Judgement]:
    judgements = {check: _cause(peeling, check) for check in peeling.causes}
    return {check: judgements.get(check) or _other(peeling, check, judgements) for check in EXAMINERS}


def _cause(peeling: Peeling, check: CheckName) -> Judgement:
    level, evidence = peeling.levels[check], peeling.final[check]
    findings = sorted(peeling.causes[check], key=lambda f: -grading.SEVERITY[grading.grade(f, level)])
    status = grading.worst(["warn", *(grading.grade(finding, level) for finding in findings + evidence.findings)])
    return Judgement(status, evidence, findings, is_peeled=evidence is not peeling.given[check])


def _other(peeling: Peeling, check: CheckName, causes: dict[CheckName, Judgement]) -> Judgement:
    given, alarms = peeling.given[check], peeling.given_alarms(check)
    if alarms and (cause := peeling.explanation(check)):
        status = grading.at_most(grading.grade(alarms[0], peeling.levels[check]), causes[cause].status)
        return Judgement(status, given, alarms[:1], cause)
    if not given.findings:
        return Judgement("not_assessed", given)
    # Rows that stand out only for want of another repair are not worth naming.
    evidence = peeling.final[check] if (alarms or check == "influence") and peeling.final[check].findings else given
    return Judgement("pass", evidence, evidence.findings, is_peeled=evidence is not given)
