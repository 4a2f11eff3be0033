"""Paragraphs, a table and plots, for a terminal, a notebook or a page of their own."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from linecheck.prose import count, printable, shorten
from linecheck.render import figures
from linecheck.render.html import template
from linecheck.render.svg import svg
from linecheck.render.text import WIDTH, aligned
from linecheck.render.tidy import Columns
from linecheck.schemas.plots import Plot

MOST_ROWS, MOST_PAGE_ROWS = 40, 2_000
FRAME_STYLE = "width: 100%; height: 640px; border: 0; background: white; resize: vertical"
PLOTS_STYLE = "display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); background: white"


@dataclass(frozen=True)
class Display:
    """What an answer shows, from top to bottom. Text has no plots."""

    title: str
    paragraphs: Sequence[str]
    table: Columns | None = None
    plots: Sequence[tuple[str, Plot]] = ()
    notes: Sequence[str] = ()

    def text(self) -> str:
        blocks = [wrapped(paragraph) for paragraph in self.paragraphs]
        if rows := self.rows(MOST_ROWS):
            blocks.append("\n".join([*aligned(rows), *self.unshown(MOST_ROWS)]))
        if self.notes:
            blocks.append("\n".join(wrapped(note, "Note: ") for note in self.notes))
        return "\n\n".join(blocks)

    def html(self) -> str:
        """A fragment, which takes a notebook's own styles."""
        parts = [Markup("<p>{}</p>").format(printable(paragraph)) for paragraph in self.paragraphs]
        if rows := self.rows(MOST_ROWS):
            lines = [_table_row("th", rows[0]), *(_table_row("td", row) for row in rows[1:])]
            parts.append(Markup("<table>{}</table>").format(Markup().join(lines)))
        if self.plots:
            figure = Markup('<figure style="margin: 8px; color: black"><b>{}</b>{}</figure>')
            drawn = Markup().join(figure.format(printable(title), svg(plot)) for title, plot in self.plots)
            parts.append(Markup('<div style="{}">{}</div>').format(PLOTS_STYLE, drawn))
        small = [*self.unshown(MOST_ROWS), *self.notes]
        return str(Markup().join([*parts, *(Markup("<p><small>{}</small></p>").format(printable(s)) for s in small)]))

    def page(self) -> str:
        return template("display.html").render(display=self, formula=self.title, most=MOST_PAGE_ROWS)

    def rows(self, most: int) -> list[list[str]]:
        """The headings, and then the first rows."""
        columns = [[shorten(name), *map(_cell, cells[:most])] for name, cells in (self.table or {}).items()]
        return [list(row) for row in zip(*columns, strict=True)]

    def unshown(self, most: int) -> list[str]:
        more = max(map(len, (self.table or {}).values()), default=0) - most
        return [f"… and {count(more, 'more row')}. The CSV or the frame has them all."] if more > 0 else []


def wrapped(text: str, head: str = "") -> str:
    indent = " " * len(head)
    return textwrap.fill(printable(text), WIDTH, initial_indent=head, subsequent_indent=indent, break_on_hyphens=False)


def framed(page: str) -> str:
    """A whole page goes in a frame, where its styles cannot reach the notebook's."""
    frame = Markup('<iframe sandbox title="linecheck report" style="{}" srcdoc="{}"></iframe>')
    return str(frame.format(FRAME_STYLE, str(page)))


def _table_row(tag: str, cells: list[str]) -> Markup:
    return Markup("<tr>{}</tr>").format(Markup().join(Markup("<{0}>{1}</{0}>").format(tag, cell) for cell in cells))


def _cell(value: Any) -> str:
    return figures.figure(value) if value is None or isinstance(value, float) else shorten(str(value), 60)
