"""Residuals in time."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from app.model.context import ROW_ORDER, Predictor
from app.plots import layers
from app.plots.canvas import Canvas, Drawing
from app.schemas.plots import Layer
from app.tables.column import Numeric

MOST_LAGS = 60


def against_order(canvas: Canvas) -> Iterator[Drawing]:
    fit, e = canvas.fit, canvas.fit.reported_residuals
    time = canvas.context.timeline or Predictor(ROW_ORDER, None, Numeric(fit.rows.astype(float)))
    ends = layers.coordinates(time, time.column.values[[0, -1]])
    x = layers.framing(time.name if time.node else "row index", *ends)
    x.type = "date" if time.column.is_date else "number"
    places = layers.coordinates(time, time.column.values[canvas.shown])
    drawn: list[Layer] = [
        layers.level_line(x, [0], "zero"),
        canvas.points("residuals", places, e[canvas.shown], by=fit.clusters),
    ]
    title = f"Residuals in order of {time.name}" if time.node else "Residuals in row order"
    yield Drawing(title, x, canvas.residual_axis, drawn)


def autocorrelations(canvas: Canvas) -> Iterator[Drawing]:
    fit, options = canvas.fit, canvas.context.options
    if not (fit.has_usable_order or canvas.emphasis.doubts_row_order or options.plots != "default"):
        return
    most = min(max(int(10 * math.log10(fit.n)), (fit.period or 0) + 2), fit.n // 2, MOST_LAGS)
    correlations, pairs = fit.series.correlations(fit.solution.residuals, list(range(1, most + 1)))
    if not (correlations := correlations[pairs > 0]).size:
        return
    bound = float(special.ndtri((1 + options.confidence) / 2)) / math.sqrt(fit.n)
    x = layers.framing("lag", 0.5, len(correlations) + 0.5)
    y = layers.framing("correlation", min(correlations.min(), -bound), max(correlations.max(), bound))
    drawn: list[Layer] = [
        layers.level_line(x, [0], "zero"),
        layers.level_line(x, [-bound, bound], "range of chance", "threshold"),
        layers.spikes(np.arange(1.0, len(correlations) + 1), correlations, "autocorrelation"),
    ]
    yield Drawing("Autocorrelation of the residuals", x, y, drawn)
