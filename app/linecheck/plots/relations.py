"""The data themselves, and each predictor's part in the fit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np
from scipy import special

from linecheck.data.column import Numeric
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.formula.values import numbers
from linecheck.models.context import Predictor
from linecheck.models.new_rows import new_rows
from linecheck.plots import layers
from linecheck.plots.canvas import Canvas, Drawing
from linecheck.schemas.plots import Axis, Band, Layer, Line

CURVE_STEPS = np.linspace(0, 1, 50)


def response_against_predictors(canvas: Canvas) -> Iterator[Drawing]:
    fit, response = canvas.fit, canvas.fit.formula.response.title
    y = layers.axis_for(response, fit.observed)
    for variable in canvas.variables:
        x, drawn = canvas.against(variable, fit.observed, "rows", smooth=False)
        if isinstance(variable, Predictor):
            # A term such as 1/x can be undefined between the fitted rows.
            with suppress(DataError):
                curve = _fitted_curve(canvas, variable, x)
                drawn = [*curve[:1], *drawn, *curve[1:]]
        yield Drawing(f"{response} against {variable.name}", x, y, drawn, variable.name)


def _fitted_curve(canvas: Canvas, predictor: Predictor, x: Axis) -> list[Layer]:
    fit = canvas.fit
    sources = {name for node in (*fit.formula.variables, *fit.formula.offsets) for name in node.columns}
    sources &= fit.scope.columns.keys()
    if (
        len(sources) != 1
        or predictor.node is None
        or not isinstance(column := fit.scope.columns[min(sources)], Numeric)
    ):
        return []
    low, high = column.values.min(), column.values.max()
    is_geometric = low > 0 and (x.scale == "log" or predictor.name not in sources)
    grid = low * (high / low) ** CURVE_STEPS if is_geometric else low + (high - low) * CURVE_STEPS
    scope = Scope({min(sources): Numeric(grid, column.is_date)}, len(grid), fit.scope.learned)
    rows = new_rows(fit, scope, np.arange(len(grid)))
    places = layers.coordinates(predictor, numbers(scope.evaluate(predictor.node), predictor.node))
    t = special.stdtrit(fit.df, (1 + canvas.context.options.confidence) / 2)
    margin = t * fit.sigma * np.sqrt(np.einsum("ij,ij->i", rows.coordinates, rows.coordinates))
    return [
        Band(
            role="fit", name="confidence band", x=places, y_low=rows.estimates - margin, y_high=rows.estimates + margin
        ),
        Line(role="fit", name="fit", x=places, y=rows.estimates),
    ]


def added_variable(canvas: Canvas) -> Iterator[Drawing]:
    fit = canvas.fit
    for j in canvas.coefficients:
        contrast, slope = fit.solution.contrasts[j], float(fit.solution.coefficients[j])
        own = fit.solution.q @ (contrast / (contrast @ contrast))
        response = fit.solution.residuals + slope * own
        x = layers.axis_for(f"{fit.names[j]}, given the others", own)
        y = layers.axis_for(f"{fit.formula.response.title}, given the others", response)
        drawn: list[Layer] = [
            canvas.points("rows", own[canvas.shown], response[canvas.shown]),
            layers.sloped_line(x, 0, slope, "the coefficient", "fit"),
        ]
        yield Drawing(f"What {fit.names[j]} adds", x, y, drawn, fit.names[j])


def component_residual(canvas: Canvas) -> Iterator[Drawing]:
    fit, solution = canvas.fit, canvas.fit.solution
    for predictor in canvas.variables:
        if not isinstance(predictor, Predictor) or predictor.node is None:
            continue
        sources = predictor.node.columns
        own = [j for block, js in fit.positions if all(v.columns == sources for v in block.term) for j in js]
        if not own:
            continue
        component = solution.q @ (solution.r[:, own] @ (solution.scale[own] * solution.coefficients[own]))
        component = component if fit.root_weights is None else component / fit.root_weights
        values = component + fit.residuals
        x, drawn = canvas.against(predictor, values, "rows")
        order = canvas.shown[np.argsort(predictor.column.values[canvas.shown])]
        order = order[np.unique((CURVE_STEPS * (len(order) - 1)).astype(np.intp))]
        places = layers.coordinates(predictor, predictor.column.values[order])
        drawn.append(Line(role="fit", name="fitted component", x=places, y=component[order]))
        y = layers.axis_for("component + residual", values)
        yield Drawing(f"The part that {predictor.name} plays", x, y, drawn, predictor.name)


def pairs(canvas: Canvas) -> Iterator[Drawing]:
    fit = canvas.fit
    predictors = [variable for variable in canvas.variables if isinstance(variable, Predictor)][:8]
    response = Predictor(fit.formula.response.title, None, Numeric(fit.observed))
    for across, up in combinations([*predictors, response], 2):
        heights = layers.coordinates(up, up.column.values)
        x, drawn = canvas.against(across, heights, "rows", smooth=False)
        yield Drawing(f"{up.name} against {across.name}", x, layers.axis_along(up), drawn, f"{across.name}:{up.name}")
