"""What the plots must show for them to agree with the checks' sentences."""

from functools import partial

from linecheck.arrays import NO_ROWS
from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import is_alarm
from linecheck.checks.influence.flagged import flagged_positions
from linecheck.checks.narration import allowances
from linecheck.checks.random_effects.sentences import flagged_groups
from linecheck.models.working import WorkingModel
from linecheck.plots.canvas import Canvas, Emphasis, Judged
from linecheck.plots.registry import KINDS
from linecheck.prose import listing
from linecheck.schemas.base import CheckName, check_title
from linecheck.schemas.checks import Check
from linecheck.schemas.plots import Plot
from linecheck.verdicts.assessment import Assessment

# What one check's problem can look like in another's plots.
MIMICS: dict[CheckName, dict[CheckName, str]] = {
    CheckName.LINEARITY: {
        CheckName.INDEPENDENCE: "an arc",
        CheckName.EQUAL_VARIANCE: "uneven sizes",
        CheckName.NORMALITY: "a skew",
        CheckName.INFLUENCE: "far-out points",
    },
    CheckName.INDEPENDENCE: {
        CheckName.LINEARITY: "a wave",
        CheckName.EQUAL_VARIANCE: "a funnel or a bow tie",
        CheckName.NORMALITY: "an odd shape",
    },
    CheckName.EQUAL_VARIANCE: {CheckName.NORMALITY: "heavy tails", CheckName.INFLUENCE: "far-out points"},
    CheckName.DISPERSION: {CheckName.DISTRIBUTION: "heavy tails"},
    CheckName.INFLUENCE: {
        CheckName.LINEARITY: "a tilt",
        CheckName.INDEPENDENCE: "a run",
        CheckName.EQUAL_VARIANCE: "uneven sizes",
        CheckName.NORMALITY: "a long tail",
    },
}


def canvas_for(assessment: Assessment) -> Canvas:
    variables: dict[str, float] = {}
    levels: dict[tuple[str, str], float] = {}
    for probe in (probe for judgement in assessment.judgements.values() for probe in judgement.evidence.probes):
        for name in probe.variables:
            if probe.level is None:
                variables[name] = min(variables.get(name, 1.0), probe.outcome.p)
            else:
                levels[name, probe.level] = probe.outcome.p
    alarms = [judgement for judgement in assessment.judgements.values() if is_alarm(judgement.status)]
    influence = assessment.case(CheckName.INFLUENCE)
    flagged = flagged_positions(influence)
    has_groups = CheckName.RANDOM_EFFECTS in assessment.checks
    odd = flagged_groups(assessment.case(CheckName.RANDOM_EFFECTS)) if has_groups else []
    emphasis = Emphasis(
        flagged=flagged,
        outlying=flagged if influence.judgement.is_cause else NO_ROWS,
        variable_p=variables,
        level_p=levels,
        plot_kinds=frozenset(kind for alarm in alarms for finding in alarm.findings for kind in finding.plot_kinds),
        groups={finding.grouping.groups.name: finding.codes for finding in odd},
        named=frozenset(name for alarm in alarms for name in _variables_named(alarm)),
        judged=_judged(assessment),
    )
    return Canvas(assessment.context, assessment.inference, emphasis)


def attach_plots(assessment: Assessment, name: CheckName, check: Check, plots: list[Plot]) -> None:
    """Those that show what the summary says come first."""
    own = [plot for plot in plots if name in KINDS[plot.kind].checks]
    judgement = assessment.judgements.get(name)
    if judgement and is_alarm(judgement.status):
        named = _variables_named(judgement)
        kinds = [kind for finding in judgement.as_reported for kind in finding.plot_kinds]
        own.sort(key=lambda p: (not KINDS[p.kind].is_as_judged, p.kind not in kinds, p.variable not in named))
    check.plots = [plot.id for plot in own]
    if own and judgement:
        check.about_plots = _why_plots_may_differ(assessment, name, own)


def _variables_named(judgement: Judgement) -> list[str]:
    return [variable.name for finding in judgement.as_reported for variable in finding.along]


def _judged(assessment: Assessment) -> list[Judged]:

    def repaired(finding: Finding) -> WorkingModel:
        return assessment.examiner.repaired(finding.after)

    return [
        Judged(name, finding.along, allowances(finding.after), partial(repaired, finding), finding.within)
        for name, judgement in assessment.judgements.items()
        if judgement.is_cause
        for finding in judgement.as_reported
        if finding.along
    ]


def _why_plots_may_differ(assessment: Assessment, name: CheckName, plots: list[Plot]) -> str | None:
    judgement = assessment.judgements[name]
    mimics = {
        other: found.causes
        for other, found in assessment.judgements.items()
        if name in MIMICS.get(other, {}) and allowances(found.causes)
    }
    if not mimics or judgement.explanation or judgement.status == "not_assessed":
        return None
    faults = allowances([finding for causes in mimics.values() for finding in causes])
    marks = listing(list(dict.fromkeys(MIMICS[other][name] for other in mimics)), last="or")
    has_repaired_plot = any(KINDS[plot.kind].is_as_judged for plot in plots) and any(
        allowances(finding.after) for finding in judgement.as_reported
    )
    if judgement.is_cause and not has_repaired_plot:
        return None  # What its plots show is what it found.
    subject = "Unless their titles say otherwise, the plots" if has_repaired_plot else "The plots"
    return (
        f"{subject} do not allow for {faults}, which can leave {marks} in them. "
        f"That counts under {listing([check_title(other) for other in mimics])}, and not here."
    )
