"""The groupings other than the largest, whether nested or crossed.

Once the largest grouping is allowed for, two other effects interact only if a chain of shared levels links them. So
their matrices are block-diagonal: many small blocks when the groupings nest, and one large block when they cross. Such
a matrix is held as a dense array of shape (blocks, width, width), and each effect has a slot in one block.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from linecheck.arrays import Floats, Ints
from linecheck.errors import LimitError
from linecheck.memo import cached_property
from linecheck.models.mixed.largest_grouping import LevelCovariance, LevelSums, level_by_level
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.prose import quote

# A block takes time as the cube of its width. One of this width takes about a second at each step of the fit.
WIDEST_BLOCK = 3000
# Up to this many effects, or this many operations a step, one dense block is faster than any sparse arithmetic.
FEW_EFFECTS, FEW_OPERATIONS = 32, 1e7
# One block is solved so much faster than a stack of them that it may be this many times as wide.
ONE_BLOCK_WIDTHS = 2
# From this share of non-zero entries, a dense product is faster than a sparse one.
DENSE_SHARE = 0.1
CHUNK_CELLS = 2_000_000

Matrix: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Layout:
    slots: list[Ints]
    """For each grouping, where its effects are, with shape (levels, effects)."""
    blocks: int
    width: int
    is_small: bool

    @classmethod
    def of(cls, largest: RandomDesign, others: Sequence[RandomDesign]) -> "Layout":
        widths = np.repeat([design.width for design in others], [design.n_levels for design in others])
        total = float(widths.sum())
        is_small = total <= FEW_EFFECTS or total**2 * largest.n_levels * largest.width <= FEW_OPERATIONS
        linked = np.zeros(len(widths), np.intp) if is_small else _linked_sets(largest, others)
        sizes = np.bincount(linked, widths).astype(np.intp)
        width = int(sizes.max())
        if width > WIDEST_BLOCK or sizes.sum() * width > 2 * WIDEST_BLOCK**2:
            raise LimitError(
                f"Besides those of {quote(largest.name)}, the model has {sizes.sum():,} random effects that are "
                f"linked to each other, where the limit is about {WIDEST_BLOCK:,}. Drop a crossed term, or absorb "
                "its levels instead."
            )
        if total <= min(ONE_BLOCK_WIDTHS * width, WIDEST_BLOCK):
            width = int(total)
        starts, end = _packed(sizes, width)
        order = np.argsort(linked, kind="stable")
        firsts = np.empty(len(widths), np.intp)
        firsts[order] = np.cumsum(widths[order]) - widths[order] + (starts - np.cumsum(sizes) + sizes)[linked[order]]
        by_grouping = np.split(firsts, np.cumsum([design.n_levels for design in others])[:-1])
        slots = [first[:, None] + np.arange(design.width) for first, design in zip(by_grouping, others, strict=True)]
        return cls(slots, -(-end // width), width, is_small)

    @property
    def size(self) -> int:
        return self.blocks * self.width

    def matrix(self, others: Sequence[RandomDesign]) -> sparse.csr_array:
        """Return Z, with a column for each slot."""
        values = np.hstack([design.columns for design in others])
        positions = np.hstack([slots[design.codes] for slots, design in zip(self.slots, others, strict=True)])
        entries = values.ravel(), positions.ravel(), np.arange(len(values) + 1) * values.shape[1]
        return sparse.csr_array(entries, shape=(len(values), self.size))

    def factor(self, factors: Sequence[Floats]) -> Matrix:
        """Return Λ for all the slots."""
        parts = [
            np.broadcast_arrays(factor, slots[:, :, None], slots[:, None, :])
            for factor, slots in zip(factors, self.slots, strict=True)
        ]
        values, rows, columns = (np.concatenate([part[i].ravel() for part in parts]) for i in range(3))
        if not self.is_small:
            return sparse.csr_array((values, (rows, columns)), shape=(self.size, self.size))
        whole = np.zeros((self.size, self.size))
        whole[rows, columns] = values
        return whole

    def within_blocks(self, matrix: Matrix) -> Floats:
        """Make dense a matrix each of whose rows touches one block, keeping only that block's columns."""
        if isinstance(matrix, np.ndarray):
            return matrix
        matrix = matrix.tocsr()
        entries = matrix.data, matrix.indices % self.width, matrix.indptr
        return sparse.csr_array(entries, shape=(matrix.shape[0], self.width)).toarray()

    def stacked(self, values: Floats) -> Floats:
        return values.reshape(self.blocks, self.width, -1)

    def flat(self, values: Floats) -> Floats:
        return values.reshape(self.size, -1)


