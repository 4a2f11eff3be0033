"""The residuals in which an alarm was found: along its own variable, and with the other problems repaired."""

from collections.abc import Iterator

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.predictors import Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing, Judged
from linecheck.schemas.base import CheckName
from linecheck.schemas.plots import Layer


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


def _alarms(canvas: Canvas, check: CheckName) -> list[Judged]:
    asked = canvas.context.options.plot_variables
    first: dict[str, Judged] = {}
    for judged in canvas.emphasis.judged:
        if judged.check == check and (asked is None or judged.variable.name in asked):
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
    x, drawn = canvas.against(variable, filled, "residuals", smooth=False, only=~is_aside)
    smooth = layers.smoother(variable, np.flatnonzero(is_aside))(filled) if isinstance(variable, Predictor) else []
    every: list[Layer] = [layers.level_line(x, [average], "average"), *drawn, *smooth]
    after = f", after allowing for {judged.allowed_for}" if judged.allowed_for else ""
    title = f"{subject} against {variable.name}{after}"
    return Drawing(title, x, layers.axis_for(label, values), every, variable.name, n_total=int((~is_aside).sum()))
