"""Phrases that several checks use."""

import math
from dataclasses import dataclass, field

import numpy as np

from linecheck.formula.syntax import Name
from linecheck.models.context import Predictor
from linecheck.models.fit import Fit
from linecheck.prose import number, percent, shorten
from linecheck.schemas.base import CheckName

# A departure of this many standard errors is found about four times in five, at the levels used here.
SEEN_RELIABLY = 3.5
NAME_LENGTH = 60

TITLES: dict[CheckName, str] = {
    "linearity": "linearity",
    "independence": "independence",
    "equal_variance": "equal variance",
    "normality": "normality",
    "influence": "influence",
    "collinearity": "collinearity",
    "data_quality": "data quality",
}


@dataclass(frozen=True)
class Words:
    seen: str
    """What was seen, as one sentence without its full stop."""
    meaning: str = ""
    """What it does to the results, in whole sentences."""
    advice: list[str] = field(default_factory=list)


def name(text: str) -> str:
    return shorten(text, NAME_LENGTH)


def response(fit: Fit) -> str:
    return name(fit.formula.response.title)


def in_units(fit: Fit, sds: float) -> str:
    return f"{number(sds * fit.sigma, 2)} in {response(fit)}"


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


def most_misstated(fit: Fit, honest: np.ndarray, among: list[int] | None = None) -> tuple[str, float]:
    """The coefficient whose classical standard error is furthest off, minding too small more than too large."""
    among = among or list(range(fit.rank))[fit.slopes]
    ratios = np.maximum(honest / fit.standard_errors, 1e-3)
    logs = np.log(ratios[among])
    j = among[int(np.argmax(np.maximum(logs, -logs / 2)))]
    return name(fit.names[j]), float(ratios[j])


def kind_of_response(fit: Fit) -> str | None:
    """Advice for a response that a linear model does not suit."""
    y = response(fit)
    return {
        "binary": f"Logistic regression suits a yes-or-no response such as {y}.",
        "count": f"If {y} is a count, Poisson or negative binomial regression suits it.",
        "share": f"If {y} is a share, quasi-binomial or beta regression suits it.",
        "mostly_zeros": f"A two-part model suits {y}: one part for whether it is zero, one for the amount.",
        "piled": f"If {y} is cut off at that bound, a censored (Tobit) regression suits it.",
    }.get(fit.response_kind.name)


def log_advice(fit: Fit) -> list[str]:
    """Only where the log exists and would change something."""
    node, y = fit.formula.response, fit.observed
    other_model = [advice] if (advice := kind_of_response(fit)) else []
    if not fit.response_kind.is_lumpy and y.min() > 0 and y.max() > 2 * y.min() and isinstance(node, Name):
        return [
            f"Try log({node.short}) as the response, if effects are better thought of as percentages.",
            *other_model,
        ]
    return other_model
