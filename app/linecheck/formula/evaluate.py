"""Evaluates a syntax tree on columns."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from linecheck.arrays import Bools
from linecheck.data.column import Category, Column, Numeric
from linecheck.formula import functions
from linecheck.formula.syntax import Call, Chain, Constant, FormulaError, Name, Node, Unary
from linecheck.formula.values import Value, is_missing, numbers, operate, truth
from linecheck.prose import row_name

# Names with a value of their own unless the data have such a column.
BUILT_IN = {"pi": math.pi}


@dataclass(frozen=True)
class Scope:
    columns: Mapping[str, Column]
    n: int
    learned: functions.Learned = field(default_factory=dict)
    row_name: Callable[[int], str] = row_name
    """How errors name a row of the table that these columns came from."""

    def gaps(self, node: Node) -> Iterator[tuple[str, Bools]]:
        """Each column whose gaps leave `node` without a value, and in which rows.

        As in R, a gap that the value does not depend on costs nothing: ifelse(late > 0, w, 0) needs w only when late.
        """
        names = dict.fromkeys(name.name for name in node.names() if name.name in self.columns)
        gappy = {name: missing for name in names if (missing := self.columns[name].missing()).any()}
        if gappy:
            undefined = is_missing(self.evaluate(node))
            yield from ((name, missing & undefined) for name, missing in gappy.items())

    def evaluate(self, node: Node) -> Value:
        """Values outside a function's domain come back as NaN or infinity, for the caller to report by row."""
        if isinstance(node, Name) and node.name in self.columns:
            return self.columns[node.name]
        with np.errstate(all="ignore"):
            return self._compute(node)

    def _compute(self, node: Node) -> Value:
        match node:
            case Name(name) if name in BUILT_IN:
                return Numeric(np.full(self.n, BUILT_IN[name]))
            case Constant(bool(value)):
                return truth(np.full(self.n, value), np.zeros(self.n, bool))
            case Constant(str(text)):
                return Category(np.zeros(self.n, np.intp), (text,))
            case Constant(value):
                return Numeric(np.full(self.n, value))
            case Unary("(", operand):
                return self.evaluate(operand)
            case Unary(operator, operand):
                x = numbers(self.evaluate(operand), node)
                return truth(x == 0, np.isnan(x)) if operator == "!" else Numeric(-x if operator == "-" else x)
            case Chain(first, rest):
                result = self.evaluate(first)
                for operator, operand in rest:
                    result = operate(operator, result, self.evaluate(operand), node)
                return result
            case Call():
                return functions.apply(node, self.evaluate, self.learned)
        raise FormulaError(f"{node.short} has no value here", node.position)
