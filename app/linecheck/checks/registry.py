"""Every check. They are examined in this order, so each sees the repairs of those before it from the start."""

from linecheck.checks import (
    collinearity,
    data_quality,
    dispersion,
    distribution,
    equal_variance,
    independence,
    influence,
    linearity,
    normality,
    random_effects,
    separation,
)
from linecheck.checks.check import Check
from linecheck.schemas.base import CheckName

CHECKS: dict[CheckName, Check] = {
    check.name: check
    for check in (
        data_quality.CHECK,
        separation.CHECK,
        influence.CHECK,
        linearity.CHECK,
        independence.CHECK,
        random_effects.CHECK,
        equal_variance.CHECK,
        normality.CHECK,
        dispersion.CHECK,
        distribution.CHECK,
        collinearity.CHECK,
    )
}
