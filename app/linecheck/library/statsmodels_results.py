"""A statsmodels result → the data and the model that give the same fit here. statsmodels is never imported."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from linecheck.errors import InputError, ModelError
from linecheck.formula.syntax import Name
from linecheck.models.fitting import fit_model
from linecheck.models.protocol import FittedModel
from linecheck.prose import shorten
from linecheck.schemas.base import Note
from linecheck.schemas.requests import ModelSpec
from linecheck.schemas.validation import validated

if TYPE_CHECKING:
    import pandas as pd

VALIDATE_IT = "To judge its predictions instead, call linecheck.validate(result, X, y) on rows that it has not seen."
DIFFERS = " Its coefficients come out differently, as they would under a penalty, a constraint or a fixed alpha."
# The family and link of each class of model. A GLM names its own.
CLASSES: dict[str, dict[str, str]] = {
    "OLS": {},
    "WLS": {},
    "MixedLM": {},
    "GLM": {},
    "Logit": {"family": "binomial"},
    "Probit": {"family": "binomial", "link": "probit"},
    "Poisson": {"family": "poisson"},
    "NegativeBinomial": {"family": "negative_binomial"},
}
FAMILIES = {"negativebinomial": "negative_binomial"}
LINKS = {"inversepower": "inverse", "inverse_power": "inverse"}
# Two fits are the same if they lie within this many standard errors. statsmodels stops its mixed fits early.
SAME, SAME_IF_MIXED, SAME_SCALE = 0.01, 0.1, 0.05
TREATMENT = re.compile(r"C\(\s*([^(),]+?)\s*,\s*Treatment\(\s*(?:reference\s*=\s*)?([^()]+?)\s*\)\s*\)")


def is_result(value: Any) -> bool:
    return type(value).__module__.startswith("statsmodels.") and hasattr(value, "model")


def rows_of(result: Any, n_rows: int) -> Any:
    """Returns a frame with the labels of the rows that were refitted, if they have any."""
    data = result.model.data
    frames: tuple[Any, ...] = (getattr(data, "frame", None), data.orig_exog)
    return next((frame for frame in frames if hasattr(frame, "index") and len(frame) == n_rows), None)


@dataclass
class Refit:
    frame: "pd.DataFrame"
    used: np.ndarray
    """The positions in `frame` of the result's rows."""
    fields: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    lost_formula: bool = False
    """Whether the result's formula had to give way to the columns that it made."""

    def column(self, title: str, values: Any) -> str:
        """Returns the name of a column that holds these values, which is added unless the frame has one."""
        import pandas as pd

        values = np.asarray(values)
        for name, cells in self.frame.iloc[self.used].items():
            if isinstance(name, str) and np.array_equal(cells.to_numpy(), values):
                return name
        while title in self.frame:
            title += "_"
        self.frame[title] = pd.Series(values, self.used).reindex(range(len(self.frame))).to_numpy()
        return title

    def note(self, message: str) -> None:
        self.notes.append(Note(code="refitted", message=message))


def refit_of(result: Any) -> Refit:
    """Tries the result's own formula, and then the columns that it was fitted to. Either must reproduce the fit."""
    from linecheck.data.frames import table_from_python

    model, kind = result.model, type(result.model).__name__
    if kind not in CLASSES or getattr(model, "k_vc", None) or getattr(model, "loglike_method", "nb2") != "nb2":
        form = "this form of " if kind in CLASSES else ""
        raise ModelError(f"linecheck cannot refit {form}statsmodels' {kind}. {VALIDATE_IT}")
    if model.exog is None:
        raise ModelError("This result no longer holds its data. Give the frame and the formula instead.")
    obstacle = ""
    for refit in _candidates(result):
        _add_design(refit, result)
        try:
            fitted = fit_model(table_from_python(refit.frame), validated(ModelSpec, refit.fields), 0)
        except InputError as error:
            obstacle = f" {error.detail}"
            continue
        if _is_same_fit(fitted, result):
            _note_differences(refit, fitted, result)
            return refit
        obstacle = DIFFERS if getattr(result, "converged", True) else " statsmodels says that it did not converge."
    raise ModelError(f"This {kind} result cannot be reproduced, so it is not diagnosed.{obstacle} {VALIDATE_IT}")


def _candidates(result: Any) -> Iterator[Refit]:
    import pandas as pd

    model = result.model
    labels = model.data.row_labels
    formula, given = getattr(model, "formula", None), getattr(model.data, "frame", None)
    if isinstance(formula, str) and isinstance(given, pd.DataFrame):
        used = np.delete(np.arange(len(given)), np.array(getattr(model.data, "missing_row_idx", []), np.intp))
        if len(used) != len(model.endog) and given.index.is_unique:
            used = given.index.get_indexer(labels)
        if len(used) == len(model.endog):
            yield Refit(given.copy(deep=False), used, _translated(formula, model))
    refit = Refit(
        pd.DataFrame(index=pd.RangeIndex(len(model.endog)) if labels is None else labels), np.arange(len(model.endog))
    )
    title, exog = model.endog_names if isinstance(model.endog_names, str) else "y", np.asarray(model.exog, float)
    refit.frame[title] = np.asarray(model.endog, float)
    is_one = (exog == 1).all(axis=0)
    terms = [
        _written(refit.column(str(name), exog[:, j]))
        for j, name in enumerate(model.exog_names[: len(is_one)])
        if not is_one[j]
    ]
    refit.fields["formula"] = f"{_written(title)} ~ {' + '.join([*([] if is_one.any() else ['0']), *terms]) or '1'}"
    if (trials := _trials(model)) is not None:
        refit.fields["weights"] = refit.column("trials", trials)
    if formula is not None:
        refit.lost_formula = True
        refit.note(
            f"The formula, {shorten(str(formula), 80)}, does not give the same fit here, so each column that it made "
            "is taken for a predictor of its own."
        )
    yield refit


