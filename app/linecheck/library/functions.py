"""The library's functions. Each answers as the endpoint of its name does."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal, Unpack

from linecheck.data.files.reading import read_file
from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.library.call import Call, Data, Model, is_estimator, is_file, model_fields, table_of, upload_of
from linecheck.library.keywords import VALIDATION_FIELDS, Keywords, ValidationKeywords
from linecheck.library.results import (
    Batch,
    Brief,
    Comparison,
    Coverage,
    Effects,
    Lineup,
    Prediction,
    RegressionTable,
    Remedies,
    Report,
    Validation,
)
from linecheck.library.status_line import status_line
from linecheck.limits import limited_to
from linecheck.progress import announce
from linecheck.schemas.base import Note
from linecheck.schemas.requests import Cell, DiagnoseRequest
from linecheck.schemas.validate import ValidateRequest
from linecheck.services.diagnose import all_observations, report_on
from linecheck.services.uploads import file_notes
from linecheck.verdicts.assessment import assess

# These say where one file's table is, so they do not carry over to a file of new rows.
PLACE_IN_FILE = ("file_name", "sheet", "skip_rows", "missing_values")


def diagnose(data: Data, formula: Model | None = None, **keywords: Unpack[Keywords]) -> Report:
    """Fit a model, check its assumptions, and say what can be trusted.

    `data` is a pandas or polars frame, anything else that exports Arrow, a dict of columns, or a path. `formula` is in
    R's syntax, or is a whole model such as a remedy's. A statsmodels result can stand in for both. The keywords are the
    model's other fields (`cluster_by`), the options (`alpha`), how to read a file (`sheet`) and the limits
    (`max_rows`). Bad input raises `InputError`.
    """
    call, every_row = Call.of(keywords), None

    def serve(table: Table, request: DiagnoseRequest) -> Any:
        nonlocal every_row
        announce("fitting the model")
        assessment = assess(table, request.model, request.options)
        report = report_on(assessment)
        is_sample = report.observations is not None and report.observations.sampled
        every_row = all_observations(assessment) if is_sample else report.observations
        return report

    report = call.answer("diagnose", data, {"model": call.model(formula)}, serve)
    return Report(report, every_row, data)


def verdict(data: Data, formula: Model | None = None, **keywords: Unpack[Keywords]) -> Brief:
    """Give only the verdict and the coefficients of `diagnose`, in less time."""
    call = Call.of(keywords)
    return Brief(call.answer("verdict", data, {"model": call.model(formula)}))


def batch(
    data: Data,
    formula: Model | None = None,
    by: str | Sequence[str] | None = None,
    responses: Sequence[str] | None = None,
    executor: Executor | None = None,
    **keywords: Unpack[Keywords],
) -> Batch:
    """Fit and check one model for each group of `by`, for each of `responses`, or both.

    A model that cannot be fitted gets an error in its own row. The work is done in this process, unless there is an
    `executor`: a `ProcessPoolExecutor` for this machine's cores, or a Dask client's for a cluster.
    """
    from linecheck.services.batch.answer import batch as run_batch

    if executor is not None and not hasattr(executor, "submit"):
        raise InputError("executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor().")
    call = Call.of(keywords)
    fields = {"model": call.model(formula), "by": _names(by), "responses": _names(responses)}
    with status_line("fitting"):
        return Batch(call.answer("batch", data, fields, partial(run_batch, executor=executor)), data)


def regression_table(
    data: Data,
    models: Model | Sequence[Model],
    names: Sequence[str] | None = None,
    standardized: bool = False,
    digits: int = 3,
    **keywords: Unpack[Keywords],
) -> RegressionTable:
    """Tabulate up to ten models for a paper. Keywords hold as in `compare`, but each model keeps its own rows."""
    call = Call.of(keywords)
    several = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    fields = {"names": _names(names), "standardized": standardized, "digits": digits}
    specs = [call.parts["model"] | model_fields(model) for model in several]
    return RegressionTable(call.answer("regression_table", data, {"models": specs, **fields}))


def remedies(data: Data, formula: Model | None = None, **keywords: Unpack[Keywords]) -> Remedies:
    """Find changed models for the problems that `diagnose` reports, each refitted and checked again, best first."""
    call = Call.of(keywords)
    return Remedies(call.answer("remedies", data, {"model": call.model(formula)}))


def compare(data: Data, models: Sequence[Model], **keywords: Unpack[Keywords]) -> Comparison:
    """Set up to ten models side by side. A model's field given as a keyword holds for each that does not set it."""
    if isinstance(models, str) or not isinstance(models, Sequence):
        raise InputError('models must be a list, such as ["y ~ x", "log(y) ~ x"].', "/models")
    call = Call.of(keywords)
    fields = [call.parts["model"] | model_fields(model) for model in models]
    return Comparison(call.answer("compare", data, {"models": fields}), data)


