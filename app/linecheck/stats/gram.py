"""The products of a few long rows with each other, which is most of the arithmetic in a fit."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.stats.chunks import Sums, row_chunks, summed_over

# BLAS copies both matrices into tiles before it multiplies them. Up to so many rows, which are this long for each that
# there is, it is quicker to take one row at a time.
FEW_ROWS, FEW_CROSSED, LENGTH_A_ROW = 10, 7, 450


def gram(rows: Floats, weights: Floats | None = None) -> Floats:
    """Shape (k, n) → (k, k)."""
    count, length = rows.shape
    if count > FEW_ROWS or length < LENGTH_A_ROW * count or rows.strides[1] != rows.itemsize:
        scaled = rows if weights is None else rows * np.sqrt(weights)
        # Unlike `@`, `dot` lets other threads run even when its result is small.
        return scaled.dot(scaled.T)
    products = np.empty((count, count))
    for i, row in enumerate(rows):
        products[i, : i + 1] = products[: i + 1, i] = rows[: i + 1] @ (row if weights is None else row * weights)
    return products


def cross(rows: Floats, others: Floats) -> Floats:
    """Shapes (j, n) and (k, n) → (j, k)."""
    if len(rows) > len(others):
        return cross(others, rows).T
    if not 0 < len(rows) <= FEW_CROSSED or rows.shape[1] < LENGTH_A_ROW * len(rows):
        return rows.dot(others.T)
    return np.array([others.dot(row) for row in rows])


def weighted_gram(q: Floats, weights: Floats) -> Floats:
    """Shape (n, k) → (k, k)."""

    def gram_on(rows: slice) -> Sums:
        return [gram(q[rows].T, weights[rows])]

    return summed_over(row_chunks(*q.shape), gram_on)[0]
