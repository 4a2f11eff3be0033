"""An assessment → each check as reported."""

from collections.abc import Callable

import numpy as np

from linecheck.checks import independence as independence_probes
from linecheck.checks.clusters import SharedLevel
from linecheck.checks.evidence import Finding
from linecheck.checks.influence import Outliers, SoleSupport
from linecheck.checks.normality import LumpyResponse
from linecheck.checks.reference import Given, as_result, run_references
from linecheck.prose import listing, sentence, shorten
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
    "data_quality": "the codes for missing are set aside",
}


def worded(assessment: Assessment, name: CheckName) -> Check:
    """The status and words, without tests."""
    if name in ("collinearity", "data_quality"):
        return (collinearity if name == "collinearity" else data_quality).check(assessment)
    judgement, (alarm, passing) = assessment.judgements[name], WORDINGS[name]
    if judgement.status == "not_assessed":
        return Check(status="not_assessed", summary=judgement.evidence.obstacle)
    is_pass = judgement.status == "pass"
    shown = judgement.told[0]
    words = (passing if is_pass else alarm)(assessment, shown)
    sentences, advice = [f"{sentence(_seen(shown, words))}.", words.meaning], words.advice
    if causes := judgement.explanation:
        once = listing([ONCE_REPAIRED[cause] for cause in causes])
        sentences[1] = f"But that goes away once {once}, so it is a symptom, not a second problem."
        advice = [f"Deal with {TITLES[causes[0]]} first, then check again."]
    elif not is_pass:
        for lead, finding in zip(("Also", "And"), judgement.told[1:], strict=False):
            further = alarm(assessment, finding)
            sentences.append(f"{lead}, {_seen(finding, further)}.")
            advice = advice + further.advice[:1]
    return Check(
        status=judgement.status,
        summary=" ".join(filter(None, sentences)),
        effect=grading.deciding_effect(shown),
        explained_by=judgement.explained_by,
        advice=list(dict.fromkeys(advice)),
    )


def _seen(finding: Finding, words: Words) -> str:
    """A clause that says what was allowed for first, wherever its figures are not those of the plotted residuals."""
    clause = words.seen[0].lower() + words.seen[1:]
    allowances = [shorten(repair.allowance, 80) for repair in finding.after if repair.allowance]
    if not allowances or isinstance(finding, Outliers | SoleSupport | LumpyResponse):
        return clause
    allowances = list(dict.fromkeys(allowances))
    return f"after allowing for {listing(allowances) if len(allowances) < 3 else 'the other departures'}, {clause}"


def reported(assessment: Assessment, name: CheckName, given: Given) -> Check:
    check = worded(assessment, name)
    if name == "influence":
        check.rows = assessment.fit.rows[assessment.flagged[:MOST_ROWS]].tolist()
        check.row_count = len(assessment.flagged)
    check.source_rows = assessment.context.source_rows(np.array(check.rows, np.intp))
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
