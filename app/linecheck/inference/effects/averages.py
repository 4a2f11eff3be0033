"""Predictions averaged over fitted rows, with one variable changed and the others left as they were observed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.formula.evaluate import Scope
from linecheck.inference.effects.derivatives import derivatives, step_for
from linecheck.inference.effects.estimates import Estimates, column_gradients
from linecheck.inference.effects.scale import Means, ResponseScale
from linecheck.inference.effects.terms import AffectedTerms
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property
from linecheck.models.protocol import FittedModel


class Slope(NamedTuple):
    average: Estimates
    by_row: Floats


@dataclass(frozen=True)
class Averages:
    """Over all the fitted rows, or some of them."""

    model: FittedModel
    scale: ResponseScale
    gradients: Floats
    """Those of the design's columns."""
    positions: Ints
    shares: Floats
    """How much each row counts. Only survey weights make these unequal, as others do not describe a population."""
    linear: Floats
    coordinates: Floats
    """The direction of each row's linear predictor in the working model's basis."""

    @classmethod
    def of(cls, model: FittedModel) -> "Averages":
        frame = model.frame
        weights = np.ones(frame.n) if frame.weights.sampling is None else frame.weights.sampling
        shares = weights / weights.sum()
        scale = ResponseScale.of(model, shares)
        coordinates = model.coefficients.fitted_coordinates(frame)
        if scale.smearing:
            coordinates += (scale.smearing.level_noise - 1) * (shares @ coordinates)
        positions = np.arange(frame.n)
        return cls(model, scale, column_gradients(model), positions, shares, model.linear_predictor, coordinates)

    def over(self, rows: Ints) -> "Averages":
        """Returns the same for some of these rows."""
        shares = self.shares[rows] / self.shares[rows].sum()
        linear, coordinates = self.linear[rows], self.coordinates[rows]
        return replace(self, positions=self.positions[rows], shares=shares, linear=linear, coordinates=coordinates)

    def terms(self, variable: Variable) -> AffectedTerms:
        return AffectedTerms.of(self.model, self.gradients, variable, self.positions)

    @np.errstate(all="ignore")
    def means(self, variable: Variable, settings: Column) -> Estimates:
        """Returns the mean prediction with every row given each of these values in turn."""
        terms = self.terms(variable)
        fitted = terms.columns_at(variable.fitted.take(self.positions))
        if self.scale.is_linear and terms.stand_alone:
            changes = terms.columns_at(settings) - self.shares @ fitted
            values = self.shares @ self.linear + changes @ terms.coefficients
            return self._estimates(values, self._gradient(self.shares) + changes @ terms.gradients)
        values, gradients = np.empty(settings.size), np.empty((settings.size, len(self.gradients)))
        for i in range(settings.size):
            setting = settings.take(np.full(len(self.positions), i))
            change = terms.columns_at(setting) - fitted
            means = self.scale.at(self.linear + change @ terms.coefficients, terms.scope_with(setting))
            weights = self.shares * means.slope
            values[i] = self.shares @ means.value
            gradients[i] = self._gradient(weights) + weights @ change @ terms.gradients
        return self._estimates(values, gradients)

    @np.errstate(all="ignore")
    def slope(self, variable: Variable) -> Slope:
        """Returns how the prediction changes with a number, by the chain rule."""
        terms, column, means = self.terms(variable), variable.fitted, self._as_fitted
        assert isinstance(column, Numeric)
        x = column.values[self.positions]
        columns = derivatives(lambda moved: terms.columns_at(replace(column, values=moved)), x, column.values)
        linear = columns @ terms.coefficients
        slopes, by_linear = means.slope * linear, means.curvature * linear
        if terms.move_response and self.scale.smearing:
            step = step_for(column.values)
            scopes = [terms.scope_with(replace(column, values=x + move)) for move in (step, -step)]
            above, below = (self.scale.at(self.linear, scope) for scope in scopes)
            slopes += (above.value - below.value) / (2 * step)
            by_linear += (above.slope - below.slope) / (2 * step)
        gradient = self._gradient(self.shares * by_linear) + (self.shares * means.slope) @ columns @ terms.gradients
        return Slope(self._estimates(np.array([self.shares @ slopes]), gradient[None]), slopes)

    @cached_property
    def _as_fitted(self) -> Means:
        scope = self.model.frame.scope
        columns = {name: column.take(self.positions) for name, column in scope.columns.items() if self.scale.smearing}
        return self.scale.at(self.linear, Scope(columns, len(self.positions), scope.learned))

    def _gradient(self, weights: Floats) -> Floats:
        """Returns that of a weighted sum of the fitted rows' linear predictors, which leans on no aliased column."""
        gradient = weights @ self.coordinates
        gradient[0] *= self.model.working.level_noise(self.positions, weights)
        return np.append(gradient, np.zeros(len(self.model.coefficients.aliased)))

    def _estimates(self, values: Floats, gradients: Floats) -> Estimates:
        return Estimates(values, gradients, self.model.coefficients.rank)
