import math

from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel, SharedSlope
from linecheck.checks.evidence import Finding
from linecheck.checks.serial import Autocorrelation
from linecheck.formula.syntax import Name
from linecheck.models.fit import Fit
from linecheck.prose import count, listing, number
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS, HARMLESS_STANDARD_ERROR_RATIO
from linecheck.verdict.trust import drift_status, has_few_robust_df, is_allowed_for
from linecheck.verdict.wording.common import (
    SEEN_RELIABLY,
    Words,
    misstated,
    most_misstated,
    name,
    response,
    share_of_variance,
)


def questions(fit: Fit) -> list[str]:
    """Those that the request has not answered."""
    repeats = "Was any person, household, site or batch measured more than once? If so, name it in model.cluster_by."
    time = "Were the rows collected over time? If so, name the time in model.order_by."
    other = "Could neighbours, relatives or classmates have influenced each other, or share something not recorded?"
    return [repeats] * (fit.clusters is None) + [time] * (not fit.is_ordered) + [other]


def alarm(assessment: Assessment, finding: Finding) -> Words:
    if isinstance(finding, LeftOut):
        return Words(
            f"The residuals depend on {name(finding.name)}, which is not in the model: it would explain "
            f"{share_of_variance(finding.effects['left_out_effect'])} of their variance",
            f"Rows alike in {name(finding.name)} are not independent, and any predictor related to it takes credit "
            "for its effect.",
            [
                f"Add {Name(finding.name).short} to the model, unless it is itself an effect of "
                f"{response(assessment.fit)}."
            ],
        )
    if isinstance(finding, Autocorrelation):
        return _serial(assessment, finding)
    assert isinstance(finding, SharedLevel | SharedSlope)
    group, fit = name(finding.name), assessment.fit
    if isinstance(finding, SharedLevel):
        seen = (
            f"Rows with the same {group} are alike (intraclass correlation {finding.intraclass_correlation:.2f}): the "
            f"{fit.n:,} rows are worth about {_independent(fit.n / finding.design_effect)}"
        )
        random = f"a random intercept for {group}"
    else:
        seen = f"The slope of {name(finding.predictor)} differs from one {group} to another"
        random = f"a random slope of {name(finding.predictor)} by {group}"
    advice = [_use_recommended(assessment, finding, f"Set model.cluster_by to {group}, with standard_errors auto.")]
    advice.append(f"A mixed model with {random} would use the data more fully. linecheck does not fit it.")
    return Words(seen, _cost(assessment, finding), advice)


def _independent(rows: float) -> str:
    return count(max(round(rows), 1), "independent one")


def _serial(assessment: Assessment, finding: Autocorrelation) -> Words:
    fit, rho = assessment.fit, f"{finding.observed:.2f}"
    if abs(finding.rho - finding.observed) >= 0.03:
        rho += f", or {finding.rho:.2f} corrected for the fit and the series' length"
    if finding.drift:
        is_sure = drift_status([finding]) == "fail"
        does = "wander, with no sign of returning" if is_sure else "stay to one side for long, and may not return"
        return Words(
            f"The residuals {does} to the fit (autocorrelation {rho})",
            "Series that drift look related whether or not they are, and no standard error allows for that.",
            ["Model the changes from one row to the next instead of the levels."],
        )
    if not finding.is_declared:
        return Words(
            f"Neighbouring rows have similar residuals (correlation {rho}), in the order sent",
            "Sorting or grouping the rows can cause this by itself; but if they are in time order, or neighbours "
            "share a source, every interval here is too narrow.",
            [
                "If the rows are in time order, set model.rows_in_time_order or model.order_by.",
                "If neighbouring rows share a person, site or batch, name it in model.cluster_by.",
            ],
        )
    within = f" within each {name(fit.spec.cluster_by)}" if fit.spec.cluster_by else ""
    advice = [_use_recommended(assessment, finding, "Set standard_errors to auto.")]
    if finding.lag > 1:
        season = "one season" if finding.lag == fit.period else f"{finding.lag} steps"
        seen = f"Residuals {season} apart{within} move together (at lag {finding.lag}, correlation {rho})"
        seen = seen if finding.rho > 0 else seen.replace("move together", "move against each other")
        advice.append(f"Add terms for a season of {finding.lag} rows, such as a category or a sine and cosine.")
    else:
        follows = "resembles" if finding.rho > 0 else "tends to reverse"
        seen = f"Each residual {follows} the one before it{within} (autocorrelation {rho})"
        if finding.rho > 0:
            worth = fit.n * (1 - finding.rho) / (1 + finding.rho)
            seen += f": for a mean or a trend, the {fit.n:,} rows are worth about {_independent(worth)}"
    advice.append("A time-series model (GLS or ARIMA errors) would use the data more fully. linecheck does not fit it.")
    return Words(seen, _cost(assessment, finding), advice)


