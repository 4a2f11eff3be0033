"""Plots that show themselves in a notebook, and save as files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from linecheck.errors import InputError
from linecheck.prose import listing, printable, quote
from linecheck.render.image import MOST_PLOTS, ImageFormat, Titled, image, svg_document
from linecheck.schemas import plots


class Panel:
    """Several plots as one image."""

    def __init__(self, titled: Sequence[Titled]) -> None:
        self._titled = titled

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as SVG, PNG or PDF, by the path's ending. The last two need the `images` extra."""
        file = Path(path).expanduser()
        for image_format in get_args(ImageFormat):
            if file.suffix.lower() == f".{image_format}":
                file.write_bytes(image(self._titled, image_format))
                return
        raise InputError(f"A plot saves as .svg, .png or .pdf, and {quote(file.name)} is none of them.")

    def to_svg(self) -> str:
        return svg_document(self._titled)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<Panel: {listing([printable(title) for title, _ in self._titled], MOST_PLOTS)}>"


class Plot(Panel, plots.Plot):
    """One plot. Its attributes are those of the HTTP answer."""

    def __init__(self, title: str, plot: plots.Plot) -> None:
        vars(self).update(vars(plot))
        super().__init__([(title, plot)])

    def __repr__(self) -> str:
        return f"<Plot {quote(self.id)}: {printable(self.title)}>"
