"""The functions' keywords, which are the fields of the request's schemas.

At run time the schemas alone decide what is taken. The classes here repeat them for type checkers and editors, and a
test fails if they differ.
"""

from typing import Literal, TypedDict

from pydantic.fields import FieldInfo

from linecheck.limits import Limits
from linecheck.schemas.files import DateOrder, Decimal, Upload
from linecheck.schemas.requests import (
    Cell,
    FamilyName,
    LinkName,
    ModelSpec,
    Options,
    Purpose,
    StandardErrorMethod,
    WeightType,
)
from linecheck.schemas.validate import FOR_FITS, PredictionKind, PredictionSpec

Part = Literal["model", "predictions", "options", "reading", "limits"]
FIELDS: dict[Part, dict[str, FieldInfo]] = {
    "model": {name: about for name, about in ModelSpec.model_fields.items() if name != "formula"},
    "options": dict(Options.model_fields),
    "reading": {name: about for name, about in Upload.model_fields.items() if name != "file"},
    "limits": dict(Limits.model_fields),
}
VALIDATION_FIELDS: dict[Part, dict[str, FieldInfo]] = {
    "predictions": dict(PredictionSpec.model_fields),
    "options": {name: about for name, about in FIELDS["options"].items() if name not in FOR_FITS},
    "reading": FIELDS["reading"],
    "limits": FIELDS["limits"],
}


class ModelKeywords(TypedDict, total=False):
    response: str | None
    predictors: list[str] | None
    intercept: bool | None
    family: FamilyName
    link: LinkName | None
    estimator: Literal["maximum_likelihood", "firth"]
    zeros: Literal["hurdle", "inflated"] | None
    zero_formula: str | None
    weights: str | None
    weight_type: WeightType
    where: dict[str, list[Cell]] | None
    subset: str | None
    exclude_rows: list[int] | None
    order_by: str | None
    rows_in_time_order: bool
    period: int | None
    cluster_by: str | list[str] | None
    variance_by: str | None
    correlation: Literal["ar1"] | None
    absorb: list[str] | None
    coordinates: dict[str, str] | None
    one_per: str | None
    every_nth: int | None
    reference_levels: dict[str, bool | int | float | str] | None
    column_types: dict[str, Literal["category", "number", "date"]] | None
    standard_errors: Literal["auto", StandardErrorMethod]


class PredictionKeywords(TypedDict, total=False):
    observed: str
    predicted: str
    kind: PredictionKind | None
    quantile: float | None
    lower: str | None
    upper: str | None
    level: float
    simulated: list[str] | None
    features: list[str] | None
    order_by: str | None
    rows_in_time_order: bool
    cluster_by: str | list[str] | None
    weights: str | None
    weight_type: WeightType
    where: dict[str, list[Cell]] | None
    subset: str | None
    exclude_rows: list[int] | None
    reference_levels: dict[str, bool | int | float | str] | None
    column_types: dict[str, Literal["category", "number", "date"]] | None


class OptionKeywords(TypedDict, total=False):
    alpha: float
    fail_on: Literal["warn", "fail"]
    purpose: Purpose
    focus: str | dict[str, Cell] | None
    thresholds: dict[str, dict[str, float | None]]
    confidence: float
    tests: Literal["default", "all"]
    group_by: list[str] | None
    candidates: list[str] | Literal["all"]
    label: str | None
    variance_split: float | None
    plots: list[str] | Literal["default", "all"]
    plot_variables: list[str] | None
    plot_levels: list[str] | None
    plot_format: Literal["arrays", "vega_lite"]
    observations: Literal["sample", "all", "none"]
    max_points: int
    bins: int | None
    seed: int


class ReadingKeywords(TypedDict, total=False):
    file_name: str | None
    sheet: str | None
    encoding: Literal["utf-8", "utf-16", "windows-1252"] | None
    delimiter: Literal[",", ";", "|", "\t", " ", "tab", "space"] | None
    decimal: Decimal | None
    date_order: DateOrder | None
    skip_rows: int | None
    missing_values: dict[str, list[str]] | None


class LimitKeywords(TypedDict, total=False):
    max_body_bytes: int
    max_answer_bytes: int
    max_values: int
    max_rows: int
    max_columns: int
    max_design_cells: int
    max_coefficients: int
    max_levels: int
    max_models: int
    max_formula_length: int
    max_workbook_bytes: int


class Keywords(ModelKeywords, OptionKeywords, ReadingKeywords, LimitKeywords):
    """Every keyword that the functions share."""


class ValidationKeywords(PredictionKeywords, OptionKeywords, ReadingKeywords, LimitKeywords):
    """Every keyword of `validate`."""
