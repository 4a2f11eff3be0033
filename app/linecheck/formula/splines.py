"""B-splines and natural cubic splines, with the same columns as R's `bs` and `ns`."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats

CUBIC = 3


@dataclass(frozen=True)
class BSplines:
    """R's `bs`. Beyond the boundary each spline goes on as the polynomial of its last piece."""

    interior: Floats
    boundary: tuple[float, float]
    degree: int
    intercept: bool
    """Whether the first spline is kept, so that the columns add up to one."""

    def apply(self, x: Floats, derivative: int = 0) -> Floats:
        """Return the splines or their derivatives, shape (columns, n), by the Cox-de Boor recursion."""
        (low, high), order = self.boundary, self.degree + 1
        knots = np.concatenate([[low] * order, self.interior, [high] * order])
        piece = np.searchsorted(knots, np.clip(x, low, np.nextafter(high, low)), side="right") - 1
        piece[np.isnan(x)] = self.degree
        # Only `order` splines are not zero on a piece. Each round raises their degree by one.
        active = np.zeros((order, len(x)))
        active[0] = 1
        for degree in range(1, order):
            for i in reversed(range(degree)):
                left, right = knots[piece + i + 1 - degree], knots[piece + i + 1]
                falling, rising = (-degree, degree) if degree > self.degree - derivative else (right - x, x - left)
                share = active[i] / (right - left)
                active[i + 1] += share * rising
                active[i] = share * falling
        splines = np.zeros((len(knots) - order, len(x)))
        np.put_along_axis(splines, piece + np.arange(-self.degree, 1)[:, None], active, axis=0)
        splines[:, np.isnan(x)] = np.nan
        return splines[not self.intercept :]


@dataclass(frozen=True)
class NaturalSplines:
    """R's `ns`: the combinations of cubic B-splines that are straight at the boundary and beyond it."""

    cubic: BSplines

    def apply(self, x: Floats) -> Floats:
        """Return shape (columns, n)."""
        cubic, ends = self.cubic, np.array(self.cubic.boundary)
        # Adding zero turns -0.0 into 0.0, whose sign would otherwise choose a different reflection from R's.
        straight = np.linalg.qr(cubic.apply(ends, derivative=2) + 0.0, mode="complete").Q[:, 2:].T
        splines = straight @ cubic.apply(np.clip(x, *ends))
        for end, slopes, beyond in zip(ends, cubic.apply(ends, 1).T, (x < ends[0], x > ends[1]), strict=True):
            splines[:, beyond] += np.outer(straight @ slopes, x[beyond] - end)
        return splines
