"""A variable at values that the caller chooses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linecheck.data.cells import cell_text, is_plain_number, read_date
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import ModelError
from linecheck.formula.evaluate import Scope
from linecheck.formula.values import Value, as_category, is_missing
from linecheck.inference.effects.expressions import Substituted
from linecheck.inference.effects.variables import Variable
from linecheck.models.frame import ModelFrame
from linecheck.models.rows import find_level
from linecheck.prose import quote, suggestion
from linecheck.schemas.requests import Cell


def at_values(frame: ModelFrame, variable: Variable, values: Sequence[Cell], pointer: str) -> Variable:
    """Returns the variable with these values as its levels."""
    places = [find_level(value, variable.levels) for value in values]
    if variable.settings is not None and None not in places:
        known = np.array(places, np.intp)
        chosen = replace(variable, levels=[variable.levels[i] for i in known], settings=variable.settings.take(known))
    elif isinstance(column := frame.scope.columns.get(variable.name, variable.fitted), Numeric):
        settings = Numeric(np.array([_number(value, column, variable, pointer) for value in values]), column.is_date)
        if variable.name in frame.scope.columns:
            # Between two values a jump counts too, as in x + I(x > 5).
            users = tuple(node for node in frame.formula.variables if variable.name in node.columns)
            variable = Variable(variable.name, variable.name, variable.name, users, column)
        levels = [settings.text(value) for value in settings.values.tolist()]
        chosen = replace(variable, levels=levels, settings=settings, is_continuous=True)
    else:
        text = cell_text(values[places.index(None)])
        hint = suggestion(text, variable.levels, "levels")
        raise ModelError(
            f"No fitted row has {quote(text)} as its {quote(variable.name)}. {hint}", pointer, cause="unknown_level"
        )
    if len(set(chosen.levels)) < len(values):
        raise ModelError(f"The same value of {quote(variable.name)} is given twice.", pointer)
    for place, level in enumerate(chosen.levels):
        held = with_values(frame, chosen, chosen.in_every_row(place))
        if not all(_is_usable(held.variables[node.text]) for node in chosen.nodes):
            raise ModelError(
                f"The formula has no value where {quote(variable.name)} is {level}. Choose one that the data have.",
                pointer,
            )
    return chosen


def is_outside_data(variable: Variable) -> bool:
    """Whether a chosen value lies beyond those that were fitted."""
    chosen, fitted = variable.settings, variable.fitted
    if not (isinstance(chosen, Numeric) and isinstance(fitted, Numeric)):
        return False
    return bool(chosen.values.min() < np.nanmin(fitted.values) or chosen.values.max() > np.nanmax(fitted.values))


@np.errstate(all="ignore")
def with_values(frame: ModelFrame, variable: Variable, values: Column) -> ModelFrame:
    """Returns the frame as it would be if the variable had these values, one for each row."""
    columns, learned = frame.scope.columns, frame.scope.learned
    if isinstance(variable.source, str):
        scope = Scope({**columns, variable.source: values}, frame.n, learned)
    else:
        scope = Substituted(columns, frame.n, learned, expression=variable.source, values=values)
    changed: dict[str, Value] = {}
    for node in variable.nodes:
        value, fitted = scope.evaluate(node), frame.variables[node.text]
        changed[node.text] = as_category(value, node).recoded(fitted.levels) if isinstance(fitted, Category) else value
    return replace(frame, scope=scope, variables={**frame.variables, **changed})


def _is_usable(value: Value) -> bool:
    return not is_missing(value).any() and (isinstance(value, Category) or bool(np.isfinite(value.values).all()))


def _number(value: Cell, column: Numeric, variable: Variable, pointer: str) -> float:
    text = cell_text(value)
    found = read_date(text) if column.is_date else float(text) if is_plain_number(text) else None
    if found is None:
        wanted = "a date such as 2024-03-01" if column.is_date else "a number"
        raise ModelError(f"{quote(variable.name)} takes {wanted}, not {quote(text)}.", pointer)
    return found
