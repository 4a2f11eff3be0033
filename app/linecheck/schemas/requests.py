"""What callers send."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, WithJsonSchema

from linecheck.schemas.base import RequestPart

Cell = bool | int | float | str | None
RowIndex = Annotated[int, Field(ge=0, le=2**53)]
Names = Annotated[list[str], Field(max_length=2_000)]
Purpose = Literal["any", "explain", "predict"]
WeightType = Literal["precision", "sampling", "frequency"]
FamilyName = Literal["gaussian", "binomial", "quasibinomial", "poisson", "quasipoisson", "negative_binomial", "gamma"]
LinkName = Literal["logit", "probit", "cloglog", "log", "sqrt", "inverse", "identity"]
StandardErrorMethod = Literal[
    "classical",
    "hc0",
    "hc1",
    "hc2",
    "hc3",
    "hc2_bm",
    "hc2_floored",
    "cr1",
    "cr2",
    "newey_west",
    "ar_hac",
    "spatial",
    "survey",
]

_CELL = {"type": ["number", "string", "boolean", "null"]}
_CELLS = {"type": "array", "items": _CELL}
_RECORD = {"type": "object", "additionalProperties": _CELL}

# Validating millions of cells through pydantic doubles time and memory, so linecheck.data checks them instead.
Data = Annotated[
    Any,
    WithJsonSchema(
        {
            "anyOf": [
                {"title": "Columns", "type": "object", "additionalProperties": _CELLS},
                {"title": "Records", "type": "array", "items": _RECORD},
                {"title": "pandas to_json()", "type": "object", "additionalProperties": _RECORD},
                {
                    "title": "pandas to_json(orient='split')",
                    "type": "object",
                    "required": ["columns", "data"],
                    "properties": {"columns": _CELLS, "index": _CELLS, "data": {"type": "array", "items": _CELLS}},
                },
            ]
        }
    ),
]


class Coordinates(RequestPart):
    """The columns that say where each row was observed. Give `x` and `y`, or `longitude` and `latitude`."""

    x: str | None = None
    """Distance along one axis of a plane."""
    y: str | None = None
    """Distance along the other, in the same unit."""
    longitude: str | None = None
    """Degrees east."""
    latitude: str | None = None
    """Degrees north."""

    @property
    def columns(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class ModelSpec(RequestPart):
    """Everything that decides the fit and its inference. Give `formula`, or `response` and `predictors`."""

    formula: str | None = None
    """The model in R's syntax, such as `log(price) ~ area * district`."""
    response: str | None = None
    """Instead of `formula`: the response's column name, never parsed."""
    predictors: Names | None = None
    """With `response`: the predictors' column names, never parsed."""
    intercept: bool | None = None
    """With `response`: false fits no intercept."""
    family: FamilyName = "gaussian"
    """`gaussian` is least squares. `binomial` takes 0 and 1, two text values, `cbind(successes, failures)`, or a share
    with its trials as `weights`. `poisson` and `negative_binomial` take counts, and `gamma` positive amounts. The quasi
    families estimate the dispersion, and take fractions too."""
    link: LinkName | None = None
    """The scale on which effects add up. As in R, the default is `logit` for successes, `log` for counts and `inverse`
    for `gamma`."""
    estimator: Literal["maximum_likelihood", "firth"] = "maximum_likelihood"
    """`firth` reduces the bias of a binomial or Poisson fit, and keeps its estimates finite under separation."""
    zeros: Literal["hurdle", "inflated"] | None = None
    """Gives the zeros a part of their own. In a `hurdle` that part decides whether a count or a gamma amount is above
    zero. With `inflated` it adds extra zeros to those that a count has by chance."""
    zero_formula: str | None = None
    """With `zeros`: the zero part's terms, such as `~ age`. Otherwise the formula's, without its offset."""
    weights: str | None = None
    """A column or an expression, read as `weight_type` says. Zero drops the row."""
    weight_type: WeightType = "precision"
    """`precision`: each row's 1/variance. `sampling`: survey weights, which say nothing of spread. `frequency`: how
    many times each row was seen."""
    where: dict[str, Annotated[list[Cell], Field(min_length=1)]] | None = None
    """Keep only rows whose column holds one of these values."""
    subset: str | None = None
    """Keep only rows that meet this condition, written as in R: `Month >= 7 & Wind < 15`."""
    exclude_rows: list[RowIndex] | None = None
    """Rows to leave out, by 0-based position in the data as sent."""
    order_by: str | None = None
    """A column of numbers or dates giving the order of collection."""
    rows_in_time_order: bool = False
    """True if the rows were sent in the order of collection."""
    period: Annotated[int, Field(ge=2, le=10_000)] | None = None
    """Rows per season (12 for months). Worked out from dates when not given."""
    cluster_by: str | Annotated[list[str], Field(min_length=1, max_length=2)] | None = None
    """A column naming the person, household or site that rows share, or two that cross, such as firm and year."""
    variance_by: str | None = None
    """A category whose levels each get a residual variance of their own, estimated by REML."""
    correlation: Literal["ar1"] | None = None
    """`ar1`: errors carry over along the order, within any clusters or groups. They fade over gaps in time."""
    absorb: Annotated[list[str], Field(max_length=10)] | None = None
    """Columns whose levels each get an intercept that is not reported. `y ~ x | firm + year` means the same."""
    coordinates: Coordinates | None = None
    """Where each row was observed, so that likeness between nearby places is tested and allowed for."""
    one_per: str | None = None
    """Keep only the first row of each value of this column."""
    every_nth: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """Keep every nth row, in order."""
    reference_levels: dict[str, bool | int | float | str] | None = None
    """The level that each category's coefficients are compared with. Otherwise the first, alphabetically. For a
    response of two values, the one that counts as 0."""
    column_types: dict[str, Literal["category", "number", "date"]] | None = None
    """Read these columns as the given type, whatever they look like. A `date` is ISO text, or pandas' milliseconds
    since 1970."""
    standard_errors: Literal["auto", StandardErrorMethod] = "auto"
    """The method behind `recommended`. `auto` follows the design: `spatial` for coordinates, `survey` for
    sampling weights, `cr2` for clusters, `ar_hac` for an order, otherwise `hc2_bm`. In a GLM that last is
    `hc2_floored`, or `classical` for a binomial yes or no."""

    @property
    def has_error_structure(self) -> bool:
        return self.variance_by is not None or self.correlation is not None

    @property
    def cluster_columns(self) -> list[str]:
        return [self.cluster_by] if isinstance(self.cluster_by, str) else list(dict.fromkeys(self.cluster_by or ()))

    @property
    def design_columns(self) -> list[str]:
        """Those that say how the rows were collected, the order aside."""
        places = self.coordinates.columns.values() if self.coordinates else ()
        return [*self.cluster_columns, *filter(None, [self.one_per]), *places]


