"""The deviance as a function of the relative covariance factors, with the coefficients and σ profiled out."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.mixed.curvature import effect_moves, hessian_from
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts, RowCovariance


def factors_at(parameters: Floats, designs: Sequence[RandomDesign]) -> list[Floats]:
    """Fill each grouping's factor with the hyperbolic sines of the parameters.

    The deviance is nearly quadratic in a small entry, and in the log of a large one, and sinh serves for both. A
    column's sign does not matter, so the parameters need no bounds, and a variance of zero is an ordinary minimum.
    """
    entries, factors = np.sinh(parameters), []
    for design in designs:
        count = len(design.free_entries[0])
        factor = np.zeros((design.width, design.width))
        factor[design.free_entries], entries = entries[:count], entries[count:]
        factors.append(factor)
    return factors


def parameters_of(factors: Sequence[Floats], designs: Sequence[RandomDesign]) -> Floats:
    return np.arcsinh(free_entries(factors, designs))


def free_entries(matrices: Sequence[Floats], designs: Sequence[RandomDesign]) -> Floats:
    return np.concatenate([matrix[design.free_entries] for matrix, design in zip(matrices, designs, strict=True)])


class Profiled(Protocol):
    """A generalised least-squares fit, in the coordinates of the least-squares one that it started from."""

    parameters: Floats
    is_restricted: bool
    inverse_root: Floats
    coefficients: Floats
    df: int
    deviance: float


class Profile:
    """The generalised least-squares fit at one value of the parameters.

    The last of the summed columns is the response, and the rest are the fixed part. REML's deviance is restricted.
    """

    def __init__(self, sums: CrossProducts, parameters: Floats, is_restricted: bool) -> None:
        self.sums, self.is_restricted = sums, is_restricted
        self.parameters: Floats = parameters
        self.rows = RowCovariance(sums, factors_at(parameters, sums.designs))
        root = np.linalg.cholesky(self.rows.products)
        n, rank = len(sums.columns), len(root) - 1
        self.inverse_root = lapack.dtrtri(root, lower=True)[0][:-1, :-1].T
        """Makes the whitened fixed part orthonormal. It is a root of the coefficients' covariance over σ²."""
        self.coefficients = self.inverse_root @ root[-1, :-1]
        self.df = n - rank if is_restricted else n
        self.variance = float(root[-1, -1]) ** 2 / self.df
        self.deviance: float = self.rows.log_determinant + self.df * (1 + math.log(2 * math.pi * self.variance))
        if is_restricted:
            self.deviance += 2 * float(np.log(root.diagonal()[:-1]).sum())

    @cached_property
    def residual_scores(self) -> list[Floats]:
        """Z′V⁻¹ times the residuals, with shape (levels, effects) for each grouping."""
        return [np.tensordot(scores, np.append(-self.coefficients, 1), 1) for scores in self.rows.scores]

    @cached_property
    def fixed_scores(self) -> list[Floats]:
        """Z′V⁻¹ times the orthonormal fixed part, with shape (levels, effects, rank) for each grouping."""
        return [np.tensordot(scores[..., :-1], self.inverse_root, 1) for scores in self.rows.scores]

    @cached_property
    def modes(self) -> list[Floats]:
        """The likeliest effects of each level given the data, with shape (levels, effects) for each grouping."""
        pairs = zip(self.residual_scores, self.rows.effect_covariances, strict=True)
        return [scores @ covariance for scores, covariance in pairs]

    @property
    def rough_hessian(self) -> Floats:
        moves = effect_moves(self.rows, self.residual_scores)
        # The coefficients and σ follow the variances, and take up what the columns could fit of each move.
        pairs = zip(self.rows.scores, moves, strict=True)
        fitted = np.sum([np.tensordot(scores, move, ((0, 1), (0, 1))) for scores, move in pairs], axis=0)
        information = self.rows.products_of(moves) - fitted.T @ np.linalg.solve(self.rows.products, fitted)
        return hessian_from(information / self.variance, self.rows, self._slopes_by_factors, self.parameters)

    @cached_property
    def gradient(self) -> Floats:
        return free_entries(self._slopes_by_factors, self.sums.designs) * np.cosh(self.parameters)

    @cached_property
    def _slopes_by_factors(self) -> list[Floats]:
        slopes = self.rows.log_determinant_slopes()
        for i, factor in enumerate(self.rows.factors):
            pull = self.residual_scores[i].T @ self.residual_scores[i] / self.variance
            if self.is_restricted:
                pull += np.einsum("lip,ljp->ij", self.fixed_scores[i], self.fixed_scores[i])
            slopes[i] = slopes[i] - 2 * pull @ factor
        return slopes
