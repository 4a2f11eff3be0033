"""The search for the coefficients and variances at which Laplace's approximation to the deviance is least."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.families import negative_binomial
from linecheck.models.glm.irls import Problem
from linecheck.models.glmm.laplace import MODES_FOUND, MODES_NEAR, NUDGE, Laplace, RandomPrior
from linecheck.models.mixed.curvature import effect_moves, hessian_from
from linecheck.models.mixed.estimation import SLIGHT_GAIN_A_ROW
from linecheck.models.mixed.likelihood import factors_at, free_entries, parameters_of
from linecheck.models.mixed.optimiser import FLAT, ROUGHLY_NEAR, approach, minimise

# A search that starts at zero could not leave it, as the slope there is always zero.
ZERO_SD, RESTARTING_SD = 0.01, 0.1


@dataclass(frozen=True)
class Errors:
    """The estimates' errors, as what each of some independent standard normal ones moves. Those are the first axis."""

    of_fixed: Floats
    """Moves of the fixed part, in the columns that were searched. They are the errors with the variances known."""
    with_variances: Floats
    """The further moves that come with each error in the variances."""
    of_covariances: list[Floats]
    """What those errors move in each grouping's covariance."""
    is_identified: bool


class Search:
    """The parameters are the factors' entries, then any extra variation of a negative binomial, then the fixed part's.

    The first two are as in `factors_at`. The last are moves from the start, in directions whose errors are about
    independent, and a move of 1 changes the rows' linear predictors by about 1.
    """

    def __init__(self, start: Laplace, columns: Floats, tolerance: float) -> None:
        """`columns`, with shape (rows, count), are an orthonormal basis of the fixed part. `tolerance` is for modes."""
        self.start, self.columns, self.designs = start, columns, start.prior.designs
        self._last, self._tolerance = start, tolerance
        family = start.point.problem.family
        self.has_theta = family.theta is not None and not family.estimates_dispersion
        self.axes = np.linalg.eigh(start.precision_of(columns)).eigenvectors * math.sqrt(len(columns))
        variances = parameters_of([_off_zero(factor) for factor in start.prior.factors], self.designs)
        self.n_variances, self.n_spreads = len(variances), len(variances) + self.has_theta
        extra = [math.asinh(max((family.theta or math.inf) ** -0.5, RESTARTING_SD))] if self.has_theta else []
        self.first = np.concatenate([variances, extra, np.zeros(columns.shape[1])])

    def evaluate(self, parameters: Floats) -> "Trial":
        prior = RandomPrior(self.designs, factors_at(parameters, self.designs))
        fixed = self.start.fixed + self.columns @ (self.axes @ parameters[self.n_spreads :])
        problem, sums = self.problem_at(parameters), self.start.rows.sums
        self._last = Laplace.at(problem, prior, fixed, self._near(prior), sums, self._tolerance)
        return Trial(self, parameters, self._last)

    def problem_at(self, parameters: Floats, nudge: float = 0.0) -> Problem:
        problem = self.start.point.problem
        if not self.has_theta:
            return problem
        extra = math.sinh(parameters[self.n_variances] + nudge) ** 2
        return replace(problem, family=negative_binomial(1 / extra if extra else math.inf))

    def _near(self, prior: RandomPrior) -> list[Floats]:
        """The last modes, carried to these factors. Well-measured groups keep their effects, whatever their prior."""
        last, found = self._last, []
        for effects, factor in zip(last.prior.effects(last.spherical), prior.factors, strict=True):
            found.append(effects @ factor @ np.linalg.inv(factor.T @ factor + ZERO_SD**4 * np.eye(len(factor))))
        return found


class Trial:
    def __init__(self, search: Search, parameters: Floats, laplace: Laplace) -> None:
        self.search, self.parameters, self.laplace, self.deviance = search, parameters, laplace, laplace.deviance

    @cached_property
    def gradient(self) -> Floats:
        search, laplace, parameters = self.search, self.laplace, self.parameters
        by_variances = free_entries(laplace.slopes_by_factors, search.designs)
        slopes = [by_variances * np.cosh(parameters[: search.n_variances])]
        if search.has_theta:
            change = laplace.change_between(*(search.problem_at(parameters, nudge) for nudge in (-NUDGE, NUDGE)))
            slopes.append(np.array([change / (2 * NUDGE)]))
        return np.concatenate([*slopes, -2 * laplace.scores @ search.columns @ search.axes])

    @property
    def rough_hessian(self) -> Floats:
        """It takes the variances, any extra variation and the fixed part to have independent errors."""
        search, laplace, rows = self.search, self.laplace, self.laplace.rows
        information = rows.products_of(effect_moves(rows, [scores[..., 0] for scores in rows.scores]))
        variances = hessian_from(information, rows, laplace.slopes_by_factors, self.parameters[: search.n_variances])
        extra = np.eye(int(search.has_theta)) * len(search.columns)
        fixed = search.axes.T @ laplace.precision_of(search.columns) @ search.axes
        return linalg.block_diag(variances, extra, 2 * (fixed + np.eye(len(fixed))))


def estimate(start: Laplace, columns: Floats) -> tuple[Laplace, Errors]:
    """Returns a proved minimum, or raises `NotConverged`."""
    search = Search(start, columns, MODES_FOUND)
    found = minimise(search.evaluate, search.first, _covariances)
    hessian, own = found.directions * found.curvatures @ found.directions.T / 2, search.n_spreads
    fixed_root = np.linalg.inv(np.linalg.cholesky(hessian[own:, own:]))
    following = -hessian[:own, own:] @ fixed_root.T @ fixed_root
    curvatures, directions = np.linalg.eigh(hessian[:own, :own] + following @ hessian[own:, :own])
    is_known = curvatures >= FLAT
    errors = (directions[:, is_known] / np.sqrt(curvatures[is_known])).T
    unknown = [np.tensordot(directions[:, ~is_known].T, slopes[:own], 1) for slopes in found.slopes]
    return found.profile.laplace, Errors(
        of_fixed=fixed_root @ search.axes.T,
        with_variances=errors @ following @ search.axes.T,
        of_covariances=[np.tensordot(errors, slopes[:own], 1) for slopes in found.slopes],
        is_identified=all(np.abs(slopes).max(initial=0) < FLAT for slopes in unknown),
    )


def reestimate(start: Laplace, columns: Floats) -> Laplace:
    """Refits after a change, closely enough to examine the residuals."""
    search = Search(start, columns, MODES_NEAR)
    return approach(search.evaluate, search.first, max(ROUGHLY_NEAR, SLIGHT_GAIN_A_ROW * len(columns))).laplace


def _covariances(trial: Trial) -> list[Floats]:
    return trial.laplace.rows.effect_covariances


def _off_zero(factor: Floats) -> Floats:
    return factor + np.diag(np.abs(factor.diagonal()) < ZERO_SD) * RESTARTING_SD
