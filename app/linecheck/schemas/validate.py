"""The request and the answer of /v1/validate."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Annotated, Literal

from pydantic import Field

from linecheck.schemas.base import AnswerPart, Flags, Integers, Meta, Note, Numbers, RequestPart, Status
from linecheck.schemas.checks import Check
from linecheck.schemas.fit import DataSummary
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Cell, DataRequest, Names, Options, RowIndex, WeightType

# These options are about a fit, so they do nothing in a validation.
FOR_FITS = ("purpose", "focus", "tests", "group_by", "candidates", "variance_split", "plot_levels", "bins")

PredictionKind = Literal["mean", "probability", "quantile"]
Share = Annotated[float, Field(ge=1e-6, le=0.999999)]


class ValidationCheckName(StrEnum):
    """The name of a check of predictions. New checks may appear."""

    BIAS = auto()
    CALIBRATION = auto()
    SEGMENTS = auto()
    DRIFT = auto()
    INTERVALS = auto()
    DISTRIBUTION = auto()
    DATA_QUALITY = auto()


class PredictionSpec(RequestPart):
    """Which columns hold predictions that were made elsewhere, and how the rows were collected."""

    observed: str
    """The column of what happened."""
    predicted: str
    """The column of what the model said."""
    kind: PredictionKind | None = None
    """What `predicted` is. Otherwise a `quantile` if one is given, a `probability` if `observed` has two values, or
    else a `mean`."""
    quantile: Share | None = None
    """The share of rows that should lie at or below a predicted quantile, such as 0.9."""
    lower: str | None = None
    """The column of a prediction interval's lower bounds. Without `upper`, the interval is open above."""
    upper: str | None = None
    """The column of its upper bounds. Without `lower`, the interval is open below."""
    level: Share = 0.95
    """The share of rows that the intervals should hold."""
    simulated: Annotated[list[str], Field(min_length=10, max_length=2_000)] | None = None
    """Columns that each hold one draw from the model for every row. They give quantile residuals for any model."""
    features: Names | None = None
    """Columns along which to look for errors. Otherwise every other usable column, ids aside."""
    order_by: str | None = None
    """A column of numbers or dates giving the order in time. Drift is then checked, and carry-over allowed for."""
    rows_in_time_order: bool = False
    """True if the rows were sent in that order."""
    cluster_by: str | Annotated[list[str], Field(min_length=1, max_length=2)] | None = None
    """A column naming the person, household or site that rows share, or two that cross."""
    weights: str | None = None
    """A column or an expression, read as `weight_type` says. Zero drops the row."""
    weight_type: WeightType = "precision"
    """`precision`: each row's 1/variance. `sampling`: survey weights. `frequency`: how many times each row was seen."""
    where: dict[str, Annotated[list[Cell], Field(min_length=1)]] | None = None
    """Keep only rows whose column holds one of these values."""
    subset: str | None = None
    """Keep only rows that meet this condition, written as in R: `Month >= 7 & Wind < 15`."""
    exclude_rows: list[RowIndex] | None = None
    """Rows to leave out, by 0-based position in the data as sent."""
    reference_levels: dict[str, bool | int | float | str] | None = None
    """For an `observed` of two text values, the one that counts as 0. Otherwise the first, alphabetically."""
    column_types: dict[str, Literal["category", "number", "date"]] | None = None
    """Read these columns as the given type, whatever they look like."""


class ValidateRequest(DataRequest):
    """Data that hold predictions, and what happened."""

    predictions: PredictionSpec
    """The predictions to judge."""


@dataclass(kw_only=True)
class ValidationVerdict(AnswerPart):
    """The answer in brief."""

    ok: bool
    """The field to gate on: false from `options.fail_on` up, and when not assessed."""
    status: Status
    """The worst of the assessed checks."""
    unassessed: list[ValidationCheckName]
    """The checks that could not run."""
    primary_issue: ValidationCheckName | None
    """The check to deal with first; null unless the status is `warn` or `fail`."""
    summary: str
    """The verdict in a few sentences."""


