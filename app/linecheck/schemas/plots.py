"""Plots as layers of parallel arrays."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Discriminator

from linecheck.schemas.base import AnswerPart, Flags, Integers, Numbers

Role = Literal["data", "fit", "smooth", "reference", "threshold"]


@dataclass(kw_only=True)
class Axis(AnswerPart):
    """One axis. Coordinates are always numbers."""

    label: str
    """The axis title."""
    type: Literal["number", "category", "date"] = "number"
    """On a `category` axis a coordinate is an index into `categories`; on a `date` axis, milliseconds since 1970."""
    scale: Literal["linear", "log"] = "linear"
    """`log` where a positive x is strongly skewed."""
    domain: tuple[float, float]
    """The range that frames the data. Guides may run outside it and should be clipped."""
    categories: list[str] | None = None
    """The names along a `category` axis."""


@dataclass(kw_only=True)
class LayerBase(AnswerPart):
    role: Role
    """What the layer is for, which decides how to style it."""
    name: str
    """A few words for a legend or tooltip."""


@dataclass(kw_only=True)
class Legend(AnswerPart):
    """What the colours of points stand for."""

    title: str | None
    """The column that the groups come from, if they do."""
    groups: list[str]
    """In the order to list them."""
    diverging: bool = False
    """True where the groups run from low to high, and so should their colours."""


@dataclass(kw_only=True)
class Points(LayerBase):
    """A dot for each row."""

    mark: Literal["points"] = "points"
    """Says which kind of layer this is."""
    x: Numbers
    """Horizontal positions."""
    y: Numbers
    """Vertical positions."""
    row: Integers | None = None
    """Each point's row in the data as sent; null where points are not rows."""
    source_row: Integers | None = None
    """The same rows as the file's spreadsheet numbers them; null for JSON."""
    flagged: Flags | None = None
    """True for points that a check singled out."""
    group: list[str] | None = None
    """The group to colour each point by."""
    legend: Legend | None = None
    """With `group`, where there are few enough groups to tell apart."""
    label: list[str] | None = None
    """Each point's name."""


@dataclass(kw_only=True)
class Line(LayerBase):
    """A path through points, in order."""

    mark: Literal["line"] = "line"
    """Says which kind of layer this is."""
    x: Numbers
    """Horizontal positions."""
    y: Numbers
    """Vertical positions."""


@dataclass(kw_only=True)
class Band(LayerBase):
    """The area between two paths."""

    mark: Literal["band"] = "band"
    """Says which kind of layer this is."""
    x: Numbers
    """Horizontal positions."""
    y_low: Numbers
    """The lower edge."""
    y_high: Numbers
    """The upper edge."""


@dataclass(kw_only=True)
class Bars(LayerBase):
    """Rectangles standing on zero."""

    mark: Literal["bars"] = "bars"
    """Says which kind of layer this is."""
    x_low: Numbers
    """Left edges."""
    x_high: Numbers
    """Right edges."""
    y: Numbers
    """Heights: a density in histograms."""
    count: Integers | None = None
    """The rows behind each bar."""


@dataclass(kw_only=True)
class Boxes(LayerBase):
    """Box-and-whisker summaries."""

    mark: Literal["boxes"] = "boxes"
    """Says which kind of layer this is."""
    x: Numbers
    """Horizontal positions."""
    low: Numbers
    """The lowest value within 1.5 box lengths of the box."""
    q1: Numbers
    """Lower quartiles."""
    median: Numbers
    """Medians."""
    q3: Numbers
    """Upper quartiles."""
    high: Numbers
    """The highest value within 1.5 box lengths of the box."""
    n: Integers
    """The rows behind each box."""


@dataclass(kw_only=True)
class Segments(LayerBase):
    """Separate straight lines, reference lines among them."""

    mark: Literal["segments"] = "segments"
    """Says which kind of layer this is."""
    x: Numbers
    """Where each starts, horizontally."""
    y: Numbers
    """Where each starts, vertically."""
    x_end: Numbers
    """Where each ends, horizontally."""
    y_end: Numbers
    """Where each ends, vertically."""


Layer = Annotated[Points | Line | Band | Bars | Boxes | Segments, Discriminator("mark")]


@dataclass(kw_only=True)
class Plot(AnswerPart):
    """Everything needed to draw one plot: two axes, and layers from back to front."""

    id: str
    """Unique in the answer and stable between requests."""
    kind: str
    """Which plot this is."""
    variable: str | None = None
    """The variable it is drawn for, if the kind is drawn per variable."""
    level: str | None = None
    """The subgroup it is drawn for, if the kind is drawn per level."""
    title: str
    """A heading."""
    how_to_read: str
    """What a sound model looks like here, and what trouble looks like."""
    n_total: int
    """The rows behind the plot, before thinning."""
    x: Axis
    """The horizontal axis."""
    y: Axis
    """The vertical axis."""
    layers: list[Layer]
    """What to draw, from back to front."""
    vega_lite: dict[str, Any] | None = None
    """A finished Vega-Lite spec, with `plot_format: "vega_lite"`."""