class Sizes(RequestPart):
    """The sizes from which one measure raises an alarm. One that is left out keeps its default."""

    warn_at: Annotated[float, Field(gt=0)] | None = None
    """The size from which evidence gives `warn`."""
    fail_at: Annotated[float, Field(gt=0)] | None = None
    """The size from which strong evidence gives `fail`; null never to fail."""


class Change(RequestPart):
    """A predictor's change from one value to another."""

    model_config = ConfigDict(serialize_by_alias=True)

    variable: str
    """The predictor."""
    start: bool | int | float | str = Field(alias="from")
    """The value to measure from: a number, a date or a level."""
    to: bool | int | float | str
    """The value to measure to."""


class Options(RequestPart):
    """What to report and how strictly to judge. No option changes the fit."""

    alpha: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    """About how often data that meet every assumption raise any alarm in the whole report."""
    fail_on: Literal["warn", "fail"] = "fail"
    """The status from which `verdict.ok` is false."""
    purpose: Purpose = "any"
    """What the model is for. With `explain`, `verdict.ok` follows only the estimates and recommended intervals; with
    `predict`, only the estimates and prediction intervals. No status changes."""
    focus: str | Change | None = None
    """The effect that matters: a predictor, an interaction such as `treat:post`, or a change between two values. The
    answer's `focus` says whether it survives a list of stresses, and `verdict.ok` follows that."""
    thresholds: Annotated[dict[str, Sizes], Field(max_length=100)] = {}  # noqa: RUF012
    """Other sizes from which a departure matters, by the name that a check's `effect` gives its measure."""
    confidence: Annotated[float, Field(ge=0.01, le=0.999999)] = 0.95
    """The level of intervals and bands."""
    tests: Literal["default", "all"] = "default"
    """`all` adds the slower and less used reference tests."""
    group_by: Names | None = None
    """Columns whose subgroups are checked separately. Otherwise the model's categories and few-valued numbers."""
    candidates: Names | Literal["all"] = []  # noqa: RUF012
    """Columns outside the model to test and plot the residuals against."""
    label: str | None = None
    """A column that names rows in text and plots."""
    variance_split: float | None = None
    """The fitted value at which `variance_ratio` splits the rows. Otherwise the median."""
    plots: Names | Literal["default", "all"] = "default"
    """Which plot kinds to return; `[]` for none."""
    plot_variables: Annotated[list[str], Field(max_length=50)] | None = None
    """For kinds drawn per variable: draw these instead of the few most telling."""
    plot_levels: Annotated[list[str], Field(max_length=50)] | None = None
    """For kinds drawn per level: draw these instead of the few most telling."""
    plot_format: Literal["arrays", "vega_lite"] = "arrays"
    """`vega_lite` adds a finished Vega-Lite spec to each plot."""
    observations: Literal["sample", "all", "none"] = "sample"
    """Which rows `observations` holds. `sample` is every row up to `max_points`."""
    max_points: Annotated[int, Field(ge=10, le=1_000_000)] = 2000
    """The most points in a plot. Thinning keeps flagged rows and extremes; statistics always use every row."""
    bins: Annotated[int, Field(ge=1, le=1000)] | None = None
    """The number of histogram bins. Otherwise chosen from the data."""
    seed: Annotated[int, Field(ge=0, le=2**53)] = 0
    """The seed for anything simulated."""


