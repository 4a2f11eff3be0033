"""What a model's predictors are to the person who asks about them: columns, however many terms use them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import ModelError
from linecheck.formula.functions.group_means import pooling_columns
from linecheck.formula.lags import Reading, readings
from linecheck.formula.syntax import Call, Node
from linecheck.formula.values import Value, numbers
from linecheck.inference.effects.expressions import logged, parts, reads_only_through, step_of
from linecheck.models.frame import ModelFrame
from linecheck.prose import listing, quote, suggestion


@dataclass(frozen=True, eq=False)
class Variable:
    """Something that can be changed while the other columns stay as they are."""

    name: str
    title: str
    """What the levels or the slope belong to. It is `I(age > 40)` where that is the only use of `age`."""
    source: str | Node
    """The column to change, or an expression that is given its values directly."""
    nodes: tuple[Node, ...]
    """The formula's variables that change with it."""
    fitted: Column
    """Its values in the fitted rows."""
    levels: Sequence[str] = ()
    """With the reference level first. A number that has a slope has none."""
    settings: Column | None = None
    """A value for each level."""
    is_continuous: bool = False
    """Whether the levels are only chosen values of a number."""

    def in_every_row(self, place: int) -> Column:
        """Returns one level's value for each fitted row."""
        assert self.settings is not None
        return self.settings.take(np.full(self.fitted.size, place))

    @property
    def columns(self) -> frozenset[str]:
        return frozenset([self.source]) if isinstance(self.source, str) else self.source.columns


def variables_of(frame: ModelFrame) -> list[Variable]:
    """Returns them in the order of the formula."""
    users: dict[Reading, list[Node]] = {}
    for node in frame.formula.variables:
        for reading in readings([node]):
            if reading.column not in pooling_columns(node):
                users.setdefault(reading, []).append(node)
    absorbed = {name for grouping in frame.formula.absorbed for node in grouping.nodes for name in node.columns}
    found = {
        variable.name: variable
        for reading, nodes in users.items()
        if reading.name in frame.scope.columns and reading.column not in absorbed
        # The earlier value within diff(x) is no predictor in its own right.
        if not reading.steps or any(map(_has_lag, nodes))
        for variable in _from_column(frame, reading.name, nodes)
        if len(variable.levels) != 1
    }
    # A switch that is made of absorbed columns, as I(state == "CA" & year > 1988) is, has no column to be known by.
    for node in frame.formula.variables:
        levels = _as_levels(frame.variables[node.text]) if node.columns <= absorbed and isinstance(node, Call) else None
        if levels and len(levels.levels) == 2:
            found[node.title] = _expression(frame, node.title, node.title, node, levels)
    return list(found.values())


def find_variable(frame: ModelFrame, variables: Sequence[Variable], name: str, pointer: str) -> Variable:
    """Takes a column's name, or a term as the formula has it."""
    for wanted in (name, frame.table.find(name)):
        if found := next((variable for variable in variables if variable.name == wanted), None):
            return found
    earlier = {reading.name for reading in readings(frame.formula.variables) if reading.column == name}
    if len(lagged := [variable for variable in variables if variable.name in earlier]) == 1:
        return lagged[0]
    if lagged:
        choices = listing([quote(variable.name) for variable in lagged], last="or")
        raise ModelError(f"{quote(name)} has an effect at each of several lags. Name one: {choices}.", pointer)
    for part in (part for node in frame.formula.variables for part in parts(node)):
        if part.text.replace(" ", "") == name.replace(" ", "").replace("'", '"') and (
            found := _for_term(frame, variables, part)
        ):
            return found
    choices = suggestion(name, [variable.name for variable in variables], "predictors") or "The model has none."
    if name in frame.formula.response.columns:
        raise ModelError(f"{quote(name)} is the response, and only a predictor has an effect. {choices}", pointer)
    if any(name in node.columns for node in frame.formula.grouping_nodes):
        raise ModelError(
            f"{quote(name)} only groups the rows, so the model estimates no effect of it. Make it an ordinary term of "
            "the formula to compare its levels.",
            pointer,
        )
    if name in frame.table:
        raise ModelError(
            f"{quote(name)} is not a predictor in the model. Add it to the formula. {choices}",
            pointer,
            cause="unknown_predictor",
        )
    raise ModelError(f"The model has no predictor {quote(name)}. {choices}", pointer, cause="unknown_predictor")


