"""Residuals against the fit, the predictors and groups."""

from collections.abc import Iterator

import numpy as np

from linecheck.data.column import Category
from linecheck.formula.syntax import Name
from linecheck.models.predictors import Grouping, Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.schemas.plots import Layer


def _against(canvas: Canvas, variable: Predictor | Grouping, title: str, name: str | None) -> Drawing:
    x, drawn = canvas.against(variable, canvas.model.residuals.plotted, "residuals")
    return Drawing(title, x, canvas.residual_axis, [layers.level_line(x, [0], "zero"), *drawn], name)


def against_fitted(canvas: Canvas) -> Iterator[Drawing]:
    drawing = _against(canvas, canvas.context.fitted, "Residuals against fitted values", None)
    drawing.x.label = canvas.context.fitted_label
    yield drawing


def against_predictors(canvas: Canvas) -> Iterator[Drawing]:
    # residuals_by_group draws the categories, unless the request picked its own kinds or groups.
    options = canvas.context.options
    by_group_too = options.group_by is None and isinstance(options.plots, str)
    for variable in (v for v in canvas.variables if isinstance(v, Predictor) or not by_group_too):
        yield _against(canvas, variable, f"Residuals against {variable.name}", variable.name)


def by_group(canvas: Canvas) -> Iterator[Drawing]:
    context, frame = canvas.context, canvas.frame
    found: dict[str, Predictor | Grouping] = {grouping.name: grouping for grouping in context.groupings}
    found |= {way.name: Grouping(way.name, Name(way.name), way) for way in frame.cluster_ways}
    for name, column in context.candidates.items():
        if isinstance(column, Category):
            found[name] = Grouping(name, Name(name), column)
        elif not column.missing().all():
            found[name] = Predictor(name, Name(name), column)
    for variable in canvas.telling(list(found.values()), lambda variable: variable.name):
        if isinstance(variable, Predictor) and variable.column.missing().any():
            yield _against_partly_missing(canvas, variable)
        else:
            yield _against(canvas, variable, f"Residuals by {variable.name}", variable.name)


def _against_partly_missing(canvas: Canvas, variable: Predictor) -> Drawing:
    residuals, present = canvas.model.residuals.plotted, np.flatnonzero(~variable.column.missing())
    known = Predictor(variable.name, variable.node, variable.column.take(present))
    x, values = layers.axis_along(known), layers.coordinates(variable, variable.column.values[canvas.shown])
    points = canvas.points("residuals", values, residuals[canvas.shown], only=~np.isnan(values))
    drawn: list[Layer] = [layers.level_line(x, [0], "zero"), points, *layers.smoother(known)(residuals[present])]
    return Drawing(f"Residuals by {variable.name}", x, canvas.residual_axis, drawn, variable.name, n_total=len(present))


def scale_location(canvas: Canvas) -> Iterator[Drawing]:
    has_residual, fitted = canvas.model.row_measures.has_residual, canvas.context.own_fitted or canvas.context.fitted
    sizes = np.sqrt(np.abs(canvas.model.residuals.normal))
    typical = float(sizes[has_residual].sum() / np.count_nonzero(has_residual))
    x = layers.axis_along(fitted, canvas.context.fitted_label if fitted is canvas.context.fitted else "fitted value")
    drawn: list[Layer] = [
        layers.level_line(x, [typical], "average"),
        canvas.points(
            "residual sizes", fitted.column.values[canvas.shown], sizes[canvas.shown], has_residual[canvas.shown]
        ),
        *canvas.smooth(fitted, np.where(has_residual, sizes, typical)),
    ]
    y = layers.framing("√|standardized residual|", 0, np.fmax.reduce(sizes))
    yield Drawing("Size of the residuals against fitted values", x, y, drawn)
