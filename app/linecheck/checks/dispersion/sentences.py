"""What is said about dispersion."""

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.dispersion.probes import OVERDISPERSION, WrongDispersion, rests_on_few_counts
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.equal_variance.spread import SpreadAlong
from linecheck.checks.evidence import Finding
from linecheck.checks.narration import Words
from linecheck.checks.phrases import (
    CHOOSE_ERRORS,
    LET_ERRORS_BE_CHOSEN,
    SEEN_RELIABLY,
    USE_RECOMMENDED,
    errors_to_quote,
    fold,
    misstated,
    most_misstated,
    name,
    varying,
)
from linecheck.edits import families
from linecheck.inference.errors import HARMLESS_RATIO
from linecheck.models.glm.outcomes import family_and_link
from linecheck.prose import listing, number, percent, quote, sentence
from linecheck.schemas.base import Action
from linecheck.schemas.ways_out import AS_FREQUENCIES


def alarm(case: Case, finding: Finding) -> Words:
    frame, inference = case.context.frame, case.inference
    family = family_and_link(frame.spec)[0]
    steps = list(families.with_another_variance(frame))
    if isinstance(finding, WrongDispersion):
        seen = f"The variance of {varying(frame)} is {_multiple(finding.ratio)} what the {family.title} family allows"
        meaning = _cost_of_size(case, finding)
        if finding.ratio < 1 or finding.needs_quasi_family:
            steps = [step for step in steps if step.changes.get("family", "").startswith("quasi")]
    else:
        assert isinstance(finding, UnequalSpread)
        seen, meaning = _pattern(case, finding, family.title), _cost_of_pattern(case)
    advice = [f"{sentence(step.action)}." for step in steps[:1]]
    fields = [(step, "family" if "family" in step.changes else "formula") for step in steps[:1]]
    actions = [Action(sentence(step.action), f"/model/{field}", step.changes[field]) for step, field in fields]
    is_robust = finding.is_allowed_for(inference)
    if rests_on_few_counts(case.context, finding):
        meaning += " A few large counts hold most of the events, so the recommended intervals are rather narrow too."
    else:
        advice.append(USE_RECOMMENDED if is_robust else LET_ERRORS_BE_CHOSEN)
    if family.measures == "counts" and frame.spec.weights and frame.spec.weight_type == "precision":
        advice.insert(
            0, "The weights are read as 1/variance. If they count repeated rows, declare them as frequencies."
        )
        actions.insert(0, AS_FREQUENCIES)
    return Words(seen, meaning, advice, actions + ([CHOOSE_ERRORS] if not is_robust else []))


def _multiple(ratio: float) -> str:
    return f"{number(ratio, 2)} times" if ratio > 1 else f"only {percent(ratio)} of"


def _pattern(case: Case, finding: UnequalSpread, family: str) -> str:
    spread, lead = finding.spread, f"The spread does not follow the {family} family: against what that allows, it"
    if not isinstance(spread, SpreadAlong):
        levels = spread.grouping.category.levels
        most, least = (quote(levels[int(at)]) for at in (spread.by_level.argmax(), spread.by_level.argmin()))
        return f"{lead} is {fold(spread.ratio)} larger where {name(spread.grouping.name)} is {most} than for {least}"
    along = name(spread.axis.name)
    if spread.feature.is_bow_tie:
        return f"{lead} {'grows' if spread.slope > 0 else 'shrinks'} {fold(spread.ratio)} toward both ends of {along}"
    ends = np.array(spread.ends)
    least, most = case.context.model.link.inverse(ends) if spread.axis is case.context.fitted else ends
    return f"{lead} {'grows' if least < most else 'shrinks'} {fold(spread.ratio)} as {along} rises"


def _cost_of_size(case: Case, finding: WrongDispersion) -> str:
    """Quotes the errors that the report sets side by side, which need not differ as much as the variances do."""
    predictions = f"prediction intervals are too {'narrow' if finding.ratio > 1 else 'wide'}"
    if finding.is_allowed_for(case.inference):
        term, ratio = most_misstated(case, case.inference.recommended.standard_errors)
        if max(ratio, 1 / ratio) > HARMLESS_RATIO and (ratio > 1) == (finding.ratio > 1):
            return f"The classical standard error of {term} is {misstated(ratio)}, and {predictions}."
    return f"The classical standard errors assume the family's variance, and {predictions}."


def _cost_of_pattern(case: Case) -> str:
    inference, uneven = case.inference, "too narrow in some places and too wide in others"
    if inference.misstatement == "pass":
        return f"The classical standard errors happen to be close, but prediction intervals are {uneven}."
    term, ratio = most_misstated(case, errors_to_quote(case))
    if max(ratio, 1 / ratio) <= HARMLESS_RATIO:
        return f"That misstates the classical standard errors of some comparisons. Prediction intervals are {uneven}."
    return f"The classical standard error of {term} is {misstated(ratio)}, and prediction intervals are {uneven}."


def passing(case: Case, nearest: Finding) -> Words:
    frame, is_detected = case.context.frame, nearest.p < case.standard.level
    family = family_and_link(frame.spec)[0].title
    if isinstance(nearest, UnequalSpread):
        if is_detected:
            return Words(
                f"The spread strays slightly from the {family} family's ({fold(nearest.spread.ratio)} at most)"
            )
        along = listing(list(dict.fromkeys(name(p.variables[0]) for p in case.judgement.evidence.probes)))
        return Words(f"The dispersion is estimated from the data, and the spread follows the family along {along}")
    assert isinstance(nearest, WrongDispersion)
    seen = f"The variance of {varying(frame)} is {number(nearest.ratio, 3)} times what the {family} family allows"
    unseen = 1 + SEEN_RELIABLY * nearest.standard_error
    limit = f"With these {frame.n:,} rows, up to about {number(unseen, 2)} times could have gone unseen."
    if is_detected:
        return Words(f"{seen}, too close to matter")
    return Words(f"{seen}, which is within chance", limit if unseen > (OVERDISPERSION.fail_at or 0) else "")
