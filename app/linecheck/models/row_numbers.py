"""`row_number()`, which stands in for the time column when the rows were only sent in time order."""

import numpy as np

from linecheck.data.column import Column, Numeric
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.formula.syntax import ROW_NUMBER, Node
from linecheck.models.history import History, find_history
from linecheck.models.specification import Specification
from linecheck.schemas.ways_out import ROWS_IN_ORDER


def row_numbers(table: Table, specification: Specification, nodes: list[Node]) -> dict[str, Column]:
    """Return it as a column of the table, if these expressions use it. It counts from 1 in each series."""
    if ROW_NUMBER.name in table or not any(ROW_NUMBER in node.names() for node in nodes):
        return {}
    formula = specification.formula
    only_groups = nodes.count(ROW_NUMBER) == sum(ROW_NUMBER in node.names() for node in nodes) and (
        ROW_NUMBER in formula.grouping_nodes and ROW_NUMBER not in formula.variables
    )
    if only_groups and not specification.spec.rows_in_time_order:
        # (1 | row_number()) needs only names for the rows.
        return {ROW_NUMBER.name: Numeric(np.arange(1, table.n_rows + 1, dtype=np.float64))}
    history, numbers = rows_in_order(table, specification), np.zeros(table.n_rows, np.float64)
    numbers[history.rows] = history.timeline.times + 1
    return {ROW_NUMBER.name: Numeric(numbers)}


def rows_in_order(table: Table, specification: Specification) -> History:
    if (time := specification.spec.order_by) is not None:
        raise ModelError(f"row_number() is for rows that have no time column. Use {time} in its place.")
    if not specification.spec.rows_in_time_order:
        raise ModelError(
            "row_number() counts the rows in time. Say that they are in time order.",
            actions=[ROWS_IN_ORDER],
            cause="missing_setting",
        )
    return find_history(table, specification, np.arange(table.n_rows))
