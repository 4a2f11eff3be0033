"""A GLM's predictions: means with bounds carried over from the link, and new rows as the family scatters them."""

from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.dispersion.probes import WrongDispersion
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.grading import is_alarm
from linecheck.data.column import Numeric
from linecheck.formula.evaluate import Scope
from linecheck.formula.values import numbers
from linecheck.models.glm.scatter import Scatter
from linecheck.models.glm.working import GlmWorking, distribution_of
from linecheck.prose import count
from linecheck.schemas.base import CheckName, Note
from linecheck.schemas.predict import Bounds, Prediction, Predictions
from linecheck.services.predict.errors_ahead import own_quantiles, spread_ahead
from linecheck.services.predict.margins import confidence_margin, reaching
from linecheck.services.predict.new_data import NewData
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.overall import verdict_on

# Beyond this normal score a probability rounds to 1, and beyond this mean a count is no longer exact.
FARTHEST_SCORE, LARGEST_MEAN = 7.0, 1e15


def predict_from_family(assessment: Assessment, new: NewData) -> Prediction:
    model, confidence = assessment.model, assessment.context.options.confidence
    working = model.working
    working = distribution_of(working)
    weights, df = _weights_ahead(working, new), working.df if working.family.estimates_dispersion else np.inf
    score = float(special.stdtrit(df, (1 + confidence) / 2))
    claimed, margin = working.scatter_at(new.predicted, weights), confidence_margin(assessment, new, model.classical)
    classical = _bounds(working, new, margin, score, claimed, (-score, score))
    scatter, scores, notes = _as_the_checks_found(assessment, working, new, weights, score)
    with np.errstate(all="ignore"):
        inflation = np.fmax(scatter.variance / claimed.variance, 1)
    margin = confidence_margin(assessment, new, assessment.inference.covariance, inflation)
    recommended = _bounds(working, new, margin, score, scatter, scores)
    estimate, extrapolated = new.spread_out(claimed.mean), new.spread_out(new.is_extrapolated().astype(float)) == 1
    return Prediction(
        verdict=verdict_on(assessment),
        predictions=Predictions(**vars(classical), estimate=estimate, extrapolated=extrapolated),
        recommended=recommended,
        original_scale=None,
        notes=[*new.forecast.notes, *_notes(working, new, weights, classical), *notes],
    )


def _weights_ahead(working: GlmWorking, new: NewData) -> Floats:
    """Returns each new row's trials or precision; NaN where `new_data` does not give it."""
    frame, weights = working.frame, np.ones(len(new.rows))
    if working.outcomes.is_binary:
        return weights * np.nan
    if pair := frame.formula.successes_and_failures:
        # In cbind(y, n - y) the successes cancel, so `new_data` needs only n.
        cancelling = {name: Numeric(weights * 0) for name in pair[0].columns & pair[1].columns}
        for name in frame.formula.response.names():
            new.value(name)
        scope = Scope({**cancelling, **new.scope.columns}, len(weights), frame.scope.learned)
        is_known = frame.formula.response.columns <= scope.columns.keys()
        weights = (
            sum((numbers(scope.evaluate(node), node) for node in pair), weights * 0) if is_known else weights * np.nan
        )
    if frame.specification.weights is not None and frame.spec.weight_type == "precision":
        given = new.numbers(frame.specification.weights)
        weights = weights * (np.nan if given is None else given)
    is_usable = (weights > 1e-150) & (weights < LARGEST_MEAN)
    if working.family.measures == "successes" and working.outcomes.is_whole:
        is_usable &= weights == weights.round()
    return np.where(is_usable, weights, np.nan)


