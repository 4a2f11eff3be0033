"""Plots of estimates rather than rows."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.plots import layers
from linecheck.plots.canvas import MOST_BOXES, Canvas, Drawing
from linecheck.schemas.plots import Axis, Layer, Line, Points, Role, Segments

POWERS = np.arange(-20, 21) / 10


def box_cox(canvas: Canvas) -> Iterator[Drawing]:
    frame = canvas.frame
    is_transformable = frame.spec.family == "gaussian" and frame.observed.min() > 0 and frame.offset is None
    if not is_transformable or not canvas.model.spans_constant:
        return
    heights = canvas.model.working.solver.box_cox(POWERS)
    heights -= heights.max()
    cut = -float(special.chdtri(1, 1 - canvas.context.options.confidence)) / 2
    x, y = (
        layers.axis_for("power of the response (0 is the log)", POWERS),
        layers.framing("log-likelihood below the best", min(heights.min(), cut), 0),
    )
    drawn: list[Layer] = [
        layers.level_line(x, [cut], "confidence limit", "threshold"),
        Line(role="data", name="profile", x=POWERS, y=heights),
    ]
    yield Drawing("Box-Cox: which power of the response fits", x, y, drawn)


def coefficients(canvas: Canvas) -> Iterator[Drawing]:
    classical, recommended = canvas.inference.classical, canvas.inference.recommended
    names, estimates = canvas.model.coefficients.names, canvas.model.coefficients.estimates
    every = list(range(len(names)))[canvas.model.coefficients.slopes]
    if not (every := [j for j in every if np.isfinite(classical.standard_errors[j])]):
        return
    shown = sorted(sorted(every, key=lambda j: classical.p_values[j])[:MOST_BOXES], reverse=True)
    places = np.arange(len(shown), dtype=float)
    x = layers.axis_for(
        "estimate", np.concatenate([[0], *(b[shown] for i in (classical, recommended) for b in (i.low, i.high))])
    )
    y = layers.category_axis("coefficient", [names[j] for j in shown])
    drawn: list[Layer] = [
        upright_line(y, 0, "zero"),
        intervals(classical.low[shown], classical.high[shown], places - 0.15, "classical interval", "data"),
        intervals(recommended.low[shown], recommended.high[shown], places, "recommended interval", "fit"),
        Points(role="data", name="estimates", x=estimates[shown], y=places, label=y.categories),
    ]
    yield Drawing("Coefficients and their intervals", x, y, drawn)


def intervals(low: Floats, high: Floats, places: Floats, name: str, role: Role) -> Segments:
    known = np.isfinite(low)
    return Segments(role=role, name=name, x=low[known], y=places[known], x_end=high[known], y_end=places[known])


def upright_line(y: Axis, at: float, name: str) -> Segments:
    x, (bottom, top) = np.array([at], dtype=float), np.array(y.domain)[:, None]
    return Segments(role="reference", name=name, x=x, y=bottom, x_end=x, y_end=top)
