"""How far Laplace's approximation is off, where one effect for each group makes the exact integral cheap.

It falls short when groups hold only a few yes-or-no answers and differ a lot, and more groups do not mend that.
"""

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.models.glm.irls import Iterate
from linecheck.models.glmm.estimation import Errors
from linecheck.models.glmm.laplace import Laplace

POINTS = 21


def step_to_exact_fit(laplace: Laplace, errors: Errors, columns: Floats) -> Floats:
    """Returns the move in the fixed part of one Newton step on the exact likelihood, or zeros if that is not known."""
    (design, *others), problem = laplace.prior.designs, laplace.point.problem
    if others or design.width > 1 or problem.family.theta or not (sd := float(laplace.prior.factors[0][0, 0])):
        return np.zeros(columns.shape[1])
    by_rows, by_sd = _exact_scores(laplace, sd)
    by_fixed = by_rows @ columns
    with_variances = errors.with_variances @ by_fixed + errors.of_covariances[0][:, 0, 0] * by_sd / (2 * sd)
    return errors.of_fixed @ by_fixed @ errors.of_fixed + with_variances @ errors.with_variances


def _exact_scores(laplace: Laplace, sd: float) -> tuple[Floats, float]:
    """Returns the log-likelihood's derivatives by each row's fixed part and by the SD, by adaptive quadrature."""
    design, problem = laplace.prior.designs[0], laplace.point.problem
    codes, column = design.codes, design.columns[:, 0]
    draws, shares = special.roots_hermitenorm(POINTS)
    spreads = (1 + sd**2 * np.bincount(codes, laplace.information * column**2)) ** -0.5
    effects = laplace.spherical[0][:, 0] + draws[:, None] * spreads

    def rows_at(spherical: Floats) -> Iterate:
        linear = laplace.fixed + sd * column * spherical[codes]
        return Iterate(problem, linear, problem.link.inverse(linear))

    deviances = np.array(
        [
            np.bincount(codes, problem.weights * problem.family.unit_deviance(problem.observed, rows_at(each).mean))
            for each in effects
        ]
    )
    chances = special.softmax(np.log(shares)[:, None] + (draws[:, None] ** 2 - effects**2 - deviances) / 2, axis=0)
    by_rows, by_sd = np.zeros(len(codes)), 0.0
    for each, chance in zip(effects, chances, strict=True):
        scores = rows_at(each).scores * chance[codes]
        by_rows += scores
        by_sd += float(scores @ (column * each[codes]))
    return by_rows, by_sd
