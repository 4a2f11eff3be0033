"""The parts of a formula that name groups of rows: lme4's `(x | g)` and fixest's `| firm + year`."""

from dataclasses import dataclass

from linecheck.formula.syntax import Call, Chain, FormulaError, Name, Node, Unary, unwrap

BARS = ("|", "||")
FOR_LOGICAL_OR = "For a logical or, use I(), such as I(a > 1 | b > 1)."


@dataclass(frozen=True)
class Grouping:
    """One group of rows for each combination of the values of `nodes`, which are all read as categories."""

    nodes: tuple[Node, ...]
    label: str
    """As lme4 prints it: `(1 | a/b)` has the groupings `b:a` and `a`."""


def is_bar(node: Node) -> bool:
    return isinstance(node, Chain) and node.rest[0][0] in BARS


def split_absorbed(right_side: Node) -> tuple[Node, tuple[Grouping, ...]]:
    """Separate `x | firm + year` into its terms and the groupings whose intercepts are absorbed."""
    if not (isinstance(right_side, Chain) and is_bar(right_side)):
        return right_side, ()
    (bar, absorbed), *further = right_side.rest
    if bar == "||":
        raise FormulaError("A random term needs parentheses, such as (x || g)", right_side.position)
    if further:
        way_out = "Join absorbed columns with +, as in y ~ x | firm + year. Instrumental variables are not supported."
        raise FormulaError("The formula has more than one |", further[0][1].position, way_out)
    groupings = []
    for sign, part in summands(unwrap(absorbed)):
        if sign == "-":
            raise FormulaError("Absorbed columns can be added but not removed", part.position)
        if part.text != "0":  # fixest's way to absorb nothing.
            nodes = _crossed(part, (":", "^"))
            groupings.append(Grouping(nodes, "^".join(node.text for node in nodes)))
    return right_side.first, tuple(dict.fromkeys(groupings))


def split_random(right_side: Node) -> tuple[Node | None, tuple[Chain, ...]]:
    """Separate `x + (1 | g)` into its fixed part, if it has one, and the bars of its random terms."""
    fixed, bars = [], []
    for sign, part in summands(right_side):
        if sign == "+" and isinstance(bar := unwrap(part), Chain) and is_bar(bar):
            bars.append(bar)
        else:
            fixed.append((sign, part))
    if not bars or not fixed:
        return (None if bars else right_side), tuple(bars)
    (sign, first), *rest = fixed
    first = Unary("-", first) if sign == "-" else first
    return (Chain(first, tuple(rest)) if rest else first), tuple(bars)


def nested_groupings(node: Node) -> list[Grouping]:
    """Expand the right side of a random term, innermost grouping first."""
    node = unwrap(node)
    is_nested = isinstance(node, Chain) and all(operator == "/" for operator, _ in node.rest)
    groupings: list[Grouping] = []
    for part in node.children() if is_nested else (node,):
        nodes = _crossed(part, (":",))
        label = unwrap(part).text
        if groupings:
            outer = groupings[0]
            label += f":({outer.label})" if len(outer.nodes) > 1 else f":{outer.label}"
            nodes += outer.nodes
        groupings.insert(0, Grouping(nodes, label))
    return groupings


def summands(node: Node) -> list[tuple[str, Node]]:
    """Return each part of a sum with its sign."""
    if isinstance(node, Chain) and node.rest[0][0] in ("+", "-"):
        return [("+", node.first), *node.rest]
    return [("+", node)]


def _crossed(node: Node, operators: tuple[str, ...]) -> tuple[Node, ...]:
    node = unwrap(node)
    if isinstance(node, Chain) and all(operator in operators for operator, _ in node.rest):
        return tuple(inner for part in node.children() for inner in _crossed(part, operators))
    if isinstance(node, Name | Call) and node.columns:
        return (node,)
    raise FormulaError(
        f"{node.short} after | does not name groups",
        node.position,
        f"Write random terms as (1 | a) + (1 | a:b), and absorbed columns as y ~ x | a + b. {FOR_LOGICAL_OR}",
    )
