"""A model's formula: its response, and its fixed, random and absorbed parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from linecheck.errors import ModelError
from linecheck.formula.expansion import Expander, Term
from linecheck.formula.groups import FOR_LOGICAL_OR, Grouping, nested_groupings, split_absorbed, split_random
from linecheck.formula.parser import ColumnName, parse_expression, parse_formula
from linecheck.formula.syntax import Call, Chain, Constant, FormulaError, Name, Node, unwrap
from linecheck.memo import cached_property
from linecheck.prose import quote

__all__ = ["Formula", "RandomTerm", "Term", "plain_formula", "read_formula", "term_label", "with_zero_part"]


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
    zero_part: "Formula | None" = None
    """That of a two-part model, where the caller gave it terms of its own. They count among the `variables`."""

    @cached_property
    def variables(self) -> list[Node]:
        return _variables((*self.terms, *(self.zero_part.terms if self.zero_part else ())))

    @cached_property
    def predictor_columns(self) -> frozenset[str]:
        """Those in this part's own terms."""
        return frozenset(name for term in self.terms for variable in term for name in variable.columns)

    def uses_of(self, node: Node) -> list[Node]:
        """Returns the variables that read any of its columns."""
        return [variable for variable in self.variables if variable.columns & node.columns]

    @property
    def every_offset(self) -> tuple[Node, ...]:
        return (*self.offsets, *(self.zero_part.offsets if self.zero_part else ()))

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
        return _variables([(self.response, *self.variables, *self.every_offset, *slopes, *self.grouping_nodes)])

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
        raise ModelError("The left side of the formula must use a column, such as y ~ x.", cause="bad_formula")
    right, absorbed = split_absorbed(right)
    fixed, bars = split_random(right)
    formula = Formula(response, (), True, bars=bars, absorbed=absorbed)
    taken = response.columns.union(*(node.columns for node in formula.grouping_nodes))
    expander = Expander([name for name in columns if name not in taken])
    terms, offsets = expander.terms_and_offsets(fixed or Constant(1.0))
    written = None if expander.used_dot or fixed is None else fixed.text
    return _checked(replace(formula, terms=terms, intercept=expander.intercept, offsets=offsets, written=written))


def with_zero_part(formula: Formula, text: str, columns: Sequence[str], column_name: ColumnName = str) -> Formula:
    """`text` is a formula with no left side."""
    left, tilde, right = text.rpartition("~")
    if left.strip():
        raise ModelError('The zero part has no response of its own. Write only its terms, such as "~ age".')
    # Spaces in place of the tilde keep the positions in error messages true.
    terms_given = parse_expression(" " * len(left + tilde) + right, column_name)
    if split_absorbed(terms_given)[1] or split_random(terms_given)[1]:
        raise ModelError("The zero part takes ordinary terms only, and nothing after a |.")
    expander = Expander([name for name in columns if name not in formula.response.columns])
    terms, offsets = expander.terms_and_offsets(terms_given)
    written = None if expander.used_dot else terms_given.text
    return replace(formula, zero_part=_checked(Formula(formula.response, terms, expander.intercept, offsets, written)))


def _random_terms(bar: Chain) -> list[RandomTerm]:
    (operator, groups), *further = bar.rest
    if further:
        raise FormulaError(f"The random term ({bar.short}) has more than one |", bar.position, FOR_LOGICAL_OR)
    groupings, expander = nested_groupings(groups), Expander(())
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
            f"{quote(formula.response.title)} is both the response and a predictor. Remove it from one side.",
            cause="bad_formula",
        )
    for node in formula.nodes:
        is_binomial_response = node is formula.response and formula.successes_and_failures
        if isinstance(node, Call) and node.function == "cbind" and not is_binomial_response:
            raise FormulaError("cbind() is only for a response of the form cbind(successes, failures)", node.position)
    if not formula.terms and not formula.intercept:
        raise ModelError("The model has no intercept and no predictors. Add one or the other.", cause="bad_formula")
    return formula