def _for_term(frame: ModelFrame, variables: Sequence[Variable], node: Node) -> Variable | None:
    """A term of one column, such as I(x^2), stands for that column. A log or a ratio is a predictor of its own."""
    if known := next((variable for variable in variables if variable.source == node), None):
        return known
    columns = node.columns & frame.scope.columns.keys()
    is_own_scale = logged(node) and all(
        reads_only_through(user, node, node.columns) for user in frame.formula.variables
    )
    if len(columns) == 1 and not is_own_scale:
        return next((variable for variable in variables if variable.columns >= columns), None)
    if node in frame.formula.variables and (levels := _as_levels(frame.variables[node.text])):
        return _expression(frame, node.title, node.title, node, levels)
    users = tuple(user for user in frame.formula.variables if node in parts(user))
    value = frame.scope.evaluate(node) if columns else None
    return Variable(node.title, node.title, node, users, value) if isinstance(value, Numeric) else None


def _from_column(frame: ModelFrame, name: str, nodes: list[Node]) -> Iterator[Variable]:
    column = frame.scope.columns[name]
    discrete = {node: levels for node in nodes if (levels := _as_levels(frame.variables[node.text]))}
    own = [node for node in discrete if len(readings([node])) == 1]
    as_levels = next((discrete[n] for n in own if _has_level_for_each_value(discrete[n], column)), None)
    if own == nodes and len(nodes) == 1:
        yield _expression(frame, name, name if as_levels else nodes[0].title, nodes[0], discrete[nodes[0]])
    elif category := as_levels or _as_levels(column):
        yield Variable(name, name, name, tuple(nodes), column, *_levels_and_settings(category, column))
    else:
        # A slope says nothing of a jump, as in x + I(x > 5), so each jump is a variable of its own.
        yield from _with_slopes(frame, name, [node for node in nodes if node not in discrete])
        yield from (_expression(frame, node.title, node.title, node, levels) for node, levels in discrete.items())


def _with_slopes(frame: ModelFrame, name: str, nodes: list[Node]) -> Iterator[Variable]:
    """A step function such as year(date) is flat nearly everywhere, so its slope is taken from step to step."""
    by_step: dict[Node | None, list[Node]] = {}
    for node in nodes:
        by_step.setdefault(step_of(node, name), []).append(node)
    for step, users in by_step.items():
        if step is None:
            yield Variable(name, name, name, tuple(users), frame.scope.columns[name])
        else:
            values = Numeric(numbers(frame.scope.evaluate(step), step))
            yield Variable(name if len(by_step) == 1 else step.title, step.title, step, tuple(users), values)


def _expression(frame: ModelFrame, name: str, title: str, node: Node, category: Category) -> Variable:
    fitted = frame.variables[node.text]
    assert isinstance(fitted, Numeric | Category)
    return Variable(name, title, node, (node,), fitted, *_levels_and_settings(category, fitted))


def _as_levels(value: Value) -> Category | None:
    """Returns a category as it is, a 0/1 number as a category, and None for anything else."""
    if isinstance(value, Category):
        return value
    if isinstance(value, Numeric) and ((value.values == 0) | (value.values == 1)).all() and np.ptp(value.values):
        return Category(value.values.astype(np.intp), ("0", "1"))
    return None


def _has_level_for_each_value(category: Category, column: Column) -> bool:
    return len(category.compact().levels) == len(column.as_category().compact().levels)


def _levels_and_settings(category: Category, values: Column) -> tuple[Sequence[str], Column]:
    if category is values:
        return category.levels, replace(category, codes=np.arange(len(category.levels)))
    present = np.flatnonzero(~category.missing())
    codes, first_rows = np.unique(category.codes[present], return_index=True)
    return [category.levels[code] for code in codes.tolist()], values.take(present[first_rows])


def _has_lag(node: Node) -> bool:
    return (isinstance(node, Call) and node.function == "lag") or any(map(_has_lag, node.children()))
