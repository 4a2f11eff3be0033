"""Which earlier values an expression reads.

Every function works row by row, so `lag(log(x), 2)` is the log of x as it was two steps earlier. Those values travel
with the rows as one more column, named `lag(x, 2)`, and stay right however rows are then dropped, sorted or changed.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linecheck.formula.syntax import Call, Constant, FormulaError, Name, Node, call

# Each diff() evaluates its argument twice, so the work doubles with every one that is nested.
MOST_NESTED = 4
MOST_STEPS = 1_000_000
# The last of each are the names in dplyr's lag() and in R's diff().
STEPS_KEYWORDS = {"lag": (None, "k", "n"), "diff": (None, "k", "lag")}


class Reading(NamedTuple):
    """A column as it was `steps` earlier."""

    column: str
    steps: int

    @property
    def name(self) -> str:
        return lagged(Name(self.column), self.steps).text if self.steps else self.column


def lagged(node: Node, steps: int = 1) -> Call:
    return call("lag", node) if steps == 1 else call("lag", node, Constant(float(steps)))


def is_shift(node: Node) -> bool:
    return isinstance(node, Call) and node.function in STEPS_KEYWORDS


def operand_and_steps(shift: Call) -> tuple[Node, int]:
    """Read a call of `lag` or `diff`."""
    match shift.arguments:
        case ((None | "x", operand),):
            return operand, 1
        case ((None | "x", operand), (keyword, Constant(float(steps)))) if keyword in STEPS_KEYWORDS[shift.function]:
            if steps % 1 == 0 and (shift.function == "diff") <= steps <= MOST_STEPS:
                return operand, int(steps)
    raise FormulaError(
        f"{shift.short} must give one whole number of steps back, as in {shift.function}(x, 2)",
        shift.position,
        "Write several lags as lag(x) + lag(x, 2), and a second difference as diff(diff(x)).",
    )


def readings(nodes: Iterable[Node]) -> list[Reading]:
    """Return each column that these expressions read, once for each time at which they read it."""
    return list(dict.fromkeys(reading for node in nodes for reading in _readings(node, 0, 0)))


def earlier_readings(nodes: Iterable[Node]) -> list[Reading]:
    return [reading for reading in readings(nodes) if reading.steps]


def current_columns(node: Node) -> frozenset[str]:
    """Return the columns that are read in the row itself, which for `lag(y)` is none."""
    return frozenset(reading.column for reading in readings([node]) if not reading.steps)


def _readings(node: Node, steps: int, depth: int) -> Iterator[Reading]:
    if isinstance(node, Name):
        yield Reading(node.name, steps)
    elif isinstance(node, Call) and is_shift(node):
        if depth == MOST_NESTED:
            raise FormulaError(f"lag() and diff() are nested deeper than the limit of {MOST_NESTED}", node.position)
        operand, further = operand_and_steps(node)
        if node.function == "diff":
            yield from _readings(operand, steps, depth + 1)
        yield from _readings(operand, steps + further, depth + 1)
    else:
        for child in node.children():
            yield from _readings(child, steps, depth)
