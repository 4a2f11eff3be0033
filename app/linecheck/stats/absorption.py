"""Least squares on the dummies of one or more factors, without ever forming them as a dense matrix.

The factor with the most levels is fitted by its means, and the levels of the others by their own normal equations
(Frisch, Waugh and Lovell). Columns of data run along the last axis and are already multiplied by the root weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.stats.chunks import row_chunks
from linecheck.stats.level_equations import FactoredEquations, IteratedEquations
from linecheck.stats.quadratic_forms import Block

# Up to this many levels beside the largest factor's, and this product of the two counts, the equations are factored.
MOST_FACTORED_LEVELS, MOST_FACTORED_CELLS = 2_500, 20_000_000
# Beyond that, what those levels add to a leverage is estimated from this many seeded random columns.
RANDOM_COLUMNS = 32
# A column with less than this share of its length left is wholly absorbed: the rest is rounding.
LEFT_SHARE = 1e-8
# From this share of filled cells, a dense matrix is faster than a sparse one.
DENSE_SHARE = 0.1


@dataclass(frozen=True)
class Absorption:
    factors: tuple[Ints, ...]
    """Each row's level of each factor. A level may have no rows."""
    dummies: tuple[sparse.csr_array, ...]
    """For each factor, with shape (rows, levels), weighted and whitened like the rows."""

    @classmethod
    def of(cls, factors: Sequence[Ints], root_weights: Floats | None = None) -> "Absorption":
        return cls(tuple(factors), tuple(dummies_of(codes, root_weights) for codes in factors))

    @property
    def n(self) -> int:
        return len(self.factors[0])

    def transformed(self, matrix: sparse.sparray) -> "Absorption":
        """Return the same levels after the rows are multiplied by an invertible matrix."""
        return Absorption(self.factors, tuple((matrix @ block).tocsr() for block in self.dummies))

    def residuals(self, columns: Floats) -> Floats:
        """Return the columns less their fit on the levels. One that the levels fit entirely becomes exactly zero."""
        flat = columns.reshape(-1, self.n)
        squares = np.vecdot(flat, flat)
        left = np.empty(flat.shape)
        for column, coefficients, square, result in zip(flat, self._solve(flat, squares), squares, left, strict=True):
            np.subtract(column, self._design @ coefficients, out=result)
            if result @ result <= LEFT_SHARE**2 * square:
                result[:] = 0
        return left.reshape(columns.shape)

    def effects(self, columns: Floats) -> Floats:
        """Return the fit of each column, shape (k, n), as coefficients for the columns of `dummies_at`."""
        return self._solve(columns, np.vecdot(columns, columns))

    def sums_of(self, effects: Floats) -> Floats:
        """Return the sum of each fitted row's effects, unweighted."""
        ends = np.cumsum([self.dummies[j].shape[1] for j in self._order])
        by_factor = np.split(effects / self._lengths, ends[:-1])
        return np.sum([own[self.factors[j]] for own, j in zip(by_factor, self._order, strict=True)], axis=0)

    def dummies_at(self, factors: Sequence[Ints]) -> sparse.csr_array:
        """Return the unweighted dummies of new rows that have these levels."""
        levels = (block.shape[1] for block in self.dummies)
        return self._joined([dummies_of(codes, None, count) for codes, count in zip(factors, levels, strict=True)])

    def undetermined_effects(self) -> Floats:
        """Return arbitrary effects that cancel at every fitted row, and so at every new row that has a unique fit."""
        arbitrary = np.random.default_rng(0).normal(size=len(self._lengths)) * self._lengths
        return arbitrary - self.effects((self._design @ arbitrary)[None])[0]

    def variances_at(self, dummies: sparse.csr_array) -> Floats:
        """Return the variance of the summed levels of each new row, in units of a row's own variance."""
        leading, others = dummies[:, : self._split], dummies[:, self._split :]
        return leading.power(2).sum(axis=1) + self._further_squares(leading, others)

    @cached_property
    def rank(self) -> int:
        """The number of levels that are not redundant. With three or more very large factors, an upper bound."""
        if isinstance(self._equations, FactoredEquations):
            return int(np.count_nonzero(np.bincount(self.leading.indices))) + self._equations.root.shape[1]
        # Each set of levels that rows join together has one too many (Abowd, Creecy and Kramarz 2002).
        factors = sorted(self.factors, key=lambda codes: -_level_count(codes))
        redundant = [0] * len(factors)
        for earlier, later in combinations(range(len(factors)), 2):
            redundant[later] = max(redundant[later], connected_sets(factors[earlier], factors[later]))
        return sum(map(_level_count, factors)) - sum(redundant)

    @cached_property
    def leverage(self) -> Floats:
        from_leading = self.leading.power(2).sum(axis=1)
        if isinstance(self._equations, FactoredEquations):
            return from_leading + self._further_squares(self.leading, self._others)
        # A ratio of the fitted and the unfitted parts stays within bounds, and is exact at leverage 1.
        fitted, unfitted = np.zeros(self.n), np.zeros(self.n)
        for seed, loadings in enumerate(self._root.T * RANDOM_COLUMNS**0.5):
            signs = _random_signs(seed, self.n)
            further = self._others @ loadings - self.leading @ (self._overlap @ loadings)
            fitted += further**2
            unfitted += (signs - self.leading @ (signs @ self.leading) - further) ** 2
        return from_leading + (1 - from_leading) * fitted / np.maximum(fitted + unfitted, 1e-300)

    def hat_block(self, rows: Ints) -> Floats:
        """Return the hat matrix of the levels on a few rows."""
        leading = self.leading[rows]
        further = self._others[rows].toarray() - leading @ self._overlap
        return (leading @ leading.T).toarray() + self._equations.solve(further, np.ones(len(rows))) @ further.T

    @cached_property
    def leading(self) -> sparse.csr_array:
        """The largest factor's dummies, scaled to length 1. They share no row, so they are orthonormal."""
        return self._design[:, : self._split]

    def further_basis(self, most_cells: float) -> Floats | None:
        """Return an orthonormal basis of what the other factors add to `leading`, or None if it is too large."""
        if not isinstance(self._equations, FactoredEquations) or self.n * self._root.shape[1] > most_cells:
            return None
        return self._others @ self._root - self.leading @ (self._overlap @ self._root)

    def basis(self, most_cells: float) -> Floats | None:
        """Return an orthonormal basis of all the dummies, or None if it is too large."""
        if self.n * self.rank > most_cells or (further := self.further_basis(most_cells)) is None:
            return None
        return np.hstack([self.leading[:, np.unique(self.leading.indices)].toarray(), further])

    @cached_property
    def _leader(self) -> int | None:
        """The position of the largest factor whose dummies share no row, as whitening can make them do."""
        apart = [j for j, block in enumerate(self.dummies) if np.diff(block.indptr).max() <= 1]
        return max(apart, key=lambda j: self.dummies[j].shape[1], default=None)

    @cached_property
    def _order(self) -> list[int]:
        return sorted(range(len(self.dummies)), key=lambda j: j != self._leader)

    @property
    def _split(self) -> int:
        return 0 if self._leader is None else self.dummies[self._leader].shape[1]

    @cached_property
    def _lengths(self) -> Floats:
        blocks = (self.dummies[j] for j in self._order)
        squares = np.concatenate([np.bincount(block.indices, block.data**2, block.shape[1]) for block in blocks])
        return np.sqrt(np.where(squares > 0, squares, 1))

    @cached_property
    def _design(self) -> sparse.csr_array:
        return self._joined(self.dummies)

    @cached_property
    def _by_level(self) -> sparse.csr_array:
        """The design transposed and stored by level, which sums a column twice as fast."""
        return self._design.T.tocsr()

    def _joined(self, dummies: Sequence[sparse.csr_array]) -> sparse.csr_array:
        joined = sparse.hstack([dummies[j] for j in self._order], format="csr")
        joined.data = joined.data / self._lengths[joined.indices]
        return joined

    @cached_property
    def _others(self) -> sparse.csr_array:
        return self._design[:, self._split :]

    @cached_property
    def _overlap(self) -> Block:
        overlap = (self.leading.T @ self._others).tocsr()
        return overlap.toarray() if overlap.nnz > DENSE_SHARE * np.prod(overlap.shape) else overlap

    @cached_property
    def _equations(self) -> FactoredEquations | IteratedEquations:
        levels = self._others.shape[1]
        is_small = levels <= MOST_FACTORED_LEVELS and levels * self._split <= MOST_FACTORED_CELLS
        return (FactoredEquations if is_small else IteratedEquations).of(self._others, self._overlap)

    @cached_property
    def _root(self) -> Floats:
        """Times its transpose, this inverts the equations: exactly if they are factored, and otherwise on average."""
        if isinstance(self._equations, FactoredEquations):
            return self._equations.root
        sums = np.array([_random_signs(seed, self.n) @ self._design for seed in range(RANDOM_COLUMNS)])
        return self._from_sums(sums, np.full(RANDOM_COLUMNS, self.n**0.5))[:, self._split :].T / RANDOM_COLUMNS**0.5

    def _solve(self, columns: Floats, squares: Floats) -> Floats:
        sums = np.array([self._by_level @ column for column in columns]).reshape(len(columns), len(self._lengths))
        return self._from_sums(sums, np.sqrt(squares))

    def _from_sums(self, sums: Floats, lengths: Floats) -> Floats:
        leading, others = sums[:, : self._split], sums[:, self._split :]
        if not others.size:
            return sums
        further = self._equations.solve(others - leading @ self._overlap, lengths)
        return np.hstack([leading - further @ self._overlap.T, further])

    def _further_squares(self, leading: sparse.csr_array, others: sparse.csr_array) -> Floats:
        squares, shared = np.zeros(leading.shape[0]), self._overlap @ self._root
        for rows in row_chunks(len(squares), self._root.shape[1] // 4):
            coordinates = others[rows] @ self._root
            coordinates -= leading[rows] @ shared
            squares[rows] = np.einsum("ij,ij->i", coordinates, coordinates)
        return squares


def dummies_of(codes: Ints, values: Floats | None = None, levels: int | None = None) -> sparse.csr_array:
    """Return a matrix with a column for each level, in which each row has its value, or 1, under its own level."""
    n = len(codes)
    parts = np.ones(n) if values is None else values, codes.astype(np.int32), np.arange(n + 1, dtype=np.int32)
    return sparse.csr_array(parts, shape=(n, levels or int(codes.max()) + 1))


def connected_sets(first: Ints, second: Ints) -> int:
    """Count the sets into which the levels of two factors fall, when a row joins its two levels."""
    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = sparse.coo_array((np.ones(len(first)), (first, second + offset)), shape=(size, size))
    return _level_count(sparse.csgraph.connected_components(links, directed=False)[1][first])


def _level_count(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def _random_signs(seed: int, n: int) -> Floats:
    return np.random.default_rng(seed).integers(0, 2, n) * 2.0 - 1
