"""The deviance of a GLM with some coefficients held at zero, which likelihood-ratio tests need."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.working import GlmWorking

# The shortcut ends with a step that gains this share of the test statistic, and is given up when a step fails to
# gain this many times less than the one before.
CLOSE_ENOUGH, STEADY_PROGRESS = 1e-6, 10


def deviance_without(working: GlmWorking, held: Floats, projections: Floats) -> float:
    """`held` has a row for each coefficient to hold at zero: its contrast in the working model's basis."""
    if not working.is_penalised and not len(held):
        return working.point.deviance
    if working.unbounded is None and not working.is_penalised:
        shortcut = _with_weights_held(working, np.linalg.qr(held.T).Q, projections)
        if shortcut is not None:
            return shortcut
    axes = np.linalg.qr((held @ working.columns_in_basis).T, "complete").Q if len(held) else np.eye(working.width)
    narrower = (axes[:, len(held) :].T @ working.columns.T).T
    return working.solve(working.point.problem, narrower, is_close=True).point.deviance


def _with_weights_held(working: GlmWorking, directions: Floats, projections: Floats) -> float | None:
    """Scoring steps at the full fit's weights need no new factorisation, and serve whenever the term is modest."""
    dropped, problem = directions.T @ working.basis.T, working.point.problem
    average_weight = working.claimed_dispersion / working.unit**2
    step = -(projections @ directions) @ dropped
    linear = working.point.linear
    wald = last_gain = average_weight * float(step @ step)
    while point := problem.at(linear := linear + working.solver.unweighted(step)):
        target = working.solver.unweighted(point.scores) / average_weight
        step = target - working.solver.residuals_of(target) - (dropped @ target) @ dropped
        gain = average_weight * float(step @ step)
        if gain <= CLOSE_ENOUGH * wald:
            return point.deviance - gain
        if not gain * STEADY_PROGRESS < last_gain:
            break
        last_gain = gain
    return None
