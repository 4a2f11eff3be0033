"""Are flagged rows a problem of their own, or the end of a long tail? Skew and heavy tails make outliers too."""

import numpy as np

from linecheck.checks.evidence import Evidence
from linecheck.checks.influence import Outliers
from linecheck.checks.normality import Misshape
from linecheck.models.fit import Fit
from linecheck.stats.normal import kurtosis_p, skewness_p
from linecheck.verdict import grading
from linecheck.verdict.thresholds import (
    BENEFIT_OF_DOUBT,
    CLEARLY_NORMAL_P,
    KURTOSIS_FROM_ROWS,
    LEANING_P,
    MODEST_OUTLIERS,
    STEERING_SHIFT,
)


def are_modest(rows: Outliers) -> bool:
    return all(rows.effects[name] < limit for name, limit in MODEST_OUTLIERS.items())


def are_a_tail(fit: Fit, rows: Outliers, rest: Evidence, level: float) -> bool:
    """`rest` is the evidence on normality without the rows, and `level` that check's share of `alpha`."""
    if rows.is_gross or rows.effects["coefficient_shift"] >= STEERING_SHIFT:
        return False
    if not rows.is_apart and len(rows.positions) > 1:
        return True
    # The less the rows matter, the less it takes to count them in with the rest.
    level /= 1 if are_modest(rows) else BENEFIT_OF_DOUBT
    if grading.alarms(rest, level if rows.is_apart else CLEARLY_NORMAL_P):
        return True
    if not rest.findings or not isinstance(shape := rest.findings[0], Misshape):
        return False
    sides = set(np.sign(fit.residuals[rows.positions]).tolist())
    leaning = [skewness_p(shape.skewness * side, fit.n) for side in sides if len(sides) == 1]
    leaning += [kurtosis_p(shape.kurtosis, fit.n)] * (fit.n >= KURTOSIS_FROM_ROWS)
    return min(leaning, default=1) < (LEANING_P if are_modest(rows) else level)
