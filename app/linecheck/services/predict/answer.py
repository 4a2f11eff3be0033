"""The classical, recommended and back-transformed predictions."""

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.shapes import table_from_json
from linecheck.data.table import Table
from linecheck.formula.syntax import Name
from linecheck.inference.effects.scale import measure_in
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Grouping
from linecheck.models.protocol import Capability
from linecheck.models.response_scale import back_transform, response_column
from linecheck.models.structured.summary import relative_sds
from linecheck.prose import count, shorten
from linecheck.schemas.base import Note
from linecheck.schemas.predict import Bounds, OriginalScale, Prediction, Predictions
from linecheck.schemas.requests import PredictRequest
from linecheck.services.predict.errors_ahead import ErrorsAhead, errors_ahead
from linecheck.services.predict.from_family import predict_from_family
from linecheck.services.predict.held_out import add_validation
from linecheck.services.predict.margins import confidence_margin, reaching
from linecheck.services.predict.new_data import NewData
from linecheck.stats.chunks import row_chunks
from linecheck.verdicts.assessment import Assessment, assess
from linecheck.verdicts.overall import verdict_on

# A model that is not named here predicts a row as its mean plus an error.
# So many points undo a log to five digits, with an SD of 1 between groups.
GROUP_DRAWS = 7


def predict(table: Table, request: PredictRequest) -> Prediction:
    assessment = assess(table, request.model, request.options)
    new = NewData(assessment.context, table_from_json(request.new_data, "/new_data"))
    has_family = Capability.DISTRIBUTION in assessment.model.capabilities
    answer = (predict_from_family if has_family else _with_added_errors)(assessment, new)
    answer.notes[:0] = _notes_on_rows(new, int(answer.predictions.extrapolated.sum()))
    add_validation(answer, new)
    return answer


def _with_added_errors(assessment: Assessment, new: NewData) -> Prediction:
    working, tail = assessment.model.working, (1 + assessment.context.options.confidence) / 2
    estimates, out = new.predicted.linear_predictor, new.spread_out
    by_weight, (by_level, about_errors) = _weight_scale(assessment, new), _structure_ahead(assessment, new)
    weight_scale = by_weight * by_level
    sd, forecast = working.unit * working.sigma, new.forecast
    to_mean = special.stdtrit(forecast.mean_df, tail) * sd * np.sqrt(new.leverage)
    to_row = (
        special.stdtrit(forecast.row_df, tail) * sd * np.sqrt(new.leverage + forecast.unseen_variance + weight_scale**2)
    )
    to_row = np.maximum(to_row, to_mean)  # The mean's df can be far fewer than the row's.
    extrapolated = out(new.is_extrapolated().astype(float)) == 1
    classical = Predictions(
        estimate=out(estimates),
        ci_low=out(estimates - to_mean),
        ci_high=out(estimates + to_mean),
        pi_low=out(estimates - to_row),
        pi_high=out(estimates + to_row),
        extrapolated=extrapolated,
    )
    errors = errors_ahead(assessment, new, weight_scale)
    margin = confidence_margin(assessment, new, assessment.inference.covariance)
    to_group = np.hypot(margin, special.stdtrit(forecast.unseen_df, tail) * sd * np.sqrt(forecast.unseen_variance))
    sides = np.array([errors.low, errors.high])
    of_mean = np.array([estimates - margin, estimates + margin])
    bounds = np.vstack([of_mean, reaching(estimates + np.copysign(np.hypot(sides, to_group), sides), of_mean)])
    original = _original_scale(assessment, new, bounds, errors)
    notes = [*forecast.notes, *_notes_on_weights(int(np.isnan(by_weight).sum())), *about_errors, *errors.notes]
    return Prediction(
        verdict=verdict_on(assessment),
        predictions=classical,
        recommended=Bounds(
            ci_low=out(bounds[0]), ci_high=out(bounds[1]), pi_low=out(bounds[2]), pi_high=out(bounds[3])
        ),
        original_scale=original,
        notes=notes + _notes_on_scale(assessment.frame, original),
    )


