"""The effect in focus under each stress, and under each remedy."""

from collections.abc import Mapping

from linecheck.plots import effects as plots
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.effects import AverageEffect, Focus
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Options
from linecheck.services.effects.pictures import wanted_kinds
from linecheck.services.effects.sentences import subject

MOST_CONTRASTS = 8
AS_GIVEN = "as given"


def under_each_stress(focus: Focus, options: Options, n: int) -> list[Plot]:
    models = {AS_GIVEN: focus.effects} | {stress.change: stress.effects for stress in focus.stresses}
    if focus.repaired and focus.repaired not in models.values():
        models["to report"] = focus.repaired
    return side_by_side("stress", models, options, n)


def side_by_side(noun: str, models: Mapping[str, list[AverageEffect]], options: Options, n: int) -> list[Plot]:
    """Returns one plot for a slope, or one for each of the first few contrasts."""
    kind, drawn = f"effect_by_{noun}", []
    for given in models[AS_GIVEN][:MOST_CONTRASTS] if kind in wanted_kinds(options) else ():
        alike = {
            model: effect
            for model, effects in models.items()
            for effect in effects
            if (effect.level, effect.against) == (given.level, given.against) and effect.estimate is not None
        }
        if len(alike) > 1:
            drawing = plots.by_model(alike, f"{subject(given, given.variable)} under each {noun}", given.level)
            drawn.append(drawing.as_plot(kind, plots.HOW_TO_READ[kind], n))
    return with_specs(drawn, options)
