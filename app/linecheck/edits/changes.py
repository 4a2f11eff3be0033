"""Changed formulas and rows, as the fields of a model to update."""

from dataclasses import replace
from typing import Any

import numpy as np

from linecheck.arrays import Ints
from linecheck.formula.syntax import Node
from linecheck.formula.terms import Formula, Term
from linecheck.models.frame import ModelFrame


def with_formula(formula: Formula) -> dict[str, Any]:
    return {"formula": formula.text, "response": None, "predictors": None, "intercept": None, "absorb": None}


def with_terms(formula: Formula, *added: str) -> dict[str, Any]:
    return with_formula(replace(formula, written=" + ".join([formula.right_side, *added])))


def without_rows(frame: ModelFrame, positions: Ints) -> dict[str, Any]:
    return {"exclude_rows": np.union1d(frame.rows[positions], frame.spec.exclude_rows or []).astype(int).tolist()}


def replacing(formula: Formula, swaps: dict[Node, Node]) -> Formula:
    """A random slope follows its variable."""

    def swapped(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(tuple(swaps.get(variable, variable) for variable in term) for term in terms)

    if any(variable in swaps for term in formula.random for variable in term.variables):
        formula = formula.with_random(replace(term, terms=swapped(term.terms)) for term in formula.random)
    return replace(formula, terms=swapped(formula.terms), written=None)
