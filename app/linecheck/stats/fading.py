"""How strong and how far-reaching a correlation between the patches of a map is likely to be."""

from dataclasses import dataclass

import numpy as np
import scipy

from linecheck.arrays import Floats

# The distances at which the correlation falls to 1/e, as shares of the root mean square distance between patches.
RANGES = np.geomspace(0.03, 2, 7)
# The shares of a patch mean's variance that may be spatial.
SHARES = np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99])
# The posterior is represented by this many of its quantiles.
DRAWS = 5
# A fitted direction is removed from the patch means when at least this share of it lies between patches.
BETWEEN_SHARE = 0.25


@dataclass(frozen=True)
class FadingCorrelations:
    """The patches' means are independent noise, plus a share whose correlation fades exponentially with distance."""

    lengths: Floats
    """The root of each patch's total weight."""
    matrices: list[Floats]
    """The covariance of the spatial part, for each of `RANGES`."""
    spectra: list[tuple[Floats, Floats]]
    """The eigenvalues and eigenvectors of each, among the contrasts of the means that the fit leaves alone."""

    @classmethod
    def of(cls, centres: Floats, lengths: Floats, q_means: Floats) -> "FadingCorrelations":
        """`q_means` has the patches' means of the fit's basis, with shape (occasions, patches, columns)."""
        fitted = np.tensordot(q_means, q_means, ((0, 2), (0, 2))) / len(q_means)
        between, directions = np.linalg.eigh(fitted + np.outer(lengths, lengths) / (lengths @ lengths))
        free = directions[:, between < BETWEEN_SHARE]
        distances = scipy.spatial.distance.squareform(scipy.spatial.distance.pdist(centres))
        sizes = np.outer(lengths, lengths) / np.mean(lengths**2)
        matrices = [sizes * np.exp(-distances / reach) for reach in RANGES * np.sqrt(np.mean(distances**2))]
        spectra = (np.linalg.eigh(free.T @ matrix @ free) for matrix in matrices)
        return cls(lengths, matrices, [(np.maximum(values, 0), free @ vectors) for values, vectors in spectra])

    def likely(self, means: Floats) -> list[tuple[float, int]]:
        """Return quantiles of the posterior, weakest first, each as the share and a position among `matrices`.

        `means` has shape (occasions, patches), and the likelihood is the restricted one.
        """
        fit = np.zeros((len(RANGES), len(SHARES)))
        for i, (values, vectors) in enumerate(self.spectra):
            variances, squares = 1 - SHARES[:, None] + SHARES[:, None] * values, ((means @ vectors) ** 2).sum(axis=0)
            if squares.any():
                fit[i] = -np.log(variances).sum(axis=1) - len(values) * np.log((squares / variances).sum(axis=1))
        # Beforehand, no spatial part at all is taken to be as likely as all the other shares together.
        posterior = (np.exp((fit - fit.max()) * len(means) / 2) * np.where(SHARES, 1, len(SHARES) - 1)).ravel()
        order = np.argsort(np.outer([matrix.sum() for matrix in self.matrices], SHARES).ravel(), kind="stable")
        reached = np.cumsum(posterior[order]) / posterior.sum()
        chosen = order[np.searchsorted(reached, (np.arange(DRAWS) + 0.5) / DRAWS)]
        return [(float(SHARES[k % len(SHARES)]), k // len(SHARES)) for k in chosen.tolist()]
