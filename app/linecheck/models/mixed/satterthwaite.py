"""Satterthwaite's degrees of freedom, as lmerTest computes them (Kuznetsova, Brockhoff and Christensen 2017).

An estimated variance has as many df as a chi-square with the same relative variance. That relative variance follows,
by the delta method, from the curvature of the deviance.
"""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.optimiser import FLAT, Minimum
from linecheck.stats.outcome import Outcome, f_test


def variances_of(profile: Profile) -> list[Floats]:
    """Return the coefficients' covariance, the residual variance, and the covariance of each grouping's effects."""
    relative = [profile.inverse_root @ profile.inverse_root.T, np.ones(()), *profile.rows.effect_covariances]
    return [profile.variance * matrix for matrix in relative]


@dataclass(frozen=True)
class Satterthwaite:
    """How the variances move with each independent error in the parameters. The errors are along the first axis."""

    covariance: Floats
    """Of the coefficients."""
    covariance_moves: Floats
    residual_moves: Floats
    effect_moves: list[Floats]
    residual_df: int

    @classmethod
    def at(cls, minimum: Minimum) -> "Satterthwaite":
        is_known = minimum.curvatures >= FLAT
        errors = minimum.directions[:, is_known] / np.sqrt(minimum.curvatures[is_known])
        covariance, residual, *effects = (np.tensordot(errors.T, slopes, 1) for slopes in minimum.slopes)
        return cls(variances_of(minimum.profile)[0], covariance, residual, effects, minimum.profile.df)

    def df(self, contrasts: Floats) -> Floats:
        """Return the df of each row of `contrasts`."""
        return self.df_of(np.vecdot(contrasts @ self.covariance, contrasts), self.moves(contrasts))

    def moves(self, contrasts: Floats) -> Floats:
        """Return how each contrast's variance moves, with shape (errors, contrasts)."""
        moves = [np.vecdot(contrasts @ move, contrasts) for move in self.covariance_moves]
        return np.reshape(moves, (len(moves), len(contrasts)))

    def df_of(self, variances: Floats, moves: Floats) -> Floats:
        relative = moves / np.maximum(variances, 1e-300)
        # The error in the profiled σ is independent of all the others.
        return 1 / (1 / self.residual_df + np.sum(relative**2, axis=0))

    def joint_test(self, contrasts: Floats, estimates: Floats) -> Outcome:
        """Test that all these contrasts are zero, with the F whose mean is that of their squared t's."""
        variances, rotation = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)
        statistic = float(np.sum((estimates @ rotation) ** 2 / variances))
        each = self.df(rotation.T @ contrasts)
        if np.ptp(each) < 1e-8:
            df = float(each.mean())
        elif each.min() <= 2:
            df = 2.0
        else:
            mean = float(np.sum(each / (each - 2)))
            df = 2 * mean / (mean - len(each))
        return f_test(statistic, len(each), max(df, 1), max(df, 1))
