"""Spread that follows a row's own fitted value, its groups' random effects or absorbed intercepts included.

That value holds part of the row's own error, so skewed errors would seem to grow with it. Each row is set against
what the other rows predict for it instead.
"""

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Probe
from linecheck.models.context import OWN_FITTED, Context
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import t_test

FEWEST_GROUPS = 6
# A far-out group must not decide alone.
FARTHEST_SCORE = 2.5


def scores_from_other_rows(context: Context) -> Floats:
    """Returns the fitted values' scores, less what each row adds to its own absorbed intercepts."""
    given, fitted = context.model.working, context.fitted
    odds = given.solver.levels.leverage / np.maximum(1 - given.solver.levels.leverage, 1e-6)
    return fitted.scores - odds * given.solver.unweighted(given.residuals * given.unit) / fitted.unit


def along_own_level(context: Context, working: WorkingModel) -> Probe | None:
    """Groups often differ in spread for no reason, so they are the units of the test, and not the rows."""
    axis, given, part = context.own_fitted, context.model.working.random_part, working.random_part
    if axis is None or given is None or part is None:
        return None
    groups = given.groupings[0].groups
    if len(groups.levels) < FEWEST_GROUPS:
        return None
    from_others = context.frame.observed - context.model.residuals.response / given.precisions
    scores = np.clip((working.take(from_others) - axis.quartiles[1]) / axis.spread, -FARTHEST_SCORE, FARTHEST_SCORE)
    misses = part.profile.rows.finish_solving(working.residuals) / np.sqrt(part.precisions)
    # Im's (2000) correction, without which skewed errors would pass for unequal ones.
    sizes = np.abs(misses) - np.sign(misses).mean() * misses
    totals = np.bincount(working.take(groups.codes), (scores - scores.mean()) * (sizes - sizes.mean()))
    if (noise := float(np.sqrt(totals.var(ddof=1) * len(totals)))) == 0:
        return None
    method = "t test of absolute residuals against what the other rows predict, with the groups as units"
    return Probe("spread_trend", method, t_test(totals.sum() / noise, len(totals) - 2), (OWN_FITTED,))
