"""Where the effects of the groupings other than the largest are held, whether those nest or cross.

Once the largest grouping is allowed for, two other effects interact only if a chain of shared levels links them. So
their matrices are block-diagonal: many small blocks when the groupings nest, and one large block when they cross. Such
a matrix is held as a dense array of shape (blocks, width, width), and each effect has a slot in one block.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.errors import LimitError
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.prose import quote

# A block takes time as the cube of its width. One of this width takes about a second at each step of the fit.
WIDEST_BLOCK = 3000
# Up to this many effects, or this many operations a step, one dense block is faster than any sparse arithmetic.
FEW_EFFECTS, FEW_OPERATIONS = 32, 1e7
# One block is solved so much faster than a stack of them that it may be this many times as wide.
ONE_BLOCK_WIDTHS = 2

Matrix: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Factor:
    """Λ for all the slots. A level's slots are side by side, so only a few diagonals are not zero."""

    bands: Floats
    """Shape (diagonals, blocks, width, 1): each slot's row of Λ, from the main diagonal leftward."""

    def times(self, blocks: Floats) -> Floats:
        product = self.bands[0] * blocks
        for below in range(1, len(self.bands)):
            product[:, below:] += self.bands[below, :, below:] * blocks[:, :-below]
        return product

    def transposed_times(self, blocks: Floats) -> Floats:
        product = self.bands[0] * blocks
        for below in range(1, len(self.bands)):
            product[:, :-below] += self.bands[below, :, below:] * blocks[:, below:]
        return product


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

    def entries(self, others: Sequence[RandomDesign]) -> tuple[Floats, Ints]:
        """Return each row's values in Z, and their slots, both with shape (rows, effects)."""
        slots = [own.take(design.codes, axis=0) for own, design in zip(self.slots, others, strict=True)]
        return np.hstack([design.columns for design in others]), np.hstack(slots)

    def matrix(self, others: Sequence[RandomDesign]) -> sparse.csr_array:
        """Return Z, with a column for each slot."""
        values, slots = self.entries(others)
        entries = values.ravel(), slots.ravel(), np.arange(len(values) + 1) * values.shape[1]
        return sparse.csr_array(entries, shape=(len(values), self.size))

    def gram(self, matrix: Matrix) -> Floats:
        """Return, within the blocks, the products of the columns of a matrix each of whose rows touches one block."""
        # The product is symmetric, and its transpose is already stored row by row.
        return self.within_blocks((matrix.T @ matrix).T)

    def factor(self, factors: Sequence[Floats]) -> "Factor":
        bands = np.zeros((max(map(len, factors)), self.size))
        for factor, slots in zip(factors, self.slots, strict=True):
            for below in range(len(factor)):
                bands[below, slots[:, below:]] = factor.diagonal(-below)
        return Factor(bands.reshape(-1, self.blocks, self.width, 1))

    def within_blocks(self, matrix: Matrix) -> Floats:
        """Make dense a matrix each of whose rows touches one block, keeping only that block's columns."""
        if isinstance(matrix, np.ndarray):
            return matrix
        if self.blocks == 1:
            return matrix.toarray()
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
