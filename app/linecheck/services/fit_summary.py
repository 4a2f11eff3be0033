"""The data used and the fitted model, as reported."""

import math
from typing import TYPE_CHECKING

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.table import type_of
from linecheck.limits import check_answer_size
from linecheck.models.absorbed.notes import absorbed_levels
from linecheck.models.context import Context
from linecheck.models.estimating import equations_of, rank_of
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.notes import notes_on_approximation
from linecheck.models.mixed.summary import notes_on_variances
from linecheck.models.structured.summary import notes_on_structure, with_variance_parameters
from linecheck.models.terms import TermSpace
from linecheck.prose import listing, shorten
from linecheck.schemas import fit as schema
from linecheck.schemas.base import Note
from linecheck.stats.groups import sorted_quantiles
from linecheck.stats.outcome import Outcome
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.thresholds import threshold_notes

if TYPE_CHECKING:
    from linecheck.validation.holdout import Holdout

MOST_DROPPED_ROWS = 100
BYTES_AN_OBSERVATION = 160
FIVE_NUMBERS = (0, 0.25, 0.5, 0.75, 1)


def data_summary(context: "Context | Holdout") -> schema.DataSummary:
    frame = context.frame
    dropped = [
        schema.Dropped(
            reason=drop.reason,
            column=drop.column,
            count=len(drop.rows),
            rows=drop.rows[:MOST_DROPPED_ROWS].tolist(),
            source_rows=context.source_rows(drop.rows[:MOST_DROPPED_ROWS]),
            labels=frame.table.labels(drop.rows[:MOST_DROPPED_ROWS], context.options.label),
        )
        for drop in frame.selection.dropped
    ]
    types = {name: type_of(column) for name, column in frame.scope.columns.items() if name in frame.table}
    if frame.spec.order_by is not None and frame.times is not None:
        types.setdefault(frame.spec.order_by, type_of(frame.times))
    for name in filter(None, (*frame.spec.cluster_columns, frame.spec.variance_by)):
        types.setdefault(name, type_of(frame.table.category(name)))
    types |= dict.fromkeys(frame.places.names if frame.places else (), "number")
    return schema.DataSummary(
        rows_received=frame.table.n_rows, rows_used=frame.selection.distinct_rows, dropped=dropped, types=types
    )


def fit_summary(assessment: Assessment) -> schema.FitSummary:
    model = assessment.model
    low, q1, median, q3, high = sorted_quantiles(model.residuals.ordered, FIVE_NUMBERS)
    statistics, rank = with_variance_parameters(model, assessment.context.options.confidence), rank_of(model)
    mean = float(model.residuals.plotted.sum() / model.frame.n)
    return schema.FitSummary(
        **vars(statistics),
        formula=model.frame.formula.text,
        n=model.frame.n,
        rank=rank,
        absorbed=absorbed_levels(model.frame),
        df_residual=model.working.df - (rank - model.working.rank),
        log_likelihood=model.likelihood.log,
        aic=model.likelihood.aic,
        bic=model.likelihood.bic,
        residual_summary=schema.ResidualSummary(min=low, q1=q1, median=median, q3=q3, max=high, mean=mean),
        standard_errors=assessment.inference.choice,
        coefficients=coefficient_table(assessment, statistics),
        zero_coefficients=zero_part_table(assessment, statistics),
        terms=[_term_test(assessment, space) for space in assessment.context.terms],
    )


def _term_test(assessment: Assessment, space: TermSpace) -> schema.TermTest:
    test = assessment.model.term_test(space)
    return schema.TermTest(
        term=space.label,
        statistic=test.statistic if test else None,
        df=list(test.df) if test else [len(space.coefficients), assessment.model.working.df],
        p_value=test.p_value if test else None,
        recommended=recommended_test(test and assessment.inference.term_test(space)),
    )


def recommended_test(test: Outcome | None) -> schema.RecommendedTest:
    if test is None:
        return schema.RecommendedTest()
    return schema.RecommendedTest(statistic=test.statistic, df=[*map(float, test.df)], p_value=test.p)


def zero_part_table(assessment: Assessment, statistics: schema.FitStatistics) -> list[schema.Coefficient]:
    return coefficient_table(assessment, statistics, block=1) if assessment.model.working.zero_part else []


