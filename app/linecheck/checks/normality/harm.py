"""What the residuals' shape costs. Prediction intervals always lean on it, and those of coefficients seldom do."""

from collections.abc import Iterable

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.check import Case, Harm
from linecheck.checks.normality.probes import NonNormality
from linecheck.checks.phrases import SMALL_SAMPLE_DF
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel
from linecheck.schemas.base import Status
from linecheck.stats.normal import skewness_and_kurtosis

# Averaging removes a skew once there are this many df for each unit of its square.
DF_PER_SQUARED_SKEWNESS = 10
# A response of two values, or piled at one, needs this many rows off its commonest value for each slope.
ROWS_OFF_PILE = 10
MOST_COMPARISONS = 20


def harm(case: Case) -> Harm:
    intervals: Status = "warn" if leans_on_normality(case) else "pass"
    return Harm(
        confidence_intervals=intervals, recommended_intervals=intervals, prediction_intervals=case.judgement.status
    )


def leans_on_normality(case: Case) -> bool:
    """Whether there are too few rows for the coefficients' intervals to survive the residuals' shape."""
    if case.context.frame.response_kind.is_lumpy:
        return _is_too_lumpy(case.context)
    skews = [finding.skewness**2 for finding in case.judgement.as_reported if isinstance(finding, NonNormality)]
    return case.context.model.working.df < max(SMALL_SAMPLE_DF, DF_PER_SQUARED_SKEWNESS * max(skews, default=0))


def _is_too_lumpy(context: Context) -> bool:
    """Skew is in such a response's nature, and cancels between arms of equal size. What counts is what is left."""
    working, directions = context.model.working, context.comparisons.directions[:MOST_COMPARISONS]
    off_pile = working.n - np.unique(context.frame.observed, return_counts=True)[1].max()
    slopes = max(context.model.coefficients.rank - 1, 1)
    return bool(
        off_pile < ROWS_OFF_PILE * slopes or inherits_skew(working, (working.basis @ each for each in directions))
    )


def inherits_skew(working: WorkingModel, reaches: Iterable[Floats]) -> bool:
    """Whether an estimate is too skewed for its interval. Each of `reaches` weights the rows, and has length 1."""
    imbalance = max(abs((reach * reach) @ reach) for reach in reaches)
    return bool((imbalance * skewness_and_kurtosis(working.residuals)[0]) ** 2 > 1 / DF_PER_SQUARED_SKEWNESS)
