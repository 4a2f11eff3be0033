"""The design for rows that were not fitted, with `poly`, `scale` and levels as they were fitted."""

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Node
from linecheck.formula.values import Value, as_category
from linecheck.models.build import total_offset
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel, Predicted
from linecheck.models.rows import find_level
from linecheck.models.variables import check_magnitudes, checked
from linecheck.prose import quote, suggestion


def predict_rows(frame: ModelFrame, coefficients: Coefficients, scope: Scope, rows: Ints) -> Predicted:
    """`rows` are their indices as sent, for error messages."""
    design = design_rows(frame, scope, rows)
    coordinates = coefficients.coordinates(design)
    linear, offset = coefficients.linear_predictor(coordinates), total_offset(frame.formula.offsets, scope, rows)
    return Predicted(design, coordinates, linear if offset is None else linear + offset)


def design_rows(frame: ModelFrame, scope: Scope, rows: Ints) -> Floats:
    variables = {
        node.text: as_fitted(frame.variables[node.text], node, scope, rows) for node in frame.formula.variables
    }
    design = frame.design.matrix(variables, scope.n)
    check_magnitudes(np.where(np.abs(design) < 1, 0, design), list(frame.design.names))
    return design


def is_unlike_fitted_rows(model: FittedModel, new: Predicted) -> Bools:
    """Whether each row has more leverage than any fitted one, or is not estimable at all."""
    working, new = model.working, new.blocks[0] if new.blocks else new
    is_unlike = np.vecdot(new.coordinates, new.coordinates) + new.further_variance > working.solver.farthest_row * (
        1 + 1e-9
    )
    if aliased := model.coefficients.aliased:
        # A row in an empty cell, for one, breaks the tie between aliased columns.
        fitted = model.frame.design_matrix()[:, aliased]
        implied = new.coordinates @ (working.solver.treated(fitted.T) @ working.basis).T
        is_unlike |= (np.abs(new.design[:, aliased] - implied) > 1e-6 * (np.abs(fitted).max(axis=0) + 1e-6)).any(axis=1)
    return is_unlike


def as_fitted(fitted: Value, node: Node, scope: Scope, rows: Ints) -> Value:
    """Evaluates a variable on new rows. A category takes the levels that it was fitted with."""
    value = checked(node, scope, rows)
    if not isinstance(fitted, Category):
        return value
    given = as_category(value, node).compact()
    codes = []
    for code, level in enumerate(given.levels):
        if (known := find_level(level, fitted.levels)) is None:
            row = scope.row_name(int(rows[np.argmax(given.codes == code)]))
            raise DataError(
                f"{quote(node.title)} is {quote(level)} at {row} of "
                f"the new rows, a level that the fit has not seen. {suggestion(level, fitted.levels, 'levels')}",
                cause="unknown_level",
            )
        codes.append(known)
    return Category(np.array(codes)[given.codes], fitted.levels)
