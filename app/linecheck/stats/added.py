"""What adding columns to a fit would gain, without refitting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from linecheck.arrays import Bools, Floats, Ints
from linecheck.stats.chunks import Sums, row_chunks, summed_over
from linecheck.stats.gram import cross, gram
from linecheck.stats.groups import group_sums
from linecheck.stats.outcome import CannotRun, Outcome, f_test

RIDGE, LARGEST_RIDGE = 1e-11, 1e-6
# The share of a column's sum of squares that must be new for it to count.
NEW_SHARE = 1e-8
# With this share new in every direction, one pass leaves added columns orthonormal to 12 digits.
ONE_PASS_SHARE = 1e-4
# With this share it still leaves them that square to the basis, though not to each other.
ONE_PROJECTION_SHARE = 1e-7


@dataclass(frozen=True)
class Gains:
    """For each block, its columns added one after another. Both have shape (blocks, columns)."""

    scores: Floats
    """Signed roots of the fall in the residual sum of squares."""
    is_new: Bools


def sequential_gains(q: Floats, e: Floats, blocks: Callable[[slice], Floats], shape: tuple[int, int]) -> Gains:
    """`blocks(rows)` gives the candidates on a run of the rows, with shape (*shape, rows)."""
    count, width = shape

    def sums_on(rows: slice) -> Sums:
        z = blocks(rows)
        own = np.vecdot(z[:, :, None], z[:, None]) if width <= 2 else z @ z.mT
        return own, cross(z.reshape(count * width, -1), np.concatenate([q[rows].T, e[None, rows]]))

    return _gains_from(*summed_over(row_chunks(len(e), max(count * width, q.shape[1])), sums_on))


def cell_gains(q: Floats, e: Floats, cells: Callable[[slice], tuple[Ints, Floats]], shape: tuple[int, int]) -> Gains:
    """The same where each row enters one column of each block, as in a category's products, whatever their number.

    `cells(rows)` gives those columns, and the rows' values in them, both with shape (blocks, rows).
    """
    count, width = shape

    def sums_on(rows: slice) -> Sums:
        columns, values = cells(rows)
        places, entries = (columns + width * np.arange(count)[:, None]).T.ravel(), values.T.ravel()
        z = sparse.csc_array((entries, places, np.arange(0, len(entries) + 1, count)), (count * width, len(e[rows])))
        fit = np.empty((z.shape[1], q.shape[1] + 1))
        fit[:, :-1], fit[:, -1] = q[rows], e[rows]
        return np.bincount(places, entries * entries, count * width).astype(float), z @ fit

    squares, products = summed_over(row_chunks(len(e), q.shape[1] + 2 * count), sums_on)
    return _gains_from(squares.reshape(count, width, 1) * np.eye(width), products)


def value_gains(q: Floats, e: Floats, roots: Floats | None, blocks: Sequence[tuple[Ints, Floats]]) -> Gains:
    """The same for blocks that depend on one variable each, from the sums over the rows that share each of its values.

    A block is the rows' codes and its columns at each code, shape (columns, codes). `roots` weights the rows.
    """

    def sums_on(rows: slice) -> Sums:
        fit = np.empty((len(e[rows]), q.shape[1] + 2))
        fit[:, :-2], fit[:, -2], fit[:, -1] = q[rows], e[rows], 1.0 if roots is None else roots[rows]
        # SciPy would search wider indices to see whether they could be narrowed.
        weights, starts = fit[:, -1].copy(), np.arange(len(fit) + 1, dtype=np.int32)
        return [
            sparse.csc_array((weights, codes[rows].astype(np.int32), starts), (z.shape[1], len(fit))) @ fit
            for codes, z in blocks
        ]

    sums = summed_over(row_chunks(len(e), q.shape[1] + 2, max(z.shape[1] for _, z in blocks)), sums_on)
    summed = [(z, own) for (_, z), own in zip(blocks, sums, strict=True)]
    grams = np.array([z * own[:, -1] @ z.T for z, own in summed])
    return _gains_from(grams, np.vstack([z @ own[:, :-1] for z, own in summed]))


def _gains_from(gram: Floats, products: Floats) -> Gains:
    """Given each block's products with itself, and each column's with the basis and then the residuals."""
    count, width = gram.shape[:2]
    overlap, pulls = products[:, :-1].reshape(count, width, -1), products[:, -1].reshape(count, width)
    squares = gram.diagonal(0, 1, 2) + 1e-280
    if width == 1:
        fresh = gram[:, 0] - np.vecdot(overlap, overlap)
        is_new = fresh > NEW_SHARE * squares
        return Gains(pulls / np.sqrt(np.where(is_new, fresh, np.inf)), is_new)
    # With the residuals as a last column, one batched Cholesky gives the scores as its last row. The ridge lets it
    # pass over aliased columns, which then show as tiny pivots.
    bordered = np.empty((count, width + 1, width + 1))
    np.subtract(gram, overlap @ overlap.mT, out=bordered[:, :-1, :-1])
    bordered[:, -1, :-1] = bordered[:, :-1, -1] = pulls
    bordered[:, -1, -1] = 1e100
    factor = _ridged_root(bordered, squares)
    is_new = factor.diagonal(0, 1, 2)[:, :-1] ** 2 > NEW_SHARE * squares
    return Gains(factor[:, -1, :-1] * is_new, is_new)


def _ridged_root(bordered: Floats, squares: Floats, ridge: float = RIDGE) -> Floats:
    """Many tied rows all round the same way, and their errors can add up to more than the usual ridge."""
    bordered.reshape(len(bordered), -1)[:, : -1 : len(bordered[0]) + 1] += ridge * squares
    try:
        return np.asarray(np.linalg.cholesky(bordered), float)
    except np.linalg.LinAlgError:
        if ridge > LARGEST_RIDGE:
            raise
        return _ridged_root(bordered, squares, 10 * ridge)


def new_directions(q: Floats, columns: Floats) -> Floats:
    """An orthonormal basis, shape (rank, n), of what `columns`, shape (k, n), add to `q`."""
    fresh, least = _orthonormal_rows(_beyond(q, columns), _lengths(columns))
    if least > ONE_PASS_SHARE:
        return fresh
    return _orthonormal_rows(fresh if least > ONE_PROJECTION_SHARE else _beyond(q, fresh), np.ones(len(fresh)))[0]


def further_fit(q: Floats, e: Floats, columns: Floats) -> Floats:
    """What `columns` would fit of the residuals, to six digits at least, in half the time that their basis takes."""
    fresh = _beyond(q, columns)
    to_basis = _to_basis(fresh, _lengths(columns))[0]
    return (to_basis @ (fresh @ e @ to_basis)).dot(fresh)


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.vecdot(rows, rows)) + 1e-150


def _beyond(q: Floats, columns: Floats) -> Floats:
    fitted = cross(columns, q.T) @ q.T
    return np.subtract(columns, fitted, out=fitted)


def _orthonormal_rows(rows: Floats, lengths: Floats) -> tuple[Floats, float]:
    to_basis, least = _to_basis(rows, lengths)
    return to_basis.T.dot(rows), least


def _to_basis(rows: Floats, lengths: Floats) -> tuple[Floats, float]:
    """Also returns the least share, of rows that once had these lengths, that is left in a direction that it keeps."""
    shares, directions = np.linalg.eigh(gram(rows) / lengths / lengths[:, None])
    is_new = shares > NEW_SHARE / 100
    to_basis = directions[:, is_new] / np.sqrt(shares[is_new]) / lengths[:, None]
    return to_basis, float(shares[is_new].min(initial=1))


def added_columns_test(q: Floats, e: Floats, columns: Floats, df: int) -> Outcome:
    gains = sequential_gains(q, e, lambda rows: columns[None, :, rows], (1, len(columns)))
    gain, added = float(gains.scores[0] @ gains.scores[0]), int(np.count_nonzero(gains.is_new))
    return f_test(gain, added, float(e @ e) - gain, df - added)


@dataclass(frozen=True)
class GroupEffect:
    """The gain from giving each group its own intercept."""

    test: Outcome
    variance_ratio: float
    """Between-group over within-group variance, by Henderson's method III."""


