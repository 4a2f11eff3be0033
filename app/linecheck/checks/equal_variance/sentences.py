"""What is said about unequal spread."""

import math

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.equal_variance.probes import SD_RATIO, UnequalSpread
from linecheck.checks.equal_variance.spread import SpreadAlong, SpreadByGroup
from linecheck.checks.evidence import Finding
from linecheck.checks.narration import Words
from linecheck.checks.phrases import (
    CHOOSE_ERRORS,
    LET_ERRORS_BE_CHOSEN,
    SEEN_RELIABLY,
    USE_RECOMMENDED,
    errors_to_quote,
    fold,
    log_advice,
    misstated,
    most_misstated,
    name,
    place,
)
from linecheck.edits.structures import variance_by_level
from linecheck.inference.errors import HARMLESS_RATIO
from linecheck.prose import count, listing, number, quote, sentence
from linecheck.schemas.base import Action


def alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, UnequalSpread)
    frame, spread = case.context.frame, finding.spread
    inference, coefficients = case.inference, case.context.model.coefficients
    honest = errors_to_quote(case)
    if isinstance(spread, SpreadAlong):
        seen, (term, ratio), why = _along(spread), most_misstated(case, honest), "That"
    else:
        own = [j for block, columns in coefficients.by_term if spread.grouping.node in block.term for j in columns]
        term, ratio = most_misstated(case, honest, own)
        seen, lead = _by_group(finding, spread)
        is_the_reason = own and lead and (ratio > 1) == (lead < 0)
        why = f"The {'smaller' if lead < 0 else 'larger'} group is the noisier, which" if is_the_reason else "That"
    if inference.misstatement == "pass":
        meaning = "The slopes' classical standard errors happen to be close, but prediction intervals are"
    elif 1 / HARMLESS_RATIO <= ratio <= HARMLESS_RATIO:
        meaning = "That misstates the classical standard errors of some comparisons. Prediction intervals are"
    else:
        meaning = (
            f"{why} leaves the classical standard error of {term} {misstated(ratio)}, and its p-value too "
            f"{'small' if ratio > 1 else 'large'}. Prediction intervals are"
        )
    is_robust = finding.is_allowed_for(inference)
    advice, actions = ([USE_RECOMMENDED], []) if is_robust else ([LET_ERRORS_BE_CHOSEN], [CHOOSE_ERRORS])
    if isinstance(spread, SpreadByGroup) or not spread.feature.is_bow_tie:
        advice += log_advice(frame) if _grows_with_mean(case, finding) else []
    if frame.weights.precisions is not None:
        advice.append("Check the weights: they should be 1/variance, and they do not even out the spread.")
    if isinstance(spread, SpreadByGroup) and (step := next(variance_by_level(case.context, spread.grouping), None)):
        advice.append(f"{sentence(step.action)}, for more precise estimates and intervals that follow the spread.")
        actions.append(Action(sentence(step.action), "/model/variance_by", step.changes["variance_by"]))
    elif frame.spec.weight_type == "precision":
        advice.append("Weights that follow the spread would give more precise estimates; the remedies work them out.")
    return Words(seen, f"{meaning} too narrow in some places and too wide in others.", advice, actions)


def _along(spread: SpreadAlong) -> str:
    axis, (least, most) = spread.axis, spread.ends
    if spread.feature.is_bow_tie:
        waist, is_narrow = place(axis, spread.feature.centre), spread.slope > 0
        return (
            f"Spread is {'smallest' if is_narrow else 'largest'} where {name(axis.name)} is near {waist} and "
            f"{'grows' if is_narrow else 'shrinks'} {fold(spread.ratio)} toward the ends"
        )
    low, high = (place(axis, end) for end in sorted((least, most)))
    change = "grows" if most > least else "shrinks"
    return f"Spread {change} {fold(spread.ratio)} as {name(axis.name)} rises from {low} to {high}"


def _by_group(finding: UnequalSpread, spread: SpreadByGroup) -> tuple[str, int]:
    """Also how many more rows the noisiest group has than the quietest."""
    assert finding.group_sds is not None
    # A group that is fitted exactly is left with rounding error, which is no spread to quote.
    category, sds = spread.grouping.category, finding.group_sds * (finding.group_sds > 1e-9 * finding.group_sds.max())
    sizes, most, least = category.sizes, int(spread.by_level.argmax()), int(spread.by_level.argmin())
    ends = [f"{number(sds[i], 2)} for {quote(category.levels[i])} ({count(sizes[i], 'row')})" for i in (most, least)]
    seen = f"Spread differs by {name(spread.grouping.name)}: the residual SD is {ends[0]} and {ends[1]}"
    if not 0.85 * sds[most] < spread.ratio * sds[least] < 1.15 * sds[most]:
        seen += f", which is about {fold(spread.ratio)} with chance and extreme rows discounted"
    return seen, int(sizes[most] - sizes[least])


def _grows_with_mean(case: Case, finding: UnequalSpread) -> bool:
    fitted = case.context.model.fitted
    return bool((fitted - fitted.mean()) @ np.log(finding.spread.relative) > 0)


def passing(case: Case, nearest: Finding) -> Words:
    assert isinstance(nearest, UnequalSpread)
    frame, spread = case.context.frame, nearest.spread
    if nearest.p < case.standard.level:
        against = spread.axis.name if isinstance(spread, SpreadAlong) else spread.grouping.name
        return Words(f"Spread changes slightly with {name(against)} ({fold(spread.ratio)}), too little to matter")
    probes = case.judgement.evidence.probes
    against = listing(list(dict.fromkeys(name(probe.variables[0]) for probe in probes)), last="or")
    # The log of |e| has an SD of about 0.75, and the middle 90% of an axis spans about 3 of its SDs.
    unseen = math.exp(SEEN_RELIABLY * 0.75 * 3 / math.sqrt(case.context.model.working.df))
    limit = f"With {frame.n:,} rows, a change of less than about {fold(round(unseen, 1))} could have gone unseen."
    is_weighted = frame.weights.precisions is not None or frame.variance_groups is not None
    weighted = "the weighted residuals" if is_weighted else "the residuals"
    return Words(
        f"The spread of {weighted} shows no clear change with {against}",
        limit if unseen > SD_RATIO.warn_at * 1.4 else "",
    )
