"""One change to a model."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from linecheck.formula.syntax import Node
from linecheck.formula.terms import Formula, Term
from linecheck.models.fit import Fit
from linecheck.schemas.requests import ModelSpec


class Cost(IntEnum):
    """How much harder a change makes the model to interpret. Costs of two steps add up."""

    TIDY = 5
    LOG = 10
    NEW_VARIABLE = 11
    SQUARE = 12
    LOG_LOG = 13
    INTERACTION = 14
    SEASON = 15
    ROOT = 17
    CUBIC = 18
    RATIO = CATEGORY = 19
    WEIGHTS = 20
    POWER = 22
    POLYNOMIAL = 24
    STANDARD_ERRORS = 26
    SUBSET = 70
    EXCLUSION = 150


@dataclass(frozen=True)
class Step:
    kind: str
    action: str
    """What to do, in the imperative and in lower case."""
    reading: str
    """How the coefficients are then read, in whole sentences."""
    cost: int
    changes: dict[str, Any]
    family: str = ""
    """Of steps in one family, such as a square and a cubic of one variable, only the best is offered."""

    def applied_to(self, spec: ModelSpec) -> ModelSpec:
        return spec.model_copy(update=self.changes)


def with_formula(formula: Formula) -> dict[str, Any]:
    return {"formula": formula.text, "response": None, "predictors": None, "intercept": None}


def with_terms(fit: Fit, *added: str) -> dict[str, Any]:
    return with_formula(replace(fit.formula, written=" + ".join([fit.formula.right_side, *added])))


def replacing(formula: Formula, swaps: dict[Node, Node]) -> Formula:
    terms: tuple[Term, ...] = tuple(tuple(swaps.get(variable, variable) for variable in term) for term in formula.terms)
    return replace(formula, terms=terms, written=None)
