"""Evaluates a syntax tree on columns."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from linecheck.arrays import Bools
from linecheck.data.column import Category, Column, Numeric
from linecheck.formula import functions
from linecheck.formula.functions.constants import listed
from linecheck.formula.lags import Reading, Shift, readings
from linecheck.formula.syntax import Call, Chain, Constant, FormulaError, Name, Node, Unary
from linecheck.formula.values import Basis, Value, is_among, is_missing, numbers, operate, truth
from linecheck.prose import row_name

# Names with a value of their own unless the data have such a column.
BUILT_IN = {"pi": math.pi}


@dataclass(frozen=True)
class Scope:
    columns: Mapping[str, Column]
    """By name. The earlier values that `lag` and `diff` read are among them, under `Reading.name`."""
    n: int
    learned: functions.Learned = field(default_factory=dict)
    row_name: Callable[[int], str] = row_name
    """How errors name a row of the table that these columns came from."""
    steps_back: int = 0
    """How far the `lag` and `diff` calls around the expression at hand reach."""

    def gaps(self, node: Node) -> Iterator[tuple[str, Bools]]:
        """Each column whose gaps leave `node` without a value, and in which rows.

        As in R, a gap that the value does not depend on costs nothing: ifelse(late > 0, w, 0) needs w only when late.
        """
        names = [reading.name for reading in readings([node]) if reading.name in self.columns]
        gappy = {name: missing for name in names if (missing := self.columns[name].missing()).any()}
        if gappy:
            undefined = is_missing(self.evaluate(node))
            yield from ((name, missing & undefined) for name, missing in gappy.items())

    def learn(self, nodes: Iterable[Node]) -> None:
        """Fix the knots, centres and breaks of these expressions from the rows at hand."""
        for node in nodes:
            for call in functions.learning_calls(node):
                if call.function == "quantile":
                    listed(call, self)  # It may give several values, which no row could hold.
                else:
                    self.evaluate(call)

    def without_columns(self) -> "Scope":
        """Return a scope of one row, for arithmetic on constants."""
        return Scope({}, 1, self.learned)

    def evaluate(self, node: Node) -> Value:
        """Values outside a function's domain come back as NaN or infinity, for the caller to report by row."""
        if isinstance(node, Name) and (name := Reading(node.name, self.steps_back).name) in self.columns:
            return self.columns[name]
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
                    if operator == "%in%":
                        result = is_among(result, listed(operand, self), node)
                    else:
                        result = operate(operator, result, self.evaluate(operand), node)
                return result
            case Shift():
                return self._shift(node)
            case Call():
                return functions.apply(node, self)
        raise FormulaError(f"{node.short} has no value here", node.position)

    def _shift(self, call: Shift) -> Value:
        earlier = replace(self, steps_back=self.steps_back + call.steps).evaluate(call.operand)
        if call.function == "lag":
            return earlier
        now = self.evaluate(call.operand)
        if isinstance(now, Basis) and isinstance(earlier, Basis):
            return Basis(now.values - earlier.values)
        return Numeric(numbers(now, call) - numbers(earlier, call))
