"""Residuals on a map, and how their likeness fades with distance."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Category
from linecheck.models.neighbourhood import Neighbourhood
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.schemas.plots import Axis, Band, Layer, Legend, Line

# Residuals are coloured by sign and by whether they pass this many SDs, which puts about a quarter in each class.
LARGE = 0.67
CLASSES = ("well below", "just below", "just above", "well above")
# The shape of a drawn plot. The axes are padded to it, so that the map is not stretched.
WIDTH_OVER_HEIGHT = 1.45


def residual_map(canvas: Canvas) -> Iterator[Drawing]:
    if (places := canvas.frame.places) is None:
        return
    east = places.east
    if places.is_on_globe and np.ptp(east % 360) < np.ptp(east) - 1:
        east = east % 360  # Places on both sides of the date line belong together.
    sizes = np.nan_to_num(canvas.model.residuals.normal)
    classes = Category(np.searchsorted([-LARGE, 0, LARGE], sizes), CLASSES)
    # A degree of longitude shrinks towards the poles.
    east_unit = max(math.cos(math.radians(places.north.mean())), 0.1) if places.is_on_globe else 1.0
    height = max(np.ptp(places.north), np.ptp(east) * east_unit / WIDTH_OVER_HEIGHT)
    x = _axis(places.names[0], east, height * WIDTH_OVER_HEIGHT / east_unit)
    y = _axis(places.names[1], places.north, height)
    points = canvas.points("residuals", east[canvas.shown], places.north[canvas.shown], by=classes)
    points.legend = Legend(title=None, groups=list(CLASSES), diverging=True)
    yield Drawing("Residuals on the map", x, y, [points])


def _axis(label: str, values: Floats, span: float) -> Axis:
    middle = (values.min() + values.max()) / 2
    return layers.framing(label, middle - span / 2, middle + span / 2)


def correlogram(canvas: Canvas) -> Iterator[Drawing]:
    if (places := canvas.frame.places) is None:
        return
    found = Neighbourhood(places.compared).correlogram(canvas.model.working)
    if len(found.pairs) < 2:
        return
    distances = places.distances(found.distances)
    chance = special.ndtri((1 + canvas.context.options.confidence) / 2) / np.sqrt(found.pairs)
    x = layers.framing("distance (km)" if places.is_on_globe else "distance", 0, distances.max())
    y = layers.axis_for("correlation", np.concatenate([found.correlations, chance, -chance]))
    drawn: list[Layer] = [
        Band(role="reference", name="range of chance", x=distances, y_low=-chance, y_high=chance),
        layers.level_line(x, [0], "zero"),
        Line(role="data", name="correlation", x=distances, y=found.correlations),
    ]
    yield Drawing("Correlation of the residuals by distance", x, y, drawn)