def _as_the_checks_found(
    assessment: Assessment, working: GlmWorking, new: NewData, weights: Floats, score: float
) -> tuple[Scatter, tuple[float, float], list[Note]]:
    """Returns how new rows will really scatter, and the normal scores at which to take that distribution's bounds."""
    judgements, notes, inflation = assessment.judgements, [], np.ones(len(weights))
    if working.frame.weights.are_sampling:
        working = working.without_sampling_weights()
    dispersion = judgements.get(CheckName.DISPERSION)
    for finding in dispersion.findings[:1] if dispersion and is_alarm(dispersion.status) else ():
        if isinstance(finding, UnequalSpread):
            relative, note = spread_ahead(assessment.context, finding.spread, new)
            notes.append(note)
            if relative is not None:
                working, inflation = working.rescaled(finding.spread.relative), relative**2
        elif isinstance(finding, WrongDispersion) and finding.ratio > 1:
            given, working = working.point.problem.weights, finding.repair(working)
            order = np.argsort(given)
            inflation = np.interp(weights, given[order], (given / working.point.problem.weights)[order])
            notes.append(
                Note(code="overdispersion_followed", message="The recommended bounds allow for the overdispersion.")
            )
    scores = -score, score
    if is_alarm(judgements[CheckName.DISTRIBUTION].status):
        residuals = np.sort(working.scatter.even_residuals(working.observed))
        scores = own_quantiles(residuals, assessment.context.options.confidence, score)
        notes.append(Note(code="shape_followed", message="The recommended bounds use the residuals' own quantiles."))
    scatter = working.scatter_at(new.predicted, weights / inflation)
    return replace(scatter, trials=weights if scatter.measures == "successes" else scatter.trials), scores, notes


def _bounds(
    working: GlmWorking, new: NewData, margin: Floats, score: float, scatter: Scatter, scores: tuple[float, float]
) -> Bounds:
    """`margin` is that of the linear predictor, and stands for `score` standard errors."""
    problem, linear = working.point.problem, new.predicted.linear_predictor
    of_mean = np.sort([problem.mean_at(linear - margin), problem.mean_at(linear + margin)], axis=0)
    mean, limits = scatter.mean, np.full((2, len(linear)), np.nan)
    rows = np.flatnonzero(
        np.isfinite(scatter.variance + margin) & (mean > 0) & (mean < min(problem.family.ceiling, LARGEST_MEAN))
    )
    # A new row misses the estimate by its own scatter, and by the estimate's error.
    errors = margin[rows] / score * problem.link.slope(linear[rows], mean[rows])
    wider = scatter.take(rows).widened(errors**2)
    for limit, at in zip(limits, np.clip(scores, -FARTHEST_SCORE, FARTHEST_SCORE), strict=True):
        limit[rows] = wider.response(wider.distribution.quantile(float(special.ndtr(at)))) if len(rows) else ()
    limits, out = reaching(limits, _outward(of_mean, scatter)), new.spread_out
    return Bounds(ci_low=out(of_mean[0]), ci_high=out(of_mean[1]), pi_low=out(limits[0]), pi_high=out(limits[1]))


def _outward(bounds: Floats, scatter: Scatter) -> Floats:
    """Returns the nearest values outside these bounds that a new row can take."""
    if not scatter.is_whole:
        return bounds
    with np.errstate(over="ignore"):
        totals = bounds * scatter.trials
    return scatter.response(np.array([np.floor(totals[0]), np.ceil(totals[1])]))


def _notes(working: GlmWorking, new: NewData, weights: Floats, classical: Bounds) -> list[Note]:
    notes = []
    if working.outcomes.is_binary:
        message = "A new row is a yes or a no, so it has a probability but no prediction interval."
        notes.append(Note(code="no_prediction_interval", message=message))
    elif unknown := int(np.isnan(weights).sum()):
        needed = "number of trials" if working.family.measures == "successes" else "weight"
        message = f"There is no prediction interval for {count(unknown, 'new row')} whose {needed} is not given."
        notes.append(Note(code="weights_unknown", message=message))
    if separated := int(np.isnan(classical.ci_low[new.rows]).sum()):
        message = (
            f"Separation leaves {count(separated, 'new row')} without an interval. Firth's penalised fit gives one."
        )
        notes.append(Note(code="separated", message=message))
    return notes
