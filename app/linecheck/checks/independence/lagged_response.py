"""The bias in the coefficient of a lagged response when each series has its own intercept (Nickell 1981)."""

from dataclasses import dataclass

import numpy as np

from linecheck.checks.evidence import Finding, Threshold
from linecheck.formula.lags import Shift, shift
from linecheck.formula.syntax import Node
from linecheck.formula.terms import Term
from linecheck.models.context import Context
from linecheck.stats.autoregressive import MAX_CORRELATION
from linecheck.stats.multiway import is_nested
from linecheck.stats.within_series import products_with_later_errors

# The bias in standard errors. At these sizes a 95% interval covers 92% and 83% of the time.
LAG_BIAS = Threshold("lag_bias", 0.5, 1.0)
ROUNDS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class LaggedResponse(Finding):
    is_measured_as_given = True
    term: str
    unit: str
    bias: float
    typical_length: float


def lagged_response(context: Context) -> list[Finding]:
    """A series' mean holds part of each later error, so taking it out ties the lag to the errors."""
    frame, model = context.frame, context.model
    if frame.units is None or not any(is_nested(groups.codes, frame.units.codes) for groups in frame.absorbed):
        return []
    coefficients, lag = model.coefficients, shift("lag", frame.formula.response)
    if not (
        own := next(
            (own for block, own in coefficients.by_term if _is_first_lag(block.term, frame.formula.response)), []
        )
    ):
        return []
    estimate, lengths = float(coefficients.estimates[own[0]]), frame.units.sizes
    error, bias = float(model.classical.standard_errors(coefficients.contrasts[own])[0]), 0.0
    # The bias depends on the true coefficient, which is the estimate plus the bias.
    for _ in range(ROUNDS):
        rho = float(np.clip(estimate + bias, -MAX_CORRELATION, MAX_CORRELATION))
        bias = error**2 * products_with_later_errors(rho, lengths)
    sizes, length = {LAG_BIAS: bias / error}, float(np.median(lengths))
    return [
        LaggedResponse(
            key=("lagged response",),
            p=0.0,
            sizes=sizes,
            term=lag.title,
            unit=frame.units.name,
            bias=bias,
            typical_length=length,
        )
    ]


def _is_first_lag(term: Term, response: Node) -> bool:
    match term:
        case (Shift(function="lag", operand=operand, steps=1),):
            return operand.text == response.text
    return False
