"""Independence in time: the next row, the same season, and any other short lag."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.checks.grading import is_alarm
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.whitening import for_autocorrelation
from linecheck.models.working import WorkingModel
from linecheck.schemas.base import Status
from linecheck.stats.outcome import CannotRun, Outcome
from linecheck.stats.unit_root import engle_granger

AUTOCORRELATION = Threshold("autocorrelation", 0.1, 0.3)
# Sorting alone can cause a pattern in bare row order, so that can only warn.
ROW_ORDER_AUTOCORRELATION = Threshold("row_order_autocorrelation", 0.25, None)
# Series drift apart for certain when the Engle-Granger statistic misses its critical value by this much.
SURE_DRIFT = 0.6

FEWEST_PAIRS = 6
LONGEST_SCANNED = 24
# Negative correlation is rarer and makes intervals too wide rather than too narrow, so it gets less of the share.
POSITIVE_SHARE = 0.85


@dataclass(frozen=True, kw_only=True, eq=False)
class Autocorrelation(Finding):
    is_dependence = True
    plot_kinds = ("acf",)
    lag: int
    observed: float
    """As a plot of the autocorrelations shows it."""
    rho: float
    """Corrected for the pull of the fit."""
    is_declared: bool
    is_likely_time: bool = False
    """Whether the order, though not declared, is that of the rows within each unit of a panel."""
    drift: Status = "pass"
    """An alarm if the residuals show no sign of returning, although the predictors wander."""

    @property
    def pattern(self) -> tuple[object, ...]:
        return *self.key, self.rho > 0

    @property
    def allowance(self) -> str:
        return f"the autocorrelation at lag {self.lag}" if self.is_declared or self.is_likely_time else ""

    @property
    def is_hint(self) -> bool:
        return not self.is_declared

    def is_allowed_for(self, inference: Inference) -> bool:
        if is_alarm(self.drift):
            return False
        reach, units = inference.method.allows_for_autocorrelation_below, inference.context.frame.units
        if units is not None and inference.allows_within(units.codes):
            return True
        is_simple = self.lag == 1 and self.rho < reach and units is None
        return self.is_declared and (reach == 1 or (reach > 0 and is_simple))

    def repair(self, working: WorkingModel) -> WorkingModel:
        # Sorting alone can cause a pattern in bare row order, so that pattern excuses no other alarm.
        if not (self.is_declared or self.is_likely_time):
            return working
        return working.whitened(for_autocorrelation(working.solver.series, self.lag, self.rho))


def lags(context: Context, working: WorkingModel, share: float) -> list[tuple[Probe, Finding]]:
    """The probes of a declared order, which together get `share` of the check."""
    period = context.frame.period
    scanned = [lag for lag in range(2, min(LONGEST_SCANNED, working.n // 4) + 1) if lag != period]
    first_share, season_share = (0.65, 0.25) if period else (0.85, 0)
    found: list[tuple[Probe, Finding]] = []
    echoing: tuple[Finding, ...] = ()
    for lag, part in [(1, first_share), (period, season_share)] if period else [(1, first_share)]:
        if working.is_exhausted or not (probed := _at_lag(working, lag, share * part, is_declared=True)):
            continue
        probe, finding = probed[0], replace(probed[1], after=echoing)
        if finding.p < context.options.alpha:
            # The first lag and the season echo in the others, which are probed with them repaired.
            working, echoing = finding.repair(working), (*echoing, finding)
            finding = replace(finding, drift=_drift(context)) if lag == 1 else finding
        found.append((probe, finding))
    if scanned and not working.is_exhausted:
        correlations, pairs = working.solver.lag_correlations(scanned)
        strongest = scanned[int(np.argmax(correlations / np.sqrt(pairs + 1)))]
        part = (1 - first_share - season_share) / len(scanned)
        if probed := _at_lag(working, strongest, share * part, is_declared=True):
            found.append((probed[0], replace(probed[1], after=echoing)))
    return found


def _drift(context: Context) -> Status:
    """Judged on the model as given, as a curve would soak up the wandering. Clusters bring many series to compare."""
    given = context.model.working
    test = None if context.frame.units is not None else engle_granger(given.basis, given.residuals)
    if test is None or not test.statistic > test.critical:
        return "pass"
    return "fail" if test.statistic > test.critical + SURE_DRIFT else "warn"


def row_order(working: WorkingModel, share: float) -> list[tuple[Probe, Finding]]:
    found = _at_lag(working, 1, share, is_declared=False)
    return [(found[0], replace(found[1], is_likely_time=working.frame.units is not None))] if found else []


def is_sorted_by_response(frame: ModelFrame) -> bool:
    """Also within groups or blocks: steps against the grain are a fifth as common as in a random order."""
    steps = frame.observed[1:] - frame.observed[:-1]
    against = min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    if against > 0.1 * len(steps):
        return False
    shares = np.unique(frame.observed, return_counts=True)[1] / frame.n
    return bool(against <= 0.1 * frame.n * (1 - shares @ shares))


def _at_lag(working: WorkingModel, lag: int, share: float, is_declared: bool) -> tuple[Probe, Autocorrelation] | None:
    if len(working.residuals[working.solver.series.pairs(lag)[1]]) < FEWEST_PAIRS:
        return None
    try:
        observed, rho, z = working.solver.autocorrelation(lag)
    except CannotRun:
        return None
    positive = float(special.ndtr(-z))
    p = min(positive / POSITIVE_SHARE, float(special.ndtr(z)) / (1 - POSITIVE_SHARE), 1.0) if is_declared else positive
    threshold = AUTOCORRELATION if is_declared else ROW_ORDER_AUTOCORRELATION
    method = "z test of the residuals' correlation at this lag, corrected for the fit"
    return Probe(threshold.name, method, Outcome(z, p), (), f"lag {lag}"), Autocorrelation(
        key=("lag", lag),
        p=min(p / share, 1.0),
        sizes={threshold: abs(rho)},
        lag=lag,
        observed=observed,
        rho=rho,
        is_declared=is_declared,
    )
