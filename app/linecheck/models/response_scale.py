"""Between a transformed response and the column it was made from."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Call, Chain, Name, Node, Unary
from linecheck.formula.values import numbers
from linecheck.models.fit import Fit

Undo = Callable[[Floats], Floats]


def _root(power: Floats | float, z: Floats) -> Floats:
    """A bound below zero on a power's scale stands for the end of the column's range."""
    return np.maximum(z, 0) ** (1 / power)


INVERSES: dict[str, Undo] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": partial(np.power, 10.0),
    "log1p": np.expm1,
    "sqrt": partial(_root, 0.5),
    "exp": np.log,
    "I": np.positive,
    "(": np.positive,
    "+": np.positive,
    "-": np.negative,
}
# For `column <operator> other`, then for `other <operator> column`.
ON_THE_LEFT: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": lambda other, z: z - other,
    "-": lambda other, z: z + other,
    "*": lambda other, z: z / other,
    "/": lambda other, z: z * other,
    "^": _root,
}
ON_THE_RIGHT: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": ON_THE_LEFT["+"],
    "-": lambda other, z: other - z,
    "*": ON_THE_LEFT["*"],
    "/": lambda other, z: other / np.maximum(z, 0),
}


def response_column(fit: Fit) -> str:
    """The first column that the response names: y for log(y / x)."""
    return next(name.name for name in fit.formula.response.names() if name.name in fit.scope.columns)


def log_jacobian(fit: Fit, name: str) -> float:
    """What puts the log-likelihood on the scale of this column. Not finite where the transform has no slope."""
    node, column = fit.formula.response, fit.scope.columns[name]
    if isinstance(node, Name):
        return 0.0
    if not isinstance(column, Numeric):
        return np.nan
    step = 1e-5 * np.where(column.values == 0, np.abs(column.values).mean(), np.abs(column.values))

    def moved(by: Floats) -> Floats:
        scope = Scope({**fit.scope.columns, name: Numeric(column.values + by)}, fit.n, fit.scope.learned)
        return numbers(scope.evaluate(node), node)

    with np.errstate(all="ignore"):
        return float(np.log(np.abs(moved(step) - moved(-step)) / (2 * step)).sum())


def back_transform(fit: Fit, scope: Scope) -> Undo | None:
    """For the rows of `scope`. None for a plain response, or one that cannot be undone there."""
    name, node, steps = response_column(fit), fit.formula.response, list[Undo]()
    while not isinstance(node, Name):
        if (step := _outermost_step(node, name, scope)) is None:
            return None
        steps.append(step[0])
        node = step[1]

    def undo(z: Floats) -> Floats:
        with np.errstate(all="ignore"):
            for step in steps:
                z = step(z)
        return z

    return undo if steps and isinstance(fit.scope.columns[name], Numeric) else None


def _outermost_step(node: Node, name: str, scope: Scope) -> tuple[Undo, Node] | None:
    def is_known(other: Node) -> bool:
        return name not in other.columns and other.columns - {"pi"} <= scope.columns.keys()

    match node:
        case Call(function, ((_, inner),)) | Unary(function, inner) if function in INVERSES:
            return INVERSES[function], inner
        case Call("log", ((None, inner), (_, base))) if is_known(base):
            return partial(np.power, numbers(scope.evaluate(base), base)), inner
        case Chain(first, (*earlier, (operator, last))):
            left = Chain(first, tuple(earlier)) if earlier else first
            if is_known(last) and operator in ON_THE_LEFT:
                return partial(ON_THE_LEFT[operator], numbers(scope.evaluate(last), last)), left
            if is_known(left) and operator in ON_THE_RIGHT:
                return partial(ON_THE_RIGHT[operator], numbers(scope.evaluate(left), left)), last
    return None
