"""Which of a model's faults bear on one effect."""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.check import Case, Harm
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import at_most, is_alarm, worst
from linecheck.inference.methods import METHODS
from linecheck.schemas.base import CheckName, Status
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECT_SHIFT

# Newey-West errors see only part of any dependence, so errors that would mislead are about this much larger by them.
WIDER_IN_ORDER = 1.2


@dataclass(frozen=True)
class Target:
    """Some estimates whose fate is asked about."""

    columns: frozenset[str]
    """What they are the effects of."""
    directions: Floats
    standard_errors: Floats


@dataclass(frozen=True)
class Threat:
    check: CheckName
    status: Status
    """What it costs the effect. It is `pass` for a fault that spoils only other estimates."""
    findings: list[Finding]
    biases: bool
    """Whether it harms estimates, and not only intervals."""
    is_measured: bool
    """Whether `status` says how far it moves this effect, and not just how bad it is for the model as a whole."""

    @property
    def is_hint(self) -> bool:
        """Whether it is only a pattern in the order of the rows, which no repair can take as given."""
        return bool(self.findings) and all(finding.is_hint for finding in self.findings)


def threats_to(assessment: Assessment, target: Target) -> list[Threat]:
    """Returns them in the order in which to repair them."""
    passing = [name for name, judgement in assessment.judgements.items() if judgement.status == "pass"]
    found = [_from_problem(assessment, name, target) for name in assessment.problems]
    found += [_from_slight_fault(assessment.case(name), name, target) for name in passing]
    return [threat for threat in found if threat]


def _from_problem(assessment: Assessment, name: CheckName, target: Target) -> Threat | None:
    case, harm_of = assessment.case(name), assessment.checks[name].harm
    harm, causes = harm_of(case) if harm_of else Harm(), case.judgement.causes
    status, biases = worst([harm.estimates, harm.recommended_intervals]), is_alarm(harm.estimates)
    threat = Threat(name, status, causes, biases, is_measured=False)
    if not is_alarm(status) or (threat.is_hint and not _leans_on_row_order(case, target)):
        return None
    if (by_size := _size_status(case, causes, target)) is None:
        return threat
    measured = replace(threat, status=at_most(by_size, status), biases=True, is_measured=True)
    return measured if biases or is_alarm(by_size) else None


def _leans_on_row_order(case: Case, target: Target) -> bool:
    """Neighbours that are alike cost an effect nothing unless they are alike in its variable too."""
    errors = METHODS["newey_west"].covariance(case.context.model).standard_errors(target.directions)
    return bool((errors > WIDER_IN_ORDER * target.standard_errors).any())


def _from_slight_fault(case: Case, name: CheckName, target: Target) -> Threat | None:
    """With many rows, a fault too slight for the verdict can still move an effect by several standard errors."""
    sure = [finding for finding in case.judgement.findings if finding.p < case.standard.level]
    moving = [finding for finding in sure if is_alarm(_size_status(case, [finding], target) or "pass")]
    return Threat(name, "warn", moving, biases=True, is_measured=True) if moving else None


def _size_status(case: Case, findings: list[Finding], target: Target) -> Status | None:
    """Grades how far the findings' repairs would move the estimates, if every one of them can say."""
    shifts = [finding.shift_of(case.context, target.directions, target.columns) for finding in findings]
    known = [shift for shift in shifts if shift is not None]
    if not known or len(known) < len(shifts):
        return None
    return case.standard.size_status(EFFECT_SHIFT, float(np.max(np.abs(sum(known)) / target.standard_errors)))
