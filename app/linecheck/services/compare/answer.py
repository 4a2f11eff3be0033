"""The table of a comparison, on the rows that the models share."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from typing import TypeVar

import numpy as np

from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.formula.design import check_cells
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.estimating import rank_of
from linecheck.models.fitting import fit_frame
from linecheck.models.protocol import FittedModel, Likelihood
from linecheck.models.response_scale import response_column, untransformed_likelihood
from linecheck.progress import announce
from linecheck.prose import count, ordinal, shorten
from linecheck.schemas.base import Note
from linecheck.schemas.compare import CoefficientPath, ComparedModel, Comparison, NestedTest
from linecheck.schemas.report import Report
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.compare.preference import Field, aic_gap, preference
from linecheck.services.cross_validation import cross_validate
from linecheck.services.diagnose import report_on
from linecheck.services.fit_summary import recommended_test
from linecheck.verdicts.assessment import assess

# Models are compared on the rows that they share if those are this share of the fewest that any has.
LEAST_SHARED = 0.5

Item = TypeVar("Item")


def compare(table: Table, models: list[ModelSpec], options: Options) -> Comparison:
    reports, given = list[Report](), list[FittedModel]()
    for i, spec in enumerate(models):
        announce(f"checking model {i + 1} of {len(models)}")
        try:
            assessment = assess(table, spec, options)
            reports.append(report_on(assessment))
        except InputError as error:
            error.detail = f"In the {ordinal(i + 1)} model: {error.detail}"
            error.pointer = error.pointer.replace("/model", f"/models/{i}", error.pointer.startswith("/model"))
            raise
        given.append(assessment.model)
        check_cells(assessment.frame.n, sum(model.coefficients.rank for model in given))

    fits = _on_shared_rows(given, options.seed)
    column = _commonest(response_column(model.frame) for model in fits)
    rows = _commonest(_rows_of(model) for model in fits if column in model.frame.formula.response.columns)
    likelihoods = [_likelihood(model, column) for model in fits]
    lines = [
        _line(model, report, likelihood, _obstacle(model, likelihood, column, rows))
        for model, report, likelihood in zip(fits, reports, likelihoods, strict=True)
    ]
    _keep_to_one_measure(lines, list(map(_measure_of, fits)))
    lowest = min((line.aic for line in lines if line.comparable and line.aic is not None), default=0.0)
    scores = cross_validate([model.frame for model in given], column, options.seed)
    field = Field([Inference(Context(model, options)) for model in fits], lines, likelihoods, reports)
    for i, line in enumerate(lines):
        line.cross_validated_error, line.f_test = scores.errors.get(i), _nested_test(field, i)
        line.delta_aic = aic_gap(line.aic, lowest) if line.comparable and line.aic is not None else None
    preferred, summary = preference(field)
    return Comparison(
        summary=summary,
        preferred=preferred,
        table=lines,
        cross_validation=scores.method,
        coefficients=_paths(reports, given),
        reports=reports,
        notes=_notes(given, fits, lines),
    )


def _on_shared_rows(models: list[FittedModel], seed: int) -> list[FittedModel]:
    """A likelihood falls with every row, so the model that lost most rows would otherwise seem the best."""
    frames = [model.frame for model in models]
    shared = reduce(np.intersect1d, (frame.rows for frame in frames))
    if len(shared) < LEAST_SHARED * min(frame.selection.distinct_rows for frame in frames):
        return models
    kept = [np.flatnonzero(np.isin(frame.rows, shared)) for frame in frames]
    try:
        return [
            model if len(rows) == model.frame.n else fit_frame(model.frame.take(rows), seed)
            for model, rows in zip(models, kept, strict=True)
        ]
    except InputError:
        return models


def _commonest(items: Iterable[Item]) -> Item:
    return Counter(items).most_common(1)[0][0]


def _rows_of(model: FittedModel) -> bytes:
    return np.sort(model.frame.rows).tobytes()


def _likelihood(model: FittedModel, column: str) -> Likelihood:
    frame = model.frame
    return untransformed_likelihood(
        model, column if column in frame.formula.response.columns else response_column(frame)
    )


def _obstacle(model: FittedModel, likelihood: Likelihood, column: str, rows: bytes) -> str | None:
    if column not in model.frame.formula.response.columns:
        return f"Its response is not made from {shorten(column)}, as the others' is."
    if _rows_of(model) != rows:
        return "It uses other rows than the others do, and they share too few to be refitted on."
    if model.frame.spec.family.startswith("quasi"):
        return "A quasi family has no likelihood."
    if not math.isfinite(likelihood.log):
        return "Its likelihood is unbounded: the fit is perfect, or the transform has no slope at some row."
    return None


def _line(model: FittedModel, report: Report, likelihood: Likelihood, obstacle: str | None) -> ComparedModel:
    is_finite, is_as_given = math.isfinite(likelihood.log), model.frame.n == report.fit.n
    return ComparedModel(
        formula=report.fit.formula,
        n=model.frame.n,
        rank=rank_of(model),
        status=report.verdict.status,
        primary_issue=report.verdict.primary_issue,
        adj_r_squared=(report.fit if is_as_given else model.statistics()).adj_r_squared,
        comparable=obstacle is None,
        reason=obstacle,
        log_likelihood=likelihood.log if is_finite else None,
        aic=likelihood.aic if is_finite else None,
        bic=likelihood.bic if is_finite else None,
        delta_aic=None,
        f_test=None,
    )


def _nested_test(field: Field, i: int) -> NestedTest | None:
    """Tests a model against the nearest earlier one that is nested with it."""
    for j in reversed(range(i)):
        if nesting := field.nesting(i, j):
            test, robust = nesting.classical_test(), field.recommended_test(i, j)
            return NestedTest(
                against=j,
                statistic=test and test.statistic,
                df=list(test.df) if test else [nesting.added],
                p_value=test and test.p_value,
                recommended=recommended_test(robust),
            )
    return None


def _notes(given: list[FittedModel], fits: list[FittedModel], lines: list[ComparedModel]) -> list[Note]:
    notes = [
        Note(code="not_comparable", message=f"The {ordinal(i + 1)} model: {line.reason}")
        for i, line in enumerate(lines)
        if line.reason
    ]
    if any(refit is not model for refit, model in zip(fits, given, strict=True)):
        message = (
            f"The models use different rows, so the table refits them on the {count(fits[0].frame.n, 'row')} that all "
            "of them use. Each model's own report keeps its own rows."
        )
        notes.append(Note(code="shared_rows", message=message))
    if any(model.likelihood.in_full for model in fits):
        message = (
            "The likelihoods and tests here are from refits by maximum likelihood, as those of REML cannot be compared "
            "between different fixed terms. Each model's own report keeps its REML fit."
        )
        notes.append(Note(code="refitted_by_maximum_likelihood", message=message))
    return notes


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


def _paths(reports: list[Report], models: list[FittedModel]) -> list[CoefficientPath]:
    by_term = [{c.term: c for c in report.fit.coefficients if c.estimate is not None} for report in reports]
    scales, paths = [model.working.scale.format(model.frame.formula.response.text) for model in models], []
    for term in dict.fromkeys(term for coefficients in by_term for term in coefficients):
        found = [coefficients.get(term) for coefficients in by_term]
        estimates = [c.estimate if c else None for c in found]
        firsts: dict[str, float] = {}
        pairs = zip(estimates, scales, strict=True)
        paths.append(
            CoefficientPath(
                term=term,
                estimate=estimates,
                ci_low=[c.recommended.ci_low if c else None for c in found],
                ci_high=[c.recommended.ci_high if c else None for c in found],
                change=[None if b is None else b - firsts.setdefault(scale, b) for b, scale in pairs],
            )
        )
    return paths
