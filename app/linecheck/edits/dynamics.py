"""Differences and a lagged response, for series that remember their past."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.data.column import Category, Numeric
from linecheck.edits.changes import with_formula, with_terms
from linecheck.edits.step import Cost, Premise, Step
from linecheck.formula.lags import shift
from linecheck.formula.syntax import ROW_NUMBER, Chain, Name, Node, call, without_call
from linecheck.formula.terms import Term
from linecheck.formula.values import Basis, is_text
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import Capability
from linecheck.prose import listing, shorten
from linecheck.schemas.requests import Change

SUBJECT = ("dynamics",)
# A lag of every predictor doubles the coefficients, which is too many to read beyond this.
MOST_LAGGED_PREDICTORS = 4


def _is_static_series(context: Context) -> bool:
    """Whether the model is a plain regression on rows in time, and looks no step back yet."""
    frame, formula = context.frame, context.frame.formula
    is_plain = (
        Capability.ONE_VARIANCE in context.model.capabilities
        and not formula.absorbed
        and not frame.response_kind.is_lumpy
    )
    return is_plain and frame.has_usable_order and frame.history is None and frame.spec.every_nth is None


def differences(context: Context) -> Iterator[Step]:
    """Yield the same model for the changes from step to step. A trend becomes the intercept, and seasons stay."""
    frame, formula = context.frame, context.frame.formula
    # The effect of time itself is no longer a slope once the changes are modelled.
    focus = context.options.focus
    asked = focus.variable if isinstance(focus, Change) else focus
    if not _is_static_series(context) or (frame.spec.order_by and asked == frame.spec.order_by):
        return
    terms: list[Term] = []
    for term in formula.terms:
        if _changes_evenly(frame, term):
            if frame.clusters is None or all(
                v.columns <= {frame.spec.order_by, *frame.spec.cluster_columns} for v in term
            ):
                continue
            return  # Differences would lose a fact about each unit, such as its treatment.
        if _follows_calendar(frame, term):
            terms.append(term)
        elif any(is_text(value := frame.variables[v.text]) or isinstance(value, Basis) for v in term):
            return  # The change in a category or a spline is nothing that anyone could read.
        else:
            terms.append((shift("diff", _product(term)),))
    response = shift("diff", without_call("I", formula.response))
    offsets = tuple(call("offset", shift("diff", offset.children()[0])) for offset in formula.offsets)
    changed = replace(formula, response=response, terms=tuple(terms), intercept=True, offsets=offsets, written=None)
    yield Step(
        "combined",
        f"model the changes from one step to the next, as {shorten(changed.text, 200)}",
        f"A coefficient now says how {formula.response.short} moves when its predictor moves, in the same step. The "
        "intercept is its drift in each step.",
        Cost.DIFFERENCES,
        with_formula(changed),
        SUBJECT,
    )


def lagged_response(context: Context) -> Iterator[Step]:
    """Yield the response's last value as a predictor, and then the predictors' too, as autocorrelated errors imply."""
    frame, formula = context.frame, context.frame.formula
    # Among many short series the last value stands in for each one's own level, which biases every slope.
    if not _is_static_series(context) or frame.clusters is not None:
        return
    last = shift("lag", without_call("I", formula.response))
    moving = [
        shift("lag", without_call("I", term[0]))
        for term in formula.terms
        if len(term) == 1 and isinstance(frame.variables[term[0].text], Numeric)
        if not _follows_calendar(frame, term) and not _changes_evenly(frame, term)
    ]
    for added in [[last], *([[last, *moving]] if 0 < len(moving) <= MOST_LAGGED_PREDICTORS else [])]:
        yield Step(
            "add_term",
            f"add {listing([node.short for node in added], len(added))}",
            "A coefficient is now the effect within one step. For the effect in the long run, add any of its own "
            f"lag and divide by 1 minus the coefficient of {last.short}.",
            Cost.LAGGED_RESPONSE + len(added),
            with_terms(formula, *(node.text for node in added)),
            SUBJECT,
            Premise.ANOTHER_QUESTION,
            "Is the model for forecasts, or for effects that build up over time?",
        )


def _follows_calendar(frame: ModelFrame, term: Term) -> bool:
    return all(variable.columns - {"pi"} <= {frame.spec.order_by, ROW_NUMBER.name} for variable in term)


def _changes_evenly(frame: ModelFrame, term: Term) -> bool:
    """Whether it is a trend or a fact about each unit, so that its change is the same at every step."""
    earlier, later = frame.series.pairs(1)
    if term == (Name(str(frame.spec.order_by)),):
        return True
    values = [frame.variables[variable.text] for variable in term]
    arrays = [value.codes if isinstance(value, Category) else value.values for value in values]
    changes = [array[..., later] - array[..., earlier] for array in arrays]
    if len(term) == 1 and isinstance(values[0], Numeric):
        return bool(np.ptp(changes[0]) <= 1e-9 * np.abs(changes[0]).max())
    return not any(change.any() for change in changes)


def _product(term: Term) -> Node:
    first, *rest = term
    return Chain(first, tuple(("*", variable) for variable in rest)) if rest else without_call("I", first)
