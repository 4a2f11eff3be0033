"""The tie-breaks for counts that vary too much. Extra zeros and outliers make overdispersion, and it makes both."""

from linecheck.checks.dispersion.probes import WrongDispersion
from linecheck.checks.distribution.zeros import WrongZeros, zero_inflated_fit
from linecheck.checks.influence.findings import Outliers
from linecheck.models.glm.working import GlmWorking
from linecheck.schemas.base import CheckName
from linecheck.verdict.examiner import Examiner
from linecheck.verdict.resolution import Resolution

# Plain overdispersion is the commoner, so extra zeros must have a log-likelihood this much higher.
ZEROS_LEAD = 1.5


def overdispersion_beats_modest_outliers(examiner: Examiner, found: Resolution) -> Resolution:
    """Rows that a wider distribution makes ordinary are its tail, even if the others alone would not show it."""
    if not (wide := _overdispersion(examiner)) or not (rows := examiner.alarms(CheckName.INFLUENCE)):
        return found
    if isinstance(rows[0], Outliers) and rows[0].are_modest and not examiner.alarms(CheckName.INFLUENCE, [wide]):
        return found.with_causes(CheckName.DISPERSION, [wide])
    return found


def likelier_zeros_beat_overdispersion(examiner: Examiner, found: Resolution) -> Resolution:
    """Either can stand in for the other, and each costs one parameter, so the likelihood decides."""
    if found.causes.keys() - {CheckName.DISTRIBUTION} != {CheckName.DISPERSION} or not (
        wide := _overdispersion(examiner)
    ):
        return found
    zeros = next((f for f in examiner.alarms(CheckName.DISTRIBUTION) if isinstance(f, WrongZeros)), None)
    if zeros is None or zeros.observed < zeros.expected or examiner.alarms(CheckName.DISPERSION, [zeros]):
        return found
    base, wider = examiner.base, examiner.repaired([wide])
    assert isinstance(base, GlmWorking) and isinstance(wider, GlmWorking)
    if base.zero_part or zero_inflated_fit(base).log_likelihood < wider.log_likelihood + ZEROS_LEAD:
        return found
    return found.with_causes(CheckName.DISPERSION, []).with_causes(
        CheckName.DISTRIBUTION, [zeros], examiner.evidence(CheckName.DISTRIBUTION)
    )


def _overdispersion(examiner: Examiner) -> WrongDispersion | None:
    alarms = examiner.alarms(CheckName.DISPERSION) if CheckName.DISPERSION in examiner.probed else []
    return next((f for f in alarms if isinstance(f, WrongDispersion) and f.ratio > 1), None)
