"""The CR2 cluster-robust covariance with Satterthwaite df (Pustejovsky and Tipton 2018).

Each cluster's adjustment is the identity plus a low-rank part, so it takes an eigenproblem no larger than the model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.stats.groups import group_order
from linecheck.stats.sandwich import Covariance

BATCH_CELLS = 2_000_000
# For fewer, looking for a shortcut costs more than it saves.
MANY_CONTRASTS = 8
# A cluster with less leverage than this, as each of many thousands has, is adjusted by a series.
SLIGHT_PULL = 0.003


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

    moments = _Moments(adjusted, span, bounds, None if root_weights is None else core[:p, :p])
    totals = moments.by_cluster(residuals[order], adjusted)
    filled = absorbed * fill_absorbed

    def satterthwaite(contrasts: Floats) -> Floats:
        unit = contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)
        mean, spread = moments.of(unit)
        pooled = np.vecdot(unit @ filled, unit)
        spread = spread + pooled**2 / (n - p)
        return np.maximum((mean + pooled) ** 2 / np.where(spread > 1e-24, spread, np.nan), 1)

    return Covariance(totals.T @ totals + filled * (e @ e / (n - p)), satterthwaite)


@dataclass(frozen=True)
class _Moments:
    """The mean and half the variance of a contrast's CR2 variance, were the errors independent and alike.

    They are the trace and the sum of squares of the covariance between the clusters' totals. That matrix is a
    diagonal, from each cluster's own errors, plus `left @ right.T`, from the fit that the clusters share.
    """

    adjusted: Floats
    span: Floats
    bounds: Ints
    score_gram: Floats | None
    """None without weights."""

    def of(self, contrasts: Floats) -> tuple[Floats, Floats]:
        clusters, p = len(self.bounds) - 1, self.adjusted.shape[1]
        if clusters <= p and len(contrasts) >= MANY_CONTRASTS:
            basis = self._seen_directions
            if 2 * basis.shape[1] ** 2 <= len(contrasts):
                return self._in_few_directions(self.adjusted @ basis, contrasts @ basis)
        mean, spread = np.reshape([self._of_one(self.adjusted @ contrast) for contrast in contrasts], (-1, 2)).T
        return mean, spread

    def by_cluster(self, values: Floats, columns: Floats) -> Floats:
        n = len(values)
        return sparse.csr_array((values, np.arange(n), self.bounds), shape=(len(self.bounds) - 1, n)) @ columns

    def _shared(self, influence: Floats) -> tuple[Floats, Floats]:
        """Return `left` and `right`."""
        sums = self.by_cluster(influence, self.span)
        if self.score_gram is None:
            return -sums, sums
        plain, scores = np.hsplit(sums, 2)
        mixed = plain @ self.score_gram / 2 - scores
        return np.hstack([mixed, plain]), np.hstack([plain, mixed])

    def _of_one(self, influence: Floats) -> tuple[float, float]:
        own = np.add.reduceat(influence**2, self.bounds[:-1])
        left, right = self._shared(influence)
        diagonal = np.vecdot(left, right)
        cross = left @ right.T if len(left) < left.shape[1] else right.T @ left
        return own.sum() + diagonal.sum(), own @ (own + 2 * diagonal) + np.sum(cross * cross.T)

    @cached_property
    def _seen_directions(self) -> Floats:
        """A cluster's own intercept adjusts to zero, so a model with hundreds of them has only a few that do not."""
        values, vectors = np.linalg.eigh(self.adjusted.T @ self.adjusted)
        typical = 1 if self.score_gram is None else np.trace(self.score_gram) / len(values)
        return vectors[:, values > 1e-14 * max(values[-1], typical)]

    def _in_few_directions(self, influences: Floats, coordinates: Floats) -> tuple[Floats, Floats]:
        """The covariance is quadratic in a contrast, so it is worked out once for each pair of directions."""
        clusters, r = len(self.bounds) - 1, influences.shape[1]
        if not r:
            return np.zeros(len(coordinates)), np.zeros(len(coordinates))
        left, right = (np.stack(side, axis=1) for side in zip(*map(self._shared, influences.T), strict=True))
        own = np.stack([self.by_cluster(influence, influences) for influence in influences.T], axis=1)
        traces, products = np.zeros(r * r), np.zeros((r * r, r * r))
        for batch in np.array_split(np.arange(clusters), min(clusters, 1 + (clusters * r) ** 2 // BATCH_CELLS)):
            pairs = np.tensordot(left[batch], right, (2, 2)).transpose(0, 2, 1, 3).copy()
            pairs[np.arange(len(batch)), batch] += own[batch]
            traces += pairs[np.arange(len(batch)), batch].sum(axis=0).ravel()
            products += pairs.reshape(-1, r * r).T @ pairs.reshape(-1, r * r)
        squares = (coordinates[:, :, None] * coordinates[:, None, :]).reshape(-1, r * r)
        return squares @ traces, np.vecdot(squares @ products, squares)


def _adjust(span: Floats, core: Floats, p: int) -> tuple[Floats, Floats]:
    """(I + span core span')^(-1/2) times the last p columns of span, for a batch of clusters of one size."""
    if 2 * span.shape[1] >= span.shape[2]:
        pull = -core @ (span.mT @ span)
        if np.einsum("ijk,ijk->i", pull, pull).max() < SLIGHT_PULL**2:
            # The first terms of the binomial series then leave only rounding, and cost far less than eigenvectors.
            first, identity = pull[:, :, -p:], np.eye(len(core))[:, -p:]
            return span @ (identity + first / 2 + pull @ (first * (3 / 8) + pull @ first * (5 / 16))), np.zeros((p, p))
    basis, small = np.linalg.qr(span) if span.shape[1] > span.shape[2] else (None, span)
    values, vectors = np.linalg.eigh(np.eye(small.shape[1]) + np.tensordot(small, core, 1) @ small.transpose(0, 2, 1))
    is_seen = values > 1e-10
    rotated = vectors.transpose(0, 2, 1) @ small[:, :, -p:]
    adjusted = vectors @ (rotated * (is_seen / np.sqrt(np.maximum(values, 1e-10)))[:, :, None])
    unseen = rotated[~is_seen]
    return adjusted if basis is None else basis @ adjusted, unseen.T @ unseen
