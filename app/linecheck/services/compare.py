"""Several models of one data set, side by side."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.formula.design import check_cells
from linecheck.models.fit import Fit
from linecheck.models.response_scale import log_jacobian, response_column
from linecheck.prose import listing, number, shorten
from linecheck.schemas.base import Note
from linecheck.schemas.compare import CoefficientPath, ComparedModel, Comparison, NestedTest
from linecheck.schemas.report import Report
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.diagnose import assess, report_on
from linecheck.stats.outcome import f_test
from linecheck.verdict.grading import SEVERITY, is_alarm
from linecheck.verdict.wording.common import TITLES

# Models within this of the lowest AIC fit about equally well.
CLOSE_AIC = 2


@dataclass(frozen=True)
class _Space:
    """What nesting is judged on, in the order of the rows as sent."""

    rows: Ints
    response: str
    weights: Floats
    q: Floats
    e: Floats


def compare(table: Table, models: list[ModelSpec], options: Options) -> Comparison:
    reports: list[Report] = []
    lines: list[ComparedModel] = []
    spaces: list[_Space] = []
    column = ""
    for i, model in enumerate(models):
        try:
            assessment = assess(table, model, options)
            reports.append(report_on(assessment))
        except InputError as error:
            error.detail = f"In models[{i}]: {error.detail}"
            error.pointer = error.pointer.replace("/model", f"/models/{i}", error.pointer.startswith("/model"))
            raise
        fit = assessment.fit
        column = column or response_column(fit)
        check_cells(fit.n, fit.rank + sum(space.q.shape[1] for space in spaces))
        order = np.argsort(fit.rows)
        weights = fit.weighted(np.ones(fit.n))[order]
        spaces.append(
            _Space(
                fit.rows[order],
                fit.formula.response.text,
                weights,
                fit.solution.q[order],
                fit.solution.residuals[order],
            )
        )
        lines.append(_line(fit, reports[-1], column, spaces))
    lowest = min((line.aic for line in lines if line.comparable and line.aic is not None), default=0.0)
    for line in lines:
        line.delta_aic = line.aic - lowest if line.comparable and line.aic is not None else None
    notes = [
        Note(code="not_comparable", message=f"models[{i}]: {line.reason}")
        for i, line in enumerate(lines)
        if line.reason
    ]
    return Comparison(
        summary=_summary(lines, reports),
        table=lines,
        coefficients=_paths(reports, spaces),
        reports=reports,
        notes=notes,
    )


def _line(fit: Fit, report: Report, column: str, spaces: list[_Space]) -> ComparedModel:
    shares_column = column in fit.formula.response.columns
    likelihood = fit.log_likelihood + log_jacobian(fit, column if shares_column else response_column(fit))
    reason = None
    if not shares_column:
        reason = f"Its response is not made from {shorten(column)}, as the first model's is."
    elif not np.array_equal(spaces[-1].rows, spaces[0].rows):
        reason = f"It uses other rows than the first model ({fit.n:,} against {len(spaces[0].rows):,})."
    elif not math.isfinite(likelihood):
        reason = (
            "Its likelihood is unbounded: the fit is perfect, or the transform has no slope at some row (the root of "
            "0)."
        )
    aic, bic = fit.information_criteria(likelihood)
    is_finite = math.isfinite(likelihood)
    return ComparedModel(
        formula=report.fit.formula,
        n=fit.n,
        rank=fit.rank,
        status=report.verdict.status,
        primary_issue=report.verdict.primary_issue,
        adj_r_squared=report.fit.adj_r_squared,
        comparable=reason is None,
        reason=reason,
        log_likelihood=likelihood if is_finite else None,
        aic=aic if is_finite else None,
        bic=bic if is_finite else None,
        delta_aic=None,
        f_test=_nested_test(spaces),
    )


def _nested_test(spaces: list[_Space]) -> NestedTest | None:
    own = spaces[-1]
    for i, other in reversed(list(enumerate(spaces[:-1]))):
        small, large = sorted((own, other), key=lambda space: space.q.shape[1])
        added, df = large.q.shape[1] - small.q.shape[1], len(large.e) - large.q.shape[1]
        if not (added and own.response == other.response and np.array_equal(own.rows, other.rows)):
            continue
        change = small.e - large.e
        gain, inside = float(change @ change), change @ large.q
        # The second condition fails when the two have different offsets.
        is_nested = np.sum((small.q.T @ large.q) ** 2) > small.q.shape[1] - 1e-8 and inside @ inside >= gain - 1e-8 * (
            small.e @ small.e
        )
        if is_nested and np.allclose(own.weights, other.weights, rtol=1e-9, atol=0):
            test = f_test(gain, added, float(large.e @ large.e), df)
            return NestedTest(against=i, statistic=test.statistic, df=[added, df], p_value=test.p_value)
    return None


def _paths(reports: list[Report], spaces: list[_Space]) -> list[CoefficientPath]:
    by_term = [{c.term: c for c in report.fit.coefficients if c.estimate is not None} for report in reports]
    paths = []
    for term in dict.fromkeys(term for coefficients in by_term for term in coefficients):
        found = [coefficients.get(term) for coefficients in by_term]
        estimates = [c.estimate if c else None for c in found]
        firsts: dict[str, float] = {}
        pairs = zip(estimates, spaces, strict=True)
        paths.append(
            CoefficientPath(
                term=term,
                estimate=estimates,
                ci_low=[c.recommended.ci_low if c else None for c in found],
                ci_high=[c.recommended.ci_high if c else None for c in found],
                change=[None if b is None else b - firsts.setdefault(space.response, b) for b, space in pairs],
            )
        )
    return paths


def _summary(lines: list[ComparedModel], reports: list[Report]) -> str:
    """Assumptions first: an AIC means little for a model that fails them."""

    def named(i: int) -> str:
        return f"models[{i}] ({shorten(lines[i].formula, 80)})"

    gaps = {i: line.delta_aic for i, line in enumerate(lines) if line.delta_aic is not None}
    apart = [f"models[{i}]" for i in range(len(lines)) if i not in gaps]
    aside = f" The likelihood of {listing(apart, 10)} cannot be compared with the others'." * bool(apart)
    if len(gaps) < 2:
        return "There are no two models whose likelihoods can be compared. Judge each by its own verdict."
    severity = {i: SEVERITY[lines[i].status] if lines[i].status != "not_assessed" else 1 for i in gaps}
    soundest = [i for i in gaps if severity[i] == min(severity.values())]
    close = [i for i in soundest if gaps[i] <= min(gaps[j] for j in soundest) + CLOSE_AIC]
    best, lowest = min(close, key=lambda i: (lines[i].rank, gaps[i])), min(gaps, key=gaps.__getitem__)
    if best == lowest:
        why = f"its AIC is the lowest, by {number(sorted(gaps.values())[1], 2)}"
    elif lowest in soundest:
        why = f"its AIC is within {CLOSE_AIC} of the lowest, with fewer coefficients"
    else:
        why = f"it does best in the checks, although the AIC of {named(lowest)} is lower by {number(gaps[best], 2)}"
    return f"Prefer {named(best)}: {why}. {_state(reports[best])}{aside}"


def _state(report: Report) -> str:
    """Says what the checks found. Collinearity is no assumption, so it can fail while the verdict passes."""
    verdict = report.verdict
    if verdict.status == "not_assessed":
        return "Its assumptions cannot be checked."
    statuses = {name: getattr(report.checks, name).status for name in TITLES}
    if alarms := [name for name, status in statuses.items() if is_alarm(status)]:
        alarms.sort(key=lambda name: name != verdict.primary_issue)
        return f"It still has a problem with {listing([TITLES[name] for name in alarms], len(alarms))}."
    if unassessed := [TITLES[name] for name, status in statuses.items() if status == "not_assessed"]:
        return f"It raises no alarm, but {listing(unassessed, len(unassessed))} could not be checked."
    return "It passes every check."