class DataRequest(RequestPart):
    data: Data
    """The table: columns, records, or what pandas' `to_json` writes. `null` is a missing value."""
    options: Options = Field(default_factory=Options)
    """What to report and how strictly to judge."""


class DiagnoseRequest(DataRequest):
    """Data and one model."""

    model: ModelSpec
    """The model to fit."""


class CompareRequest(DataRequest):
    """Data and several models."""

    models: Annotated[list[ModelSpec], Field(min_length=1, max_length=10)]
    """The models to set side by side."""


class PredictRequest(DiagnoseRequest):
    """Data, a model, and the rows to predict."""

    new_data: Data
    """The predictors' values, in any shape that `data` takes."""


class EffectsRequest(DiagnoseRequest):
    """Data, a model, and which of its effects to give."""

    variables: Annotated[list[str], Field(min_length=1, max_length=2_000)] | None = None
    """The predictors to report, by column name, or interactions such as `treat:post`. Otherwise every predictor."""
    at: (
        Annotated[dict[str, Annotated[list[Cell], Field(min_length=1, max_length=100)]], Field(max_length=10)] | None
    ) = None
    """Predictors to hold at chosen values: each effect is given at every combination of them."""
    by: str | None = None
    """A column: each effect is averaged over the rows of each of its values."""
    pairs: Literal["reference", "all"] = "reference"
    """Compare each level of a category with the reference level, or all pairs with Tukey's adjustment."""
    groups: Literal["average", "typical"] = "average"
    """In a generalized mixed model: average over the groups' random effects, or set them to zero."""


class CoverageRequest(DiagnoseRequest):
    """Data, a model, and the groups to fit it in."""

    by: str
    """The column whose values form the groups."""
    term: str | None = None
    """The coefficient to compare, as the report names it. Otherwise the first after the intercept."""


class LineupRequest(DiagnoseRequest):
    """Data, a model, and the plot to hide among decoys."""

    kind: Literal["residuals_vs_fitted", "qq"] = "residuals_vs_fitted"
    """The plot that every panel shows."""


class BatchRequest(DiagnoseRequest):
    """Data, a model, and what to fit it for each of. Give `by`, `responses` or both."""

    by: str | Annotated[list[str], Field(min_length=1, max_length=10)] | None = None
    """The columns whose values form the groups. Each group is fitted as a table of its own."""
    responses: Annotated[list[str], Field(min_length=1)] | None = None
    """Columns that take the response's place in turn, inside any transform of it."""


class RegressionTableRequest(CompareRequest):
    """Data, the models to tabulate, and how."""

    names: Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=10)] | None = None
    """A heading for each model. Otherwise they are numbered."""
    standardized: bool = False
    """True for standardized coefficients in place of the estimates."""
    digits: Annotated[int, Field(ge=1, le=10)] = 3
    """Significant digits of the estimates."""
