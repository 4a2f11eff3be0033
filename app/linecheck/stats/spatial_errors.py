"""A covariance for rows that are alike when they lie close together.

The map is cut into a few large regions, which are treated as clusters, so any dependence within one is allowed for
(Bester, Conley and Hansen 2011). That alone covers too seldom when likeness reaches across the borders, as Conley's
errors do. So a correlation that fades with distance is fitted to the means of small patches, and the clustered
covariance is scaled up by as much as it would fall short under that correlation. The data leave the correlation's
range and share in doubt, so the scaling is averaged over their posterior, and its spread lowers the df.
"""

from dataclasses import dataclass

import numpy as np
from scipy import spatial

from linecheck.arrays import Floats, Ints
from linecheck.stats.absorption import dummies_of
from linecheck.stats.groups import group_order
from linecheck.stats.moran import site_totals
from linecheck.stats.neighbours import Sites, compact_patches
from linecheck.stats.sandwich import Covariance

# 32 regions widen an interval by about 5% where nothing is wrong; 128 patches resolve what crosses their borders.
REGION_HALVINGS, PATCH_HALVINGS = 5, 7
# The distances at which the correlation falls to 1/e, as shares of the root mean square distance between patches.
RANGES = np.geomspace(0.03, 2, 7)
# The shares of a patch mean's variance that may be spatial.
SHARES = np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99])
# The posterior is represented by this many of its quantiles.
DRAWS = 5
# What the model fits within one region alone leaves no trace in the totals, and then gets the modelled variance.
MODELLED_SHARE = 0.02
# A fitted direction is removed from the patch means when at least this share of it lies between patches.
BETWEEN_SHARE = 0.25


@dataclass(frozen=True)
class Regions:
    patches: Ints
    """Each row's patch."""
    of_patches: Ints
    """Each patch's region."""
    centres: Floats

    @classmethod
    def of(cls, sites: Sites) -> "Regions":
        sizes = np.bincount(sites.codes).astype(float)
        numbers, patches = np.unique(compact_patches(sites.points, sizes, PATCH_HALVINGS), return_inverse=True)
        regions = np.unique(numbers >> (PATCH_HALVINGS - REGION_HALVINGS), return_inverse=True)[1]
        members = dummies_of(patches, sizes).T
        return cls(patches[sites.codes], regions, members @ sites.points / members.sum(axis=1)[:, None])

    @property
    def codes(self) -> Ints:
        """Each row's region."""
        return self.of_patches[self.patches]


