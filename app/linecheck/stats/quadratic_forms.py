"""How alike the residuals of linked rows are, against what the fit alone would make them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse, special

from linecheck.arrays import Floats
from linecheck.stats.outcome import CannotRun

Block: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Likeness:
    """The ratio e'Ae / e'e for residuals e and links A, with its moments under independent normal errors."""

    observed: float
    expected: float
    variance: float

    @property
    def z(self) -> float:
        return (self.observed - self.expected) / math.sqrt(self.variance)

    @property
    def p(self) -> float:
        """The chance of so much likeness or more."""
        return float(special.ndtr(-self.z))


def likeness(residuals: Floats, links: sparse.csr_array, basis: Sequence[Block]) -> Likeness:
    """Measure the residuals along `links`, which has a zero diagonal (Cliff and Ord 1981).

    Side by side, the blocks of `basis` are an orthonormal basis of what was fitted. With rows linked to their
    neighbours on a map, the ratio is Moran's I; with rows linked to the next in time, an autocorrelation.
    """
    symmetric = (links + links.T) / 2
    df = len(residuals) - sum(map(_sum_of_squares, basis))
    linked = [symmetric @ block for block in basis]
    trace, squares = 0.0, _sum_of_squares(symmetric) - 2 * sum(map(_sum_of_squares, linked))
    for i, block in enumerate(basis):
        own, *crossed = (block.T @ other for other in linked[i:])
        trace -= own.trace()
        squares += _sum_of_squares(own) + 2 * sum(map(_sum_of_squares, crossed))
    if df < 1.5 or squares - trace**2 / df < 1e-9 * _sum_of_squares(symmetric) + 1e-300:
        raise CannotRun("the fit leaves neighbouring residuals no freedom to be more or less alike")
    observed = float(residuals @ (symmetric @ residuals) / (residuals @ residuals))
    return Likeness(observed, float(trace / df), float(2 * (squares - trace**2 / df) / (df * (df + 2))))


def _sum_of_squares(block: Block) -> float:
    values = block.data if isinstance(block, sparse.sparray) else block
    return float(np.sum(values * values))
