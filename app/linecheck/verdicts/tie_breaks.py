"""The rules for when two checks see the same thing. Each is named for what it decides."""

from dataclasses import replace

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import STRONG_EVIDENCE
from linecheck.checks.independence.candidates import LeftOut
from linecheck.checks.independence.clusters import SharedLevel
from linecheck.checks.independence.places import Nearby
from linecheck.checks.independence.probes import one_of_each_kind
from linecheck.checks.independence.serial import Autocorrelation
from linecheck.checks.influence import probes as influence
from linecheck.checks.influence.findings import Outliers, outlying
from linecheck.checks.influence.masked import masked_rows
from linecheck.checks.influence.thresholds import SD_INFLATION, STEERING_COOKS_DISTANCE
from linecheck.checks.linearity.findings import LackOfFit
from linecheck.schemas.base import CheckName
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import Resolution, Symptom

# An alarm on the model as given outlives the loss of some rows if its p-value is then within this many times the level.
BENEFIT_OF_DOUBT = 3
# When a curve is confirmed, dependence is allowed for from this p-value down.
PRECAUTION_P = 0.5
# Rows with a p-value below this are set aside on trial, in case they hide a curve.
SUSPECT_P = 0.2
# A curve is preferred to far-out rows when it lowers the sum of squares by this many variances for each column.
CURVE_LEAD = 4.5
# A group of rows is preferred to a curve when leaving it out gives a residual SD this many times smaller.
GROUP_LEAD = 2
# A model has one of these, which judges the residuals' tails.
SHAPE_CHECKS: tuple[CheckName, ...] = (CheckName.NORMALITY, CheckName.DISTRIBUTION)


def outliers_in(found: Resolution) -> Outliers | None:
    first = found.causes.get(CheckName.INFLUENCE, [None])[0]
    return first if isinstance(first, Outliers) else None


def steering_rows(examiner: Examiner) -> Ints:
    level = examiner.standards[CheckName.INFLUENCE].level
    return influence.steering_rows(examiner.context, examiner.evidence(CheckName.INFLUENCE), level)


def masked_group_beats_curve(examiner: Examiner, found: Resolution) -> Resolution:
    """Many wrong rows pass for a curve or a funnel. They win unless such a repair fits nearly as well."""
    context, base = examiner.context, examiner.base
    hinted = [f for evidence in found.evidence.values() for f in evidence.findings if f.p < context.options.alpha]
    if not hinted or context.frame.response_kind.is_lumpy or base.is_exhausted:
        return found
    positions = base.on_normal_scale.solver.positions(masked_rows(base.on_normal_scale))
    flagged = [f.positions for f in examiner.alarms(CheckName.INFLUENCE) if isinstance(f, Outliers)]
    if len(positions) < 2 or any(np.isin(positions, rows).all() for rows in flagged):
        return found
    group = outlying(context, positions, 0.0, is_apart=True, is_gross=True)
    trimmed = examiner.repaired([group])
    if trimmed.is_exhausted or trimmed.rank < base.rank:
        return found
    rivals = [f for f in hinted if isinstance(f, LackOfFit | LeftOut | SharedLevel)]
    if any(examiner.repaired([rival]).sigma <= GROUP_LEAD * trimmed.sigma for rival in rivals):
        return found
    return found.with_causes(CheckName.INFLUENCE, [group]).settling(CheckName.INFLUENCE)


def outlier_may_hide_curve(examiner: Examiner, found: Resolution) -> Resolution:
    """An outlier inflates the residual SD and hides a curve, which in turn hides the outlier."""
    suspects = [
        finding
        for finding in examiner.evidence(CheckName.INFLUENCE).findings
        if isinstance(finding, Outliers)
        and finding.p < SUSPECT_P
        and finding.sizes[SD_INFLATION] > SD_INFLATION.warn_at
    ]
    if not suspects or examiner.alarms(CheckName.LINEARITY):
        return found
    without, standard = examiner.evidence(CheckName.LINEARITY, suspects[:1]), examiner.standards[CheckName.LINEARITY]
    curves = standard.at(standard.level / STRONG_EVIDENCE).alarms(without)
    return found.with_causes(CheckName.LINEARITY, curves[:1], without) if curves else found


