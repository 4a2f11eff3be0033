"""What is wrong with the effect that no stress can show: faults in its interval, and biases that no refit measures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linecheck.checks.data_quality.missing_codes import MissingCodes
from linecheck.checks.grading import at_most, is_alarm, worst
from linecheck.checks.independence.trend import SharedTrend
from linecheck.checks.normality.harm import inherits_skew
from linecheck.checks.phrases import SMALL_SAMPLE_DF
from linecheck.checks.separation.findings import Separated
from linecheck.inference.errors import FEWEST_ROBUST_DF
from linecheck.inference.lone_cluster import LONE_SHARE
from linecheck.inference.methods import METHODS
from linecheck.prose import quote, shorten
from linecheck.schemas.base import CheckName, Status
from linecheck.services.focus.measured import Measured
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.faults import fault_of, instruction_for

# The stresses measure what these do to the effect.
STRESSED = (CheckName.LINEARITY, CheckName.INFLUENCE, CheckName.RANDOM_EFFECTS)
# Newey-West errors see only part of any dependence, so errors that would mislead are about this much larger by them.
WIDER_IN_ORDER = 1.2


@dataclass(frozen=True)
class Doubt:
    status: Status
    clause: str
    """The fault and what it costs the effect."""
    advice: str
    spoils_every_figure: bool = False
    """A bias that no stress removes leaves nothing to report."""


def doubts_about(given: Measured, assessment: Assessment) -> list[Doubt]:
    return [*_from_checks(given, assessment), *_from_design(given)]


def _from_checks(given: Measured, assessment: Assessment) -> Iterator[Doubt]:
    for name in assessment.problems:
        case, harm_of = assessment.case(name), assessment.checks[name].harm
        # Trends and codes have their stresses, and an effect with an interval does not lean on separated rows.
        causes = [
            finding
            for finding in case.judgement.causes
            if not isinstance(finding, SharedTrend | Separated | MissingCodes)
        ]
        if name in STRESSED or not harm_of or (case.judgement.causes and not causes):
            continue
        if causes and all(finding.is_hint for finding in causes) and not _leans_on_row_order(given):
            continue
        if name == CheckName.NORMALITY:
            yield from _from_shape(given, fault_of(assessment, name))
            continue
        harm = harm_of(replace(case, judgement=replace(case.judgement, findings=causes)))
        if is_alarm(status := worst([harm.estimates, harm.recommended_intervals])):
            cost = "could bias it" if is_alarm(harm.estimates) else "its interval does not allow for"
            advice = instruction_for(assessment, name)
            if name == CheckName.DATA_QUALITY:  # What the lost rows would change cannot be known.
                status, advice = at_most(status, "warn"), "Find out why before you report it."
            yield Doubt(
                status,
                f"{fault_of(assessment, name, causes)}, which {cost}",
                advice,
                status == harm.estimates == "fail",
            )


def _from_shape(given: Measured, fault: str) -> Iterator[Doubt]:
    """A skew cancels between arms of equal size, so what counts is how much of it reaches this effect."""
    working, reaches = given.model.working, (given.reach(i) for i in given.figures.usable)
    if working.df < SMALL_SAMPLE_DF or inherits_skew(working, (reach / np.linalg.norm(reach) for reach in reaches)):
        yield Doubt("warn", f"{fault}, and too few rows bear on it to average that out", "Treat its interval as rough.")


def _leans_on_row_order(given: Measured) -> bool:
    """Neighbours that are alike cost an effect nothing unless they are alike in its variable too."""
    usable = given.figures.usable
    errors = METHODS["newey_west"].covariance(given.model).standard_errors(given.estimates.directions[usable])
    return bool((errors > WIDER_IN_ORDER * given.intervals.standard_errors[usable]).any())


def _from_design(given: Measured) -> Iterator[Doubt]:
    usable, clusters = given.figures.usable, given.frame.clusters
    if len(usable) == 1:
        shares = given.reach(usable[0]) ** 2
        shares /= shares.sum()
        if (
            clusters
            and given.inference.lone_clusters
            and (by := np.bincount(clusters.codes, shares)).max() > LONE_SHARE
        ):
            which = f"one {shorten(clusters.name)}, {quote(clusters.levels[int(by.argmax())])}"
            yield Doubt("warn", f"it rests on {which}", "Rule out whatever else happened there before you report it.")
        elif given.model.working.leverage[row := int(shares.argmax())] == 1 and shares[row] > LONE_SHARE:
            yield Doubt(
                "warn", f"it rests on {given.context.rows_in_words(np.array([row]))}", "Collect more such rows."
            )
    if np.median(given.intervals.df[usable]) < FEWEST_ROBUST_DF:
        yield Doubt("warn", "so few rows or clusters bear on it that no interval is sure", "Treat it as a rough guide.")
