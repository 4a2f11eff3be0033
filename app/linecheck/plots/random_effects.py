"""Plots of a mixed model's groups."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.formula.design import INTERCEPT
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.plots import layers
from linecheck.plots.canvas import MOST_BOXES, MOST_VARIABLES, Canvas, Drawing
from linecheck.plots.estimates import intervals, upright_line
from linecheck.schemas.plots import Axis, Band, Layer, Points
from linecheck.stats import qq

# More intervals than this merge into a block of ink.
MOST_INTERVALS = 300


def caterpillar(canvas: Canvas) -> Iterator[Drawing]:
    part = canvas.model.working.random_part
    every = [(effects, j) for effects in part.effects for j in range(len(effects.sds))] if part else []
    for effects, j in [item for item in every if item[0].sds[item[1]] > 0][:MOST_VARIABLES]:
        grouping, modes = effects.grouping, effects.modes[:, j]
        ranks, shown = _ranked(canvas, grouping, modes, MOST_INTERVALS)
        margins = special.ndtri((1 + canvas.context.options.confidence) / 2) * effects.conditional_sds[shown, j]
        low, high, points = (
            modes[shown] - margins,
            modes[shown] + margins,
            _points(canvas, grouping, shown, modes[shown], ranks),
        )
        x = layers.framing(f"{_named(grouping, j)}, from the average", min(low.min(), 0), max(high.max(), 0))
        y = layers.axis_for(f"rank of {grouping.groups.name}", np.array([0, len(modes) - 1]))
        if len(modes) <= MOST_BOXES and len(shown) == len(modes):
            y = layers.category_axis(grouping.groups.name, points.label or [])
        drawn: list[Layer] = [upright_line(y, 0, "average"), intervals(low, high, ranks, "intervals", "data"), points]
        yield _drawing(f"The {_named(grouping, j)} in each {grouping.groups.name}", x, y, drawn, grouping, j)


def qq_of_effects(canvas: Canvas) -> Iterator[Drawing]:
    part = canvas.model.working.random_part
    for regression in [r for r in part.regressions if r.df > 2][:MOST_VARIABLES] if part else []:
        grouping, j, values = regression.grouping, regression.effect, regression.standardized
        # Where the variance is estimated as zero, the groups differ less than chance alone would make them.
        values = values / (values.std() or 1)
        ranks, shown = _ranked(canvas, grouping, values, canvas.context.options.max_points)
        places = qq.theoretical_quantiles(ranks, len(values))
        band_x, low, high = qq.simultaneous_band(len(values), canvas.context.options.confidence)
        x = layers.axis_for("normal quantile", band_x)
        y = layers.axis_for(f"standardized {_named(grouping, j)}", np.concatenate([values, low, high]))
        drawn: list[Layer] = [
            Band(role="reference", name="range of chance", x=band_x, y_low=low, y_high=high),
            layers.sloped_line(x, 0, 1, "normal"),
            _points(canvas, grouping, shown, places, values[shown]),
        ]
        yield _drawing(
            f"Q-Q plot of the {_named(grouping, j)} in each {grouping.groups.name}", x, y, drawn, grouping, j
        )


def _named(grouping: RandomGrouping, effect: int) -> str:
    return "level" if grouping.effects[effect] == INTERCEPT else f"effect of {grouping.effects[effect]}"


def _ranked(canvas: Canvas, grouping: RandomGrouping, values: Floats, most: int) -> tuple[Floats, Ints]:
    """Return the ranks and the groups to show: evenly spaced ones from lowest to highest, and any that are flagged."""
    order = np.argsort(values, kind="stable")
    is_shown = np.isin(order, canvas.emphasis.groups.get(grouping.groups.name, []))
    most = min(most, canvas.context.options.max_points, len(values))
    is_shown[np.linspace(0, len(values) - 1, most).round().astype(np.intp)] = True
    return np.flatnonzero(is_shown).astype(float), order[is_shown]


def _points(canvas: Canvas, grouping: RandomGrouping, shown: Ints, x: Floats, y: Floats) -> Points:
    flagged = np.isin(shown, canvas.emphasis.groups.get(grouping.groups.name, []))
    labels = [grouping.groups.levels[code] for code in shown.tolist()]
    return Points(role="data", name="groups", x=x, y=y, flagged=flagged, label=labels)


def _drawing(title: str, x: Axis, y: Axis, drawn: list[Layer], grouping: RandomGrouping, effect: int) -> Drawing:
    groups = grouping.groups
    return Drawing(title, x, y, drawn, groups.name, grouping.effects[effect], n_total=len(groups.levels))
