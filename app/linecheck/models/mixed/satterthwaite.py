"""Satterthwaite's degrees of freedom, as lmerTest computes them (Kuznetsova, Brockhoff and Christensen 2017).

An estimated variance has as many df as a chi-square with the same relative variance. That relative variance follows,
by the delta method, from the curvature of the deviance.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.optimiser import FLAT, Minimum
from linecheck.stats.outcome import Outcome, f_test

# A direction in which the deviance is flat changes the variances if their slope along it is above this.
LEAST_SLOPE = 1e-3


def variances_of(profile: Profile) -> list[Floats]:
    """Return the coefficients' covariance, the residual variance, and the covariance of each grouping's effects."""
    relative = [profile.inverse_root @ profile.inverse_root.T, np.ones(()), *profile.rows.effect_covariances]
    return [profile.variance * matrix for matrix in relative]


@dataclass(frozen=True)
class Satterthwaite:
    """How the variances, over σ², move with each independent error in the parameters, along the first axis."""

    covariance_moves: Floats
    """Those of the coordinates in the whitened basis, whose covariance is the identity."""
    residual_moves: Floats
    effect_moves: list[Floats]
    residual_df: int
    is_identified: bool
    """False when other variances between groups would fit exactly as well."""

    @classmethod
    def at(cls, minimum: Minimum[Any]) -> "Satterthwaite":
        """The minimum's slopes are those of what `variances_of` gives."""
        is_known, errors = minimum.curvatures >= FLAT, minimum.errors
        profile, root = minimum.profile, np.linalg.inv(minimum.profile.inverse_root)
        covariance, residual, *effects = (np.tensordot(errors.T, s, 1) / profile.variance for s in minimum.slopes)
        unknown = [np.tensordot(minimum.directions[:, ~is_known].T, slopes, 1) for slopes in minimum.slopes[2:]]
        is_identified = all(np.abs(slopes).max(initial=0) < LEAST_SLOPE * profile.variance for slopes in unknown)
        return cls(root @ covariance @ root.T, residual, effects, profile.df, is_identified)

    def df(self, contrasts: Floats) -> Floats:
        """Return the df of each row of `contrasts`."""
        return self.df_of(np.vecdot(contrasts, contrasts), self.moves(contrasts))

    def moves(self, contrasts: Floats) -> Floats:
        """Return how each contrast's variance moves, with shape (errors, contrasts)."""
        moves = [np.vecdot(contrasts @ move, contrasts) for move in self.covariance_moves]
        return np.reshape(moves, (len(moves), len(contrasts)))

    @np.errstate(over="ignore")  # A variance of zero that could move has no df.
    def df_of(self, variances: Floats, moves: Floats) -> Floats:
        relative = moves / np.maximum(variances, 1e-300)
        # The error in the profiled σ is independent of all the others.
        return 1 / (1 / self.residual_df + np.sum(relative**2, axis=0))

    def joint_test(self, contrasts: Floats, coordinates: Floats) -> Outcome:
        """Test that all these contrasts are zero, with the F whose mean is that of their squared t's.

        `coordinates` are the estimates in the whitened basis, over σ.
        """
        directions = np.linalg.svd(contrasts, full_matrices=False)[2]
        statistic, each = float(np.sum((directions @ coordinates) ** 2)), self.df(directions)
        if np.ptp(each) < 1e-8:
            df = float(each.mean())
        elif each.min() <= 2:
            df = 2.0
        else:
            mean = float(np.sum(each / (each - 2)))
            df = 2 * mean / (mean - len(each))
        return f_test(statistic, len(each), max(df, 1), max(df, 1))
