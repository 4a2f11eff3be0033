"""Fits the kind of model that a specification asks for."""

from linecheck.data.table import Table
from linecheck.errors import DataError, ModelError
from linecheck.models.absorbed.least_squares import fit_absorbed
from linecheck.models.absorbed.poisson import fit_absorbed_poisson
from linecheck.models.build import model_frame
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.fitting import fit_glm
from linecheck.models.glmm.fitting import fit_glmm
from linecheck.models.groups import with_implied_order
from linecheck.models.least_squares import fit_least_squares
from linecheck.models.mixed.model import fit_mixed
from linecheck.models.protocol import FittedModel
from linecheck.models.specification import blaming, read_specification
from linecheck.models.structured.model import fit_structured
from linecheck.models.zeros.fitting import fit_two_parts
from linecheck.prose import quote
from linecheck.schemas.requests import ModelSpec
from linecheck.schemas.ways_out import NAME_CLUSTER


def fit_model(table: Table, spec: ModelSpec, seed: int = 0) -> FittedModel:
    """`seed` is for a GLM's quantile residuals."""
    specification = with_implied_order(table, read_specification(table, spec))
    with blaming(specification.pointer):
        return fit_frame(model_frame(table, specification), seed)


def fit_frame(frame: ModelFrame, seed: int = 0) -> FittedModel:
    spec = frame.spec
    with blaming(frame.specification.pointer):
        _check_standard_errors(frame)
        if frame.n > 1 and frame.observed_range <= 4e-16 * abs(frame.observed[0]):
            raise DataError(
                f"The response, {quote(frame.formula.response.title)}, is the same in every row used, so there is "
                "nothing to explain.",
                cause="no_variation",
            )
        if spec.zeros is not None:
            return fit_two_parts(frame, seed)
        if spec.has_error_structure:
            return fit_structured(frame)
        if spec.family != "gaussian" and frame.random:
            return fit_glmm(frame, seed)
        if spec.family != "gaussian" and frame.absorbed:
            model = fit_absorbed_poisson(frame, seed)
            _check_standard_errors(model.frame)  # The rows that it leaves out may take the implied clusters with them.
            return model
        if spec.family != "gaussian":
            return fit_glm(frame, seed)
        if frame.random:
            return fit_mixed(frame)
        return fit_absorbed(frame) if frame.absorbed else fit_least_squares(frame)


def _check_standard_errors(frame: ModelFrame) -> None:
    method, pointer = frame.spec.standard_errors, "/model/standard_errors"
    if method in ("cr1", "cr2") and frame.clusters is None:
        raise ModelError("Clustered standard errors need a cluster.", pointer, [NAME_CLUSTER], cause="missing_setting")
    if method == "spatial" and frame.places is None:
        raise ModelError("Spatial standard errors need coordinates.", pointer, cause="missing_setting")
    if method == "survey" and len(frame.cluster_ways) > 1:
        raise ModelError("Survey standard errors take one cluster column. For two, use CR1 or CR2.", pointer)
