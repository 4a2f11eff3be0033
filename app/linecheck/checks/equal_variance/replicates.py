"""Spread among replicates. In a designed experiment it shows what a missed interaction would blur in the residuals."""

import math

import numpy as np
from scipy import special

from linecheck.checks.evidence import Probe
from linecheck.models.context import FITTED, Context
from linecheck.models.working import WorkingModel
from linecheck.stats.multiway import cells_of
from linecheck.stats.outcome import t_test

FEWEST_CELLS = 8
# Replicates that tie exactly count as having this share of the usual variance, as zero has no log.
LEAST_VARIANCE = 1e-3
METHOD = "t test of the log variance of each cell's replicates against what the other cells predict for it"


def among_replicates(context: Context, working: WorkingModel) -> Probe | None:
    """The cells are the units of the test, so it needs no normality."""
    frame = context.frame
    grouped = {name for grouping in context.groupings for name in grouping.node.columns}
    if (
        len(context.groupings) < 2
        or working.solver.mixes_rows
        or any(v.columns - grouped for v in frame.formula.variables)
    ):
        return None
    cells = np.zeros(working.n, np.intp)
    for grouping in context.groupings:
        cells = cells_of(cells, working.take(grouping.category.codes))
    sizes, leverage = np.bincount(cells), np.bincount(cells, working.take(context.model.working.leverage))
    if np.count_nonzero(is_used := (sizes > 1) & (leverage < 0.9)) < FEWEST_CELLS:
        return None
    means = np.bincount(cells, working.residuals) / sizes
    df, odds = sizes[is_used] - 1, leverage[is_used] / (1 - leverage[is_used])
    variances = np.bincount(cells, (working.residuals - means[cells]) ** 2)[is_used] / df
    # A cell's own errors are left out of its prediction, or skewed errors would seem to grow with it.
    fitted = (np.bincount(cells, working.take(context.fitted.column.values)) / sizes)[is_used]
    predicted = fitted - odds * means[is_used] * working.unit
    logs = np.log(variances + LEAST_VARIANCE * variances.mean() + 1e-300) + np.log(df / 2) - special.digamma(df / 2)
    (of_predicted, shared), (_, of_logs) = np.cov(predicted, logs, aweights=1 / special.polygamma(1, df / 2))
    if not (left := of_predicted * of_logs - shared**2) > 1e-12 * of_predicted * of_logs:
        return None
    return Probe(
        "spread_of_replicates", METHOD, t_test(shared * math.sqrt((len(df) - 2) / left), len(df) - 2), (FITTED,)
    )
