"""The design for rows that were not fitted, with `poly`, `scale` and levels as they were fitted."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Node
from linecheck.formula.values import Value, as_category
from linecheck.models.build import total_offset
from linecheck.models.fit import Fit
from linecheck.models.rows import find_level
from linecheck.models.variables import check_magnitudes, checked
from linecheck.prose import quote, suggestion


@dataclass(frozen=True)
class NewRows:
    scope: Scope
    design: Floats
    coordinates: Floats
    """In the fit's orthonormal basis: a row's squared length is its leverage."""
    estimates: Floats


def new_rows(fit: Fit, scope: Scope, rows: Ints) -> NewRows:
    """`rows` are their positions as sent, for error messages."""
    frame = {node.text: _as_fitted(fit, node, scope, rows) for node in fit.formula.variables}
    design = fit.design.matrix(frame, scope.n)
    check_magnitudes(np.where(np.abs(design) < 1, 0, design), list(fit.design.names))
    coordinates = fit.solution.coordinates(design)
    y = fit.observed if fit.offset is None else fit.observed - fit.offset
    estimates = coordinates @ fit.effects + y.mean() * fit.formula.intercept
    offset = total_offset(fit.formula.offsets, scope, rows)
    return NewRows(scope, design, coordinates, estimates if offset is None else estimates + offset)


def _as_fitted(fit: Fit, node: Node, scope: Scope, rows: Ints) -> Value:
    value, fitted = checked(node, scope, rows), fit.frame[node.text]
    if not isinstance(fitted, Category):
        return value
    given = as_category(value, node).compact()
    codes = []
    for code, level in enumerate(given.levels):
        if (known := find_level(level, fitted.levels)) is None:
            row = scope.row_name(int(rows[np.argmax(given.codes == code)]))
            raise DataError(
                f"{quote(node.title)} is {quote(level)} at {row} of "
                f"new_data, a level that the fit has not seen. {suggestion(level, fitted.levels, 'levels')}"
            )
        codes.append(known)
    return Category(np.array(codes)[given.codes], fitted.levels)
