"""Syntax tree → the model's terms, by the rules of R's `terms.formula`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from linecheck.errors import ModelError
from linecheck.formula.groups import FOR_LOGICAL_OR, Grouping, nested_groupings, split_absorbed, split_random
from linecheck.formula.parser import ColumnName, parse_expression, parse_formula
from linecheck.formula.syntax import Call, Chain, Constant, Dot, FormulaError, Name, Node, Unary, unwrap
from linecheck.limits import current_limits, limit_name
from linecheck.memo import cached_property
from linecheck.prose import quote

Term = tuple[Node, ...]
# While expanding, a term is a set of variables, one bit each in order of first appearance.
Bits = list[int]
MAX_PRODUCTS = 300_000
TERM_OPERATORS = ("+", "-", "*", "/", ":", "%in%")


@dataclass(frozen=True)
class RandomTerm:
    """Coefficients that vary between groups and may be correlated. `(x || g)` and `(1 | a/b)` are two of these."""

    grouping: Grouping
    terms: tuple[Term, ...]
    intercept: bool

    @property
    def variables(self) -> list[Node]:
        return _variables(self.terms)

    @property
    def text(self) -> str:
        parts = ["1" if self.intercept else "0", *map(term_label, self.terms)]
        return f"({' + '.join(parts[self.intercept and bool(self.terms) :])} | {self.grouping.label})"


@dataclass(frozen=True)
class Formula:
    """A model's response and terms. `terms`, `intercept`, `variables` and `right_side` are of the fixed part alone."""

    response: Node
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...] = ()
    written: str | None = None
    """The fixed part as the caller wrote it, which is shorter than its expansion."""
    bars: tuple[Chain, ...] = ()
    """The random terms as the caller wrote them. `random` is their expansion."""
    absorbed: tuple[Grouping, ...] = ()

    @cached_property
    def variables(self) -> list[Node]:
        return _variables(self.terms)

    @cached_property
    def random(self) -> tuple[RandomTerm, ...]:
        return tuple(term for bar in self.bars for term in _random_terms(bar))

    @property
    def grouping_nodes(self) -> list[Node]:
        """What the random terms and the absorbed part group rows by."""
        groupings = (*(term.grouping for term in self.random), *self.absorbed)
        return _variables(grouping.nodes for grouping in groupings)

    @property
    def nodes(self) -> list[Node]:
        """Everything that a row needs a value of to be fitted."""
        slopes = [variable for term in self.random for variable in term.variables]
        return _variables([(self.response, *self.variables, *self.offsets, *slopes, *self.grouping_nodes)])

    @property
    def successes_and_failures(self) -> tuple[Node, Node] | None:
        """The two counts of a response written as `cbind(successes, failures)`."""
        match self.response:
            case Call("cbind", ((_, successes), (_, failures))):
                return successes, failures
        return None

    @property
    def right_side(self) -> str:
        if self.written:
            return self.written
        parts = [*map(term_label, self.terms), *(offset.text for offset in self.offsets)]
        return (" + ".join(parts) or "1") + ("" if self.intercept else " - 1")

    @property
    def text(self) -> str:
        random = "".join(f" + ({bar.text})" for bar in self.bars)
        absorbed = " + ".join(grouping.label for grouping in self.absorbed)
        return f"{self.response.text} ~ {self.right_side}{random}{absorbed and ' | '}{absorbed}"

    def with_random(self, terms: Iterable[RandomTerm]) -> "Formula":
        """Return the formula with these random terms in place of its own."""
        return replace(self, bars=tuple(split_random(parse_expression(term.text))[1][0] for term in terms))


def term_label(term: Term) -> str:
    return ":".join(variable.text for variable in term)


def _variables(terms: Iterable[Term]) -> list[Node]:
    return list({variable.text: variable for term in terms for variable in term}.values())


def read_formula(text: str, columns: Sequence[str], column_name: ColumnName = str) -> Formula:
    response, right = parse_formula(text, column_name)
    response = unwrap(response)
    if not response.columns:
        raise ModelError("The left side of the formula must use a column, such as y ~ x.")
    right, absorbed = split_absorbed(right)
    fixed, bars = split_random(right)
    formula = Formula(response, (), True, bars=bars, absorbed=absorbed)
    taken = response.columns.union(*(node.columns for node in formula.grouping_nodes))
    expander = _Expander([name for name in columns if name not in taken])
    terms, offsets = expander.terms_and_offsets(fixed or Constant(1.0))
    written = None if expander.used_dot or fixed is None else fixed.text
    return _checked(replace(formula, terms=terms, intercept=expander.intercept, offsets=offsets, written=written))


def _random_terms(bar: Chain) -> list[RandomTerm]:
    (operator, groups), *further = bar.rest
    if further:
        raise FormulaError(f"The random term ({bar.short}) has more than one |", bar.position, FOR_LOGICAL_OR)
    groupings, expander = nested_groupings(groups), _Expander(())
    terms, offsets = expander.terms_and_offsets(bar.first)
    if offsets or expander.used_dot or not (terms or expander.intercept):
        way_out = "Write 1 for an intercept or name the columns, as in (1 | g) or (x | g)."
        raise FormulaError(f"({bar.short}) does not say what varies between groups", bar.position, way_out)
    if operator == "|":
        return [RandomTerm(grouping, terms, expander.intercept) for grouping in groupings]
    separate: list[tuple[Term, ...]] = [()] * expander.intercept
    separate += [(term,) for term in terms]
    return [RandomTerm(grouping, slope, not slope) for slope in separate for grouping in groupings]


