"""Chooses and draws the plots of effects."""

import numpy as np

from linecheck.data.column import Numeric
from linecheck.errors import InputError
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.curves import curve_along
from linecheck.inference.effects.variables import Variable
from linecheck.inference.errors import Inference
from linecheck.models.predictors import Predictor
from linecheck.plots import effects as plots
from linecheck.plots import registry
from linecheck.plots.canvas import MOST_BOXES, Drawing, left_out_note
from linecheck.prose import quote, suggestion
from linecheck.schemas.base import Note
from linecheck.schemas.effects import AverageEffect
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Options
from linecheck.services.effects.sentences import response_in_words

MOST_VARIABLES, MOST_GROUPS = 10, 8
# When variables and groups are both named, there could otherwise be thousands.
MOST_PLOTS = 100


def wanted_kinds(options: Options) -> list[str]:
    """A diagnosis's kinds are passed over, so that one set of options serves both."""
    if isinstance(options.plots, str):
        return list(plots.HOW_TO_READ)
    for kind in options.plots:
        if kind not in plots.HOW_TO_READ and kind not in registry.KINDS:
            hint = suggestion(kind, plots.HOW_TO_READ, "kinds")
            raise InputError(f"There is no plot kind {quote(kind)}. {hint}", "/options/plots")
    return options.plots


def draw(
    inference: Inference,
    variables: list[Variable],
    groups: dict[str | None, Averages],
    means: list[AverageEffect],
    by: str | None,
) -> tuple[list[Plot], list[Note]]:
    options = inference.context.options
    variables = [variable for variable in variables if _kind(variable) in wanted_kinds(options)]
    shown = [variable for variable in variables if len(variable.levels) <= MOST_BOXES][:MOST_VARIABLES]
    if options.plot_variables is not None:
        named = options.plot_variables
        shown = variables = [v for v in variables if v.name in named or any(n.title in named for n in v.nodes)]
    levels = list(groups)[:MOST_GROUPS]
    if options.plot_levels is not None and by is not None:
        groups = {level: averages for level, averages in groups.items() if level in options.plot_levels}
        levels = list(groups)
    shown = shown[: MOST_PLOTS // len(levels)] if levels else []
    drawn = []
    for variable in shown:
        scale = groups[levels[0]].scale
        response = response_in_words(scale)
        if variable.levels:
            own = [m for m in means if m.variable == variable.name and m.group in levels and m.estimate is not None]
            drawings = plots.means(own, variable.title, response, by or "") if own else []
        else:
            drawings = _curves(inference, variable, {level: groups[level] for level in levels}, response, by or "")
        kind = _kind(variable)
        drawn += [each.as_plot(kind, plots.HOW_TO_READ[kind], len(groups[each.level].positions)) for each in drawings]
    left_out = {
        "plot_variables": [variable.name for variable in variables if variable not in shown],
        "plot_levels": [str(level) for level in groups if level not in levels and shown],
    }
    return drawn, [left_out_note(option, names) for option, names in left_out.items() if names]


def _kind(variable: Variable) -> str:
    return "effect_means" if variable.levels else "effect_curve"


def _curves(
    inference: Inference, variable: Variable, groups: dict[str | None, Averages], response: str, by: str
) -> list[Drawing]:
    column, confidence = variable.fitted, inference.context.options.confidence
    assert isinstance(column, Numeric)
    known = (predictor for predictor in inference.context.predictors if predictor.column is column)
    axis = next(known, None) or Predictor(variable.title, None, column.take(np.flatnonzero(~column.missing())))
    found = {}
    for group, averages in groups.items():
        # Each group's curve stays within the values that the group has.
        values = column.values[averages.positions]
        if np.fmin.reduce(values) < np.fmax.reduce(values) and (
            curve := curve_along(averages, variable, plots.grid_along(axis, values), inference.covariance, confidence)
        ):
            found[group] = curve
    return plots.curves(variable.name, axis, found, response, by) if found else []
