"""What each problem costs each use of the model."""

import math

import numpy as np

from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel, SharedSlope
from linecheck.checks.evidence import Finding
from linecheck.checks.normality import Misshape
from linecheck.checks.serial import Autocorrelation
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.checks import Trust
from linecheck.stats.normal import skewness_and_kurtosis
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.grading import at_most, grade, is_alarm, worst
from linecheck.verdict.thresholds import (
    DF_PER_SQUARED_SKEWNESS,
    EFFECTS,
    FEWEST_ROBUST_DF,
    HARMLESS_STANDARD_ERROR_RATIO,
    ROWS_OFF_PILE,
    SMALL_SAMPLE_DF,
    SURE_DRIFT,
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
    is_gappy = assessment.codes or assessment.missing_share > EFFECTS["share_of_rows_missing"].warn_at
    gaps = own["data_quality"] if is_gappy else "pass"
    left_out = status_of([finding for finding in dependence if isinstance(finding, LeftOut)])
    pull = own["influence"] if moves_estimates(assessment) else "pass"
    estimates = worst([own["linearity"], pull, left_out, gaps, at_most(own["independence"], drift_status(dependence))])
    mean = worst([estimates, own["influence"]])
    shape = at_most(own["normality"], "warn" if leans_on_normality(assessment) else "pass")
    spread = at_most(own["equal_variance"], misstatement(assessment)) if is_alarm(own["equal_variance"]) else "pass"
    recommended: list[Status] = [
        mean,
        shape,
        spread if assessment.method[0] == "classical" else "pass",
        status_of([finding for finding in dependence if not is_allowed_for(assessment, finding)]),
        "warn" if has_few_robust_df(assessment) else "pass",
    ]
    return Trust(
        estimates=estimates,
        confidence_intervals=worst([mean, shape, spread, own["independence"], _harm_of_sampling(assessment)]),
        recommended_intervals=worst(recommended),
        prediction_intervals=worst(
            [mean, own["equal_variance"], own["normality"], at_most(own["independence"], "warn")]
        ),
    )


def moves_estimates(assessment: Assessment) -> bool:
    """Whether the flagged rows change a slope, and not just the residual SD."""
    # The rows inflate the standard errors too, so a move is measured in those of the fit without them.
    shifts = [
        f.effects.get("coefficient_shift", math.inf) * max(f.effects.get("sd_inflation", 1), 1)
        for f in assessment.judgements["influence"].findings
    ]
    return bool(len(assessment.peeling.steering)) or max(shifts, default=0) >= EFFECTS["coefficient_shift"].warn_at


def drift_status(findings: list[Finding]) -> Status:
    drifts = [f.drift for f in findings if isinstance(f, Autocorrelation) and f.drift]
    return worst(["pass", *("fail" if d.statistic > d.critical + SURE_DRIFT else "warn" for d in drifts)])


def is_allowed_for(assessment: Assessment, finding: Finding) -> bool:
    """Whether the recommended standard errors allow for this dependence."""
    method, fit = assessment.method[0], assessment.fit
    if isinstance(finding, SharedLevel | SharedSlope):
        return method in ("cr2", "survey") and fit.clusters is not None
    if isinstance(finding, Autocorrelation) and finding.is_declared:
        is_short_lived = finding.lag == 1 and finding.rho < EFFECTS["autocorrelation"].warn_at * 3
        by_cluster = method in ("cr2", "survey") and fit.clusters is not None
        return by_cluster or method == "ar_hac" or (method == "newey_west" and is_short_lived and fit.clusters is None)
    return False


def leans_on_normality(assessment: Assessment) -> bool:
    """Whether there are too few rows for the coefficients' intervals to survive the residuals' shape."""
    fit, kind = assessment.fit, assessment.fit.response_kind
    if kind.is_lumpy:
        # Skew is in such a response's nature, and cancels between arms of equal size; what counts is what is left.
        off_pile = fit.n - np.unique(fit.observed, return_counts=True)[1].max()
        skewness = skewness_and_kurtosis(fit.solution.residuals / fit.sigma)[0]
        left = (
            max(abs(np.sum((fit.solution.q @ d) ** 3)) for d in assessment.context.effects.directions[:20]) * skewness
        )
        return bool(off_pile < ROWS_OFF_PILE * max(fit.rank - 1, 1) or left**2 > 1 / DF_PER_SQUARED_SKEWNESS)
    skews = [f.skewness**2 for f in assessment.judgements["normality"].told if isinstance(f, Misshape)]
    return fit.df < max(SMALL_SAMPLE_DF, DF_PER_SQUARED_SKEWNESS * max(skews, default=0))


def has_few_robust_df(assessment: Assessment) -> bool:
    """Two or three clusters, or a series that barely wanders back, say little about any standard error."""
    if assessment.method[0] not in ("cr2", "ar_hac", "survey"):
        return False
    effects, cluster_by = assessment.context.effects, assessment.fit.spec.cluster_by
    # The clusters' own intercepts are not what anyone reads, and say nothing of the other effects' df.
    by_term = {
        term and term.label: direction
        for term, direction in zip(effects.terms, effects.directions, strict=True)
        if not term or any(variable.columns != {cluster_by} for variable in term.block.term)
    }
    directions = np.array(list(by_term.values())) if by_term else effects.directions[:1]
    return not np.median(np.nan_to_num(assessment.covariance.df(directions))) >= FEWEST_ROBUST_DF


def _harm_of_sampling(assessment: Assessment) -> Status:
    """The classical errors take any weights for precisions."""
    fit = assessment.fit
    return misstatement(assessment) if fit.spec.weight_type == "sampling" and fit.root_weights is not None else "pass"


def misstatement(assessment: Assessment) -> Status:
    """How far the classical standard errors are from those that allow for unequal spread."""
    honest = assessment.spread_proof.standard_errors(assessment.context.effects.directions)
    ratios = np.maximum(honest / assessment.fit.sigma, 1e-3)
    off = max(ratios.max(), 1 / ratios.min())
    return (
        "fail"
        if off >= EFFECTS["standard_error_ratio"].warn_at
        else "warn"
        if off > HARMLESS_STANDARD_ERROR_RATIO
        else "pass"
    )
