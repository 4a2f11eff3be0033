"""The deviance as a function of the structure and any random effects, with the coefficients and σ profiled out."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, lapack

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts
from linecheck.models.solver import Solver
from linecheck.models.structured.carry_over import CarryOver
from linecheck.models.structured.structure import Structure
from linecheck.stats.groups import group_order

# With fewer, a pass over them all costs no more than one over their levels.
CONDENSED_FROM_ROWS = 2000


@dataclass(frozen=True)
class Problem:
    """All that is fitted, with the caller's weights and before the structure is allowed for."""

    ordinary: Solver
    designs: tuple[RandomDesign, ...]
    structure: Structure
    is_restricted: bool = True

    @cached_property
    def columns(self) -> Floats:
        """The fixed part and then the response, with the rows along the last axis."""
        return np.vstack([self.ordinary.basis.T, self.ordinary.residuals])

    @cached_property
    def condensed(self) -> tuple[Floats, Ints]:
        """Columns that have the same likelihood, and their rows' levels.

        Independent rows count only through their products in each level, which a few made-up rows can carry.
        """
        columns, levels = self.columns, self.structure.levels
        if self.designs or self.structure.succession or len(levels) < CONDENSED_FROM_ROWS:
            return columns, levels
        in_levels = np.split(columns.T[group_order(levels)], np.cumsum(self.structure.sizes)[:-1])
        roots = [np.linalg.qr(rows, mode="r") for rows in in_levels]
        return np.vstack(roots).T, np.repeat(np.arange(len(roots)), list(map(len, roots)))


class StructuredProfile:
    """The generalised least-squares fit at one value of the parameters: those of the random effects, then the rest."""

    def __init__(self, problem: Problem, parameters: Floats) -> None:
        self.problem, self.is_restricted = problem, problem.is_restricted
        self.parameters: Floats = parameters
        structure, rank = problem.structure, problem.ordinary.width
        of_groups, self.own_parameters = np.split(parameters, [len(parameters) - structure.size])
        self.sds = structure.sds(self.own_parameters)
        columns, self._levels = problem.condensed
        self.carry_over = None
        log_determinant = 2 * float(structure.sizes @ np.log(self.sds))
        if structure.succession is not None:
            rho, slope = structure.correlation(parameters[-1])
            links, slopes = structure.succession.powers(rho)
            self.carry_over, self._link_slopes = CarryOver(structure.succession, links), slopes * slope
            log_determinant += 2 * float(np.log(self.carry_over.fresh).sum())

        self._scaled = columns / self.sds[self._levels]
        self._whitened = self._innovations(self._scaled)
        root = np.linalg.cholesky(self._whitened @ self._whitened.T)
        self._to_basis: Floats = lapack.dtrtri(root, lower=True)[0][:-1, :-1].T
        self._without_groups = self._to_basis @ root[-1, :-1]
        self.inverse_root, self.coefficients = self._to_basis, self._without_groups
        self.df = problem.ordinary.n - (rank if self.is_restricted else 0)
        self.variance = float(root[-1, -1]) ** 2 / self.df
        self.deviance: float = self.df * (1 + math.log(2 * math.pi * self.variance))

        self.mixed: Profile | None = None
        """The random effects' fit to `solved`."""
        if problem.designs:
            designs = [replace(d, columns=self._innovations(d.columns.T / self.row_sds).T) for d in problem.designs]
            self.mixed = mixed = Profile(CrossProducts(designs, self.solved.T), of_groups, self.is_restricted)
            self.inverse_root = self._to_basis @ mixed.inverse_root
            self.coefficients = self._without_groups + self._to_basis @ mixed.coefficients
            self.variance, self.deviance = mixed.variance, mixed.deviance
        self.deviance += log_determinant
        if self.is_restricted:
            self.deviance += 2 * float(np.log(root.diagonal()[:-1]).sum())

    @cached_property
    def row_sds(self) -> Floats:
        return self.sds[self.problem.structure.levels]

    @cached_property
    def solved(self) -> Floats:
        """An orthonormal basis of the whitened fixed part, and then its residuals, before any random effects."""
        is_whole = self._levels is self.problem.structure.levels
        whitened = self._whitened if is_whole else self.problem.columns / self.row_sds
        fixed, response = whitened[:-1], whitened[-1]
        return np.vstack([self._to_basis.T @ fixed, response - self._without_groups @ fixed])

    @cached_property
    def gradient(self) -> Floats:
        """By Fisher's identity, it is that of the errors' own deviance at their expected squares and products."""
        structure, carry_over = self.problem.structure, self.carry_over
        squares, products = self._expected_errors()
        by_row, by_correlation = squares, []
        if carry_over is not None:
            previous, links, fresh = carry_over.succession.previous, carry_over.links, carry_over.fresh**2
            own, carried = (squares - links * products) / fresh, (links * squares[previous] - products) / fresh
            by_row = own + np.bincount(previous, links * carried, len(links))
            by_correlation = [2 * self._link_slopes @ (carried + links * (own + links * carried - 1) / fresh)]
        by_level = 2 * (structure.sizes - np.bincount(self._levels, by_row, len(self.sds)))
        by_level -= by_level.sum() * structure.shares * self.sds**2  # The SDs keep a mean square of 1.
        by_group = np.zeros(0) if self.mixed is None else self.mixed.gradient
        return np.concatenate([by_group, by_level[structure.free_levels], by_correlation])

    @property
    def rough_hessian(self) -> Floats:
        own = np.diag(self.problem.structure.rough_errors**-2)
        return own if self.mixed is None else block_diag(self.mixed.rough_hessian, own)

    def _innovations(self, values: Floats) -> Floats:
        return values if self.carry_over is None else self.carry_over.apply(values)

    def _expected_errors(self) -> tuple[Floats, Floats]:
        """Returns, given the data and in SDs, each error's expected square and its product with the one before."""
        mixed, sigma = self.mixed, math.sqrt(self.variance)
        # The residuals, and under REML a column for each independent error in the coefficients.
        uncertain = len(self.coefficients) if self.is_restricted else 0
        fixed = self._scaled[:-1]
        errors = np.vstack(
            [(self._scaled[-1] - self.coefficients @ fixed) / sigma, self.inverse_root.T[:uncertain] @ fixed]
        )
        designs = [design.weighted(1 / self.row_sds) for design in self.problem.designs]
        unknown = np.zeros(len(self._levels))
        if mixed is not None:
            for i, design in enumerate(designs):
                scores = np.dstack([mixed.residual_scores[i] / sigma, mixed.fixed_scores[i][..., :uncertain]])
                errors -= (design.matrix() @ (mixed.rows.effect_covariances[i] @ scores).reshape(-1, len(errors))).T
            unknown = mixed.rows.conditional_variances(designs)
        squares = np.einsum("ij,ij->j", errors, errors) + unknown
        if self.carry_over is None:
            return squares, np.zeros(0)
        previous = self.carry_over.succession.previous
        products = np.einsum("ij,ij->j", errors, errors.take(previous, axis=1))
        if mixed is not None:
            # Neighbours share all their groups, so the variance of their sum gives their covariance.
            sums = [replace(design, columns=design.columns + design.columns[previous]) for design in designs]
            products += (mixed.rows.conditional_variances(sums) - unknown - unknown[previous]) / 2
        return squares, products
