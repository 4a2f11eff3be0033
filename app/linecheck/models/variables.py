"""A formula's variables evaluated on chosen rows, and refused where they cannot be fitted."""

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category, Numeric
from linecheck.errors import DataError, ModelError, pointer_to
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Call, Constant, Name, Node
from linecheck.formula.terms import Formula
from linecheck.formula.values import Basis, Value, as_category, is_text, numbers
from linecheck.limits import current_limits, limit_name
from linecheck.models.rows import find_level
from linecheck.prose import count, listing, quote, suggestion
from linecheck.schemas.base import Action
from linecheck.schemas.requests import Cell, ModelSpec
from linecheck.schemas.ways_out import CHOOSE_ROWS, CHOOSE_TYPES, NAME_CLUSTER, SURVEY_WEIGHTS

# Beyond these, sums of squares of products overflow or vanish.
LARGEST, SMALLEST = 1e70, 1e-70


def checked(node: Node, scope: Scope, rows: Ints) -> Value:
    value = scope.evaluate(node)
    if isinstance(value, Category):
        undefined = value.missing()
    elif isinstance(node, Name):
        return value  # Its gaps have been dropped, and a column holds no infinity.
    else:
        undefined = np.asarray(~np.isfinite(np.atleast_2d(value.values)).all(axis=0))
    if undefined.any():
        raise _undefined(node, scope, rows, undefined, isinstance(value, Category))
    return value


def _undefined(node: Node, scope: Scope, rows: Ints, undefined: Bools, is_category: bool) -> DataError:
    first, others = int(np.argmax(undefined)), int(undefined.sum()) - 1
    source = scope.columns.get(name := min(node.columns, default=""))
    cell = condition = ""
    if isinstance(source, Numeric) and not np.isnan(source.values[first]):
        cell = f", where {quote(name)} is {source.text(source.values[first])}"
        if np.array_equal(undefined, source.values <= 0):
            condition = f" with the condition {Name(name).short} > 0"
    if isinstance(node, Call) and node.function == "offset":
        change = "Leave"  # A row with no exposure says nothing of a rate, and any other scale would spoil the rest.
    else:
        hint = "list every level, or widen the breaks" if is_category else "log1p allows zeros"
        change = f"Change the expression ({hint}), or leave"
    return DataError(
        f"{node.short} has no finite value at {scope.row_name(int(rows[first]))}{cell}"
        f"{f', and in {others:,} more' if others else ''}. {change} such rows out{condition}.",
        actions=[CHOOSE_ROWS],
        cause="impossible_value",
    )


def checked_numbers(node: Node, scope: Scope, rows: Ints, role: str) -> Floats:
    value = checked(node, scope, rows)
    if is_text(value) or isinstance(value, Basis):
        example = f" such as {quote(value.levels[0])}" if isinstance(value, Category) else ""
        raise ModelError(f"The {role}, {node.short}, must be one column of numbers, not a category{example}.")
    return numbers(value, node)


def response_numbers(node: Node, scope: Scope, rows: Ints, spec: ModelSpec) -> Floats:
    value = checked(node, scope, rows)
    if outcomes := two_valued_response(node, scope, spec):
        return outcomes.codes.astype(float)
    if isinstance(value, Category) and is_text(value):
        levels = value.compact().levels
        raise ModelError(
            f"The response, {node.short}, must be numbers or take two values, not a category of "
            f"{count(len(levels), 'level')} ({listing(list(map(quote, levels)), 3)}). Compare it with "
            f"one level, as in I({node.short} == {Constant(levels[-1]).short}); or if the levels are labelled "
            "numbers, declare it a number.",
            actions=[CHOOSE_TYPES],
        )
    return checked_numbers(node, scope, rows, "response")


def two_valued_response(node: Node, scope: Scope, spec: ModelSpec) -> Category | None:
    """The response if it is a category of two levels. The first, its reference level, counts as 0."""
    value = scope.evaluate(node)
    if not isinstance(value, Category) or len((outcomes := value.compact()).levels) != 2:
        return None
    for name, wanted in (spec.reference_levels or {}).items():
        if _is_called(node, name):
            outcomes = _with_reference(outcomes, name, wanted)
    return outcomes


def check_magnitudes(columns: Floats, names: list[str]) -> None:
    """`columns` has shape (n, k)."""
    sizes = np.maximum(columns.max(axis=0), -columns.min(axis=0))
    if (extreme := ~(sizes < LARGEST) | ((sizes > 0) & (sizes < SMALLEST))).any():
        raise DataError(
            f"{quote(names[int(np.argmax(extreme))])} is too large or too small to square safely (beyond 1e±70). "
            "Change its units.",
            cause="impossible_value",
        )


