"""The report on a model, whole or cut to one check."""

import numpy as np

from linecheck.checks.textbook import ModelAsGiven
from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.models.notes import reading_notes
from linecheck.plots import registry
from linecheck.progress import announce
from linecheck.prose import listing
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import CheckName, Note, check_title
from linecheck.schemas.fit import FitSummary, Observations
from linecheck.schemas.report import CheckReport, Report
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.check_plots import attach_plots, canvas_for
from linecheck.services.fit_summary import data_summary, fit_notes, fit_summary, observations
from linecheck.services.focus import focus_on, stress_plots
from linecheck.verdicts.assessment import Assessment, assess
from linecheck.verdicts.overall import verdict_on
from linecheck.verdicts.reporting import reported
from linecheck.verdicts.thresholds import threshold_notes


def diagnose(table: Table, model: ModelSpec, options: Options) -> Report:
    announce("fitting the model")
    return report_on(assess(table, model, options))


def report_on(assessment: Assessment) -> Report:
    context, options = assessment.context, assessment.context.options
    kinds, given = registry.wanted_kinds(context), ModelAsGiven(context)
    announce("checking the assumptions")
    focus = focus_on(assessment)
    checks = {str(name): reported(assessment, name, given) for name in assessment.reported}
    canvas = canvas_for(assessment)
    plots = with_specs(registry.draw(canvas, kinds), options)
    for name in assessment.reported:
        attach_plots(assessment, name, checks[name], plots)
    rows = observations(context, canvas.shown) if options.observations == "sample" else None
    if options.observations == "all":
        rows = all_observations(assessment)
    summary = fit_summary(assessment)
    return Report(
        verdict=verdict_on(assessment, focus),
        focus=focus,
        model=context.frame.spec,
        options=options,
        data=data_summary(context),
        fit=summary,
        checks=checks,
        observations=rows,
        plots=[*stress_plots(focus, options, context.frame.n), *plots],
        notes=[*reading_notes(context.frame), *_notes(assessment, summary), *canvas.notes_on(plots)],
    )


def all_observations(assessment: Assessment) -> Observations:
    frame = assessment.frame
    return observations(assessment.context, frame.selection.without_repeats(np.argsort(frame.rows)))


def one_check(table: Table, model: ModelSpec, options: Options, name: CheckName) -> CheckReport:
    assessment = assess(table, model, options)
    context = assessment.context
    if name not in assessment.checks:
        raise InputError(f"This model has no check of {check_title(name)}. It has {listing(assessment.reported, 10)}.")
    kinds = [kind for kind in registry.wanted_kinds(context) if name in registry.KINDS[kind].checks]
    check, canvas = reported(assessment, name, ModelAsGiven(context)), canvas_for(assessment)
    plots = with_specs(registry.draw(canvas, kinds), options)
    attach_plots(assessment, name, check, plots)
    return CheckReport(
        data=data_summary(context),
        check=check,
        plots=sorted(plots, key=lambda plot: check.plots.index(plot.id)),
        notes=[*reading_notes(context.frame), *threshold_notes(options), *canvas.notes_on(plots)],
    )


def _notes(assessment: Assessment, summary: FitSummary) -> list[Note]:
    notes = fit_notes(assessment, summary, summary.coefficients)
    if not assessment.frame.formula.intercept and summary.r_squared is not None:
        message = "Without an intercept R² is measured about zero, as in R, so it looks better than it is."
        notes.append(Note(code="no_intercept", message=message))
    return notes
