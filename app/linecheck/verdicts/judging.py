"""Gives each probed check its status, once the causes are known."""

from collections.abc import Mapping

from linecheck.checks.check import Judgement, Stage
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import SEVERITY, at_most, worst
from linecheck.schemas.base import CheckName
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import REPAIR_ORDER, Resolution


def judge(
    examiner: Examiner, found: Resolution, inspected: Mapping[CheckName, Judgement]
) -> dict[CheckName, Judgement]:
    causes = {name: _cause(examiner, found, name) for name in examiner.probed if name in found.causes}
    known = {**causes, **inspected}
    return {
        name: causes.get(name) or _symptom(examiner, found, name, known) or _passing(examiner, found, name)
        for name in examiner.probed
    }


def _cause(examiner: Examiner, found: Resolution, name: CheckName) -> Judgement:
    standard, evidence = examiner.standards[name], found.evidence[name]
    findings = sorted(found.causes[name], key=lambda finding: -SEVERITY[standard.grade(finding)])

    def as_given(finding: Finding) -> Finding:
        alike = (_with_details(examiner, f) for f in examiner.alarms(name) if f.pattern == finding.pattern)
        as_bad = (f for f in alike if standard.grade(f) == standard.grade(finding))
        return next(as_bad, None) or _with_details(examiner, finding)

    as_reported = list(map(as_given, findings))
    is_after_repairs = evidence is not examiner.evidence(name)
    return Judgement(
        standard.grade_of_causes(findings), evidence, findings, as_reported, is_after_repairs=is_after_repairs
    )


def _symptom(
    examiner: Examiner, found: Resolution, name: CheckName, causes: Mapping[CheckName, Judgement]
) -> Judgement | None:
    """A symptom is never worse than its cause."""
    alarms, standard = examiner.alarms(name), examiner.standards[name]
    if explained := found.explained.get(name):
        findings, explanation = explained.findings, [explained.cause]
    elif alarms and (explanation := _explanation(examiner, found, name, causes)):
        findings = alarms[:1]
    else:
        return None
    status = at_most(worst(["warn", *map(standard.grade, alarms)]), causes[explanation[0]].status)
    as_reported = [_with_details(examiner, finding) for finding in findings]
    return Judgement(
        status, examiner.evidence(name), findings, as_reported, tuple(examiner.checks[c] for c in explanation)
    )


def _explanation(
    examiner: Examiner, found: Resolution, name: CheckName, causes: Mapping[CheckName, Judgement]
) -> list[CheckName]:
    """Returns the causes whose repair ends this check's alarm, worst first: one if it does so alone, or else all."""
    if name in found.subsumed:
        return [found.subsumed[name].cause]
    repairs = {cause: found.causes[cause] for cause in REPAIR_ORDER if cause in found.causes}
    repairs |= {symptom.cause: symptom.findings for symptom in found.subsumed.values()}
    worst_first = sorted(repairs, key=lambda cause: -SEVERITY[causes[cause].status])
    if len(repairs) > 1:
        for cause in worst_first:
            if not examiner.alarms(name, repairs[cause]):
                return [cause]
    return worst_first


def _passing(examiner: Examiner, found: Resolution, name: CheckName) -> Judgement:
    given, repaired, repair = examiner.evidence(name), found.evidence[name], examiner.checks[name].repair
    if not given.findings:
        return Judgement("not_assessed", given)
    # Rows that stand out only for want of another repair are not worth naming.
    names_rows = repair is not None and repair.stage is Stage.ROWS
    evidence = repaired if repaired.findings and (names_rows or examiner.alarms(name)) else given
    nearest = min(evidence.findings, key=lambda finding: finding.p)
    return Judgement("pass", evidence, evidence.findings, [nearest], is_after_repairs=evidence is not given)


def _with_details(examiner: Examiner, finding: Finding) -> Finding:
    sizing_repairs = [repair for repair in finding.after if not repair.is_dependence]
    return finding.with_details(examiner.context, lambda: examiner.repaired(sizing_repairs))
