import math

import numpy as np

from linecheck.checks.equal_variance import UnequalSpread
from linecheck.checks.evidence import Finding
from linecheck.models.spread import SpreadAlong, SpreadByGroup
from linecheck.prose import count, listing, number, quote
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS, HARMLESS_STANDARD_ERROR_RATIO
from linecheck.verdict.trust import misstatement
from linecheck.verdict.wording import common
from linecheck.verdict.wording.common import SEEN_RELIABLY, Words, fold, misstated, name, place


def alarm(assessment: Assessment, finding: Finding) -> Words:
    assert isinstance(finding, UnequalSpread)
    fit, spread = assessment.fit, finding.spread
    honest = assessment.spread_proof.standard_errors(fit.solution.contrasts)
    if isinstance(spread, SpreadAlong):
        seen, (term, ratio), why = _along(spread), common.most_misstated(fit, honest), "That"
    else:
        own = [j for block, columns in fit.positions if spread.grouping.node in block.term for j in columns]
        term, ratio = common.most_misstated(fit, honest, own)
        seen, lead = _by_group(finding, spread)
        is_the_reason = own and lead and (ratio > 1) == (lead < 0)
        why = f"The {'smaller' if lead < 0 else 'larger'} group is the noisier, which" if is_the_reason else "That"
    if misstatement(assessment) == "pass":
        meaning = "The slopes' classical standard errors happen to be close, but prediction intervals are"
    elif 1 / HARMLESS_STANDARD_ERROR_RATIO <= ratio <= HARMLESS_STANDARD_ERROR_RATIO:
        meaning = "That misstates the classical standard errors of some comparisons. Prediction intervals are"
    else:
        meaning = (
            f"{why} leaves the classical standard error of {term} {misstated(ratio)}, and its p-value too "
            f"{'small' if ratio > 1 else 'large'}. Prediction intervals are"
        )
    is_robust = assessment.method[0] != "classical"
    advice = [
        "Report the recommended intervals, which allow for this." if is_robust else "Set standard_errors to auto."
    ]
    if isinstance(spread, SpreadByGroup) or not spread.feature.is_bow_tie:
        advice += common.log_advice(fit) if _grows_with_mean(assessment, finding) else []
    if fit.spec.weight_type != "precision":
        return Words(seen, f"{meaning} too narrow in some places and too wide in others.", advice)
    if fit.root_weights is not None:
        advice.append("Check the weights: they should be 1/variance, and they do not even out the spread.")
    advice.append("Weights that follow the spread would make the estimates more precise; /v1/remedies works them out.")
    return Words(seen, f"{meaning} too narrow in some places and too wide in others.", advice)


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
    category, sds = spread.grouping.category, finding.group_sds
    assert sds is not None
    sizes, most, least = category.sizes(), int(spread.by_level.argmax()), int(spread.by_level.argmin())
    ends = [f"{number(sds[i], 2)} for {quote(category.levels[i])} ({count(sizes[i], 'row')})" for i in (most, least)]
    seen = f"Spread differs by {name(spread.grouping.name)}: the residual SD is {ends[0]} and {ends[1]}"
    if not 0.85 * sds[most] < spread.ratio * sds[least] < 1.15 * sds[most]:
        seen += f", which is about {fold(spread.ratio)} with chance and extreme rows discounted"
    return seen, int(sizes[most] - sizes[least])


def _grows_with_mean(assessment: Assessment, finding: UnequalSpread) -> bool:
    fitted = assessment.fit.fitted
    return bool((fitted - fitted.mean()) @ np.log(finding.spread.relative) > 0)


def passing(assessment: Assessment, nearest: Finding) -> Words:
    assert isinstance(nearest, UnequalSpread)
    fit, spread = assessment.fit, nearest.spread
    if nearest.p < assessment.peeling.levels["equal_variance"]:
        against = spread.axis.name if isinstance(spread, SpreadAlong) else spread.grouping.name
        return Words(f"Spread changes slightly with {name(against)} ({fold(spread.ratio)}), too little to matter")
    probes = assessment.judgements["equal_variance"].evidence.probes
    against = listing(list(dict.fromkeys(name(str(probe.variable)) for probe in probes)), last="or")
    # The log of |e| has an SD of about 0.75, and the middle 90% of an axis spans about 3 of its SDs.
    unseen = math.exp(SEEN_RELIABLY * 0.75 * 3 / math.sqrt(fit.df))
    limit = f"With {fit.n:,} rows, a change of less than about {fold(round(unseen, 1))} could have gone unseen."
    weighted = "the weighted residuals" if assessment.peeling.base.root_weights is not None else "the residuals"
    return Words(
        f"The spread of {weighted} shows no clear change with {against}",
        limit * (unseen > EFFECTS["sd_ratio"].warn_at * 1.4),
    )
