"""Syntax tree → the model's terms, by the rules of R's `terms.formula`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from linecheck.errors import ModelError
from linecheck.formula.parser import COMPARISONS, ColumnName, parse_formula
from linecheck.formula.syntax import Call, Chain, Constant, Dot, FormulaError, Name, Node, Unary
from linecheck.limits import current_limits, limit_name
from linecheck.memo import cached_property
from linecheck.prose import quote

Term = tuple[Node, ...]
# While expanding, a term is a set of variables, one bit each in order of first appearance.
Bits = list[int]
MAX_PRODUCTS = 300_000


@dataclass(frozen=True)
class Formula:
    response: Node
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...] = ()
    written: str | None = None
    """The right side as the caller wrote it, which is shorter than its expansion."""

    @cached_property
    def variables(self) -> list[Node]:
        return list({variable.text: variable for term in self.terms for variable in term}.values())

    @property
    def right_side(self) -> str:
        if self.written:
            return self.written
        parts = [*map(term_label, self.terms), *(offset.text for offset in self.offsets)]
        return (" + ".join(parts) or "1") + ("" if self.intercept else " - 1")

    @property
    def text(self) -> str:
        return f"{self.response.text} ~ {self.right_side}"


def term_label(term: Term) -> str:
    return ":".join(variable.text for variable in term)


def read_formula(text: str, columns: Sequence[str], column_name: ColumnName = str) -> Formula:
    response, right = parse_formula(text, column_name)
    response = _unwrap(response)
    if not response.columns:
        raise ModelError("The left side of the formula must use a column, such as y ~ x.")
    expander = _Expander([name for name in columns if name not in response.columns])
    bits = sorted(expander.expand(right), key=int.bit_count)
    variables = expander.variables
    terms = [tuple(variables[i] for i in range(term.bit_length()) if term >> i & 1) for term in bits]
    offsets = tuple(v for v in variables if isinstance(v, Call) and v.function == "offset")
    terms = [term for term in terms if not any(variable in offsets for variable in term)]
    written = None if expander.used_dot else right.text
    return _checked(Formula(response, tuple(terms), expander.intercept, offsets, written))


def plain_formula(response: str, predictors: Sequence[str], intercept: bool) -> Formula:
    return _checked(Formula(Name(response), tuple((Name(name),) for name in dict.fromkeys(predictors)), intercept))


def _checked(formula: Formula) -> Formula:
    if (formula.response,) in formula.terms:
        raise ModelError(
            f"{quote(formula.response.title)} is both the response and a predictor. Remove it from one side."
        )
    if not formula.terms and not formula.intercept:
        raise ModelError("The model has no intercept and no predictors. Add one or the other.")
    return formula


def _unwrap(node: Node) -> Node:
    while isinstance(node, Unary) and node.operator == "(":
        node = node.operand
    return node


class _Expander:
    def __init__(self, other_columns: Sequence[str]) -> None:
        self.other_columns = other_columns
        self.variables: list[Node] = []
        self.bit_of: dict[str, int] = {}
        self.intercept = True
        self.used_dot = False
        self.products = 0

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
            case Chain(_, (("|", _), *_)):
                raise FormulaError(
                    "Random effects (|) are not supported", node.position, "Name the grouping in model.cluster_by."
                )
            case Chain(first, (("^", exponent),)):
                return self.power(node, self.expand(first, adding), exponent)
            case Chain(first, rest) if rest[0][0] not in (*COMPARISONS, "&"):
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
            outer = 0
            for term in left:
                outer |= term
            return self.distinct(left + [outer | term for term in right])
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
