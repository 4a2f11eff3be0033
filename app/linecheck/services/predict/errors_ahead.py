"""How a new row will scatter about its mean, following the spread and shape that the checks found."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.equal_variance import UnequalSpread
from linecheck.checks.normality import Misshape
from linecheck.models.spread import Spread, SpreadByGroup
from linecheck.prose import shorten
from linecheck.schemas.base import Note
from linecheck.services.predict.new_data import NewData
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.grading import is_alarm

FEWEST_FOR_OWN_QUANTILES = 40
SMEARING_POINTS = 500


@dataclass(frozen=True)
class ErrorsAhead:
    scale: Floats
    """For each new row, relative to the others."""
    low: Floats
    high: Floats
    """The error's quantiles, for each new row."""
    sample: Floats
    """Errors to average over, each to be multiplied by `scale`."""
    notes: list[Note]


def errors_ahead(assessment: Assessment, new: NewData, weight_scale: Floats) -> ErrorsAhead:
    fit, judgements, confidence = assessment.fit, assessment.judgements, assessment.context.options.confidence
    fitted_scale, scale, notes = np.ones(fit.n), weight_scale, []
    for finding in judgements["equal_variance"].findings if is_alarm(judgements["equal_variance"].status) else ():
        assert isinstance(finding, UnequalSpread)
        name = shorten(str(finding.key[-1]))
        if (ahead := _spread_ahead(assessment, finding.spread, new)) is None:
            message = f"The spread changes with {name}. Add it to new_data, and the recommended bounds will follow it."
            notes.append(Note(code="spread_not_followed", message=message))
        else:
            fitted_scale, scale = fitted_scale * finding.spread.relative, scale * ahead
            notes.append(
                Note(code="spread_followed", message=f"The recommended bounds follow the spread along {name}.")
            )
    errors = fit.solution.residuals / fitted_scale
    standard = errors / np.sqrt(np.where(fit.is_free, 1 - fit.leverage, 1))
    sd = np.sqrt(errors @ errors / fit.df)
    # Each fitted spread costs df, and more than one, as rows at its ends carry it.
    df = fit.df / (1 + 2 * sum(note.code == "spread_followed" for note in notes))
    margin = special.stdtrit(max(df, 1), (1 + confidence) / 2) * sd
    bounds = np.tile([-margin, margin], (len(scale), 1))
    if is_alarm(judgements["normality"].status) or is_alarm(judgements["influence"].status):
        bounds[:] = _quantiles(standard[fit.is_free], confidence, margin)
        notes.append(Note(code="shape_followed", message="The recommended bounds use the residuals' own quantiles."))
        shapes = [f.variable for f in judgements["normality"].evidence.findings if isinstance(f, Misshape)]
        grouping = next((g for g in assessment.context.groupings if g.name in shapes), None)
        if grouping and (codes := new.codes(grouping)) is not None:
            for code in np.flatnonzero(grouping.category.sizes() >= FEWEST_FOR_OWN_QUANTILES):
                bounds[codes == code] = _quantiles(standard[grouping.category.codes == code], confidence, margin)
    ordered = np.sort(errors)
    sample = (
        np.array([part.mean() for part in np.array_split(ordered, SMEARING_POINTS)])
        if fit.n > 4 * SMEARING_POINTS
        else ordered
    )
    return ErrorsAhead(scale, bounds[:, 0] * scale, bounds[:, 1] * scale, sample, notes)


def _spread_ahead(assessment: Assessment, spread: Spread, new: NewData) -> Floats | None:
    if isinstance(spread, SpreadByGroup):
        codes = new.codes(spread.grouping)
        return None if codes is None else np.append(spread.by_level, np.sqrt(np.mean(spread.relative**2)))[codes]
    x = new.design.estimates if spread.axis is assessment.context.fitted else new.numbers(spread.axis.node)
    return None if x is None or np.isnan(x).any() else spread.at(x)


def _quantiles(errors: Floats, confidence: float, normal_margin: float) -> tuple[float, float]:
    """At ranks (n + 1)·p, which a new error passes with probability p whatever the distribution."""
    tail = (1 - confidence) / 2
    low, high = np.quantile(errors, [tail, 1 - tail], method="weibull").tolist()
    if tail * (len(errors) + 1) < 1:
        # The quantile lies beyond the most extreme residual.
        return min(low, -normal_margin), max(high, normal_margin)
    return low, high
