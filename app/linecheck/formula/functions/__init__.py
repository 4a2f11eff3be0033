"""The fixed table of functions that a formula may call. `lag` and `diff` are the evaluator's own."""

from collections.abc import Iterator

from linecheck.formula.functions.arguments import Evaluator, Learned
from linecheck.formula.functions.arithmetic import ARITHMETIC
from linecheck.formula.functions.categories import CATEGORIES
from linecheck.formula.functions.constants import SUMMARIES
from linecheck.formula.functions.curves import CURVES
from linecheck.formula.functions.dates import DATES
from linecheck.formula.functions.group_means import GROUP_MEANS
from linecheck.formula.functions.unknown import unknown_function
from linecheck.formula.syntax import Call, Node
from linecheck.formula.values import Value

__all__ = ["FUNCTIONS", "Learned", "apply", "curve_of", "learning_calls"]

FUNCTIONS = ARITHMETIC | CURVES | CATEGORIES | DATES | SUMMARIES | GROUP_MEANS


def apply(call: Call, scope: Evaluator) -> Value:
    if (function := FUNCTIONS.get(call.function)) is None:
        raise unknown_function(call, [*FUNCTIONS, "lag", "diff"])
    return function.compute(function.bind(call, scope))


def learning_calls(node: Node) -> Iterator[Call]:
    """Yield the calls that learn from the rows, inner ones first."""
    for child in node.children():
        yield from learning_calls(child)
    if isinstance(node, Call) and node.function in FUNCTIONS and FUNCTIONS[node.function].learns:
        yield node


def curve_of(node: Node) -> Node | None:
    """Return the x of `poly(x, 2)`, `ns(x, 3)` or `bs(x)`, and None for anything else."""
    if isinstance(node, Call) and node.function in ("poly", "ns", "bs"):
        return dict(node.arguments).get("x") or next((argument for key, argument in node.arguments if not key), None)
    return None
