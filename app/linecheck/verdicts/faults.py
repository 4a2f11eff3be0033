"""Each problem's name, as a short clause about the data or the model, and the one thing to do about it."""

from linecheck.checks.data_quality import losses
from linecheck.checks.data_quality.missing_codes import MissingCodes
from linecheck.checks.dispersion.probes import WrongDispersion
from linecheck.checks.distribution.zeros import WrongZeros
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import is_alarm
from linecheck.checks.independence.candidates import LeftOut
from linecheck.checks.independence.clusters import SharedLevel, SharedSlope
from linecheck.checks.independence.lagged_response import LaggedResponse
from linecheck.checks.independence.places import Nearby
from linecheck.checks.independence.serial import Autocorrelation
from linecheck.checks.independence.trend import SharedTrend
from linecheck.checks.influence.findings import Outliers, SoleSupport
from linecheck.checks.linearity.findings import LackOfFit
from linecheck.checks.normality.probes import LumpyResponse, NonNormality
from linecheck.checks.random_effects.findings import GroupsNotNormal, LevelsFollowPredictor, OddGroups
from linecheck.checks.separation.findings import FewEvents, Separated
from linecheck.models.frame import ModelFrame
from linecheck.prose import count, number, percent, shorten
from linecheck.schemas.base import CheckName, check_title
from linecheck.verdicts.assessment import Assessment

SHAPES = {
    "right_skew": "are skewed",
    "left_skew": "are skewed",
    "heavy_tails": "have heavy tails",
    "flat": "have short tails",
    "clumps": "fall in clumps",
}


def fault_of(assessment: Assessment, name: CheckName, among: list[Finding] | None = None) -> str:
    frame = assessment.frame
    if findings := among or assessment.judgements[name].findings:
        finding = min(findings, key=lambda finding: finding.is_allowed_for(assessment.inference))
        named = _in_the_mean(finding) or _in_the_rows(finding) or _in_dependence(finding) or _in_spread(finding, frame)
        return named or f"the model does not allow for {finding.allowance or f'a fault in {check_title(name)}'}"
    if losses.gaps_status(frame, assessment.standards[name]) != "pass":
        return f"{percent(losses.missing_share(frame))} of the rows are lost to missing values"
    return "a term only repeats others"


def instruction_for(assessment: Assessment, name: CheckName) -> str:
    return next(iter(assessment.described(name).advice), "")


def _in_the_mean(finding: Finding) -> str | None:
    match finding:
        case LackOfFit(kind="intercept"):
            return "an intercept is missing"
        case LackOfFit(kind="term"):
            return f"{shorten(finding.allowance)} is missing from the {'zero' if finding.in_zero_part else 'main'} part"
        case LackOfFit():
            article = "a" if finding.kind == "curve" else "an"
            return f"{article} {shorten(finding.allowance, 90).removeprefix('the ')} is missing"
        case LeftOut():
            return f"{shorten(finding.name)} is left out"
        case SharedTrend():
            return "the series share a trend"
        case LaggedResponse():
            return "the series are too short for a lagged response"
        case LevelsFollowPredictor():
            return (
                f"the level of each {shorten(finding.grouping.groups.name)} goes with {shorten(finding.predictor.name)}"
            )
    return None


def _in_the_rows(finding: Finding) -> str | None:
    match finding:
        case MissingCodes():
            column, codes = next(iter(finding.codes.items()))
            return f"{number(codes[0], 15)} in {shorten(column)} looks like a code for missing"
        case Outliers():
            return f"{count(len(finding.positions), 'row stands', 'rows stand')} apart"
        case SoleSupport():
            return "a coefficient rests on a single row"
        case OddGroups():
            return f"{count(len(finding.codes), 'group stands', 'groups stand')} apart"
        case Separated():
            return "some rows are predicted perfectly"
        case FewEvents():
            return "there are too few events"
    return None


def _in_dependence(finding: Finding) -> str | None:
    match finding:
        case Autocorrelation() if is_alarm(finding.drift):
            return "the series drift apart"
        case Autocorrelation():
            return "the errors carry over in time" if finding.is_declared else "neighbouring rows are alike"
        case SharedLevel():
            return f"rows with the same {shorten(finding.name)} are alike"
        case SharedSlope():
            return f"the effect of {shorten(finding.variable.name)} differs by {shorten(finding.name)}"
        case Nearby():
            return "nearby places are alike"
    return None


def _in_spread(finding: Finding, frame: ModelFrame) -> str | None:
    match finding:
        case UnequalSpread():
            return f"the spread changes with {shorten(finding.along[0].name)}"
        case WrongDispersion():
            return f"the rows vary {'more' if finding.ratio > 1 else 'less'} than the family allows"
        case WrongZeros():
            return f"there are too {'many' if finding.is_excess else 'few'} zeros"
        case NonNormality():
            return f"the residuals {SHAPES[finding.shape]}"
        case LumpyResponse():
            return (
                "the response has two values" if frame.response_kind.is_binary else "the response piles up at a bound"
            )
        case GroupsNotNormal():
            return "the groups' effects are not bell-shaped"
    return None
