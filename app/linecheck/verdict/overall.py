"""Sums an assessment up as the verdict."""

from linecheck.checks.grading import SEVERITY, is_alarm
from linecheck.checks.narration import further_problems
from linecheck.checks.phrases import SMALL_SAMPLE_DF
from linecheck.prose import listing, quote, shorten
from linecheck.schemas.base import CheckName, check_title
from linecheck.schemas.checks import Trust, Verdict
from linecheck.schemas.effects import Focus
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.purpose import NEEDS
from linecheck.verdict.trust import trust_in


def verdict_on(assessment: Assessment, focus: Focus | None = None) -> Verdict:
    status, trust = assessment.status, trust_in(assessment)
    options = assessment.context.options
    need = NEEDS.get(options.purpose)
    primary = next(iter(assessment.problems), None)
    statuses = {name: judgement.status for name, judgement in assessment.judgements.items()}
    unassessed = [name for name in assessment.reported if statuses.get(name) == "not_assessed"]
    if assessment.obstacle:
        sentences = ["The assumptions cannot be checked.", assessment.obstacle]
    elif primary is None:
        sentences = _sound(assessment, unassessed)
    else:
        check = assessment.checks[primary].describe(assessment.case(primary))
        sentences = [check.summary, *_others(assessment)]
    if not assessment.obstacle:
        sentences += _on_lone_cluster(assessment)
        sentences = [need.lead(trust, focus), *sentences] if need else [*sentences, _what_to_use(trust, focus)]
    if changed := list(options.thresholds):
        sentences.append(f"Thresholds were changed on request ({listing(changed)}).")
    gated = need.status(trust) if need else status
    return Verdict(
        ok=status != "not_assessed" and SEVERITY[gated] < SEVERITY[options.fail_on],
        status=status,
        unassessed=unassessed,
        primary_issue=primary,
        summary=" ".join(filter(None, [focus.summary if focus else "", *sentences])),
        trust=trust,
    )


def _sound(assessment: Assessment, unassessed: list[CheckName]) -> list[str]:
    frame = assessment.frame
    caveats = [f"{listing([check_title(name) for name in unassessed])} could not be checked"] * bool(unassessed)
    if assessment.model.working.df < SMALL_SAMPLE_DF:
        caveats.append(f"with {frame.n:,} rows only a large problem would show")
    sentences = [f"No problem that matters was found{', but ' * bool(caveats)}{', and '.join(caveats)}."]
    if not frame.is_ordered and frame.clusters is None and frame.places is None:
        sentences.append("This takes the rows to be independent, which only the way they were collected can show.")
    return sentences


def _on_lone_cluster(assessment: Assessment) -> list[str]:
    clusters = assessment.frame.clusters
    return [
        f"The effect of {shorten(lone.term)} rests on one {shorten(clusters.name)}, "
        f"{quote(clusters.levels[lone.cluster])}, so it cannot be told from anything else that happened there."
        for lone in assessment.inference.lone_clusters[:1]
        if clusters
    ]


def _others(assessment: Assessment) -> list[str]:
    primary, *further = assessment.problems
    symptoms = [name for name, judgement in assessment.judgements.items() if judgement.explained_by == primary]
    asides = (finding.aside(assessment.frame) for name in further for finding in assessment.judgements[name].findings)
    return [*further_problems(symptoms, further), *filter(None, asides)]


def _what_to_use(trust: Trust, focus: Focus | None) -> str:
    other = "other " * (focus is not None and focus.status == "pass")
    if trust.estimates == "fail":
        return f"Do not rely on the {other}estimates until this is dealt with."
    if trust.estimates == "warn":
        return f"Treat the {other}estimates with some caution."
    # A fault too slight for the model as a whole can still move the one effect in focus.
    standing = "Apart from that effect, the estimates" if focus and focus.status == "fail" else "The estimates"
    if trust.recommended_intervals == "fail":
        return f"{standing} stand, but none of the {other}intervals do."
    if trust.recommended_intervals == "warn":
        return f"{standing} stand; treat all {other}intervals and p-values with some caution."
    if is_alarm(trust.confidence_intervals):
        return f"{standing} stand; report them with the recommended intervals, not the classical ones."
    return f"{standing} and their intervals stand." * is_alarm(trust.prediction_intervals)