def _linked_sets(largest: RandomDesign, others: Sequence[RandomDesign]) -> Ints:
    """Number the sets of levels that are linked through rows, and return the set of each level of `others`."""
    starts = np.cumsum([largest.n_levels, *(design.n_levels for design in others)])
    targets = np.concatenate([start + design.codes for start, design in zip(starts, others, strict=False)])
    links = np.ones(len(targets), bool), (np.tile(largest.codes, len(others)), targets)
    sets = sparse.csgraph.connected_components(sparse.coo_array(links, shape=(starts[-1],) * 2), directed=False)[1]
    return np.unique(sets[largest.n_levels :], return_inverse=True)[1]


def _packed(sizes: Ints, width: int) -> tuple[Ints, int]:
    """Lay the sets end to end, with none across the edge of a block. Return their starts, and the last one's end."""
    starts, end = [], 0
    for size in sizes.tolist():
        start = end if end % width + size <= width else end + -end % width
        starts.append(start)
        end = start + size
    return np.array(starts), end


class OtherSums:
    """The products of these groupings' design that do not depend on the variances."""

    def __init__(self, largest: RandomDesign, sums: LevelSums, others: Sequence[RandomDesign]) -> None:
        self.layout = layout = Layout.of(largest, others)
        self.design = layout.matrix(others)
        between = (sums.basis.T @ self.design).tocsr()
        is_dense = layout.is_small or between.nnz > DENSE_SHARE * np.prod(between.shape)
        self.between: Matrix = between.toarray() if layout.blocks == 1 and is_dense else between
        """The design in the basis of the largest grouping's levels."""
        gram = layout.within_blocks(self.design.T @ self.design)
        self.within_gram = gram - layout.within_blocks(self.between.T @ self.between)
        self.within_products = self.design.T @ sums.within