def _translated(formula: str, model: Any) -> dict[str, Any]:
    """Most of patsy's syntax is R's, or is read as it stands."""
    references: dict[str, Any] = {}

    def without_treatment(found: re.Match[str]) -> str:
        if found[2][0] not in "'\"":
            return found[0]
        references[found[1]] = found[2][1:-1]
        return f"C({found[1]})"

    response, _, terms = TREATMENT.sub(without_treatment, " ".join(formula.split())).partition("~")
    response, outcomes = response.strip(), model.endog_names
    if _trials(model) is not None:
        response = f"cbind({response.replace('+', ',', 1)})"
    elif not isinstance(outcomes, str):
        # Of a response with two text values, statsmodels counts the first as the success.
        references[response] = outcomes[-1].removeprefix(f"{response}[").removesuffix("]")
    return {"formula": f"{response} ~ {terms.strip()}", "reference_levels": references or None}


def _trials(model: Any) -> np.ndarray | None:
    trials = getattr(model, "n_trials", None)
    return trials if trials is not None and np.any(trials != 1) else None


def _written(name: str) -> str:
    return Name(name).text


def _add_design(refit: Refit, result: Any) -> None:
    """Adds the family, weights, offset, groups and standard errors."""
    model, fields = result.model, refit.fields
    fields |= CLASSES[type(model).__name__]
    if (family := getattr(model, "family", None)) is not None and type(model).__name__ == "GLM":
        name, link = (type(part).__name__.lower() for part in (family, family.link))
        is_quasi = name in ("binomial", "poisson") and getattr(result, "scale", 1) != 1
        fields |= {"family": f"quasi{name}" if is_quasi else FAMILIES.get(name, name), "link": LINKS.get(link, link)}
    kinds = {"var_weights": "precision", "freq_weights": "frequency"} if family else {"weights": "precision"}
    for attribute, kind in kinds.items():
        if np.ndim(weights := getattr(model, attribute, 1)) and np.any(weights != 1):
            fields |= {"weights": refit.column("weights", weights), "weight_type": kind}
    for attribute, title in (("offset", "offset"), ("exposure", "log_exposure")):
        if (offset := getattr(model, attribute, None)) is not None and np.any(offset):
            fields["formula"] += f" + offset({_written(refit.column(title, np.broadcast_to(offset, len(refit.used))))})"
    if hasattr(model, "exog_re"):
        is_one = (model.exog_re == 1).all(axis=0)
        slopes = [_written(refit.column("slope", column)) for column in model.exog_re.T[~is_one]]
        effects = " + ".join(["1" if is_one.any() else "0", *slopes])
        fields["formula"] += f" + ({effects} | {_written(refit.column('group', model.groups))})"
    errors, settings = str(getattr(result, "cov_type", "")).lower(), getattr(result, "cov_kwds", None) or {}
    if errors == "cluster" and len(groups := np.asarray(settings["groups"])) == len(refit.used):
        fields["cluster_by"] = [refit.column("cluster", way) for way in groups.reshape(len(groups), -1).T]
    elif errors == "hac":
        fields["rows_in_time_order"] = True


def _fixed_coefficients(result: Any) -> np.ndarray:
    return np.asarray(result.params, float)[: result.model.exog.shape[1]]


def _is_same_fit(fitted: FittedModel, result: Any) -> bool:
    """Coefficients are compared by what they make of each row, as the two may code a category differently."""
    model, frame = result.model, fitted.frame
    weights = [np.broadcast_to(getattr(model, name, 1), len(model.endog)) for name in ("freq_weights", "var_weights")]
    if type(model).__name__ == "WLS":
        weights.append(np.broadcast_to(model.weights, len(model.endog)))
    kept, own = np.all(weights, axis=0), frame.selection.without_repeats(np.arange(frame.n))
    if kept.sum() != len(own) or fitted.coefficients.rank != np.linalg.matrix_rank(_unit_columns(model.exog[kept])):
        return False
    if is_mixed := hasattr(model, "exog_re"):
        ours, theirs = fitted.linear_predictor, model.exog @ _fixed_coefficients(result)
        if model.reml and abs((fitted.statistics().sigma or 0) ** 2 / result.scale - 1) > SAME_SCALE:
            return False
    else:
        ours, theirs = fitted.fitted, model.predict(np.asarray(result.params))
    standard_error = np.std(frame.observed - ours) * np.sqrt(fitted.coefficients.rank / frame.n)
    allowed = (SAME_IF_MIXED if is_mixed else SAME) * standard_error + 1e-9 * np.abs(ours).max()
    return bool(np.sqrt(np.mean((ours[own] - np.asarray(theirs)[kept]) ** 2)) <= allowed)


def _unit_columns(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)


def _note_differences(refit: Refit, fitted: FittedModel, result: Any) -> None:
    model, ours, theirs = result.model, np.sort(fitted.coefficients.estimates), np.sort(_fixed_coefficients(result))
    if len(ours) != len(theirs) or not np.allclose(ours, theirs, rtol=0.02, atol=0.002 * np.abs(theirs).max()):
        refit.note("The fit is the result's own, but its coefficients are coded as R would code them.")
    if not getattr(model, "reml", True):
        refit.note("The result was fitted by maximum likelihood. Its variances are estimated again here, by REML.")
    if type(getattr(model, "family", None)).__name__ == "NegativeBinomial" and type(model).__name__ == "GLM":
        refit.note("The result holds its alpha fixed. Here it is estimated, which leaves the coefficients as they are.")
