"""Predictions averaged over fitted rows, with one variable changed and the others left as they were observed."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.inference.effects.confounding import Confounding
from linecheck.inference.effects.derivatives import derivatives, step_for
from linecheck.inference.effects.estimates import Estimates, column_gradients
from linecheck.inference.effects.holding import with_values
from linecheck.inference.effects.interactions import Cell, cross_difference
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.smearing import Means
from linecheck.inference.effects.terms import AffectedTerms, scope_of
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.population import Population
from linecheck.models.protocol import FittedModel
from linecheck.stats.chunks import row_chunks

NOT_CONFOUNDED = np.zeros((1, 0))


class Slope(NamedTuple):
    average: Estimates
    by_row: Floats
    shares: Floats
    """How much each of those rows counts."""


@dataclass(frozen=True)
class Averages:
    """Over all the fitted rows, or some of them."""

    model: FittedModel
    frame: ModelFrame
    """The model's, with any variables that are held at a value."""
    population: Population
    scale: ResponseScale
    gradients: Floats
    """Those of the design's columns."""
    positions: Ints
    shares: Floats
    """How much each row counts. They add up to 1."""
    linear: Floats
    coordinates: Floats
    """The direction of each row's linear predictor in the working model's basis, and its lean once one is held."""
    zero_share: float
    """The share of the cases that lie in rows whose prediction is always zero, which are not among `positions`."""
    is_sample: bool = False
    """Whether the rows stand for many more, whose intercepts are better known than their own."""
    _confounding: dict[Variable, Confounding] = field(default_factory=dict)
    """Shared with the averages over parts of the rows, so that it is found once."""

    @classmethod
    def of(cls, model: FittedModel) -> "Averages":
        frame, population = model.frame, Population.of(model.frame)
        shares, zero_share = _shares(population.counts, population.zero_counts)
        scale = ResponseScale.of(model, shares)
        coordinates = model.coefficients.fitted_coordinates(frame)
        if scale.smearing:
            coordinates += (scale.smearing.level_noise - 1) * (shares @ coordinates)
        gradients, positions = column_gradients(model), np.arange(frame.n)
        return cls(
            model,
            frame,
            population,
            scale,
            gradients,
            positions,
            shares,
            model.linear_predictor,
            coordinates,
            zero_share,
        )

    def within(self, is_member: Bools) -> "Averages":
        """Returns the same for one group. `is_member` is for every row of the data as sent."""
        population, rows = self.population, np.flatnonzero(is_member[self.model.frame.rows[self.positions]])
        counts, zero_counts = (
            population.counts[self.positions[rows]],
            population.zero_counts[is_member[population.zero_rows]],
        )
        return replace(self._over(rows), zero_share=_shares(counts, zero_counts)[1])

    @np.errstate(all="ignore")
    def holding(self, variable: Variable, place: int) -> "Averages":
        """Returns the same with every row given one of the variable's levels."""
        terms, values = self.terms(variable), variable.in_every_row(place)
        change = terms.columns_at(values.take(self.positions)) - terms.as_fitted()
        coordinates = change @ terms.gradients
        coordinates[:, : self.coordinates.shape[1]] += self.coordinates
        frame, linear = with_values(self.frame, variable, values), self.linear + change @ terms.coefficients
        return replace(self, frame=frame, linear=linear, coordinates=coordinates)

    def _over(self, rows: Ints) -> "Averages":
        shares = self.shares[rows] / self.shares[rows].sum()
        linear, coordinates = self.linear[rows], self.coordinates[rows]
        return replace(self, positions=self.positions[rows], shares=shares, linear=linear, coordinates=coordinates)

    def terms(self, variable: Variable) -> AffectedTerms:
        return AffectedTerms.of(self.model.coefficients, self.frame, self.gradients, variable, self.positions)

    @np.errstate(all="ignore")
    def sample(self, variable: Variable, setting: Column, size: int) -> "Averages":
        """Returns rows that stand for all of these, evenly spread over the predictions at one value of the variable."""
        terms, n = self.terms(variable), len(self.positions)
        change = terms.columns_at(setting.take(np.zeros(n, np.intp))) - terms.as_fitted()
        order = np.argsort(self.linear + change @ terms.coefficients)
        chosen = self._over(order[np.searchsorted(np.cumsum(self.shares[order]), (np.arange(size) + 0.5) / size)])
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
        confounded = self._confounding_of(variable).of_means(
            settings, variable.fitted.take(self.positions), self.shares
        )
        if self.scale.is_linear and terms.stand_alone:
            changes = terms.columns_at(settings) - self.shares @ fitted
            values = self.shares @ self.linear + changes @ terms.coefficients
            return self._estimates(values, self._centre + changes @ terms.gradients, confounded)
        values, gradients = np.empty(settings.size), np.empty((settings.size, len(self.gradients)))
        for batch in row_chunks(settings.size, fitted.size, fewest=1):
            values[batch], gradients[batch] = self._means(terms, fitted, settings.take(np.arange(settings.size)[batch]))
        return self._estimates(values, gradients, confounded)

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
        current = terms.current
        assert isinstance(current, Numeric)
        x = current.values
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
        average = self._estimates(np.array([self.shares @ slopes]), gradient, self._confounding_of(variable).of_slope)
        if not self.zero_share:
            return Slope(average, slopes, self.shares)
        return Slope(average, np.append(slopes, 0), np.append(self.shares * (1 - self.zero_share), self.zero_share))

    @np.errstate(all="ignore")
    def mean(self) -> Estimates:
        """Returns the mean prediction."""
        means = self._as_fitted
        gradient = self._gradients((self.shares * means.slope)[None])
        return self._estimates(np.array([self.shares @ means.value]), gradient, NOT_CONFOUNDED)

    @np.errstate(all="ignore")
    def interaction(self, cell: Cell) -> tuple[Estimates, Estimates]:
        """Returns what an interaction adds to the mean at these levels, and the mean without it."""
        terms, there = self.terms(cell[0][0]), self
        own = len(terms.design.names)
        columns = cross_difference(self.frame, terms.design, cell)[self.positions]
        added, gradients = columns @ terms.coefficients[:own], terms.gradients[:own]
        for part, place in cell:
            there = there if place is None else there.holding(part, place)
        if any(place is None for _, place in cell):
            means, shares = there._as_fitted, self.shares
            gradient = (shares * means.slope) @ columns @ gradients
            gradient = gradient + there._gradients((shares * means.curvature * added)[None])
            return self._estimates(np.array([shares @ (means.slope * added)]), gradient, NOT_CONFOUNDED), there.mean()
        coordinates = there.coordinates - columns @ gradients
        baseline = replace(there, linear=there.linear - added, coordinates=coordinates).mean()
        return there.mean() - baseline, baseline

    def _confounding_of(self, variable: Variable) -> Confounding:
        if variable not in self._confounding:
            self._confounding[variable] = Confounding.of(self.model, variable)
        return self._confounding[variable]

    @cached_property
    def _as_fitted(self) -> Means:
        frame = self.frame
        return self.scale.at(self.linear, scope_of(frame, [frame.formula.response], self.positions))

    @cached_property
    def _centre(self) -> Floats:
        """The gradient of the mean linear predictor."""
        return self._gradients(self.shares[None])

    def _gradients(self, weights: Floats) -> Floats:
        """Returns those of weighted sums of the rows' linear predictors."""
        directions = weights @ self.coordinates
        if not self.is_sample:
            directions[:, 0] *= [self.model.working.solver.levels.noise(self.positions, each) for each in weights]
        return np.hstack([directions, np.zeros((len(weights), len(self.gradients) - directions.shape[1]))])

    def _estimates(self, values: Floats, gradients: Floats, confounded: Floats) -> Estimates:
        """Takes averages over the fitted rows, and adds the rows that are always zero."""
        fitted_share = 1 - self.zero_share
        return Estimates(values * fitted_share, gradients * fitted_share, self.model.coefficients.rank, confounded)


def _shares(counts: Floats, zero_counts: Floats) -> tuple[Floats, float]:
    """Returns each fitted row's share of the fitted cases, and the share of all cases that are always zero."""
    return counts / counts.sum(), float(zero_counts.sum() / (counts.sum() + zero_counts.sum()))
