"""Averages for a generalized mixed model, in which each row's mean is also averaged over the groups' effects.

That mean depends on the variances as well as the coefficients, so its error takes in theirs.
"""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.formula.values import as_category
from linecheck.inference.effects.averages import NOT_CONFOUNDED, Averages, Slope
from linecheck.inference.effects.derivatives import LONGEST_MOVE, derivatives, step_for
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.holding import with_values
from linecheck.inference.effects.interactions import Cell, cross_difference
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.averaging import VarianceErrors, over_groups


@dataclass(frozen=True)
class GroupEstimates(Estimates):
    """The gradients end with a column for each error in the variances."""

    errors: VarianceErrors

    @cached_property
    def _of_coefficients(self) -> Estimates:
        width = self.gradients.shape[1] - len(self.errors.coordinate_moves)
        return Estimates(self.values, self.gradients[:, :width], self.rank, self.confounded)

    @property
    @np.errstate(all="ignore")
    def directions(self) -> Floats:
        alone = self._of_coefficients
        return self.errors.directions(alone.directions, self.gradients[:, alone.gradients.shape[1] :])

    @cached_property
    def is_known(self) -> Bools:
        return self._of_coefficients.is_known


@dataclass(frozen=True, kw_only=True)
class GroupAverages(Averages):
    errors: VarianceErrors
    random: Floats
    """The columns that the groups' effects multiply, with every grouping's side by side."""

    @classmethod
    def around(cls, typical: Averages, errors: VarianceErrors) -> "GroupAverages":
        return cls(**vars(typical), errors=errors, random=_random_columns(typical.frame))

    def holding(self, variable: Variable, place: int) -> "GroupAverages":
        values = variable.in_every_row(place)
        return replace(self._setting(variable, values), frame=with_values(self.frame, variable, values))

    def means(self, variable: Variable, settings: Column) -> Estimates:
        values = (settings.take(np.full(self.frame.n, place)) for place in range(settings.size))
        found = Estimates.joined([self._setting(variable, each).mean() for each in values])
        observed = variable.fitted.take(self.positions)
        return replace(found, confounded=self._confounding_of(variable).of_means(settings, observed, self.shares))

    def mean(self) -> Estimates:
        return self._average(*self._rows())

    @np.errstate(all="ignore")
    def slope(self, variable: Variable) -> Slope:
        terms, column, frame = self.terms(variable), variable.fitted, self.frame
        current = terms.on(np.arange(frame.n)).current
        assert isinstance(column, Numeric) and isinstance(current, Numeric)
        x, turning = current.values, np.zeros(1)
        columns = derivatives(lambda at: terms.columns_at(replace(column, values=at)), x[self.positions], column.values)
        if self._has_random_slope(variable):
            turning = derivatives(
                lambda at: _random_columns(with_values(frame, variable, replace(column, values=at))), x, column.values
            )[self.positions]
        step = step_for(column.values)
        average, by_row = self._rate(columns @ terms.coefficients, columns @ terms.gradients, turning, step)
        return Slope(replace(average, confounded=self._confounding_of(variable).of_slope), by_row, self.shares)

    @np.errstate(all="ignore")
    def interaction(self, cell: Cell) -> tuple[Estimates, Estimates]:
        if all(place is not None for _, place in cell):
            return super().interaction(cell)
        terms, there = self.terms(cell[0][0]), self
        columns, own = cross_difference(self.frame, terms.design, cell)[self.positions], len(terms.design.names)
        for part, place in cell:
            there = there if place is None else there.holding(part, place)
        added, gradients = columns @ terms.coefficients[:own], columns @ terms.gradients[:own]
        return there._rate(added, gradients, np.zeros(1), np.inf)[0], there.mean()

    def _over(self, rows: Ints) -> "GroupAverages":
        fewer = super()._over(rows)
        assert isinstance(fewer, GroupAverages)
        return replace(fewer, random=self.random[rows])

    def _has_random_slope(self, variable: Variable) -> bool:
        return any(grouping.slope_columns & variable.columns for grouping in self.frame.random)

    @np.errstate(all="ignore")
    def _setting(self, variable: Variable, values: Column) -> "GroupAverages":
        """`values` are for every row of the frame."""
        terms = self.terms(variable)
        change = terms.columns_at(values.take(self.positions)) - terms.as_fitted()
        there = self._moved(change @ terms.coefficients, change @ terms.gradients)
        if not self._has_random_slope(variable):
            return there
        return replace(there, random=_random_columns(with_values(self.frame, variable, values))[self.positions])

    def _moved(self, linear: Floats, gradients: Floats) -> "GroupAverages":
        gradients[:, : self.coordinates.shape[1]] += self.coordinates
        return replace(self, linear=self.linear + linear, coordinates=gradients)

    def _rate(self, linear: Floats, gradients: Floats, random: Floats, step: float) -> tuple[Estimates, Floats]:
        """Returns how fast the mean, and each row's, moves when its parts move at these rates."""
        fastest = float(np.fmax.reduce(np.abs(linear)))
        step = min(step, LONGEST_MOVE / fastest if 0 < fastest < np.inf else 1)
        above, below = (
            replace(self._moved(times * linear, times * gradients), random=self.random + times * random)._rows()
            for times in (step, -step)
        )
        by_row, gradient = ((high - low) / (2 * step) for high, low in zip(above, below, strict=True))
        return self._average(by_row, gradient), by_row

    @np.errstate(all="ignore")
    def _rows(self) -> tuple[Floats, Floats]:
        """Returns each row's mean, and the gradient of their average."""
        variances, moves = self.errors.along_rows(self.random)
        means, slopes, bends = over_groups(self.model.link, self.linear, variances)
        by_coefficients = self._gradients((self.shares * slopes)[None])[0]
        return means, np.concatenate([by_coefficients, moves @ (self.shares * bends / 2)])

    def _average(self, by_row: Floats, gradient: Floats) -> Estimates:
        rank = self.model.coefficients.rank
        return GroupEstimates(np.array([self.shares @ by_row]), gradient[None], rank, NOT_CONFOUNDED, self.errors)


def _random_columns(frame: ModelFrame) -> Floats:
    """Evaluates them in the frame's scope, where a variable may be held."""
    columns = []
    for grouping in frame.random:
        variables = {}
        for text, node in grouping.nodes.items():
            value, fitted = frame.scope.evaluate(node), grouping.variables[text]
            variables[text] = as_category(value, node).recoded(fitted.levels) if isinstance(fitted, Category) else value
        columns.append(grouping.columns_at(variables, frame.n) @ grouping.standardizer)
    return np.hstack(columns)
