"""How plots look, in Vega-Lite and in SVG. The colours follow Okabe and Ito's colour-blind-safe set."""

import textwrap
from itertools import cycle
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.prose import shorten
from linecheck.schemas.plots import Axis, Boxes, Legend, Plot, Points, Role

COLOURS: dict[Role, str] = {
    "data": "#3b6285",
    "fit": "#009e73",
    "smooth": "#d55e00",
    "reference": "#7a8594",
    "threshold": "#b0588c",
}
DASHES: dict[Role, list[int]] = {"data": [], "fit": [], "smooth": [], "reference": [4, 3], "threshold": [6, 4]}
WIDTHS: dict[Role, float] = {"data": 1.5, "fit": 2, "smooth": 2, "reference": 1.2, "threshold": 1.2}
GROUP_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7f1c", "#444444"]
# From low to high.
DIVERGING_COLOURS = ["#0b5fa5", "#8fc1e3", "#f3b888", "#c84a00"]
FLAGGED = "#c1121f"
# More names than this would hide the points.
MOST_FLAGGED_NAMED = 8
# The room that a name takes, as shares of the plot's width and height.
NAME_WIDTH, NAME_HEIGHT = 0.25, 0.06
SHORT_NAME, NAME_LINE = 9, 22
BOX_FILL = "#dce6f0"
INK, GRID = "#394452", "#e9edf2"
GOLDEN_RATIO = 0.618
BAND_OPACITY, BAR_OPACITY = 0.16, 0.45


class PointName(NamedTuple):
    position: int
    """Among the layer's points."""
    text: str
    is_on_left: bool
    """A name goes on the side of its point that has more room."""


def share_along(axis: Axis, values: Floats) -> Floats:
    """Returns 0 at the start of the axis and 1 at its end."""
    scale = np.log if axis.scale == "log" else np.positive
    low, high = scale(axis.domain)
    return (scale(values) - low) / (high - low)


def flagged_names(points: Points, plot: Plot) -> list[PointName]:
    """Names the flagged points that lie furthest from the rest, as many as fit without covering each other."""
    if points.flagged is None or points.row is None or not points.flagged.any():
        return []
    across, up = share_along(plot.x, points.x), share_along(plot.y, points.y)
    remoteness = np.hypot(across - np.median(across), up - np.median(up))
    named: list[int] = []
    for position in sorted(np.flatnonzero(points.flagged).tolist(), key=lambda flagged: -remoteness[flagged]):
        is_near = (abs(across[named] - across[position]) < NAME_WIDTH) & (abs(up[named] - up[position]) < NAME_HEIGHT)
        if len(named) < MOST_FLAGGED_NAMED and not is_near.any():
            named.append(position)
    return [PointName(position, _point_name(points, position), bool(across[position] > 0.5)) for position in named]


def _point_name(points: Points, position: int) -> str:
    """Names a row as the sentences do."""
    if points.label and points.label[position]:
        return shorten(points.label[position], 20)
    if points.source_row is not None:
        return f"row {points.source_row[position]}"
    assert points.row is not None
    return f"index {points.row[position]}"


def group_colours(points: Points) -> dict[str, str]:
    """Where the groups are too many for a legend, the colours repeat."""
    legend = points.legend
    colours = DIVERGING_COLOURS if legend and legend.diverging else GROUP_COLOURS
    return dict(zip(dict.fromkeys([*(legend.groups if legend else ()), *(points.group or ())]), cycle(colours)))


def legend_columns(legend: Legend) -> int:
    """As many as fit side by side under a narrow plot."""
    return 4 if max(map(len, legend.groups), default=0) <= SHORT_NAME else 2


def dot(count: int) -> tuple[float, float]:
    """A point's radius and opacity: smaller and fainter in a crowd."""
    return (3.4, 0.8) if count <= 60 else (2.8, 0.65) if count <= 400 else (2.0, 0.4)


def is_crowded(axis: Axis) -> bool:
    """Whether the category names must be slanted to fit side by side."""
    names = axis.categories or []
    return len(names) * (max(map(len, names), default=0) + 2) > 50


def name_lines(name: str) -> list[str]:
    """A category's name beside a plot, in one line or two."""
    lines = textwrap.wrap(name, NAME_LINE) or [name]
    return lines if len(lines) < 3 else [lines[0], shorten(" ".join(lines[1:]), NAME_LINE)]


def row_height(axis: Axis) -> int:
    """The room that each category needs on an upright axis."""
    return 16 if all(len(name) <= NAME_LINE for name in axis.categories or ()) else 28


def box_edges(places: Floats, axis: Axis) -> tuple[Floats, Floats]:
    """Left and right, as wide as the nearest neighbours allow."""
    forward, back = (np.log, np.exp) if axis.scale == "log" else (np.positive, np.positive)
    centres, span = forward(places), float(np.ptp(forward(axis.domain)))
    half = min(0.3 * np.diff(np.sort(centres)).min(initial=span), span / 10)
    return back(centres - half), back(centres + half)


def spread_over_boxes(points: Points, plot: Plot) -> Floats:
    """The points' x, moved sideways within their boxes so that they do not hide each other."""
    boxes = next((layer for layer in plot.layers if isinstance(layer, Boxes)), None)
    if boxes is None or plot.x.scale == "log":
        return points.x
    left, right = box_edges(boxes.x, plot.x)
    return points.x + 0.7 * (right[0] - left[0]) * (np.arange(len(points.x)) * GOLDEN_RATIO % 1 - 0.5)
