"""Probes whatever the request declares: candidates, clusters, order and places. Failing those, bare row order."""

from collections.abc import Iterable
from dataclasses import replace

from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.independence import candidates, clusters, places, random_terms, serial
from linecheck.checks.independence.lagged_response import lagged_response
from linecheck.checks.independence.trend import SharedTrend, shared_trend
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

# The shared level gets this part of the clusters' budget, and the slopes the rest.
LEVEL_SHARE = 0.85
# Beside declared candidates, bare row order gets this part of the check's budget.
ROW_ORDER_SHARE = 0.1

# Beside the lags of a declared order, a trend gets this further part, and beside places a drifting slope.
TREND_SHARE, DRIFT_SHARE = 0.3, 0.15

Probed = list[tuple[Probe, Finding]]


def is_declared(context: Context) -> bool:
    return _kinds_declared(context) > 0


def _kinds_declared(context: Context) -> int:
    frame = context.frame
    return (frame.clusters is not None) + frame.is_ordered + (frame.places is not None) + bool(context.candidates)


def examine(context: Context, working: WorkingModel) -> Evidence:
    """Each kind of dependence can pass for the next, so each is probed with the one before it repaired."""
    frame, alpha = context.frame, context.options.alpha
    share = 1 / max(_kinds_declared(context), 1)
    found = candidates.left_out(context, working, context.candidates, share)
    best = min((finding for _, finding in found), key=lambda finding: finding.p, default=None)
    repairs: tuple[Finding, ...] = ()
    if best and best.p < alpha and not (rest := best.repair(working)).is_exhausted:
        working, repairs = rest, (best,)
    grouped, obstacle = _groups_or_row_order(context, working, share)
    found += _measured_after(repairs, grouped)
    if frame.has_usable_order or frame.places is not None:
        clearest = one_of_each_kind(sorted((finding for _, finding in grouped), key=lambda finding: finding.p))
        for _, level in grouped:
            is_repaired = level in clearest and level.allowance and not level.is_hint and level.p < alpha
            if is_repaired and not working.is_exhausted:
                working, repairs = level.repair(working), (*repairs, level)
        if not working.is_exhausted:
            # A fitted correlation has taken up a part of what was repaired, which would now show as its opposite.
            is_misfitted = frame.spec.correlation is not None and any(
                isinstance(f, clusters.SharedLevel) for f in repairs
            )
            in_time = serial.lags(context, working, share) if frame.has_usable_order and not is_misfitted else []
            near = places.nearby(working, share)
            found += _measured_after(repairs, in_time + near)
            # Residuals that are alike would make their pulls on any smooth predictor alike too.
            if all(probe.outcome.p > alpha for probe, _ in near):
                found += _measured_after(repairs, places.drifting_slopes(context, working, share * DRIFT_SHARE))
    if frame.absorbed:
        found = _with_slopes_beyond_runs(context, working, found, share)
    found.sort(key=lambda item: (item[1].p, -max(item[1].sizes.values())))
    findings = [
        *lagged_response(context),
        *shared_trend(context, share * TREND_SHARE),
        *dict.fromkeys(finding for _, finding in found),
    ]
    return Evidence([probe for probe, _ in found], findings, obstacle)


def _groups_or_row_order(context: Context, working: WorkingModel, share: float) -> tuple[Probed, str]:
    """Also returns what to say if nothing at all can be probed."""
    frame, too_few = context.frame, "There are too few neighbouring rows to compare."
    if frame.random:
        obstacle = "The random terms already let the groups differ in every way that could be tested"
        obstacle += "." if frame.is_ordered else ", and no order is declared along which to look for more."
        return random_terms.missing_terms(context, working, share), obstacle
    if frame.clusters is not None:
        return _clusters(context, working, share), (
            f"The model already gives each {frame.clusters.name} its own level, or each has one row, so no likeness "
            "can show."
        )
    if frame.times is not None and not frame.has_usable_order:
        name = str(frame.spec.order_by)
        level = clusters.shared_level(working, name, frame.times.as_category().codes, share)
        return [level] if level and level[1].p < context.options.alpha else [], (
            f"Many rows share a value of {name}, so that order cannot show whether they are independent. "
            "If the rows are several series, declare the column that names them as the cluster."
        )
    if frame.is_ordered or frame.places is not None:
        return [], too_few
    if frame.selection.has_repeats:
        return [], "Each row stands for several observations, whose order is not known."
    if serial.is_sorted_by_response(frame):
        return [], "The rows are sorted by the response, so their order says nothing about how they were collected."
    return serial.row_order(working, ROW_ORDER_SHARE if context.candidates else 1), too_few


def _clusters(context: Context, working: WorkingModel, share: float) -> Probed:
    frame, found = context.frame, Probed()
    share /= len(frame.cluster_ways)
    for way in frame.cluster_ways:
        slopes = list(clusters.shared_slopes(context, working, way.name, way.codes, share * (1 - LEVEL_SHARE)))
        found, rest = found + slopes, share * (LEVEL_SHARE if slopes else 1)
        if level := clusters.shared_level(working, way.name, way.codes, rest):
            found.append(level)
        elif frame.absorbed and way is frame.units and not (frame.is_ordered or serial.is_sorted_by_response(frame)):
            # With the levels absorbed, what is left to find is likeness in time, and a panel's rows tend to follow it.
            found += serial.row_order(working, rest)
    return found


def _with_slopes_beyond_runs(context: Context, working: WorkingModel, found: Probed, share: float) -> Probed:
    """A run of high residuals tilts its own unit's slope, so slopes are probed again with such runs repaired."""
    clear = [finding for _, finding in found if finding.p < context.options.alpha]
    runs = next((f for f in clear if isinstance(f, serial.Autocorrelation) and f.lag == 1), None)
    if runs is None or not any(isinstance(finding, clusters.SharedSlope) for finding in clear):
        return found
    ways, whitened = context.frame.cluster_ways, runs.repair(working)
    share *= (1 - LEVEL_SHARE) / len(ways)
    slopes = Probed(item for w in ways for item in clusters.shared_slopes(context, whitened, w.name, w.codes, share))
    others = [item for item in found if not isinstance(item[1], clusters.SharedSlope)]
    return others + _measured_after((*runs.after, runs), slopes)


def _measured_after(repairs: tuple[Finding, ...], probed: Iterable[tuple[Probe, Finding]]) -> Probed:
    return [(probe, replace(f, after=(*repairs, *f.after))) for probe, f in probed] if repairs else list(probed)


def one_of_each_kind(findings: Iterable[Finding]) -> list[Finding]:
    """Candidates overlap, and a lag echoes in its multiples, so only the best of each is a repair of its own."""
    best: dict[object, Finding] = {}
    for finding in findings:
        is_first_lag = isinstance(finding, serial.Autocorrelation) and finding.lag == 1
        best.setdefault(
            (type(finding), isinstance(finding, clusters.SharedLevel) and finding.name, is_first_lag), finding
        )
    return sorted(best.values(), key=lambda finding: not isinstance(finding, candidates.LeftOut | SharedTrend))