def added_groups(q: Floats, e: Floats, codes: Ints, root_weights: Floats | None) -> GroupEffect:
    """Works through group means, so the number of groups costs nothing."""
    n, p = q.shape
    sizes = np.bincount(codes, None if root_weights is None else root_weights**2)
    roots = np.sqrt(np.where(sizes > 0, sizes, 1))
    q_means = group_sums(q, codes, root_weights) / roots[:, None]
    e_means = np.bincount(codes, e if root_weights is None else e * root_weights) / roots
    within, directions = np.linalg.eigh(np.eye(p) - q_means.T @ q_means)
    varies = within > NEW_SHARE
    gain = e_means @ e_means + np.sum((e_means @ q_means @ directions[:, varies]) ** 2 / within[varies])
    df_gain = int(np.count_nonzero(sizes) + varies.sum() - p)
    test = f_test(gain, df_gain, e @ e - gain, n - p - df_gain)
    unexplained = sizes @ (1 - np.einsum("ij,ij->i", q_means, q_means))
    return GroupEffect(test, max((test.statistic - 1) * df_gain / unexplained, 0.0))


@dataclass(frozen=True)
class GroupSlopes:
    """Tests whether a variable's slope differs between groups, each of which has its own intercept."""

    codes: Ints
    roots: Floats
    totals: Floats
    within: Floats
    """The residuals about their own group's mean."""
    df: int

    @classmethod
    def of(cls, residuals: Floats, codes: Ints, root_weights: Floats | None, df: int) -> "GroupSlopes":
        roots = np.ones(len(codes)) if root_weights is None else root_weights
        totals = np.bincount(codes, roots**2).astype(float)
        groups, totals = int(np.count_nonzero(totals)), np.where(totals, totals, 1.0)
        within = residuals - roots * (np.bincount(codes, roots * residuals) / totals)[codes]
        return cls(codes, roots, totals, within, df - groups)

    def test(self, values: Floats) -> Outcome:
        codes = self.codes
        centred = self.roots * (values - (np.bincount(codes, self.roots**2 * values) / self.totals)[codes])
        squares, products = np.bincount(codes, centred * centred), np.bincount(codes, centred * self.within)
        squares, products = squares[squares > 1e-9], products[squares > 1e-9]
        if len(squares) < 2 or (df := self.df - len(squares) + 2) < 5:
            raise CannotRun("too few groups have a slope of their own")
        own, common = float(np.sum(products**2 / squares)), products.sum() ** 2 / squares.sum()
        return f_test(own - common, len(squares) - 1, float(self.within @ self.within) - own, df)
