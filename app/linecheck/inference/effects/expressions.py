"""Parts of a formula that stand in for a column, as year(date) does: finding them, and giving them other values."""

from collections.abc import Iterator
from dataclasses import dataclass

from linecheck.data.column import Column
from linecheck.formula.evaluate import Scope
from linecheck.formula.lags import Shift
from linecheck.formula.syntax import Call, Chain, Node
from linecheck.formula.values import Value

# Their slope is zero nearly everywhere, so it says nothing of what they do.
STEP_FUNCTIONS = frozenset({"year", "month", "floor", "ceiling", "round", "sign", "as.integer"})


@dataclass(frozen=True, kw_only=True)
class Substituted(Scope):
    """A scope in which one expression has the given values, wherever it occurs."""

    expression: Node
    values: Column

    def evaluate(self, node: Node) -> Value:
        return self.values if node == self.expression and not self.steps_back else super().evaluate(node)


def parts(node: Node) -> Iterator[Node]:
    """Yields the node and all within it, outer ones first. What a lag holds is of another time, and left out."""
    yield node
    for child in () if isinstance(node, Shift) else node.children():
        yield from parts(child)


def reads_only_through(node: Node, expression: Node, columns: frozenset[str]) -> bool:
    """Whether the node reads these columns nowhere but within the expression."""
    if node == expression or node.columns.isdisjoint(columns):
        return True
    children = () if isinstance(node, Shift) else node.children()
    return bool(children) and all(reads_only_through(child, expression, columns) for child in children)


def step_of(node: Node, column: str) -> Node | None:
    """Returns the step function through which alone the node reads the column, if there is one."""
    steps = (part for part in parts(node) if part.columns == {column} and _is_step(part))
    return next((step for step in steps if reads_only_through(node, step, step.columns)), None)


def logged(node: Node | str) -> Node | None:
    """Returns the x of log(x)."""
    match node:
        case Call("log", ((None, inner),)):
            return inner
    return None


def _is_step(node: Node) -> bool:
    if isinstance(node, Chain):
        return node.rest[-1][0] == "%/%"
    return isinstance(node, Call) and node.function in STEP_FUNCTIONS
