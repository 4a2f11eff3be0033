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
    told: list[Finding] = field(default_factory=list)
    """The same, but as measured on the model as given wherever that tells the same story."""
    explanation: list[CheckName] = field(default_factory=list)
    """The causes whose repair, together, ends this alarm."""
    is_peeled: bool = False
    """Whether the evidence was taken after other checks' repairs."""

    @property
    def explained_by(self) -> CheckName | None:
        return next(iter(self.explanation), None)

    @property
    def own_status(self) -> Status:
        """A symptom costs nothing beyond what its cause does."""
        return "pass" if self.explained_by or self.status == "not_assessed" else self.status


def judge(peeling: Peeling, data_quality: Judgement) -> dict[CheckName, Judgement]:
    judgements = {check: _cause(peeling, check) for check in peeling.causes if check in EXAMINERS}
    judgements["data_quality"] = data_quality
    others = {check: judgements.get(check) or _other(peeling, check, judgements) for check in EXAMINERS}
    return others | {"data_quality": data_quality}


def _cause(peeling: Peeling, check: CheckName) -> Judgement:
    level, evidence = peeling.levels[check], peeling.final[check]
    findings = sorted(peeling.causes[check], key=lambda f: -grading.SEVERITY[grading.grade(f, level)])
    status = grading.worst(["warn", *(grading.grade(finding, level) for finding in findings)])

    def as_given(finding: Finding) -> Finding:
        alike = (f for f in peeling.given_alarms(check) if f.story == finding.story)
        return next((f for f in alike if grading.grade(f, level) == grading.grade(finding, level)), finding)

    told = list(map(as_given, findings))
    return Judgement(status, evidence, findings, told, is_peeled=evidence is not peeling.given[check])


def _other(peeling: Peeling, check: CheckName, causes: dict[CheckName, Judgement]) -> Judgement:
    given, alarms = peeling.given[check], peeling.given_alarms(check)
    if check == "influence" and peeling.excused:
        status = grading.worst(["warn", *(grading.grade(f, peeling.levels[check]) for f in alarms)])
        return Judgement(
            grading.at_most(status, causes["linearity"].status),
            given,
            [peeling.excused],
            [peeling.excused],
            ["linearity"],
        )
    if alarms and (explanation := peeling.explanation(check)):
        explanation.sort(key=lambda cause: -grading.SEVERITY[causes[cause].status])
        status = grading.at_most(grading.grade(alarms[0], peeling.levels[check]), causes[explanation[0]].status)
        return Judgement(status, given, alarms[:1], alarms[:1], explanation)
    if not given.findings:
        return Judgement("not_assessed", given)
    # Rows that stand out only for want of another repair are not worth naming.
    evidence = peeling.final[check] if (alarms or check == "influence") and peeling.final[check].findings else given
    nearest = min(evidence.findings, key=lambda finding: finding.p)
    return Judgement("pass", evidence, evidence.findings, [nearest], is_peeled=evidence is not given)
