"""The residuals in which an alarm was found: along its own variable, and with the other problems repaired."""

from collections.abc import Iterator

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category
from linecheck.models.predictors import Grouping, Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing, Judged
from linecheck.schemas.base import CheckName
from linecheck.schemas.plots import Axis, Layer, Segments
from linecheck.stats.groups import Partition

MOST_LINES = 30


def curves(canvas: Canvas) -> Iterator[Drawing]:
    # Without a repair, this is the plain plot of the residuals.
    for judged in (found for found in _alarms(canvas, CheckName.LINEARITY) if found.allowed_for):
        yield _drawing(canvas, judged, _residuals(judged), "Residuals", "standardized residual")


def spreads(canvas: Canvas) -> Iterator[Drawing]:
    for judged in _alarms(canvas, CheckName.EQUAL_VARIANCE):
        # `scale_location` is this plot for the fitted values of the model as given.
        if judged.allowed_for or judged.variable is not (canvas.context.own_fitted or canvas.context.fitted):
            sizes = np.sqrt(np.abs(_residuals(judged)))
            yield _drawing(canvas, judged, sizes, "Size of the residuals", "√|standardized residual|")


def slopes(canvas: Canvas) -> Iterator[Drawing]:
    residuals = canvas.model.residuals.plotted
    for judged in _alarms(canvas, CheckName.INDEPENDENCE):
        if judged.within is None or not isinstance(variable := judged.variable, Predictor):
            continue
        name, codes = judged.within
        x, places = _straight_axis(variable)
        drawn: list[Layer] = [
            layers.level_line(x, [0], "zero"),
            canvas.points("residuals", places[canvas.shown], residuals[canvas.shown]),
            _line_in_each(codes, places, residuals),
        ]
        title = f"Residuals against {variable.name}, with a line for each {name}"
        yield Drawing(title, x, canvas.residual_axis, drawn, variable.name)


def interactions(canvas: Canvas) -> Iterator[Drawing]:
    for judged in _alarms(canvas, CheckName.LINEARITY, variables=2):
        if not isinstance(variable := judged.variable, Predictor):
            continue
        other = next(other for other in judged.variables if other is not variable)
        groups = other.category if isinstance(other, Grouping) else _halves(other)
        residuals, shown = _residuals(judged), canvas.shown
        (x, places), is_in = _straight_axis(variable), ~np.isnan(residuals)
        drawn: list[Layer] = [
            layers.level_line(x, [0], "zero"),
            canvas.points("residuals", places[shown], residuals[shown], is_in[shown], groups, other.name),
            _line_in_each(groups.codes[is_in], places[is_in], residuals[is_in]),
        ]
        title = f"Residuals against {variable.name}, by {other.name}{_after(judged)}"
        y = layers.axis_for("standardized residual", residuals)
        yield Drawing(title, x, y, drawn, variable.name, n_total=int(is_in.sum()))


def _halves(predictor: Predictor) -> Category:
    values, median = predictor.column.values, predictor.quartiles[1]
    is_high = values > median if median < predictor.high else values >= median
    return Category(is_high.astype(np.intp), ("lower half", "upper half"))


def _straight_axis(variable: Predictor) -> tuple[Axis, Floats]:
    """An axis on which lines are straight, however skewed the variable, and each row's place along it."""
    places = layers.coordinates(variable, variable.column.values)
    axis = layers.axis_for(variable.name, places)
    axis.type = "date" if variable.column.is_date else "number"
    return axis, places


def _after(judged: Judged) -> str:
    return f", after allowing for {judged.allowed_for}" if judged.allowed_for else ""


def _line_in_each(codes: Ints, x: Floats, y: Floats) -> Segments:
    """Least squares within each group. Of many groups, it keeps some that span the range of their slopes."""
    by = Partition.of(codes)
    codes, grouped = by.groups.searchsorted(codes), x.take(by.rows)
    x_mean, y_mean = (np.bincount(codes, values) / by.sizes for values in (x, y))
    ends, centred = np.array([end.reduceat(grouped, by.starts) for end in (np.minimum, np.maximum)]), x - x_mean[codes]
    varying = np.flatnonzero(ends[1] > ends[0])
    slope = np.bincount(codes, centred * y)[varying] / np.bincount(codes, centred**2)[varying]
    chosen = np.argsort(slope)[np.linspace(0, len(slope) - 1, min(len(slope), MOST_LINES)).round().astype(np.intp)]
    shown = varying[chosen]
    heights = y_mean[shown] + slope[chosen] * (ends[:, shown] - x_mean[shown])
    left, right = ends[:, shown]
    return Segments(role="smooth", name="a group's line", x=left, y=heights[0], x_end=right, y_end=heights[1])


def _alarms(canvas: Canvas, check: CheckName, variables: int = 1) -> list[Judged]:
    asked = canvas.context.options.plot_variables
    first: dict[str, Judged] = {}
    for judged in canvas.emphasis.judged:
        if (judged.check, len(judged.variables)) == (check, variables) and (
            asked is None or judged.variable.name in asked
        ):
            first.setdefault(judged.variable.name, judged)
    return list(first.values())


def _residuals(judged: Judged) -> Floats:
    """For every row of the fit, with NaN for those that a repair set aside."""
    working = judged.working().on_normal_scale
    residuals = np.full(working.frame.n, np.nan)
    residuals[working.solver.positions(np.arange(working.n))] = working.solver.standardized
    return residuals


def _drawing(canvas: Canvas, judged: Judged, values: Floats, subject: str, label: str) -> Drawing:
    variable, is_aside, average = judged.variable, np.isnan(values), float(np.nanmean(values))
    filled = np.where(is_aside, average, values)
    x, drawn = canvas.against(variable, filled, "residuals", smooth=False, only=~is_aside if is_aside.any() else None)
    smooth = layers.smoother(variable, np.flatnonzero(is_aside))(filled) if isinstance(variable, Predictor) else []
    every: list[Layer] = [layers.level_line(x, [average], "average"), *drawn, *smooth]
    title = f"{subject} against {variable.name}{_after(judged)}"
    return Drawing(title, x, layers.axis_for(label, values), every, variable.name, n_total=int((~is_aside).sum()))
