"""R's `ave`: each row's group's mean."""

from itertools import compress

import numpy as np

from linecheck.data.column import Numeric
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.syntax import Call, Node
from linecheck.formula.values import Value, as_category

GROUPINGS = ("group", "group2", "group3")


def _ave(arguments: Arguments) -> Value:
    """A fitted group keeps its fitted mean in new rows, and any other group takes the mean of its new rows."""
    x = arguments.numbers()
    parts = [as_category(arguments.value(g), arguments.nodes[g]) for g in GROUPINGS if g in arguments]
    rows = np.flatnonzero(np.min([part.codes for part in parts], axis=0) >= 0)
    averages = np.full(len(x), np.nan)
    if not len(rows):
        arguments.learn(dict)
        return Numeric(averages)
    cells = np.ravel_multi_index([part.codes[rows] for part in parts], [len(part.levels) for part in parts])
    codes = np.unique(cells, return_inverse=True)[1]
    members = np.empty(codes.max() + 1, np.intp)
    members[codes] = rows
    is_known = np.isfinite(x[rows])
    counts, sums = (np.bincount(codes[is_known], values, len(members)) for values in (None, x[rows][is_known]))
    names = list(zip(*(part.take(members).texts() for part in parts), strict=True))
    means = np.divide(sums, counts, out=np.full(len(names), np.nan), where=counts > 0).tolist()
    fitted = arguments.learn(lambda: dict(compress(zip(names, means, strict=True), counts.tolist())))
    averages[rows] = np.array(list(map(fitted.get, names, means)))[codes]
    return Numeric(averages)


def pooling_columns(node: Node) -> frozenset[str]:
    """Return the columns by which any `ave` within this expression groups the rows."""
    parts = node.children()
    own = [part.columns for part in parts[1:]] if isinstance(node, Call) and node.function == "ave" else []
    return frozenset[str]().union(*own, *map(pooling_columns, parts))


GROUP_MEANS = {"ave": Function(_ave, required=("x", "group"), optional=GROUPINGS[1:], learns=True)}
