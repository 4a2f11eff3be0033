"""Which rows move the fit."""

import math
from collections.abc import Iterator

import numpy as np

from linecheck.arrays import Floats
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.schemas.plots import Layer, Line

CONTOURS = (0.5, 1.0)
WITHIN = "No row reaches a Cook's distance of 0.5, which is dashed where it is in view."
BEYOND = "The dashed contours are Cook's distances of 0.5 and 1. In a small sample, chance can put a row beyond them."
CONTOUR_STEPS = np.linspace(0, 1, 25) ** 2
# The axis says so where overdispersion shrinks the distances below this share of R's.
NOTABLY_SHRUNK = 0.8


def against_leverage(canvas: Canvas) -> Iterator[Drawing]:
    """Heights are worked back from the Cook's distances that the check judges, so that the contours hold for them."""
    working, measures, shown = canvas.model.working, canvas.model.row_measures, canvas.shown
    odds, rank = measures.leverage_odds, working.width
    leverages = np.where(measures.has_residual, odds / (1 + odds), working.solver.leverage_on_estimates)
    with np.errstate(divide="ignore", invalid="ignore"):
        heights = np.copysign(np.sqrt(measures.steering * rank / odds), measures.standardized)
    # A row of leverage 1 has no standardized residual; it is drawn at zero so that it is seen.
    heights = np.nan_to_num(np.where(odds > 0, heights, measures.standardized))
    is_shrunk = np.nansum(measures.steering) < NOTABLY_SHRUNK * np.nansum(measures.cooks_distance)
    label = "residual over the spread seen" if is_shrunk else "standardized residual"
    x, y = layers.framing("leverage", 0, leverages.max()), layers.axis_for(label, heights)
    drawn: list[Layer] = [layers.level_line(x, [0], "zero")]
    for distance in CONTOURS:
        enters = 1 / (1 + max(map(abs, y.domain)) ** 2 / (distance * rank))
        leverage = enters + (min(max(x.domain[1], 1.5 * enters), 1) - enters) * CONTOUR_STEPS
        contour = np.sqrt(distance * rank * np.maximum(1 - leverage, 0) / leverage)
        name = f"Cook's distance {distance:g}"
        drawn += [Line(role="threshold", name=name, x=leverage, y=side) for side in (contour, -contour)]
    drawn.append(canvas.points("rows", leverages[shown], heights[shown]))
    remark = BEYOND if np.fmax.reduce(measures.steering) >= CONTOURS[0] else WITHIN
    yield Drawing("Residuals against leverage", x, y, drawn, remark=remark)


def cooks_distance(canvas: Canvas) -> Iterator[Drawing]:
    measures = canvas.model.row_measures
    # Under overdispersion every distance is inflated, and so is the one that is worth a look.
    bound = max(float(np.nansum(measures.cooks_distance) / (np.nansum(measures.steering) or np.inf)), 1.0)
    yield _by_row(canvas, measures.cooks_distance, "Cook's distance of each row", "Cook's distance", [bound], None)


def dfbetas(canvas: Canvas) -> Iterator[Drawing]:
    working, measures, coefficients = canvas.model.working, canvas.model.row_measures, canvas.model.coefficients
    for j in canvas.coefficients if working.df > 1 else ():
        contrast = coefficients.contrasts[j]
        pull = working.basis @ (contrast / np.linalg.norm(contrast))
        values = measures.studentized * pull / np.sqrt(measures.residual_variances)
        bound = 2 / math.sqrt(working.n)
        title = f"How far each row moves {coefficients.names[j]}"
        yield _by_row(canvas, values, title, "DFBETAS (standard errors)", [-bound, bound], coefficients.names[j])


def _by_row(
    canvas: Canvas, values: Floats, title: str, label: str, bounds: list[float], variable: str | None
) -> Drawing:
    (numbering, rows), only = canvas.row_numbers, canvas.model.row_measures.has_residual[canvas.shown]
    x = layers.axis_for(numbering, rows)
    y = layers.framing(label, min(np.fmin.reduce(values), 0), max(np.fmax.reduce(values), 0))
    points = canvas.points(label, rows[canvas.shown], values[canvas.shown], only)
    guide = layers.level_line(x, bounds, "worth a look", "threshold")
    return Drawing(title, x, y, [guide, layers.spikes(points.x, points.y, label), points], variable)
