"""A finding's status: evidence and size together."""

import math
from collections.abc import Iterable

from linecheck.checks import independence
from linecheck.checks.evidence import Evidence, Finding
from linecheck.models.context import Context
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.checks import Effect
from linecheck.verdict.thresholds import BUDGET, EFFECTS, OVERLAP, ROW_ORDER_BUDGET, STRONG_EVIDENCE

SEVERITY: dict[Status, int] = {"not_assessed": -1, "pass": 0, "warn": 1, "fail": 2}


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=SEVERITY.__getitem__)


def at_most(status: Status, cap: Status) -> Status:
    return min(status, cap, key=SEVERITY.__getitem__)


def is_alarm(status: Status) -> bool:
    return SEVERITY[status] > 0


def levels(context: Context) -> dict[CheckName, float]:
    """Each check's part of the false-alarm budget."""
    budget = dict(BUDGET)
    if not independence.is_declared(context):
        budget["independence"] = ROW_ORDER_BUDGET
    total = sum(budget.values())
    return {check: context.options.alpha * OVERLAP * share / total for check, share in budget.items()}


def size_status(name: str, value: float) -> Status:
    warn_at, fail_at = EFFECTS[name]
    return "fail" if value >= (fail_at or math.inf) else "warn" if value >= warn_at else "pass"


def effect(name: str, value: float) -> Effect:
    return Effect(name=name, value=value, warn_at=EFFECTS[name].warn_at, fail_at=EFFECTS[name].fail_at)


def deciding_effect(finding: Finding) -> Effect:
    return effect(*max(finding.effects.items(), key=lambda item: SEVERITY[size_status(*item)]))


def grade(finding: Finding, level: float, leniency: float = 1) -> Status:
    if finding.p >= level * leniency:
        return "pass"
    by_size = worst(size_status(*item) for item in finding.effects.items())
    return by_size if finding.p < level / STRONG_EVIDENCE else at_most(by_size, "warn")


def alarms(evidence: Evidence, level: float, leniency: float = 1) -> list[Finding]:
    """Worst first, then best supported."""
    graded = [(SEVERITY[grade(finding, level, leniency)], finding) for finding in evidence.findings]
    return [finding for severity, finding in sorted(graded, key=lambda item: -item[0]) if severity > 0]
