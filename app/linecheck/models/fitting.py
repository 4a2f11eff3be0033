"""Fits the kind of model that a specification asks for."""

from linecheck.data.table import Table
from linecheck.errors import DataError, ModelError
from linecheck.models.build import model_frame
from linecheck.models.least_squares import fit_least_squares
from linecheck.models.protocol import FittedModel
from linecheck.models.specification import blaming, read_specification
from linecheck.prose import quote
from linecheck.schemas.requests import ModelSpec


def fit_model(table: Table, spec: ModelSpec) -> FittedModel:
    specification = read_specification(table, spec)
    with blaming(specification.pointer):
        if specification.formula.random or specification.formula.absorbed:
            raise ModelError("Least squares takes no random terms or absorbed columns.")
        frame = model_frame(table, specification)
        if frame.n > 1 and frame.observed_range <= 4e-16 * abs(frame.observed[0]):
            raise DataError(
                f"The response, {quote(frame.formula.response.title)}, is the same in every row used, so there is "
                "nothing to explain."
            )
        return fit_least_squares(frame)
