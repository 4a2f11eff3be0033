"""Least trimmed squares (Rousseeuw and Van Driessen 2006): the fit of the majority, whatever the other rows do."""

import numpy as np

from linecheck.arrays import Floats

STARTS, STEPS = 40, 4
MOST_ROWS = 400


def trimmed_residuals(q: Floats, e: Floats, kept_share: float) -> Floats:
    """Every row's residual from the fit to the `kept_share` of the rows that agree best."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(e))[:MOST_ROWS]
    x, y = q[sample], e[sample]
    rows, width = x.shape
    kept = max(int(kept_share * rows), width + 2)
    # Each start is a few rows, in the hope that one start holds no outlier.
    chosen = rng.random((STARTS, rows)).argsort(axis=1)[:, : width + 1]
    # A start may lack a level altogether; the ridge then leaves that level where least squares put it.
    ridge = 1e-9 * rows / len(e) * np.eye(width)
    for _ in range(STEPS + 1):
        own = x[chosen]
        coefficients = np.linalg.solve(own.mT @ own + ridge, own.mT @ y[chosen][..., None])[..., 0]
        squares = (y - coefficients @ x.T) ** 2
        chosen = np.argpartition(squares, kept - 1, axis=1)[:, :kept]
    best = np.take_along_axis(squares, chosen, axis=1).sum(axis=1).argmin()
    return e - q @ coefficients[best]
