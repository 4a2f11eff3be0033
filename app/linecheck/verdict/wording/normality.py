from linecheck.checks.evidence import Finding
from linecheck.checks.normality import LumpyResponse, Misshape
from linecheck.prose import number, percent, quote
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.trust import leans_on_normality
from linecheck.verdict.wording.common import Words, kind_of_response, log_advice, name, response

# Below these row counts the test misses even a strong skew, and then a moderate one.
BLIND_BELOW, WEAK_BELOW = 25, 80


def _shape(finding: Misshape) -> str:
    skewness, kurtosis = f"(skewness {number(finding.skewness, 2)})", f"(excess kurtosis {number(finding.kurtosis, 2)})"
    return {
        "right_skew": f"skewed to the right {skewness}",
        "left_skew": f"skewed to the left {skewness}",
        "heavy_tails": f"heavy-tailed {kurtosis}",
        "flat": f"flat or in separate clumps {kurtosis}",
        "clumps": "bunched at a few values",
    }[finding.shape]


def _residuals(finding: Misshape) -> str:
    where = f" where {name(finding.variable)} is {quote(finding.level)}" if finding.variable else ""
    return f"The residuals{where}"


def alarm(assessment: Assessment, finding: Finding) -> Words:
    fit = assessment.fit
    if leans_on_normality(assessment):
        meaning = f"Classical prediction intervals are wrong, and with {fit.n:,} rows p-values are only approximate."
    else:
        meaning = (
            f"With {fit.n:,} rows that does little to the coefficients' intervals, but classical prediction "
            "intervals are wrong."
        )
    if isinstance(finding, LumpyResponse):
        pile = fit.response_kind.pile
        what = "has only two values"
        if pile:
            bound = "ceiling" if pile.is_ceiling else "floor"
            what = f"is at its {bound} of {number(pile.value)} in {percent(pile.share)} of the rows"
        seen = f"The response, {response(fit)}, {what}, so the residuals cannot be normal"
        return Words(seen, f"{meaning} {kind_of_response(fit)}", log_advice(fit))
    assert isinstance(finding, Misshape)
    advice = log_advice(fit) if finding.shape == "right_skew" or kind_of_response(fit) else []
    if finding.shape == "flat":
        advice.append("Look for a grouping that the model leaves out: options.candidates tests other columns.")
    if finding.shape == "heavy_tails":
        advice.append("Check the most extreme rows for errors. If they are real, robust regression is more precise.")
    advice.append("For new rows, use the recommended bounds from /v1/predict, which follow the residuals' shape.")
    return Words(f"{_residuals(finding)} are {_shape(finding)}", meaning, advice)


def passing(assessment: Assessment, nearest: Finding) -> Words:
    n, judgement = assessment.fit.n, assessment.judgements["normality"]
    if not isinstance(nearest, Misshape):
        share = percent(nearest.effects["share_at_a_bound"])
        return Words(f"The response is at a bound in {share} of the rows, too few to matter")
    if nearest.p < assessment.peeling.levels["normality"]:
        return Words(f"{_residuals(nearest)} are slightly {_shape(nearest)}, too little to matter")
    groups = ", pooled or within subgroups" * (len(judgement.evidence.probes) > 1)
    unseen = "even a strong skew" if n < BLIND_BELOW else "a moderate skew"
    return Words(
        f"The residuals show no clear departure from a normal shape{groups}",
        f"With {n:,} rows, {unseen} could have gone unseen." * (n < WEAK_BELOW),
    )
