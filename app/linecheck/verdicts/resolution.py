"""Which findings are held to be causes. Each step of `resolve_causes` takes one of these and returns another."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.registry import CHECKS
from linecheck.schemas.base import CheckName

# The checks that have repairs, in the order in which these can be applied.
REPAIR_ORDER = [
    name
    for _, name in sorted(((c.repair.stage, c.name) for c in CHECKS.values() if c.repair), key=lambda pair: pair[0])
]


@dataclass(frozen=True)
class Symptom:
    """Findings that a tie-break has put down to another check's problem."""

    findings: list[Finding]
    cause: CheckName


@dataclass(frozen=True)
class Resolution:
    causes: Mapping[CheckName, list[Finding]]
    evidence: Mapping[CheckName, Evidence]
    """Each probed check's, with the other checks' repairs in place."""
    settled: frozenset[CheckName] = frozenset()
    """The checks that a tie-break has decided, and that are not to be examined again."""
    precautions: tuple[Finding, ...] = ()
    """Dependence too faint to be a cause, which is still allowed for when a curve is judged."""
    subsumed: Mapping[CheckName, Symptom] = field(default_factory=dict)
    """Findings that are part of their cause, and whose repair stands in for the cause's."""
    explained: Mapping[CheckName, Symptom] = field(default_factory=dict)
    """Findings that are reported as symptoms, even if their own check raised no alarm."""

    def with_causes(self, name: CheckName, findings: list[Finding], evidence: Evidence | None = None) -> "Resolution":
        causes = {check: found for check, found in {**self.causes, name: findings}.items() if found}
        return replace(self, causes=causes, evidence={**self.evidence, name: evidence} if evidence else self.evidence)

    def settling(self, name: CheckName) -> "Resolution":
        return replace(self, settled=self.settled | {name})

    def repairs(self, but: CheckName | None = None) -> list[Finding]:
        return [finding for name in REPAIR_ORDER if name != but for finding in self.causes.get(name, ())]
