"""One coefficient of a GLM, fitted within each of some groups."""

import math

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.models.glm.estimation import maximum_likelihood
from linecheck.models.glm.irls import Iterate
from linecheck.stats.groups import group_order
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.regrouping import GroupFits

UNKNOWN = (math.nan,) * 3


def fit_in_groups(point: Iterate, columns: Floats, coefficient: Floats, codes: Ints, rough: GroupFits) -> GroupFits:
    """`coefficient` is a direction in `columns`. Groups in which `rough` could not estimate it are left out."""
    groups = np.split(group_order(codes), np.cumsum(np.bincount(codes))[:-1])
    fits = [
        _fit(point, columns, coefficient, rows) if is_estimable else UNKNOWN
        for rows, is_estimable in zip(groups, np.isfinite(rough.departures[0]), strict=True)
    ]
    return GroupFits(*np.array(fits).T[:, None])


def _fit(pooled: Iterate, columns: Floats, coefficient: Floats, rows: Ints) -> tuple[float, float, float]:
    problem, basis = pooled.problem.take(rows), orthonormal(columns[rows])
    if not np.ptp(problem.observed) or len(rows) <= basis.shape[1]:
        return UNKNOWN
    estimate, direction = maximum_likelihood(problem, basis), coefficient @ np.linalg.pinv(basis.T @ columns[rows])
    free = estimate.separation.free_directions if estimate.separation else basis[:0].T
    if not estimate.is_usable or np.linalg.norm(direction @ free) > 1e-6 * np.linalg.norm(direction):
        return UNKNOWN
    point, df = estimate.solved.point, len(rows) - basis.shape[1]
    variance = direction @ np.linalg.pinv(basis.T * point.working_weights @ basis, 1e-13, hermitian=True) @ direction
    if problem.family.estimates_dispersion:
        variance *= point.pearson @ point.pearson / df
    departure = (point.linear - pooled.linear[rows]) @ basis @ direction
    return float(departure), math.sqrt(max(variance, 0)), df if problem.family.estimates_dispersion else math.inf
