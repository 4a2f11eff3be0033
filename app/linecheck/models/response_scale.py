"""Between a transformed response and the column it was made from."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.formula.evaluate import Scope
from linecheck.formula.lags import Shift, readings, shift
from linecheck.formula.syntax import Call, Chain, Name, Node, Unary
from linecheck.formula.values import numbers
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel, Likelihood

Undo = Callable[[Floats], Floats]

# Slopes are taken over ever shorter steps, until two in a row agree this closely.
FIRST_STEP, SHORTER_BY, MOST_STEPS, AGREEMENT = 1e-3, 10, 24, 1e-4


def _root(power: Floats | float, side: int, z: Floats) -> Floats:
    """Undoes a power of values whose sign is `side`. A bound that no such value gives stands for the range's end."""
    size = np.maximum(z * np.power(float(side), power), 0) + 0.0
    return np.asarray(side * size ** (1 / power))


def _odd_root(power: Floats, z: Floats) -> Floats:
    return np.asarray(np.sign(z) * np.abs(z) ** (1 / power))


def _divisor(numerator: Floats, side: int, z: Floats) -> Floats:
    return _root(-1.0, side, z / numerator)


def _log(z: Floats) -> Floats:
    return np.log(np.maximum(z, 0))


def _sine(angle: Floats) -> Floats:
    return np.sin(np.clip(angle, -np.pi / 2, np.pi / 2))


INVERSES: dict[str, Undo] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": partial(np.power, 10.0),
    "log1p": np.expm1,
    "sqrt": partial(_root, 0.5, 1),
    "exp": _log,
    "asinh": np.sinh,
    "atanh": np.tanh,
    "asin": _sine,
    "qlogis": special.expit,
    "as.numeric": np.positive,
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
}
ON_THE_RIGHT: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": ON_THE_LEFT["+"],
    "-": lambda other, z: other - z,
    "*": ON_THE_LEFT["*"],
    "^": lambda other, z: _log(z) / np.log(other),
}


def response_column(frame: ModelFrame) -> str:
    """The first column that the response names: y for log(y / x)."""
    return next(reading.name for reading in readings([frame.formula.response]) if reading.name in frame.scope.columns)


def _log_jacobian(frame: ModelFrame, name: str) -> float:
    """What puts the log-likelihood on the scale of this column. Not finite where the transform has no slope."""
    node, column = frame.formula.response, frame.scope.columns[name]
    if isinstance(node, Name):
        return 0.0
    if not isinstance(column, Numeric):
        return np.nan
    values, sizes = column.values, np.abs(column.values)

    def at(moved: Floats) -> Floats:
        scope = Scope({**frame.scope.columns, name: Numeric(moved)}, frame.n, frame.scope.learned)
        return numbers(scope.evaluate(node), node)

    # No one step suits every row: log(y - 1000) bends sharply just above 1000, and is undefined below.
    step = FIRST_STEP * np.maximum(sizes, np.median(sizes) or sizes.mean())
    slopes, coarse = np.full(frame.n, np.nan), np.full(frame.n, np.nan)
    with np.errstate(all="ignore"):
        for _ in range(MOST_STEPS):
            above, below = values + step, values - step
            fine = (at(above) - at(below)) / (above - below)
            has_settled = np.isnan(slopes) & (np.abs(fine - coarse) < AGREEMENT * np.abs(fine))
            # Richardson's extrapolation takes out the error that is left.
            slopes = np.where(has_settled, fine + (fine - coarse) / (SHORTER_BY**2 - 1), slopes)
            if not np.isnan(slopes).any():
                break
            coarse, step = fine, step / SHORTER_BY
        return float(np.log(np.abs(slopes)).sum())


def untransformed_likelihood(model: FittedModel, name: str) -> Likelihood:
    """Returns the likelihood on the scale of this column, so that models of y and of log(y) can be compared."""
    if model.likelihood.is_discrete:
        return model.likelihood
    likelihood = model.likelihood.full
    log = likelihood.log + _log_jacobian(model.frame, name)
    return replace(likelihood, log=log if np.isfinite(log) else np.nan)


def back_transform(frame: ModelFrame, scope: Scope, measure: Node) -> Undo | None:
    """Back to this part of the response, for the rows of `scope`. None if it is plain or cannot be undone there."""
    name, node, steps = response_column(frame), frame.formula.response, list[Undo]()
    if isinstance(node, Name) or not isinstance(frame.scope.columns[name], Numeric):
        return None
    while not isinstance(node, Name) and node != measure:
        if (step := _outermost_step(frame, node, name, scope)) is None:
            return None
        steps.append(step[0])
        node = step[1]

    def undo(z: Floats) -> Floats:
        with np.errstate(all="ignore"):
            for step in steps:
                z = step(z)
        return z

    return undo


def _outermost_step(frame: ModelFrame, node: Node, name: str, scope: Scope) -> tuple[Undo, Node] | None:
    def is_known(other: Node) -> bool:
        return name not in other.columns and other.columns - {"pi"} <= scope.columns.keys()

    match node:
        case Shift("diff", operand=inner, steps=steps) if is_known(earlier := shift("lag", inner, steps)):
            return partial(np.add, numbers(scope.evaluate(earlier), earlier)), inner
        case Call(function, ((_, inner),)) | Unary(function, inner) if function in INVERSES:
            return INVERSES[function], inner
        case Call("log", ((None, inner), (_, base))) if is_known(base):
            return partial(np.power, numbers(scope.evaluate(base), base)), inner
        case Chain(first, (*before, (operator, last))):
            left = Chain(first, tuple(before)) if before else first
            if is_known(last) and operator == "^":
                power = numbers(scope.evaluate(last), last)
                if ((power > 0) & (power % 2 == 1)).all():
                    return partial(_odd_root, power), left
                return (partial(_root, power, side), left) if (side := _side(frame, left)) else None
            if is_known(left) and operator == "/":
                numerator = numbers(scope.evaluate(left), left)
                return (partial(_divisor, numerator, side), last) if (side := _side(frame, last)) else None
            if is_known(last) and operator in ON_THE_LEFT:
                return partial(ON_THE_LEFT[operator], numbers(scope.evaluate(last), last)), left
            if is_known(left) and operator in ON_THE_RIGHT:
                return partial(ON_THE_RIGHT[operator], numbers(scope.evaluate(left), left)), last
    return None


def _side(frame: ModelFrame, node: Node) -> int:
    """Returns its sign in the fitted rows, or 0 for both: a square or a reciprocal then has no one way back."""
    values = numbers(frame.scope.evaluate(node), node)
    return 1 if values.min() >= 0 else -1 if values.max() <= 0 else 0
