"""The CR2 covariance of a model with absorbed levels, without a column for each of them."""

from collections.abc import Callable

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.absorption import Absorption
from linecheck.stats.clustered import cr2
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.multiway import cells_of, is_nested
from linecheck.stats.sandwich import FULL_LEVERAGE, Covariance

# Levels get columns of their own while rows × levels² stays below this, which costs a few hundredths of a second.
MOST_OPERATIONS = 5e7


def beside_dummies(q: Floats, dummies: Floats, covariance_of: Callable[[Floats], Covariance]) -> Covariance:
    """Return the part for `q` of a covariance worked out with the dummies' orthonormal basis beside it."""
    whole, p = covariance_of(np.hstack([q, dummies])), q.shape[1]
    return Covariance(
        whole.meat[:p, :p],
        lambda contrasts: whole.df(np.pad(contrasts, ((0, 0), (0, dummies.shape[1])))),
        whole.has_estimated_df,
    )


def absorbed_cr2(
    q: Floats, residuals: Floats, clusters: Ints, absorption: Absorption, root_weights: Floats | None
) -> Covariance:
    """`q` is the basis of the predictors once the levels are taken out of them.

    Without weights, levels that lie within one cluster change nothing (Pustejovsky and Tipton 2018). Those that
    cross clusters, as years cross firms, get columns if they are few. Otherwise each residual is enlarged by what
    its cluster's rows pull such a level towards themselves, which is nearly the same.
    """
    nested = [codes for codes in absorption.factors if is_nested(codes, clusters)]
    crossing = [codes for codes in absorption.factors if not is_nested(codes, clusters)]
    levels = sum(int(codes.max()) + 1 for codes in crossing)
    if crossing and len(q) * levels**2 <= MOST_OPERATIONS:
        dummies = np.vstack([codes == np.arange(codes.max() + 1)[:, None] for codes in crossing]).astype(float)
        dummies *= 1 if root_weights is None else root_weights
        dummies /= np.maximum(np.linalg.norm(dummies, axis=1, keepdims=True), 1e-150)
        if nested:
            dummies = Absorption.of(nested, root_weights).residuals(dummies)
        return beside_dummies(
            q, orthonormal(dummies.T), lambda basis: cr2(basis, residuals, clusters, root_weights, False)
        )
    roots = np.ones(len(q)) if root_weights is None else root_weights
    for codes in crossing:
        cells = cells_of(clusters, codes)
        sizes = np.bincount(cells, roots**2)[cells]
        shares = sizes / np.bincount(codes, roots**2)[codes]
        enlargement = np.where(shares < FULL_LEVERAGE, 1 - shares, 1) ** -0.5 - 1
        residuals = residuals + enlargement * roots * np.bincount(cells, roots * residuals)[cells] / sizes
    return cr2(q, residuals, clusters, root_weights, False)
