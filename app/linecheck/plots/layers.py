"""Axes and guides that many plots share."""

import math
from collections.abc import Callable

import numpy as np

from linecheck.arrays import NO_ROWS, Floats, Ints
from linecheck.models.predictors import Predictor
from linecheck.prose import shorten
from linecheck.schemas.plots import Axis, Boxes, Line, Role, Segments
from linecheck.stats.groups import SortedGroups, sorted_quantiles
from linecheck.stats.smooth import Lowess

MILLISECONDS_A_DAY = 86_400_000
MARGIN = 0.04
LABEL_LENGTH = 80
FEWEST_TO_SMOOTH = 6


def framing(label: str, low: float, high: float) -> Axis:
    margin = MARGIN * (high - low) or abs(low) * MARGIN or 1.0
    return Axis(label=shorten(label, LABEL_LENGTH), domain=(float(low - margin), float(high + margin)))


def axis_for(label: str, values: Floats) -> Axis:
    return framing(label, np.fmin.reduce(values), np.fmax.reduce(values))


def category_axis(label: str, categories: list[str]) -> Axis:
    names = [shorten(category, LABEL_LENGTH) for category in categories]
    return Axis(label=shorten(label, LABEL_LENGTH), type="category", domain=(-0.5, len(names) - 0.5), categories=names)


def axis_along(predictor: Predictor, label: str | None = None) -> Axis:
    low, high = predictor.low, predictor.high
    unit = MILLISECONDS_A_DAY if predictor.column.is_date else 1
    axis = framing(label or predictor.name, low * unit, high * unit)
    if predictor.column.is_date:
        axis.type = "date"
    elif _is_strongly_skewed(predictor):
        margin = math.exp(MARGIN * math.log(high / low))
        axis.scale, axis.domain = "log", (low / margin, high * margin)
    return axis


def _is_strongly_skewed(predictor: Predictor) -> bool:
    low, high, median = predictor.low, predictor.high, predictor.quartiles[1]
    return not predictor.column.is_date and 0 < 30 * low < high and high - median > 10 * (median - low) > 5 * low


def coordinates(predictor: Predictor, values: Floats) -> Floats:
    return values * MILLISECONDS_A_DAY if predictor.column.is_date else values


def level_line(x: Axis, heights: list[float], name: str, role: Role = "reference") -> Segments:
    count = len(heights)
    left, right, y = np.array([[x.domain[0]] * count, [x.domain[1]] * count, heights])
    return Segments(role=role, name=name, x=left, y=y, x_end=right, y_end=y)


def sloped_line(x: Axis, intercept: float, slope: float, name: str, role: Role = "reference") -> Segments:
    left, right = np.array(x.domain)[:, None]
    return Segments(
        role=role, name=name, x=left, y=intercept + slope * left, x_end=right, y_end=intercept + slope * right
    )


def spikes(x: Floats, heights: Floats, name: str) -> Segments:
    return Segments(role="data", name=name, x=x, y=np.zeros(len(x)), x_end=x, y_end=heights)


def smoother(predictor: Predictor, ignored: Ints = NO_ROWS) -> Callable[[Floats], list[Line]]:
    """Smooths any y over every row but the ignored, on the axis's own scale; not at all through too few places."""
    if predictor.distinct < FEWEST_TO_SMOOTH or predictor.has_few_values:
        return lambda _: []
    x, ordered, is_log = predictor.column.values, predictor.ordered, _is_strongly_skewed(predictor)
    lowess = Lowess(np.log(x), np.log(ordered), ignored) if is_log else Lowess(x, ordered, ignored)
    grid = np.exp(lowess.grid) if is_log else coordinates(predictor, lowess.grid)
    return lambda y: [Line(role="smooth", name="smooth", x=grid, y=lowess.heights(y))]


def boxes(groups: SortedGroups, x: Floats) -> Boxes:
    q1, median, q3, low, high = np.array([_box(ordered) for ordered in groups]).T.copy()
    return Boxes(
        role="data", name="quartiles", x=x, low=low, q1=q1, median=median, q3=q3, high=high, n=groups.partition.sizes
    )


def _box(ordered: Floats) -> list[float]:
    """The quartiles, and the farthest values within one and a half times their range of them."""
    q1, median, q3 = sorted_quantiles(ordered, (0.25, 0.5, 0.75))
    reach = 1.5 * (q3 - q1)
    low, high = (
        ordered.item(ordered.searchsorted(q1 - reach)),
        ordered.item(ordered.searchsorted(q3 + reach, "right") - 1),
    )
    return [q1, median, q3, min(low, q1), max(high, q3)]
