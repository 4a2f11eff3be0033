"""The rows that meet a model's `subset`."""

from linecheck.arrays import Bools
from linecheck.data.column import Category
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Node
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
        value = Scope(columns, table.n_rows).evaluate(condition)
        if not (isinstance(value, Category) and value.is_boolean):
            raise ModelError(
                f"The subset, {condition.short}, must be true or false in each row, such as age >= 18. Rows can "
                "also be left out by their position.",
                actions=[Action("Leave rows out", "/model/exclude_rows")],
            )
    return value.codes == 1
