"""What the fit lost to gaps and aliasing."""

import math

from linecheck.checks.check import Judgement
from linecheck.checks.data_quality.missing_codes import missing_codes
from linecheck.checks.evidence import Threshold
from linecheck.checks.grading import Standard, worst
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.rows import Drop
from linecheck.schemas.base import Status

ROWS_MISSING = Threshold("share_of_rows_missing", 0.25, 0.5)


def judge(context: Context, standard: Standard) -> Judgement:
    if codes := missing_codes(context.frame):
        return Judgement("fail", findings=[codes])
    aliasing: Status = "warn" if context.model.coefficients.aliased else "pass"
    return Judgement(worst([aliasing, gaps_status(context.frame, standard)]))


def gaps(frame: ModelFrame) -> list[Drop]:
    """Returns the rows lost to each column's missing values, most first."""
    return sorted((drop for drop in frame.selection.dropped if drop.reason == "missing"), key=lambda d: -d.observations)


def missing_share(frame: ModelFrame) -> float:
    missing = sum(drop.observations for drop in gaps(frame))
    thinned = sum(drop.observations for drop in frame.selection.dropped if drop.reason in ("one_per", "every_nth"))
    return missing / (missing + thinned + frame.n)


def gaps_status(frame: ModelFrame, standard: Standard) -> Status:
    """It takes more than the threshold, as small samples often lose exactly a quarter or a half."""
    return standard.size_status(ROWS_MISSING, math.nextafter(missing_share(frame), 0))
