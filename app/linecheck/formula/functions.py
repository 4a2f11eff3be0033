"""The fixed table of functions that a formula may call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category, Numeric
from linecheck.formula.learned import OrthogonalPolynomials, Scaling
from linecheck.formula.syntax import Call, Constant, FormulaError, Node
from linecheck.formula.values import Basis, Value, as_category, is_missing, is_text, numbers, on_shared_levels, truth
from linecheck.prose import quote, suggestion

MAX_DEGREE = 20
Learned = dict[str, Scaling | OrthogonalPolynomials]


@dataclass(frozen=True)
class Arguments:
    """One call's arguments, matched to parameters as R matches them."""

    call: Call
    nodes: dict[str, Node]
    evaluate: Callable[[Node], Value]
    learned: Learned

    def value(self, name: str = "x") -> Value:
        return self.evaluate(self.nodes[name])

    def numbers(self, name: str = "x") -> Floats:
        return numbers(self.value(name), self.call)

    def setting(self, name: str, default: bool | float) -> bool | float:
        node = self.nodes.get(name, Constant(default))
        if isinstance(node, Constant) and not isinstance(node.value, str):
            return node.value
        raise FormulaError(f"{name} in {self.call.function}() must be a plain number, TRUE or FALSE", node.position)


@dataclass(frozen=True)
class Function:
    compute: Callable[[Arguments], Value]
    required: tuple[str, ...] = ("x",)
    optional: tuple[str, ...] = ()


def _elementwise(operation: Callable[..., Floats], arguments: Arguments) -> Value:
    return Numeric(operation(*map(arguments.numbers, arguments.nodes)))


def _log(arguments: Arguments) -> Value:
    natural = np.log(arguments.numbers())
    return Numeric(natural / np.log(arguments.numbers("base")) if "base" in arguments.nodes else natural)


def _factor(arguments: Arguments) -> Value:
    category = as_category(arguments.value(), arguments.call)
    return Category(category.codes, category.levels)


def _ifelse(arguments: Arguments) -> Value:
    test, yes, no = arguments.numbers("test"), arguments.value("yes"), arguments.value("no")
    if is_text(yes) or is_text(no) or (isinstance(yes, Category) and isinstance(no, Category)):
        first, second = on_shared_levels(yes, no, arguments.call)
        return Category(np.where(np.isnan(test), -1, np.where(test, first.codes, second.codes)), first.levels)
    chosen = np.where(test, numbers(yes, arguments.call), numbers(no, arguments.call))
    return Numeric(np.where(np.isnan(test), np.nan, chosen))


def _cbind(arguments: Arguments) -> Value:
    return Basis(np.array([arguments.numbers("successes"), arguments.numbers("failures")]))


def _is_na(arguments: Arguments) -> Value:
    missing = is_missing(arguments.value())
    return truth(missing, np.zeros_like(missing))


def _scale(arguments: Arguments) -> Value:
    x, key = arguments.numbers(), arguments.call.text
    if key not in arguments.learned:
        centre, spread = arguments.setting("center", True), arguments.setting("scale", True)
        arguments.learned[key] = Scaling.learn(x[np.isfinite(x)], centre, spread)
    return Numeric(arguments.learned[key].apply(x))


def _poly(arguments: Arguments) -> Value:
    x, degree, call = arguments.numbers(), arguments.setting("degree", 1.0), arguments.call
    if degree not in range(1, MAX_DEGREE + 1):
        raise FormulaError(f"The degree of {call.short} must be a whole number from 1 to {MAX_DEGREE}", call.position)
    if arguments.setting("raw", False):
        return Basis(x ** np.arange(1.0, degree + 1)[:, None])
    if call.text not in arguments.learned:
        present = x[np.isfinite(x)]
        if (distinct := len(np.unique(present))) <= degree:
            raise FormulaError(
                f"{call.short} needs more distinct values than its degree, and has {distinct}",
                call.position,
                "Lower the degree.",
            )
        arguments.learned[call.text] = OrthogonalPolynomials.learn(present, int(degree))
    return Basis(arguments.learned[call.text].apply(x))


FUNCTIONS = {
    "I": Function(Arguments.value),
    "log": Function(_log, optional=("base",)),
    **{
        name: Function(partial(_elementwise, getattr(np, name)))
        for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos")
    },
    "pmin": Function(partial(_elementwise, np.minimum), ("x", "y")),
    "pmax": Function(partial(_elementwise, np.maximum), ("x", "y")),
    "ifelse": Function(_ifelse, ("test", "yes", "no")),
    "is.na": Function(_is_na),
    "scale": Function(_scale, optional=("center", "scale")),
    "poly": Function(_poly, optional=("degree", "raw")),
    "factor": Function(_factor),
    "as.factor": Function(_factor),
    "cbind": Function(_cbind, ("successes", "failures")),
    "offset": Function(partial(_elementwise, np.asarray)),
}
CHOOSING_A_REFERENCE = "To choose the reference level, use model.reference_levels."
# What to do in place of functions that people paste from R and statsmodels.
INSTEAD_OF = {
    **dict.fromkeys(("relevel", "fct_relevel", "Treatment"), CHOOSING_A_REFERENCE),
    **dict.fromkeys(("ordered", "as.character"), "Use factor()."),
}


def apply(call: Call, evaluate: Callable[[Node], Value], learned: Learned) -> Value:
    if call.function not in FUNCTIONS:
        raise FormulaError(
            f"There is no function {quote(call.function)}",
            call.position,
            INSTEAD_OF.get(call.function) or suggestion(call.function, FUNCTIONS, "functions"),
        )
    function = FUNCTIONS[call.function]
    parameters = function.required + function.optional
    nodes = {key: node for key, node in call.arguments if key}
    unnamed = (node for key, node in call.arguments if not key)
    nodes |= dict(zip([name for name in parameters if name not in nodes], unnamed, strict=False))
    if len(nodes) < len(call.arguments) or not set(function.required) <= nodes.keys() <= set(parameters):
        raise FormulaError(
            f"The arguments do not fit {call.function}({', '.join(parameters)})",
            call.position,
            CHOOSING_A_REFERENCE if function.compute is _factor else "",
        )
    return function.compute(Arguments(call, nodes, evaluate, learned))
