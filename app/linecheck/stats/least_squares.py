"""Least squares by one thin QR of the centred and scaled design."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from linecheck.arrays import Floats, Ints
from linecheck.stats.gram import gram

EPSILON = float(np.finfo(float).eps)
# The share of a column that earlier columns must leave unexplained. R's 1e-7 loses a term of NIST's Filip.
PIVOT_TOLERANCE = 1e-10
# Above this many cells, extended-precision refinement costs more than the last digits are worth.
REFINEMENT_CELLS = 1_000_000
# Up to these condition numbers, one Cholesky pass leaves a basis orthonormal to 14 digits, and to 12.
ONE_PASS_FOR_FITS, ONE_PASS_FOR_PROBES = 6, 40
# Up to these sizes BLAS multiplies by a square faster than by a triangle, and a copy costs no memory to speak of.
NARROW_WIDTH, NARROW_CELLS = 32, 500_000


@dataclass(frozen=True)
class LeastSquares:
    """`q @ r` is the weighted design's `kept` columns, less `centre`, over `scale`."""

    q: Floats
    r: Floats
    r_inverse: Floats
    kept: Ints
    centre: Floats
    scale: Floats
    contrasts: Floats
    """Shape (p, p): row j, times q'y, is coefficient j. The covariance is σ² contrasts contrasts'."""
    projections: Floats
    """q'y, once `level` is taken from y."""
    level: float
    """The weighted mean of y, or 0 without an intercept."""
    coefficients: Floats
    residuals: Floats
    """Times the root of the weights."""

    def coordinates(self, x: Floats) -> Floats:
        """Rows of a design, shape (k, all columns), in the basis `q`."""
        return (x[:, self.kept] - self.centre) / self.scale @ self.r_inverse


def least_squares(
    x: Floats, y: Floats, root_weights: Floats | None, intercept: bool, may_overwrite: bool = False
) -> LeastSquares:
    """`x` is (n, p) with the intercept, if any, first. As in R, of two aliased columns the later is dropped."""
    n, p = x.shape
    weights = np.ones(n) if root_weights is None else root_weights**2
    total = weights.sum()
    centre, y_centre = np.zeros(p), 0.0
    if intercept:
        centre[1:], y_centre = weights @ x[:, 1:] / total, weights @ y / total
    may_refine = x.size <= REFINEMENT_CELLS
    work, target = np.subtract(x, centre, out=x if may_overwrite and not may_refine else None), y - y_centre
    if root_weights is not None:
        work *= root_weights[:, None]
        target *= root_weights
    scale = np.sqrt(np.einsum("ij,ij->j", work, work))
    # Centring a column with a large offset magnifies its rounding error, which must not pass for information.
    noise = 20 * EPSILON * np.abs(centre) * np.sqrt(total)
    constant = scale <= noise
    scale[constant] = np.inf
    work /= scale
    q, r, kept = _factorise(work, PIVOT_TOLERANCE + np.maximum.accumulate(noise / scale))
    centre, scale = centre[kept], scale[kept]
    r_inverse = lapack.dtrtri(r)[0] if len(kept) else r
    contrasts = r_inverse / scale[:, None]
    if intercept:
        contrasts[0] -= centre @ contrasts
    projections = target @ q
    coefficients = contrasts @ projections
    coefficients[:intercept] += y_centre
    residuals = target - q @ projections
    if may_refine and np.abs(r_inverse).max(initial=0) > 100:
        misfit = (y - x[:, kept].astype(np.longdouble) @ coefficients).astype(float)
        coefficients += contrasts @ ((misfit if root_weights is None else misfit * root_weights) @ q)
    return LeastSquares(q, r, r_inverse, kept, centre, scale, contrasts, projections, y_centre, coefficients, residuals)


def orthonormal(columns: Floats, may_overwrite: bool = False) -> Floats:
    """A basis, shape (n, rank), of the span of `columns`, which must be of similar lengths unless negligible."""
    if not columns.shape[1]:
        return columns  # LAPACK would print a complaint.
    if (factors := _cholesky_qr(columns, ONE_PASS_FOR_PROBES, may_overwrite)) is not None:
        return factors[0]
    q, r, _ = linalg.qr(columns, mode="economic", pivoting=True, check_finite=False)
    pivots = np.abs(np.diagonal(r))
    return q[:, : np.count_nonzero(pivots > 1e-9 * pivots[0])]


def _factorise(work: Floats, tolerance: Floats) -> tuple[Floats, Floats, Ints]:
    factors = _cholesky_qr(work, ONE_PASS_FOR_FITS, may_overwrite=True)
    q, r = factors or linalg.qr(work, mode="economic", overwrite_a=True, check_finite=False)
    if len(r) == len(tolerance) and (np.abs(np.diagonal(r)) > tolerance).all():
        return q, r, np.arange(len(r))
    basis, kept = np.empty((len(r), 0)), []
    for j, column in enumerate(r.T):
        for _ in range(2):
            column = column - basis @ (column @ basis)
        if (length := np.linalg.norm(column)) > tolerance[j]:
            basis = np.column_stack([basis, column / length])
            kept.append(j)
    return (basis.T @ q.T).T, np.triu(basis.T @ r[:, kept]), np.array(kept, dtype=np.intp)


def _cholesky_qr(columns: Floats, one_pass_up_to: float, may_overwrite: bool) -> tuple[Floats, Floats] | None:
    """Several times faster than Householder, and as exact when well conditioned (Fukaya et al. 2014); else None."""
    r, failed = lapack.dpotrf(gram(columns.T))
    if failed or (reciprocal_condition := lapack.dtrcon(r)[0]) < 1e-5:
        return None
    q = _over(columns, r, may_overwrite)
    # LAPACK's estimate is quick, but too gloomy by up to the number of columns.
    if reciprocal_condition * one_pass_up_to < 1 and _condition(r) > one_pass_up_to:
        second = lapack.dpotrf(gram(q.T))[0]
        q, r = _over(q, second, may_overwrite=True), second @ r
    return q, r


def _over(columns: Floats, r: Floats, may_overwrite: bool) -> Floats:
    """Returns the columns times the inverse of an upper triangle."""
    inverse = lapack.dtrtri(r)[0]
    if len(r) <= NARROW_WIDTH and columns.size <= NARROW_CELLS:
        return (inverse.T @ columns.T).T
    return linalg.blas.dtrmm(1.0, inverse, columns, side=1, overwrite_b=may_overwrite)


def _condition(r: Floats) -> float:
    """The columns' lengths cost no digits, and so do not count."""
    sizes = lapack.dgesdd(r / np.sqrt(np.einsum("ij,ij->j", r, r)), compute_uv=False)[1]
    return float(sizes[0] / sizes[-1])
