"""The effects of a model's predictors, with the verdict on the model."""

from linecheck.data.table import Table
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.comparisons import effects_of
from linecheck.models.notes import reading_notes
from linecheck.progress import announce
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.effects import Effects
from linecheck.schemas.requests import EffectsRequest
from linecheck.services.effects import notes, pictures
from linecheck.services.effects.plan import plan_for
from linecheck.services.effects.records import Records
from linecheck.services.effects.sentences import Units
from linecheck.services.fit_summary import data_summary
from linecheck.services.focus.answer import focus_on
from linecheck.verdict.assessment import assess
from linecheck.verdict.overall import verdict_on
from linecheck.verdict.thresholds import threshold_notes


def effects(table: Table, request: EffectsRequest) -> Effects:
    announce("fitting the model")
    assessment, all_pairs = assess(table, request.model, request.options), request.pairs == "all"
    frame, inference = assessment.frame, assessment.inference
    plan = plan_for(frame, request)
    announce("averaging the effects")
    overall = Averages.of(assessment.model)
    groups = {level: overall if rows is None else overall.within(rows) for level, rows in plan.groups.items()}
    found = [
        Records(effects_of(averages, variable, all_pairs), inference, request.by, group)
        for variable in plan.variables
        for group, averages in groups.items()
    ]
    slopes_and_contrasts = [effect for records in found for effect in records.effects(adjusted=all_pairs)]
    means = [mean for records in found for mean in records.means()]
    plots, plot_notes = pictures.draw(inference, plan.variables, groups, means, request.by)
    announce("checking the assumptions")
    focus = focus_on(assessment)
    return Effects(
        verdict=verdict_on(assessment, focus=focus),
        focus=focus,
        model=frame.spec,
        options=request.options,
        data=data_summary(assessment.context),
        formula=frame.formula.text,
        standard_errors=inference.choice,
        effects=slopes_and_contrasts,
        means=means,
        plots=with_specs(plots, request.options),
        notes=[
            *reading_notes(frame),
            *notes.on_scale(overall.scale, Units.of(overall.scale, plan.variables[0])),
            *notes.on_exposure(frame),
            *notes.on_population(overall),
            *notes.on_spread(frame, slopes_and_contrasts + means),
            *notes.on_unknown([records.found for records in found]),
            *notes.on_groups(overall, plan, request.by),
            *notes.on_conclusions(slopes_and_contrasts),
            *notes.on_left_out(plan),
            *threshold_notes(request.options),
            *plot_notes,
        ],
    )
