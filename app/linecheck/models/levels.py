"""What absorbed levels do to the rows that share them. Most models have none."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.memo import cached_property
from linecheck.stats.absorbed_errors import dummy_basis
from linecheck.stats.absorption import Absorption


@dataclass(frozen=True)
class OwnLevels:
    absorption: Absorption
    constant: Floats
    """The weighted constant, of unit length."""
    root_weights: Floats | None

    @property
    def leverage(self) -> Floats:
        return self.absorption.leverage

    @cached_property
    def basis(self) -> Floats | None:
        """The orthonormal columns that complete the solver's, or None if they are too many to make."""
        return dummy_basis(self.absorption, self.constant)

    @cached_property
    def is_distinct(self) -> Bools:
        """False for the second of two rows that share a level, whose residual only mirrors the first's."""
        is_distinct = np.ones(len(self.constant), bool)
        for codes in self.absorption.factors:
            paired = np.flatnonzero(np.bincount(codes)[codes] == 2)
            is_distinct[paired[np.argsort(codes[paired], kind="stable")][1::2]] = False
        return is_distinct

    @property
    def size_factor(self) -> float:
        """The variance of a sum of the residuals' sizes, over what it would be if rows shared no level."""
        return len(self.constant) / (len(self.constant) - self.absorption.rank + 1)

    def noise(self, positions: Ints, weights: Floats) -> float:
        """Returns how many times less sure the intercepts of a weighted sum of these rows are than one common one."""
        scores = np.bincount(positions, weights, len(self.constant)) / (
            1.0 if self.root_weights is None else self.root_weights
        )
        fitted, along_constant = scores - self.absorption.residuals(scores), abs(float(scores @ self.constant))
        return math.sqrt(fitted @ fitted) / along_constant if along_constant else 1.0


class NoLevels:
    size_factor = 1.0

    def __init__(self, n: int) -> None:
        self.leverage, self.basis, self.is_distinct = np.zeros(n), np.zeros((n, 0)), np.ones(n, bool)

    def noise(self, positions: Ints, weights: Floats) -> float:
        return 1.0


Levels = OwnLevels | NoLevels
