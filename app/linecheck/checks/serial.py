"""Independence in time: the next row, the same season, and any other short lag."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.checks.evidence import Finding, Probe
from linecheck.models.fit import Fit
from linecheck.models.view import View
from linecheck.models.whitening import for_autocorrelation
from linecheck.stats.autoregressive import unbiased_correlation
from linecheck.stats.outcome import Outcome
from linecheck.stats.unit_root import EngleGranger, engle_granger

FEWEST_PAIRS = 6
LONGEST_SCANNED = 24
# Negative correlation is rarer and makes intervals too wide rather than too narrow, so it gets less of the share.
POSITIVE_SHARE = 0.85


@dataclass(frozen=True, kw_only=True, eq=False)
class Autocorrelation(Finding):
    lag: int
    observed: float
    """As a plot of the autocorrelations shows it."""
    rho: float
    """Corrected for the pull of the fit."""
    is_declared: bool
    drift: EngleGranger | None = None
    """The test that found no sign of the residuals returning, although the predictors wander."""

    @property
    def story(self) -> tuple[object, ...]:
        return *self.key, self.rho > 0

    @property
    def allowance(self) -> str:
        return f"the autocorrelation at lag {self.lag}" if self.is_declared else ""

    def repair(self, view: View) -> View:
        # Sorting alone can cause a pattern in bare row order, so that pattern excuses no other alarm.
        return view.whitened(for_autocorrelation(view.series, self.lag, self.rho)) if self.is_declared else view


def lags(view: View, share: float) -> list[tuple[Probe, Finding]]:
    """The probes of a declared order, which together get `share` of the check."""
    period = view.context.fit.period
    scanned = [lag for lag in range(2, min(LONGEST_SCANNED, view.n // 4) + 1) if lag != period]
    first_share, season_share = (0.65, 0.25) if period else (0.85, 0)
    found = [_at_lag(view, 1, share * first_share, is_declared=True)]
    echoes: tuple[Finding, ...] = ()
    if found[0] and found[0][1].p < view.context.options.alpha:
        # The first lag echoes in all the others.
        probe, first = found[0]
        found[0], view = (probe, replace(first, drift=_drift(view.context.fit))), first.repair(view)
        echoes = (first,)
    if period and not view.is_spent:
        found.append(_at_lag(view, period, share * season_share, is_declared=True))
    if scanned and not view.is_spent:
        correlations, pairs = view.series.correlations(view.e, scanned)
        strongest = scanned[int(np.argmax(correlations / np.sqrt(pairs + 1)))]
        found.append(
            _at_lag(view, strongest, share * (1 - first_share - season_share) / len(scanned), is_declared=True)
        )
    return [(probe, f if f.lag == 1 else replace(f, after=echoes)) for probe, f in filter(None, found)]


def _drift(fit: Fit) -> EngleGranger | None:
    """Judged on the model as given, as a curve would soak up the wandering. Clusters bring many series to compare."""
    test = None if fit.clusters is not None else engle_granger(fit.solution.q, fit.solution.residuals / fit.sigma)
    return test if test and test.statistic > test.critical else None


def row_order(view: View, share: float) -> list[tuple[Probe, Finding]]:
    found = _at_lag(view, 1, share, is_declared=False)
    return [found] if found else []


def is_sorted_by_response(fit: Fit) -> bool:
    """Also within groups or blocks: steps against the grain are a fifth as common as in a random order."""
    steps = fit.observed[1:] - fit.observed[:-1]
    against = min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    if against > 0.1 * len(steps):
        return False
    shares = np.unique(fit.observed, return_counts=True)[1] / fit.n
    return bool(against <= 0.1 * fit.n * (1 - shares @ shares))


def _at_lag(view: View, lag: int, share: float, is_declared: bool) -> tuple[Probe, Autocorrelation] | None:
    earlier, later = view.series.pairs(lag)
    n, pairs = view.n, len(view.e[later])
    if pairs < FEWEST_PAIRS:
        return None
    observed = float(view.e[earlier] @ view.e[later]) / view.rss
    smoothness = float(np.einsum("ij,ij->", view.q[earlier], view.q[later]))
    z = (observed + smoothness / view.df) / math.sqrt(pairs / n / (view.df + 2))
    positive = float(special.ndtr(-z))
    p = min(positive / POSITIVE_SHARE, float(special.ndtr(z)) / (1 - POSITIVE_SHARE), 1.0) if is_declared else positive
    rho = unbiased_correlation(observed * n / pairs, smoothness * n / pairs, n, view.q.shape[1])
    name = "autocorrelation" if is_declared else "row_order_autocorrelation"
    method = "z test of the residuals' correlation at this lag, corrected for the fit"
    return Probe(name, method, Outcome(z, p), None, f"lag {lag}"), Autocorrelation(
        key=("lag", lag),
        p=min(p / share, 1.0),
        effects={name: abs(rho)},
        lag=lag,
        observed=observed,
        rho=rho,
        is_declared=is_declared,
    )
