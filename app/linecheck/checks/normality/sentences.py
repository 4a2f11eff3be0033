"""What is said about the residuals' shape."""

from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.narration import Words
from linecheck.checks.normality.harm import leans_on_normality
from linecheck.checks.normality.probes import SHARE_AT_A_BOUND, LumpyResponse, NonNormality
from linecheck.checks.phrases import kind_of_response, log_advice, name, response
from linecheck.edits import families
from linecheck.prose import number, percent, quote
from linecheck.schemas.base import Action

# Below these row counts the test misses even a strong skew, and then a moderate one.
BLIND_BELOW, WEAK_BELOW = 25, 80


def _shape(finding: NonNormality) -> str:
    skewness, kurtosis = f"(skewness {number(finding.skewness, 2)})", f"(excess kurtosis {number(finding.kurtosis, 2)})"
    return {
        "right_skew": f"skewed to the right {skewness}",
        "left_skew": f"skewed to the left {skewness}",
        "heavy_tails": f"heavy-tailed {kurtosis}",
        "flat": f"flat or in separate clumps {kurtosis}",
        "clumps": "bunched at a few values",
    }[finding.shape]


def _residuals(finding: NonNormality) -> str:
    where = f" where {name(finding.variable)} is {quote(finding.level)}" if finding.variable else ""
    return f"The residuals{where}"


def alarm(case: Case, finding: Finding) -> Words:
    frame = case.context.frame
    if leans_on_normality(case):
        meaning = f"Classical prediction intervals are wrong, and with {frame.n:,} rows p-values are only approximate."
    else:
        meaning = (
            f"With {frame.n:,} rows that does little to the coefficients' intervals, but classical prediction "
            "intervals are wrong."
        )
    if isinstance(finding, LumpyResponse):
        pile = frame.response_kind.pile
        what = "has only two values"
        if pile:
            bound = "ceiling" if pile.is_ceiling else "floor"
            what = f"is at its {bound} of {number(pile.value)} in {percent(pile.share)} of the rows"
        seen = f"The response, {response(frame)}, {what}, so the residuals cannot be normal"
        return Words(seen, f"{meaning} {kind_of_response(frame)}", log_advice(frame), families.actions(case.context))
    assert isinstance(finding, NonNormality)
    advice = log_advice(frame) if finding.shape == "right_skew" or kind_of_response(frame) else []
    actions = []
    if finding.shape == "flat":
        actions.append(Action("Test the other columns", "/options/candidates", "all"))
        advice.append("Look for a grouping that the model leaves out, by testing the other columns.")
    if finding.shape == "heavy_tails":
        advice.append("Check the most extreme rows for errors. If they are real, robust regression is more precise.")
    advice.append("For new rows, use the recommended prediction intervals, which follow the residuals' shape.")
    return Words(f"{_residuals(finding)} are {_shape(finding)}", meaning, advice, actions)


def passing(case: Case, nearest: Finding) -> Words:
    n, judgement = case.context.frame.n, case.judgement
    if not isinstance(nearest, NonNormality):
        share = percent(nearest.sizes[SHARE_AT_A_BOUND])
        return Words(f"The response is at a bound in {share} of the rows, too few to matter")
    if nearest.p < case.standard.level:
        return Words(f"{_residuals(nearest)} are slightly {_shape(nearest)}, too little to matter")
    groups = ", pooled or within subgroups" if len(judgement.evidence.probes) > 1 else ""
    unseen = "even a strong skew" if n < BLIND_BELOW else "a moderate skew"
    return Words(
        f"The residuals show no clear departure from a normal shape{groups}",
        f"With {n:,} rows, {unseen} could have gone unseen." if n < WEAK_BELOW else "",
    )