def predict(data: Data, formula: Model | None, new_data: Data, **keywords: Unpack[Keywords]) -> Prediction:
    """Give estimates and intervals for the rows of `new_data`, which takes every form that `data` does."""
    call, reading = Call.of(keywords), None
    with limited_to(call.limits):
        if is_file(new_data):
            spelling = {name: value for name, value in call.parts["reading"].items() if name not in PLACE_IN_FILE}
            new_rows, reading = read_file(upload_of(new_data, spelling))
        else:
            new_rows = table_of(new_data, "/new_data")
    if reading and not is_file(data):
        call = Call(call.parts | {"reading": {}})
    prediction = call.answer("predict", data, {"model": call.model(formula), "new_data": new_rows})
    prediction.notes += file_notes(reading) if reading else []
    return Prediction(prediction, new_data)


def effects(
    data: Data,
    formula: Model | None = None,
    variables: Sequence[str] | None = None,
    by: str | None = None,
    pairs: Literal["reference", "all"] = "reference",
    at: Mapping[str, Sequence[Cell]] | None = None,
    groups: Literal["average", "typical"] = "average",
    **keywords: Unpack[Keywords],
) -> Effects:
    """Give each predictor's average slope or contrasts in the response's own units, overall or by group.

    `variables` may hold interactions, such as "treat:post". `at={"age": [30, 60]}` gives each effect at those ages.
    """
    call = Call.of(keywords)
    names = _names(variables)
    return Effects(
        call.answer(
            "effects",
            data,
            {"model": call.model(formula), "variables": names, "by": by, "pairs": pairs, "at": at, "groups": groups},
        )
    )


def validate(
    data: Data,
    X: Any = None,
    y: Any = None,
    **keywords: Unpack[ValidationKeywords],
) -> Validation:
    """Judge predictions that were made elsewhere, and refit nothing.

    Give a table and name its `observed` and `predicted` columns. Or give anything with `predict` or `predict_proba`,
    such as a scikit-learn estimator or a statsmodels result, with rows `X` that it has not seen and their outcomes `y`.
    The other keywords are the fields of `predictions` (`lower`, `order_by`), and as for `diagnose`.
    """
    from linecheck.services import validate as validation

    call, every_row = Call.of(keywords, VALIDATION_FIELDS), None
    fields, notes = call.parts["predictions"], list[Note]()
    if is_estimator(data):
        from linecheck.library.estimators import predictions_of

        if named := fields.keys() & {"observed", "predicted"}:
            raise InputError(f"An estimator makes its own predictions, so {min(named)} cannot apply. Give X and y.")
        data, own, notes = predictions_of(data, X, y)
        unset = dict.fromkeys(("kind", "quantile")) if fields.keys() & {"kind", "quantile"} else {}
        fields = own | unset | fields
    elif X is not None or y is not None:
        raise InputError('X and y go with an estimator. For a table, name columns: observed="y", predicted="p".')

    def serve(table: Table, request: ValidateRequest) -> Any:
        nonlocal every_row
        canvas, own_notes = validation.examine(table, request.predictions, request.options)
        report = validation.report_on(canvas, [*notes, *own_notes])
        is_sample = report.observations is not None and report.observations.sampled
        every_row = validation.observations(canvas, is_sample=False) if is_sample else report.observations
        return report

    report = call.answer("validate", data, {"predictions": fields}, serve)
    return Validation(report, data, every_row)


def coverage(
    data: Data, formula: Model | None, by: str, term: str | None = None, **keywords: Unpack[Keywords]
) -> Coverage:
    """Fit the model within each group of `by`, and ask whether they agree on `term` as well as random groups do."""
    call = Call.of(keywords)
    return Coverage(call.answer("coverage", data, {"model": call.model(formula), "by": by, "term": term}))


def lineup(
    data: Data,
    formula: Model | None = None,
    kind: Literal["residuals_vs_fitted", "qq"] = "residuals_vs_fitted",
    **keywords: Unpack[Keywords],
) -> Lineup:
    """Hide the real residual plot among 19 that are simulated under the fitted model."""
    call = Call.of(keywords)
    return Lineup(call.answer("lineup", data, {"model": call.model(formula), "kind": kind}))


def _names(names: str | Iterable[str] | None) -> Any:
    """One name, or any collection of them such as a frame's columns. The rest is left for validation to refuse."""
    return [names] if isinstance(names, str) else list(names) if isinstance(names, Iterable) else names
