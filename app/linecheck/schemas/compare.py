"""The answer of /v1/compare."""

from dataclasses import dataclass, field
from typing import Literal

from linecheck.schemas.base import AnswerPart, CheckName, Meta, Note, Status
from linecheck.schemas.fit import FTest, RecommendedTest
from linecheck.schemas.report import Report

HeldOut = Literal["clusters", "later_rows", "rows"]


@dataclass(kw_only=True)
class NestedTest(FTest):
    """R's `anova` of two models, one of which contains the other."""

    against: int
    """The position in `models` of the nearest earlier model that is nested with this one."""
    recommended: RecommendedTest
    """The same question under the larger model's recommended errors. This is the test to report."""


@dataclass(kw_only=True)
class ComparedModel(AnswerPart):
    """One model's line in the comparison."""

    formula: str
    """The formula in R's spelling."""
    n: int
    """Rows compared: those that all the models use, unless they share too few."""
    rank: int
    """Coefficients estimated."""
    status: Status
    """The verdict's status."""
    primary_issue: CheckName | None
    """The check to repair first."""
    adj_r_squared: float | None
    """On the model's own response scale, so not comparable across transforms."""
    comparable: bool
    """Whether its likelihood can be compared with the others': the same rows and the same response column.
    A quasi family has none, and that of counts cannot be compared with that of amounts."""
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
    cross_validated_error: float | None = None
    """The root mean square error in predicting the untransformed response of held-out rows; lower is better. Null for
    another response than most models have, or where it cannot be refitted to predict most of the same rows."""
    f_test: NestedTest | None
    """The test against an earlier model that is nested with this one."""


@dataclass(kw_only=True)
class CrossValidation(AnswerPart):
    """How the cross-validated errors were found. Every model is scored on the same rows."""

    held_out: HeldOut
    """Whole clusters or regions; else blocks of later rows, each predicted from earlier ones; else rows at random."""
    folds: int
    """How many sets of rows were held out in turn."""
    rows: int
    """Rows scored."""
    summary: str
    """Which model predicts best, and whether that could be chance."""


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
    preferred: int | None
    """The position in `models` of the one that the summary prefers; null if none can be compared."""
    table: list[ComparedModel]
    """A line for each model, in the order of `models`."""
    cross_validation: CrossValidation | None
    """Null if there are too few rows to hold any out."""
    coefficients: list[CoefficientPath]
    """How each coefficient moves from model to model."""
    reports: list[Report]
    """The full reports, in the order of `models`."""
    notes: list[Note]
    """Anything else worth knowing."""
