"""What is said about zeros and shape."""

from linecheck.checks.check import Case
from linecheck.checks.distribution.zeros import WrongZeros
from linecheck.checks.evidence import Finding
from linecheck.checks.narration import Words
from linecheck.checks.normality.probes import NonNormality
from linecheck.checks.phrases import name, response, varying
from linecheck.edits.zeros import for_counts
from linecheck.models.glm.outcomes import family_and_link
from linecheck.prose import count, number, quote
from linecheck.schemas.base import Action

SHAPES = {
    "right_skew": "has a longer upper tail than",
    "left_skew": "has a shorter upper tail, or a longer lower one, than",
    "heavy_tails": "has more extreme values, high and low, than",
    "flat": "is flatter, or more sharply cut off, than",
    "clumps": "is more bunched at a few values than",
}
FOLLOW_THE_DATA = "For new rows, use the recommended prediction intervals, which follow the data's own distribution."


def _zeros(case: Case, finding: WrongZeros) -> str:
    frame, expected = case.context.frame, number(finding.expected, 2) if finding.expected < 100 else None
    expects = "almost none" if finding.expected < 0.1 else expected or f"{finding.expected:,.0f}"
    rows = count(finding.observed, "row") if finding.observed else "no row"
    if finding.ones:
        ones = f"{finding.ones[0]:,}, where the model expects {expects} and {finding.ones[1]:,.0f}"
        return f"The response, {response(frame)}, is zero in {rows} and 1 in {ones}"
    return f"The response, {response(frame)}, is zero in {rows}, where the model expects {expects}"


def _shape(case: Case, finding: NonNormality) -> str:
    frame = case.context.frame
    where = f"Where {name(finding.variable)} is {quote(finding.level)}, the" if finding.variable else "The"
    family = family_and_link(frame.spec)[0].title
    return f"{where} distribution of {varying(frame)} {SHAPES[finding.shape]} the {family} family gives it"


def alarm(case: Case, finding: Finding) -> Words:
    frame = case.context.frame
    errors = "The classical standard errors are off too." if case.inference.misstatement != "pass" else ""
    if isinstance(finding, NonNormality):
        advice = [FOLLOW_THE_DATA]
        if frame.spec.family == "gamma" and finding.shape == "right_skew" and not frame.spec.zeros:
            advice.append(f"Least squares on the log of {response(frame)} suits a longer tail.")
        meaning = f"The estimates need only the right mean, but classical prediction intervals are wrong. {errors}"
        return Words(_shape(case, finding), meaning.strip(), advice)
    assert isinstance(finding, WrongZeros)
    if not finding.observed:
        return Words(
            _zeros(case, finding),
            "If zeros could not have been recorded, the fit is to the wrong mean and understates the effects.",
            ["If the count starts at 1, model it less 1, or use a zero-truncated model."],
        )
    hurdle = f"Use a hurdle model, in which a logistic part decides whether {response(frame)} is above zero."
    if frame.random:
        hurdle = (
            f"Fit two mixed models: a logistic one of whether {response(frame)} is above zero, and one of the rest."
        )
    steps = [step for step in for_counts(frame) if step.changes == {"family": frame.spec.family, "zeros": "hurdle"}]
    actions = [Action("Use a hurdle", "/model/zeros", "hurdle")] if steps else []
    meaning = "Something besides the count's own chance decides which rows are zero, so prediction intervals are wrong."
    return Words(_zeros(case, finding), f"{meaning} {errors}".strip(), [hurdle, FOLLOW_THE_DATA], actions)


def passing(case: Case, nearest: Finding) -> Words:
    frame, is_detected = case.context.frame, nearest.p < case.standard.level
    if isinstance(nearest, NonNormality) and is_detected:
        return Words(f"{_shape(case, nearest)}, but too slightly to matter")
    if isinstance(nearest, WrongZeros) and is_detected:
        return Words(f"{_zeros(case, nearest)}, which is too close to matter")
    if isinstance(nearest, NonNormality | WrongZeros):
        zeros = next((found for found in case.judgement.findings if isinstance(found, WrongZeros)), None)
        counted = f"{_zeros(case, zeros)}." if zeros and (zeros.observed or zeros.expected >= 1) else ""
        return Words(f"The distribution of {varying(frame)} shows no clear departure from the family's", counted)
    if frame.response_kind.is_binary:
        return Words("A yes or no has no shape beyond its probability, so its distribution cannot be wrong")
    return Words("A quasi family claims only a mean and a variance, so there is no distribution to hold the data to")
