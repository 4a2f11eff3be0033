"""Logs, roots and powers. They are taken only of untransformed amounts, and only where every row has one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.edits.changes import replacing, with_formula
from linecheck.edits.step import Cost, Step
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import Chain, Node, call, is_rescaling, is_untransformed, without_call
from linecheck.formula.terms import Formula
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor
from linecheck.prose import listing

# Tukey's ladder, with the way to write each power that is not a log, a square root or no change.
LADDER = {-1: "I(1/{})", 0: None, 1 / 3: "I({}^(1/3))", 0.5: None, 1: None, 2: "I({}^2)"}
# Over a narrower range a log or a root is nearly a straight line.
LOG_MATTERS_FROM = 1.5
# Doses and incomes are thought of on a log scale: they span a power of ten, and most lie in the lowest third.
LOG_SCALE_FROM, LOWEST_PART = 10, 1 / 3
# With this share of zeros, a count needs another family of model, and no scale will do.
MOST_ZEROS = 0.4
# The median of evenly filled values lies within this share of their range from its middle.
EVEN_WITHIN = 0.1
RESPONSE = ("response",)


def is_plain(context: Context, predictor: Predictor) -> bool:
    """Whether it is untransformed, and the model uses it only as it is or in another unit."""
    if (node := predictor.node) is None or not is_untransformed(node):
        return False
    is_straight = [is_rescaling(use, node) for use in context.frame.formula.uses_of(node)] == [True]
    is_number = predictor.distinct > 2 and not predictor.column.is_date
    return is_straight and is_number and not _has_square_column(context, predictor)


def _unscaled(context: Context, predictor: Predictor) -> Predictor:
    """scale(x) has no log, but x may."""
    if predictor.node is None or (inner := without_call("scale", predictor.node)) is predictor.node:
        return predictor
    column = context.frame.scope.evaluate(inner)
    return Predictor(inner.title, inner, column) if isinstance(column, Numeric) else predictor


def transforming(context: Context, function: str, *plain: Node) -> Formula:
    """Returns the formula with this function of each plain predictor in its place."""
    formula = context.frame.formula
    return replacing(formula, {formula.uses_of(node)[0]: call(function, node) for node in plain})


def may_be_code(predictor: Predictor) -> bool:
    """Whether its values merely count from 0 or 1, as the numbers given to a few groups do."""
    return predictor.has_few_values and _is_counting(predictor)


def _may_be_time(predictor: Predictor) -> bool:
    """Whether it runs evenly from 0 or 1, as months and periods do."""
    middle = (predictor.low + predictor.high) / 2
    return _is_counting(predictor) and abs(predictor.quartiles[1] - middle) <= EVEN_WITHIN * predictor.distinct


def _is_counting(predictor: Predictor) -> bool:
    has_no_gaps = predictor.high - predictor.low + 1 == predictor.distinct
    return predictor.low in (0, 1) and has_no_gaps and _is_whole(predictor.ordered)


def is_square_of(square: Predictor, root: Predictor) -> bool:
    """Whether a column was made as another's square, as a table may hold both age and its square."""
    if square is root or root.distinct <= 2 or square.low < 0:
        return False
    squares = root.column.values**2
    expected = squares * square.high
    return bool((np.abs(square.column.values * squares.max() - expected) <= 1e-4 * expected).all())


def can_log(context: Context, predictor: Predictor) -> bool:
    return predictor.low > 0 and _is_amount(context, predictor)


def suits_log_scale(context: Context, predictor: Predictor) -> bool:
    predictor = _unscaled(context, predictor)
    low, median, high = predictor.low, predictor.quartiles[1], predictor.high
    return can_log(context, predictor) and high >= LOG_SCALE_FROM * low and median < LOWEST_PART * high


def _is_amount(context: Context, predictor: Predictor) -> bool:
    is_wide = 0 <= LOG_MATTERS_FROM * predictor.low < predictor.high
    return is_wide and not may_be_code(predictor) and is_plain(context, predictor)


def _has_square_column(context: Context, predictor: Predictor) -> bool:
    return any(is_square_of(predictor, other) or is_square_of(other, predictor) for other in context.predictors)


def _is_whole(values: Floats) -> bool:
    return bool((values == values.round()).all())