@dataclass(kw_only=True)
class Scores(AnswerPart):
    """How good the predictions are. Means are weighted, and a score is null where it has no meaning."""

    n: int
    """The observations judged."""
    bias: float | None = None
    """The mean of observed minus predicted: positive where the predictions are too low."""
    rmse: float | None = None
    """The root mean squared error."""
    mae: float | None = None
    """The mean absolute error."""
    r_squared: float | None = None
    """1 − SSE/SST. It is negative where the predictions do worse than the average of these rows."""
    calibration_slope: float | None = None
    """Of observed on predicted; for probabilities, of a logistic fit on the log odds. It should be 1."""
    brier: float | None = None
    """The mean squared error of probabilities."""
    log_loss: float | None = None
    """The mean of minus the log of the probability given to what happened."""
    auc: float | None = None
    """The chance that a yes got a higher probability than a no."""
    share_below: float | None = None
    """The share of rows at or below a predicted quantile."""
    pinball_loss: float | None = None
    """The mean loss of a predicted quantile."""
    coverage: float | None = None
    """The share of rows within their intervals, bounds included."""


@dataclass(kw_only=True)
class Recalibration(AnswerPart):
    """A straight line that improves the predictions: intercept + slope × predicted."""

    intercept: float
    """In the data's units; for probabilities, in log odds."""
    slope: float
    """For probabilities, it multiplies the log odds. For a quantile it is 1."""
    loss: Literal["squared_error", "log_loss", "pinball_loss"]
    """What `gain` is a share of."""
    gain: float
    """The share of the loss that the line saves on rows that it was not fitted to, in five folds."""
    summary: str
    """The same, as a sentence."""


@dataclass(kw_only=True)
class Segment(AnswerPart):
    """A group or range of rows in which a check found something."""

    variable: str
    """The column that sets it apart."""
    where: str
    """Which rows, such as `age is at least 61`."""
    n: int
    """How many."""
    observed: float
    """Their mean. For a quantile, the share above it; for intervals, the share outside them."""
    expected: float
    """What the predictions make of that figure."""


@dataclass(kw_only=True)
class ValidationCheck(Check):
    """The judgement on one thing that predictions should get right."""

    explained_by: ValidationCheckName | None = None  # type: ignore[assignment]
    """Another check whose repair makes this alarm go away."""
    segments: list[Segment] = field(default_factory=list)
    """Where an alarm lies, worst first."""


@dataclass(kw_only=True)
class PredictedRows(AnswerPart):
    """Each row's prediction and error, as parallel arrays in row order."""

    sampled: bool
    """True if rows were left out to stay within `max_points`."""
    row: Integers
    """The position in the data as sent."""
    source_row: Integers | None
    """The row as the file's spreadsheet numbers it; null for JSON."""
    label: list[str] | None
    """The row's name, with `options.label`."""
    observed: Numbers
    """What happened."""
    predicted: Numbers
    """What the model said."""
    residual: Numbers
    """Observed minus predicted."""
    covered: Flags | None
    """Whether the interval holds the row; null without one."""
    quantile_residual: Numbers | None
    """With `simulated`: standard normal if the model is right."""


@dataclass(kw_only=True)
class Validation(AnswerPart):
    """Whether predictions that were made elsewhere can be trusted."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: ValidationVerdict
    """The answer in brief."""
    scores: Scores
    """How good the predictions are."""
    recalibration: Recalibration | None
    """Where bias or calibration is at fault, and a straight line would help."""
    predictions: PredictionSpec
    """The predictions as they were asked for, with `kind` and `features` filled in."""
    options: Options
    """The options in force."""
    data: DataSummary
    """Which rows were used and how the columns were read."""
    checks: dict[str, ValidationCheck]
    """Those that apply of `bias`, `calibration`, `segments`, `drift`, `intervals`, `distribution`, `data_quality`."""
    observations: PredictedRows | None
    """Each row's error; null with `observations: "none"`."""
    plots: list[Plot]
    """Plots as arrays."""
    notes: list[Note]
    """Anything else worth knowing."""
