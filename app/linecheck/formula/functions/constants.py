"""Values that are the same in every row: summaries such as `mean(x)`, and lists such as `c(10, 18)`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.cells import read_date
from linecheck.data.column import Category, Numeric
from linecheck.formula.functions.arguments import Arguments, Evaluator, Function
from linecheck.formula.syntax import Call, Chain, FormulaError, Name, Node, unwrap
from linecheck.formula.values import Value, is_text, numbers

MOST_LISTED = 10_000
QUARTILES = (0, 0.25, 0.5, 0.75, 1)


def listed(node: Node, scope: Evaluator) -> list[float | str]:
    """Read one value, or a list: `c(1, 5)`, `1:4`, `seq(0, 9, 3)` or `quantile(x, c(0.1, 0.9))`."""
    items: list[float | str] = []
    match node := unwrap(node):
        case Call("c"):
            for part in node.children():
                items += listed(part, scope)
                _check_length(len(items), node)
        case Chain(first, ((":", last),)):
            start, end = _one_number(first, scope), _one_number(last, scope)
            items += _sequence(start, end, 1 if end >= start else -1, node)
        case Call("seq", ((None | "from", first), (None | "to", last), (None | "by", step))):
            items += _sequence(_one_number(first, scope), _one_number(last, scope), _one_number(step, scope), node)
        case Call("quantile"):
            items += _quantiles(SUMMARIES["quantile"].bind(node, scope))
        case _:
            items.append(_one_value(node, scope))
    return items


def listed_numbers(node: Node, scope: Evaluator) -> Floats:
    """Read a list of numbers, or of dates in quotes."""
    values = np.array([read_date(item) if isinstance(item, str) else item for item in listed(node, scope)], float)
    if np.isnan(values).any():
        raise FormulaError(f"{node.short} must hold only numbers or dates", node.position)
    return values


def _one_value(node: Node, scope: Evaluator) -> float | str:
    if _varies(node):
        way_out = 'Write values such as c(10, 18), with text in quotes, as in c("a", "b").'
        raise FormulaError(f"{node.short} must be a value and not a column", node.position, way_out)
    value = (scope if node.columns else scope.without_columns()).evaluate(node)
    return value.texts()[0] if isinstance(value, Category) and is_text(value) else float(numbers(value, node)[0])


def _one_number(node: Node, scope: Evaluator) -> float:
    if len(values := listed_numbers(node, scope)) != 1:
        raise FormulaError(f"{node.short} must be one number", node.position)
    return float(values[0])


def _varies(node: Node) -> bool:
    if isinstance(node, Call) and node.function in SUMMARIES:
        return False
    return node.name != "pi" if isinstance(node, Name) else any(map(_varies, node.children()))


def _sequence(start: float, end: float, step: float, node: Node) -> list[float]:
    if not step or not (steps := (end - start) / step) >= 0:
        raise FormulaError(f"{node.short} never reaches its end", node.position)
    _check_length(steps, node)
    # As in R, an end that rounding has put a hair out of reach is still reached.
    return [start + i * step for i in range(int(steps + 1e-10) + 1)]


def _check_length(length: float, node: Node) -> None:
    if length > MOST_LISTED:
        raise FormulaError(f"{node.short} lists more values than the limit of {MOST_LISTED:,}", node.position)


def known_values(arguments: Arguments) -> Floats:
    """Return the values of x that a function can learn from."""
    x = arguments.numbers()
    if not len(known := x[np.isfinite(x)]):
        raise arguments.fault("has no values to work on")
    return known


def _quantiles(arguments: Arguments) -> list[float]:
    shares = listed_numbers(arguments.nodes["probs"], arguments.scope) if "probs" in arguments else np.array(QUARTILES)
    if ((shares < 0) | (shares > 1)).any():
        raise arguments.fault("needs shares from 0 to 1")
    return arguments.learn(lambda: list(map(float, np.quantile(known_values(arguments), shares))))


def _quantile(arguments: Arguments) -> Value:
    if len(found := _quantiles(arguments)) != 1:
        raise arguments.fault("must give one value here", "Name one share, as in quantile(x, 0.9).")
    return _in_every_row(found[0], arguments)


def _summary(statistic: Callable[[Floats], float | np.floating], arguments: Arguments) -> Value:
    if isinstance(second := arguments.nodes.get("na.rm"), Node) and second.text not in ("TRUE", "FALSE"):
        way_out = "For the smaller or larger of two values in each row, use pmin() or pmax()."
        raise arguments.fault("must summarise one column", way_out)
    return _in_every_row(arguments.learn(lambda: float(statistic(known_values(arguments)))), arguments)


def _in_every_row(summary: float, arguments: Arguments) -> Value:
    x = arguments.value()
    is_date = isinstance(x, Numeric) and x.is_date and arguments.call.function != "sd"
    return Numeric(np.full(len(numbers(x, arguments.call)), summary), is_date)


def _sd(x: Floats) -> float:
    return float(np.std(x, ddof=1)) if len(x) > 1 else np.nan


SUMMARIES = {
    **{
        name: Function(partial(_summary, statistic), optional=("na.rm",), learns=True)
        for name, statistic in (("mean", np.mean), ("median", np.median), ("sd", _sd), ("min", np.min), ("max", np.max))
    },
    "quantile": Function(_quantile, optional=("probs", "na.rm"), learns=True),
}
