"""The effects of a model's predictors, with the verdict on the model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from linecheck.data.cells import cell_text, is_plain_number
from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.blocks import averages_of
from linecheck.inference.effects.comparisons import effects_of
from linecheck.inference.effects.variables import Variable
from linecheck.inference.errors import Inference
from linecheck.models.notes import reading_notes
from linecheck.progress import announce
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import Note
from linecheck.schemas.effects import AverageEffect, Effects
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Cell, EffectsRequest
from linecheck.services.effects import notes, pictures
from linecheck.services.effects.plan import Plan, plan_for
from linecheck.services.effects.records import Records
from linecheck.services.effects.sentences import Units
from linecheck.services.fit_summary import data_summary
from linecheck.services.focus import focus_on, stress_plots
from linecheck.verdicts.assessment import assess
from linecheck.verdicts.overall import verdict_on
from linecheck.verdicts.thresholds import threshold_notes


def effects(table: Table, request: EffectsRequest) -> Effects:
    announce("fitting the model")
    assessment, all_pairs = assess(table, request.model, request.options), request.pairs == "all"
    frame, inference = assessment.frame, assessment.inference
    plan = plan_for(frame, request)
    announce("averaging the effects")
    overall = averages_of(assessment.model, for_typical_group=request.groups == "typical")
    groups = {level: overall if rows is None else overall.within(rows) for level, rows in plan.groups.items()}
    found = [
        Records(effects_of(held, variable, all_pairs), inference, request.by, group, at)
        for variable in plan.variables
        for group, averages in groups.items()
        for at, held in _holding(averages, plan.held)
    ]
    slopes_and_contrasts = [effect for records in found for effect in records.effects(adjusted=all_pairs)]
    means = [mean for records in found for mean in records.means()]
    plots, plot_notes = _pictures(inference, plan, groups, means, request.by)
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
        plots=[*stress_plots(focus, request.options, frame.n), *with_specs(plots, request.options)],
        notes=[
            *reading_notes(frame),
            *notes.on_scale(overall.scale, Units.of(found[0].found)),
            *notes.on_random_effects(assessment.model, request.groups == "typical"),
            *notes.on_exposure(frame),
            *notes.on_population(overall),
            *notes.on_spread(frame, slopes_and_contrasts + means),
            *notes.on_unknown([records.found for records in found]),
            *notes.on_groups(overall, plan, request.by),
            *notes.on_conclusions(slopes_and_contrasts),
            *notes.on_chosen_values(plan.held),
            *notes.on_left_out(plan),
            *threshold_notes(request.options),
            *plot_notes,
        ],
    )


def _holding(averages: Averages, held: list[Variable]) -> Iterator[tuple[dict[str, Cell] | None, Averages]]:
    """Yields each combination of the chosen values, and the averages with it in every row."""
    if not held:
        yield None, averages
        return
    variable, *rest = held
    for place, level in enumerate(variable.levels):
        is_number = isinstance(variable.settings, Numeric) and is_plain_number(level)
        for at, further in _holding(averages.holding(variable, place), rest):
            yield {variable.name: float(level) if is_number else level, **(at or {})}, further


def _pictures(
    inference: Inference, plan: Plan, groups: dict[str | None, Averages], means: list[AverageEffect], by: str | None
) -> tuple[list[Plot], list[Note]]:
    """Each combination of chosen values is drawn as a group is."""
    variables = [variable for variable in plan.variables if isinstance(variable, Variable)]
    if not plan.held:
        return pictures.draw(inference, variables, groups, means, by)

    def label(group: str | None, at: dict[str, Cell] | None) -> str:
        return ", ".join([*([] if group is None else [group]), *map(cell_text, (at or {}).values())])

    every = ((label(group, at), held) for group, each in groups.items() for at, held in _holding(each, plan.held))
    names = [variable.name for variable in plan.held]
    variables = [variable for variable in variables if variable.name not in names]
    means = [replace(mean, group=label(mean.group, mean.at)) for mean in means]
    shown: dict[str | None, Averages] = dict(islice(every, pictures.MOST_GROUPS + 1))
    return pictures.draw(inference, variables, shown, means, ", ".join([*filter(None, [by]), *names]))
