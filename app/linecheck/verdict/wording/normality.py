from linecheck.checks.evidence import Finding
from linecheck.checks.normality import Misshape
from linecheck.prose import number, quote
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.trust import leans_on_normality
from linecheck.verdict.wording.common import Words, kind_of_response, log_advice, name, response

# Below these row counts the test misses even a strong skew, and then a moderate one.
BLIND_BELOW, WEAK_BELOW = 25, 80


def _shape(finding: Misshape) -> str:
    """Whichever of skew and tails contributes more to the departure."""
    if finding.skewness**2 >= abs(finding.kurtosis) / 3 and abs(finding.skewness) > 0.2:
        return f"skewed to the {'right' if finding.skewness > 0 else 'left'} (skewness {number(finding.skewness, 2)})"
    kurtosis = f"(excess kurtosis {number(finding.kurtosis, 2)})"
    return f"heavy-tailed {kurtosis}" if finding.kurtosis > 0 else f"flat or in separate clumps {kurtosis}"


def _residuals(finding: Misshape) -> str:
    where = f" where {name(finding.variable)} is {quote(finding.level)}" if finding.variable else ""
    return f"The residuals{where}"


def alarm(assessment: Assessment, finding: Finding) -> Words:
    assert isinstance(finding, Misshape)
    fit, shape = assessment.fit, _shape(finding)
    if leans_on_normality(assessment):
        meaning = f"Classical prediction intervals are wrong, and with {fit.n:,} rows p-values are only approximate."
    else:
        meaning = (
            f"With {fit.n:,} rows that does little to the coefficients' intervals, but classical prediction "
            "intervals are wrong."
        )
    advice = log_advice(fit) if shape.startswith("skewed to the right") or kind_of_response(fit) else []
    if shape.startswith("flat"):
        advice.append("Look for a grouping that the model leaves out: options.candidates tests other columns.")
    if shape.startswith("heavy"):
        advice.append("Check the most extreme rows for errors. If they are real, robust regression is more precise.")
    advice.append("For new rows, use the recommended bounds from /v1/predict, which follow the residuals' shape.")
    if fit.is_binary:
        return Words(
            f"The response, {response(fit)}, has only two values, so the residuals cannot be normal",
            meaning,
            advice[:1],
        )
    return Words(f"{_residuals(finding)} are {shape}", meaning, advice)


def passing(assessment: Assessment, nearest: Finding) -> Words:
    assert isinstance(nearest, Misshape)
    n, judgement = assessment.fit.n, assessment.judgements["normality"]
    if nearest.p < assessment.peeling.levels["normality"]:
        return Words(f"{_residuals(nearest)} are slightly {_shape(nearest)}, too little to matter")
    groups = ", pooled or within subgroups" * (len(judgement.evidence.probes) > 1)
    unseen = "even a strong skew" if n < BLIND_BELOW else "a moderate skew"
    return Words(
        f"The residuals show no clear departure from a normal shape{groups}",
        f"With {n:,} rows, {unseen} could have gone unseen." * (n < WEAK_BELOW),
    )
