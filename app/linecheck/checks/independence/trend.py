"""A slope that two series may owe to nothing but their trends."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.evidence import Finding, Threshold
from linecheck.formula.lags import readings
from linecheck.formula.syntax import ROW_NUMBER
from linecheck.models.context import Context
from linecheck.models.solver import PlainSolver, Solver
from linecheck.models.terms import TermSpace
from linecheck.models.working import WorkingModel
from linecheck.stats.autoregressive import autoregressive_hac
from linecheck.stats.sandwich import Covariance

# How far a straight trend in time moves an estimate, in its standard errors.
TREND_SHIFT = Threshold("trend_shift", 1.0, 2.5)
# The share of a predictor's own variation that is a trend, where a clear slope is no longer clear beside one.
SHARE_IN_TREND = Threshold("share_in_trend", 0.25, None)


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedTrend(Finding):
    is_measured_as_given = True

    term: str
    time: Floats
    change: Floats
    """How the coefficients' projections change beside a trend."""

    @property
    def allowance(self) -> str:
        return "a trend in time"

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.adding(self.time[None])


def shared_trend(context: Context, share: float) -> list[Finding]:
    """Judged on the model as given, with errors that allow for autocorrelation."""
    frame, given, comparisons = context.frame, context.model.working.solver, context.comparisons
    if context.timeline is None or not frame.has_usable_order or frame.units is not None or given.df < 4:
        return []
    time = context.timeline.scores - context.timeline.scores.mean()
    inside = (treated := given.treated(time)) @ given.basis
    outside = treated - given.basis @ inside
    if (length := math.sqrt(outside @ outside)) <= 1e-6 * math.sqrt(treated @ treated):
        return []
    leans = comparisons.directions @ inside / length
    shares = leans**2 / (1 + leans**2)
    terms = comparisons.terms
    is_open = np.array([t is not None and not _is_of_time(context, t) for t in terms])
    if not len(chosen := np.flatnonzero(is_open & (shares >= SHARE_IN_TREND.warn_at))):
        return []

    if (wider := _beside(given, outside / length)).is_exhausted:
        return []
    pull = float(outside @ given.residuals) * given.unit / length
    before, after = _covariance(given), _covariance(wider)
    directions = comparisons.directions[chosen]
    estimates, moves = directions @ context.model.coefficients.projections, -leans[chosen] * pull
    is_clear = _p_values(estimates, directions, before) < context.options.alpha
    p_after = _p_values(estimates + moves, np.column_stack([directions, -leans[chosen]]), after)
    seems_clear = is_clear | (_p_values(estimates, directions, context.model.classical) < context.options.alpha)
    is_lost = (is_clear & (p_after >= context.options.alpha)) | (seems_clear & (estimates * (estimates + moves) < 0))
    shifts = np.abs(moves) / before.standard_errors(directions)
    p_of_trend = float(_p_values(np.array([pull]), np.eye(given.width + 1)[-1:], after)[0])
    j = max(range(len(chosen)), key=lambda j: (is_lost[j], shifts[j]))
    term, p = terms[chosen[j]], min(p_of_trend / share, 1.0)
    assert term is not None
    is_by_design = bool(is_lost[j]) and not (p < context.options.alpha / 10 and shifts[j] >= TREND_SHIFT.warn_at)
    return [
        SharedTrend(
            key=("trend",),
            p=0.0 if is_by_design else p,
            sizes={SHARE_IN_TREND: float(shares[chosen[j]])} if is_by_design else {TREND_SHIFT: float(shifts[j])},
            term=term.label,
            time=time,
            change=-inside * pull / length,
        )
    ]


def _is_of_time(context: Context, term: TermSpace) -> bool:
    """Whether it is a trend, a season or the response's own past, which are there to follow time."""
    own = {
        "pi",
        ROW_NUMBER.name,
        context.frame.spec.order_by,
        *(r.column for r in readings([context.frame.formula.response])),
    }
    return all(reading.column in own for reading in readings(term.block.term))


def _beside(given: Solver, fresh: Floats) -> Solver:
    residuals = given.residuals - fresh * (fresh @ given.residuals)
    return PlainSolver(given.frame, np.column_stack([given.basis, fresh]), residuals, given.root_weights, given.unit)


def _covariance(working: Solver) -> Covariance:
    return autoregressive_hac(working.basis, working.residuals * working.unit, working.leverage, working.frame.period)


def _p_values(estimates: Floats, directions: Floats, covariance: Covariance) -> Floats:
    return 2 * special.stdtr(covariance.df(directions), -np.abs(estimates) / covariance.standard_errors(directions))
