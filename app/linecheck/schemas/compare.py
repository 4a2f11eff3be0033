"""The answer of /v1/compare."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, CheckName, Meta, Note, Status
from linecheck.schemas.fit import FTest
from linecheck.schemas.report import Report


@dataclass(kw_only=True)
class NestedTest(FTest):
    """R's `anova` of two models, one of which contains the other."""

    against: int
    """The position in `models` of the nearest earlier model that is nested with this one."""


@dataclass(kw_only=True)
class ComparedModel(AnswerPart):
    """One model's line in the comparison."""

    formula: str
    """The formula in R's spelling."""
    n: int
    """Rows used."""
    rank: int
    """Coefficients estimated."""
    status: Status
    """The verdict's status."""
    primary_issue: CheckName | None
    """The check to repair first."""
    adj_r_squared: float | None
    """On the model's own response scale, so not comparable across transforms."""
    comparable: bool
    """Whether its likelihood can be compared with the first model's: the same rows and the same response column."""
    reason: str | None
    """Why not, when it cannot."""
    log_likelihood: float | None
    """On the scale of the untransformed response."""
    aic: float | None
    """On the scale of the untransformed response; lower is better."""
    bic: float | None
    """On the scale of the untransformed response; lower is better."""
    delta_aic: float | None
    """`aic` minus the lowest among the comparable models."""
    f_test: NestedTest | None
    """The test against an earlier model that is nested with this one."""


@dataclass(kw_only=True)
class CoefficientPath(AnswerPart):
    """One coefficient across the models, in their order; null where a model lacks it."""

    term: str
    """The coefficient."""
    estimate: list[float | None]
    """Its estimates."""
    ci_low: list[float | None]
    """Lower bounds of the recommended intervals."""
    ci_high: list[float | None]
    """Upper bounds of the recommended intervals."""
    change: list[float | None]
    """The estimate minus that of the first model which has the term and the same response."""


@dataclass(kw_only=True)
class Comparison(AnswerPart):
    """Several models of one data set, side by side."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    summary: str
    """Which model to prefer, and why."""
    table: list[ComparedModel]
    """A line for each model, in the order of `models`."""
    coefficients: list[CoefficientPath]
    """How each coefficient moves from model to model."""
    reports: list[Report]
    """The full reports, in the order of `models`."""
    notes: list[Note]
    """Anything else worth knowing."""
