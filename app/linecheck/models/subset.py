"""The rows that meet a model's `subset`."""

from collections.abc import Mapping

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category, Column
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.formula.evaluate import Scope
from linecheck.formula.functions import learning_calls
from linecheck.formula.functions.arguments import Learned
from linecheck.formula.lags import readings
from linecheck.formula.syntax import Node
from linecheck.formula.values import numbers
from linecheck.limits import check_limit
from linecheck.models.history import History
from linecheck.models.row_numbers import row_numbers
from linecheck.models.specification import Specification, blaming
from linecheck.schemas.base import Action


def in_subset(condition: Node, table: Table, specification: Specification, history: History | None = None) -> Bools:
    """As in R, the condition sees the whole table, and a row for which it is missing does not meet it."""
    with blaming("/model/subset"):
        columns = specification.columns(table, [condition]) | row_numbers(table, specification, [condition])
        if history is not None:
            columns |= history.earlier_columns([condition], columns)
        learned = learned_from(np.arange(table.n_rows), [condition], columns, table, specification)
        value = Scope(columns, table.n_rows, learned).evaluate(condition)
        if not (isinstance(value, Category) and value.is_boolean):
            raise ModelError(
                f"The subset, {condition.short}, must be true or false in each row, such as age >= 18. Rows can "
                "also be left out by their position.",
                actions=[Action("Leave rows out", "/model/exclude_rows")],
            )
    return value.codes == 1


def learned_from(
    rows: Ints, nodes: list[Node], columns: Mapping[str, Column], table: Table, specification: Specification
) -> Learned:
    """Return the means, knots and breaks that these rows give, each row as often as its frequency weight says."""
    if not (calls := [call for node in nodes for call in learning_calls(node)]):
        return {}
    if (frequencies := specification.frequencies) is not None:
        with blaming("/model/weights"):
            counts = Scope(specification.columns(table, [frequencies]), table.n_rows).evaluate(frequencies)
            repeats = np.nan_to_num(numbers(counts, frequencies)[rows]).clip(0, 1e18).round()
        check_repeats(repeats, table)
        rows = np.repeat(rows, repeats.astype(np.intp))
    needed = {reading.name for reading in readings([*nodes, *calls])}
    scope = Scope({name: columns[name].take(rows) for name in needed & columns.keys()}, len(rows), {}, table.row_name)
    scope.learn(nodes)
    return scope.learned


def check_repeats(counts: Floats, table: Table) -> None:
    """Frequency weights are repeated rows, under the limits that those rows would meet if they were sent."""
    total = int(np.minimum(counts, 1e18).sum())
    way_out = "Frequency weights repeat rows. If they are from a survey, declare them sampling weights."
    check_limit("max_rows", total, "rows", way_out=way_out)
    check_limit("max_values", total * len(table.names), "values", way_out=way_out)
