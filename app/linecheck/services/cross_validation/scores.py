"""Refits each model without each fold, and scores it on the rows that all the models can predict."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import InputError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Name, Node
from linecheck.formula.values import numbers
from linecheck.inference.effects.scale import ResponseScale, measure_in
from linecheck.models.fitting import fit_frame
from linecheck.models.frame import ModelFrame
from linecheck.models.mixed.forecast import within_groups
from linecheck.models.population import cases_in_rows
from linecheck.models.response_scale import back_transform, response_column
from linecheck.models.variables import LARGEST
from linecheck.progress import announce
from linecheck.prose import count, listing, number, ordinal, shorten
from linecheck.schemas.compare import CrossValidation
from linecheck.services.cross_validation.folds import LEAST_PREDICTABLE, Folds, choose_folds
from linecheck.stats.outcome import t_test

# Two models predict differently when the folds agree on it at this level.
LEVEL = 0.05


@dataclass(frozen=True)
class Scores:
    errors: dict[int, float]
    """The root mean square error of each model that has one, by its position among the models."""
    method: CrossValidation | None
    """None if no model could be scored."""


def cross_validate(frames: list[ModelFrame], column: str, seed: int) -> Scores:
    """Only models whose response is this column are scored, whatever transform or rows they use.

    Where they all model one rate or difference that is made from it, the errors are in that.
    """
    measures = [measure_in(frame) for frame in frames]
    if len({measure for measure, frame in zip(measures, frames, strict=True) if response_column(frame) == column}) > 1:
        measures = [Name(response_column(frame)) for frame in frames]
    truths = list(map(_untransformed_response, frames, measures))
    first = next(truth for truth, frame in zip(truths, frames, strict=True) if response_column(frame) == column)
    alike = {i: frame for i, frame in enumerate(frames) if _agree(first, truths[i])}
    folds, misses = choose_folds(list(alike.values()), np.random.default_rng(seed)), {}
    for i, frame in alike.items():
        announce(f"cross-validating model {i + 1} of {len(frames)}")
        misses[i] = truths[i] - _held_out_predictions(frame, measures[i], folds)
    # A model that can predict few rows, or only other ones, must not shrink the test for the rest.
    reach = {i: np.isfinite(miss) for i, miss in misses.items()}
    shared = next((rows for rows in reach.values() if rows.any()), None)
    if shared is None:
        return Scores({}, None)
    least, scored = LEAST_PREDICTABLE * shared.sum(), list[int]()
    for i, rows in reach.items():
        if np.count_nonzero(shared & rows) >= least:
            shared, scored = shared & rows, [*scored, i]
    weights = _population_weights(frames[scored[0]])[shared]
    squares = {i: misses[i][shared] ** 2 * weights / weights.mean() for i in scored}
    errors = {i: float(np.sqrt(each.mean())) for i, each in squares.items()}
    summary = _summary(folds, int(shared.sum()), errors, _rivals(squares, folds.of_row[shared]), frames)
    used = len(np.unique(folds.of_row[shared]))
    return Scores(errors, CrossValidation(held_out=folds.held_out, folds=used, rows=int(shared.sum()), summary=summary))


def _untransformed_response(frame: ModelFrame, measure: Node) -> Floats:
    """For each row of the table, and NaN where the model does not use it."""
    truth, is_undone = np.full(frame.table.n_rows, np.nan), back_transform(frame, frame.scope, measure) is not None
    truth[frame.rows] = numbers(frame.scope.evaluate(measure), measure) if is_undone else frame.observed
    return truth


def _agree(first: Floats, second: Floats) -> bool:
    both = ~np.isnan(first + second)
    return bool(both.any()) and np.allclose(first[both], second[both], rtol=1e-9, atol=0)


def _population_weights(frame: ModelFrame) -> Floats:
    """How much each row of the table counts, by its frequency or its survey weight."""
    return np.bincount(frame.rows, frame.weights.sampling, frame.table.n_rows).astype(float)


def _held_out_predictions(frame: ModelFrame, measure: Node, folds: Folds) -> Floats:
    """For each row of the table, and NaN where there is none."""
    predictions = np.full(frame.table.n_rows, np.nan)
    for fold in folds.numbers:
        if len(positions := folds.predictable(frame, fold)):
            # Too few rows may be left for the model, or a term may be constant in them.
            with suppress(InputError):
                seen = np.flatnonzero(~folds.is_unseen(fold)[frame.rows])
                predictions[frame.rows[positions]] = _predicted_from(frame, measure, seen, positions)
    return predictions


def _predicted_from(frame: ModelFrame, measure: Node, seen: Ints, positions: Ints) -> Floats:
    """Refit on the rows `seen`, and return the mean response at these other positions of the frame."""
    model = fit_frame(frame.take(seen))
    columns = {name: column.take(positions) for name, column in frame.scope.columns.items()}
    scope = Scope(columns, len(positions), model.frame.scope.learned)
    weights = cases_in_rows(model.frame)
    scale = ResponseScale.of(model, weights / weights.sum(), measure)
    if scale.smearing is None and back_transform(frame, frame.scope, measure) is not None:
        return np.full(len(positions), np.nan)  # The transform cannot be undone for this fit.
    rows = frame.rows[positions]
    linear = within_groups(model, model.predict(scope, rows), scope, rows, scope.evaluate).predicted.linear_predictor
    with np.errstate(all="ignore"):
        means = scale.at(linear, scope).value
    # A prediction that runs away is a failure to count against the model, not a row to leave out.
    return np.clip(means, -LARGEST, LARGEST)


def _rivals(squares: dict[int, Floats], fold_of_row: Ints) -> list[int]:
    """Return the best model, then those that the folds cannot tell from it."""
    best, *others = sorted(squares, key=lambda i: squares[i].mean())
    rivals, folds = [best], np.unique(fold_of_row, return_inverse=True)[1]
    for i in others:
        gaps = np.bincount(folds, squares[i] - squares[best]) / np.bincount(folds)
        gaps /= np.abs(gaps).max() or 1
        error = gaps.std(ddof=1) / np.sqrt(len(gaps)) if len(gaps) > 1 else 0
        if not error or t_test(gaps.mean() / error, len(gaps) - 1).p >= LEVEL:
            rivals.append(i)
    return rivals


def _summary(folds: Folds, rows: int, errors: dict[int, float], rivals: list[int], frames: list[ModelFrame]) -> str:
    how = {
        "clusters": f"with each {shorten(folds.grouping)} held out whole",
        "later_rows": "each from earlier rows alone",
        "rows": "held out at random",
    }[folds.held_out]
    best, *close = (f"the {ordinal(i + 1)} model" for i in rivals)
    error = "the least error," if len(errors) > 1 else "an error of"
    sentences = [
        f"Predicting {count(rows, 'row')}, {how}, {best} has {error} {number(errors[rivals[0]])} (root mean square)."
    ]
    if close:
        sentences.append(f"Its lead over {listing(close, len(close))} could be chance.")
    if folds.held_out == "rows" and any(frames[i].clusters or frames[i].is_ordered for i in errors):
        sentences.append(
            "Whole clusters or later times could not be held out, as they are too few or have intercepts of their "
            "own. For new ones the error would be larger."
        )
    if any(frames[i].history for i in errors):
        sentences.append("Lags and differences use the true earlier values, so they are tested one step ahead.")
    return " ".join(sentences)
