"""Two textbook tests of whether one line serves all the rows, taken in order. Both equal lmtest's."""

import math

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import CannotRun, Outcome, f_test, t_test

# Rows whose recursive residuals are found together: enough to leave Python's loop, few enough to factorise at once.
ROWS_A_BLOCK = 48
# The first rows fix every coefficient exactly. Beyond this condition number, they do not.
WORST_CONDITION = 1e10


def rainbow(basis: Floats, residuals: Floats) -> Outcome:
    """Compare the fit to the middle half of the rows with the fit to all of them (Utts 1982)."""
    n, rank = basis.shape
    first = math.ceil((n - 1) / 4)
    middle = slice(first, first + n // 2)
    if n // 2 <= rank:
        raise CannotRun("the middle half needs more rows than coefficients")
    middle_basis = orthonormal(basis[middle])
    left = residuals[middle] - middle_basis @ (residuals[middle] @ middle_basis)
    return f_test(float(residuals @ residuals - left @ left), n - n // 2, float(left @ left), n // 2 - rank)


def harvey_collier(basis: Floats, residuals: Floats) -> Outcome:
    """Test whether the recursive residuals average zero (Harvey and Collier 1977)."""
    n, rank = basis.shape
    if n - rank < 2:
        raise CannotRun("it needs 2 residual degrees of freedom")
    if np.linalg.cond(basis[:rank]) > WORST_CONDITION:
        raise CannotRun("the first rows, as many as there are coefficients, do not determine them all")
    errors = recursive_residuals(basis, residuals)
    if not (spread := errors.std(ddof=1)):
        raise CannotRun("the recursive residuals are all the same")
    return t_test(abs(errors.mean()) * math.sqrt(len(errors)) / spread, len(errors) - 1)


def recursive_residuals(x: Floats, y: Floats) -> Floats:
    """Return each row's standardised error when it is predicted from the rows before it."""
    n, rank = x.shape
    rows = np.column_stack([x, y])
    triangle = _triangular_factor(rows[:rank])
    found, start = [], rank
    while start < n:
        block = rows[start : start + min(ROWS_A_BLOCK, start - rank + 1)]
        coordinates = linalg.solve_triangular(triangle[:, :rank], block[:, :rank].T, trans="T")
        errors = block[:, rank] - triangle[:, rank] @ coordinates
        # The errors have covariance I + C'C, whose Cholesky factor takes out of each what those before it tell.
        factor = _triangular_factor(np.vstack([np.eye(len(block)), coordinates]))
        found.append(linalg.solve_triangular(factor, errors, trans="T") * np.sign(np.diagonal(factor)))
        triangle = _triangular_factor(np.vstack([triangle, block]))[:rank]
        start += len(block)
    return np.concatenate(found)


def _triangular_factor(rows: Floats) -> Floats:
    return np.asarray(np.linalg.qr(rows, mode="r"))
