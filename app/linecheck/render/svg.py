"""A plot's layers → static SVG, so that a report needs no script to be read, mailed or printed."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from linecheck.arrays import Floats
from linecheck.prose import shorten
from linecheck.render import style
from linecheck.render.ticks import ticks
from linecheck.schemas.plots import Band, Bars, Boxes, Layer, Line, Plot, Points

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 420, 290, 62, 22, 8, 42
LETTER_WIDTH, LINE_HEIGHT = 6, 11


def _tag(name: str, text: str = "", **attributes: object) -> Markup:
    pairs = Markup("").join(
        Markup(' {}="{}"').format(key.replace("_", "-"), value) for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, text)


class _Frame:
    def __init__(self, plot: Plot) -> None:
        self.plot, self.is_crowded = plot, style.is_crowded(plot.x)
        longest = min(max(map(len, plot.y.categories or ()), default=0), style.NAME_LINE)
        self.left = max(LEFT, 26 + LETTER_WIDTH * longest)
        self.width = WIDTH - self.left - RIGHT
        self.height = max(HEIGHT - TOP - BOTTOM, (style.row_height(plot.y) - 3) * len(plot.y.categories or ()))
        self.bottom = BOTTOM + 45 * self.is_crowded

    def x(self, values: Floats) -> list[float]:
        return (style.share_along(self.plot.x, values) * self.width).round(1).tolist()

    def y(self, values: Floats) -> list[float]:
        return ((1 - style.share_along(self.plot.y, values)) * self.height).round(1).tolist()

    def path(self, x: Floats, y: Floats) -> str:
        return "M" + "L".join(f"{a},{b}" for a, b in zip(self.x(x), self.y(y), strict=True))

    def segments(self, x: Floats, y: Floats, x_end: Floats, y_end: Floats) -> str:
        ends = zip(self.x(x), self.y(y), self.x(x_end), self.y(y_end), strict=True)
        return "".join(f"M{a},{b}L{c},{d}" for a, b, c, d in ends)

    def rectangles(self, left: Floats, right: Floats, bottom: Floats, top: Floats) -> str:
        corners = zip(self.x(left), self.x(right), self.y(bottom), self.y(top), strict=True)
        return "".join(f"M{a},{c}H{b}V{d}H{a}Z" for a, b, c, d in corners)


def svg(plot: Plot) -> Markup:
    frame = _Frame(plot)
    marks = Markup("").join(mark for layer in plot.layers for mark in _marks(layer, frame))
    # A nested svg element clips the guides that run outside the domain.
    body = Markup("").join([*_axes(frame), _tag("svg", marks, width=frame.width, height=frame.height)])
    box = f"{-frame.left} {-TOP} {WIDTH} {frame.height + TOP + frame.bottom}"
    return _tag("svg", body, viewBox=box, role="img", aria_label=plot.title, font_size=11, fill=style.INK)


def legends(plot: Plot) -> list[tuple[str | None, dict[str, str]]]:
    """Returns the title and the groups' colours for each layer that has a legend."""
    layers = [layer for layer in plot.layers if isinstance(layer, Points)]
    return [(layer.legend.title, style.group_colours(layer)) for layer in layers if layer.legend]


def _axes(frame: _Frame) -> Iterator[Markup]:
    plot, below = frame.plot, frame.height + 15
    for at, label in ticks(plot.x):
        x = frame.x(np.array([at]))[0]
        yield _tag("path", d=f"M{x},0V{frame.height}", stroke=style.GRID)
        turn = f"rotate(-45 {x} {below})" if frame.is_crowded else "rotate(0)"
        yield _tag("text", label, x=x, y=below, text_anchor="end" if frame.is_crowded else "middle", transform=turn)
    for at, label in ticks(plot.y):
        y = frame.y(np.array([at]))[0]
        yield _tag("path", d=f"M0,{y}H{frame.width}", stroke=style.GRID)
        lines = style.name_lines(plot.y.categories[int(at)]) if plot.y.categories else [label]
        for i, line in enumerate(lines):
            yield _tag("text", line, x=-6, y=y + 4 + LINE_HEIGHT * (i - (len(lines) - 1) / 2), text_anchor="end")
    yield _tag("path", d=f"M0,0V{frame.height}H{frame.width}", stroke=style.COLOURS["reference"], fill="none")
    yield _tag(
        "text", shorten(plot.x.label, 55), x=frame.width / 2, y=frame.height + frame.bottom - 7, text_anchor="middle"
    )
    turn = f"translate({12 - frame.left} {frame.height / 2}) rotate(-90)"
    yield _tag("text", shorten(plot.y.label), transform=turn, text_anchor="middle")


def _marks(layer: Layer, frame: _Frame) -> Iterator[Markup]:
    colour, grey = style.COLOURS[layer.role], style.COLOURS["reference"]
    match layer:
        case Points():
            yield from _points(layer, frame)
        case Band():
            outline = frame.path(np.append(layer.x, layer.x[::-1]), np.append(layer.y_low, layer.y_high[::-1]))
            yield _tag("path", d=outline, fill=colour, opacity=style.BAND_OPACITY)
        case Bars():
            outline = frame.rectangles(layer.x_low, layer.x_high, 0 * layer.y, layer.y)
            yield _tag("path", d=outline, fill=colour, fill_opacity=style.BAR_OPACITY, stroke="white")
        case Boxes():
            left, right = style.box_edges(layer.x, frame.plot.x)
            yield _tag("path", d=frame.segments(layer.x, layer.low, layer.x, layer.high), stroke=grey)
            yield _tag("path", d=frame.rectangles(left, right, layer.q1, layer.q3), fill=style.BOX_FILL, stroke=grey)
            yield _tag(
                "path", d=frame.segments(left, layer.median, right, layer.median), stroke=style.INK, stroke_width=2
            )
        case _:
            course = (
                frame.path(layer.x, layer.y)
                if isinstance(layer, Line)
                else frame.segments(layer.x, layer.y, layer.x_end, layer.y_end)
            )
            dashes = " ".join(map(str, style.DASHES[layer.role])) or "none"
            yield _tag(
                "path",
                d=course,
                fill="none",
                stroke=colour,
                stroke_width=style.WIDTHS[layer.role],
                stroke_dasharray=dashes,
            )


def _points(layer: Points, frame: _Frame) -> Iterator[Markup]:
    (radius, opacity), xs, ys = (
        style.dot(len(layer.x)),
        frame.x(style.spread_over_boxes(layer, frame.plot)),
        frame.y(layer.y),
    )
    palette = style.group_colours(layer)
    fills = [f' fill="{palette[group]}"' for group in layer.group] if layer.group else [""] * len(xs)
    dots = "".join(f'<circle cx="{x}" cy="{y}" r="{radius}"{fill}/>' for x, y, fill in zip(xs, ys, fills, strict=True))
    yield _tag("g", Markup(dots), fill=style.COLOURS[layer.role], fill_opacity=opacity)
    flagged = [] if layer.flagged is None else np.flatnonzero(layer.flagged).tolist()
    for i in flagged:
        yield _tag("circle", cx=xs[i], cy=ys[i], r=6, fill="none", stroke=style.FLAGGED, stroke_width=1.8)
    for position, name, is_on_left in style.flagged_names(layer, frame.plot):
        x, anchor = (xs[position] - 9, "end") if is_on_left else (xs[position] + 9, "start")
        yield _tag("text", name, x=x, y=ys[position] + 4, text_anchor=anchor, fill=style.FLAGGED)
