"""The syntax tree of a formula. A node's `text` is how R would print it, and so names its coefficients."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from linecheck.codes import Cause
from linecheck.data.column import number_text
from linecheck.errors import ModelError, WayOut
from linecheck.memo import cached_property
from linecheck.prose import shorten

PLAIN_NAME = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.]*")
RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "NULL", "NA", "Inf", "NaN", "."}
    | {"TRUE", "FALSE", "True", "False"}
)
UNSPACED = frozenset({"/", "^", ":", "%%", "%/%"})
# Control characters, and those that set the direction of text.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class FormulaError(ModelError):
    """A fault at one character of a formula or weights expression."""

    def __init__(
        self,
        problem: str,
        position: int,
        way_out: str = "",
        actions: Sequence[WayOut] = (),
        cause: Cause = "bad_formula",
    ) -> None:
        place = f" at character {position + 1}" if position >= 0 else ""
        super().__init__(f"{problem}{place}. {way_out}".strip(), actions=actions, cause=cause)


@dataclass(frozen=True)
class Node:
    position: int = field(default=-1, kw_only=True, compare=False)

    @cached_property
    def text(self) -> str:
        return _spell(self)

    @property
    def short(self) -> str:
        return shorten(self.text, 80)

    @property
    def title(self) -> str:
        """For prose and axes, where a column needs no backticks."""
        return self.name if isinstance(self, Name) else self.text

    def children(self) -> tuple["Node", ...]:
        return ()

    def names(self) -> Iterator["Name"]:
        if isinstance(self, Name):
            yield self
        for child in self.children():
            yield from child.names()

    @cached_property
    def columns(self) -> frozenset[str]:
        """The columns that it reads. The earlier values of x that `lag(x)` reads are a column of that name."""
        if isinstance(self, Name):
            return frozenset([self.name])
        return frozenset().union(*(child.columns for child in self.children()))


@dataclass(frozen=True)
class Name(Node):
    name: str


# It is written as a call, and travels with the rows as a column of that name.
ROW_NUMBER = Name("row_number()")


@dataclass(frozen=True)
class Constant(Node):
    value: float | str | bool


@dataclass(frozen=True)
class Dot(Node):
    """Every column that is not in the response."""


@dataclass(frozen=True)
class Unary(Node):
    """A sign, `!`, or parentheses (the operator `(`), which R keeps when it prints."""

    operator: str
    operand: Node

    def children(self) -> tuple[Node, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Chain(Node):
    """Operators of one precedence, applied left to right. Flat, so that a long sum is not a deep tree."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    def children(self) -> tuple[Node, ...]:
        return (self.first, *(operand for _, operand in self.rest))


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[tuple[str | None, Node], ...]
    package: str = field(default="", kw_only=True)
    """A prefix such as `splines::`, which changes nothing but the names of coefficients."""

    def children(self) -> tuple[Node, ...]:
        return tuple(argument for _, argument in self.arguments)


def call(function: str, *arguments: Node) -> Call:
    """Inside a call, arithmetic needs no I()."""
    return Call(function, tuple((None, without_call("I", argument)) for argument in arguments))


def without_call(function: str, node: Node) -> Node:
    """Returns what the node gives this function, or the node itself if it is no call of that."""
    return node.children()[0] if isinstance(node, Call) and node.function == function else node


def is_untransformed(node: Node) -> bool:
    """Whether it is a column, perhaps in another unit, or a rate, product, total or difference of several."""
    node = unwrap(without_call("I", node))
    if not isinstance(node, Chain):
        return isinstance(node, Name)
    operators, parts = {operator for operator, _ in node.rest}, [part for part in node.children() if part.columns]
    if len(parts) == 1:
        keeps_scale = operators == {"*"} or (operators <= {"*", "/"} and parts[0] is node.first)
    else:
        keeps_scale = operators <= {"+", "-", "*", "/"}
    return keeps_scale and len(list(node.names())) == len(node.columns) > 0 and all(map(is_untransformed, parts))


def is_rescaling(variable: Node, node: Node) -> bool:
    """Whether the variable is this node as it stands, standardized or, like I(x/1000), in another unit."""
    is_other_unit = isinstance(node, Name) and variable.columns == node.columns and is_untransformed(variable)
    return node in (variable, without_call("scale", variable)) or is_other_unit


def unwrap(node: Node) -> Node:
    """Return the node without the parentheses around it."""
    while isinstance(node, Unary) and node.operator == "(":
        node = node.operand
    return node


def _escaped(text: str) -> str:
    """As \\n or \\u202e, which the parser reads back, so that a formula is safe to show in a sentence."""
    return CONTROL.sub(lambda match: json.dumps(match[0])[1:-1].replace("\x7f", "\\u007f"), text)


def _spell(node: Node) -> str:
    match node:
        case Name(name):
            if node == ROW_NUMBER or (PLAIN_NAME.fullmatch(name) and name not in RESERVED):
                return name
            return "`" + _escaped(name.replace("\\", "\\\\").replace("`", "\\`")) + "`"
        case Constant(bool(value)):
            return "TRUE" if value else "FALSE"
        case Constant(str(value)):
            return _escaped(json.dumps(value, ensure_ascii=False))
        case Constant(math.inf):
            return "Inf"
        case Constant(value):
            return number_text(float(value))
        case Unary("(", operand):
            return f"({operand.text})"
        case Unary(operator, operand):
            return operator + operand.text
        case Chain(first, rest):
            return first.text + "".join((op if op in UNSPACED else f" {op} ") + right.text for op, right in rest)
        case Call(function, arguments):
            inside = ", ".join(f"{key} = {argument.text}" if key else argument.text for key, argument in arguments)
            return f"{node.package}{function}({inside})"
    return "."
