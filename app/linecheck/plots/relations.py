"""The data themselves, and each predictor's part in the fit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.formula.values import numbers
from linecheck.models.predictors import Predictor
from linecheck.plots import binned, layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.prose import number
from linecheck.schemas.plots import Axis, Band, Layer, Line

CURVE_STEPS = np.linspace(0, 1, 50)
# The df of each place on a band take a pass over the rows, so a larger fit's band has them worked out at three.
MOST_ROWS_FOR_EVERY_DF = 2000


def response_against_predictors(canvas: Canvas) -> Iterator[Drawing]:
    frame, response = canvas.frame, canvas.frame.formula.response.title
    y = layers.axis_for(response, frame.observed)
    for variable in canvas.variables:
        x, drawn = canvas.against(variable, frame.observed, "rows", smooth=False)
        drawn = binned.with_shares(canvas, variable, drawn)
        curve: list[Layer] = []
        if isinstance(variable, Predictor):
            # A term such as 1/x can be undefined between the fitted rows.
            with suppress(DataError):
                curve = _fitted_curve(canvas, variable, x)
        drawing = Drawing(f"{response} against {variable.name}", x, y, [*curve[:1], *drawn, *curve[1:]], variable.name)
        if curve:
            level = number(100 * canvas.context.options.confidence, 6)
            fit = "the fit for a typical group" if canvas.frame.random else "the fit"
            drawing.remark = f"The line is {fit}, and the band its recommended {level}% interval."
        yield drawing


def _fitted_curve(canvas: Canvas, predictor: Predictor, x: Axis) -> list[Layer]:
    frame = canvas.frame
    sources = {name for node in (*frame.formula.variables, *frame.formula.offsets) for name in node.columns}
    sources &= frame.scope.columns.keys()
    if (
        len(sources) != 1
        or frame.absorbed  # Each level has a line of its own.
        or predictor.node is None
        or not isinstance(column := frame.scope.columns[min(sources)], Numeric)
    ):
        return []
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    is_geometric = low > 0 and (x.scale == "log" or predictor.name not in sources)
    grid = low * (high / low) ** CURVE_STEPS if is_geometric else low + (high - low) * CURVE_STEPS
    scope = Scope({min(sources): Numeric(grid, column.is_date)}, len(grid), frame.scope.learned)
    model = canvas.model
    rows = model.predict(scope, np.arange(len(grid)))
    places = layers.coordinates(predictor, numbers(scope.evaluate(predictor.node), predictor.node))
    margins = _margins(canvas, rows.coordinates)
    low, high = np.sort([model.link.inverse(rows.linear_predictor + side) for side in (-margins, margins)], axis=0)
    if not np.isfinite(high).all():
        return []
    return [
        Band(role="fit", name="recommended interval", x=places, y_low=low, y_high=high),
        Line(role="fit", name="fit", x=places, y=model.link.inverse(rows.linear_predictor)),
    ]


def _margins(canvas: Canvas, coordinates: Floats) -> Floats:
    """Half the recommended interval at each place. It is zero at the origin of a model without an intercept."""
    covariance, varying = canvas.inference.covariance, np.flatnonzero(coordinates.any(axis=1))
    if not len(varying):
        return np.zeros(len(coordinates))
    own = varying if canvas.frame.n <= MOST_ROWS_FOR_EVERY_DF else varying[[0, len(varying) // 2, -1]]
    quantiles = special.stdtrit(covariance.df(coordinates[own]), (1 + canvas.context.options.confidence) / 2)
    return np.interp(np.arange(len(coordinates)), own, quantiles) * covariance.standard_errors(coordinates)


def added_variable(canvas: Canvas) -> Iterator[Drawing]:
    frame, working, coefficients = canvas.frame, canvas.model.working, canvas.model.coefficients
    for j in canvas.coefficients:
        contrast, slope = coefficients.contrasts[j], float(coefficients.estimates[j])
        own = working.basis @ (contrast / (contrast @ contrast))
        response = working.residuals * working.unit + slope * own
        x = layers.axis_for(f"{coefficients.names[j]}, given the others", own)
        y = layers.axis_for(f"{frame.formula.response.title}, given the others", response)
        drawn: list[Layer] = [
            canvas.points("rows", own[canvas.shown], response[canvas.shown]),
            layers.sloped_line(x, 0, slope, "the coefficient", "fit"),
        ]
        yield Drawing(f"What {coefficients.names[j]} adds", x, y, drawn, coefficients.names[j])


def component_residual(canvas: Canvas) -> Iterator[Drawing]:
    working, coefficients = canvas.model.working, canvas.model.coefficients
    for predictor in canvas.variables:
        if not isinstance(predictor, Predictor) or predictor.node is None:
            continue
        sources = predictor.node.columns
        own = [j for block, js in coefficients.by_term if all(v.columns == sources for v in block.term) for j in js]
        if not own:
            continue
        component, residuals = working.solver.unmixed(coefficients.component(own))
        values = component + residuals
        x, drawn = canvas.against(predictor, values, "rows")
        order = canvas.shown[np.argsort(predictor.column.values[canvas.shown])]
        order = order[np.unique((CURVE_STEPS * (len(order) - 1)).astype(np.intp))]
        places = layers.coordinates(predictor, predictor.column.values[order])
        drawn.append(Line(role="fit", name="fitted component", x=places, y=component[order]))
        y = layers.axis_for("component + residual", values)
        yield Drawing(f"The part that {predictor.name} plays", x, y, drawn, predictor.name)


def pairs(canvas: Canvas) -> Iterator[Drawing]:
    frame = canvas.frame
    predictors = [variable for variable in canvas.variables if isinstance(variable, Predictor)][:8]
    response = Predictor(frame.formula.response.title, None, Numeric(frame.observed))
    for across, up in combinations([*predictors, response], 2):
        heights = layers.coordinates(up, up.column.values)
        x, drawn = canvas.against(across, heights, "rows", smooth=False)
        yield Drawing(f"{up.name} against {across.name}", x, layers.axis_along(up), drawn, f"{across.name}:{up.name}")
