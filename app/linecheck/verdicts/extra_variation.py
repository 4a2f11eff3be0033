"""The tie-breaks for counts that vary too much. Extra zeros and outliers make overdispersion, and it makes both."""

from dataclasses import replace

from linecheck.checks.dispersion import probes as dispersion
from linecheck.checks.dispersion.probes import WrongDispersion
from linecheck.checks.distribution.probes import ZEROS_SHARE
from linecheck.checks.distribution.zeros import WrongZeros, probe_zeros
from linecheck.checks.evidence import Evidence
from linecheck.checks.influence.findings import Outliers
from linecheck.edits.zeros import for_counts
from linecheck.errors import InputError
from linecheck.models.fitting import fit_frame
from linecheck.models.glm.families import POISSON, quasi
from linecheck.models.glm.working import GlmWorking, distribution_of
from linecheck.schemas.base import CheckName
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import Resolution, Symptom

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
    if base.zero_part or base.zero_inflated_fit.log_likelihood < wider.log_likelihood + ZEROS_LEAD:
        return found
    return found.with_causes(CheckName.DISPERSION, []).with_causes(
        CheckName.DISTRIBUTION, [zeros], examiner.evidence(CheckName.DISTRIBUTION)
    )


def zeros_must_yield_to_the_remedy(examiner: Examiner, found: Resolution) -> Resolution:
    """Extra zeros are a symptom of the spread only if a model that can be fitted for it then accounts for them.

    That is the negative binomial, or else the quasi-Poisson, if that is likelier than a hurdle.
    """
    frame, spreads = examiner.context.frame, found.causes.get(CheckName.DISPERSION)
    is_named = any(isinstance(f, WrongZeros) for f in found.causes.get(CheckName.DISTRIBUTION, ()))
    if not spreads or is_named or frame.spec.zeros or not any(for_counts(frame)):
        return found
    if not any(isinstance(f, WrongZeros) and f.is_excess for f in examiner.alarms(CheckName.DISTRIBUTION)):
        return found
    base, spread = distribution_of(examiner.base), spreads[0]
    probe, zeros = probe_zeros(base.as_negative_binomial, ZEROS_SHARE)
    if not zeros.is_excess or examiner.standards[CheckName.DISTRIBUTION].grade(zeros) == "pass":
        return found
    hurdle, rival = _hurdle(examiner), base.refitted(replace(base.point.problem, family=quasi(POISSON)))
    if hurdle and hurdle.log_likelihood - hurdle.rank < rival.log_likelihood:
        if isinstance(spread, WrongDispersion):
            return found.with_causes(CheckName.DISPERSION, [replace(spread, needs_quasi_family=True)])
        return found
    if isinstance(spread, WrongDispersion):
        zeros = replace(zeros, after=(spread,))
        return found.with_causes(CheckName.DISTRIBUTION, [zeros], Evidence([probe], [zeros]))
    found = found.with_causes(CheckName.DISTRIBUTION, [zeros], examiner.evidence(CheckName.DISTRIBUTION))
    if not hurdle or examiner.standards[CheckName.DISPERSION].alarms(dispersion.examine(examiner.context, hurdle)):
        return found
    explained = {**found.explained, CheckName.DISPERSION: Symptom(spreads, CheckName.DISTRIBUTION)}
    return replace(found.with_causes(CheckName.DISPERSION, []), explained=explained)


def _hurdle(examiner: Examiner) -> GlmWorking | None:
    """Returns the negative binomial hurdle on the same terms, unless it has no finite estimates."""
    frame = examiner.context.frame
    spec = frame.spec.model_copy(update={"family": "negative_binomial", "zeros": "hurdle"})
    try:
        model = fit_frame(replace(frame, specification=replace(frame.specification, spec=spec)))
    except InputError:
        return None
    return distribution_of(model.working).without_sampling_weights()


def _overdispersion(examiner: Examiner) -> WrongDispersion | None:
    alarms = examiner.alarms(CheckName.DISPERSION) if CheckName.DISPERSION in examiner.probed else []
    return next((f for f in alarms if isinstance(f, WrongDispersion) and f.ratio > 1), None)
