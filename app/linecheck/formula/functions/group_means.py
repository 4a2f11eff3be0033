"""R's `ave`: each row's group's mean."""

import numpy as np

from linecheck.data.column import Numeric
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.syntax import Call, Node
from linecheck.formula.values import Value, as_category

GROUPINGS = ("group", "group2", "group3")


def _ave(arguments: Arguments) -> Value:
    """A fitted group keeps its fitted mean in new rows, and any other group takes the mean of its new rows."""
    x, parts = (
        arguments.numbers(),
        [as_category(arguments.value(g), arguments.nodes[g]) for g in GROUPINGS if g in arguments],
    )
    cells, codes = np.unique(np.column_stack([part.codes for part in parts]), axis=0, return_inverse=True)
    is_known = np.isfinite(x)
    counts, sums = (np.bincount(codes[is_known], values, len(cells)) for values in (None, x[is_known]))
    names = [
        tuple(part.levels[code] for part, code in zip(parts, cell, strict=True)) if min(cell) >= 0 else None
        for cell in cells.tolist()
    ]
    means = {
        name: total / count
        for name, total, count in zip(names, sums.tolist(), counts.tolist(), strict=True)
        if name and count
    }
    fitted = arguments.learn(lambda: means)
    return Numeric(np.array([fitted.get(name, means.get(name, np.nan)) if name else np.nan for name in names])[codes])


def pooling_columns(node: Node) -> frozenset[str]:
    """Return the columns by which any `ave` within this expression groups the rows."""
    parts = node.children()
    own = [part.columns for part in parts[1:]] if isinstance(node, Call) and node.function == "ave" else []
    return frozenset[str]().union(*own, *map(pooling_columns, parts))


GROUP_MEANS = {"ave": Function(_ave, required=("x", "group"), optional=GROUPINGS[1:], learns=True)}