def plain_formula(response: str, predictors: Sequence[str], intercept: bool) -> Formula:
    return _checked(Formula(Name(response), tuple((Name(name),) for name in dict.fromkeys(predictors)), intercept))


def _checked(formula: Formula) -> Formula:
    if (formula.response,) in formula.terms:
        raise ModelError(
            f"{quote(formula.response.title)} is both the response and a predictor. Remove it from one side."
        )
    for node in formula.nodes:
        is_binomial_response = node is formula.response and formula.successes_and_failures
        if isinstance(node, Call) and node.function == "cbind" and not is_binomial_response:
            raise FormulaError("cbind() is only for a response of the form cbind(successes, failures)", node.position)
    if not formula.terms and not formula.intercept:
        raise ModelError("The model has no intercept and no predictors. Add one or the other.")
    return formula


class _Expander:
    def __init__(self, other_columns: Sequence[str]) -> None:
        self.other_columns = other_columns
        self.variables: list[Node] = []
        self.bit_of: dict[str, int] = {}
        self.intercept = True
        self.used_dot = False
        self.products = 0

    def terms_and_offsets(self, node: Node) -> tuple[tuple[Term, ...], tuple[Node, ...]]:
        bits = sorted(self.expand(node), key=int.bit_count)
        terms = [tuple(self.variables[i] for i in range(term.bit_length()) if term >> i & 1) for term in bits]
        offsets = tuple(v for v in self.variables if isinstance(v, Call) and v.function == "offset")
        return tuple(term for term in terms if not any(variable in offsets for variable in term)), offsets

    def expand(self, node: Node, adding: bool = True) -> Bits:
        match node:
            case Constant(float(value)) if value in (0, 1):
                self.intercept = (value == 1) == adding
                return []
            case Constant(str(name)):
                raise FormulaError(
                    "Quoted text is not a term", node.position, f"For a column, write {Name(name).short}."
                )
            case Constant():
                raise FormulaError(
                    f"{node.short} is not a term", node.position, "Put arithmetic in I(), such as I(x/2)."
                )
            case Dot():
                self.used_dot = True
                self.spend(len(self.other_columns))
                return self.distinct(self.variable(Name(name)) for name in self.other_columns)
            case Unary("-", operand):
                self.expand(operand, not adding)
                return []
            case Unary("(" | "+", operand):
                return self.expand(operand, adding)
            case Chain(_, (("|" | "||", _), *_)):
                way_out = f"Add it on its own, as in y ~ x + (1 | g). {FOR_LOGICAL_OR}"
                raise FormulaError(f"The random term ({node.short}) is inside another term", node.position, way_out)
            case Chain(first, (("^", exponent),)):
                return self.power(node, self.expand(first, adding), exponent)
            case Chain(_, (("%in%", Call("c") | Constant() | Chain(Constant())),)):
                pass  # A list of values makes it a test, where a term would make it R's nesting.
            case Chain(first, rest) if all(operator in TERM_OPERATORS for operator, _ in rest):
                terms = self.expand(first, adding)
                for operator, operand in rest:
                    terms = self.combine(terms, operator, self.expand(operand, adding != (operator == "-")))
                return terms
        return [self.variable(node)]

    def variable(self, node: Node) -> int:
        if node.text not in self.bit_of:
            self.bit_of[node.text] = 1 << len(self.variables)
            self.variables.append(node)
        return self.bit_of[node.text]

    def combine(self, left: Bits, operator: str, right: Bits) -> Bits:
        if operator == "+":
            return self.distinct(left + right)
        if operator == "-":
            removed = set(right)
            return [term for term in left if term not in removed]
        if operator == "/":
            return self.distinct(left + self.combine(right, "%in%", left))
        if operator == "%in%":
            outer = reduce(or_, right, 0)
            return self.distinct(outer | term for term in left)
        self.spend(len(left) * len(right))
        crossed = [a | b for a in left for b in right]
        return self.distinct(crossed if operator == ":" else left + right + crossed)

    def power(self, node: Node, base: Bits, exponent: Node) -> Bits:
        if len(base) < 2:
            raise FormulaError(
                f"In a formula {node.short} crosses terms and is not a power",
                node.position,
                f"For the power, write I({node.short}).",
            )
        if not (isinstance(exponent, Constant) and isinstance(exponent.value, float) and exponent.value % 1 == 0):
            raise FormulaError("Terms can be crossed only to a whole power, such as (a + b)^2", exponent.position)
        if exponent.value < 1:
            raise FormulaError("Terms cannot be crossed to the power 0", exponent.position)
        terms = base
        for _ in range(min(int(exponent.value), len(base) + 1) - 1):
            terms = self.combine(base, ":", terms)
        return terms

    def spend(self, products: int) -> None:
        self.products += products
        if self.products > MAX_PRODUCTS:
            raise _too_many_terms()

    def distinct(self, terms: Iterable[int]) -> Bits:
        found = list(dict.fromkeys(terms))
        if len(found) > current_limits().max_coefficients:
            raise _too_many_terms()
        return found


def _too_many_terms() -> ModelError:
    return ModelError(
        f"The formula expands past the limit of {current_limits().max_coefficients:,} terms "
        f"({limit_name('max_coefficients')}). Use fewer interactions: (a + b + c)^2 keeps only pairs."
    )
