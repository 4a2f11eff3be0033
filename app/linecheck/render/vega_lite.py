"""A plot's layers → a Vega-Lite spec.

Field names are fixed, and callers' text appears only in data, titles and a parameter: never in a field or expression.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linecheck.arrays import Floats
from linecheck.render import style
from linecheck.render.ticks import ticks
from linecheck.schemas.plots import Axis, Band, Bars, Boxes, Layer, Line, Plot, Points
from linecheck.schemas.requests import Options

Spec = dict[str, Any]
SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
# Beyond this many, names along the foot of a narrow plot cover each other, so some are left out.
MOST_NAMES_ACROSS = 20
CONFIG = {
    "font": "system-ui, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "gridColor": style.GRID,
        "domainColor": "#b8c0cc",
        "tickColor": "#b8c0cc",
        "labelColor": style.INK,
        "titleColor": style.INK,
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelLimit": 160,
        "titleLimit": 300,
        "titlePadding": 7,
    },
    "title": {"anchor": "start", "fontSize": 13, "color": style.INK, "limit": 420},
    "legend": {
        "orient": "bottom",
        "labelLimit": 110,
        "offset": 6,
        "titleFontWeight": "normal",
        "titleColor": style.INK,
    },
}


def with_specs(plots: list[Plot], options: Options) -> list[Plot]:
    if options.plot_format == "vega_lite":
        for plot in plots:
            plot.vega_lite = to_vega_lite(plot)
    return plots


def to_vega_lite(plot: Plot) -> Spec:
    axes = {"x": plot.x, "y": plot.y}
    return {
        "$schema": SCHEMA,
        "title": plot.title,
        "description": plot.how_to_read,
        "width": 400,
        "height": max(260, style.row_height(plot.y) * len(plot.y.categories or ())),
        "params": [
            {"name": f"{key}_names", "value": _names(key, axis)} for key, axis in axes.items() if axis.categories
        ],
        "encoding": {key: _channel(key, axis) for key, axis in axes.items()},
        "layer": [part for layer in plot.layers for part in _parts(layer, plot)],
        "config": CONFIG,
    }


def _names(key: str, axis: Axis) -> list[str | list[str]]:
    """Vega writes a list as several lines."""
    names = axis.categories or []
    return [lines if key == "y" and len(lines := style.name_lines(name)) > 1 else name for name in names]


def _channel(key: str, axis: Axis) -> Spec:
    scale: Spec = {"domain": list(axis.domain), "nice": False}
    guide: Spec = {"tickCount": 6, "labelOverlap": True, "labelSeparation": 6}
    if axis.type == "date":
        # Given as dates, the domain draws a warning from Vega-Lite and is misread by Vega's expression interpreter.
        scale = {"type": "utc", "domain": {"expr": str(list(axis.domain))}}
        return {"field": key, "type": "temporal", "title": axis.label, "scale": scale, "axis": guide}
    if axis.categories:
        is_crowded = key == "x" and style.is_crowded(axis)
        guide = {"values": list(range(len(axis.categories))), "labelExpr": f"{key}_names[datum.value]", "grid": False}
        guide |= {"labelAngle": -45 if is_crowded else 0, "labelFlush": False}
        guide["labelOverlap"] = key == "x" and len(axis.categories) > MOST_NAMES_ACROSS
    else:
        guide["format"] = ".12~g" if 1e-4 < max(map(abs, axis.domain)) < 1e7 else ".6~g"
        guide |= {"values": [at for at, _ in ticks(axis)]} if axis.scale == "log" else {}
    scale |= {"type": "log"} if axis.scale == "log" else {"zero": False}
    return {"field": key, "type": "quantitative", "title": axis.label, "scale": scale, "axis": guide}


def _part(mark: Spec, columns: dict[str, Any], **encoding: Any) -> Spec:
    present = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in columns.items() if v is not None}
    values = [dict(zip(present, row, strict=True)) for row in zip(*present.values(), strict=True)]
    ends = {key: {"field": key} for key in ("x2", "y2") if key in present}
    return {"data": {"values": values}, "mark": mark | {"clip": True, "aria": False}, "encoding": ends | encoding}


def _tooltip(**titles: str) -> list[Spec]:
    return [
        {"field": field, "type": "quantitative", "title": title, "format": ",.5~g"} for field, title in titles.items()
    ]


def _parts(layer: Layer, plot: Plot) -> list[Spec]:
    colour, named = style.COLOURS[layer.role], {"value": layer.name}
    stroke = {"stroke": colour, "strokeWidth": style.WIDTHS[layer.role], "strokeDash": style.DASHES[layer.role]}
    match layer:
        case Points():
            return _points(layer, plot)
        case Boxes():
            return _boxes(layer, plot)
        case Line():
            return [_part({"type": "line"} | stroke, {"x": layer.x, "y": layer.y}, tooltip=named)]
        case Band():
            mark = {"type": "area", "fill": colour, "opacity": style.BAND_OPACITY}
            return [_part(mark, {"x": layer.x, "y": layer.y_low, "y2": layer.y_high})]
        case Bars():
            mark = {"type": "rect", "fill": colour, "fillOpacity": style.BAR_OPACITY, "stroke": "white"}
            columns = {"x": layer.x_low, "x2": layer.x_high, "y": layer.y, "y2": 0 * layer.y, "count": layer.count}
            return [_part(mark, columns, tooltip=_tooltip(x="from", x2="to", count="rows"))]
    columns = {"x": layer.x, "y": layer.y, "x2": layer.x_end, "y2": layer.y_end}
    return [_part({"type": "rule"} | stroke, columns, tooltip=named)]


def _points(layer: Points, plot: Plot) -> list[Spec]:
    (radius, opacity), x = style.dot(len(layer.x)), style.spread_over_boxes(layer, plot)
    texts = {"label": layer.label, "row": layer.row, "group": layer.group}
    tooltip = [{"field": key, "type": "nominal", "title": key} for key, values in texts.items() if values is not None]
    # Vega-Lite keys a tooltip's lines by title, in an expression, so the axes' own labels cannot be used.
    tooltip += _tooltip(x="x") if plot.x.type == "number" and x is layer.x else []
    tooltip += _tooltip(y="y") if plot.y.type == "number" else []
    encoding: Spec = {"tooltip": tooltip}
    if layer.group is not None:
        colours = style.group_colours(layer)
        encoding["color"] = {
            "field": "group",
            "type": "nominal",
            "scale": {"domain": list(colours), "range": list(colours.values())},
            "legend": layer.legend and {"title": layer.legend.title, "columns": style.legend_columns(layer.legend)},
        }
    mark = {"type": "circle", "size": round(4 * radius**2), "opacity": opacity, "color": style.COLOURS[layer.role]}
    parts = [_part(mark, {"x": x, "y": layer.y, **texts}, **encoding)]
    if layer.flagged is not None and len(at := np.flatnonzero(layer.flagged)):
        place = {"x": x[at], "y": layer.y[at]}
        parts.insert(0, _part({"type": "point", "size": 130, "stroke": style.FLAGGED, "strokeWidth": 1.8}, place))
    return [*_flagged_names(layer, plot, x), *parts]


def _flagged_names(layer: Points, plot: Plot, x: Floats) -> Iterator[Spec]:
    named = style.flagged_names(layer, plot)
    for is_on_left in sorted({name.is_on_left for name in named}):
        on_side = [name for name in named if name.is_on_left == is_on_left]
        at = [name.position for name in on_side]
        mark = {"type": "text", "align": "right" if is_on_left else "left", "dx": -9 if is_on_left else 9}
        columns = {"x": x[at], "y": layer.y[at], "name": [name.text for name in on_side]}
        yield _part(mark | {"color": style.FLAGGED}, columns, text={"field": "name"})


def _boxes(layer: Boxes, plot: Plot) -> list[Spec]:
    left, right = style.box_edges(layer.x, plot.x)
    line = {"type": "rule", "stroke": style.COLOURS["reference"]}
    box = {"x": left, "x2": right, "y": layer.q1, "y2": layer.q3, "median": layer.median, "n": layer.n}
    return [
        _part(line, {"x": layer.x, "y": layer.low, "y2": layer.high}),
        _part(
            {"type": "rect", "fill": style.BOX_FILL, "stroke": style.COLOURS["reference"]},
            box,
            tooltip=_tooltip(n="rows", y2="upper quartile", median="median", y="lower quartile"),
        ),
        _part(line | {"stroke": style.INK, "strokeWidth": 2}, {"x": left, "x2": right, "y": layer.median}),
    ]
