"""How a new row will scatter about its mean, following the spread and shape that the checks found."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.equal_variance.spread import Spread, SpreadByGroup
from linecheck.checks.grading import is_alarm
from linecheck.checks.normality.probes import NonNormality
from linecheck.models.context import Context
from linecheck.prose import listing, shorten
from linecheck.schemas.base import CheckName, Note
from linecheck.services.predict.new_data import NewData
from linecheck.verdicts.assessment import Assessment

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
    judgements, confidence = assessment.judgements, assessment.context.options.confidence
    working, has_residual = assessment.model.working, assessment.model.row_measures.has_residual
    fitted_scale, scale, notes, followed = np.ones(working.n), weight_scale, [], 0
    for finding in (
        judgements[CheckName.EQUAL_VARIANCE].findings if is_alarm(judgements[CheckName.EQUAL_VARIANCE].status) else ()
    ):
        assert isinstance(finding, UnequalSpread)
        ahead, note = spread_ahead(assessment.context, finding.spread, new)
        notes.append(note)
        if ahead is not None:
            fitted_scale, scale, followed = fitted_scale * finding.spread.relative, scale * ahead, followed + 1
    errors = working.residuals * working.unit / fitted_scale
    sd = np.sqrt(errors @ errors / working.df)
    # A survey weight says how many rows of the population an error stands for, and nothing of its size.
    if (counts := assessment.frame.weights.sampling) is not None:
        errors = working.solver.unweighted(errors)
    standard = errors / np.sqrt(np.where(working.leverage < 1, 1 - working.leverage, 1))

    def quantiles(rows: Bools) -> tuple[float, float]:
        return own_quantiles(_in_order(standard[rows], None if counts is None else counts[rows]), confidence, margin)

    # Each fitted spread costs df, and more than one, as rows at its ends carry it.
    df = working.df / (1 + 2 * followed)
    margin = special.stdtrit(max(df, 1), (1 + confidence) / 2) * sd
    bounds = np.tile([-margin, margin], (len(scale), 1))
    if is_alarm(judgements[CheckName.NORMALITY].status) or is_alarm(judgements[CheckName.INFLUENCE].status):
        bounds[:] = quantiles(has_residual)
        notes.append(Note(code="shape_followed", message="The recommended bounds use the residuals' own quantiles."))
        shapes = [f.variable for f in judgements[CheckName.NORMALITY].evidence.findings if isinstance(f, NonNormality)]
        grouping = next((g for g in assessment.context.groupings if g.name in shapes), None)
        if grouping and (codes := new.codes(grouping)) is not None:
            for code in np.flatnonzero(grouping.category.sizes >= FEWEST_FOR_OWN_QUANTILES):
                bounds[codes == code] = quantiles(grouping.category.codes == code)
    ordered = _in_order(errors, counts)
    sample = (
        np.array([part.mean() for part in np.array_split(ordered, SMEARING_POINTS)])
        if working.n > 4 * SMEARING_POINTS
        else ordered
    )
    return ErrorsAhead(scale, bounds[:, 0] * scale, bounds[:, 1] * scale, sample, notes)


def spread_ahead(context: Context, spread: Spread, new: NewData) -> tuple[Floats | None, Note]:
    """Returns each new row's relative SD, or None if `new_data` does not say, with a note on which."""
    along = spread.grouping if isinstance(spread, SpreadByGroup) else spread.axis
    message, ahead = f"The recommended bounds follow the spread along {shorten(along.name)}.", None
    if isinstance(spread, SpreadByGroup):
        if (codes := new.codes(spread.grouping)) is not None:
            ahead = np.append(spread.by_level, np.sqrt(np.mean(spread.relative**2)))[codes]
    elif spread.axis is context.fitted:
        ahead = spread.at(new.average.linear_predictor)
    elif spread.axis is context.own_fitted:
        ahead = spread.at(new.predicted.linear_predictor)
    elif spread.axis.node is None:
        ahead = spread.at(np.full(len(new.rows), spread.axis.high))
        message = (
            "The spread changes over time. The recommended bounds use that of the last rows, which new ones follow."
        )
    elif (x := new.numbers(spread.axis.node)) is not None and not np.isnan(x).any():
        ahead = spread.at(x)
    if ahead is not None:
        return ahead, Note(code="spread_followed", message=message)
    needed = listing([shorten(name) for name in sorted(along.node.columns if along.node else ())])
    message = (
        f"The spread changes with {shorten(along.name)}. Add {needed} to the new rows, and the bounds will follow."
    )
    return None, Note(code="spread_not_followed", message=message)


def _in_order(errors: Floats, counts: Floats | None) -> Floats:
    """Sorts the errors. With `counts`, each is repeated or skipped so that it fills its share of the places."""
    if counts is None:
        return np.sort(errors)
    order = np.argsort(errors)
    reached = np.cumsum(counts[order])
    return errors[order[reached.searchsorted((np.arange(len(errors)) + 0.5) / len(errors) * reached[-1])]]


def own_quantiles(errors: Floats, confidence: float, normal_margin: float) -> tuple[float, float]:
    """At ranks (n + 1)·p, which a new error passes with probability p whatever the distribution."""
    tail = (1 - confidence) / 2
    low, high = np.quantile(errors, [tail, 1 - tail], method="weibull").tolist()
    if tail * (len(errors) + 1) < 1:
        # The quantile lies beyond the most extreme residual.
        return min(low, -normal_margin), max(high, normal_margin)
    return low, high
