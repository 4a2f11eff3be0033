"""Residuals in time."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.schemas.plots import Layer

MOST_LAGS = 60


def against_order(canvas: Canvas) -> Iterator[Drawing]:
    frame, residuals = canvas.frame, canvas.model.residuals.plotted
    time, (label, places) = canvas.context.timeline, canvas.row_numbers
    is_named = frame.spec.order_by is not None
    if time and is_named:
        label, places = time.name, layers.coordinates(time, time.column.values)
    x = layers.axis_for(label, places)
    x.type = "date" if time and time.column.is_date else "number"
    drawn: list[Layer] = [
        layers.level_line(x, [0], "zero"),
        canvas.points("residuals", places[canvas.shown], residuals[canvas.shown], by=frame.units),
    ]
    title = f"Residuals in order of {x.label}" if is_named else "Residuals in row order"
    yield Drawing(title, x, canvas.residual_axis, drawn)


def autocorrelations(canvas: Canvas) -> Iterator[Drawing]:
    frame, options = canvas.frame, canvas.context.options
    if not (frame.has_usable_order or "acf" in canvas.emphasis.plot_kinds or options.plots != "default"):
        return
    most = min(max(int(10 * math.log10(frame.n)), (frame.period or 0) + 2), frame.n // 2, MOST_LAGS)
    correlations, pairs = canvas.model.working.solver.lag_correlations(list(range(1, most + 1)))
    if not (correlations := correlations[pairs > 0]).size:
        return
    bound = float(special.ndtri((1 + options.confidence) / 2)) / math.sqrt(frame.n)
    x = layers.framing("lag", 0.5, len(correlations) + 0.5)
    y = layers.framing("correlation", min(correlations.min(), -bound), max(correlations.max(), bound))
    drawn: list[Layer] = [
        layers.level_line(x, [0], "zero"),
        layers.level_line(x, [-bound, bound], "range of chance", "threshold"),
        layers.spikes(np.arange(1.0, len(correlations) + 1), correlations, "autocorrelation"),
    ]
    yield Drawing("Autocorrelation of the residuals", x, y, drawn)
