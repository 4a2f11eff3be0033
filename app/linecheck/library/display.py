"""Results as a terminal and a notebook show them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from linecheck.prose import number, printable
from linecheck.render.svg import svg
from linecheck.schemas.plots import Plot

if TYPE_CHECKING:
    import pandas as pd

WIDTH, MOST_ROWS = 100, 40
FRAME_STYLE = "width: 100%; height: 640px; border: 0; background: white; resize: vertical"
PLOTS_STYLE = "display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); background: white"


@dataclass(frozen=True)
class Display:
    """What a result shows, from top to bottom. Plots are for notebooks only."""

    paragraphs: Sequence[str]
    table: "pd.DataFrame | None" = None
    plots: Sequence[tuple[str, Plot]] = ()
    notes: Sequence[str] = ()

    def text(self) -> str:
        blocks = [wrapped(paragraph) for paragraph in self.paragraphs]
        if self.table is not None:
            table = self.table.to_string(max_rows=MOST_ROWS, float_format=_figure, na_rep="-")
            blocks.append("\n".join(map(printable, table.split("\n"))))
        if self.notes:
            blocks.append("\n".join(wrapped(note, "Note: ") for note in self.notes))
        return "\n\n".join(blocks)

    def html(self) -> str:
        parts = [Markup("<p>{}</p>").format(printable(paragraph)) for paragraph in self.paragraphs]
        if self.table is not None:
            table = self.table.to_html(max_rows=MOST_ROWS, float_format=_figure, na_rep="-", escape=True)
            parts.append(Markup("".join(map(printable, table.split("\n")))))
        if self.plots:
            figure = Markup('<figure style="margin: 8px; color: black"><b>{}</b>{}</figure>')
            figures = Markup().join(figure.format(printable(title), svg(plot)) for title, plot in self.plots)
            parts.append(Markup('<div style="{}">{}</div>').format(PLOTS_STYLE, figures))
        parts += [Markup("<p><small>{}</small></p>").format(printable(note)) for note in self.notes]
        return str(Markup().join(parts))


def wrapped(text: str, head: str = "") -> str:
    indent = " " * len(head)
    return textwrap.fill(printable(text), WIDTH, initial_indent=head, subsequent_indent=indent, break_on_hyphens=False)


def framed(page: str) -> str:
    """A whole page goes in a frame, where its styles cannot reach the notebook's."""
    frame = Markup('<iframe sandbox title="linecheck report" style="{}" srcdoc="{}"></iframe>')
    return str(frame.format(FRAME_STYLE, str(page)))


def _figure(value: float) -> str:
    return number(value, 4)
