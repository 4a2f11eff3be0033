"""What the groupings other than the largest add to the covariance of the rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.mixed.largest_grouping import LevelCovariance, LevelSums, level_by_level
from linecheck.models.mixed.layout import Layout, Matrix
from linecheck.models.mixed.random_design import RandomDesign

# From this share of non-zero entries, a dense product is faster than a sparse one.
DENSE_SHARE = 0.1
CHUNK_CELLS = 2_000_000


class OtherSums:
    """The products of these groupings' design that do not depend on the variances."""

    def __init__(self, layout: Layout, sums: LevelSums, others: Sequence[RandomDesign]) -> None:
        self.layout, self.design = layout, layout.matrix(others)
        between = sums.transposed.tocsr() @ self.design
        is_dense = layout.is_small or between.nnz > DENSE_SHARE * np.prod(between.shape)
        self.between: Matrix = between.toarray() if layout.blocks == 1 and is_dense else between
        """The design in the basis of the largest grouping's levels."""
        self.within_gram = layout.gram(self.design) - layout.gram(self.between)
        self.within_products = self.design.T @ sums.within


class OtherCovariance:
    """What these groupings add to the covariance that the largest gives, for one set of factors."""

    def __init__(self, sums: OtherSums, largest: LevelCovariance, factors: Sequence[Floats]) -> None:
        self.sums, self.largest, layout = sums, largest, sums.layout
        self.factor = layout.factor(factors)
        self.between = level_by_level(largest.inverse_roots, sums.between)
        self.gram = layout.stacked(sums.within_gram + layout.gram(self.between))
        """Z′Z, with the largest grouping whitened away, as in `products`."""
        self.products = sums.within_products + self.between.T @ largest.between.reshape(self.between.shape[0], -1)
        """Z′ times the columns."""
        self._gram_factor = self.factor.transposed_times(self.gram.mT).mT
        self._precision = _Precision(self.factor.transposed_times(self._gram_factor))
        self.log_determinant = self._precision.log_determinant
        # Multiplying by `conditional` would lose twice as many digits as solving does.
        self.modes = self._effects(self._precision.solve, self.products)
        """The effects that each column would give, were it the response."""

    @cached_property
    def conditional(self) -> Floats:
        """The covariance of these effects given the data, over σ²."""
        return self.factor.times(self.factor.times(self._precision.inverse).mT).mT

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
        gram, weights = layout.flat(self._gram_factor), layout.flat(self._precision.inverse)
        return [
            2 * np.array([[np.vecdot(gram[own], weights[other]).sum() for other in slots.T] for own in slots.T])
            for slots in layout.slots
        ]

    def products_of(self, from_largest: Floats, effects: Sequence[Floats]) -> Floats:
        """`from_largest` is that grouping's part of the columns, whitened, in the basis of its levels."""
        layout, placed = self.sums.layout, np.zeros((self.sums.layout.size, from_largest.shape[1]))
        for slots, own in zip(layout.slots, effects, strict=True):
            placed[slots] = own
        between = from_largest + self.between @ placed
        within = layout.flat(layout.stacked(self.sums.within_gram) @ layout.stacked(placed))
        pulls = within + self.between.T @ between
        return between.T @ between + placed.T @ within - pulls.T @ self._effects(self._precision.solve, pulls)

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
        """Whiten for the largest grouping, and then for these by a low-rank root (Andrews 1968)."""
        shares, by_root, by_inverse = (
            self._precision.shares_taken,
            self.largest.taken_by_root,
            self.largest.taken_by_inverse,
        )
        if is_transposed:
            return self._left_of(columns, by_root, partial(np.matmul, shares.mT), by_root, by_inverse)
        return self._left_of(columns, by_root, partial(np.matmul, shares), by_inverse, by_root)

    def solve(self, columns: Floats) -> Floats:
        """Return V⁻¹ times the columns."""
        taken = self.largest.taken_by_inverse
        return self._left_of(columns, taken, self._precision.solve, taken, taken)

    def _left_of(
        self, columns: Floats, own: Floats, share: Callable[[Floats], Floats], before: Floats, after: Floats
    ) -> Floats:
        """Take from the columns the largest grouping's `own` shares, and these groupings' `share`.

        The largest also takes its shares `before` and `after` these take theirs. That is worked out in the basis of its
        levels, which spares most passes over the rows.
        """
        sums, basis = self.sums, self.largest.sums.basis
        between = self.largest.sums.transposed @ columns
        effects = self._effects(share, sums.design.T @ columns - sums.between.T @ level_by_level(before, between))
        taken: Floats = sums.design @ effects
        taken += basis @ (level_by_level(own, between) - level_by_level(after, sums.between @ effects))
        return np.subtract(columns, taken, out=taken)

    def _effects(self, share: Callable[[Floats], Floats], pulls: Floats) -> Floats:
        layout = self.sums.layout
        return layout.flat(self.factor.times(share(self.factor.transposed_times(layout.stacked(pulls)))))

    def taken_among(self, rows: Ints, taken_by_largest: sparse.csr_array) -> Floats:
        """Return what these groupings take from some rows' block of V⁻¹."""
        sums, layout = self.sums, self.sums.layout
        left = sparse.csr_array(sums.design[rows] - taken_by_largest @ sums.between)
        pulls = layout.flat(self.conditional @ layout.stacked(left.T.toarray()))
        return np.asarray(left @ pulls)


class _Precision:
    """I + Λ′Z′ZΛ, factorised. A search needs its inverse only where it asks for a gradient, and that costs the most."""

    def __init__(self, information: Floats) -> None:
        """`information` is overwritten."""
        np.einsum("bii->bi", information)[...] += 1
        self._is_one_block = len(information) == 1
        if self._is_one_block:
            upper, failed = lapack.dpotrf(information[0].T, overwrite_a=True)
            if failed:
                raise np.linalg.LinAlgError("The effects' precision has been lost in rounding.")
            self._roots: Floats = upper.T[None]
        else:
            self._blocks, self._roots = information, np.asarray(np.linalg.cholesky(information), float)
        self.log_determinant = 2 * float(np.log(self._roots.diagonal(0, 1, 2)).sum())

    def solve(self, pulls: Floats) -> Floats:
        if self._is_one_block:
            return lapack.dpotrs(self._roots[0].T, pulls[0])[0][None]
        return np.asarray(np.linalg.solve(self._blocks, pulls), float)

    @cached_property
    def inverse(self) -> Floats:
        if not self._is_one_block:
            return np.asarray(np.linalg.inv(self._blocks), float)
        lower = lapack.dpotri(self._roots[0].T)[0].T
        inverse = lower + lower.T
        np.fill_diagonal(inverse, lower.diagonal())
        return inverse[None]

    @cached_property
    def shares_taken(self) -> Floats:
        """What stands for the inverse when rows are whitened."""
        roots, identity = self._roots, np.eye(self._roots.shape[1])
        if not self._is_one_block:
            return np.asarray(np.linalg.inv(roots @ (roots + identity).mT), float)
        inverse = lapack.dtrtri(roots[0], lower=True)[0]
        return solve_triangular(roots[0] + identity, inverse, lower=True, trans="T")[None]
