"""Predictions averaged over fitted rows, with one variable changed and the others left as they were observed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.inference.effects.derivatives import derivatives, step_for
from linecheck.inference.effects.estimates import Estimates, column_gradients
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.smearing import Means
from linecheck.inference.effects.terms import AffectedTerms, scope_of
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property
from linecheck.models.protocol import FittedModel
from linecheck.stats.chunks import row_chunks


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
    is_sample: bool = False
    """Whether the rows stand for many more, whose intercepts are better known than their own."""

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
    def sample(self, variable: Variable, setting: Column, size: int) -> "Averages":
        """Returns rows that stand for all of these, evenly spread over the predictions at one value of the variable."""
        terms, n = self.terms(variable), len(self.positions)
        change = terms.columns_at(setting.take(np.zeros(n, np.intp))) - terms.as_fitted()
        order = np.argsort(self.linear + change @ terms.coefficients)
        chosen = self.over(order[np.searchsorted(np.cumsum(self.shares[order]), (np.arange(size) + 0.5) / size)])
        # Centred as all the rows are, so that the sample's own noise does not widen an interval.
        coordinates = chosen.coordinates + (
            self._centre[:, : self.coordinates.shape[1]] - chosen.coordinates.mean(axis=0)
        )
        return replace(chosen, shares=np.full(size, 1 / size), coordinates=coordinates, is_sample=True)

    @np.errstate(all="ignore")
    def means(self, variable: Variable, settings: Column) -> Estimates:
        """Returns the mean prediction with every row given each of these values in turn."""
        terms = self.terms(variable)
        fitted = terms.as_fitted()
        if self.scale.is_linear and terms.stand_alone:
            changes = terms.columns_at(settings) - self.shares @ fitted
            values = self.shares @ self.linear + changes @ terms.coefficients
            return self._estimates(values, self._centre + changes @ terms.gradients)
        values, gradients = np.empty(settings.size), np.empty((settings.size, len(self.gradients)))
        for batch in row_chunks(settings.size, fitted.size, fewest=1):
            values[batch], gradients[batch] = self._means(terms, fitted, settings.take(np.arange(settings.size)[batch]))
        return self._estimates(values, gradients)

    def _means(self, terms: AffectedTerms, fitted: Floats, settings: Column) -> tuple[Floats, Floats]:
        """Evaluates a copy of the rows for each setting, all at once."""
        count, n = settings.size, len(self.positions)
        copies = terms.on(np.tile(self.positions, count)) if count > 1 else terms
        values = settings.take(np.repeat(np.arange(count), n))
        changes = copies.columns_at(values).reshape(count, n, -1) - fitted
        means = self.scale.at((self.linear + changes @ terms.coefficients).ravel(), copies.scope_with(values))
        weights = means.slope.reshape(count, n) * self.shares
        own = (weights[:, None] @ changes)[:, 0] @ terms.gradients
        return means.value.reshape(count, n) @ self.shares, self._gradients(weights) + own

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
        own = (self.shares * means.slope) @ columns @ terms.gradients
        gradient = own + self._gradients((self.shares * by_linear)[None]) if by_linear.any() else own[None]
        return Slope(self._estimates(np.array([self.shares @ slopes]), gradient), slopes)

    @cached_property
    def _as_fitted(self) -> Means:
        frame = self.model.frame
        return self.scale.at(self.linear, scope_of(frame, [frame.formula.response], self.positions))

    @cached_property
    def _centre(self) -> Floats:
        """The gradient of the mean linear predictor."""
        return self._gradients(self.shares[None])

    def _gradients(self, weights: Floats) -> Floats:
        """Returns those of weighted sums of the rows' linear predictors, which lean on no aliased column."""
        directions = weights @ self.coordinates
        if not self.is_sample:
            directions[:, 0] *= [self.model.working.level_noise(self.positions, each) for each in weights]
        return np.hstack([directions, np.zeros((len(weights), len(self.model.coefficients.aliased)))])

    def _estimates(self, values: Floats, gradients: Floats) -> Estimates:
        return Estimates(values, gradients, self.model.coefficients.rank)
