"""Plots as one image that stands alone: the report's SVG with titles and legends, or that as PNG or PDF."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from markupsafe import Markup

from linecheck.errors import InputError, NotInstalled
from linecheck.prose import listing, printable, quote, shorten
from linecheck.render import style, svg
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.plots import Plot
from linecheck.schemas.report import Report

ImageFormat = Literal["svg", "png", "pdf"]
Titled = tuple[str, Plot]
# The overview of a diagnosis has what shows its first problem, and then one plot of each of these kinds.
OVERVIEW = (
    *("residuals_vs_fitted", "binned_residuals", "qq", "calibration", "rootogram", "scale_location"),
    *("residuals_vs_leverage", "acf", "residual_map", "caterpillar", "residuals_vs_order", "histogram"),
)
OVERVIEW_PLOTS, OF_FIRST_PROBLEM, MOST_PLOTS = 6, 2, 20
MARGIN, LINE, CHARACTER, TITLE_CHARACTERS = 12, 16, 6.2, 58
# 300 dots to the inch, where a pixel is 1/96 of one.
PNG_SCALE = 300 / 96
FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def titled_plots(answer: Any) -> list[Titled]:
    """A lineup's are numbered from 0, so that nothing gives the real one away."""
    if isinstance(answer, Lineup):
        return [(str(place), panel) for place, panel in enumerate(answer.panels)]
    return [(plot.title, plot) for plot in answer.plots]


def chosen_plots(answer: Any, name: str | None = None) -> list[Titled]:
    """The plot with this id, or those of this kind. Without a name, the overview."""
    plots = titled_plots(answer)
    if not plots:
        raise InputError("This answer has no plots.", "/options/plots")
    if name is None:
        return _overview(answer) if isinstance(answer, Report) else plots[:MOST_PLOTS]
    found = [pair for pair in plots if pair[1].id == name] or [pair for pair in plots if pair[1].kind == name]
    if not found:
        names = listing([quote(kind) for kind in dict.fromkeys(plot.kind for _, plot in plots)], MOST_PLOTS)
        raise InputError(f"No plot {quote(name)} was drawn. There are {names}; the option plots asks for others.")
    return found[:MOST_PLOTS]


def _overview(report: Report) -> list[Titled]:
    if isinstance(report.options.plots, list):
        return titled_plots(report)[:MOST_PLOTS]
    primary, first_of_kind = report.verdict.primary_issue, {plot.kind: plot.id for plot in reversed(report.plots)}
    ids = report.checks[primary].plots[:OF_FIRST_PROBLEM] if primary else []
    ids += [first_of_kind[kind] for kind in OVERVIEW if kind in first_of_kind]
    by_id = {plot.id: (title, plot) for title, plot in titled_plots(report)}
    return [by_id[plot_id] for plot_id in dict.fromkeys(ids or by_id)][:OVERVIEW_PLOTS]


def image(plots: Sequence[Titled], image_format: ImageFormat) -> bytes:
    document = svg_document(plots)
    if image_format == "svg":
        return document.encode()
    try:
        import vl_convert
    except ImportError:
        raise NotInstalled(
            "PNG and PDF need the images extra: pip install 'linecheck[images]'. SVG does not."
        ) from None
    return vl_convert.svg_to_png(document, PNG_SCALE) if image_format == "png" else vl_convert.svg_to_pdf(document)


def svg_document(plots: Sequence[Titled]) -> str:
    across = math.ceil(math.sqrt(len(plots)))
    parts, top = [], float(MARGIN)
    for start in range(0, len(plots), across):
        row = [
            (textwrap.wrap(printable(title), TITLE_CHARACTERS), plot) for title, plot in plots[start : start + across]
        ]
        cells = [_cell(title, max(len(lines) for lines, _ in row), plot) for title, plot in row]
        for place, (cell, _) in enumerate(cells):
            parts.append(Markup('<g transform="translate({} {})">{}</g>').format(MARGIN + place * svg.WIDTH, top, cell))
        top += max(height for _, height in cells) + MARGIN
    document = Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="{2}" '
        'font-size="11" fill="{3}"><rect width="{0}" height="{1}" fill="white"/>{4}</svg>'
    )
    return str(document.format(2 * MARGIN + across * svg.WIDTH, top, FONTS, style.INK, Markup().join(parts)))


def _cell(title: list[str], title_lines: int, plot: Plot) -> tuple[Markup, float]:
    """Returns a plot between its title and its legends, and the height of them all."""
    heading = Markup('<text x="{}" y="{}" font-size="13" font-weight="bold" text-anchor="middle">{}</text>')
    parts = [heading.format(svg.WIDTH / 2, LINE * (i + 1) - 4, line) for i, line in enumerate(title)]
    drawing, top = svg.svg(plot), LINE * title_lines
    width, height = map(float, re.findall(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', drawing)[0])
    height *= svg.WIDTH / width
    parts.append(Markup('<svg y="{}" width="{}" height="{}">{}</svg>').format(top, svg.WIDTH, height, drawing))
    bottom = top + height
    for x, line, entry in _legend_entries(plot):
        bottom = top + height + LINE * (line + 1)
        parts.append(Markup('<g transform="translate({} {})">{}</g>').format(x, bottom - 4, entry))
    return Markup().join(parts), bottom


def _legend_entries(plot: Plot) -> Iterator[tuple[float, int, Markup]]:
    """Each with its place across, and its line."""
    line = 0
    for title, colours in svg.legends(plot):
        x = float(svg.LEFT)
        for name, colour in [*([(f"{shorten(title)}:", None)] if title else []), *colours.items()]:
            name = shorten(name)
            width = CHARACTER * len(name) + (20 if colour else 4)
            if x + width > svg.WIDTH and x > svg.LEFT:
                x, line = svg.LEFT, line + 1
            dot = Markup('<circle cx="4" cy="-4" r="4" fill="{}"/>').format(colour) if colour else Markup()
            yield round(x, 1), line, dot + Markup('<text x="{}">{}</text>').format(11 if colour else 0, name)
            x += width
        line += 1
