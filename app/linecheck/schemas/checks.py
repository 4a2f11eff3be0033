"""Checks and the verdict, as reported."""

from dataclasses import dataclass, field
from typing import Literal

from linecheck.schemas.base import Action, AnswerPart, CheckName, Status

MOST_ROWS = 100


@dataclass(kw_only=True)
class TestResult(AnswerPart):
    """One statistical test. (`name`, `variable`, `level`) is unique within a check."""

    name: str
    """Which test. New tests may appear."""
    variable: str | None = None
    """The variable tested, if one is."""
    level: str | None = None
    """The subgroup tested, if one is."""
    method: str
    """What was computed."""
    statistic: float | None
    """The test statistic; a t statistic keeps its sign."""
    df: list[float] = field(default_factory=list)
    """Its degrees of freedom, if it has any."""
    p_value: float | None
    """Before any allowance for the other tests."""
    alternative: str | None = None
    """The direction of the test, where it has a choice."""
    decisive: bool = False
    """True for tests that decide the status; the others are there to match with R."""


@dataclass(kw_only=True)
class Skipped(AnswerPart):
    """A test that could not run."""

    name: str
    """Which test."""
    reason: str
    """Why not."""


@dataclass(kw_only=True)
class Effect(AnswerPart):
    """The size of the departure, and the sizes from which it matters."""

    name: str
    """What is measured."""
    value: float | None
    """Its size. Size alone raises no alarm: that takes evidence too."""
    warn_at: float
    """The size from which evidence gives `warn`."""
    fail_at: float | None
    """The size from which strong evidence gives `fail`; null where this measure can only warn."""


@dataclass(kw_only=True)
class Check(AnswerPart):
    """The judgement on one assumption."""

    status: Status
    """`pass`: nothing found that matters. `warn`: modest or uncertain. `fail`: large enough to mislead."""
    summary: str
    """What was seen, where, how large, and what it does to the results."""
    effect: Effect | None = None
    """The size of the departure; null when not assessed."""
    explained_by: CheckName | None = None
    """Another check whose repair makes this alarm go away."""
    tests: list[TestResult] = field(default_factory=list)
    """The tests that ran."""
    skipped: list[Skipped] = field(default_factory=list)
    """The tests that could not."""
    rows: list[int] = field(default_factory=list)
    """Flagged rows, most influential first, at most 100."""
    source_rows: list[int] | None = None
    """The same rows as the file's spreadsheet numbers them; null for JSON."""
    row_count: int = 0
    """How many rows are flagged in all."""
    advice: list[str] = field(default_factory=list)
    """What to do, most useful first."""
    actions: list[Action] = field(default_factory=list)
    """The fields of the request that follow the advice, or answer the questions. An alarm always has one."""
    questions: list[str] = field(default_factory=list)
    """What to ask about the data that no test can answer."""
    plots: list[str] = field(default_factory=list)
    """Ids of the returned plots that show this check, those that bear on its summary first."""
    about_plots: str | None = None
    """Why these plots may show a pattern that the summary does not count, where another problem could leave one."""


@dataclass(kw_only=True)
class Clustering(AnswerPart):
    """How alike the rows of a cluster are."""

    clusters: int
    """The number of clusters."""
    intraclass_correlation: float
    """The share of residual variance that lies between clusters."""
    effective_sample_size: float
    """The number of independent rows that would give as precise a mean."""


@dataclass(kw_only=True)
class SpatialCorrelation(AnswerPart):
    """How alike the residuals of neighbouring places are."""

    morans_i: float
    """Moran's I."""
    expected: float
    """Its mean under independence."""
    neighbours: int
    """How many nearest places each is compared with."""


@dataclass(kw_only=True)
class IndependenceCheck(Check):
    """The judgement on independence."""

    basis: Literal["declared", "row_order_only"]
    """`declared` with an order, cluster, candidate or coordinates. Row order alone can only warn."""
    clustering: Clustering | None = None
    """With `cluster_by`."""
    spatial: SpatialCorrelation | None = None
    """With `coordinates`."""


@dataclass(kw_only=True)
class CoefficientShift(AnswerPart):
    """How a coefficient moves when the flagged rows are left out."""

    term: str
    """The coefficient."""
    estimate: float
    """With every row."""
    estimate_without: float
    """Without the flagged rows."""
    standard_errors: float | None
    """The move, in classical standard errors of the fit with every row."""


@dataclass(kw_only=True)
class InfluenceCheck(Check):
    """The judgement on outlying and influential rows."""

    shifts: list[CoefficientShift] = field(default_factory=list)
    """The coefficients that move most, largest first, at most 10."""


@dataclass(kw_only=True)
class FlaggedGroup(AnswerPart):
    """A group that stands out, or on which an estimate hangs."""

    group: str
    """The grouping, as in `fit.random_effects`."""
    level: str
    """The group's own name."""
    term: str
    """The effect in which it stands out."""


@dataclass(kw_only=True)
class RandomEffectsCheck(Check):
    """The judgement on a mixed model's groups."""

    groups: list[FlaggedGroup] = field(default_factory=list)
    """The flagged groups, most extreme first. `rows` holds their rows."""


@dataclass(kw_only=True)
class Trust(AnswerPart):
    """What can still be used."""

    estimates: Status
    """The coefficients themselves."""
    confidence_intervals: Status
    """The classical intervals and p-values."""
    recommended_intervals: Status
    """Each coefficient's `recommended` interval and p-value."""
    prediction_intervals: Status
    """The classical intervals for new rows."""


@dataclass(kw_only=True)
class Verdict(AnswerPart):
    """The answer in brief."""

    ok: bool
    """The field to gate on: false where `headline` reaches `options.fail_on`, or is not assessed."""
    headline: Status
    """The status of what was asked: the worse of the focus's and the purpose's or, with neither, the model's."""
    status: Status
    """The worst of the assessed checks, collinearity aside."""
    unassessed: list[CheckName]
    """The checks that could not run."""
    primary_issue: CheckName | None
    """The check to repair first; null unless the status is `warn` or `fail`."""
    summary: str
    """What can be used, what is wrong and what to do, in at most 60 words. It leads with any focus."""
    trust: Trust
    """A status for each use of the model."""
