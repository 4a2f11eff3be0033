"""What each problem costs each use of the model."""

import numpy as np

from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel, SharedSlope
from linecheck.checks.evidence import Finding
from linecheck.checks.normality import Misshape
from linecheck.checks.serial import Autocorrelation
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.checks import Trust
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.grading import at_most, grade, is_alarm, worst
from linecheck.verdict.thresholds import (
    DF_PER_SQUARED_SKEWNESS,
    EFFECTS,
    FEWEST_ROBUST_DF,
    HARMLESS_STANDARD_ERROR_RATIO,
    SMALL_SAMPLE_DF,
)


def trust_in(assessment: Assessment) -> Trust:
    if assessment.obstacle:
        unknown: Status = "not_assessed"
        return Trust(
            estimates=unknown, confidence_intervals=unknown, recommended_intervals=unknown, prediction_intervals=unknown
        )
    own: dict[CheckName, Status] = {check: judgement.own_status for check, judgement in assessment.judgements.items()}
    dependence = assessment.causes("independence")

    def status_of(findings: list[Finding]) -> Status:
        level = assessment.peeling.levels["independence"]
        return worst(["pass", *(worst(["warn", grade(finding, level)]) for finding in findings)])

    # An aliased term is reported as such, and misleads about nothing else.
    gaps = own["data_quality"] if assessment.missing_share > EFFECTS["share_of_rows_missing"].warn_at else "pass"
    left_out = status_of([finding for finding in dependence if isinstance(finding, LeftOut)])
    estimates = worst([own["linearity"], own["influence"], left_out, gaps])
    shape = at_most(own["normality"], "warn" if leans_on_normality(assessment) else "pass")
    spread = at_most(own["equal_variance"], _harm_to_standard_errors(assessment))
    recommended: list[Status] = [
        estimates,
        shape,
        spread if assessment.method[0] == "classical" else "pass",
        status_of([finding for finding in dependence if not is_allowed_for(assessment, finding)]),
        "warn" if has_few_robust_df(assessment) else "pass",
    ]
    return Trust(
        estimates=estimates,
        confidence_intervals=worst([estimates, shape, spread, own["independence"]]),
        recommended_intervals=worst(recommended),
        prediction_intervals=worst(
            [estimates, own["equal_variance"], own["normality"], at_most(own["independence"], "warn")]
        ),
    )


def is_allowed_for(assessment: Assessment, finding: Finding) -> bool:
    """Whether the recommended standard errors allow for this dependence."""
    method, fit = assessment.method[0], assessment.fit
    if isinstance(finding, SharedLevel | SharedSlope):
        return method == "cr2"
    if isinstance(finding, Autocorrelation) and finding.is_declared:
        is_short_lived = finding.lag == 1 and finding.rho < EFFECTS["autocorrelation"].warn_at * 3
        return method in ("cr2", "ar_hac") or (method == "newey_west" and is_short_lived and fit.clusters is None)
    return False


def leans_on_normality(assessment: Assessment) -> bool:
    """Whether there are too few rows for the coefficients' intervals to survive the residuals' shape."""
    skews = [f.skewness**2 for f in assessment.judgements["normality"].findings if isinstance(f, Misshape)]
    return assessment.fit.df < max(SMALL_SAMPLE_DF, DF_PER_SQUARED_SKEWNESS * max(skews, default=0))


def has_few_robust_df(assessment: Assessment) -> bool:
    """Two or three clusters, or a series that barely wanders back, say little about any standard error."""
    if assessment.method[0] not in ("cr2", "ar_hac"):
        return False
    return not np.median(np.nan_to_num(assessment.recommended.df[assessment.fit.slopes])) >= FEWEST_ROBUST_DF


def _harm_to_standard_errors(assessment: Assessment) -> Status:
    judgement, fit = assessment.judgements["equal_variance"], assessment.fit
    if not is_alarm(judgement.own_status):
        return "pass"
    ratios = np.maximum(assessment.spread_proof_errors / fit.standard_errors, 1e-3)[fit.slopes]
    off = max(ratios.max(), 1 / ratios.min())
    if off >= EFFECTS["standard_error_ratio"].warn_at:
        return "fail"
    return "warn" if off > HARMLESS_STANDARD_ERROR_RATIO or judgement.status == "fail" else "pass"
