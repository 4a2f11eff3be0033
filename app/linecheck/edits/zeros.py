"""A part of their own for the zeros, and more terms for that part."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.data.column import Category
from linecheck.edits.step import Cost, Step
from linecheck.formula.syntax import Node
from linecheck.formula.terms import term_label
from linecheck.models.frame import ModelFrame
from linecheck.prose import listing, shorten

SUBJECT = ("zeros",)
READINGS = {
    "hurdle": "One set of coefficients is for whether {0} is above zero, and one for how large it then is.",
    "inflated": "One set of coefficients is for whether {0} is an extra zero, and one for the count in the other rows.",
}
BOTH_PARTS = "Effects and predictions take in both parts."


def can_have_zero_part(frame: ModelFrame) -> bool:
    has_precisions = frame.spec.weights is not None and frame.spec.weight_type == "precision"
    is_plain = not (frame.absorbed or frame.random or has_precisions) and frame.spec.estimator != "firth"
    return is_plain and frame.observed.min() == 0


def for_counts(frame: ModelFrame, is_overdispersed: bool = False) -> Iterator[Step]:
    """Yields a hurdle, which can mend too few zeros as well, and then the zero-inflated models."""
    spec = frame.spec
    is_count = spec.family in ("poisson", "quasipoisson", "negative_binomial") and spec.link in (None, "log")
    if not is_count or not can_have_zero_part(frame):
        return
    family = "negative_binomial" if is_overdispersed or spec.family == "quasipoisson" else spec.family
    title = "Poisson" if family == "poisson" else "negative binomial"
    if spec.zeros != "hurdle":
        yield _step(frame, f"fit a {title} hurdle model", Cost.ZERO_PART, family=family, zeros="hurdle")
    if spec.zeros != "inflated":
        yield _step(frame, f"fit a zero-inflated {title} model", Cost.ZERO_PART, family=family, zeros="inflated")
    if spec.zeros is None:
        action = f"fit a zero-inflated {title} model with the same share of extra zeros in every row"
        yield _step(frame, action, Cost.ZERO_PART - 1, family=family, zeros="inflated", zero_formula="~ 1")


def for_amounts(frame: ModelFrame) -> Iterator[Step]:
    if can_have_zero_part(frame):
        action = "fit a two-part model: logistic for whether it is above zero, and gamma with a log link for the amount"
        yield _step(frame, action, Cost.FAMILY, family="gamma", link="log", zeros="hurdle")


def with_zero_terms(frame: ModelFrame, term: str, cost: int, in_place_of: str = "") -> Step:
    formula = frame.formula.zero_part or frame.formula
    given = replace(
        formula, terms=tuple(t for t in formula.terms if term_label(t) != in_place_of), written=None
    ).right_side
    changes = {"zero_formula": f"~ {term}" if given == "1" else f"~ {given} + {term}"}
    action, reading = f"add {shorten(term, 80)} to the zero part", "The main part's coefficients are read as before."
    return Step("add_term", action, reading, cost, changes, ("zero part", term))


def _has_level_without_zeros(frame: ModelFrame, node: Node) -> bool:
    """Such a level has no finite estimate in a zero part."""
    value = frame.variables[node.text]
    return isinstance(value, Category) and not np.bincount(value.codes, frame.observed == 0).all()


def _step(frame: ModelFrame, action: str, cost: int, **changes: str) -> Step:
    formula = frame.formula
    never_zero = [term for term in formula.terms if any(_has_level_without_zeros(frame, node) for node in term)]
    if never_zero and "zero_formula" not in changes and not formula.zero_part:
        rest = replace(formula, terms=tuple(t for t in formula.terms if t not in never_zero), offsets=(), written=None)
        changes["zero_formula"] = f"~ {rest.right_side}"
        action += f", leaving {listing([shorten(term_label(term)) for term in never_zero])} out of the zero part"
    reading = READINGS[changes["zeros"]].format(frame.formula.response.short)
    return Step("family", action, f"{reading} {BOTH_PARTS}", cost, changes, SUBJECT)
