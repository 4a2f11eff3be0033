"""Steps for dependent rows: errors that allow for it, terms that take it up, and fewer rows as a last resort."""

import math
from collections.abc import Iterator

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import is_alarm
from linecheck.checks.independence.clusters import SharedLevel, SharedSlope
from linecheck.checks.independence.new_columns import related_columns
from linecheck.checks.independence.serial import AUTOCORRELATION, Autocorrelation
from linecheck.checks.independence.trend import SharedTrend
from linecheck.checks.independence.undeclared import FEWEST_CLUSTERS, likely_cluster
from linecheck.data.column import Category
from linecheck.edits import dynamics, errors, scales, seasons, structures
from linecheck.edits.absorbing import absorbing
from linecheck.edits.random_terms import random_intercepts, random_slopes
from linecheck.edits.step import Cost, Step
from linecheck.models.frame import ModelFrame
from linecheck.prose import shorten
from linecheck.stats.unit_root import dickey_fuller

MOST_SLOPES = 2
# Differences leave an autocorrelation of (rho - 1) / 2, which from here is much the smaller trouble.
PERSISTENT = 0.7
# The Dickey-Fuller test's 5% point, for a series with a constant.
RETURNS_BELOW = -2.86


def propose(case: Case) -> Iterator[Step]:
    context, frame = case.context, case.context.frame
    is_declared = frame.clusters is not None or frame.has_usable_order or frame.places is not None
    yield from errors.for_design(context) if is_declared else _undeclared_design(case)
    yield from _random_slopes(case)
    if runs := next((f for f in _lags(case) if f.lag == 1 and f.is_declared), None):
        yield from structures.carried_errors(context, may_drift=is_alarm(runs.drift))
    if any(isinstance(finding, SharedTrend) for finding in case.judgement.causes):
        yield from seasons.trend(context)
    lags = [f.lag for f in _lags(case) if f.lag > 1 and f.rho > 0]
    yield from _differences(case)
    yield from seasons.terms(context, frame.period or next(iter(lags), None))
    yield from seasons.trend(context)
    shared = {finding.name for finding in case.judgement.causes if isinstance(finding, SharedLevel)}
    for clusters in (way for way in frame.cluster_ways if way.name in shared):
        yield from absorbing(context, clusters)
        yield from random_intercepts(frame, clusters)
    if is_declared:
        # Growth by a constant share, fitted as a line, leaves long runs of residuals of one sign.
        yield from scales.logs(context)
    if _first_lag(case):
        yield from dynamics.lagged_response(context)
    for finding in case.judgement.causes[:1]:
        yield from _fewer_rows(frame, finding)


def _random_slopes(case: Case) -> Iterator[Step]:
    frame = case.context.frame
    groupings = {groups.name: groups for groups in (*frame.cluster_ways, *(g.groups for g in frame.random))}
    slopes = [finding for finding in (*case.judgement.causes, *case.runners_up) if isinstance(finding, SharedSlope)]
    for finding in slopes[:MOST_SLOPES]:
        yield from random_slopes(frame, groupings[finding.name], finding.variable)


def _undeclared_design(case: Case) -> Iterator[Step]:
    groups = {f.name: f.column for f in related_columns(case.context) if isinstance(f.column, Category)}
    names = [finding.name for finding in case.judgement.causes if isinstance(finding, SharedLevel)]
    names += [suspect.name] if (suspect := likely_cluster(case.context)) else []
    names += [name for name, column in groups.items() if len(column.levels) >= FEWEST_CLUSTERS]
    # Rows sorted by a group that the model lacks look like a series without being one.
    is_sorted = any(np.count_nonzero(np.diff(column.codes)) < len(column.levels) for column in groups.values())
    may_be_series = not case.context.frame.is_ordered and not is_sorted
    if names:
        name = shorten(names[0])
        yield errors.errors_step(
            f"use standard errors clustered by {name}",
            {"cluster_by": names[0], "standard_errors": "cr2"},
            f"Were rows with the same {name} collected together?",
        )
    elif may_be_series and any(isinstance(finding, Autocorrelation) for finding in case.judgement.causes):
        yield errors.errors_step(
            "declare that order, for standard errors that allow for autocorrelation",
            {"rows_in_time_order": True, "standard_errors": "ar_hac"},
            "Are the rows in time order?",
        )


def _lags(case: Case) -> list[Autocorrelation]:
    return [finding for finding in case.judgement.causes if isinstance(finding, Autocorrelation)]


def _first_lag(case: Case) -> Autocorrelation | None:
    return next((f for f in _lags(case) if f.lag == 1 and f.rho > 0 and f.is_declared), None)


def _differences(case: Case) -> Iterator[Step]:
    """Only for residuals that do not return, as changes throw away what the levels of related series tell."""
    if (finding := _first_lag(case)) is None:
        return
    working, is_panel = case.context.model.working, case.context.frame.clusters is not None
    is_persistent = finding.rho >= PERSISTENT and (is_panel or dickey_fuller(working.residuals) > RETURNS_BELOW)
    if is_alarm(finding.drift) or is_persistent:
        yield from dynamics.differences(case.context)


def _fewer_rows(frame: ModelFrame, finding: Finding) -> Iterator[Step]:
    spec, reading = frame.spec, "The coefficients are read as before, but rest on fewer rows."
    if isinstance(finding, SharedLevel | SharedSlope) and spec.one_per is None and not frame.formula.grouping_nodes:
        changes = {"one_per": finding.name, "cluster_by": None, "standard_errors": "auto"}
        yield Step("subset", f"keep one row for each {shorten(finding.name)}", reading, Cost.SUBSET, changes, ("rows",))
    elif isinstance(finding, Autocorrelation) and finding.is_declared and finding.lag == 1 and frame.units is None:
        correlation = min(max(abs(finding.rho), 0.01), 0.99)
        step = max(math.ceil(math.log(AUTOCORRELATION.warn_at) / math.log(correlation)), 2)
        action = f"keep one row in {step}, so that neighbours are far enough apart"
        yield Step("subset", action, reading, Cost.SUBSET, {"every_nth": step * (spec.every_nth or 1)}, ("rows",))
