"""An answer in the format that was asked for. HTTP, the library and the command all write through here."""

from collections.abc import Container
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal

from linecheck.errors import InputError
from linecheck.prose import listing, quote
from linecheck.render import markups
from linecheck.render.displays import display_of
from linecheck.render.html import html_report
from linecheck.render.image import chosen_plots, image
from linecheck.render.text import text_report
from linecheck.render.tidy import TABLES, check_part, csv_text, tidy
from linecheck.schemas.batch import Batch, BatchRow
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.files import FileTable
from linecheck.schemas.regression_table import RegressionTable

Format = Literal["json", "text", "html", "csv", "ndjson", "markdown", "latex", "svg", "png", "pdf"]
REPORTS: tuple[Format, ...] = ("json", "text", "html")
IMAGES: tuple[Format, ...] = ("svg", "png", "pdf")
OWN_FORMATS: dict[type, tuple[Format, ...]] = {Batch: ("ndjson",), RegressionTable: ("markdown", "latex")}
ENDINGS: dict[str, Format] = {"txt": "text", "htm": "html", "jsonl": "ndjson", "md": "markdown", "tex": "latex"}
MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "text": "text/plain",
    "html": "text/html",
    "csv": "text/csv",
    "ndjson": "application/x-ndjson",
    "markdown": "text/markdown",
    "latex": "text/x-tex",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
}


@dataclass(frozen=True)
class Wanted:
    format: Format = "json"
    part: str | None = None
    """Which of the answer's tables a CSV holds."""
    plot: str | None = None
    """The id or the kind of plot that an image shows, in place of the overview."""

    def trimmed(self, options: Container[str]) -> dict[str, Any]:
        """The options that spare what this format would not show. `options` are those that the caller set."""
        if self.format in ("json", "ndjson"):
            return {}
        if self.format != "html" and self.format not in IMAGES:
            return {"observations": "none", "plots": []}
        every_kind = {"plots": "all"} if self.plot and "plots" not in options else {}
        return {"observations": "none", "plot_format": "arrays", **every_kind}


@cache
def formats_of(answer: type) -> tuple[Format, ...]:
    if answer is FileTable:
        return ("json",)
    tables: tuple[Format, ...] = ("csv",) if answer in TABLES else ()
    has_plots = any(field.name in ("plots", "panels") for field in fields(answer))
    return (*REPORTS, *tables, *OWN_FORMATS.get(answer, ()), *(IMAGES if has_plots else ()))


def wanted_of(answer: type, name: str, part: str | None = None, plot: str | None = None) -> Wanted:
    """Refuses what this kind of answer cannot be written as, before any work is done."""
    offered = formats_of(answer)
    if (answer_format := next((known for known in offered if known == name), None)) is None:
        choices = listing(offered, len(offered), "or")
        raise InputError(f"This answer has no format {quote(name)}. It comes as {choices}.")
    if part is not None:
        if answer_format != "csv":
            raise InputError("part chooses the table that a CSV holds, so it needs the format csv.")
        check_part(answer, part)
    if plot is not None and answer_format not in IMAGES:
        raise InputError("plot chooses what an image shows, so it needs the format svg, png or pdf.")
    return Wanted(answer_format, part, plot)


def format_of_file(path: Path) -> str:
    ending = path.suffix.lower().removeprefix(".")
    return ENDINGS.get(ending, ending)


def written(answer: Any, wanted: Wanted) -> bytes:
    match answer_format := wanted.format:
        case "json":
            return json_bytes(answer)
        case "text":
            return as_text(answer).encode()
        case "html":
            return as_page(answer).encode()
        case "csv":
            return csv_text(tidy(answer, wanted.part)).encode()
        case "ndjson":
            return json_lines(answer.rows) + last_line(answer)
        case "markdown" | "latex":
            return getattr(answer, answer_format).encode()
        case "svg" | "png" | "pdf":
            return image(chosen_plots(answer, wanted.plot), answer_format)


def as_text(answer: Any) -> str:
    if isinstance(answer, RegressionTable):
        return markups.text(answer)
    return f"{display.text()}\n" if (display := display_of(answer)) else text_report(answer)


def as_page(answer: Any) -> str:
    if isinstance(answer, RegressionTable):
        return answer.html
    return display.page() if (display := display_of(answer)) else html_report(answer)


def json_lines(rows: list[BatchRow]) -> bytes:
    return b"".join(json_bytes(row) + b"\n" for row in rows)


def last_line(batch: Batch) -> bytes:
    """Rows that are streamed leave before their q-values can be known, so this line has them, row by row."""
    q_values = [
        {part: [c.q_value for c in getattr(row, part) or ()] for part in ("coefficients", "zero_coefficients")}
        | {"focus": row.focus and row.focus.q_value}
        for row in batch.rows
    ]
    return (
        json_bytes({"meta": batch.meta, "summary": batch.summary, "q_values": q_values, "notes": batch.notes}) + b"\n"
    )
