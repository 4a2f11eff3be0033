"""Data and a model → the report, whole or cut to one check."""

import numpy as np

from linecheck.checks.reference import Given
from linecheck.checks.serial import Autocorrelation
from linecheck.data.table import Table
from linecheck.models.build import fit_model
from linecheck.models.context import Context
from linecheck.models.notes import reading_notes
from linecheck.plots import registry
from linecheck.plots.canvas import Canvas, Emphasis
from linecheck.prose import listing, shorten
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import CheckName, Note
from linecheck.schemas.checks import Check, Checks
from linecheck.schemas.fit import FitSummary
from linecheck.schemas.plots import Plot
from linecheck.schemas.report import CheckReport, Report
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.fit_summary import data_summary, fit_summary, observations
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.checks import reported
from linecheck.verdict.grading import is_alarm
from linecheck.verdict.overall import verdict_on
from linecheck.verdict.wording.common import TITLES


def assess(table: Table, model: ModelSpec, options: Options) -> Assessment:
    return Assessment(Context(fit_model(table, model), options))


def diagnose(table: Table, model: ModelSpec, options: Options) -> Report:
    return report_on(assess(table, model, options))


def report_on(assessment: Assessment) -> Report:
    context, options = assessment.context, assessment.context.options
    kinds, given = registry.wanted_kinds(context), Given(context)
    checks = {name: reported(assessment, name, given) for name in TITLES}
    canvas = Canvas(context, _emphasis(assessment))
    plots = with_specs(registry.draw(canvas, kinds), options)
    for name, check in checks.items():
        _link(check, name, plots)
    rows = None
    if options.observations != "none":
        rows = observations(context, canvas.shown if options.observations == "sample" else np.argsort(context.fit.rows))
    summary = fit_summary(assessment)
    return Report(
        verdict=verdict_on(assessment, checks),
        data=data_summary(context),
        fit=summary,
        checks=Checks(**checks),  # type: ignore[arg-type]
        observations=rows,
        plots=plots,
        notes=[*reading_notes(context.fit), *_notes(assessment, summary), *_plot_notes(canvas, plots)],
    )


def one_check(table: Table, model: ModelSpec, options: Options, name: CheckName) -> CheckReport:
    assessment = assess(table, model, options)
    context = assessment.context
    kinds = [kind for kind in registry.wanted_kinds(context) if name in registry.KINDS[kind].checks]
    check, canvas = reported(assessment, name, Given(context)), Canvas(context, _emphasis(assessment))
    plots = with_specs(registry.draw(canvas, kinds), options)
    _link(check, name, plots)
    return CheckReport(
        data=data_summary(context),
        check=check,
        plots=plots,
        notes=[*reading_notes(context.fit), *_plot_notes(canvas, plots)],
    )


def _link(check: Check, name: CheckName, plots: list[Plot]) -> None:
    check.plots = [plot.id for plot in plots if name in registry.KINDS[plot.kind].checks]


def _emphasis(assessment: Assessment) -> Emphasis:
    variables: dict[str, float] = {}
    levels: dict[tuple[str, str], float] = {}
    for judgement in assessment.judgements.values():
        for probe in judgement.evidence.probes:
            if probe.variable is not None and probe.level is not None:
                levels[probe.variable, probe.level] = probe.outcome.p
            elif probe.variable is not None:
                for name in probe.variable.split(":") if probe.name == "interaction" else [probe.variable]:
                    variables[name] = min(variables.get(name, 1.0), probe.outcome.p)
    doubts_row_order = any(isinstance(f, Autocorrelation) for f in assessment.judgements["independence"].findings)
    doubts_row_order &= is_alarm(assessment.judgements["independence"].status)
    outlying = assessment.flagged if assessment.causes("influence") else assessment.flagged[:0]
    return Emphasis(assessment.flagged, outlying, lambda: assessment.recommended, variables, levels, doubts_row_order)


def _notes(assessment: Assessment, summary: FitSummary) -> list[Note]:
    notes = []
    if changed := [shorten(c.term) for c in summary.coefficients if c.recommended.conclusion_changes]:
        message = f"The classical and recommended intervals disagree on whether {listing(changed)} could be zero."
        notes.append(Note(code="conclusion_changes", message=message))
    if not assessment.fit.formula.intercept:
        message = "Without an intercept R² is measured about zero, as in R, so it looks better than it is."
        notes.append(Note(code="no_intercept", message=message))
    return notes


def _plot_notes(canvas: Canvas, plots: list[Plot]) -> list[Note]:
    notes, most = list(canvas.notes.values()), canvas.context.options.max_points
    if plots and canvas.fit.n > most:
        message = (
            f"Plots show {most:,} of {canvas.fit.n:,} rows: the flagged, the extreme and a random sample. "
            "Statistics, smooths and boxes come from all the rows."
        )
        notes.append(Note(code="thinned", message=message))
    return notes
