"""Logs, roots, powers and ratios. Only of plain columns, and only where every row has one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.checks.equal_variance import UnequalSpread
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import Name, Node, call
from linecheck.models.context import Predictor
from linecheck.models.fit import Fit
from linecheck.models.spread import SpreadAlong
from linecheck.services.remedies.step import Cost, Step, replacing, with_formula
from linecheck.stats.box_cox import profile
from linecheck.verdict.assessment import Assessment

POWERS = np.array([-2, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 3])
# Over a narrower range a log is nearly a straight line.
LOG_MATTERS_FROM = 1.5


def _can_transform_response(fit: Fit) -> bool:
    is_plain = isinstance(fit.formula.response, Name) and fit.offset is None
    return is_plain and fit.observed.min() >= 0 and not fit.is_binary


def _response_step(fit: Fit, response: Node, reading: str, cost: int) -> Step:
    changes = with_formula(replace(fit.formula, response=response))
    return Step("transform_response", f"model {response.short}", reading, cost, changes)


def of_response(assessment: Assessment) -> Iterator[Step]:
    fit, y = assessment.fit, assessment.fit.formula.response
    if not _can_transform_response(fit):
        return
    back = "/v1/predict gives predictions on the original scale."
    if fit.observed.min() > 0:
        reading = (
            f"Effects now multiply: a coefficient b changes the typical {y.short} by 100·(e^b − 1)% for each unit."
        )
        yield _response_step(fit, call("log", y), reading, Cost.LOG)
    else:
        reading = f"Effects now multiply {y.short} + 1, so they are percentages only where {y.short} is well above 1."
        yield _response_step(fit, call("log1p", y), reading, Cost.RATIO)
    yield _response_step(
        fit, call("sqrt", y), f"Coefficients are changes in the square root of {y.short}; {back}", Cost.ROOT
    )
    if fit.observed.min() > 0 and fit.spans_constant:
        power = float(POWERS[profile(fit.solution.q, fit.observed, fit.root_weights, POWERS).argmax()])
        if power not in (0, 0.5, 1):
            node = parse_expression(f"I(1/{y.text})" if power == -1 else f"I({y.text}^{power:g})")
            signs = ", so their signs are reversed" * (power < 0)
            reading = f"Coefficients are changes in {node.short}, the power that Box-Cox favours{signs}; {back}"
            yield _response_step(fit, node, reading, Cost.POWER)


def is_plain(fit: Fit, predictor: Predictor) -> bool:
    """A column that the model uses only as it is."""
    node = predictor.node
    uses = [variable for variable in fit.formula.variables if node and variable.columns & node.columns]
    return isinstance(node, Name) and uses == [node] and predictor.distinct > 2 and not predictor.column.is_date


def _can_log(fit: Fit, predictor: Predictor) -> bool:
    return is_plain(fit, predictor) and 0 < LOG_MATTERS_FROM * predictor.low < predictor.high


def of_predictor(assessment: Assessment, predictor: Predictor) -> Iterator[Step]:
    fit, x = assessment.fit, predictor.node
    if x is None or not is_plain(fit, predictor):
        return
    options = []
    if _can_log(fit, predictor):
        options.append(("log", f"Its coefficient times 0.69 is the effect of doubling {x.short}.", Cost.LOG))
    if predictor.low >= 0:
        options.append(("sqrt", f"The effect of one more unit of {x.short} shrinks as it grows.", Cost.ROOT))
    if predictor.low == 0:
        options.append(("log1p", f"Its coefficient times 0.69 is the effect of doubling {x.short} + 1.", Cost.RATIO))
    for function, reading, cost in options:
        changes = with_formula(replacing(fit.formula, {x: call(function, x)}))
        yield Step("transform_predictor", f"use {function}({x.short}) for {x.short}", reading, cost, changes)


def of_both_sides(assessment: Assessment) -> Iterator[Step]:
    fit, y = assessment.fit, assessment.fit.formula.response
    nodes = [p.node for p in assessment.context.predictors if p.node and _can_log(fit, p)]
    if nodes and _can_transform_response(fit) and fit.observed.min() > 0:
        formula = replace(replacing(fit.formula, {node: call("log", node) for node in nodes}), response=call("log", y))
        reading = f"A logged predictor's coefficient is an elasticity: 1% more of it goes with b% more {y.short}."
        yield Step("combined", "take logs of both sides", reading, Cost.LOG_LOG, with_formula(formula))


def ratios(assessment: Assessment) -> Iterator[Step]:
    """Where the spread is about proportional to a predictor, as it is for totals."""
    fit, y = assessment.fit, assessment.fit.formula.response
    for finding in assessment.causes("equal_variance") if isinstance(y, Name) and fit.offset is None else ():
        assert isinstance(finding, UnequalSpread)
        spread = finding.spread
        if isinstance(spread, SpreadAlong) and (x := spread.axis.node) and _can_log(fit, spread.axis):
            least, most = spread.ends
            if most > least and spread.ratio > (most / least) ** 0.6:
                reading = (
                    f"Coefficients are changes in {y.short} for each unit of {x.short}, which is another question."
                )
                yield _response_step(fit, parse_expression(f"I({y.text}/{x.text})"), reading, Cost.RATIO)
