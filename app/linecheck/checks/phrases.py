"""Phrases that several checks use."""

import math

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.edits.changes import without_rows
from linecheck.formula.syntax import call, is_untransformed
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Predictor
from linecheck.models.working import WorkingModel
from linecheck.prose import count, number, percent, shorten
from linecheck.schemas.base import Action

# A departure of this many standard errors is found about four times in five, at the levels used here.
SEEN_RELIABLY = 3.5
# Below this many df only a large problem shows, and intervals for coefficients still lean on normality.
SMALL_SAMPLE_DF = 30
NAME_LENGTH = 60

USE_RECOMMENDED = "Report the recommended intervals, which allow for this."
LET_ERRORS_BE_CHOSEN = "Let the standard errors be chosen to suit the data; those asked for do not allow for this."
CHOOSE_ERRORS = Action("Choose the standard errors automatically", "/model/standard_errors", "auto")


def name(text: str) -> str:
    return shorten(text, NAME_LENGTH)


def response(frame: ModelFrame) -> str:
    """Of cbind(successes, failures), only the successes are named."""
    return name((frame.formula.successes_and_failures or [frame.formula.response])[0].title)


def varying(frame: ModelFrame) -> str:
    """Names the values whose spread and shape a family is held to."""
    return f"{response(frame)} above zero" if frame.spec.zeros else response(frame)


def _part(context: Context, finding: Finding | None) -> WorkingModel:
    working = context.model.working
    return working.zero_part if finding and finding.in_zero_part and working.zero_part else working


def on_link_scale(context: Context, finding: Finding | None = None) -> str:
    """Names what the terms add up to, such as "the log odds of y", in the part where the finding lies."""
    return _part(context, finding).scale.format(response(context.frame))


def in_units(context: Context, sds: float, finding: Finding | None = None) -> str:
    return f"{number(sds * _part(context, finding).effect_scale, 2)} in {on_link_scale(context, finding)}"


def share_of_variance(sds: float) -> str:
    """The part of the residual variance that a miss of this many residual SDs makes up."""
    share = sds**2 / (1 + sds**2)
    return "over 99%" if share > 0.99 else percent(share)


def place(axis: Predictor, value: float) -> str:
    if axis.column.is_date:
        return axis.column.text(round(value))
    # Enough digits to tell the axis's values apart: 1950, not 2000.
    digits = 2 + math.ceil(math.log10(max(abs(value) / axis.spread, 1)))
    return number(value, min(digits, 15))


def fold(ratio: float) -> str:
    return f"{number(ratio, 2)}-fold"


def misstated(ratio: float) -> str:
    """`ratio` is the honest standard error over the reported one."""
    if max(ratio, 1 / ratio) >= 2:
        return f"too {'small' if ratio > 1 else 'large'} by a factor of {number(max(ratio, 1 / ratio), 2)}"
    return f"{percent(1 - 1 / ratio)} too small" if ratio > 1 else f"{percent(1 / ratio - 1)} too large"


def errors_to_quote(case: Case) -> Floats:
    """Those that allow for unequal spread. They are the report's own wherever those do, so that figures agree."""
    inference = case.inference
    covariance = inference.covariance if inference.method.allows_for_spread else inference.spread_proof
    return covariance.standard_errors(case.context.model.coefficients.contrasts)


def most_misstated(case: Case, honest: Floats, among: list[int] | None = None) -> tuple[str, float]:
    """Finds the coefficient whose classical standard error is furthest off, minding too small more than too large."""
    coefficients = case.context.model.coefficients
    among = among or list(range(coefficients.rank))[coefficients.slopes]
    ratios = np.maximum(np.nan_to_num(honest / case.inference.classical.standard_errors, nan=1), 1e-3)
    logs = np.log(ratios[among])
    j = among[int(np.argmax(np.maximum(logs, -logs / 2)))]
    return name(coefficients.names[j]), float(ratios[j])


def kind_of_response(frame: ModelFrame) -> str | None:
    """Advice for a response that a linear model does not suit."""
    if frame.spec.family != "gaussian":
        return None
    y = response(frame)
    return {
        "binary": f"Logistic regression suits a yes-or-no response such as {y}.",
        "count": f"If {y} is a count, Poisson or negative binomial regression suits it.",
        "share": f"If {y} is a share, quasi-binomial or beta regression suits it.",
        "mostly_zeros": f"A two-part model suits {y}: the gamma family for the amount, with a hurdle for the zeros.",
        "piled": f"If {y} is cut off at that bound, a censored (Tobit) regression suits it.",
    }.get(frame.response_kind.name)


def leaving_out(frame: ModelFrame, positions: Ints) -> Action:
    label = f"Leave out {count(len(frame.selection.without_repeats(positions)), 'row')}"
    return Action(label, "/model/exclude_rows", without_rows(frame, positions)["exclude_rows"])


def log_advice(frame: ModelFrame) -> list[str]:
    """Only where the log exists and would change something."""
    node, y = frame.formula.response, frame.observed
    other_model = [advice] if (advice := kind_of_response(frame)) else []
    is_plain = is_untransformed(node) and frame.spec.family == "gaussian"
    if is_plain and not frame.response_kind.is_lumpy and y.min() > 0 and y.max() > 2 * y.min():
        return [
            f"Try {call('log', node).short} as the response, if effects are better thought of as percentages.",
            *other_model,
        ]
    return other_model