def coefficient_table(
    assessment: Assessment, statistics: schema.FitStatistics, block: int = 0
) -> list[schema.Coefficient]:
    """The second block is a zero part, whose coefficients are log odds."""
    own, inference = equations_of(assessment.model).blocks[block], assessment.inference
    coefficients = own.coefficients
    plain, robust = inference.of_block(block) if block else (inference.classical, inference.recommended)
    names, has_ratios = coefficients.design.names, block > 0 or statistics.ratio_name is not None
    # A model with no residual SD has its coefficients on a scale other than the response's.
    scales = _standardizing_factors(own.frame, by_response=statistics.sigma is not None)
    plain_rows = np.array(
        [coefficients.estimates, plain.standard_errors, plain.df, plain.p_values, plain.low, plain.high]
    ).T.tolist()
    robust_rows = np.array([robust.standard_errors, robust.df, robust.p_values, robust.low, robust.high]).T.tolist()
    found = [schema.Coefficient(term=term, aliased=True, recommended=schema.Recommended()) for term in names]
    for j, own, others in zip(coefficients.columns, plain_rows, robust_rows, strict=True):
        estimate, error, classical_df, p, low, high = own
        if math.isnan(error):
            found[j] = schema.Coefficient(term=names[j], separated=True, recommended=schema.Recommended())
            continue
        robust_error, df, robust_p, robust_low, robust_high = others
        changes = None if math.isnan(robust_low) else (low <= 0 <= high) != (robust_low <= 0 <= robust_high)
        found[j] = schema.Coefficient(
            term=names[j],
            estimate=estimate,
            std_error=error,
            statistic=estimate / error if error else None,
            df=classical_df,
            p_value=p,
            ci_low=low,
            ci_high=high,
            recommended=schema.Recommended(
                std_error=robust_error,
                df=df,
                p_value=robust_p,
                ci_low=robust_low,
                ci_high=robust_high,
                conclusion_changes=changes,
            ),
            ratio=_ratio(estimate, robust_low, robust_high)
            if has_ratios and j >= coefficients.design.intercept
            else None,
            standardized=estimate * scales[j] if j >= coefficients.design.intercept else None,
        )
    return found[coefficients.design.hides_intercept :]


def _standardizing_factors(frame: ModelFrame, by_response: bool) -> list[float]:
    weights = np.ones(frame.n) if frame.weights.roots is None else frame.weights.roots**2

    def deviations(columns: Floats) -> Floats:
        """It overwrites the columns. The weights average 1."""
        columns -= weights @ columns / frame.n
        return np.sqrt(weights @ np.square(columns, out=columns) / (frame.n - 1))

    of_response = deviations(frame.observed[:, None].copy()) if by_response else 1.0
    return (deviations(frame.design.matrix(frame.variables, frame.n)) / of_response).tolist()


def fit_notes(
    assessment: Assessment, statistics: schema.FitStatistics, coefficients: list[schema.Coefficient]
) -> list[Note]:
    notes = threshold_notes(assessment.context.options) + notes_on_structure(statistics)
    if part := assessment.model.working.random_part:
        notes += notes_on_variances(part) + notes_on_approximation(assessment.model)
    if changed := [shorten(c.term) for c in coefficients if c.recommended.conclusion_changes]:
        message = f"The classical and recommended intervals disagree on whether {listing(changed)} could be zero."
        notes.append(Note(code="conclusion_changes", message=message))
    return notes


def _ratio(*logs: float) -> schema.Ratio:
    with np.errstate(over="ignore"):
        estimate, low, high = np.exp(logs).tolist()
    return schema.Ratio(estimate=estimate, ci_low=low, ci_high=high)


def observations(context: Context, positions: Ints) -> schema.Observations:
    check_answer_size(len(positions) * BYTES_AN_OBSERVATION)
    model, frame, measures = context.model, context.frame, context.model.row_measures
    rows = frame.rows[positions]
    return schema.Observations(
        sampled=len(positions) < frame.selection.distinct_rows,
        row=rows,
        source_row=None if frame.table.source_rows is None else frame.table.source_rows[rows],
        label=context.labels(rows),
        observed=frame.observed[positions],
        fitted=model.fitted[positions],
        residual=model.residuals.response[positions],
        standardized=measures.standardized[positions],
        studentized=measures.studentized[positions],
        leverage=measures.leverage[positions],
        cooks_distance=measures.cooks_distance[positions],
        dffits=measures.dffits[positions],
        **{kind: values[positions] for kind, values in model.residuals.by_family.items()},
    )
