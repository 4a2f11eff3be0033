"""Covariances for a model with absorbed levels, which need a column for each level only when those are few."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.absorption import Absorption
from linecheck.stats.clustered import cr2
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.multiway import cells_of, is_nested
from linecheck.stats.sandwich import FULL_LEVERAGE, Covariance

# Up to this many levels, and rows × levels, a column for each costs at most about a tenth of a second.
MOST_LEVELS, MOST_CELLS = 300, 600_000


def dummy_basis(absorption: Absorption, constant: Floats) -> Floats | None:
    """Return an orthonormal basis of what the levels add to the unit vector `constant`, if they are few."""
    if absorption.rank > MOST_LEVELS or (basis := absorption.basis(MOST_CELLS)) is None:
        return None
    # A reflection turns the first column into the constant.
    mirror = constant @ basis
    mirror[0] += np.copysign(1, mirror[0])
    return (basis - np.outer(basis @ mirror, mirror * (2 / (mirror @ mirror))))[:, 1:]


def beside_dummies(q: Floats, dummies: Floats, covariance_of: Callable[[Floats], Covariance]) -> Covariance:
    """Return the part for `q` of a covariance worked out with the dummies' orthonormal basis beside it."""
    if not dummies.shape[1]:
        return covariance_of(q)
    whole, p = covariance_of(np.hstack([q, dummies])), q.shape[1]
    return Covariance(
        whole.meat[:p, :p],
        lambda contrasts: whole.df(np.pad(contrasts, ((0, 0), (0, dummies.shape[1])))),
        whole.has_estimated_df,
    )


def absorbed_cr2(
    q: Floats,
    residuals: Floats,
    clusters: Ints,
    levels: Absorption,
    root_weights: Floats | None,
    sampling: Floats | None,
    fill_absorbed: bool,
) -> Covariance:
    """`q` is the constant, and then the basis of the predictors once the levels are taken out of them.

    `sampling` is the part of the root weights that says nothing of spread. Without any, levels that lie within one
    cluster change nothing (Pustejovsky and Tipton 2018). Those that cross clusters, as years cross firms, get columns
    if they are few. Otherwise each residual is enlarged by as much as its cluster's rows pull such a level towards
    themselves, which is nearly the same.
    """
    nested = [codes for codes in levels.factors if is_nested(codes, clusters)]
    crossing = [codes for codes in levels.factors if not is_nested(codes, clusters)]
    dummies = None if sampling is None else dummy_basis(levels, q[:, 0])
    if dummies is None and crossing:
        dummies = _crossing_basis(crossing, nested or [np.zeros_like(clusters)], root_weights)
    if dummies is None:
        enlarged = _enlarged(residuals, clusters, crossing, root_weights)
        found = cr2(q, enlarged, clusters, sampling, fill_absorbed)
    else:
        found = beside_dummies(q, dummies, lambda basis: cr2(basis, residuals, clusters, sampling, fill_absorbed))
    if not nested:
        return found
    # Each cluster's residuals add up to zero and say nothing of the overall level, which gets the classical variance.
    meat = found.meat.copy()
    meat[0, 0] = max(meat[0, 0], residuals @ residuals / (len(q) - levels.rank - q.shape[1] + 1))
    return replace(found, meat=meat)


def _crossing_basis(crossing: list[Ints], nested: list[Ints], root_weights: Floats | None) -> Floats | None:
    count = sum(int(codes.max()) + 1 for codes in crossing)
    if count > MOST_LEVELS or count * len(crossing[0]) > MOST_CELLS:
        return None
    dummies = np.vstack([codes == np.arange(codes.max() + 1)[:, None] for codes in crossing]).astype(float)
    dummies *= 1 if root_weights is None else root_weights
    dummies /= np.maximum(np.linalg.norm(dummies, axis=1, keepdims=True), 1e-150)
    within = Absorption.of(nested, root_weights).residuals(dummies)
    return orthonormal(within.T) if within.any() else within[:0].T


def _enlarged(residuals: Floats, clusters: Ints, crossing: list[Ints], root_weights: Floats | None) -> Floats:
    roots = np.ones(len(residuals)) if root_weights is None else root_weights
    for codes in crossing:
        cells = cells_of(clusters, codes)
        sizes = np.bincount(cells, roots**2)[cells]
        shares = sizes / np.bincount(codes, roots**2)[codes]
        enlargement = np.where(shares < FULL_LEVERAGE, 1 - shares, 1) ** -0.5 - 1
        residuals = residuals + enlargement * roots * np.bincount(cells, roots * residuals)[cells] / sizes
    return residuals
