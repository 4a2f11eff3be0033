"""A table and the names of its columns → a holdout, or an error that names the row or column at fault."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Floats
from linecheck.data.cells import is_plain_number
from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.errors import DataError, InputError, ModelError, WayOut
from linecheck.limits import check_limit
from linecheck.models.build import model_frame
from linecheck.models.frame import ModelFrame
from linecheck.models.notes import reading_notes
from linecheck.models.specification import read_specification
from linecheck.models.variables import check_magnitudes
from linecheck.prose import count, quote
from linecheck.schemas.base import Action, Note
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.schemas.validate import PredictionKind, PredictionSpec
from linecheck.validation.features import default_features, feature
from linecheck.validation.holdout import Holdout

AS_IN_A_MODEL = PredictionSpec.model_fields.keys() & ModelSpec.model_fields.keys()
AS_MEANS = Action("Judge them as predicted means", "/predictions/kind", "mean")


def read_holdout(table: Table, spec: PredictionSpec, options: Options) -> tuple[Holdout, list[Note]]:
    """Returns it with notes on what was guessed."""
    spec, notes = _with_column_names(table, spec)
    _check_fields(spec)
    if options.label is not None:
        table.require(options.label, "/options/label")
    with _blaming_predictions():
        frame = _frame(table, spec)
        predicted = _numbers(frame, spec.predicted)
        check_magnitudes(frame.observed[:, None], [spec.observed])
        kind = spec.kind or _implied_kind(spec, frame, predicted)
        observed = _outcomes(frame, spec, predicted, notes) if kind == "probability" else frame.observed
        if spec.features is None:
            used = {*frame.scope.columns, *frame.spec.design_columns, *(spec.simulated or ())}
            used |= set(filter(None, [frame.spec.order_by, options.label]))
            features, left_out = default_features(frame, used, observed, predicted)
            notes += left_out
        else:
            features = {name: feature(frame, name) for name in spec.features}
        bounds, draws = _bounds(frame, spec), _draws(frame, spec.simulated)
    notes = [
        *reading_notes(frame),
        *table.notes_on(name for name in features if name not in frame.scope.columns),
        *notes,
    ]
    for note in notes:
        note.actions = for_predictions(note.actions)
    spec = spec.model_copy(update={"kind": kind, "features": list(features)})
    return Holdout(frame, spec, options, observed, predicted, bounds, draws, features), notes


def for_predictions(actions: Sequence[WayOut]) -> list[Action]:
    """Rows are chosen as a model's are, so the ways out name a model's fields until they are given these."""
    moved = [Action(action.label, _pointer(action.field), action.value) for action in actions]
    return [action for action in moved if action.field != "/predictions"]


def _pointer(pointer: str) -> str:
    part, _, path = pointer.removeprefix("/").partition("/")
    if part != "model":
        return pointer
    return f"/predictions/{path}" if path.partition("/")[0] in AS_IN_A_MODEL else "/predictions"


@contextmanager
def _blaming_predictions() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.pointer, error.actions = _pointer(error.pointer), [*for_predictions(error.actions)]
        raise


def _with_column_names(table: Table, spec: PredictionSpec) -> tuple[PredictionSpec, list[Note]]:
    notes = []

    def found(typed: str, field: str) -> str:
        table.require(name := table.find(typed) or typed, f"/predictions/{field}")
        if name != typed:
            message = f"There is no column {quote(typed)}, so {quote(name)} was used."
            notes.append(Note(code="name_matched", message=message))
        return name

    changes: dict[str, Any] = {}
    for field in ("observed", "predicted", "lower", "upper", "simulated", "features"):
        if isinstance(names := getattr(spec, field), str):
            changes[field] = found(names, field)
        elif names is not None:
            changes[field] = list(dict.fromkeys(found(name, field) for name in names))
    return spec.model_copy(update=changes), notes


def _check_fields(spec: PredictionSpec) -> None:
    for field in ("predicted", "lower", "upper", "simulated", "features"):
        names = getattr(spec, field) or []
        if spec.observed in ([names] if isinstance(names, str) else names):
            raise ModelError(
                f"{quote(spec.observed)} is what was observed, so it cannot be in {field} too.", f"/predictions/{field}"
            )
    if spec.kind == "quantile" and spec.quantile is None:
        raise ModelError(
            "Say which quantile was predicted, such as 0.9.", "/predictions/quantile", cause="missing_setting"
        )
    if spec.quantile is not None and spec.kind not in (None, "quantile"):
        raise ModelError(f"A predicted {spec.kind} has no quantile. Leave one of the two out.", "/predictions/quantile")


def _frame(table: Table, spec: PredictionSpec) -> ModelFrame:
    try:
        return model_frame(table, read_specification(table, _as_model(spec)))
    except DataError:
        predicted, observed = (table.category(name).levels for name in (spec.predicted, spec.observed))
        if predicted and set(predicted) <= set(observed) and not any(map(is_plain_number, predicted)):
            raise DataError(
                f"{quote(spec.predicted)} holds classes such as {quote(predicted[0])}, which do not say how sure the "
                "model was. Give the predicted probability of one class.",
                "/predictions/predicted",
                cause="unreadable_cell",
            ) from None
        raise


def _as_model(spec: PredictionSpec) -> ModelSpec:
    """A model that is never fitted, but whose frame chooses, orders and weights the rows."""
    columns = list(dict.fromkeys(filter(None, [spec.predicted, spec.lower, spec.upper])))
    fields = {name: getattr(spec, name) for name in AS_IN_A_MODEL}
    fields["column_types"] = (spec.column_types or {}) | dict.fromkeys(columns, "number")
    return ModelSpec(response=spec.observed, predictors=columns, **fields)


def _numbers(frame: ModelFrame, name: str) -> Floats:
    column = frame.scope.columns[name]
    assert isinstance(column, Numeric)
    check_magnitudes(column.values[:, None], [name])
    return column.values


def _implied_kind(spec: PredictionSpec, frame: ModelFrame, predicted: Floats) -> PredictionKind:
    if spec.quantile is not None:
        return "quantile"
    observed, are_chances = frame.observed, predicted.min() >= 0 and predicted.max() <= 1
    if ((observed == 0) | (observed == 1)).all():
        return "probability" if are_chances or np.ptp(observed) else "mean"
    return "probability" if are_chances and np.ptp(observed) and frame.response_kind.is_binary else "mean"


def _outcomes(frame: ModelFrame, spec: PredictionSpec, predicted: Floats, notes: list[Note]) -> Floats:
    """Returns the observed values as 0 and 1."""
    rule = f"A probability lies between 0 and 1, but {quote(spec.predicted)} is"
    _refuse(frame, (predicted < 0) | (predicted > 1), rule, predicted, "predicted", [AS_MEANS])
    observed = frame.observed
    if not (is_other := (observed != 0) & (observed != 1)).any():
        return observed
    if not (np.ptp(observed) and frame.response_kind.is_binary):
        rule = f"A probability is judged against a yes or no, but {quote(spec.observed)} is"
        _refuse(frame, is_other, rule, observed, "observed", [AS_MEANS])
    message = f"The probabilities are taken to be those of {quote(spec.observed)} being {observed.max():.15g}."
    notes.append(Note(code="response_coded", message=message))
    return (observed == observed.max()).astype(float)


def _bounds(frame: ModelFrame, spec: PredictionSpec) -> tuple[Floats, Floats] | None:
    if spec.lower is None and spec.upper is None:
        return None
    lower, upper = (
        np.full(frame.n, end) if name is None else _numbers(frame, name)
        for name, end in ((spec.lower, -np.inf), (spec.upper, np.inf))
    )
    if (is_crossed := lower > upper).any():
        rule = f"A lower bound cannot lie above the upper, but where {quote(spec.upper)} is"
        rule += f" {upper[is_crossed.argmax()]:.12g}, {quote(spec.lower)} is"
        _refuse(frame, is_crossed, rule, lower, "lower")
    return lower, upper


def _draws(frame: ModelFrame, names: list[str] | None) -> Floats | None:
    if names is None:
        return None
    check_limit("max_design_cells", len(names) * frame.n, "draws", "/predictions/simulated", "Send fewer.")
    draws = np.empty((len(names), frame.n))
    for name, draw in zip(names, draws, strict=True):
        column = frame.table.column(name, "number")
        assert isinstance(column, Numeric)
        draw[:] = column.values[frame.rows]
        if (gaps := np.isnan(draw)).any():
            row = frame.table.row_name(int(frame.rows[gaps.argmax()]))
            raise DataError(
                f"Every row needs every draw, but {quote(name)} has none at {row}.", "/predictions/simulated"
            )
    return draws


def _refuse(
    frame: ModelFrame, is_wrong: Bools, rule: str, values: Floats, field: str, actions: Sequence[Action] = ()
) -> None:
    if is_wrong.any():
        first, others = int(is_wrong.argmax()), int(is_wrong.sum()) - 1
        also = f", and likewise in {count(others, 'more row')}" if others else ""
        row = frame.table.row_name(int(frame.rows[first]))
        raise DataError(
            f"{rule} {values[first]:.12g} at {row}{also}.", f"/predictions/{field}", actions, cause="impossible_value"
        )