def _cost(assessment: Assessment, finding: Finding) -> str:
    if not is_allowed_for(assessment, finding):
        return "Neither the classical nor the recommended standard errors allow for that."
    term, ratio = most_misstated(assessment.fit, assessment.recommended.standard_errors)
    if 1 / HARMLESS_STANDARD_ERROR_RATIO <= ratio <= HARMLESS_STANDARD_ERROR_RATIO:
        return "The classical standard errors ignore that, though here the slopes' are close to the recommended ones."
    if ratio < 1 and not (isinstance(finding, Autocorrelation) and finding.rho < 0):
        return f"Close comparisons gain from that, so the classical standard error of {term} is {misstated(ratio)}."
    return f"So the classical standard error of {term} is {misstated(ratio)}."


def _use_recommended(assessment: Assessment, finding: Finding, otherwise: str) -> str:
    if not is_allowed_for(assessment, finding):
        return otherwise
    if has_few_robust_df(assessment):
        return "The recommended intervals allow for this, but rest on very few independent pieces: collect more."
    return "Report the recommended intervals, which allow for this."


def passing(assessment: Assessment, nearest: Finding) -> Words:
    fit, context = assessment.fit, assessment.context
    if nearest.p < assessment.peeling.levels["independence"]:
        if isinstance(nearest, Autocorrelation):
            what = f"autocorrelation ({nearest.observed:.2f} at lag {nearest.lag})"
        elif isinstance(nearest, SharedLevel):
            what = f"likeness within {name(nearest.name)} (correlation {nearest.intraclass_correlation:.3f})"
        else:
            assert isinstance(nearest, SharedSlope | LeftOut)
            what = f"dependence on {name(nearest.name)}"
        return Words(f"A slight {what} can be detected, too little to matter")
    probed = {probe.name for probe in assessment.judgements["independence"].evidence.probes}
    if probed == {"row_order_autocorrelation"}:
        return Words(
            "No pattern shows in the order in which the rows were sent",
            "That is weak comfort: independence depends on how the data were collected, and no order or cluster "
            "was declared.",
        )
    ways = ["over time"] * ("autocorrelation" in probed)
    if fit.clusters is not None and probed & {"shared_level", "shared_slope"}:
        ways.append(f"within the {count(len(fit.clusters.levels), 'cluster')} of {name(str(fit.spec.cluster_by))}")
    if "left_out" in probed:
        ways.append(f"on {listing([name(candidate) for candidate in context.candidates], last='or')}")
    limits = []
    if (unseen := SEEN_RELIABLY / math.sqrt(fit.df)) > (EFFECTS["autocorrelation"].fail_at or 0):
        size = f"a correlation below about {number(unseen, 1)}" if unseen < 0.85 else "even a strong one"
        limits.append(f"With {fit.n:,} rows, {size} could have gone unseen.")
    if fit.is_ordered and not fit.has_usable_order:
        limits.append(f"Many rows share a value of {name(str(fit.spec.order_by))}, so that order shows nothing.")
    return Words(f"The residuals show no dependence {listing(ways, last='or')}", " ".join(limits))
