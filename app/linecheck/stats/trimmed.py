"""Least trimmed squares (Rousseeuw and Van Driessen 2006): the fit of the majority, whatever the other rows do."""

import numpy as np

from linecheck.arrays import Floats

STARTS, STEPS = 40, 4
MOST_ROWS = 400


def trimmed_residuals(q: Floats, e: Floats, kept_share: float) -> Floats:
    """Every row's residual from the fit to the `kept_share` of the rows that agree best."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(e)) if len(e) <= MOST_ROWS else rng.choice(len(e), MOST_ROWS, replace=False)
    x, y = q[sample], e[sample]
    rows, width = x.shape
    kept = max(int(kept_share * rows), width + 2)
    # Each start is a few rows, in the hope that one start holds no outlier.
    order = rng.random((STARTS, rows))
    is_chosen = order <= np.partition(order, width, axis=1)[:, width, None]
    # A start may lack a level altogether; the ridge then leaves that level where least squares put it.
    ridge = 1e-9 * rows / len(e) * np.eye(width)
    # Each row's part of the normal equations, so that one product sums them for every start.
    parts = (x[:, :, None] * np.column_stack([x, y])[:, None]).reshape(rows, -1)
    for _ in range(STEPS + 1):
        sums = (1.0 * is_chosen @ parts).reshape(STARTS, width, width + 1)
        coefficients = np.linalg.solve(sums[..., :-1] + ridge, sums[..., -1:])[..., 0]
        squares = (y - coefficients @ x.T) ** 2
        smallest = np.partition(squares, kept - 1, axis=1)[:, :kept]
        is_chosen = squares <= smallest[:, -1:]
    best = smallest.sum(axis=1).argmin()
    return e - q @ coefficients[best]
