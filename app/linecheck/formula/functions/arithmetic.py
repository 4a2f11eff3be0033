"""Functions that work on each row by itself."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Category, Numeric
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.values import Basis, Value, is_missing, is_text, numbers, on_shared_levels, truth

OF_ONE_NUMBER: dict[str, Callable[[Floats], Floats]] = {
    **{
        name: getattr(np, name)
        for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sin", "cos", "tanh", "floor", "sign")
    },
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atanh": np.arctanh,
    "round": np.rint,
    "ceiling": np.ceil,
    "qlogis": special.logit,
    "plogis": special.expit,
    "offset": np.asarray,
}


def _elementwise(operation: Callable[..., Floats], arguments: Arguments) -> Value:
    return Numeric(operation(*map(arguments.numbers, arguments.nodes)))


def _log(arguments: Arguments) -> Value:
    natural = np.log(arguments.numbers())
    return Numeric(natural / np.log(arguments.numbers("base")) if "base" in arguments else natural)


def _ifelse(arguments: Arguments) -> Value:
    test, yes, no = arguments.numbers("test"), arguments.value("yes"), arguments.value("no")
    if is_text(yes) or is_text(no) or (isinstance(yes, Category) and isinstance(no, Category)):
        first, second = on_shared_levels(yes, no, arguments.call)
        return Category(np.where(np.isnan(test), -1, np.where(test, first.codes, second.codes)), first.levels)
    chosen = np.where(test, numbers(yes, arguments.call), numbers(no, arguments.call))
    return Numeric(np.where(np.isnan(test), np.nan, chosen))


def _is_na(arguments: Arguments) -> Value:
    missing = is_missing(arguments.value())
    return truth(missing, np.zeros_like(missing))


def _cbind(arguments: Arguments) -> Value:
    return Basis(np.array([arguments.numbers("successes"), arguments.numbers("failures")]))


ARITHMETIC = {
    "I": Function(Arguments.value),
    "log": Function(_log, optional=("base",)),
    **{name: Function(partial(_elementwise, operation)) for name, operation in OF_ONE_NUMBER.items()},
    "pmin": Function(partial(_elementwise, np.minimum), ("x", "y")),
    "pmax": Function(partial(_elementwise, np.maximum), ("x", "y")),
    "ifelse": Function(_ifelse, ("test", "yes", "no")),
    "is.na": Function(_is_na),
    "cbind": Function(_cbind, ("successes", "failures")),
}
