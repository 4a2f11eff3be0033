"""The brief answer. It runs no textbook test, draws nothing, and words only the check that leads the verdict."""

from linecheck.data.table import Table
from linecheck.models.notes import reading_notes
from linecheck.models.structured.summary import with_variance_parameters
from linecheck.schemas.batch import Brief
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.fit_summary import coefficient_table, fit_notes, zero_part_table
from linecheck.services.focus import focus_on
from linecheck.verdicts.assessment import Assessment, assess
from linecheck.verdicts.overall import verdict_on


def verdict(table: Table, model: ModelSpec, options: Options) -> Brief:
    return brief_on(assess(table, model, options))


def brief_on(assessment: Assessment) -> Brief:
    statistics = with_variance_parameters(assessment.model, assessment.context.options.confidence)
    focus = focus_on(assessment)
    coefficients = coefficient_table(assessment, statistics)
    return Brief(
        verdict=verdict_on(assessment, focus),
        issues=assessment.problems,
        focus=focus,
        n=assessment.frame.n,
        coefficients=coefficients,
        zero_coefficients=zero_part_table(assessment, statistics),
        notes=[*reading_notes(assessment.frame), *fit_notes(assessment, statistics, coefficients)],
    )
