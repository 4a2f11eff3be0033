"""Transforms that learn from the fitted rows and must treat new rows the same way."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    """R's `scale`."""

    centre: float
    spread: float

    @classmethod
    def learn(cls, x: Floats, centre: bool | float, spread: bool | float) -> "Scaling":
        shift = float(x.sum() / max(len(x), 1)) if centre is True else float(centre)
        if spread is True:
            return cls(shift, float(np.sqrt(np.sum((x - shift) ** 2) / max(len(x) - 1, 1))))
        return cls(shift, 1.0 if spread is False else spread)

    def apply(self, x: Floats) -> Floats:
        return (x - self.centre) / self.spread


@dataclass(frozen=True)
class OrthogonalPolynomials:
    """R's `poly`, as the three-term recurrence of polynomials orthonormal on the fitted values."""

    scaling: Scaling
    first: float
    steps: tuple[tuple[float, float], ...]

    @classmethod
    def learn(cls, x: Floats, degree: int) -> "OrthogonalPolynomials":
        scaling, first = Scaling.learn(x, True, True), len(x) ** -0.5
        u = scaling.apply(x)
        previous, current, norm, steps = np.zeros_like(u), np.full_like(u, first), 0.0, []
        for _ in range(degree):
            centre = float(u @ current**2)
            following = (u - centre) * current - norm * previous
            norm = float(np.linalg.norm(following))
            previous, current = current, following / norm
            steps.append((centre, norm))
        return cls(scaling, first, tuple(steps))

    def apply(self, x: Floats) -> Floats:
        """Shape (degree, n)."""
        u = self.scaling.apply(x)
        rows, last_norm = [np.zeros_like(u), np.full_like(u, self.first)], 0.0
        for centre, norm in self.steps:
            rows.append(((u - centre) * rows[-1] - last_norm * rows[-2]) / norm)
            last_norm = norm
        return np.array(rows[2:])
