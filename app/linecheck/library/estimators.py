"""An object that can predict, and rows to try it on → a table to validate. Its library is never imported."""

from typing import Any

import numpy as np
import pandas as pd

from linecheck.errors import DataError, InputError
from linecheck.library.statsmodels_results import is_result
from linecheck.prose import count, quote
from linecheck.schemas.base import Note
from linecheck.validation.features import MOST_BY_DEFAULT

OWN_ROWS = "These are the rows that the model was fitted to, so they flatter it. Give new rows as X and y."


def predictions_of(estimator: Any, rows: Any, outcomes: Any) -> tuple[pd.DataFrame, dict[str, Any], list[Note]]:
    """Returns the table, the fields of `predictions` that describe it, and notes."""
    notes = []
    if rows is None and outcomes is None and is_result(estimator):
        model = estimator.model
        table = pd.DataFrame(
            model.exog, getattr(model.data, "row_labels", None), model.exog_names[: model.exog.shape[1]]
        )
        predicted = estimator.fittedvalues if hasattr(estimator, "random_effects") else estimator.predict()
        outcomes, title = model.endog, model.endog_names
        notes.append(Note(code="own_rows", message=OWN_ROWS))
    else:
        if is_result(estimator):
            _check_no_offset(estimator.model)
            if outcomes is None and isinstance(estimator.model.endog_names, str):
                outcomes = estimator.model.endog_names
        if rows is None or outcomes is None:
            raise InputError("Give the rows to predict and what happened in them, as in validate(model, X, y).")
        table, title = _as_frame(rows), outcomes if isinstance(outcomes, str) else getattr(outcomes, "name", None)
        if isinstance(outcomes, str):
            if outcomes not in table:
                raise DataError(f"X has no column {quote(outcomes)}. Give what happened as y.", cause="unknown_column")
            outcomes = table.pop(outcomes)
            rows = rows.drop(columns=title) if isinstance(rows, pd.DataFrame) else table.copy()
        predicted = _predict(estimator, rows)
    _check_pairing(rows, outcomes)
    observed, predicted = _one_column(outcomes, "y", len(table)), _one_column(predicted, "The prediction", len(table))
    title, fields = title if isinstance(title, str) and title else "observed", dict[str, Any]()
    if hasattr(estimator, "predict_proba"):
        observed, fields["kind"] = _as_events(estimator, observed, notes), "probability"
    elif (quantile := _quantile_of(estimator)) is not None:
        fields["quantile"] = quantile
    elif predicted.dtype.kind == "f" and ((predicted < 0) | (predicted > 1)).any():
        fields["kind"] = "mean"
    for field, name, values in (("observed", title, observed), ("predicted", "predicted", predicted)):
        while name in table and not (field == "observed" and np.array_equal(table[name], outcomes)):
            name += "_"
        table[name], fields[field] = values, name
    return table, fields, notes


def _check_no_offset(model: Any) -> None:
    if any(np.any(getattr(model, name, None)) for name in ("offset", "exposure")):
        raise InputError(
            "This result has an offset or exposure, which its predictions of new rows would leave out. Put "
            "result.predict(X, exposure=…) in a column of X, and validate that frame."
        )


def _as_frame(rows: Any) -> pd.DataFrame:
    """Rows that are no table, such as texts or a sparse matrix, have no features to look along."""
    if isinstance(rows, pd.DataFrame | pd.Series | dict):
        return pd.DataFrame(rows).copy(deep=False)
    if hasattr(rows, "to_pandas"):
        return pd.DataFrame(rows.to_pandas())
    if isinstance(rows, np.ndarray | list | tuple) and np.ndim(rows) == 2:
        return pd.DataFrame(rows).iloc[:, :MOST_BY_DEFAULT].add_prefix("x").infer_objects()
    return pd.DataFrame(index=range(rows.shape[0] if hasattr(rows, "shape") else len(rows)))


def _predict(estimator: Any, rows: Any) -> Any:
    """X may hold more than the estimator was fitted to, such as the time or the site."""
    known = getattr(estimator, "feature_names_in_", None)
    if known is not None and set(known) <= set(getattr(rows, "columns", ())):
        rows = rows[list(known)]
    if not hasattr(estimator, "predict_proba"):
        if hasattr(estimator, "classes_"):
            raise InputError("This classifier gives no probabilities. Calibrate it, so that it has predict_proba.")
        return estimator.predict(rows)
    chances = np.asarray(estimator.predict_proba(rows))
    if chances.ndim == 2 and chances.shape[1] > 2:
        raise InputError(
            f"This classifier has {count(chances.shape[1], 'class', 'classes')}. Validate one at a time: put its "
            "probability, and whether it happened, in two columns of a frame."
        )
    return chances[:, -1] if chances.ndim == 2 else chances


def _check_pairing(rows: Any, outcomes: Any) -> None:
    if not (isinstance(rows, pd.DataFrame) and isinstance(outcomes, pd.Series)) or rows.index.equals(outcomes.index):
        return
    if rows.index.sort_values().equals(outcomes.index.sort_values()):
        raise DataError(
            "X and y have the same labels in different orders. Put them in one order, or give y as an array."
        )


def _one_column(values: Any, subject: str, n: int) -> np.ndarray:
    column = np.asarray(values)
    if column.shape not in ((n,), (n, 1)):
        raise DataError(
            f"{subject} has shape {column.shape}, but must have one value for each of X's {count(n, 'row')}."
        )
    return column.reshape(n)


def _as_events(estimator: Any, observed: np.ndarray, notes: list[Note]) -> np.ndarray:
    """The probabilities are those of the estimator's last class, whatever its name."""
    if (classes := getattr(estimator, "classes_", None)) is None:
        return observed
    known, labels = np.asarray(classes).tolist(), pd.Series(observed)
    if (unknown := labels[labels.notna() & ~labels.isin(known)]).size:
        raise DataError(f"y holds {quote(unknown.iloc[0])}, which is not one of the classifier's classes.")
    if known != [0, 1]:
        notes.append(Note(code="response_coded", message=f"The probabilities are those of {quote(known[-1])}."))
    return np.where(labels.isna(), np.nan, labels.isin(known[-1:]))


def _quantile_of(estimator: Any) -> float | None:
    """A predicted quantile would look biased if it were judged as a mean."""
    if is_result(estimator):
        return getattr(estimator, "q", None)
    while (inner := getattr(estimator, "best_estimator_", None)) is not None or hasattr(estimator, "steps"):
        estimator = estimator.steps[-1][1] if inner is None else inner
    loss = getattr(estimator, "loss", None) or getattr(estimator, "objective", "quantile")
    if loss in ("absolute_error", "mae", "l1"):
        return 0.5
    if loss != "quantile":
        return None
    is_boosted = hasattr(estimator, "loss") or hasattr(estimator, "objective")
    return getattr(estimator, "quantile", getattr(estimator, "alpha", None) if is_boosted else None)
