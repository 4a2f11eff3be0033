"""All that defines a fit, in words and as code, so that a reader of its report can repeat it."""

from collections.abc import Callable
from typing import Any, get_args

from linecheck.prose import count, listing, quote, sentence
from linecheck.schemas.base import RequestPart
from linecheck.schemas.effects import Effects
from linecheck.schemas.files import Encoding, FileReading, Upload
from linecheck.schemas.fit import Dropped
from linecheck.schemas.report import Report
from linecheck.schemas.requests import ModelSpec
from linecheck.schemas.validate import PredictionSpec, Validation

MOST_LISTED = 100
IN_THE_FORMULA = frozenset({"formula", "response", "predictors", "intercept"})
IN_THE_TITLE = frozenset({"observed", "predicted", "kind", "quantile"})
# These change what an answer holds, and none of its conclusions.
PRESENTATION = frozenset(
    {"plots", "plot_variables", "plot_levels", "plot_format", "observations", "max_points", "bins"}
)
REASONS = {
    "missing": "missing {column}",
    "no_earlier_value": "with no earlier row for {column}",
    "zero_weight": "with zero weight",
    "only_zeros": "in absorbed levels that hold only zeros",
    "excluded": "on request",
    "where": "with another value of {column}",
    "subset": "outside the subset",
    "one_per": "after the first of their {column}",
    "every_nth": "between the rows kept",
}


def _each(say: Callable[[str, Any], str]) -> Callable[[dict[str, Any]], str]:
    return lambda by_column: "; ".join(say(column, value) for column, value in by_column.items())


def _names(names: str | list[str]) -> str:
    return names if isinstance(names, str) else listing(names, MOST_LISTED)


def _code_in_words(code: str) -> str:
    return code.replace("_", " ")


SETTINGS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "family": ("Family", _code_in_words),
    "lower": ("Lower bounds", str),
    "upper": ("Upper bounds", str),
    "simulated": ("Draws", lambda names: count(len(names), "column")),
    "features": ("Features", lambda names: listing(names, 12)),
    "estimator": ("Estimator", sentence),
    "zero_formula": ("Zero part", str),
    "weight_type": ("Kind of weights", str),
    "where": (
        "Only rows where",
        _each(lambda column, kept: f"{column} is {listing(list(map(quote, kept)), 20, 'or')}"),
    ),
    "subset": ("Only rows where", str),
    "order_by": ("In order of", str),
    "rows_in_time_order": ("In order of", lambda _: "the rows as they stand"),
    "period": ("Season", lambda rows: count(rows, "row")),
    "cluster_by": ("Clustered by", _names),
    "variance_by": ("A variance for each", str),
    "correlation": ("Errors carry over", lambda _: "AR(1)"),
    "absorb": ("An intercept for each", _names),
    "coordinates": ("Places", _each(lambda axis, column: f"{axis} in {column}")),
    "one_per": ("One row for each", str),
    "every_nth": ("One row in", str),
    "reference_levels": ("Reference levels", _each(lambda column, level: f"{quote(level)} for {column}")),
    "column_types": ("Types", _each(lambda column, column_type: f"{column} as a {column_type}")),
}


def settings(model: ModelSpec | PredictionSpec) -> list[tuple[str, str]]:
    """Returns a heading and a phrase for everything that the model sets beside its formula."""
    found = []
    # Rows left out are listed with the other rows that were not fitted.
    for name, value in _fields_set(model, IN_THE_FORMULA | IN_THE_TITLE | {"exclude_rows"}).items():
        heading, say = SETTINGS.get(name, (sentence(_code_in_words(name)), str))
        found.append((heading, say(value)))
    return found


def error_structure(model: ModelSpec) -> str:
    """Returns a phrase such as "AR(1) errors", which is empty for errors without a structure."""
    parts = ["AR(1) errors"] if model.correlation else []
    parts += [f"a residual variance for each level of {model.variance_by}"] if model.variance_by else []
    return " and ".join(parts)


def why_left_out(dropped: Dropped) -> str:
    """Returns a phrase such as "3 rows missing 'dose'"."""
    reason = REASONS.get(dropped.reason, f"by {_code_in_words(dropped.reason)}")
    return f"{count(dropped.count, 'row')} {reason.format(column=quote(dropped.column))}"


def rows_left_out(dropped: Dropped) -> str:
    """Names the rows as the spreadsheet numbers them, or else by their index."""
    one, several = ("row", "rows") if dropped.source_rows else ("index", "indices")
    names = [str(row) for row in dropped.source_rows or dropped.rows]
    if dropped.labels:
        names = [f"{name} ({label})" if label else name for name, label in zip(names, dropped.labels, strict=True)]
    names += [f"{dropped.count - len(names):,} more"] * (dropped.count > len(names))
    return f"{one if dropped.count == 1 else several} {listing(names, len(names))}"


def python_call(report: Report | Effects | Validation, formula: str) -> list[str]:
    """Returns the lines of a call that fits the same model to the same file, or to a frame named `data`."""
    file = report.data.file
    keywords = _reading(file) if file else {}
    arguments = [repr(file.name) if file and file.name else "data"]
    if isinstance(report, Validation):
        function, own = "validate", report.predictions.model_dump(exclude_defaults=True)
    else:
        function, own = "diagnose", _fields_set(report.model, IN_THE_FORMULA)
        arguments.append(repr(formula))
    keywords |= own | _fields_set(report.options, PRESENTATION)
    arguments += [f"{name}={value!r}" for name, value in keywords.items()]
    return [f"linecheck.{function}(", *(f"    {argument}," for argument in arguments), ")"]


def _fields_set(part: RequestPart, apart_from: frozenset[str]) -> dict[str, Any]:
    fields = part.model_dump(exclude_defaults=True, exclude=set(apart_from))
    return {name: value for name, value in fields.items() if value not in ([], {})}


def _reading(file: FileReading) -> dict[str, Any]:
    """Returns every setting that was in force, as it cannot be known here which were guessed and which given."""
    reading = {name: value for name, value in vars(file).items() if name in Upload.model_fields and value is not None}
    # Only the commonest encodings can be named. Any other was guessed, and will be guessed again.
    if file.encoding not in get_args(Encoding):
        reading.pop("encoding", None)
    return reading
