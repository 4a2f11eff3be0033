"""Plots of what a variable does to the response."""

from collections.abc import Sequence

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.inference.effects.curves import Curve
from linecheck.models.predictors import Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import Drawing
from linecheck.plots.estimates import intervals, upright_line
from linecheck.prose import sentence
from linecheck.schemas.effects import AverageEffect
from linecheck.schemas.plots import Band, Layer, Line, Points

GRID = np.linspace(0, 1, 31)
HOW_TO_READ = {
    "effect_curve": "The mean prediction if every row had this value and kept its other columns, with the recommended "
    "interval as a band. Its steepness is the effect.",
    "effect_means": "The mean prediction if every row had this level and kept its other columns, with the recommended "
    "interval. Intervals can overlap although the levels differ, so judge a difference by its contrast.",
    "effect_by_stress": "The effect and its recommended interval in the model as given, and under each stress. If the "
    "lines tell one story, the conclusion does not hang on these choices.",
    "effect_by_remedy": "The effect and its recommended interval in the model as given, and under each remedy. If the "
    "lines tell one story, the choice of remedy does not matter to your question.",
}


def grid_along(axis: Predictor, values: Floats) -> Numeric:
    """Returns places that are evenly spaced on the axis, within the range of these values."""
    low, high = np.nanmin(values), np.nanmax(values)
    is_log = layers.axis_along(axis).scale == "log"
    return Numeric(low * (high / low) ** GRID if is_log else low + (high - low) * GRID, axis.column.is_date)


def curves(
    variable: str, axis: Predictor, by_group: dict[str | None, Curve], response: str, within: str
) -> list[Drawing]:
    """Gives each group a plot of its own, on axes that they share."""
    y = layers.axis_for(response, np.concatenate([edge for c in by_group.values() for edge in (c.low, c.high)]))
    drawings = []
    for group, curve in by_group.items():
        x = layers.coordinates(axis, curve.x)
        drawn: list[Layer] = [
            Band(role="fit", name="recommended interval", x=x, y_low=curve.low, y_high=curve.high),
            Line(role="fit", name="mean prediction", x=x, y=curve.y),
        ]
        title = f"The effect of {axis.name}{_where(within, group)}"
        drawings.append(Drawing(title, layers.axis_along(axis), y, drawn, variable, group))
    return drawings


def means(found: Sequence[AverageEffect], title: str, response: str, within: str) -> list[Drawing]:
    """`found` are one variable's means, all of which have an estimate."""
    x, drawings = layers.axis_for(response, _bounds(found).ravel()), []
    for group in dict.fromkeys(mean.group for mean in found):
        own = [mean for mean in found if mean.group == group][::-1]
        y = layers.category_axis(title, [str(mean.level) for mean in own])
        heading = f"The effect of {title}{_where(within, group)}"
        drawings.append(Drawing(heading, x, y, _dots_and_lines(own, y.categories), own[0].variable, group))
    return drawings


def by_model(found: dict[str, AverageEffect], title: str, level: str | None) -> Drawing:
    """`found` has one effect under each model, by the model's name and with the model as given first."""
    effects, y = list(found.values())[::-1], layers.category_axis("model", list(found)[::-1])
    x = layers.axis_for("effect", np.append(_bounds(effects), 0))
    drawn = [upright_line(y, 0, "no effect"), *_dots_and_lines(effects, y.categories)]
    return Drawing(sentence(title), x, y, drawn, effects[0].variable, level)


def _where(within: str, group: str | None) -> str:
    return "" if group is None else f" where {within} is {group}"


def _bounds(found: Sequence[AverageEffect]) -> Floats:
    """Returns the estimates, their lower bounds and their upper bounds."""
    return np.array([(each.estimate, each.recommended.ci_low, each.recommended.ci_high) for each in found], float).T


def _dots_and_lines(found: Sequence[AverageEffect], names: list[str] | None) -> list[Layer]:
    (estimates, low, high), places = _bounds(found), np.arange(len(found), dtype=float)
    return [
        intervals(low, high, places, "recommended interval", "fit"),
        Points(role="data", name="estimates", x=estimates, y=places, label=names),
    ]
