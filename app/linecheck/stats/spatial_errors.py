"""A covariance for rows that are alike when they lie close together.

The map is cut into a few large regions, which are treated as clusters, so any dependence within one is allowed for
(Bester, Conley and Hansen 2011). That alone covers too seldom when likeness reaches across the borders, as Conley's
errors do. So a correlation that fades with distance is fitted to the means of small patches, and the clustered
covariance is scaled up by as much as it would fall short under that correlation. The data leave the correlation's
range and share in doubt, so the scaling is averaged over their posterior, and its spread lowers the df.
"""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.absorption import dummies_of
from linecheck.stats.fading import DRAWS, FadingCorrelations
from linecheck.stats.groups import group_order
from linecheck.stats.moran import site_totals
from linecheck.stats.neighbours import Sites, compact_patches
from linecheck.stats.sandwich import Covariance

# 32 regions widen an interval by about 5% where nothing is wrong; 128 patches resolve what crosses their borders.
REGION_HALVINGS, PATCH_HALVINGS = 5, 7
# What the model fits within one region alone leaves no trace in the totals, and then gets the modelled variance.
MODELLED_SHARE = 0.02
# The longest of the ranges that a drifting slope is given. A longer drift is taken as part of this map's own slope.
FARTHEST_DRIFT = 3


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
    fading = FadingCorrelations.of(regions.centres, lengths, q_means)
    for share, reach in fading.likely(means):
        whole, of_totals = _spatial_parts(q_means, fading.matrices[reach], regions.of_patches, grams)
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

    return Covariance(_with_drifting_slopes(np.mean(meats, axis=0), totals, q, residuals, regions, fading), df)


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


def _with_drifting_slopes(
    meat: Floats, totals: Floats, q: Floats, residuals: Floats, regions: Regions, fading: FadingCorrelations
) -> Floats:
    """A slope that drifts over the map makes the scores alike, though the residuals may not be.

    So along each principal axis the scores are treated as a response of their own, whose mean is the estimate. The
    variance along it is raised to what their correlation implies, if even the weakest likely one is above zero.
    """
    constant = (fading.lengths / np.linalg.norm(fading.lengths))[None, :, None]
    shares = np.bincount(regions.of_patches, constant.ravel() ** 2).astype(float)[:, None, None]
    variances, axes = np.linalg.eigh(meat)
    for j, axis in enumerate(axes.T):
        influence = q @ axis
        scores = np.bincount(regions.patches, influence * residuals)
        sizes = np.sqrt(np.bincount(regions.patches, influence**2) + 1e-12)
        likely = fading.likely((scores / sizes)[None])
        if likely[0][0]:
            share, reach = likely[DRAWS // 2][0], min(likely[DRAWS // 2][1], FARTHEST_DRIFT)
            whole, of_totals = _spatial_parts(constant, fading.matrices[reach], regions.of_patches, shares)
            seen = (1 - share) * (1 - np.sum(shares**2)) + share * of_totals.sum()
            variances[j] = max(variances[j], np.sum((totals @ axis) ** 2) * (1 - share + share * whole.item()) / seen)
    return (axes * variances) @ axes.T


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values**exponent) @ vectors.T
