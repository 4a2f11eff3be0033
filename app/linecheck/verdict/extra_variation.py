"""The tie-breaks for counts that vary too much. Extra zeros and outliers make overdispersion, and it makes both."""

from linecheck.checks.dispersion.probes import WrongDispersion
from linecheck.checks.distribution.zeros import WrongZeros, zero_inflated_fit
from linecheck.checks.influence.findings import Outliers
from linecheck.models.glm.working import GlmWorking
from linecheck.verdict.examiner import Examiner
from linecheck.verdict.resolution import Resolution

# Plain overdispersion is the commoner, so extra zeros must have a log-likelihood this much higher.
ZEROS_LEAD = 1.5


def overdispersion_beats_modest_outliers(examiner: Examiner, found: Resolution) -> Resolution:
    """Rows that a wider distribution makes ordinary are its tail, even if the others alone would not show it."""
    if not (wide := _overdispersion(examiner)) or not (rows := examiner.alarms("influence")):
        return found
    if isinstance(rows[0], Outliers) and rows[0].are_modest and not examiner.alarms("influence", [wide]):
        return found.with_causes("dispersion", [wide])
    return found


def likelier_zeros_beat_overdispersion(examiner: Examiner, found: Resolution) -> Resolution:
    """Either can stand in for the other, and each costs one parameter, so the likelihood decides."""
    if found.causes.keys() - {"distribution"} != {"dispersion"} or not (wide := _overdispersion(examiner)):
        return found
    zeros = next((f for f in examiner.alarms("distribution") if isinstance(f, WrongZeros)), None)
    if zeros is None or zeros.observed < zeros.expected or examiner.alarms("dispersion", [zeros]):
        return found
    base, wider = examiner.base, examiner.repaired([wide])
    assert isinstance(base, GlmWorking) and isinstance(wider, GlmWorking)
    if zero_inflated_fit(base).log_likelihood < wider.log_likelihood + ZEROS_LEAD:
        return found
    return found.with_causes("dispersion", []).with_causes("distribution", [zeros], examiner.evidence("distribution"))


def _overdispersion(examiner: Examiner) -> WrongDispersion | None:
    alarms = examiner.alarms("dispersion") if "dispersion" in examiner.probed else []
    return next((f for f in alarms if isinstance(f, WrongDispersion) and f.ratio > 1), None)
