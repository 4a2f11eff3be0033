"""The answer of /v1/regression_table."""

from dataclasses import dataclass, field
from typing import Literal

from linecheck.schemas.base import AnswerPart, Meta, Note
from linecheck.schemas.checks import Verdict


@dataclass(kw_only=True)
class TableRow(AnswerPart):
    """One line of the table."""

    kind: Literal["estimate", "interval", "fit"]
    """An `interval` lies under its `estimate`. The figures of the `fit` come last."""
    label: str
    """The term or the figure; empty for an interval."""
    cells: list[str]
    """One for each model; empty where a model lacks it."""


@dataclass(kw_only=True)
class RegressionTable(AnswerPart):
    """Models side by side, as a paper prints them."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdicts: list[Verdict]
    """One for each model."""
    headings: list[str]
    """The models' names."""
    rows: list[TableRow]
    """From top to bottom."""
    footnotes: list[str]
    """What the figures are, and what the checks found."""
    markdown: str = ""
    """The table as GitHub and pandoc read it."""
    latex: str = ""
    """The table for LaTeX. It needs the booktabs package."""
    html: str = ""
    """The table with its styles inline, so that it keeps them when pasted into Word."""
    notes: list[Note]
    """Anything else worth knowing."""