def _weight_scale(assessment: Assessment, new: NewData) -> Floats:
    """Each new row's SD over that of a fitted row of average weight; NaN where its weight is unknown."""
    frame, node = assessment.frame, assessment.frame.specification.weights
    if node is None or frame.spec.weight_type != "precision":
        return np.ones(len(new.rows))  # Other weights say nothing of a row's spread.
    if (weights := new.numbers(node)) is None:
        return np.full(len(new.rows), np.nan)
    return np.sqrt(frame.weights.average / np.where(np.isfinite(weights) & (weights > 1e-150), weights, np.nan))


def _structure_ahead(assessment: Assessment, new: NewData) -> tuple[Floats, list[Note]]:
    """Returns the SD of each new row's level over the pooled one, or NaN where that is unknown."""
    frame, scale, notes = assessment.frame, np.ones(len(new.rows)), []
    if frame.spec.correlation is not None:
        message = "As in nlme, no error is carried over from the fitted rows. To forecast, add a lag of the response."
        notes.append(Note(code="no_carry_over", message=message))
    if (groups := frame.variance_groups) is not None:
        codes = new.codes(Grouping(groups.name, Name(groups.name), groups))
        scale = scale * np.nan if codes is None else np.append(relative_sds(assessment.model), np.nan)[codes]
        if unknown := int(np.isnan(scale).sum()):
            message = (
                f"The spread depends on {shorten(groups.name)}, so prediction bounds are null for "
                f"{count(unknown, 'new row')} without one of its fitted levels."
            )
            notes.append(Note(code="level_unknown", message=message))
    return scale, notes


def _original_scale(assessment: Assessment, new: NewData, bounds: Floats, errors: ErrorsAhead) -> OriginalScale | None:
    if (undo := back_transform(assessment.frame, new.scope, Name(response_column(assessment.frame)))) is None:
        return None
    estimates, out = new.predicted.linear_predictor, new.spread_out
    # The mean over groups that the fit has not seen is taken by Gauss-Hermite quadrature.
    group_sd = assessment.model.working.unit * np.sqrt(new.forecast.unseen_variance)
    draws, shares = special.roots_hermitenorm(GROUP_DRAWS if np.any(group_sd) else 1)
    with np.errstate(all="ignore"):
        total = sum(
            share * undo(estimates + draw * group_sd + errors.sample[part, None] * errors.scale).sum(axis=0)
            for draw, share in zip(draws, shares / shares.sum(), strict=True)
            for part in row_chunks(len(errors.sample), len(estimates), fewest=1)
        )
    ci, pi = undo(bounds[:2]), undo(bounds[2:])
    # A falling transform, such as 1/y, swaps the ends.
    return OriginalScale(
        median=out(undo(estimates)),
        mean=out(np.asarray(total) / len(errors.sample)),
        ci_low=out(ci.min(axis=0)),
        ci_high=out(ci.max(axis=0)),
        pi_low=out(pi.min(axis=0)),
        pi_high=out(pi.max(axis=0)),
    )


def _notes_on_scale(frame: ModelFrame, original: OriginalScale | None) -> list[Note]:
    if isinstance(response := frame.formula.response, Name):
        return []
    if original is None:
        message = f"Predictions are of {response.short}, which cannot be undone to one value from the new rows."
        return [Note(code="transform_not_undone", message=message)]
    if np.isinf([original.mean, original.pi_low, original.pi_high]).any():
        message = f"Some intervals reach values that {response.short} never takes. A null there means no finite limit."
        return [Note(code="unbounded", message=message)]
    if isinstance(measure := measure_in(frame), Name):
        return []
    message = (
        f"The figures on the data's scale are for {shorten(response_column(frame))} itself, not for {measure.short}."
    )
    return [Note(code="transform_undone", message=message)]


def _notes_on_rows(new: NewData, extrapolated: int) -> list[Note]:
    notes = new.notes
    if incomplete := new.table.n_rows - len(new.rows):
        notes.append(
            Note(code="missing_values", message=f"No prediction for {count(incomplete, 'row')} with a missing value.")
        )
    if extrapolated:
        message = (
            f"The fitted data hold nothing like {count(extrapolated, 'new row')}; no check vouches for the model there."
        )
        notes.append(Note(code="extrapolation", message=message))
    return notes


def _notes_on_weights(unweighted: int) -> list[Note]:
    notes = []
    if unweighted:
        message = (
            f"The weights have no positive value for {count(unweighted, 'new row')}, whose prediction bounds are null. "
            "Add the columns that the weights use to the new rows."
        )
        notes.append(Note(code="weights_unknown", message=message))
    return notes
