"""Cluster-robust covariances for rows that fall into clusters in one way or two (Cameron, Gelbach and Miller 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.groups import group_sums
from linecheck.stats.sandwich import Covariance


@dataclass(frozen=True)
class _MayBeNegative(Covariance):
    """A difference of covariances can give a negative variance, which must not pass for a small one."""

    def standard_errors(self, contrasts: Floats) -> Floats:
        variances = np.vecdot(contrasts @ self.meat, contrasts)
        return np.sqrt(np.where(variances >= 0, variances, np.nan))


@dataclass(frozen=True, kw_only=True)
class _AtLeastOneWay(Covariance):
    """Allowing for a second way never shrinks a standard error (MacKinnon, Nielsen and Webb 2024)."""

    candidates: tuple[Floats, ...]

    def plus(self, meat: Floats) -> Covariance:
        return replace(self, meat=self.meat + meat, candidates=tuple(each + meat for each in self.candidates))

    def standard_errors(self, contrasts: Floats) -> Floats:
        variances = [np.vecdot(contrasts @ meat, contrasts) for meat in self.candidates]
        return np.sqrt(np.maximum(np.max(variances, axis=0), 0))


def cells_of(first: Ints, second: Ints) -> Ints:
    """Number the combinations of two codes that occur."""
    combined = first * (int(second.max()) + 1) + second
    if combined.max() < 10 * len(combined):  # Counting is then faster than sorting.
        return (np.cumsum(np.bincount(combined) > 0) - 1)[combined]
    return np.unique(combined, return_inverse=True)[1]


def is_nested(inner: Ints, outer: Ints) -> bool:
    """Say whether all rows that share an inner code share an outer one."""
    outer_of = np.zeros(int(inner.max()) + 1, outer.dtype)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def cr1(q: Floats, residuals: Floats, ways: Sequence[Ints], df: int) -> Covariance:
    """Equals `sandwich::vcovCL` with type HC1. The df are Stata's: one fewer than the fewest clusters."""

    def meat_of(codes: Ints) -> Floats:
        totals = group_sums(q, codes, residuals)
        return totals.T @ totals * len(totals) / (len(totals) - 1) * (len(residuals) - 1) / df

    fewest = min(int(codes.max()) + 1 for codes in ways)
    if len(ways) == 1:
        return Covariance.with_df(meat_of(ways[0]), fewest - 1)
    return _MayBeNegative.with_df(meat_of(ways[0]) + meat_of(ways[1]) - meat_of(cells_of(*ways)), fewest - 1)


def two_way(first: Covariance, second: Covariance, cells: Covariance) -> Covariance:
    """Combine the covariances by each way and by the cells where they cross, which both of those count."""
    combined = first.meat + second.meat - cells.meat
    # Joint tests need one matrix: in every direction, the largest of the three.
    values, vectors = np.linalg.eigh(first.meat - second.meat)
    larger = second.meat + (vectors * np.maximum(values, 0)) @ vectors.T
    values, vectors = np.linalg.eigh(combined - larger)
    candidates = (combined, first.meat, second.meat)

    def df(contrasts: Floats) -> Floats:
        """Satterthwaite's, for a sum of the two ways' variances. A way's is as noisy as its true value is large."""
        total, *parts, shared = (np.vecdot(contrasts @ meat, contrasts) for meat in (*candidates, cells.meat))
        parts = [np.maximum(part, shared) for part in parts]
        counts = first.df(contrasts), second.df(contrasts)
        noise = np.nansum([part**2 / count for part, count in zip(parts, counts, strict=True)], axis=0)
        return np.clip(
            np.maximum(total, np.maximum(*parts)) ** 2 / (noise + 1e-300), np.fmin(*counts), np.fmax(*counts)
        )

    return _AtLeastOneWay(larger + (vectors * np.maximum(values, 0)) @ vectors.T, df, candidates=candidates)
