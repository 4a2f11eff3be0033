"""The structure that a request asks for, and how its parameters give each row's SD and the correlation."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.structured.carry_over import Succession

# A correlation of 1 is a random walk, which has no variance to be relative to.
HIGHEST_CORRELATION = 1 - 1e-6
# A search starts no nearer than these to the ends, where the slope is zero whatever the data say.
STARTS_WITHIN = 0.1, 0.95
STARTING_SD_RATIO = 100


@dataclass(frozen=True)
class Structure:
    """The parameters are the log SD of each level but the largest, and then one for the correlation."""

    levels: Ints
    """Each row's. With one variance they are all 0."""
    shares: Floats
    """The share of the fitted rows in each level."""
    succession: Succession | None
    is_continuous: bool = False
    """Whether rows lie fractions of a step apart, so that the correlation cannot be negative."""

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.levels, minlength=len(self.shares))

    @cached_property
    def free_levels(self) -> Ints:
        return np.delete(np.arange(len(self.shares)), self.shares.argmax())

    @property
    def size(self) -> int:
        return len(self.free_levels) + (self.succession is not None)

    def take(self, rows: Ints) -> "Structure":
        return replace(self, levels=self.levels[rows], succession=self.succession and self.succession.take(rows))

    def sds(self, parameters: Floats) -> Floats:
        """Returns each level's SD, over the root mean square of all the rows'."""
        sds = np.ones(len(self.shares))
        sds[self.free_levels] = np.exp(parameters[: len(self.free_levels)])
        return sds / math.sqrt(self.shares @ sds**2)

    def correlation(self, parameter: float) -> tuple[float, float]:
        """Returns that of rows one step apart, and its derivative.

        The arcsine of a correlation has the same error everywhere, and on its scale the ends are ordinary minima.
        """
        if self.is_continuous:
            rho = HIGHEST_CORRELATION * math.exp(-min(parameter**2, 500))
            return rho, -2 * parameter * rho
        return HIGHEST_CORRELATION * math.cos(parameter), -HIGHEST_CORRELATION * math.sin(parameter)

    def correlations_within(self, parameter: float, margin: float) -> tuple[float, float]:
        """Returns the lowest and the highest correlation of the parameters within this margin of one."""
        farthest = math.inf if self.is_continuous else math.pi
        centre = abs(parameter if self.is_continuous else math.remainder(parameter, math.tau))
        return self.correlation(min(centre + margin, farthest))[0], self.correlation(max(centre - margin, 0))[0]

    def start(self, residuals: Floats) -> Floats:
        """Returns the parameters that the moments of these residuals suggest."""
        count = len(self.shares)
        squares = np.bincount(self.levels, residuals**2, count) / self.sizes
        sds = np.sqrt(np.maximum(squares, squares.max() / STARTING_SD_RATIO**2))
        start = np.log(sds[self.free_levels] / sds[self.shares.argmax()])
        if self.succession is None:
            return start
        scaled, later = residuals / sds[self.levels], np.flatnonzero(self.succession.gaps)
        rho = float(np.mean(scaled[later] * scaled[self.succession.previous[later]]))
        least, most = STARTS_WITHIN
        if self.is_continuous:
            return np.append(start, math.sqrt(-math.log(min(max(rho, least), most))))
        return np.append(start, math.acos(math.copysign(min(max(abs(rho), least), most), rho)))

    @property
    def rough_errors(self) -> Floats:
        """The inverse root of the deviance's curvature along each parameter, roughly."""
        pieces = 4 * len(self.levels) * self.shares[self.free_levels]
        return (
            np.append(pieces, [] if self.succession is None else 2 * np.count_nonzero(self.succession.gaps) + 1) ** -0.5
        )
