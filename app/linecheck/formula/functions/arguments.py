"""The arguments of one call, matched to its function's parameters as R matches them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from linecheck.arrays import Floats
from linecheck.formula.syntax import Call, Constant, FormulaError, Node
from linecheck.formula.values import Value, numbers
from linecheck.schemas.base import Action

Learned = dict[str, Any]
"""What each call has learned from the fitted rows, by its text."""
Lesson = TypeVar("Lesson")


class Evaluator(Protocol):
    @property
    def learned(self) -> Learned: ...

    def evaluate(self, node: Node) -> Value: ...

    def without_columns(self) -> "Evaluator": ...


@dataclass(frozen=True)
class Arguments:
    call: Call
    nodes: dict[str, Node]
    scope: Evaluator

    def __contains__(self, name: str) -> bool:
        return name in self.nodes

    def fault(self, problem: str, way_out: str = "", actions: Sequence[Action] = ()) -> FormulaError:
        return FormulaError(f"{self.call.short} {problem}", self.call.position, way_out, actions)

    def value(self, name: str = "x") -> Value:
        return self.scope.evaluate(self.nodes[name])

    def numbers(self, name: str = "x") -> Floats:
        return numbers(self.value(name), self.call)

    def setting(self, name: str, default: bool | float) -> bool | float:
        node = self.nodes.get(name, Constant(default))
        if isinstance(node, Constant) and not isinstance(node.value, str):
            return node.value
        raise FormulaError(f"{name} in {self.call.function}() must be a plain number, TRUE or FALSE", node.position)

    def whole_number(self, name: str, default: int, least: int, most: int) -> int:
        if not (least <= (value := self.setting(name, float(default))) <= most and value % 1 == 0):
            raise self.fault(f"needs a whole number from {least:,} to {most:,} as its {name}")
        return int(value)

    def learn(self, lesson: Callable[[], Lesson]) -> Lesson:
        """Return what this call learned from the first rows that it met, so that new rows are treated as they were."""
        if self.call.text not in self.scope.learned:
            self.scope.learned[self.call.text] = lesson()
        known: Lesson = self.scope.learned[self.call.text]
        return known


@dataclass(frozen=True)
class Function:
    compute: Callable[[Arguments], Value]
    required: tuple[str, ...] = ("x",)
    optional: tuple[str, ...] = ()
    learns: bool = False
    """Whether its value in one row depends on the other rows."""

    def bind(self, call: Call, scope: Evaluator) -> Arguments:
        parameters = self.required + self.optional
        nodes = {key: node for key, node in call.arguments if key}
        unnamed = (node for key, node in call.arguments if not key)
        nodes |= dict(zip([name for name in parameters if name not in nodes], unnamed, strict=False))
        if len(nodes) < len(call.arguments) or not set(self.required) <= nodes.keys() <= set(parameters):
            raise FormulaError(f"The arguments do not fit {call.function}({', '.join(parameters)})", call.position)
        return Arguments(call, nodes, scope)
