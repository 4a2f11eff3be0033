"""The tie-breaks between flagged rows and a long tail. Skew and heavy tails make outliers too."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linecheck.checks.evidence import Evidence
from linecheck.checks.grading import Standard
from linecheck.checks.influence.findings import Outliers
from linecheck.checks.influence.thresholds import COEFFICIENT_SHIFT, SPOILED_SHAPE
from linecheck.checks.normality.probes import QUANTILE_GAP, NonNormality
from linecheck.schemas.base import CheckName
from linecheck.stats.normal import kurtosis_p, skew_over_outliers
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import Resolution, Symptom
from linecheck.verdicts.tie_breaks import BENEFIT_OF_DOUBT, SHAPE_CHECKS, outliers_in, steering_rows

# Rows on one side are the end of a skew from these log odds up.
SKEW_LEAD = 1.0
# Modest outliers are the end of heavy tails if the other rows show such tails at this level.
LEANING_P = 0.07
# With fewer rows, kurtosis is too far from normally distributed to test.
KURTOSIS_FROM_ROWS = 100
# Rows that move a coefficient by this many standard errors are a problem of their own, whatever the tails are like.
STEERING_SHIFT = 3.5
# Setting aside this share of the rows, which do not steer, fakes no fault of a size that matters.
NO_TRIMMING = 0.001


def long_tail_subsumes_outliers(
    examiner: Examiner,
    found: Resolution,
    examine_all: Callable[[Examiner, Resolution], Resolution],
    examine_one: Callable[[Examiner, Resolution, CheckName], Resolution],
) -> Resolution:
    rows, shape = outliers_in(found), next((name for name in SHAPE_CHECKS if name in examiner.probed), None)
    if rows is None or shape is None or np.isin(rows.positions, steering_rows(examiner)).any():
        return found
    if not _are_a_tail(examiner, found, rows, found.evidence[shape], examiner.standards[shape]):
        return found
    tail = Symptom(found.causes[CheckName.INFLUENCE], shape)
    trial = replace(
        found.with_causes(CheckName.INFLUENCE, []).settling(CheckName.INFLUENCE), subsumed={CheckName.INFLUENCE: tail}
    )
    # Trimming a long tail moves the mean, and can fake a curve; so all is judged again with the rows in.
    was_trimmed = rows.is_apart and len(rows.positions) > NO_TRIMMING * examiner.base.n
    trial = examine_all(examiner, trial) if was_trimmed else examine_one(examiner, trial, shape)
    return trial if shape in trial.causes else found


def stray_rows_beat_their_shape(examiner: Examiner, found: Resolution) -> Resolution:
    """Among hundreds of rows, a slip of the pen is too small to move the fit, yet passes for a skew or heavy tails."""
    shapes = found.causes.get(CheckName.NORMALITY, [])
    if not shapes or not isinstance(shapes[0], NonNormality) or CheckName.INFLUENCE in {*found.causes, *found.subsumed}:
        return found
    level, standard = examiner.standards[CheckName.INFLUENCE].level, examiner.standards[CheckName.NORMALITY]
    suspects = [f for f in found.evidence[CheckName.INFLUENCE].findings if isinstance(f, Outliers) and f.is_apart]
    if not suspects or suspects[0].p >= level:
        return found
    rows = replace(suspects[0], sizes={**suspects[0].sizes, SPOILED_SHAPE: shapes[0].sizes[QUANTILE_GAP]})
    trial = found.with_causes(CheckName.INFLUENCE, [rows])
    rest = examiner.evidence(CheckName.NORMALITY, trial.repairs(but=CheckName.NORMALITY))
    if standard.alarms(rest) or _are_a_tail(examiner, found, rows, rest, standard):
        return found
    return trial.with_causes(CheckName.NORMALITY, [], rest)


def _are_a_tail(examiner: Examiner, found: Resolution, rows: Outliers, rest: Evidence, standard: Standard) -> bool:
    """`rest` is the evidence on normality without the rows."""
    if rows.is_gross or rows.sizes[COEFFICIENT_SHIFT] >= STEERING_SHIFT:
        return False
    if not rows.is_apart and len(rows.positions) > 1:
        return True
    # A missed curve skews residuals too, so the other repairs come first.
    working = examiner.repaired(found.repairs(but=CheckName.INFLUENCE))
    working = working.on_normal_scale
    residuals = working.residuals
    suspects = np.flatnonzero(np.isin(working.solver.positions(np.arange(working.n)), rows.positions))
    sides = set(np.sign(residuals[suspects]).tolist())
    if len(sides) == 1 and skew_over_outliers(residuals * sides.pop(), suspects) > SKEW_LEAD:
        return True
    # The less the rows matter, the less it takes to count them in with the rest.
    level = standard.level / (1 if rows.are_modest else BENEFIT_OF_DOUBT)
    if standard.at(level).alarms(rest):
        return True
    if not rest.findings or not isinstance(shape := rest.findings[0], NonNormality):
        return False
    n = len(residuals)
    return n >= KURTOSIS_FROM_ROWS and kurtosis_p(shape.kurtosis, n) < (LEANING_P if rows.are_modest else level)
