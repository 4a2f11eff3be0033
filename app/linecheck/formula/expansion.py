"""The operators of a formula → its terms, by the rules of R's `terms.formula`."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from linecheck.errors import ModelError
from linecheck.formula.groups import FOR_LOGICAL_OR
from linecheck.formula.syntax import Call, Chain, Constant, Dot, FormulaError, Name, Node, Unary
from linecheck.limits import current_limits, limit_name

Term = tuple[Node, ...]
# While expanding, a term is a set of variables, one bit each in order of first appearance.
Bits = list[int]
MAX_PRODUCTS = 300_000
TERM_OPERATORS = ("+", "-", "*", "/", ":", "%in%")


class Expander:
    """Expands one right side, and notes on the way whether it has an intercept or a dot."""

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
        f"({limit_name('max_coefficients')}). Use fewer interactions: (a + b + c)^2 keeps only pairs.",
        cause="too_large",
    )
