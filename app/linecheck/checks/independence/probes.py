"""Probes whatever the request declares: candidates, clusters and order. Failing those, it probes bare row order."""

from collections.abc import Iterable
from dataclasses import replace

from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.independence import candidates, clusters, serial
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

# The shared level gets this part of the clusters' budget, and the slopes the rest.
LEVEL_SHARE = 0.85
# Beside declared candidates, bare row order gets this part of the check's budget.
ROW_ORDER_SHARE = 0.1

Probed = list[tuple[Probe, Finding]]


def is_declared(context: Context) -> bool:
    return context.frame.is_ordered or context.frame.clusters is not None or bool(context.candidates)


def examine(context: Context, working: WorkingModel) -> Evidence:
    """Each kind of dependence can pass for the next, so each is probed with the one before it repaired."""
    frame, alpha = context.frame, context.options.alpha
    share = 1 / max((frame.clusters is not None) + frame.is_ordered + bool(context.candidates), 1)
    found = candidates.left_out(context, working, context.candidates, share)
    best = min((finding for _, finding in found), key=lambda finding: finding.p, default=None)
    repairs: tuple[Finding, ...] = ()
    if best and best.p < alpha and not (rest := best.repair(working)).is_exhausted:
        working, repairs = rest, (best,)
    grouped, obstacle = _groups_or_row_order(context, working, share)
    found += _measured_after(repairs, grouped)
    if frame.has_usable_order:
        for _, level in grouped:
            if isinstance(level, clusters.SharedLevel) and level.p < alpha:
                working, repairs = level.repair(working), (*repairs, level)
        found += [] if working.is_exhausted else _measured_after(repairs, serial.lags(context, working, share))
    found.sort(key=lambda item: (item[1].p, -max(item[1].sizes.values())))
    return Evidence([probe for probe, _ in found], [finding for _, finding in found], obstacle)


def _groups_or_row_order(context: Context, working: WorkingModel, share: float) -> tuple[Probed, str]:
    """Also returns what to say if nothing at all can be probed."""
    frame, too_few = context.frame, "There are too few neighbouring rows to compare."
    if frame.clusters is not None and (name := frame.spec.cluster_by) is not None:
        codes = frame.clusters.codes
        slopes = list(clusters.shared_slopes(context, working, name, codes, share * (1 - LEVEL_SHARE)))
        level = clusters.shared_level(working, name, codes, share * (LEVEL_SHARE if slopes else 1))
        return [*slopes, level] if level else slopes, (
            f"The model already gives each {name} its own level, or each has one row, so no likeness can show."
        )
    if frame.times is not None and not frame.has_usable_order:
        name = str(frame.spec.order_by)
        level = clusters.shared_level(working, name, frame.times.as_category().codes, share)
        return [level] if level and level[1].p < context.options.alpha else [], (
            f"Many rows share a value of {name}, so that order cannot show whether they are independent. "
            "If the rows are several series, declare the column that names them as the cluster."
        )
    if frame.is_ordered:
        return [], too_few
    if frame.selection.has_repeats:
        return [], "Each row stands for several observations, whose order is not known."
    if serial.is_sorted_by_response(frame):
        return [], "The rows are sorted by the response, so their order says nothing about how they were collected."
    return serial.row_order(working, ROW_ORDER_SHARE if context.candidates else 1), too_few


def _measured_after(repairs: tuple[Finding, ...], probed: Probed) -> Probed:
    return [(probe, replace(f, after=(*repairs, *f.after))) for probe, f in probed] if repairs else probed


def one_of_each_kind(findings: Iterable[Finding]) -> list[Finding]:
    """Candidates overlap, and a lag echoes in its multiples, so only the best of each is a repair of its own."""
    best: dict[object, Finding] = {}
    for finding in findings:
        best.setdefault((type(finding), isinstance(finding, serial.Autocorrelation) and finding.lag == 1), finding)
    return sorted(best.values(), key=lambda finding: not isinstance(finding, candidates.LeftOut))
