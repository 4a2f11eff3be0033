"""Validates the predictions where the new rows hold the response."""

from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category, Numeric
from linecheck.data.content import CellSource, Typed
from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.models.rows import as_levels
from linecheck.models.variables import two_valued_response
from linecheck.prose import quote
from linecheck.schemas.base import Note
from linecheck.schemas.predict import Prediction
from linecheck.schemas.requests import Options
from linecheck.schemas.validate import FOR_FITS, PredictionSpec
from linecheck.services.predict.new_data import NewData
from linecheck.services.validate import validate
from linecheck.validation.assessment import THRESHOLDS
from linecheck.validation.plots import KINDS


def add_validation(answer: Prediction, new: NewData) -> None:
    """The predictions stand whether or not they can be judged, so nothing here refuses the request."""
    response = new.context.frame.formula.response
    if not all(new.table.find(name) for name in response.columns if name in new.context.frame.table):
        return
    try:
        observed, trials = _observed(new)
        if not np.isfinite(observed).any():
            return
        answer.validation = validate(*_as_request(answer, new, observed, trials), _options(new))
    except InputError as error:
        message = f"The predictions could not be judged against the new rows' {response.short}. {error.detail}"
        answer.notes.append(Note(code="not_validated", message=message))
        return
    verdict = answer.validation.verdict
    if verdict.primary_issue:
        message = f"The new rows hold {response.short}, and the predictions do not match it. {verdict.summary}"
        answer.notes.insert(0, Note(code="validation_alarm", message=message))


def _observed(new: NewData) -> tuple[Floats, Floats | None]:
    """Returns the response on the scale of the predictions, NaN where it is unknown, and any trials."""
    frame = new.context.frame
    pair, response = frame.formula.successes_and_failures, frame.formula.response
    values = [new.value(node) for node in pair or [response]]
    if any(value is None for value in values):
        raise InputError("It cannot be read as the data's was.")
    if pair:
        successes, failures = (np.asarray(new.numbers(node)) for node in pair)
        trials = np.where(successes + failures > 0, successes + failures, np.nan)
        return successes / trials, trials
    if (outcomes := two_valued_response(response, frame.scope, frame.spec)) and isinstance(values[0], Category):
        given = values[0].compact()
        levels = as_levels(given.levels, outcomes.levels)
        if unknown := [level for level in levels if level not in outcomes.levels]:
            raise InputError(f"No row in the data has the value {quote(unknown[0])}.")
        return np.array([*map(outcomes.levels.index, levels), np.nan])[given.codes], None
    return np.asarray(new.numbers(response)), None


def _as_request(
    answer: Prediction, new: NewData, observed: Floats, trials: Floats | None
) -> tuple[Table, PredictionSpec]:
    frame, table = new.context.frame, new.table
    spec, types, title = frame.spec, frame.spec.column_types or {}, frame.formula.response.title
    weight_node = frame.specification.weights or frame.specification.frequencies
    hidden = {
        table.find(name) for name in frame.formula.response.columns | (weight_node.columns if weight_node else set())
    }
    columns: dict[str, CellSource] = {
        name: partial(lambda name: Typed(table.column(name, types.get(name))), name)
        for name in table.index + table.names
        if name not in hidden
    }

    def add(name: str, values: Floats) -> str:
        while name in columns:
            name += "_"
        columns[name] = Typed(Numeric(np.where(np.isfinite(values), values, np.nan)))
        return name

    observed, estimates, bounds = new.spread_out(observed), answer.predictions.estimate, answer.recommended
    is_known = np.isfinite(observed) & np.isfinite(estimates)
    has_bounds = bool(np.isfinite(bounds.pi_low + bounds.pi_high)[is_known].all())
    is_binary = frame.response_kind.is_binary and frame.trials is None and np.isin(observed[is_known], (0, 1)).all()
    is_chance = is_binary and np.isnan(bounds.pi_low).all()
    weights = new.numbers(weight_node) if trials is None else trials
    named = (table.find(name) for groups in frame.cluster_ways for name in groups.columns if len(groups.columns) == 1)
    clusters = [name for name in named if name and len(np.unique(table.category(name).codes[is_known])) > 1]
    predictions = PredictionSpec(
        observed=add(title, observed),
        predicted=add("estimate", estimates),
        kind="probability" if is_chance else "mean",
        lower=add("pi_low", bounds.pi_low) if has_bounds else None,
        upper=add("pi_high", bounds.pi_high) if has_bounds else None,
        order_by=spec.order_by and table.find(spec.order_by),
        rows_in_time_order=spec.rows_in_time_order,
        cluster_by=clusters[:2] or None,
        weights=None if weights is None else add("weights", new.spread_out(weights)),
        weight_type=spec.weight_type if weights is not None and trials is None else "precision",
        exclude_rows=np.flatnonzero(~is_known).tolist() or None,
    )
    if has_bounds:
        predictions = predictions.model_copy(update={"level": new.context.options.confidence})
    return Table(columns, "/new_data", table.source_rows, table.index), predictions


def _options(new: NewData) -> Options:
    """Those of the request that mean something for predictions."""
    given = new.context.options
    fields = given.model_dump(exclude_unset=True, exclude={*FOR_FITS, "plot_variables"})
    fields["thresholds"] = {name: sizes for name, sizes in given.thresholds.items() if name in THRESHOLDS}
    fields["label"] = given.label and new.table.find(given.label)
    if isinstance(given.plots, list):
        fields["plots"] = [kind for kind in given.plots if kind in KINDS]
    return Options(**fields)
