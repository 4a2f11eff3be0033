"""The best repair that keeps the question: the checks' own remedies, taken one after another while they help."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from linecheck.checks.grading import is_alarm
from linecheck.edits.means import without_log
from linecheck.edits.step import Kind, Premise, Step
from linecheck.errors import InputError
from linecheck.formula.lags import readings
from linecheck.models.frame import ModelFrame
from linecheck.models.specification import read_specification
from linecheck.services.focus.measured import Measured
from linecheck.services.remedies.ranking import best
from linecheck.services.remedies.search import WORSE_AIC, Search, proposals
from linecheck.services.remedies.trial import trial_of
from linecheck.verdict.assessment import assess
from linecheck.verdict.threats import Threat

MOST_ROUNDS, STEPS_A_ROUND = 4, 8
# Weights only gain precision, and a subset gives it up. Neither tells whether an effect was right.
BESIDE_THE_POINT: tuple[Kind, ...] = ("weights", "subset")


@dataclass(frozen=True)
class Repaired:
    measured: Measured
    steps: tuple[Step, ...] = ()
    allowances: tuple[str, ...] = ()
    """What the changes to the formula allow for, as noun phrases."""


def repaired(given: Measured) -> Repaired | None:
    """The first round takes on any fault, to show what it does. Later ones follow only what bears on the effect."""
    current, threats = Repaired(given), [threat for threat in given.threats if not threat.is_hint]
    for _ in range(MOST_ROUNDS):
        if not threats or (following := _next(current, threats)) is None:
            break
        current = following
        threats = [threat for threat in current.measured.threats if is_alarm(threat.status) and not threat.is_hint]
    return current if current.steps else None


def _next(current: Repaired, threats: list[Threat]) -> Repaired | None:
    before = current.measured
    frame, options = before.assessment.frame, before.assessment.context.options
    for step in _ranked(before, threats):
        with suppress(InputError):  # The step has dropped the variable.
            after = Measured.of(assess(frame.table, step.applied_to(frame.spec), options), str(options.focus))
            # A log that makes the model look better is no repair if it cannot then be undone.
            is_worse = after.assessment.obstacle or (after.smearing_bias and not before.smearing_bias)
            if after.is_comparable_with(before) and not is_worse:
                allowances = () if step.kind == "exclude_rows" else _allowed_for(threats, after)
                return Repaired(after, (*current.steps, step), current.allowances + allowances)
    return None


def _ranked(before: Measured, threats: list[Threat]) -> Iterator[Step]:
    assessment, start = before.assessment, trial_of(before.assessment)
    if before.smearing_bias:
        yield from without_log(assessment.frame)
    steps = proposals(assessment, [threat.check for threat in threats])
    search = Search(assessment.frame.table, assessment.context.options, start)
    search.extend(start, [step for step in steps if _keeps_question(assessment.frame, step)], STEPS_A_ROUND)
    yield from (trial.steps[0] for trial in best(search.trials, start))
    # A fault that raises no alarm has no alarm to end, so a step against it is judged by the fit alone.
    closer = [trial for trial in search.trials if trial.is_comparable(start) and trial.aic < start.aic - WORSE_AIC]
    yield from (trial.steps[0] for trial in sorted(closer, key=lambda trial: trial.aic + trial.cost))


def _keeps_question(frame: ModelFrame, step: Step) -> bool:
    if step.premise is not Premise.NONE or step.kind in BESIDE_THE_POINT:
        return False
    try:
        changed = read_specification(frame.table, step.applied_to(frame.spec)).formula
    except InputError:
        return False
    before, after = (
        {reading.column for reading in readings(formula.variables)} for formula in (frame.formula, changed)
    )
    return after <= before


def _allowed_for(threats: list[Threat], after: Measured) -> tuple[str, ...]:
    left = {finding.pattern for threat in after.threats for finding in threat.findings}
    ended = (finding for threat in threats for finding in threat.findings if finding.pattern not in left)
    return tuple(finding.allowance for finding in ended if finding.allowance)