class OtherCovariance:
    """What these groupings add to the covariance that the largest gives, for one set of factors."""

    def __init__(self, sums: OtherSums, largest: LevelCovariance, factors: Sequence[Floats]) -> None:
        self.sums, self.largest, layout = sums, largest, sums.layout
        self.factor: Any = layout.factor(factors)
        self.between = level_by_level(largest.inverse_roots, sums.between)
        self.gram = layout.stacked(sums.within_gram + layout.within_blocks(self.between.T @ self.between))
        """Z′Z, with the largest grouping whitened away, as in `products`."""
        self.products = sums.within_products + self.between.T @ largest.between.reshape(self.between.shape[0], -1)
        """Z′ times the columns."""
        precision = self._times(self.factor.T, self._times(self.factor.T, self.gram).mT) + np.eye(layout.width)
        self._roots = np.asarray(np.linalg.cholesky(precision), float)
        self.log_determinant = 2 * float(np.log(self._roots.diagonal(0, 1, 2)).sum())
        self._factor_inverse = self._times(self.factor, _inverses(self._roots))
        self.conditional: Floats = self._times(self.factor, self._factor_inverse.mT)
        """The covariance of these effects given the data, over σ²."""
        # Multiplying by `conditional` would lose twice as many digits as solving does.
        pulls = layout.stacked(self.factor.T @ self.products)
        solved = (
            np.linalg.solve(precision, pulls) if layout.blocks > 1 else lapack.dpotrs(self._roots[0].T, pulls[0])[0]
        )
        self.modes: Floats = self.factor @ layout.flat(np.asarray(solved, float))
        """The effects that each column would give, were it the response."""

    def scores(self) -> list[Floats]:
        """Return Z′V⁻¹ times the columns for each grouping, with shape (levels, effects, columns)."""
        layout = self.sums.layout
        scores = self.products - layout.flat(self.gram @ layout.stacked(self.modes))
        return [scores[slots] for slots in layout.slots]

    def information(self) -> list[Floats]:
        """Return each level's block of Z′V⁻¹Z, for each grouping."""
        layout = self.sums.layout
        left = layout.flat(np.eye(layout.width) - self.gram @ self.conditional)
        return [left[slots] @ layout.flat(self.gram)[slots].mT for slots in layout.slots]

    def log_determinant_slopes(self) -> list[Floats]:
        """Return the derivatives of log |V| by each grouping's factor."""
        layout = self.sums.layout
        gram, weights = layout.flat(self.gram), layout.flat(self._factor_inverse.mT)
        return [2 * (gram[slots] @ weights[slots].mT).sum(axis=0) for slots in layout.slots]

    def shared_with_largest(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """For runs of the largest grouping's levels, yield `between` and its product with `conditional`."""
        layout, (levels, effects, _) = self.sums.layout, self.largest.design.shape
        step = max(CHUNK_CELLS // (effects * layout.width), 1)
        for start in range(0, levels, step):
            part = self.between[start * effects : (start + step) * effects] if step < levels else self.between
            shape = -1, effects, layout.width
            product = part @ layout.flat(self.conditional)
            yield slice(start, start + step), layout.within_blocks(part).reshape(shape), product.reshape(shape)

    def explained_in_largest(self) -> Floats:
        """Return `between` times `conditional` times its transpose, within each level of the largest grouping."""
        between, layout, (levels, effects, _) = self.between, self.sums.layout, self.largest.design.shape
        most = layout.width if isinstance(between, np.ndarray) else int(np.diff(between.indptr).max())
        if isinstance(between, np.ndarray) or effects * most**2 > layout.width:
            return np.concatenate([shared @ part.mT for _, part, shared in self.shared_with_largest()])
        # Each level touches few other effects, such as a pupil's schools, and only their covariances are looked up.
        places = between.indptr[:-1, None] + np.arange(most)
        values = between.data.take(places, mode="clip") * (places < between.indptr[1:, None])
        slots = between.indices.take(places, mode="clip").reshape(levels, effects, most)

        def explained(values: Floats, slots: Ints) -> Floats:
            shared = layout.flat(self.conditional)[slots[..., None, None], slots[:, None, None] % layout.width]
            return np.einsum("lia,liajb,ljb->lij", values, shared, values)

        runs = 1 + levels * (effects * most) ** 2 // CHUNK_CELLS
        parts = map(explained, np.array_split(values.reshape(slots.shape), runs), np.array_split(slots, runs))
        return np.concatenate(list(parts))

    def whiten(self, columns: Floats, is_transposed: bool = False) -> Floats:
        """Whiten for the largest grouping, and then for these by a low-rank root (Andrews 1968).

        The largest grouping's part is worked out in the basis of its levels, which spares most passes over the rows.
        """
        sums, largest, layout = self.sums, self.largest, self.sums.layout
        shares, before, after = self._shares_taken, largest.taken_by_inverse, largest.taken_by_root
        if is_transposed:
            shares, before, after = shares.mT, after, before
        between = largest.sums.basis.T @ columns
        pulls = sums.design.T @ columns - sums.between.T @ level_by_level(before, between)
        effects = self.factor @ layout.flat(shares @ layout.stacked(self.factor.T @ pulls))
        between = level_by_level(largest.taken_by_root, between) - level_by_level(after, sums.between @ effects)
        taken: Floats = sums.design @ effects
        taken += largest.sums.basis @ between
        return np.subtract(columns, taken, out=taken)

    def taken_among(self, rows: Ints, taken_by_largest: sparse.csr_array) -> Floats:
        """Return what these groupings take from some rows' block of V⁻¹."""
        sums, layout = self.sums, self.sums.layout
        left = sparse.csr_array(sums.design[rows] - taken_by_largest @ sums.between)
        pulls = layout.flat(self.conditional @ layout.stacked(left.T.toarray()))
        return np.asarray(left @ pulls)

    @cached_property
    def _shares_taken(self) -> Floats:
        roots, identity = self._roots, np.eye(self.sums.layout.width)
        if len(roots) > 1:
            return np.asarray(np.linalg.inv(roots @ (roots + identity).mT), float)
        inverse = lapack.dtrtri(roots[0], lower=True)[0]
        return solve_triangular(roots[0] + identity, inverse, lower=True, trans="T")[None]

    def _times(self, matrix: Matrix, blocks: Floats) -> Floats:
        return self.sums.layout.stacked(matrix @ self.sums.layout.flat(blocks))


def _inverses(roots: Floats) -> Floats:
    """Invert matrices from their Cholesky factors."""
    if len(roots) > 1:
        return np.asarray(np.linalg.inv(roots @ roots.mT), float)
    upper = lapack.dpotri(roots[0].T)[0]
    return (upper + np.triu(upper, 1).T)[None]
