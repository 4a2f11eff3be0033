"""Functions that make, reorder and undo categories."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.cells import read_number
from linecheck.data.column import Category, Numeric, number_text
from linecheck.data.spellings import respelt
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.functions.constants import MOST_LISTED, known_values, listed, listed_numbers
from linecheck.formula.syntax import Call
from linecheck.formula.values import Numbered, Value, as_category, is_text, local_numbers, numbers
from linecheck.prose import quote, suggestion

# R gives up here on telling breaks apart by more digits.
MOST_LABEL_DIGITS = 12


def _category(arguments: Arguments) -> Category:
    """Return x as a plain category, whatever it was."""
    category = as_category(arguments.value(), arguments.call)
    return Category(category.codes, category.levels)


def _texts(arguments: Arguments, name: str) -> list[str]:
    items = listed(arguments.nodes[name], arguments.scope)
    return [item if isinstance(item, str) else number_text(item) if np.isfinite(item) else "" for item in items]


def _labelled(category: Category, arguments: Arguments) -> Category:
    if len(labels := _texts(arguments, "labels")) != len(category.levels):
        raise arguments.fault(f"needs a label for each of its {len(category.levels):,} levels")
    return category.renamed(labels)


def _factor(arguments: Arguments) -> Value:
    category = _category(arguments)
    if "levels" in arguments:
        if isinstance(given := arguments.nodes["levels"], Call) and given.function == "Treatment":
            raise arguments.fault("has statsmodels' contrasts", 'To choose the reference level, use relevel(g, "a").')
        category = category.recoded(list(dict.fromkeys(respelt(_texts(arguments, "levels"), category.levels))))
    elif "labels" in arguments:
        category = category.recoded(arguments.learn(lambda: category.compact().levels))
    return _labelled(category, arguments) if "labels" in arguments else category


def _relevel(arguments: Arguments) -> Value:
    category = _category(arguments)
    reference = arguments.learn(lambda: _reference_level(arguments, category.compact().levels))
    return category.recoded(list(dict.fromkeys([reference, *category.levels])))


def _reference_level(arguments: Arguments, levels: Sequence[str]) -> str:
    match listed(arguments.nodes["ref"], arguments.scope):
        case [str(name)]:
            if (level := respelt([name], levels)[0]) in levels:
                return level
            raise arguments.fault(f"has no level {quote(name)}", suggestion(name, levels, "levels"))
        case [float(position)] if position in range(1, len(levels) + 1):
            return levels[int(position) - 1]
    raise arguments.fault(
        f"needs a level in quotes, or its position from 1 to {len(levels):,}", suggestion("", levels, "levels")
    )


def _cut(arguments: Arguments) -> Value:
    x, breaks = local_numbers(arguments.value(), arguments.call), arguments.learn(lambda: _breaks(arguments))
    right, include_lowest = bool(arguments.setting("right", True)), arguments.setting("include.lowest", False)
    codes = np.searchsorted(breaks, x, side="left" if right else "right") - 1
    codes[codes == len(breaks) - 1] = -1
    ends = _break_labels(breaks, arguments.whole_number("dig.lab", 3, 1, MOST_LABEL_DIGITS))
    levels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if include_lowest:
        outermost = 0 if right else len(levels) - 1
        codes[x == breaks[0 if right else -1]] = outermost
        levels[outermost] = f"[{levels[outermost][1:-1]}]"
    if "labels" in arguments and arguments.nodes["labels"].text == "FALSE":
        return Numeric(np.where(codes < 0, np.nan, codes + 1))
    return _labelled(Category(codes, levels), arguments) if "labels" in arguments else Category(codes, levels)


def _breaks(arguments: Arguments) -> Floats:
    breaks = np.sort(listed_numbers(arguments.nodes["breaks"], arguments.scope))
    if len(breaks) == 1:
        intervals, x = arguments.whole_number("breaks", 2, 2, MOST_LISTED), known_values(arguments)
        breaks = np.linspace(x.min(), x.max(), intervals + 1)
        # As in R, the ends move out by a thousandth of the range, so that the extremes fall inside.
        breaks[[0, -1]] += np.array([-1, 1]) * np.ptp(x) / 1000
    if len(breaks) < 2 or not (np.diff(breaks) > 0).all():
        raise arguments.fault("needs breaks that all differ", "Use fewer intervals.")
    return breaks


def _break_labels(breaks: Floats, fewest_digits: int) -> list[str]:
    for digits in range(fewest_digits, MOST_LABEL_DIGITS + 1):
        labels = [f"{value + 0:.{digits}g}".replace("-inf", "-Inf").replace("inf", " Inf") for value in breaks]
        if len(set(labels)) == len(labels):
            return labels
    return [repr(value) for value in breaks.tolist()]


def _as_numeric(arguments: Arguments) -> Value:
    """As in R, a category gives the position of its level, and `as.character` of one the number that it spells."""
    value, inner = arguments.value(), arguments.nodes["x"]
    if not (isinstance(value, Category) and is_text(value)) or isinstance(value, Numbered):
        return Numeric(numbers(value, arguments.call))
    if isinstance(inner, Call) and inner.function == "as.character":
        return Numeric(np.array([*map(read_number, value.levels), None], float)[value.codes])
    codes = value.recoded(arguments.learn(lambda: value.levels)).codes
    return Numeric(np.where(codes < 0, np.nan, codes + 1))


def _as_integer(arguments: Arguments) -> Value:
    return Numeric(np.trunc(numbers(_as_numeric(arguments), arguments.call)))


CATEGORIES = {
    "factor": Function(_factor, optional=("levels", "labels")),
    "as.factor": Function(_category),
    "as.character": Function(_category),
    "relevel": Function(_relevel, ("x", "ref"), learns=True),
    "cut": Function(_cut, ("x", "breaks"), ("labels", "include.lowest", "right", "dig.lab"), learns=True),
    "as.numeric": Function(_as_numeric, learns=True),
    "as.integer": Function(_as_integer, learns=True),
}
