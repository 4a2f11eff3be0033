"""An assessment → each check as reported."""

from collections.abc import Callable

from linecheck.checks import independence as independence_probes
from linecheck.checks.clusters import SharedLevel
from linecheck.checks.evidence import Finding
from linecheck.checks.reference import Given, as_result, run_references
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import Check, Clustering, IndependenceCheck, InfluenceCheck
from linecheck.verdict import grading
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.wording import (
    collinearity,
    data_quality,
    equal_variance,
    independence,
    influence,
    linearity,
    normality,
)
from linecheck.verdict.wording.common import TITLES, Words

MOST_ROWS = 100
MOST_PROBES = 50

Wording = Callable[[Assessment, Finding], Words]
WORDINGS: dict[CheckName, tuple[Wording, Wording]] = {
    "linearity": (linearity.alarm, linearity.passing),
    "independence": (independence.alarm, independence.passing),
    "equal_variance": (equal_variance.alarm, equal_variance.passing),
    "normality": (normality.alarm, normality.passing),
    "influence": (influence.alarm, influence.passing),
}
ONCE_REPAIRED: dict[CheckName, str] = {
    "linearity": "the model follows the mean",
    "independence": "the dependence between rows is allowed for",
    "equal_variance": "the unequal spread is allowed for",
    "normality": "the residuals' long tail is allowed for",
    "influence": "the flagged rows are set aside",
}


def worded(assessment: Assessment, name: CheckName) -> Check:
    """The status and words, without tests."""
    if name in ("collinearity", "data_quality"):
        return (collinearity if name == "collinearity" else data_quality).check(assessment)
    judgement, (alarm, passing) = assessment.judgements[name], WORDINGS[name]
    if judgement.status == "not_assessed":
        return Check(status="not_assessed", summary=judgement.evidence.obstacle)
    is_pass = judgement.status == "pass"
    shown = min(judgement.findings, key=lambda finding: finding.p) if is_pass else judgement.findings[0]
    words = (passing if is_pass else alarm)(assessment, shown)
    sentences, advice = [f"{words.seen}.", words.meaning], words.advice
    if cause := judgement.explained_by:
        sentences[1] = f"But that goes away once {ONCE_REPAIRED[cause]}, so it is a symptom, not a second problem."
        advice = [f"Deal with {TITLES[cause]} first, then check again."]
    elif not is_pass:
        for further in (alarm(assessment, finding) for finding in judgement.findings[1:3]):
            sentences.append(f"Also, {further.seen[0].lower()}{further.seen[1:]}.")
            advice = advice + further.advice[:1]
    return Check(
        status=judgement.status,
        summary=" ".join(filter(None, sentences)),
        effect=grading.deciding_effect(shown),
        explained_by=judgement.explained_by,
        advice=list(dict.fromkeys(advice)),
    )


def reported(assessment: Assessment, name: CheckName, given: Given) -> Check:
    check = worded(assessment, name)
    check.tests, check.skipped = run_references(given, name)
    if judgement := assessment.judgements.get(name):
        after = ", after the other checks' repairs" * judgement.is_peeled
        check.tests += [
            as_result(probe.name, probe.method + after, probe.outcome, probe.variable, probe.level, decisive=True)
            for probe in judgement.evidence.probes[:MOST_PROBES]
        ]
    if name == "independence":
        check.questions = independence.questions(assessment.fit)
        is_declared = independence_probes.is_declared(assessment.context)
        return IndependenceCheck(
            **vars(check), basis="declared" if is_declared else "row_order_only", clustering=_clustering(assessment)
        )
    if name == "influence":
        check.rows = assessment.fit.rows[assessment.flagged[:MOST_ROWS]].tolist()
        check.row_count = len(assessment.flagged)
        return InfluenceCheck(**vars(check), shifts=influence.shifts(assessment))
    return check


def _clustering(assessment: Assessment) -> Clustering | None:
    fit = assessment.fit
    for finding in assessment.judgements["independence"].evidence.findings:
        if isinstance(finding, SharedLevel) and fit.clusters is not None:
            return Clustering(
                clusters=len(fit.clusters.levels),
                intraclass_correlation=finding.intraclass_correlation,
                effective_sample_size=fit.n / finding.design_effect,
            )
    return None
