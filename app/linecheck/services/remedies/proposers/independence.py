"""Steps for dependent rows: errors that allow for it, terms that take it up, and fewer rows as a last resort."""

import math
from collections.abc import Iterator

import numpy as np

from linecheck.checks.clusters import SharedLevel, SharedSlope
from linecheck.checks.evidence import Finding
from linecheck.checks.serial import Autocorrelation
from linecheck.data.column import Category, Numeric
from linecheck.formula.syntax import Name, call
from linecheck.models.context import Context
from linecheck.models.fit import Fit
from linecheck.prose import shorten
from linecheck.services.remedies.edits import errors, scales, seasons
from linecheck.services.remedies.edits.changes import with_terms
from linecheck.services.remedies.edits.columns import related_columns
from linecheck.services.remedies.step import Cost, Problem, Step
from linecheck.verdict.thresholds import EFFECTS

FEWEST_CLUSTERS = 6
# Each cluster's intercept is a column of the design and a line of the report.
MOST_INTERCEPTS = 60


def propose(problem: Problem) -> Iterator[Step]:
    context, fit = problem.context, problem.fit
    is_declared = fit.clusters is not None or fit.has_usable_order
    yield from errors.for_design(fit) if is_declared else _undeclared_design(problem)
    lags = [f.lag for f in problem.causes if isinstance(f, Autocorrelation) and f.lag > 1 and f.rho > 0]
    yield from seasons.waves(context, fit.period or next(iter(lags), None))
    yield from _trend(context)
    if fit.clusters is not None and any(isinstance(finding, SharedLevel) for finding in problem.causes):
        yield from _cluster_intercepts(fit, fit.clusters)
    if is_declared:
        # Growth by a constant share, fitted as a line, leaves long runs of residuals of one sign.
        yield from scales.logs(context)
    for finding in problem.causes[:1]:
        yield from _fewer_rows(fit, finding)


def _undeclared_design(problem: Problem) -> Iterator[Step]:
    groups = {f.name: f.column for f in related_columns(problem.context) if isinstance(f.column, Category)}
    names = [finding.name for finding in problem.causes if isinstance(finding, SharedLevel)]
    names += [name for name, column in groups.items() if len(column.levels) >= FEWEST_CLUSTERS]
    # Rows sorted by a group that the model lacks look like a series without being one.
    is_sorted = any(np.count_nonzero(np.diff(column.codes)) < len(column.levels) for column in groups.values())
    may_be_series = not problem.fit.is_ordered and not is_sorted
    if names:
        name = shorten(names[0])
        yield errors.errors_step(
            f"use standard errors clustered by {name}",
            {"cluster_by": names[0], "standard_errors": "cr2"},
            f"Were rows with the same {name} collected together?",
        )
    elif may_be_series and any(isinstance(finding, Autocorrelation) for finding in problem.causes):
        yield errors.errors_step(
            "set rows_in_time_order, for standard errors that allow for autocorrelation",
            {"rows_in_time_order": True, "standard_errors": "ar_hac"},
            "Are the rows in time order?",
        )


def _trend(context: Context) -> Iterator[Step]:
    formula, time = context.fit.formula, context.timeline and context.timeline.node
    if time and not any(time.columns & variable.columns for variable in formula.variables):
        reading = "The other coefficients now compare departures from a straight trend in time."
        changes = with_terms(formula, time.text)
        yield Step("add_term", f"add {time.short} as a trend", reading, Cost.TREND, changes, ("trend",))


def _cluster_intercepts(fit: Fit, clusters: Category) -> Iterator[Step]:
    name = Name(str(fit.spec.cluster_by))
    if len(clusters.levels) <= MOST_INTERCEPTS and not any(name.name in v.columns for v in fit.formula.variables):
        column = fit.table.column(name.name, (fit.spec.column_types or {}).get(name.name))
        term = call("factor", name) if isinstance(column, Numeric) else name
        yield Step(
            "add_term",
            f"add {term.short}, an intercept for each cluster",
            f"Slopes now compare only rows with the same {name.short}; differences between clusters no longer count.",
            Cost.CLUSTER_INTERCEPTS,
            with_terms(fit.formula, term.text),
            ("column", name.name),
        )


def _fewer_rows(fit: Fit, finding: Finding) -> Iterator[Step]:
    spec, reading = fit.spec, "The coefficients are read as before, but rest on fewer rows."
    if isinstance(finding, SharedLevel | SharedSlope) and spec.one_per is None:
        changes = {"one_per": finding.name, "cluster_by": None, "standard_errors": "auto"}
        yield Step("subset", f"keep one row for each {shorten(finding.name)}", reading, Cost.SUBSET, changes, ("rows",))
    elif isinstance(finding, Autocorrelation) and finding.is_declared and finding.lag == 1 and spec.cluster_by is None:
        correlation = min(max(abs(finding.rho), 0.01), 0.99)
        step = max(math.ceil(math.log(EFFECTS["autocorrelation"].warn_at) / math.log(correlation)), 2)
        action = f"keep one row in {step}, so that neighbours are far enough apart"
        yield Step("subset", action, reading, Cost.SUBSET, {"every_nth": step * (spec.every_nth or 1)}, ("rows",))
