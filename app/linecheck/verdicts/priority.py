"""The tie-break among causes: which to repair first."""

import math

from linecheck.checks.check import Case, Check, Inspection
from linecheck.checks.distribution.zeros import WrongZeros
from linecheck.checks.grading import SEVERITY, STRONG_EVIDENCE
from linecheck.checks.influence.findings import Outliers, steers
from linecheck.checks.influence.thresholds import SD_INFLATION
from linecheck.checks.normality.probes import LumpyResponse
from linecheck.checks.registry import CHECKS
from linecheck.schemas.base import CheckName

# Rows that multiply the residual SD by this much are to be looked at before anything else.
OVERWHELMING_SD_INFLATION = 3
# This puts a vague finding after every other, however doubtful.
VAGUE = 100


def urgency(check: Check, case: Case) -> tuple[float, ...]:
    """Sorts by status, then puts doubtful findings last, and otherwise follows the checks' priorities."""
    judgement = case.judgement
    severity = SEVERITY[judgement.status]
    if isinstance(check.procedure, Inspection):
        return -severity, -math.inf if judgement.status == "fail" else math.inf, check.priority
    finding = judgement.findings[0]
    if isinstance(finding, Outliers) and finding.sizes[SD_INFLATION] >= OVERWHELMING_SD_INFLATION:
        return -severity, 0
    if isinstance(finding, WrongZeros) and not finding.observed:
        return -severity, 0  # Counts that cannot be zero bend the mean and narrow the spread too.
    doubt = 1 if steers(judgement.findings) else max(finding.p / case.standard.level * STRONG_EVIDENCE, 1)
    # Rows with no gap to set them off, and a pattern in bare row order, may well go with the other problem.
    is_vague = finding.is_hint or (isinstance(finding, Outliers) and not finding.is_apart)
    # The kind of response is also why its spread is unequal.
    place = CHECKS[CheckName.EQUAL_VARIANCE].priority - 0.5 if isinstance(finding, LumpyResponse) else check.priority
    return -severity, doubt + VAGUE * is_vague, place
