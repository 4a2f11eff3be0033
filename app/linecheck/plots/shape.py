"""The residuals' distribution, pooled and by subgroup."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.arrays import Bools, Floats
from linecheck.plots import layers
from linecheck.plots.canvas import MOST_VARIABLES, Canvas, Drawing
from linecheck.schemas.plots import Axis, Band, Bars, Layer, Line
from linecheck.stats import qq
from linecheck.stats.groups import sorted_quantiles
from linecheck.stats.smooth import density

QUARTILES = (0.25, 0.75)
NORMAL_QUARTILE = 0.6744897501960817
SMALLEST_GROUP = 5
CURVE_STEPS = np.linspace(0, 1, 81)


def pooled_qq(canvas: Canvas) -> Iterator[Drawing]:
    if canvas.model.row_measures.has_residual.sum() > 2:
        yield _qq(canvas, canvas.model.row_measures.has_residual, "Normal Q-Q plot", is_pooled=True)


def pooled_histogram(canvas: Canvas) -> Iterator[Drawing]:
    yield _histogram(canvas, canvas.model.residuals.ordered, "Histogram of the residuals")


def qq_by_group(canvas: Canvas) -> Iterator[Drawing]:
    for variable, level, members in _subgroups(canvas):
        yield replace(_qq(canvas, members, f"Q-Q plot where {variable} is {level}"), variable=variable, level=level)


def histogram_by_group(canvas: Canvas) -> Iterator[Drawing]:
    for variable, level, members in _subgroups(canvas):
        drawing = _histogram(
            canvas, np.sort(canvas.model.residuals.plotted.compress(members)), f"Residuals where {variable} is {level}"
        )
        yield replace(drawing, variable=variable, level=level)


def _subgroups(canvas: Canvas) -> Iterator[tuple[str, str, Bools]]:
    options = canvas.context.options
    found = [
        (grouping, code, level)
        for grouping in canvas.context.groupings
        if options.plot_variables is None or grouping.name in options.plot_variables
        for code, (level, size) in enumerate(zip(grouping.category.levels, grouping.category.sizes, strict=True))
        if size >= SMALLEST_GROUP and (options.plot_levels is None or level in options.plot_levels)
    ]
    ranked = sorted(range(len(found)), key=lambda i: canvas.emphasis.level_p.get((found[i][0].name, found[i][2]), 1.0))
    most = MOST_VARIABLES if options.plot_levels is None else len(options.plot_levels) * MOST_VARIABLES
    canvas.note_left_out("plot_levels", [f"{found[i][0].name} = {found[i][2]}" for i in ranked[most:]])
    for grouping, code, level in (found[i] for i in sorted(ranked[:most])):
        if (members := (grouping.category.codes == code) & canvas.model.row_measures.has_residual).sum() > 2:
            yield grouping.name, level, members


def _qq(canvas: Canvas, members: Bools, title: str, is_pooled: bool = False) -> Drawing:
    residuals = canvas.model.residuals.normal
    ordered, shown = np.sort(residuals.compress(members)), residuals[canvas.shown]
    n, only = len(ordered), members[canvas.shown]
    order = np.flatnonzero(only)
    order = order[np.argsort(shown[order])]
    # Equal residuals take successive ranks.
    firsts, steps = np.searchsorted(ordered, shown[order]), np.arange(len(order))
    quantiles = np.empty(len(shown))
    quantiles[order] = qq.theoretical_quantiles(np.minimum(np.maximum.accumulate(firsts - steps) + steps, n - 1), n)
    # Quantile residuals are not scaled to an SD of 1, so their band follows their own, as a subgroup's does.
    are_quantile = "quantile_residual" in canvas.model.residuals.by_family
    x, y, drawn = _qq_frame(ordered, canvas.context.options.confidence, is_pooled and not are_quantile)
    y.label = canvas.model.residuals.label if are_quantile else y.label
    drawn.append(canvas.points("residuals", quantiles, shown, only))
    return Drawing(title, x, y, drawn, n_total=n)


def _qq_frame(ordered: Floats, confidence: float, is_pooled: bool) -> tuple[Axis, Axis, list[Layer]]:
    places, low, high = qq.simultaneous_band(len(ordered), confidence)
    if not is_pooled:
        # A subgroup's own level and spread are other checks' business.
        mean, sd = ordered.mean(), ordered.std()
        low, high = mean + sd * low, mean + sd * high
    x = layers.framing("normal quantile", places[0], places[-1])
    y = layers.framing(
        "standardized residual", min(ordered[0], places[0] * is_pooled), max(ordered[-1], places[-1] * is_pooled)
    )
    first, third = sorted_quantiles(ordered, QUARTILES)
    return (
        x,
        y,
        [
            Band(role="reference", name="range of chance", x=places, y_low=low, y_high=high),
            layers.sloped_line(
                x, (first + third) / 2, (third - first) / 2 / NORMAL_QUARTILE, "line through the quartiles"
            ),
        ],
    )


def _histogram(canvas: Canvas, ordered: Floats, title: str) -> Drawing:
    n = len(ordered)
    mean = float(ordered.sum()) / n
    sd = math.sqrt(max(float(ordered @ ordered) / n - mean**2, 0)) or canvas.model.working.unit
    first, third = sorted_quantiles(ordered, QUARTILES)
    spread = min(sd, (third - first) / 1.349) if third - first > 0.05 * sd else sd
    low, high = (ordered[0], ordered[-1]) if ordered[-1] - ordered[0] > 1e-9 * sd else (mean - sd, mean + sd)
    # Freedman and Diaconis's width.
    bins = canvas.context.options.bins or min(max(math.ceil((high - low) / (2.7 * spread * n ** (-1 / 3))), 5), 60)
    edges = low + (high - low) / bins * np.arange(bins + 1)
    below = ordered.searchsorted(edges)
    below[0], below[-1] = 0, n
    counts = below[1:] - below[:-1]
    heights = counts * (bins / (n * (high - low)))
    x = layers.framing(canvas.model.residuals.label, min(low, mean - 2.5 * sd), max(high, mean + 2.5 * sd))
    grid = x.domain[0] + (x.domain[1] - x.domain[0]) * CURVE_STEPS
    normal, smoothed = (
        np.exp(-0.5 * ((grid - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi)),
        density(ordered, spread, grid),
    )
    y = Axis(
        label="density", domain=(0.0, float(max(heights.max(), normal.max(), smoothed.max())) * (1 + layers.MARGIN))
    )
    drawn: list[Layer] = [
        Bars(role="data", name="residuals", x_low=edges[:-1], x_high=edges[1:], y=heights, count=counts),
        Line(role="reference", name="normal curve", x=grid, y=normal),
        Line(role="smooth", name="density", x=grid, y=smoothed),
    ]
    return Drawing(title, x, y, drawn, n_total=n)
