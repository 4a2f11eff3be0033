"""Averages for a model with several linear predictors, such as one with a zero part. A change moves them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.inference.effects.averages import NOT_CONFOUNDED, Averages, Slope
from linecheck.inference.effects.derivatives import LONGEST_MOVE, derivatives, step_for
from linecheck.inference.effects.estimates import Estimates, gradients_of
from linecheck.inference.effects.holding import with_values
from linecheck.inference.effects.interactions import Cell, cross_difference
from linecheck.inference.effects.over_groups import GroupAverages
from linecheck.inference.effects.terms import AffectedTerms, scope_of
from linecheck.inference.effects.variables import Variable
from linecheck.models.coefficients import Coefficients
from linecheck.models.estimating import Block, SeveralBlocks
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.averaging import BendsOverGroups
from linecheck.models.protocol import FittedModel

Change = tuple[AffectedTerms, Floats]
"""Some of a block's terms, and how much their columns change in each row."""


@dataclass(frozen=True)
class BlockRows:
    """One block's linear predictor in the rows that are averaged. The fields are as in `Averages`."""

    coefficients: Coefficients
    frame: ModelFrame
    gradients: Floats
    linear: Floats
    coordinates: Floats

    @classmethod
    def of(cls, block: Block) -> "BlockRows":
        coefficients, design = block.coefficients, block.frame.design_matrix()
        rows, aliased = coefficients.coordinates(design), design[:, coefficients.aliased]
        inside = np.asarray(np.linalg.solve(rows.T @ rows, rows.T @ aliased), float)
        coordinates = np.pad(rows, ((0, 0), (0, aliased.shape[1])))
        gradients = gradients_of(coefficients, aliased, inside)
        return cls(coefficients, block.frame, gradients, block.linear_predictor, coordinates)

    def moved(self, change: Change, times: float) -> "BlockRows":
        terms, columns = change
        linear, coordinates = columns @ (times * terms.coefficients), columns @ (times * terms.gradients)
        return replace(self, linear=self.linear + linear, coordinates=self.coordinates + coordinates)


@dataclass(frozen=True, kw_only=True)
class BlockAverages(Averages):
    blocks: tuple[BlockRows, ...]

    def holding(self, variable: Variable, place: int) -> "BlockAverages":
        values = variable.in_every_row(place)
        there = self._moved(self._setting(variable, values.take(self.positions)))
        blocks = tuple(replace(rows, frame=with_values(rows.frame, variable, values)) for rows in there.blocks)
        return replace(there, frame=blocks[0].frame, blocks=blocks)

    def sample(self, variable: Variable, setting: Column, size: int) -> "BlockAverages":
        there = self._moved(self._setting(variable, setting.take(np.zeros(len(self.positions), np.intp))))
        order = np.argsort(there._rows()[0])
        chosen = self._over(order[np.searchsorted(np.cumsum(self.shares[order]), (np.arange(size) + 0.5) / size)])
        return replace(chosen, shares=np.full(size, 1 / size))

    def means(self, variable: Variable, settings: Column) -> Estimates:
        values = (settings.take(np.full(len(self.positions), place)) for place in range(settings.size))
        found = Estimates.joined([self._moved(self._setting(variable, each)).mean() for each in values])
        observed = variable.fitted.take(self.positions)
        return replace(found, confounded=self._confounding_of(variable).of_means(settings, observed, self.shares))

    @np.errstate(all="ignore")
    def slope(self, variable: Variable) -> Slope:
        column = variable.fitted
        assert isinstance(column, Numeric)

        def change_in(terms: AffectedTerms) -> Change:
            current = terms.current
            assert isinstance(current, Numeric)
            return terms, derivatives(
                lambda x: terms.columns_at(replace(column, values=x)), current.values, column.values
            )

        average, by_row = self._rate(list(map(change_in, self._terms(variable))), step_for(column.values))
        return Slope(replace(average, confounded=self._confounding_of(variable).of_slope), by_row, self.shares)

    def mean(self) -> Estimates:
        return self._average(*self._rows())

    @np.errstate(all="ignore")
    def interaction(self, cell: Cell) -> tuple[Estimates, Estimates]:
        changes, there = list[Change](), self
        for terms in self._terms(cell[0][0]):
            columns = cross_difference(terms.frame, terms.design, cell)[self.positions]
            changes.append((terms, np.pad(columns, ((0, 0), (0, len(terms.offsets))))))
        for part, place in cell:
            there = there if place is None else there.holding(part, place)
        if any(place is None for _, place in cell):
            return there._rate(changes, LONGEST_MOVE)[0], there.mean()
        baseline = there._moved(changes, -1).mean()
        return there.mean() - baseline, baseline

    def _over(self, rows: Ints) -> "BlockAverages":
        blocks = tuple(replace(b, linear=b.linear[rows], coordinates=b.coordinates[rows]) for b in self.blocks)
        shares = self.shares[rows] / self.shares[rows].sum()
        return replace(self, positions=self.positions[rows], shares=shares, blocks=blocks)

    def _terms(self, variable: Variable) -> list[AffectedTerms]:
        return [AffectedTerms.of(b.coefficients, b.frame, b.gradients, variable, self.positions) for b in self.blocks]

    @np.errstate(all="ignore")
    def _setting(self, variable: Variable, values: Column) -> list[Change]:
        return [(terms, terms.columns_at(values) - terms.as_fitted()) for terms in self._terms(variable)]

    @np.errstate(all="ignore")
    def _moved(self, changes: Sequence[Change], times: float = 1) -> "BlockAverages":
        return replace(
            self, blocks=tuple(b.moved(change, times) for b, change in zip(self.blocks, changes, strict=True))
        )

    def _rate(self, changes: Sequence[Change], step: float) -> tuple[Estimates, Floats]:
        """Returns how fast the mean, and each row's, moves with these changes. The mean's gradient is exact."""
        fastest = max(float(np.fmax.reduce(np.abs(columns @ terms.coefficients))) for terms, columns in changes)
        step = min(step, LONGEST_MOVE / fastest) if 0 < fastest < np.inf else step
        above, below = (self._moved(changes, times)._rows() for times in (step, -step))
        by_row, gradient = ((high - low) / (2 * step) for high, low in zip(above, below, strict=True))
        return self._average(by_row, gradient), by_row

    @np.errstate(all="ignore")
    def _rows(self) -> tuple[Floats, Floats]:
        """Returns each row's mean, and the gradient of their average."""
        assert isinstance(self.model, SeveralBlocks)
        linear, slopes = self.model.combined(np.array([rows.linear for rows in self.blocks]))
        means = self.scale.at(linear, scope_of(self.frame, [self.frame.formula.response], self.positions))
        weighted = zip(self.blocks, slopes * (self.shares * means.slope), strict=True)
        directions, leans = zip(*(np.split(w @ b.coordinates, [b.coefficients.rank]) for b, w in weighted), strict=True)
        return means.value, np.concatenate([*directions, *leans])

    def _average(self, by_row: Floats, gradient: Floats) -> Estimates:
        rank = sum(rows.coefficients.rank for rows in self.blocks)
        return Estimates(np.array([self.shares @ by_row]), gradient[None], rank, NOT_CONFOUNDED)


def averages_of(model: FittedModel, for_typical_group: bool = False) -> Averages:
    plain = Averages.of(model)
    if isinstance(model, BendsOverGroups) and not for_typical_group:
        return GroupAverages.around(plain, model.variance_errors)
    if not isinstance(model, SeveralBlocks):
        return plain
    return BlockAverages(**vars(plain), blocks=tuple(map(BlockRows.of, model.equations.blocks)))
