"""What was guessed in reading a model and the columns that it uses."""

import numpy as np

from linecheck.models.absorbed.notes import absorption_notes
from linecheck.models.frame import ModelFrame
from linecheck.models.variables import two_valued_response
from linecheck.prose import count, quote
from linecheck.schemas.base import Action, Note
from linecheck.schemas.ways_out import AS_FREQUENCIES


def reading_notes(frame: ModelFrame) -> list[Note]:
    spec, response, frequencies = frame.spec, frame.formula.response, frame.specification.frequencies
    notes = [
        Note(code="name_matched", message=f"There is no column {quote(typed)}, so {quote(found)} was used.")
        for typed, found in frame.specification.matched_names.items()
    ]
    named = [*frame.scope.columns, spec.order_by, spec.variance_by, *spec.design_columns, *(spec.where or ())]
    named += sorted(frame.specification.subset.columns) if frame.specification.subset else []
    notes += frame.table.notes_on(name for name in named if name is not None)
    notes += [frame.history.note()] if frame.history else []
    if (outcomes := two_valued_response(response, frame.scope, spec)) and list(outcomes.levels) != ["FALSE", "TRUE"]:
        zero, one = map(quote, outcomes.levels)
        message = f"The response, {quote(response.title)}, is 1 for {one} and 0 for {zero}, its reference level."
        swapped = {**(spec.reference_levels or {}), response.title: outcomes.levels[1]}
        swap = Action(f"Count {zero} as 1 instead", "/model/reference_levels", swapped)
        notes.append(Note(code="response_coded", message=message, actions=[swap]))
    if frequencies is not None:
        message = (
            f"Each row is repeated as often as {quote(frequencies.title)} says, so "
            f"{count(frame.selection.distinct_rows, 'row')} stand for {frame.n:,} observations."
        )
        notes.append(Note(code="rows_repeated", message=message))
    return notes + _on_counted_weights(frame) + absorption_notes(frame)


def _on_counted_weights(frame: ModelFrame) -> list[Note]:
    """A table of counts gives the same estimates under either reading, but is checked as few rows or as many."""
    weights = frame.weights.precisions
    if frame.spec.family != "binomial" or weights is None or frame.observed @ (1 - frame.observed):
        return []
    if frame.trials is not None or not np.allclose(weights, weights.round()):
        return []
    message = (
        "As in R, each row is read as one group, whose weight counts trials that all ended alike. If the weights "
        "count separate cases, declare them as frequencies."
    )
    return [Note(code="weights_as_trials", message=message, actions=[AS_FREQUENCIES])]
