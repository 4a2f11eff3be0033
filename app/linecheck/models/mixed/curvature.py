"""About how the deviance curves in the variances' parameters, for Newton steps that need no further evaluations.

It is the average information (Gilmour, Thompson and Cullis 1995), with what a factor adds by being a root.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.models.mixed.row_covariance import RowCovariance

# For each level. It bounds the step in a parameter of which the data say nothing.
LEAST_CURVATURE = 0.25
ZERO_VARIANCE = 1e-10


def effect_moves(rows: RowCovariance, scores: Sequence[Floats]) -> list[Floats]:
    """Return each covariance's derivatives times its levels' scores, with shape (levels, effects, parameters)."""
    count = sum(len(design.free_entries[0]) for design in rows.sums.designs)
    moves, j = [np.zeros((*own.shape, count)) for own in scores], 0
    for design, factor, own, move in zip(rows.sums.designs, rows.factors, scores, moves, strict=True):
        for row, column in zip(*design.free_entries, strict=True):
            move[..., j] = own[:, row, None] * factor[:, column]
            move[:, row, j] += own @ factor[:, column]
            j += 1
    return moves


def hessian_from(information: Floats, rows: RowCovariance, slopes: Sequence[Floats], parameters: Floats) -> Floats:
    """`information` is that of the `effect_moves`, and `slopes` are the deviance's derivatives by each factor."""
    hessian, start = information.copy(), 0
    for design, factor, own in zip(rows.sums.designs, rows.factors, slopes, strict=True):
        effects, columns = design.free_entries
        span = slice(start, start + len(effects))
        hessian[span, span] += _rising(factor, own)[effects[:, None], effects] * (columns[:, None] == columns)
        start = span.stop
    stretch = np.cosh(parameters)
    levels = [design.n_levels for design in rows.sums.designs for _ in design.free_entries[0]]
    return stretch[:, None] * hessian * stretch + LEAST_CURVATURE * np.diag(levels)


def _rising(factor: Floats, slopes: Floats) -> Floats:
    """A variance that should fall to zero has no information there, yet the deviance rises as its root's square."""
    by_covariance = lapack.dposv(factor @ factor.T + ZERO_VARIANCE * np.eye(len(factor)), factor @ slopes.T)[1]
    sizes, axes, _ = lapack.dsyev((by_covariance + by_covariance.T) / 2)
    return axes * np.maximum(sizes, 0) @ axes.T
