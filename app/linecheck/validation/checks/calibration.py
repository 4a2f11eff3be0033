"""Are high predictions as right as low ones?"""

from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Finding, Threshold
from linecheck.checks.narration import Narrator, Words
from linecheck.prose import number
from linecheck.schemas.validate import ValidationCheckName
from linecheck.validation.bins import Bins
from linecheck.validation.checks import misses
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Pattern
from linecheck.validation.errors import Errors
from linecheck.validation.holdout import Holdout

# The calibration slope or its inverse. A weak model can be far too extreme and still miss by few SDs.
SLOPE_RATIO = Threshold("slope_ratio", 1.25, None)
# A straight line is the account of the errors when it explains this share of their pattern.
STRAIGHT = 0.5
# With a slope between these, the outcome hardly follows the predictions.
UNRELATED = (-0.15, 0.15)


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    found = misses.patterns_along(holdout, errors, [holdout.by_prediction], lambda bins, _: _places(holdout, bins))
    [finding] = found.findings
    is_tilted = any(probe.name == "slope" and probe.outcome.p < holdout.options.alpha / 10 for probe in found.probes)
    if holdout.spec.kind == "quantile" or not is_tilted:
        return found
    slope = 1 + _tilt(holdout, errors)[0]
    sizes = finding.sizes | {SLOPE_RATIO: max(slope, 1 / max(slope, 0.01))}
    return replace(found, findings=[replace(finding, sizes=sizes)])


def _places(holdout: Holdout, bins: Bins) -> Floats:
    if holdout.spec.kind == "probability":
        return special.logit(bins.centres.clip(holdout.chances.min(), holdout.chances.max()))
    return bins.centres


def _tilt(holdout: Holdout, errors: Errors) -> tuple[float, float]:
    """Returns the slope of the bins' misses on their predictions, and the share of their pattern that it explains."""
    binned = errors.levelled.by(holdout.by_prediction.codes.astype(np.intp), across_time=False)
    places = _places(holdout, holdout.by_prediction)
    moments = np.cov(places, binned.sizes if binned.is_rate else binned.misses, ddof=0, aweights=binned.importance)
    slope = float(moments[0, 1] / max(moments[0, 0], 1e-300))
    return slope, slope * float(moments[0, 1]) / max(float(moments[1, 1]), 1e-300)


def _alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Pattern)
    holdout, line = case.holdout, case.holdout.calibration_line
    detail = misses.segment_in_words(holdout, finding)
    if line is None or finding.after or _tilt(holdout, finding.errors)[1] < STRAIGHT:
        advice = "Recalibrate with a curve, such as isotonic regression, or refit with a more flexible model."
        return Words("How far off the predictions are depends on how high they are", f"{detail}.", [advice])
    slope = f"(calibration slope {number(line.slope, 2)}, where it should be 1)"
    if line.slope <= UNRELATED[0]:
        advice = "Check the sign, and which outcome counts as a yes."
        return Words(
            f"The predictions run the wrong way: the higher they are, the lower the outcome {slope}", "", [advice]
        )
    if line.slope < UNRELATED[1]:
        advice = "Check that the predictions belong to these rows, in this order and in these units."
        return Words(f"The outcome hardly follows the predictions {slope}", f"{detail}.", [advice])
    if line.slope < 1:
        advice = "Shrink the predictions toward their average, or refit with a simpler or more penalised model."
        return Words(f"The predictions are too extreme {slope}", f"{detail}.", [advice])
    advice = "Stretch the predictions away from their average, or refit with less shrinkage."
    return Words(f"The predictions vary too little {slope}", f"{detail}.", [advice])


def _passing(case: Case, finding: Finding) -> Words:
    line = case.holdout.calibration_line
    slope = "" if line is None else f" (calibration slope {number(line.slope, 2)})"
    if finding.p < case.standard.level:
        return Words(f"The errors change along the predictions{slope}, but too slightly to matter")
    return Words(f"The errors show no clear pattern along the predictions{slope}", misses.if_unsure(case, finding))


CHECK = Check(
    name=ValidationCheckName.CALIBRATION,
    applies_to=lambda holdout: holdout.by_prediction.count > 1,
    examine=examine,
    budget=25,
    thresholds=(*misses.IN_PATTERNS, SLOPE_RATIO),
    describe=Narrator(_alarm, _passing).paragraph,
    once_repaired="the predictions are recalibrated",
)
