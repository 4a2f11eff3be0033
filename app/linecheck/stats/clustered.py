"""The CR2 cluster-robust covariance with Satterthwaite df (Pustejovsky and Tipton 2018).

Each cluster's adjustment is the identity plus a low-rank part, so it takes an eigenproblem no larger than the model.
"""

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.stats.groups import group_order
from linecheck.stats.sandwich import Covariance

BATCH_CELLS = 2_000_000


def cr2(q: Floats, e: Floats, codes: Ints, root_weights: Floats | None, fill_absorbed: bool) -> Covariance:
    """Equals clubSandwich's, which treats weights as sampling weights.

    What the model fits within one cluster alone, such as that cluster's own intercept, leaves no trace in the
    residuals, and CR2 counts its variance as zero. `fill_absorbed` gives it the classical variance instead.
    """
    n, p = q.shape
    if root_weights is None:
        scores, span, core, residuals = q, q, -np.eye(p), e
    else:
        scores, residuals = q * root_weights[:, None], e / root_weights
        span = np.hstack([q / root_weights[:, None], scores])
        core = np.block([[scores.T @ scores, -np.eye(p)], [-np.eye(p), np.zeros((p, p))]])
    order, sizes = group_order(codes), np.bincount(codes)
    bounds = np.append(0, np.cumsum(sizes))
    span = np.ascontiguousarray(span[order])
    adjusted, absorbed = np.empty((n, p)), np.zeros((p, p))
    for size in np.unique(sizes):
        starts = bounds[:-1][sizes == size]
        for batch in np.array_split(starts, min(len(starts), 1 + len(starts) * size * len(core) // BATCH_CELLS)):
            rows = batch[:, None] + np.arange(size)
            adjusted[rows], lost = _adjust(span[rows], core, p)
            absorbed += lost

    def by_cluster(values: Floats, columns: Floats) -> Floats:
        return sparse.csr_array((values, np.arange(n), bounds), shape=(len(sizes), n)) @ columns

    totals = by_cluster(residuals[order], adjusted)
    filled = absorbed * fill_absorbed

    def satterthwaite(contrast: Floats) -> float:
        influence = adjusted @ contrast
        own = np.add.reduceat(influence**2, bounds[:-1])
        shared = by_cluster(influence, span)
        weighted = -shared if root_weights is None else shared @ core
        diagonal = np.einsum("ij,ij->i", weighted, shared)
        cross = shared @ weighted.T if len(sizes) < len(core) else shared.T @ weighted
        pooled = contrast @ filled @ contrast
        spread = own @ (own + 2 * diagonal) + np.sum(cross * cross.T) + pooled**2 / (n - p)
        return max((own.sum() + diagonal.sum() + pooled) ** 2 / spread, 1.0) if spread > 1e-24 else np.nan

    return Covariance(
        totals.T @ totals + filled * (e @ e / (n - p)),
        lambda contrasts: np.array([satterthwaite(c / np.linalg.norm(c)) for c in contrasts]),
    )


def _adjust(span: Floats, core: Floats, p: int) -> tuple[Floats, Floats]:
    """(I + span core span')^(-1/2) times the last p columns of span, for a batch of clusters of one size."""
    basis, small = np.linalg.qr(span) if span.shape[1] > span.shape[2] else (None, span)
    values, vectors = np.linalg.eigh(np.eye(small.shape[1]) + small @ core @ small.transpose(0, 2, 1))
    is_seen = values > 1e-10
    rotated = vectors.transpose(0, 2, 1) @ small[:, :, -p:]
    adjusted = vectors @ (rotated * (is_seen / np.sqrt(np.maximum(values, 1e-10)))[:, :, None])
    unseen = rotated[~is_seen]
    return adjusted if basis is None else basis @ adjusted, unseen.T @ unseen
