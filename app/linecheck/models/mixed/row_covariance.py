"""The covariance of the rows, V, and all that a fit needs of it. No n × n matrix is ever formed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.mixed.largest_grouping import LevelCovariance, LevelSums, by_level, level_by_level
from linecheck.models.mixed.layout import Layout
from linecheck.models.mixed.other_groupings import OtherCovariance, OtherSums
from linecheck.models.mixed.random_design import RandomDesign

# One block of 500 effects takes this many, and about 20 ms.
COSTLY_OPERATIONS = 1.25e8

Item = TypeVar("Item")


class CrossProducts:
    """All that the likelihood needs of the rows, summed once. The design and the columns are already weighted."""

    def __init__(self, designs: Sequence[RandomDesign], columns: Floats, like: "CrossProducts | None" = None) -> None:
        """`like` is for the same groups under other weights, and spares working out how they are linked."""
        self.designs, self.columns = tuple(designs), columns
        self._largest = int(np.argmax([design.n_levels * design.width for design in designs]))
        largest, others = self.split(designs)
        self.largest = LevelSums.of(largest, columns)
        self.others: OtherSums | None = None
        if others:
            layout = like.others.layout if like and like.others else Layout.of(largest, others)
            self.others = OtherSums(layout, self.largest, others)

    @property
    def is_costly(self) -> bool:
        """Whether so many effects cross that each step of a search takes a noticeable time."""
        return self.others is not None and self.others.layout.size * self.others.layout.width**2 > COSTLY_OPERATIONS

    def split(self, by_grouping: Sequence[Item]) -> tuple[Item, list[Item]]:
        """Part the largest grouping's item from the others'."""
        return by_grouping[self._largest], [item for i, item in enumerate(by_grouping) if i != self._largest]

    def join(self, largest: Item, others: list[Item]) -> list[Item]:
        return [*others[: self._largest], largest, *others[self._largest :]]


class RowCovariance:
    """V for one relative covariance factor of each grouping. Lists have one item for each grouping."""

    def __init__(self, sums: CrossProducts, factors: Sequence[Floats]) -> None:
        self.sums, self.factors = sums, list(factors)
        largest, others = sums.split(factors)
        self._largest = LevelCovariance(sums.largest, largest)
        self._others = OtherCovariance(sums.others, self._largest, others) if sums.others else None
        self.log_determinant = self._largest.log_determinant
        self.products = self._largest.products()
        """The columns' products under V⁻¹."""
        if self._others:
            self.log_determinant += self._others.log_determinant
            self.products -= self._others.products.T @ self._others.modes

    @cached_property
    def scores(self) -> list[Floats]:
        """Z′V⁻¹ times the columns, with shape (levels, effects, columns)."""
        between, others = self._largest.between, self._others
        if others is None:
            return [by_level(self._largest.design.mT, between)]
        left = between - (others.between @ others.modes).reshape(between.shape)
        return self.sums.join(by_level(self._largest.design.mT, left), others.scores())

    @cached_property
    def information(self) -> list[Floats]:
        """Each level's block of Z′V⁻¹Z, with shape (levels, effects, effects)."""
        return self.sums.join(self._largest_information, self._others.information() if self._others else [])

    @cached_property
    def effect_covariances(self) -> list[Floats]:
        """The covariance of a level's effects, over σ²."""
        return [factor @ factor.T for factor in self.factors]

    @cached_property
    def conditional_covariances(self) -> list[Floats]:
        """The covariance of each level's effects given the data and the coefficients, over σ²."""
        pairs = zip(self.effect_covariances, self.information, strict=True)
        return [prior - prior @ information @ prior for prior, information in pairs]

    def log_determinant_slopes(self) -> list[Floats]:
        """Return the derivatives of log |V| by each factor."""
        largest = 2 * self._largest_information.sum(axis=0) @ self.sums.split(self.factors)[0]
        return self.sums.join(largest, self._others.log_determinant_slopes() if self._others else [])

    def products_of(self, effects: Sequence[Floats]) -> Floats:
        """Return the products under V⁻¹ of the columns that effects, shape (levels, effects, columns), would make."""
        largest, others = self.sums.split(effects)
        between = by_level(self._largest.design, largest).reshape(-1, largest.shape[2])
        return self._others.products_of(between, others) if self._others else between.T @ between

    def whiten(self, values: Floats, is_transposed: bool = False) -> Floats:
        """Make rows independent and equal in variance. They lie along the last axis."""
        if self._others is None:
            return _by_columns(self._largest.whiten, values)
        return _by_columns(partial(self._others.whiten, is_transposed=is_transposed), values)

    def solve(self, values: Floats) -> Floats:
        """Return V⁻¹ times the values."""
        return _by_columns((self._others or self._largest).solve, values)

    def finish_solving(self, whitened: Floats) -> Floats:
        """Return V⁻¹ times the values that were whitened to give these."""
        return self.whiten(whitened, is_transposed=True)

    def shared_among(self, rows: Ints) -> Floats:
        """Return these rows' block of I − V⁻¹: how far each one's response moves the others' estimated effects."""
        basis = self.sums.largest.basis[rows]
        taken = level_by_level(self._largest.taken_by_inverse, basis.T.tocsr()).T
        shared: Floats = (taken @ basis.T).toarray()
        return shared + self._others.taken_among(rows, taken) if self._others else shared

    def conditional_variances(self, rows: Sequence[RandomDesign]) -> Floats:
        """Return the variance of each row's random part given the data and the coefficients, over σ²."""
        largest, others = self.sums.split(rows)
        prior = self.sums.split(self.effect_covariances)[0]
        own = prior - prior @ self._largest_information @ prior
        variances = np.einsum("ni,nij,nj->n", largest.columns, own.take(largest.codes, axis=0), largest.columns)
        if self._others is None:
            return variances
        layout = self._others.sums.layout
        values, slots = layout.entries(others)
        blocks, places = np.divmod(slots, layout.width)
        for i in range(values.shape[1]):
            shared = layout.flat(self._others.conditional)[slots[:, i, None], places] * (blocks == blocks[:, i, None])
            variances += values[:, i] * np.vecdot(shared, values)
        # The effects of the largest grouping covary only with those in the block that their own rows touch.
        fitted_largest, fitted_others = self.sums.split(self.sums.designs)
        home = np.zeros(largest.n_levels, np.intp)
        home[fitted_largest.codes] = layout.slots[0][fitted_others[0].codes, 0] // layout.width
        values = values * (blocks == home[largest.codes, None])
        pulls = np.einsum("nij,nj->ni", self._largest.design[largest.codes], largest.columns @ prior)
        for levels, _, shared in self._others.shared_with_largest():
            part = np.flatnonzero((largest.codes >= levels.start) & (largest.codes < levels.stop))
            entries = shared[largest.codes[part, None] - levels.start, :, places[part]]
            variances[part] -= 2 * np.einsum("ns,nsi,ni->n", values[part], entries, pulls[part])
        return variances

    @cached_property
    def _largest_information(self) -> Floats:
        design = self._largest.design
        if self._others is None:
            return by_level(design.mT, design)
        return by_level(design.mT, design - by_level(self._others.explained_in_largest(), design))


def _by_columns(change: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Sparse products want the rows along the first axis."""
    columns = change(np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T))
    return np.ascontiguousarray(columns.T).reshape(values.shape)