def weights_of(node: Node, scope: Scope, rows: Ints) -> Floats:
    weights = checked_numbers(node, scope, rows, "weights")
    if (negative := weights < 0).any():
        raise DataError(
            f"The weights, {node.short}, are negative at {scope.row_name(int(rows[np.argmax(negative)]))}. "
            "Use zero to drop a row.",
            cause="impossible_value",
        )
    return weights


def frequencies_of(node: Node, scope: Scope, rows: Ints) -> Floats:
    given = weights_of(node, scope, rows)
    counts = given.round()
    if (fractional := np.abs(given - counts) > 1e-12 * given).any():
        first = int(np.argmax(fractional))
        raise DataError(
            f"Frequency weights count rows, but {node.short} is {given[first]:.12g} at "
            f"{scope.row_name(int(rows[first]))}. Say if they are sampling weights from a survey, or "
            "precision weights (1/variance).",
            actions=[SURVEY_WEIGHTS, Action("They are precision weights", "/model/weight_type", "precision")],
            cause="impossible_value",
        )
    return counts


def predictor_frame(formula: Formula, scope: Scope, rows: Ints, spec: ModelSpec) -> dict[str, Value]:
    frame = {node.text: checked(node, scope, rows) for node in formula.variables}
    categories = [(node, value) for node in formula.variables if isinstance(value := frame[node.text], Category)]
    for node, category in categories:
        frame[node.text] = _usable_levels(node, category, _may_be_saturated(formula, spec))
    for name, wanted in (spec.reference_levels or {}).items():
        if named := [node for node, _ in categories if _is_called(node, name)]:
            node = min(named, key=lambda node: len(node.text))
            frame[node.text] = _with_reference(as_category(frame[node.text], node), name, wanted)
        elif not (_is_called(formula.response, name) and two_valued_response(formula.response, scope, spec)):
            hint = suggestion(name, [node.title for node, _ in categories], "categories")
            raise ModelError(
                f"{quote(name)} is not a category in the model. {hint}".strip(),
                pointer_to("model", "reference_levels", name),
                cause="unknown_predictor",
            )
    return frame


def usable(node: Node, scope: Scope, rows: Ints) -> Value:
    """Evaluates a variable that is not in the fixed part as if it were."""
    value = checked(node, scope, rows)
    return _usable_levels(node, value) if isinstance(value, Category) else value


def _is_called(node: Node, name: str) -> bool:
    return name in (node.title, node.text) or node.columns == {name}


def _with_reference(category: Category, name: str, wanted: Cell) -> Category:
    if (first := find_level(wanted, category.levels)) is None:
        hint = suggestion(str(wanted), category.levels, "levels")
        raise ModelError(
            f"No row in the fit has {quote(wanted)} as its {quote(name)}. {hint}",
            pointer_to("model", "reference_levels", name),
            cause="unknown_level",
        )
    levels = list(category.levels)
    return category.recoded([levels.pop(first), *levels])


def _may_be_saturated(formula: Formula, spec: ModelSpec) -> bool:
    """A table of counts has no dispersion to estimate, so each of its rows can have a coefficient."""
    is_grouped = formula.successes_and_failures is not None or spec.weights is not None
    return spec.family == "poisson" or (spec.family == "binomial" and is_grouped)


def _usable_levels(node: Node, category: Category, may_name_rows: bool = False) -> Category:
    if category.is_boolean:
        return category
    category = category.compact()
    levels, limit = len(category.levels), current_limits().max_levels
    if levels < 2:
        raise ModelError(
            f"{quote(node.title)} has only one level, {quote(category.levels[0])}, in the rows used. "
            "Remove it from the model.",
            cause="no_variation",
        )
    if levels > limit or (levels == len(category.codes) and not may_name_rows):
        trouble = (
            f"the limit is {limit:,} ({limit_name('max_levels')})" if levels > limit else "that is one for every row"
        )
        raise ModelError(
            f"{quote(node.title)} is read as a category with {count(levels, 'level')}, such as "
            f"{quote(category.levels[0])}; {trouble}. If it names rows or groups, take it out of the formula, and use "
            "it as the rows' label or as a cluster, or absorb it for an intercept in each. Numbers need a decimal "
            "point and dates the form 2024-03-01.",
            actions=[Action("Name the rows", "/options/label"), NAME_CLUSTER, Action("Absorb it", "/model/absorb")],
        )
    return category