def noisy_level_beats_its_outliers(examiner: Examiner, found: Resolution) -> Resolution:
    """The ends of a noisy level pass for outliers. The level wins if no row stands out against its own spread."""
    alarmed = {name for name in examiner.probed if examiner.alarms(name)}.difference(SHAPE_CHECKS)
    if alarmed != {CheckName.INFLUENCE} or CheckName.EQUAL_VARIANCE not in examiner.probed:
        return found
    lenient = examiner.standards[CheckName.EQUAL_VARIANCE].at(SUSPECT_P)
    suspect = next(iter(lenient.alarms(examiner.evidence(CheckName.EQUAL_VARIANCE))), None)
    if not isinstance(suspect, UnequalSpread) or (level := suspect.with_own_sds()) is None:
        return found
    if examiner.alarms(CheckName.INFLUENCE, [level]):
        return found
    found = found.with_causes(CheckName.EQUAL_VARIANCE, [level])
    return found.settling(CheckName.EQUAL_VARIANCE).settling(CheckName.INFLUENCE)


def curve_beats_its_far_end(examiner: Examiner, found: Resolution) -> Resolution:
    """A curve's far end looks like outliers. It wins if it fits all rows better than a line fits the rest."""
    curves, rows = examiner.alarms(CheckName.LINEARITY), examiner.alarms(CheckName.INFLUENCE)
    if not (curves and rows and isinstance(rows[0], Outliers)):
        return found
    bent, trimmed = examiner.repaired(curves[:1]), examiner.repaired(rows[:1])
    if bent.is_exhausted or trimmed.is_exhausted:
        return found
    lead, columns = (trimmed.rss - bent.rss) / bent.sigma**2, examiner.base.df - bent.df
    return found.with_causes(CheckName.LINEARITY, curves[:1]) if lead > CURVE_LEAD * columns else found


def steering_rows_are_named(examiner: Examiner, found: Resolution) -> Resolution:
    """Only a better mean or family can excuse a row on which the estimates hang. A long tail leaves it steering."""
    context, positions = examiner.context, steering_rows(examiner)
    if not len(positions):
        return found
    if rows := outliers_in(found):
        both = outlying(context, np.union1d(rows.positions, positions), rows.p, rows.is_apart, rows.is_gross)
        return found.with_causes(CheckName.INFLUENCE, [replace(both, steers=True)])
    steering: Finding = replace(outlying(context, positions, 1.0, is_apart=True), steers=True)
    for cause in (cause for cause in found.causes if cause in (CheckName.LINEARITY, CheckName.DISPERSION)):
        better = examiner.repaired(found.causes[cause])
        if better.is_exhausted or influence.cooks_distances(better).max() < STEERING_COOKS_DISTANCE:
            return replace(found, explained={**found.explained, CheckName.INFLUENCE: Symptom([steering], cause)})
    return found.with_causes(CheckName.INFLUENCE, [*found.causes.get(CheckName.INFLUENCE, []), steering])


def curve_must_survive_dependence(found: Resolution, examined: CheckName) -> Resolution:
    """A slow wander passes for a curve, and the curve then hides the wander, so even a faint one is allowed for."""
    if examined != CheckName.INDEPENDENCE or CheckName.LINEARITY not in found.causes:
        return found
    faint = [
        finding
        for finding in found.evidence[examined].findings
        if finding.p < PRECAUTION_P
        and (isinstance(finding, SharedLevel | Nearby) or (isinstance(finding, Autocorrelation) and finding.rho > 0))
    ]
    return replace(found, precautions=tuple(one_of_each_kind(faint)))


def repairs_in_place(found: Resolution, examined: CheckName) -> list[Finding]:
    """Returns the other checks' repairs under which this check is judged."""
    repairs = found.repairs(but=examined)
    if examined == CheckName.LINEARITY and CheckName.INDEPENDENCE not in found.causes:
        repairs += found.precautions
    return [repair for repair in repairs if examined in SHAPE_CHECKS or holds_for_every_check(repair)]


def holds_for_every_check(repair: Finding) -> bool:
    """Without a gap, flagged rows may be the ends of a curve or funnel, which must be judged with them in."""
    return not isinstance(repair, Outliers) or repair.is_apart


def benefit_of_doubt(examiner: Examiner, examined: CheckName, repairs: list[Finding]) -> float:
    """The flagged rows may be the clearest signs of another fault, whose test is then weaker without them."""
    only_rows = all(isinstance(repair, Outliers) for repair in repairs if repair.allowance)
    return BENEFIT_OF_DOUBT if only_rows and examiner.alarms(examined) else 1
