"""Several models of one data set, side by side."""

import math
import zlib
from collections import Counter

import numpy as np

from linecheck.checks.grading import SEVERITY, is_alarm
from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.formula.design import check_cells
from linecheck.inference.nested import ModelSpace, nested_test
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.models.response_scale import response_column, untransformed_likelihood
from linecheck.progress import announce
from linecheck.prose import listing, number, ordinal, shorten
from linecheck.schemas.base import Note, check_title
from linecheck.schemas.compare import CoefficientPath, ComparedModel, Comparison, NestedTest
from linecheck.schemas.report import Report
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.cross_validation import cross_validate
from linecheck.services.diagnose import report_on
from linecheck.verdict.assessment import assess

# Models within this of the lowest AIC fit about equally well.
CLOSE_AIC = 2


def compare(table: Table, models: list[ModelSpec], options: Options) -> Comparison:
    reports: list[Report] = []
    lines: list[ComparedModel] = []
    spaces: list[ModelSpace] = []
    frames: list[ModelFrame] = []
    measures: list[int | None] = []
    column = ""
    for i, spec in enumerate(models):
        announce(f"checking model {i + 1} of {len(models)}")
        try:
            assessment = assess(table, spec, options)
            reports.append(report_on(assessment))
        except InputError as error:
            error.detail = f"In the {ordinal(i + 1)} model: {error.detail}"
            error.pointer = error.pointer.replace("/model", f"/models/{i}", error.pointer.startswith("/model"))
            raise
        model = assessment.model
        column = column or response_column(model.frame)
        check_cells(model.frame.n, model.coefficients.rank + sum(space.width for space in spaces))
        frames.append(model.frame)
        measures.append(_measure_of(model))
        spaces.append(ModelSpace.of(model))
        lines.append(_line(model, reports[-1], column, spaces))
    _keep_to_one_measure(lines, measures)
    lowest = min((line.aic for line in lines if line.comparable and line.aic is not None), default=0.0)
    scores = cross_validate(frames, options.seed)
    for i, line in enumerate(lines):
        line.cross_validated_error = scores.errors.get(i)
        line.delta_aic = line.aic - lowest if line.comparable and line.aic is not None else None
    notes = [
        Note(code="not_comparable", message=f"The {ordinal(i + 1)} model: {line.reason}")
        for i, line in enumerate(lines)
        if line.reason
    ]
    if any(frame.random for frame in frames):
        message = (
            "The likelihoods and tests here are from refits by maximum likelihood, as those of REML cannot be compared "
            "between different fixed terms. Each model's own report keeps its REML fit."
        )
        notes.append(Note(code="refitted_by_maximum_likelihood", message=message))
    return Comparison(
        summary=_summary(lines, reports),
        table=lines,
        cross_validation=scores.method,
        coefficients=_paths(reports, spaces),
        reports=reports,
        notes=notes,
    )


def _line(model: FittedModel, report: Report, column: str, spaces: list[ModelSpace]) -> ComparedModel:
    frame = model.frame
    shares_column = column in frame.formula.response.columns
    likelihood = untransformed_likelihood(model, column if shares_column else response_column(frame))
    reason = None
    if not shares_column:
        reason = f"Its response is not made from {shorten(column)}, as the first model's is."
    elif not np.array_equal(spaces[-1].rows, spaces[0].rows):
        reason = f"It uses other rows than the first model ({frame.n:,} against {len(spaces[0].rows):,})."
    elif frame.spec.family.startswith("quasi"):
        reason = "A quasi family has no likelihood."
    elif not math.isfinite(likelihood.log):
        reason = (
            "Its likelihood is unbounded: the fit is perfect, or the transform has no slope at some row (the root of "
            "0)."
        )
    is_finite = math.isfinite(likelihood.log)
    return ComparedModel(
        formula=report.fit.formula,
        n=frame.n,
        rank=report.fit.rank,
        status=report.verdict.status,
        primary_issue=report.verdict.primary_issue,
        adj_r_squared=report.fit.adj_r_squared,
        comparable=reason is None,
        reason=reason,
        log_likelihood=likelihood.log if is_finite else None,
        aic=likelihood.aic if is_finite else None,
        bic=likelihood.bic if is_finite else None,
        delta_aic=None,
        f_test=_nested_test(spaces),
    )


def _measure_of(model: FittedModel) -> int | None:
    """Identifies the counts that a likelihood is the probability of. It is None for a density."""
    if not model.likelihood.is_discrete:
        return None
    return zlib.crc32(model.frame.observed[np.argsort(model.frame.rows)].astype(np.float32).tobytes())


def _keep_to_one_measure(lines: list[ComparedModel], measures: list[int | None]) -> None:
    """Only likelihoods of the kind that most of the models have are compared."""
    kinds = Counter(measure for line, measure in zip(lines, measures, strict=True) if line.comparable)
    for line, measure in zip(lines, measures, strict=True):
        if line.comparable and measure != (usual := kinds.most_common(1)[0][0]):
            line.comparable = False
            if None in (measure, usual):
                line.reason = "A density of amounts and a probability of counts cannot be compared."
            else:
                line.reason = "Its likelihood is of other outcomes than the other models'."


def _nested_test(spaces: list[ModelSpace]) -> NestedTest | None:
    """Tests the last model against the nearest earlier one that is nested with it."""
    for i, other in reversed(list(enumerate(spaces[:-1]))):
        if test := nested_test(spaces[-1], other):
            return NestedTest(against=i, statistic=test.statistic, df=list(test.df), p_value=test.p_value)
    return None


def _paths(reports: list[Report], spaces: list[ModelSpace]) -> list[CoefficientPath]:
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
        fit = reports[i].fit
        family = f", {fit.family.replace('_', ' ')} with the {fit.link} link" * (fit.family != "gaussian")
        return f"the {ordinal(i + 1)} model ({shorten(lines[i].formula, 80)}{family})"

    gaps = {i: line.delta_aic for i, line in enumerate(lines) if line.delta_aic is not None}
    apart = [f"the {ordinal(i + 1)} model" for i in range(len(lines)) if i not in gaps]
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
    statuses = {name: check.status for name, check in report.checks.items()}
    if alarms := [name for name, status in statuses.items() if is_alarm(status)]:
        alarms.sort(key=lambda name: name != verdict.primary_issue)
        return f"It still has a problem with {listing([check_title(name) for name in alarms], len(alarms))}."
    if unassessed := [check_title(name) for name, status in statuses.items() if status == "not_assessed"]:
        return f"It raises no alarm, but {listing(unassessed, len(unassessed))} could not be checked."
    return "It passes every check."
