"""The normal equations for the absorbed levels that are left once the largest factor's means are taken out.

With `others` the dummies of those levels, scaled to length 1, and `overlap` their coordinates along the largest
factor's, the matrix is others'others - overlap'overlap. It is singular, and any solution gives the same fit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.stats.outcome import CannotRun
from linecheck.stats.quadratic_forms import Block

# The share of a dummy's sum of squares that must be its own for its level to count.
OWN_SHARE = 1e-9
# Iteration stops when what is left to fit is this small beside the column itself.
TOLERANCE = 1e-11
MOST_ITERATIONS = 20_000
# A band is looked for while the matrix takes this many products to form, and factored while it takes this many more.
MOST_PRODUCTS, MOST_FOR_BAND = 2e6, 2e8
# This makes the singular matrix one that can be factored. The iteration then takes out the difference.
RIDGE = 1e-8


@dataclass(frozen=True)
class FactoredEquations:
    """Solved exactly by a pivoted Cholesky factor, which also shows how many levels are redundant."""

    root: Floats
    """Shape (levels, rank). Times its transpose, it is a generalised inverse of the matrix."""

    @classmethod
    def of(cls, others: sparse.csr_array, overlap: Block) -> "FactoredEquations":
        matrix = (others.T @ others).toarray() - overlap.T @ overlap
        if matrix.diagonal().max(initial=0) <= OWN_SHARE:
            return cls(np.zeros((len(matrix), 0)))
        factor, pivots, rank, _ = lapack.dpstrf(matrix, tol=OWN_SHARE)
        root = np.zeros((len(matrix), rank))
        root[pivots[:rank] - 1] = lapack.dtrtri(np.triu(factor[:rank, :rank]))[0]
        return cls(root)

    def solve(self, sums: Floats, lengths: Floats) -> Floats:
        return sums @ self.root @ self.root.T


@dataclass(frozen=True)
class IteratedEquations:
    """Solved by conjugate gradients, for more levels than a dense factor could hold."""

    gram: sparse.csr_array
    overlap: Block
    preconditioner: Floats
    nearly_solve: Callable[[Floats], Floats] | None
    """A far better preconditioner, where the levels allow one."""

    @classmethod
    def of(cls, others: sparse.csr_array, overlap: Block) -> "IteratedEquations":
        gram = (others.T @ others).tocsr()
        diagonal = gram.diagonal() - (overlap * overlap).sum(axis=0)
        return cls(gram, overlap, 1 / np.where(diagonal > OWN_SHARE, diagonal, np.inf), _band_solver(gram, overlap))

    def solve(self, sums: Floats, lengths: Floats) -> Floats:
        """Solve for each row of `sums`, which came from a column of data of the given length."""
        solution, active = np.zeros(sums.shape), np.arange(len(sums))
        left, direction, previous = sums.T.copy(), np.zeros(sums.T.shape), np.ones(len(sums))
        for _ in range(MOST_ITERATIONS):
            scaled = left * self.preconditioner[:, None]
            size = np.einsum("ij,ij->j", left, scaled)
            # A solved column must stop, or its rounding error would grow along the redundant levels.
            if not (goes_on := size > (TOLERANCE * lengths[active]) ** 2).any():
                return solution
            if self.nearly_solve:
                scaled = self.nearly_solve(left)
                size = np.einsum("ij,ij->j", left, scaled)
            direction = scaled + direction * (size / previous)
            left, direction, previous, active = left[:, goes_on], direction[:, goes_on], size[goes_on], active[goes_on]
            change = self.gram @ direction - self.overlap.T @ (self.overlap @ direction)
            step = previous / np.einsum("ij,ij->j", direction, change)
            solution[active] += (direction * step).T
            left -= change * step
        raise CannotRun("the absorbed columns share too few rows for their levels to be told apart")


def _band_solver(gram: sparse.csr_array, overlap: Block) -> Callable[[Floats], Floats] | None:
    """Levels that are linked in a chain need an iteration for each link, but their matrix is then a narrow band."""
    if isinstance(overlap, np.ndarray) or np.sum(np.diff(overlap.tocsr().indptr) ** 2.0) > MOST_PRODUCTS:
        return None
    matrix = (gram - overlap.T @ overlap).tocsr()
    order = sparse.csgraph.reverse_cuthill_mckee(matrix, symmetric_mode=True)
    lower = sparse.tril(matrix[order][:, order], format="coo")
    width = int((lower.row - lower.col).max(initial=0)) + 1
    if len(order) * width**2 > MOST_FOR_BAND:
        return None
    band, places = np.zeros((width, len(order))), np.argsort(order)
    band[lower.row - lower.col, lower.col] = lower.data
    band[0] += RIDGE
    factor = linalg.cholesky_banded(band, lower=True)
    return lambda sums: linalg.cho_solve_banded((factor, True), sums[order], check_finite=False)[places]
