"""The data used and the fitted model, as reported."""

import math

import numpy as np

from linecheck.arrays import Ints
from linecheck.data.table import type_of
from linecheck.limits import check_answer_size
from linecheck.models.context import Context
from linecheck.models.inference import t_intervals
from linecheck.models.terms import TermSpace, type_two_test
from linecheck.schemas import fit as schema
from linecheck.stats.groups import sorted_quantiles
from linecheck.stats.outcome import f_test
from linecheck.stats.wald import wald_test
from linecheck.verdict.assessment import Assessment

MOST_DROPPED_ROWS = 100
BYTES_AN_OBSERVATION = 160
FIVE_NUMBERS = (0, 0.25, 0.5, 0.75, 1)


def data_summary(context: Context) -> schema.DataSummary:
    fit = context.fit
    dropped = [
        schema.Dropped(
            reason=drop.reason,
            column=drop.column,
            count=len(drop.rows),
            rows=drop.rows[:MOST_DROPPED_ROWS].tolist(),
            source_rows=context.source_rows(drop.rows[:MOST_DROPPED_ROWS]),
            labels=context.labels(drop.rows[:MOST_DROPPED_ROWS]),
        )
        for drop in fit.selection.dropped
    ]
    types = {name: type_of(column) for name, column in fit.scope.columns.items()}
    for name, used in ((fit.spec.order_by, fit.times), (fit.spec.cluster_by, fit.clusters)):
        if name is not None and used is not None:
            types.setdefault(name, type_of(used))
    return schema.DataSummary(rows_received=fit.table.n_rows, rows_used=fit.n, dropped=dropped, types=types)


def fit_summary(assessment: Assessment) -> schema.FitSummary:
    fit, intercept = assessment.fit, assessment.fit.formula.intercept
    explained = float(fit.effects[intercept:] @ fit.effects[intercept:])
    r_squared = explained / (explained + fit.rss) if explained + fit.rss else math.nan
    overall = None
    if fit.rank > intercept:
        test = None if fit.is_perfect else f_test(explained, fit.rank - intercept, fit.rss, fit.df)
        overall = schema.FTest(
            statistic=test.statistic if test else None,
            df=[fit.rank - intercept, fit.df],
            p_value=test.p_value if test else None,
        )
    aic, bic = fit.information_criteria(fit.log_likelihood)
    low, q1, median, q3, high = sorted_quantiles(fit.ordered_residuals, FIVE_NUMBERS)
    mean = float(fit.reported_residuals.sum() / fit.n)
    return schema.FitSummary(
        formula=fit.formula.text,
        n=fit.n,
        rank=fit.rank,
        df_residual=fit.df,
        sigma=fit.reported_sigma,
        r_squared=r_squared,
        adj_r_squared=1 - (1 - r_squared) * (fit.n - intercept) / fit.df,
        f_test=overall,
        log_likelihood=fit.log_likelihood,
        aic=aic,
        bic=bic,
        residual_summary=schema.ResidualSummary(min=low, q1=q1, median=median, q3=q3, max=high, mean=mean),
        standard_errors=schema.StandardErrorChoice(method=assessment.method[0], reason=assessment.method[1]),
        coefficients=_coefficients(assessment),
        terms=[_term_test(assessment, space) for space in assessment.context.terms],
    )


def _term_test(assessment: Assessment, space: TermSpace) -> schema.TermTest:
    fit, recommended = assessment.fit, schema.RecommendedTest()
    if test := type_two_test(fit, space):
        by_cluster = fit.clusters.codes if fit.clusters is not None and assessment.method[0] == "cr2" else None
        if robust := wald_test(
            space.basis, space.basis @ fit.effects, assessment.covariance, fit.solution.q, by_cluster
        ):
            recommended = schema.RecommendedTest(
                statistic=robust.statistic, df=[*map(float, robust.df)], p_value=robust.p
            )
    return schema.TermTest(
        term=space.label,
        statistic=test.statistic if test else None,
        df=[len(space.coefficients), fit.df],
        p_value=test.p_value if test else None,
        recommended=recommended,
    )


def _coefficients(assessment: Assessment) -> list[schema.Coefficient]:
    fit, robust = assessment.fit, assessment.recommended
    estimates = fit.solution.coefficients
    plain = t_intervals(estimates, fit.standard_errors, np.array(fit.df), assessment.context.options.confidence)
    plain_rows = np.array([estimates, plain.standard_errors, plain.p_values, plain.low, plain.high]).T.tolist()
    robust_rows = np.array([robust.standard_errors, robust.df, robust.p_values, robust.low, robust.high]).T.tolist()
    found = [schema.Coefficient(term=term, aliased=True, recommended=schema.Recommended()) for term in fit.design.names]
    for j, (estimate, error, p, low, high), others in zip(
        fit.solution.kept.tolist(), plain_rows, robust_rows, strict=True
    ):
        robust_error, df, robust_p, robust_low, robust_high = others
        changes = None if math.isnan(robust_low) else (low <= 0 <= high) != (robust_low <= 0 <= robust_high)
        found[j] = schema.Coefficient(
            term=fit.design.names[j],
            estimate=estimate,
            std_error=error,
            statistic=estimate / error if error else None,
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
        )
    return found


def observations(context: Context, positions: Ints) -> schema.Observations:
    check_answer_size(len(positions) * BYTES_AN_OBSERVATION)
    fit = context.fit
    leverage, studentized = fit.leverage[positions], fit.studentized[positions]
    return schema.Observations(
        sampled=len(positions) < fit.n,
        row=fit.rows[positions],
        source_row=None if fit.table.source_rows is None else fit.table.source_rows[fit.rows[positions]],
        label=context.labels(fit.rows[positions]),
        observed=fit.observed[positions],
        fitted=fit.fitted[positions],
        residual=fit.residuals[positions],
        standardized=fit.standardized[positions],
        studentized=studentized,
        leverage=leverage,
        cooks_distance=fit.cooks_distance[positions],
        dffits=studentized * np.sqrt(leverage / np.maximum(1 - leverage, 1e-300)),
    )
