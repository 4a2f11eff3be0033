"""Changed formulas, as the fields of a model to update."""

from dataclasses import replace
from typing import Any

from linecheck.formula.syntax import Node
from linecheck.formula.terms import Formula, Term


def with_formula(formula: Formula) -> dict[str, Any]:
    return {"formula": formula.text, "response": None, "predictors": None, "intercept": None}


def with_terms(formula: Formula, *added: str) -> dict[str, Any]:
    return with_formula(replace(formula, written=" + ".join([formula.right_side, *added])))


def replacing(formula: Formula, swaps: dict[Node, Node]) -> Formula:
    terms: tuple[Term, ...] = tuple(tuple(swaps.get(variable, variable) for variable in term) for term in formula.terms)
    return replace(formula, terms=terms, written=None)