def _can_transform_response(context: Context) -> bool:
    """No transform spreads out rows that share one value. Only a count's zeros, if not too many, are a true tail."""
    frame, kind = context.frame, context.frame.response_kind
    is_mild_count = kind.name == "count" and (kind.pile is None or kind.pile.share < MOST_ZEROS)
    is_as_measured = is_untransformed(frame.formula.response) and frame.offset is None
    is_as_measured &= frame.spec.family == "gaussian"  # Any other family has its link for this.
    return is_as_measured and frame.observed.min() >= 0 and (is_mild_count or not kind.is_lumpy)


def response_step(context: Context, response: Node, reading: str, cost: int) -> Step:
    formula = context.frame.formula
    action = f"model {response.short} in place of {formula.response.short}"
    return Step(
        "transform_response", action, reading, cost, with_formula(replace(formula, response=response)), RESPONSE
    )


def logs(context: Context) -> Iterator[Step]:
    """Yields the log of the response, then the logs of both sides."""
    frame, y = context.frame, context.frame.formula.response
    if not _can_transform_response(context) or frame.observed.min() <= 0:
        return
    reading = f"Effects now multiply: a coefficient b changes the typical {y.short} by 100·(e^b − 1)% for each unit."
    yield response_step(context, call("log", y), reading, Cost.LOG)
    # Growth is a constant share for each unit of time, so time itself stays as it is.
    predictors = (_unscaled(context, predictor) for predictor in context.predictors)
    positive = [p for p in predictors if can_log(context, p) and p.name != frame.spec.order_by]
    amounts = [p.node for p in [p for p in positive if not _may_be_time(p)] or positive if p.node]
    if amounts:
        formula = transforming(context, "log", *amounts)
        yield Step(
            "combined",
            f"take logs of {listing([node.short for node in (y, *amounts)], len(amounts) + 1)}",
            f"A logged predictor's coefficient is an elasticity: 1% more of it goes with b% more {y.short}.",
            Cost.LOG_LOG + len(amounts) // 3,
            with_formula(replace(formula, response=call("log", y))),
            ("both sides",),
        )


def powers_of_response(context: Context) -> Iterator[Step]:
    """Yields what is left to try where a plain log is impossible or too strong."""
    frame, y = context.frame, context.frame.formula.response
    if not _can_transform_response(context):
        return
    back = "effects and predictions are still given in the original units."
    # Adding 1 means something only for a count; otherwise the result would depend on the unit.
    if context.frame.response_kind.name == "count":
        reading = f"Effects now multiply {y.short} + 1, so they are percentages only where {y.short} is well above 1."
        yield response_step(context, call("log1p", y), reading, Cost.SHIFTED_LOG)
    reading = f"Coefficients are changes in the square root of {y.short}; {back}"
    yield response_step(context, call("sqrt", y), reading, Cost.ROOT)
    if frame.observed.min() > 0 and context.model.spans_constant:
        powers = list(LADDER)
        power = powers[int(context.model.working.solver.box_cox(np.array(powers)).argmax())]
        if template := LADDER[power]:
            node = parse_expression(template.format(f"({y.text})" if isinstance(y, Chain) else y.text))
            signs = ", so their signs are reversed" if power < 0 else ""
            reading = f"Coefficients are changes in {node.short}, the power that Box-Cox favours{signs}; {back}"
            yield response_step(context, node, reading, Cost.POWER)


def of_predictor(context: Context, predictor: Predictor) -> Iterator[Step]:
    axis, predictor = predictor.node, _unscaled(context, predictor)
    if axis is None or (x := predictor.node) is None or not _is_amount(context, predictor):
        return
    options = [("sqrt", f"The effect of one more unit of {x.short} shrinks as it grows.", Cost.ROOT)]
    if predictor.low > 0:
        reading = f"The coefficient of {call('log', x).short}, times 0.69, is the effect of doubling {x.short}."
        options.insert(0, ("log", reading, Cost.LOG))
    elif _is_whole(predictor.ordered):
        reading = f"The coefficient of {call('log1p', x).short}, times 0.69, is the effect of doubling {x.short} + 1."
        options.append(("log1p", reading, Cost.SHIFTED_LOG))
    for function, reading, cost in options:
        changes = with_formula(transforming(context, function, x))
        action = f"use {call(function, x).short} in place of {context.frame.formula.uses_of(x)[0].short}"
        yield Step("transform_predictor", action, reading, cost, changes, ("curve", axis.text))
