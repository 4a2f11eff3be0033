"""`lag` and `diff`, and which earlier values an expression reads.

Every function works row by row, so `lag(log(x), 2)` is the log of x as it was two steps earlier. Those values travel
with the rows as one more column, named `lag(x, 2)`, and stay right however rows are then dropped, sorted or changed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from linecheck.formula.syntax import Call, Constant, FormulaError, Name, Node
from linecheck.memo import cached_property

# Each diff() evaluates its argument twice, so the work doubles with every one that is nested.
MOST_NESTED = 4
MOST_STEPS = 1_000_000
# The last of each are the names in dplyr's lag() and in R's diff().
STEPS_KEYWORDS = {"lag": (None, "k", "n"), "diff": (None, "k", "lag")}


@dataclass(frozen=True)
class Shift(Call):
    """A call of `lag` or `diff`."""

    operand: Node
    steps: int

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(reading.name for reading in readings([self]))


class Reading(NamedTuple):
    """A column as it was `steps` earlier."""

    column: str
    steps: int

    @property
    def node(self) -> Node:
        return shift("lag", Name(self.column), self.steps) if self.steps else Name(self.column)

    @property
    def name(self) -> str:
        return self.node.text if self.steps else self.column


def shift(function: str, operand: Node, steps: int = 1) -> Shift:
    arguments = ((None, operand),) if steps == 1 else ((None, operand), (None, Constant(float(steps))))
    return Shift(function, arguments, operand, steps)


def read_shift(call: Call) -> Shift:
    match call.arguments:
        case ((None | "x", operand),):
            steps = 1.0
        case ((None | "x", operand), (keyword, Constant(float(steps)))) if keyword in STEPS_KEYWORDS[call.function]:
            pass
        case _:
            raise _no_steps(call)
    if not (call.function == "diff") <= steps <= MOST_STEPS or steps % 1:
        raise _no_steps(call)
    if _depth(operand) >= MOST_NESTED:
        raise FormulaError(f"lag() and diff() are nested deeper than the limit of {MOST_NESTED}", call.position)
    return Shift(call.function, call.arguments, operand, int(steps), package=call.package, position=call.position)


def _no_steps(call: Call) -> FormulaError:
    return FormulaError(
        f"{call.short} must give one whole number of steps back, as in {call.function}(x, 2)",
        call.position,
        "Write several lags as lag(x) + lag(x, 2), and a second difference as diff(diff(x)).",
    )


def _depth(node: Node) -> int:
    return isinstance(node, Shift) + max(map(_depth, node.children()), default=0)


def readings(nodes: Iterable[Node]) -> list[Reading]:
    """Return each column that these expressions read, once for each time at which they read it."""
    return list(dict.fromkeys(reading for node in nodes for reading in _readings(node, 0)))


def earlier_readings(nodes: Iterable[Node]) -> list[Reading]:
    return [reading for reading in readings(nodes) if reading.steps]


def _readings(node: Node, steps: int) -> Iterator[Reading]:
    if isinstance(node, Name):
        yield Reading(node.name, steps)
    elif isinstance(node, Shift):
        if node.function == "diff":
            yield from _readings(node.operand, steps)
        yield from _readings(node.operand, steps + node.steps)
    else:
        for child in node.children():
            yield from _readings(child, steps)
