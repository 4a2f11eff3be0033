"""The AR(1) correlation of rows that lie any number of steps apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats, Ints
from linecheck.formula.timeline import Timeline
from linecheck.memo import cached_property


@dataclass(frozen=True)
class Succession(Timeline):
    """Each unit is a series, and its times are in steps from any origin."""

    @cached_property
    def previous(self) -> Ints:
        """The row before each one. The first of a series has itself."""
        (earlier, later), previous = self.neighbours, np.arange(len(self.units))
        previous[later] = earlier
        return previous

    @cached_property
    def gaps(self) -> Floats:
        """The steps since the row before, or 0 for the first of a series."""
        return self.times - self.times[self.previous]

    def powers(self, rho: float) -> tuple[Floats, Floats]:
        """Returns each row's correlation with the one before, and the derivative of that by `rho`."""
        gaps, places = self._distinct_gaps
        lower = rho ** np.where(gaps > 0, gaps - 1, 0) * (gaps > 0)
        return (lower * rho)[places], (lower * gaps)[places]

    def take(self, rows: Ints) -> "Succession":
        return Succession(self.units[rows], self.times[rows])

    @cached_property
    def _distinct_gaps(self) -> tuple[Floats, Ints]:
        return np.unique(self.gaps, return_inverse=True)


@dataclass(frozen=True)
class CarryOver:
    """The bidiagonal matrix L that turns errors into their innovations. Rows lie along the last axis."""

    succession: Succession
    links: Floats
    """Each row's correlation with the one before."""

    @cached_property
    def fresh(self) -> Floats:
        """The SD of each row's innovation, over that of its error."""
        return np.sqrt(1 - self.links**2)

    def apply(self, values: Floats) -> Floats:
        return (values - self.links * values.take(self.succession.previous, axis=-1)) / self.fresh

    def transposed(self, values: Floats) -> Floats:
        """Multiplies by L′, which gives each row its part in its own innovation and in the next."""
        scaled, later = values / self.fresh, np.flatnonzero(self.links)
        scaled[..., self.succession.previous[later]] -= self.links[later] * scaled[..., later]
        return scaled

    def undo(self, innovations: Floats) -> Floats:
        order = self.succession.order
        bands = np.array([np.ones(len(order)), np.append(-self.links[order[1:]], 0)])
        in_order = (innovations * self.fresh).reshape(-1, len(order))[:, order]
        values = np.empty_like(in_order)
        values[:, order] = lapack.dtbtrs(bands, in_order.T, uplo="L")[0].T
        return values.reshape(innovations.shape)

    @property
    def precisions(self) -> Floats:
        """The diagonal of L′L."""
        return self.fresh**-2 + np.bincount(self.succession.previous, (self.links / self.fresh) ** 2, len(self.links))
