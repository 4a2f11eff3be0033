"""The grouping with the most effects. Its part of V is block-diagonal, so a few sums for each level say it all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.mixed.random_design import RandomDesign

# A level shows nothing of a combination of its effects whose sum of squares is below this share of the largest.
UNSEEN_SHARE = 1e-11


@dataclass(frozen=True)
class LevelSums:
    """Some columns, split into what each level's own effects could fit and what is left within the levels.

    The random effects touch only the first part. Keeping the two apart means that no digits cancel, however much
    larger the variance between levels is than that within them.
    """

    basis: sparse.csr_array
    """Shape (rows, levels × effects): orthonormal columns for each level, or zeros where it has too few rows."""
    coordinates: Floats
    """Shape (levels, effects, effects): each level's random design in that basis."""
    between: Floats
    """Shape (levels, effects, columns): the columns in that basis."""
    within: Floats
    """Shape (rows, columns): what is left of the columns."""

    @classmethod
    def of(cls, design: RandomDesign, columns: Floats) -> "LevelSums":
        squares, directions = _axes(design.grams())
        is_seen = squares > UNSEEN_SHARE * squares[:, -1:]
        lengths = np.sqrt(np.where(is_seen, squares, 1))
        to_basis = directions * (is_seen / lengths)[:, None, :]
        in_basis = np.einsum("ni,nij->nj", design.columns, to_basis.take(design.codes, axis=0))
        basis = replace(design, columns=in_basis).matrix()
        between = basis.T @ columns
        coordinates = directions.mT * (is_seen * lengths)[:, :, None]
        return cls(basis, coordinates, between.reshape(design.n_levels, design.width, -1), columns - basis @ between)

    @cached_property
    def transposed(self) -> sparse.csc_array:
        """The basis's transpose, which SciPy takes longer to make than to multiply by."""
        return self.basis.T

    @cached_property
    def within_products(self) -> Floats:
        return self.within.T @ self.within


class LevelCovariance:
    """The covariance that this grouping alone gives the rows, for one relative covariance factor."""

    def __init__(self, sums: LevelSums, factor: Floats) -> None:
        self.sums = sums
        spread = np.tensordot(sums.coordinates, factor, 1)
        self._blocks = by_level(spread, spread.mT) + np.eye(len(factor))
        self.inverse_roots = _inverse_roots(self._blocks)
        self.log_determinant = -2 * float(np.log(self.inverse_roots.diagonal(0, 1, 2)).sum())
        self.design = by_level(self.inverse_roots, sums.coordinates)
        """Each level's random design, whitened."""
        self.between = by_level(self.inverse_roots, sums.between)
        """Each level's part of the columns, whitened."""

    def products(self) -> Floats:
        """Return the columns' products under the inverse of this covariance."""
        between = self.between.reshape(-1, self.between.shape[2])
        return self.sums.within_products + between.T @ between

    def whiten(self, columns: Floats) -> Floats:
        """Multiply columns, with shape (rows, count), by the symmetric inverse root of this covariance.

        Of all the ways to whiten, this one leaves each row most like itself.
        """
        return self._left_of(columns, self.taken_by_root)

    def solve(self, columns: Floats) -> Floats:
        """Multiply them by its inverse."""
        return self._left_of(columns, self.taken_by_inverse)

    def _left_of(self, columns: Floats, shares: Floats) -> Floats:
        taken = self.sums.basis @ level_by_level(shares, self.sums.transposed @ columns)
        return np.subtract(columns, taken, out=taken)

    @cached_property
    def taken_by_root(self) -> Floats:
        """For each level, the share of its part of a column that whitening takes away."""
        variances, directions = _axes(self._blocks)
        return by_level(directions * (1 - np.maximum(variances, 1) ** -0.5)[:, None, :], directions.mT)

    @cached_property
    def taken_by_inverse(self) -> Floats:
        """The same for whitening twice."""
        return np.eye(self._blocks.shape[1]) - by_level(self.inverse_roots.mT, self.inverse_roots)


def by_level(first: Floats, second: Floats) -> Floats:
    """Multiply each level's two matrices. `@` costs a call for each level, which a lone random intercept is spared."""
    return first * second if first.shape[-1] == 1 else first @ second


def level_by_level(blocks: Floats, matrix: Any) -> Any:
    """Multiply each level's rows of a dense or sparse matrix by that level's block."""
    levels, effects, _ = blocks.shape
    if isinstance(matrix, np.ndarray):
        return by_level(blocks, matrix.reshape(levels, effects, -1)).reshape(matrix.shape)
    if effects == 1:
        scaled = matrix.data * np.repeat(blocks, np.diff(matrix.indptr))
        return sparse.csr_array((scaled, matrix.indices, matrix.indptr), matrix.shape)
    return sparse.bsr_array((blocks, np.arange(levels), np.arange(levels + 1))).tocsr() @ matrix


def _inverse_roots(blocks: Floats) -> Floats:
    """Invert every level's Cholesky factor at once, by elimination. LAPACK would cost a call for each level."""
    if blocks.shape[1] == 1 and blocks.min() > 0:
        return 1 / np.sqrt(blocks)
    left = blocks.transpose(1, 2, 0).copy()
    inverse = np.eye(len(left))[:, :, None] * np.ones(len(blocks))
    for j in range(len(left)):
        if not left[j, j].min() > 0:
            raise np.linalg.LinAlgError("A level's covariance has been lost in rounding.")
        root = np.sqrt(left[j, j])
        column = left[j + 1 :, j] / root
        inverse[j] /= root
        inverse[j + 1 :] -= column[:, None] * inverse[j]
        left[j + 1 :, j + 1 :] -= column[:, None] * column
    return np.ascontiguousarray(inverse.transpose(2, 0, 1))


def _axes(blocks: Floats) -> tuple[Floats, Floats]:
    """Return each level's eigenvalues in rising order, and its eigenvectors. LAPACK costs a call for each level."""
    if blocks.shape[1] == 1:
        return blocks[:, 0], np.ones_like(blocks)
    if blocks.shape[1] > 2:
        return np.linalg.eigh(blocks)
    first, second, shared = blocks[:, 0, 0], blocks[:, 1, 1], blocks[:, 0, 1]
    middle, gap = (first + second) / 2, np.hypot(shared, (first - second) / 2)
    angle = np.arctan2(2 * shared, first - second) / 2
    sine, cosine = np.sin(angle), np.cos(angle)
    directions = np.column_stack([-sine, cosine, cosine, sine]).reshape(-1, 2, 2)
    return np.column_stack([middle - gap, middle + gap]), directions
