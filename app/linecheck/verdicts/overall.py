"""Sums an assessment up as the verdict: what can be used, what is wrong, and the one thing to do."""

import re

from linecheck.checks.check import Harm
from linecheck.checks.grading import SEVERITY, is_alarm, worst
from linecheck.checks.phrases import SMALL_SAMPLE_DF
from linecheck.prose import listing, quote, shorten, within_words
from linecheck.schemas.base import CheckName, Status, check_title
from linecheck.schemas.checks import Trust, Verdict
from linecheck.schemas.effects import Focus
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.faults import fault_of, instruction_for
from linecheck.verdicts.purpose import NEEDS, Need
from linecheck.verdicts.trust import trust_in

MOST_FURTHER = 2
Sentences = list[tuple[int, str]]
"""Each with its turn to be kept where there are too many words. Those of turn 0 are always kept."""


def verdict_on(assessment: Assessment, focus: Focus | None = None) -> Verdict:
    status, trust = assessment.status, trust_in(assessment)
    options = assessment.context.options
    need = NEEDS.get(options.purpose)
    statuses = {name: judgement.status for name, judgement in assessment.judgements.items()}
    unassessed = [name for name in assessment.reported if statuses.get(name) == "not_assessed"]
    if focus:
        sentences = [(0, focus.summary), *_beyond_focus(assessment, focus, trust, need)]
    elif assessment.obstacle:
        sentences = [(0, f"The assumptions cannot be checked. {assessment.obstacle}")]
    elif assessment.problems:
        sentences = _faulty(assessment, trust, need)
    else:
        sentences = _sound(assessment, trust, need, unassessed)
    if changed := list(options.thresholds):
        sentences.append((1 if focus else 0, f"Thresholds were changed on request ({listing(changed)})."))
    asked: list[Status] = [*([focus.status] if focus else []), *([need.status(trust)] if need else [])]
    headline = (
        "not_assessed" if "not_assessed" in (status, *asked) and "fail" not in asked else worst(asked or [status])
    )
    return Verdict(
        ok=headline != "not_assessed" and SEVERITY[headline] < SEVERITY[options.fail_on],
        headline=headline,
        status=status,
        unassessed=unassessed,
        primary_issue=next(iter(assessment.problems), None),
        summary=within_words(sentences),
        trust=trust,
    )


def _beyond_focus(assessment: Assessment, focus: Focus, trust: Trust, need: Need | None) -> Sentences:
    """Gives no second instruction."""
    if assessment.obstacle:
        return []
    if need and is_alarm(need.status(trust)):
        return [(1, f"Beyond that effect, the model {need.use(trust)}.")]
    if not assessment.problems or not (use := _least_usable(trust)):
        return []
    fault = fault_of(assessment, _most_harmful(assessment))
    return [] if fault in focus.summary else [(2, f"For other uses, {fault}, so {use}.")]


def _most_harmful(assessment: Assessment) -> CheckName:
    """Returns the problem behind what the summary leads with. Among equals, that is the one to repair first."""

    def cost(name: CheckName) -> tuple[int, int]:
        harm = harm_of(assessment.case(name)) if (harm_of := assessment.checks[name].harm) else Harm()
        return SEVERITY[harm.estimates], 0 if is_alarm(harm.estimates) else SEVERITY[harm.recommended_intervals]

    return max(assessment.problems, key=cost)


def _least_usable(trust: Trust) -> str | None:
    uses = {
        "other estimates": trust.estimates,
        "other intervals": trust.recommended_intervals,
        "prediction intervals": trust.prediction_intervals,
        "classical intervals": trust.confidence_intervals,
    }
    use = next((use for use, status in uses.items() if is_alarm(status)), None)
    return use and f"{use} {'mislead' if uses[use] == 'fail' else 'need caution'}"


def _sound(assessment: Assessment, trust: Trust, need: Need | None, unassessed: list[CheckName]) -> Sentences:
    frame, caveats = assessment.frame, []
    if unassessed:
        caveats.append(f"{listing([check_title(name) for name in unassessed])} could not be checked")
    if assessment.model.working.df < SMALL_SAMPLE_DF:
        caveats.append(f"with {frame.n:,} rows only a large problem would show")
    sentences = [(0, f"The model {need.use(trust)}.")] if need else []
    sentences.append((0, f"No problem that matters was found{', but ' if caveats else ''}{', and '.join(caveats)}."))
    if not frame.is_ordered and frame.clusters is None and frame.places is None:
        sentences.append((3, "This takes the rows to be independent, which only the way they were collected can show."))
    sentences += _on_lone_cluster(assessment)
    if is_alarm(trust.recommended_intervals):
        sentences.append((2, "Treat the intervals and p-values with some caution."))
    elif is_alarm(trust.confidence_intervals):
        sentences.append((2, "Report the recommended intervals, not the classical ones."))
    return sentences


def _faulty(assessment: Assessment, trust: Trust, need: Need | None) -> Sentences:
    primary = _most_harmful(assessment)
    further = [name for name in assessment.problems if name != primary]
    fault, instruction = fault_of(assessment, primary), instruction_for(assessment, primary)
    seen = re.split(r"(?<=\.) (?=[A-Z])", assessment.described(primary).summary)[0]
    if seen.lower().startswith(f"{fault} "):
        fault, seen = fault + seen[len(fault) : -1], ""  # It would only say the fault again, with a figure.
    is_usable = trust.estimates == trust.recommended_intervals == "pass"
    if need:
        lead = f"The model {need.use(trust)}{', although' if need.status(trust) == 'pass' else ':'} {fault}."
    else:
        lead = _what_stands(trust, fault)
    if is_usable and (need is None or need.status(trust) == "pass") and is_alarm(trust.confidence_intervals):
        instruction = "Report the recommended intervals."
    others = listing([fault_of(assessment, name) for name in further[:MOST_FURTHER]])
    asides = filter(None, (finding.aside(assessment.frame) for finding in assessment.causes))
    return [
        (0, lead),
        (4, seen),
        (3, f"Also, {others}." if others else ""),
        *_on_lone_cluster(assessment),
        (2, next((aside for aside in asides if aside != instruction), "")),
        (0, instruction),
    ]


def _what_stands(trust: Trust, fault: str) -> str:
    if trust.estimates == "fail":
        return f"The estimates cannot be relied on: {fault}."
    if trust.estimates == "warn":
        return f"The estimates can be used with some caution: {fault}."
    if trust.recommended_intervals == "fail":
        return f"The estimates stand, but none of the intervals do: {fault}."
    if trust.recommended_intervals == "warn":
        return f"The estimates stand, but their intervals and p-values need caution: {fault}."
    kinds = {"classical": trust.confidence_intervals, "prediction": trust.prediction_intervals}
    if not (spoilt := [kind for kind, status in kinds.items() if is_alarm(status)]):
        return f"The estimates and their intervals can be used, although {fault}."
    misleading = [kind for kind in spoilt if kinds[kind] == "fail"]
    harm = f"{listing(misleading)} intervals mislead" if misleading else f"{listing(spoilt)} intervals need caution"
    return f"The estimates and recommended intervals can be used. The {harm}: {fault}."


def _on_lone_cluster(assessment: Assessment) -> Sentences:
    clusters = assessment.frame.clusters
    return [
        (
            1,
            f"The effect of {shorten(lone.term)} rests on one {shorten(clusters.name)}, "
            f"{quote(clusters.levels[lone.cluster])}, so it cannot be told from anything else that happened there.",
        )
        for lone in assessment.inference.lone_clusters[:1]
        if clusters
    ]
