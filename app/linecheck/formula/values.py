"""What an expression evaluates to, and the operators on those values."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.cells import read_date, read_number, read_zone
from linecheck.data.collation import alphabetical
from linecheck.data.column import BOOLEAN_LEVELS, Category, Numeric
from linecheck.data.spellings import respelt
from linecheck.formula.syntax import FormulaError, Node
from linecheck.prose import quote
from linecheck.schemas.ways_out import CHOOSE_TYPES


@dataclass(frozen=True)
class Basis:
    """Several columns from one variable, shape (k, n)."""

    values: Floats

    def take(self, rows: Ints) -> "Basis":
        return Basis(self.values[:, rows])


class Numbered(Category):
    """A category whose levels are numbers that arithmetic may use, as in sin(2 * pi * month(date) / 12)."""


def _power(base: Floats, exponent: Floats) -> Floats:
    """As in R, a square is a product, which is many times faster."""
    return base * base if (exponent == 2).all() else base**exponent


Value = Numeric | Category | Basis
ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
TESTS: dict[str, Callable[[Floats, Floats], Bools]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "&": np.logical_and,
    "|": np.logical_or,
}


def numbers(value: Value, node: Node) -> Floats:
    if isinstance(value, Numeric):
        return value.values
    if isinstance(value, Basis):
        raise FormulaError(
            f"{node.short} needs one column but is given several",
            node.position,
            "poly(), ns() and bs() must be terms of their own, and cbind() the whole response.",
        )
    if isinstance(value, Numbered):
        return np.array([*value.levels, np.nan], float)[value.codes]
    if not value.is_boolean:
        raise FormulaError(f"{node.short} needs numbers but is given a category", node.position)
    return np.where(value.missing(), np.nan, value.codes)


def local_numbers(value: Value, node: Node) -> Floats:
    """As `numbers`, with times as the clock on the wall showed them."""
    return value.local if isinstance(value, Numeric) else numbers(value, node)


def truth(values: Bools, missing: Bools) -> Category:
    return Category(np.where(missing, -1, values), BOOLEAN_LEVELS, is_boolean=True)


def operate(operator: str, left: Value, right: Value, node: Node) -> Value:
    if operator == ":":
        raise FormulaError("':' joins terms and has no meaning inside a call", node.position, "Use * to multiply.")
    if operator == "||":
        raise FormulaError("'||' belongs in a random term, such as (x || g)", node.position, "For a logical or, use |.")
    if operator in ARITHMETIC:
        return Numeric(ARITHMETIC[operator](numbers(left, node), numbers(right, node)))
    left, right = _as_date(left, right), _as_date(right, left)
    if operator in ("==", "!=") and (is_text(left) or is_text(right)):
        for words, other in ((left, right), (right, left)):
            if isinstance(words, Category) and isinstance(other, Numeric) and not other.is_date:
                _require_numbered(words, node)
        right = _spelt_as(right, left)
        left = _spelt_as(left, right)
        first, second = on_shared_levels(left, right, node)
        return truth((first.codes == second.codes) == (operator == "=="), first.missing() | second.missing())
    a, b = numbers(left, node), numbers(right, node)
    missing = np.isnan(a) | np.isnan(b)
    # As in R, FALSE & NA is FALSE and TRUE | NA is TRUE.
    if operator == "&":
        missing &= (a != 0) & (b != 0)
    elif operator == "|":
        missing &= ~(np.abs(a) > 0) & ~(np.abs(b) > 0)
    return truth(TESTS[operator](a, b), missing)


def is_among(value: Value, choices: list[float | str], node: Node) -> Category:
    """Compute R's `%in%`, for which a missing value is among nothing."""
    words = [choice for choice in choices if isinstance(choice, str)]
    figures = [choice for choice in choices if not isinstance(choice, str)]
    if isinstance(value, Category) and (is_text(value) or words):
        if figures and not words:
            _require_numbered(value, node)
        named, numbered = set(respelt(words, value.levels)), set(figures)
        is_chosen = [level in named or read_number(level) in numbered for level in value.levels]
        found = np.array([*is_chosen, False])[value.codes]
    else:
        read = read_date if isinstance(value, Numeric) and value.is_date else read_number
        found = np.isin(local_numbers(value, node), np.array([*figures, *map(read, words)], float))
    return truth(found, np.zeros_like(found))


def is_missing(value: Value) -> Bools:
    return np.asarray(np.isnan(value.values).any(axis=0)) if isinstance(value, Basis) else value.missing()


def is_text(value: Value) -> bool:
    return isinstance(value, Category) and not value.is_boolean


def as_category(value: Value, node: Node) -> Category:
    if isinstance(value, Category):
        return value
    values = numbers(value, node)
    assert isinstance(value, Numeric)
    return replace(value, values=np.where(np.isfinite(values), values, np.nan)).as_category()


def on_shared_levels(left: Value, right: Value, node: Node) -> tuple[Category, Category]:
    first, second = as_category(left, node), as_category(right, node)
    levels = sorted({*first.levels, *second.levels}, key=alphabetical)
    return first.recoded(levels), second.recoded(levels)


def _require_numbered(category: Category, node: Node) -> None:
    """sex == 1 is never true when the column's codes have been replaced by their labels."""
    if category.levels and all(read_number(level) is None for level in category.levels):
        raise FormulaError(
            f"{node.short} compares a number with text such as {quote(category.levels[0])}",
            node.position,
            "Compare with a level in quotes, or for labelled codes declare the column a number.",
            [CHOOSE_TYPES],
        )


def _spelt_as(value: Value, other: Value) -> Value:
    """Lets site == "NORTH" find the level North, which that spelling has become part of."""
    if isinstance(value, Category) and isinstance(other, Category) and len(value.levels) == 1:
        return value.renamed(respelt(value.levels, other.levels))
    return value


def _as_date(value: Value, other: Value) -> Value:
    """Lets a date be compared with text, as in day >= "2024-03-01". Text without a zone is local time."""
    if isinstance(other, Numeric) and other.is_date and isinstance(value, Category) and len(value.levels) == 1:
        days = read_date(value.levels[0])
        if days is not None:
            wanted = np.full(len(value.codes), days)
            if other.zones is not None and read_zone(value.levels[0]) is None:
                wanted = other.values + (wanted - other.local)
            return Numeric(wanted, is_date=True)
    return value
