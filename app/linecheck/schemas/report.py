"""The answers of /v1/diagnose and /v1/checks."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, Meta, Note
from linecheck.schemas.checks import Check, IndependenceCheck, InfluenceCheck, Verdict
from linecheck.schemas.effects import Focus
from linecheck.schemas.fit import DataSummary, FitSummary, Observations
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import ModelSpec, Options


@dataclass(kw_only=True)
class Report(AnswerPart):
    """The fit, every check, the verdict and the plots."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """The answer in brief."""
    focus: Focus | None
    """With `options.focus`: whether that one effect can be used."""
    model: ModelSpec
    """The model as it was asked for. Post it with the same data and `options` to get this answer again."""
    options: Options
    """The options in force."""
    data: DataSummary
    """Which rows were used and how the columns were read."""
    fit: FitSummary
    """The fitted model."""
    checks: dict[str, Check]
    """The judgement on each assumption."""
    observations: Observations | None
    """Measures for each row; null with `observations: "none"`."""
    plots: list[Plot]
    """Plots as arrays."""
    notes: list[Note]
    """Anything else worth knowing."""


@dataclass(kw_only=True)
class CheckReport(AnswerPart):
    """The report cut to one check."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    data: DataSummary
    """Which rows were used and how the columns were read."""
    check: IndependenceCheck | InfluenceCheck | Check
    """The judgement, the same as in the full report."""
    plots: list[Plot]
    """The plots that show this check."""
    notes: list[Note]
    """Anything else worth knowing."""