def spatial_covariance(
    q: Floats, residuals: Floats, regions: Regions, root_weights: Floats | None, occasions: Ints | None = None
) -> Covariance:
    """With `occasions`, the correlation is between places at one time. The regions still hold all times together."""
    (n, p), patches, codes = q.shape, len(regions.centres), regions.codes
    cells = regions.patches if occasions is None else occasions * patches + regions.patches
    totals_by_cell = site_totals(cells, -(-(int(cells.max()) + 1) // patches) * patches, root_weights)
    q_means, means = (totals_by_cell @ q).reshape(-1, patches, p), (totals_by_cell @ residuals).reshape(-1, patches)
    lengths = np.sqrt(np.bincount(regions.patches, None if root_weights is None else root_weights**2))
    by_region = np.split(group_order(codes), np.cumsum(np.bincount(codes))[:-1])
    totals = np.array([residuals[rows] @ q[rows] for rows in by_region])
    grams = np.array([q[rows].T @ q[rows] for rows in by_region])
    meats, scalings, by_regions = [], [], []
    for share, correlation in _likely_correlations(q_means, means, regions.centres, lengths):
        whole, of_totals = _spatial_parts(q_means, correlation, regions.of_patches, grams)
        true = (1 - share) * np.eye(p) + share * whole
        expected = (1 - share) * (grams - grams @ grams) + share * of_totals
        scaling = _power(true, 0.5) @ _power(expected.sum(axis=0) + MODELLED_SHARE * true, -0.5)
        variance = residuals @ residuals / max(n * (1 - share) + share * means.size - true.trace(), 1)
        meats.append(scaling @ (totals.T @ totals + MODELLED_SHARE * variance * true) @ scaling.T)
        scalings.append(scaling)
        by_regions.append(expected)
    scaling, expected = scalings[DRAWS // 2], by_regions[DRAWS // 2]

    def df(contrasts: Floats) -> Floats:
        directions = contrasts @ scaling
        parts = np.maximum(np.vecdot(directions @ expected, directions), 1e-150)
        regions_counted = parts.sum(axis=0) ** 2 / np.sum(parts**2, axis=0)
        doubt = np.log(np.maximum([np.vecdot(contrasts @ meat, contrasts) for meat in meats], 1e-300)).var(axis=0)
        return np.maximum(1 / (1 / np.maximum(regions_counted - 1, 1) + doubt / 2), 1)

    return Covariance(np.mean(meats, axis=0), df)


def _spatial_parts(q_means: Floats, correlation: Floats, regions: Ints, grams: Floats) -> tuple[Floats, Floats]:
    """Return the covariance of q'y, and of each region's total of scores, were the errors wholly spatial.

    A region's total is its own part of q'y, less the share of the whole that the fit takes back.
    """
    p, members = q_means.shape[-1], np.arange(len(grams))[:, None] == regions
    with_all, with_own = correlation @ q_means, (correlation * (regions == regions[:, None])) @ q_means
    across, within = (
        np.array([q_means[:, own].reshape(-1, p).T @ other[:, own].reshape(-1, p) for own in members])
        for other in (with_all, with_own)
    )
    whole = across.sum(axis=0)
    return whole, within - across @ grams - grams @ across.mT + grams @ whole @ grams


def _likely_correlations(
    q_means: Floats, means: Floats, centres: Floats, lengths: Floats
) -> list[tuple[float, Floats]]:
    """Return quantiles of the posterior of the spatial share and the patches' correlation, weakest first.

    The likelihood is the restricted one, of the contrasts of the patch means that the fit leaves alone.
    """
    fitted = np.tensordot(q_means, q_means, ((0, 2), (0, 2))) / len(means)
    between, directions = np.linalg.eigh(fitted + np.outer(lengths, lengths) / (lengths @ lengths))
    free = directions[:, between < BETWEEN_SHARE]
    distances = spatial.distance.squareform(spatial.distance.pdist(centres))
    sizes = np.outer(lengths, lengths) / np.mean(lengths**2)
    correlations = [sizes * np.exp(-distances / reach) for reach in RANGES * np.sqrt(np.mean(distances**2))]
    left, fit = means @ free, np.zeros((len(RANGES), len(SHARES)))
    for i, correlation in enumerate(correlations if left.any() else []):
        values, vectors = np.linalg.eigh(free.T @ correlation @ free)
        variances = 1 - SHARES[:, None] + SHARES[:, None] * np.maximum(values, 0)
        squares = ((left @ vectors) ** 2).sum(axis=0)
        fit[i] = -len(left) * np.log(variances).sum(axis=1) - left.size * np.log((squares / variances).sum(axis=1))
    # Beforehand, no spatial part at all is taken to be as likely as all the other shares together.
    posterior = (np.exp((fit - fit.max()) / 2) * np.where(SHARES, 1, len(SHARES) - 1)).ravel()
    order = np.argsort(np.outer([correlation.sum() for correlation in correlations], SHARES).ravel(), kind="stable")
    chosen = order[np.searchsorted(np.cumsum(posterior[order]) / posterior.sum(), (np.arange(DRAWS) + 0.5) / DRAWS)]
    return [(float(SHARES[k % len(SHARES)]), correlations[k // len(SHARES)]) for k in chosen]


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values**exponent) @ vectors.T
