"""A finding's status, which takes evidence and size together."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from linecheck.checks.evidence import Evidence, Finding, Threshold
from linecheck.schemas.base import Status
from linecheck.schemas.checks import Effect

SEVERITY: dict[Status, int] = {"not_assessed": -1, "pass": 0, "warn": 1, "fail": 2}
# `fail` needs a p-value this many times smaller than `warn` does.
STRONG_EVIDENCE = 10


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=SEVERITY.__getitem__)


def at_most(status: Status, cap: Status) -> Status:
    return min(status, cap, key=SEVERITY.__getitem__)


def is_alarm(status: Status) -> bool:
    return SEVERITY[status] > 0


@dataclass(frozen=True)
class Standard:
    """What one check's findings are held to."""

    level: float
    """The check's part of the false-alarm budget."""
    overrides: Mapping[str, Threshold] = field(default_factory=dict)
    """The thresholds that the caller has set, by name."""

    def at(self, level: float) -> "Standard":
        return replace(self, level=level)

    def effect(self, threshold: Threshold, size: float) -> Effect:
        threshold = self.overrides.get(threshold.name, threshold)
        return Effect(name=threshold.name, value=size, warn_at=threshold.warn_at, fail_at=threshold.fail_at)

    def size_status(self, threshold: Threshold, size: float) -> Status:
        threshold = self.overrides.get(threshold.name, threshold)
        return "fail" if size >= (threshold.fail_at or math.inf) else "warn" if size >= threshold.warn_at else "pass"

    def deciding_effect(self, finding: Finding) -> Effect:
        return self.effect(*max(finding.sizes.items(), key=lambda item: SEVERITY[self.size_status(*item)]))

    def grade(self, finding: Finding, leniency: float = 1) -> Status:
        """A lenient reading lets weaker evidence warn."""
        if finding.p >= self.level * leniency:
            return "pass"
        by_size = worst([self.size_status(*item) for item in finding.sizes.items()])
        return by_size if finding.p < self.level / STRONG_EVIDENCE else at_most(by_size, "warn")

    def grade_of_causes(self, causes: Iterable[Finding]) -> Status:
        """Whatever is held to be a cause warns at least."""
        return worst(["pass", *(worst(["warn", self.grade(finding)]) for finding in causes)])

    def alarms(self, evidence: Evidence, leniency: float = 1) -> list[Finding]:
        """Returns them worst first, then best supported."""
        graded = [(finding, self.grade(finding, leniency)) for finding in evidence.findings]
        return [finding for wanted in ("fail", "warn") for finding, grade in graded if grade == wanted]
