"""The covariance of several blocks of coefficients, made from each block's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats
from linecheck.stats.sandwich import Covariance

# A block with less than this share of an estimate's variance has no say in its df.
NO_SHARE = 1e-9


@dataclass(frozen=True)
class JointCovariance(Covariance):
    """A contrast may stop short, and then leaves the later blocks out."""

    def plus(self, meat: Floats) -> Covariance:
        return super().plus(np.pad(meat, (0, len(self.meat) - len(meat))))

    def standard_errors(self, contrasts: Floats) -> Floats:
        return super().standard_errors(_padded(contrasts, len(self.meat)))

    def no_less_than(self, floor: Floats) -> "JointCovariance":
        """Raises the variance in every direction where it is below that of this other covariance."""
        root = _power(floor, 0.5)
        inverse = np.linalg.pinv(root, hermitian=True)
        return replace(self, meat=root @ replace(self, meat=inverse @ self.meat @ inverse).at_least(1).meat @ root)


def with_cross_terms(blocks: Sequence[Covariance], plain: Floats) -> Floats:
    """Returns the meat with each block's own on its diagonal, and between them the correlations of a plain sandwich.

    So each block keeps whatever corrections its method makes, and the whole is still positive semidefinite.
    """
    rescale = linalg.block_diag(
        *(
            _power(own.meat, 0.5) @ _power(plain[span, span], -0.5)
            for own, span in zip(blocks, _spans(blocks), strict=True)
        )
    )
    meat: Floats = rescale @ plain @ rescale.T
    for own, span in zip(blocks, _spans(blocks), strict=True):
        meat[span, span] = own.meat
    return meat


def joint_covariance(bread: Floats, meat: Floats, blocks: Sequence[Covariance]) -> JointCovariance:
    def df(contrasts: Floats) -> Floats:
        """The blocks rest on the same rows, so their df do not add up. This is their harmonic mean."""
        pieces = [(_padded(contrasts, len(bread)) @ bread)[:, span] for span in _spans(blocks)]
        variances = np.array([np.vecdot(piece @ own.meat, piece) for piece, own in zip(pieces, blocks, strict=True)])
        noise = np.zeros(len(contrasts))
        for piece, own, shares in zip(pieces, blocks, variances / (variances.sum(axis=0) + 1e-300), strict=True):
            if (counts := shares > NO_SHARE).any():
                noise[counts] += np.nan_to_num(shares[counts] / own.df(piece[counts]))
        return np.divide(1, noise, out=np.full(len(noise), np.inf), where=noise > 0)

    return JointCovariance(bread @ meat @ bread.T, df, any(own.has_estimated_df for own in blocks))


def _spans(blocks: Sequence[Covariance]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(own.meat) for own in blocks)]))]


def _padded(contrasts: Floats, width: int) -> Floats:
    return np.pad(contrasts, ((0, 0), (0, width - contrasts.shape[1])))


def _power(matrix: Floats, power: float) -> Floats:
    """Of a covariance, leaving out the directions in which it has none."""
    variances, axes = np.linalg.eigh(matrix)
    kept = variances > 1e-12 * variances[-1]
    return axes[:, kept] * variances[kept] ** power @ axes[:, kept].T
