"""The report on predictions that were made elsewhere."""

import numpy as np

from linecheck.checks.grading import is_alarm
from linecheck.data.table import Table
from linecheck.progress import announce
from linecheck.prose import count, listing, percent
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import Action, Note
from linecheck.schemas.requests import Options
from linecheck.schemas.validate import FOR_FITS, PredictedRows, PredictionSpec, Validation
from linecheck.services.fit_summary import data_summary
from linecheck.stats.deletion import largest
from linecheck.validation import plots
from linecheck.validation.assessment import THRESHOLDS, Assessment
from linecheck.validation.holdout import Holdout
from linecheck.validation.reading import read_holdout
from linecheck.verdicts.thresholds import threshold_notes

# It is worth saying when at most this many rows, and one in fifty, make up half of the squared error.
FEW_ROWS = 5
# Nothing here can refit the model that made them.
OTHER_PREDICTIONS = Action("Judge other predictions", "/predictions/predicted")


def validate(table: Table, predictions: PredictionSpec, options: Options) -> Validation:
    return report_on(*examine(table, predictions, options))


def examine(table: Table, predictions: PredictionSpec, options: Options) -> tuple[plots.Canvas, list[Note]]:
    announce("checking the predictions")
    holdout, notes = read_holdout(table, predictions, options)
    return plots.Canvas(Assessment(holdout)), notes


def report_on(canvas: plots.Canvas, notes: list[Note]) -> Validation:
    assessment, holdout, options = canvas.assessment, canvas.holdout, canvas.options
    drawn = with_specs(plots.draw(canvas), options)
    for name, check in assessment.reported.items():
        check.plots = [plot.id for plot in drawn if name in plots.KINDS[plot.kind].checks]
        if is_alarm(check.status) and not check.actions:
            check.actions = [OTHER_PREDICTIONS]
    notes += [*_on_certainties(holdout), *_on_large_errors(holdout), *_on_unused(holdout)]
    return Validation(
        verdict=assessment.verdict,
        scores=assessment.scores,
        recalibration=assessment.recalibration,
        predictions=holdout.spec,
        options=options,
        data=data_summary(holdout),
        checks={str(name): check for name, check in assessment.reported.items()},
        observations=None if options.observations == "none" else observations(canvas, options.observations == "sample"),
        plots=drawn,
        notes=[*notes, *threshold_notes(options, THRESHOLDS), *canvas.notes_on(drawn)],
    )


def observations(canvas: plots.Canvas, is_sample: bool) -> PredictedRows:
    holdout, frame = canvas.holdout, canvas.frame
    positions = canvas.shown if is_sample else frame.selection.without_repeats(np.argsort(frame.rows))
    rows, label = frame.rows[positions], canvas.options.label
    return PredictedRows(
        sampled=len(positions) < frame.selection.distinct_rows,
        row=rows,
        source_row=None if frame.table.source_rows is None else frame.table.source_rows[rows],
        label=None if label is None else frame.table.texts(label, rows),
        observed=holdout.observed[positions],
        predicted=holdout.predicted[positions],
        residual=canvas.residuals[positions],
        covered=None if holdout.covered is None else holdout.covered[positions],
        quantile_residual=None if canvas.quantile_residuals is None else canvas.quantile_residuals[positions],
    )


def _on_certainties(holdout: Holdout) -> list[Note]:
    is_certain = (holdout.predicted == 0) | (holdout.predicted == 1)
    if holdout.spec.kind != "probability" or not is_certain.any():
        return []
    wrong = int(np.count_nonzero(is_certain & (holdout.predicted != holdout.observed)))
    message = (
        f"The probability is exactly 0 or 1 in {count(int(is_certain.sum()), 'row')}, and wrong in {wrong:,} of those. "
        "For the log loss and the calibration slope these were moved just inside that range."
    )
    if is_certain.all():
        message += " If they are predicted classes, send the probabilities instead."
    return [Note(code="certain_predictions", message=message)]


def _on_large_errors(holdout: Holdout) -> list[Note]:
    """A few huge errors widen the SD that every miss is measured in, and so can hide one."""
    if holdout.spec.kind != "mean" or not (most := min(FEW_ROWS, holdout.n // 50)):
        return []
    squares = holdout.errors.values**2 * (1 if holdout.sampling.weights is None else holdout.sampling.weights)
    worst = largest(squares, most)
    worst = worst[np.argsort(-squares[worst])]
    shares = np.cumsum(squares[worst]) / (squares.sum() or 1)
    if shares[-1] < 0.5:
        return []
    last, frame = int(np.argmax(shares >= 0.5)), holdout.frame
    rows = frame.table.rows_in_words(frame.rows[worst[: last + 1]], holdout.options.label)
    share = percent(shares[last])
    message = f"Of the squared error, {share} lies in {rows}. Look there first, as such errors can hide others."
    return [Note(code="few_large_errors", message=message)]


def _on_unused(holdout: Holdout) -> list[Note]:
    unused = [name for name in FOR_FITS if getattr(holdout.options, name) != Options.model_fields[name].default]
    if holdout.bounds is None and holdout.spec.level != PredictionSpec.model_fields["level"].default:
        unused.append("level")
    if holdout.draws is not None and holdout.spec.kind == "probability":
        unused.append("a check of the draws, as a yes or no has no shape beyond its probability")
    message = f"These predictions give no use for {listing(unused, len(unused), 'or')}."
    return [Note(code="not_used", message=message)] if unused else []
