"""The weighted least-squares problem that a fit ends in, whatever the response's family.

It is plain, or has absorbed levels, or has rows that random effects have whitened. A repair sets rows aside, adds
columns, rescales or whitens. Each works on the orthonormal basis, so none goes back to the formula or the table.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from linecheck.arrays import Element, Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.irls import Projection, projection_onto
from linecheck.models.levels import Levels, NoLevels
from linecheck.models.series import Series
from linecheck.models.whitening import Whitener, for_clusters
from linecheck.stats import added, box_cox
from linecheck.stats.autoregressive import LagCorrelation, unbiased_correlation
from linecheck.stats.clustered import cr2
from linecheck.stats.deletion import Deletion
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome
from linecheck.stats.patterns import Pools
from linecheck.stats.quadratic_forms import Block
from linecheck.stats.sandwich import FULL_LEVERAGE, Covariance

# A variable changes only between clusters when this share of its variance lies between them.
ALL_BETWEEN = 0.98
# Beyond this many rows, a refit is cheaper than deleting them one after another.
MOST_DELETED = 500


@dataclass(frozen=True)
class Solver(ABC):
    frame: ModelFrame
    basis: Floats
    """Orthonormal columns, shape (n, k), that span the weighted and whitened design."""
    residuals: Floats
    """Weighted and whitened too, and in multiples of `unit`."""
    root_weights: Floats | None
    unit: float
    """The SD that the model as given claims for a working residual. A repair leaves it as it is."""
    kept: Ints | None = None
    """The positions of the rows that are still in, or None for all of them."""
    whiteners: tuple[Whitener, ...] = ()

    @cached_property
    def n(self) -> int:
        return len(self.residuals)

    @property
    def width(self) -> int:
        return self.basis.shape[1]

    @property
    def rank(self) -> int:
        """The number of parameters that the mean takes up. Absorbed levels make it more than the basis's width."""
        return self.width

    @cached_property
    def df(self) -> int:
        return self.n - self.rank

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.df)

    def qualified(self, covariance: Covariance) -> Covariance:
        """Adds to a covariance what the residuals cannot show."""
        return covariance

    @property
    def is_exhausted(self) -> bool:
        """Whether too little is left in the residuals to examine."""
        return self.df < 3 or self.rss < 1e-22

    @cached_property
    def leverage(self) -> Floats:
        leverage = np.einsum("ij,ij->i", self.basis, self.basis)
        leverage[leverage >= FULL_LEVERAGE] = 1
        return leverage

    @property
    def farthest_row(self) -> float:
        """The largest squared length of a fitted row's coordinates, which is its leverage but for its weight."""
        return float((self.leverage / self.weighted(np.ones(self.n)) ** 2).max())

    @cached_property
    def standardized(self) -> Floats:
        return self.residuals / (self.sigma * np.sqrt(np.maximum(1 - self.leverage, 1e-9)))

    @cached_property
    def series(self) -> Series:
        series = self.frame.series
        if self.kept is None:
            return series
        return Series(self.n, None if series.clusters is None else series.clusters[self.kept])

    @cached_property
    def levels(self) -> Levels:
        """What absorbed levels do to the rows, as they are fitted but have no columns in the basis."""
        return NoLevels(self.n)

    @property
    def mixes_rows(self) -> bool:
        """Whether `treated` needs whole columns."""
        return bool(self.whiteners)

    @property
    def leverage_on_estimates(self) -> Floats:
        """The leverage on the reported coefficients."""
        return self.leverage

    @property
    def basis_blocks(self) -> list[Block]:
        """All that is fitted, as orthonormal columns, some of which may be sparse."""
        return [self.basis]

    # Between the frame's rows and these.

    def take(self, values: NDArray[Element]) -> NDArray[Element]:
        """Returns these rows' part of values that are given for every row of the frame, along the last axis."""
        return values if self.kept is None else values.take(self.kept, axis=-1)

    def positions(self, rows: Ints) -> Ints:
        """Returns where some of these rows are in the frame."""
        return rows if self.kept is None else self.kept[rows]

    def weighted(self, values: Floats, rows: slice = slice(None)) -> Floats:
        return values if self.root_weights is None else values * self.root_weights[rows]

    def unweighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values / self.root_weights

    def treated(self, columns: Floats, rows: slice = slice(None)) -> Floats:
        """Weights and whitens columns like the model's own. Unless it mixes rows, they may be on a run of the rows."""
        columns = self.weighted(columns, rows)
        for whitener in self.whiteners:
            columns = whitener.apply(columns)
        return columns

    def unmixed(self, coordinates: Floats) -> tuple[Floats, Floats]:
        """Returns a part of the fit, and the residuals, row by row on the scale of the linear predictor."""
        return self.unweighted(self.basis @ coordinates), self.unweighted(self.residuals * self.unit)

    # What a change would gain, without making it.

    def residuals_of(self, values: Floats) -> Floats:
        return values - self.basis @ (values @ self.basis)

    def fitted_to(self, values: Floats) -> Floats:
        """Returns what the fixed part and any absorbed levels would fit of these values, which are not weighted."""
        return values - self.unweighted(self.residuals_of(self.weighted(values)))

    def df_along(self, values: Floats) -> float:
        """Returns the residual df, or fewer for a variable that changes slowly in time or only between clusters."""
        limits = [self.df, *(whitener.df_along(self.take(values)) for whitener in self.whiteners)]
        if (clusters := self.frame.clusters) is not None:
            centred = values - values.mean()
            between = np.sum(np.bincount(clusters.codes, centred) ** 2 / clusters.sizes)
            limits += [len(clusters.levels) - 2] if between > ALL_BETWEEN * (centred @ centred) else []
        return min(limits)

    def gains(self, blocks: Callable[[slice], Floats], shape: tuple[int, int]) -> added.Gains:
        """Returns what each block of columns would add. `blocks(rows)` has shape (*shape, rows)."""
        whole = self.treated(blocks(slice(None))) if self.mixes_rows else None

        def treated_on(rows: slice) -> Floats:
            return self.treated(blocks(rows), rows) if whole is None else whole[..., rows]

        return added.sequential_gains(self.basis, self.residuals, treated_on, shape)

    def cell_gains(self, cells: Callable[[slice], tuple[Ints, Floats]], shape: tuple[int, int]) -> added.Gains:
        """The same for blocks in which a row enters one column, as they still do unless the solver mixes rows."""

        def weighted_on(rows: slice) -> tuple[Ints, Floats]:
            columns, values = cells(rows)
            return columns, self.weighted(values, rows)

        return added.cell_gains(self.basis, self.residuals, weighted_on, shape)

    def value_gains(self, blocks: list[tuple[Ints, Floats]]) -> added.Gains:
        """The same for columns given at each of some codes, which are for the frame's rows. It must not mix rows."""
        taken = [(self.take(codes), columns) for codes, columns in blocks]
        return added.value_gains(self.basis, self.residuals, self.root_weights, taken)

    def columns_test(self, columns: Floats) -> Outcome:
        """Returns the F test of adding these columns, shape (k, n)."""
        return added.added_columns_test(self.basis, self.residuals, self.treated(columns), self.df)

    @abstractmethod
    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """Returns the test of adding these columns by a refit, or None if `gains` gives it exactly."""

    @abstractmethod
    def cluster_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """Returns the test of adding these columns across the clusters, or None if no other allowance is needed."""

    @abstractmethod
    def projection(self, columns: Floats) -> Projection:
        """Returns the fit to these unweighted columns under any weights, which is all that IRLS asks of a solver."""

    def missed_without(self, columns: Floats) -> Floats:
        missed = added.further_fit(self.basis, self.residuals, self.treated(self.take(columns)))
        return self.unweighted(missed * self.unit)

    def group_intercepts(self, codes: Ints) -> added.GroupEffect:
        """Returns the gain from an intercept for each group. `codes` are for every row of the frame."""
        return added.added_groups(self.basis, self.residuals, self.take(codes), self.root_weights)

    def group_slopes(self, codes: Ints) -> added.GroupSlopes:
        """Returns what tests a slope for each group, beside an intercept for each."""
        return added.GroupSlopes.of(self.residuals, self.take(codes), self.root_weights, self.df)

    def size_of(self, test: Outcome) -> float:
        """Returns the root mean square of what added columns fit beyond chance, in SDs of what they leave."""
        return math.sqrt(max(test.statistic - 1, 0) * test.df[0] / self.n)

    def deletion(self, rows: Ints) -> Deletion:
        return Deletion.of(self.basis, self.residuals, rows)

    def residuals_after(self, deletion: Deletion) -> Floats:
        """Returns every row's distance from the fit made without the deleted ones."""
        return self.residuals + self.basis @ deletion.pull

    def clustered(self, residuals: Floats, codes: Ints, sampling: Floats | None, fill_absorbed: bool) -> Covariance:
        """CR2. `sampling` is the part of the root weights that says nothing of spread."""
        return cr2(self.basis, residuals, codes, sampling, fill_absorbed)

    def reach_within(self, codes: Ints) -> Floats | None:
        """Returns how far each of these clusters' residuals move the coordinates, if that is not just the basis."""
        return None

    def lag_correlations(self, wanted: list[int]) -> tuple[Floats, Floats]:
        """Returns the residuals' correlation at each lag, and the number of pairs."""
        return self.series.correlations(self.residuals, wanted)

    def autocorrelation(self, lag: int) -> LagCorrelation:
        """Measures the correlation at one lag against what the fit alone would make it."""
        earlier, later = self.series.pairs(lag)
        n, pairs = self.n, len(self.residuals[later])
        observed = float(self.residuals[earlier] @ self.residuals[later]) / self.rss
        smoothness = float(np.einsum("ij,ij->", self.basis[earlier], self.basis[later]))
        z = (observed + smoothness / self.df) / math.sqrt(pairs / n / (self.df + 2))
        rho = unbiased_correlation(observed * n / pairs, smoothness * n / pairs, n, self.rank)
        return LagCorrelation(observed, rho, z)

    def effect_of_deleting(self, rows: Ints) -> tuple[Floats, float]:
        """Returns how the projections change without these rows, and the residual SD with them over that without."""
        if len(rows) > MOST_DELETED:
            others = np.delete(np.arange(self.n), rows)
            basis, residuals = self.basis[others], self.residuals[others]
            change: Floats = np.linalg.pinv(basis.T @ basis, 1e-10, hermitian=True) @ (residuals @ basis)
            left, gone = float(np.sum((residuals - basis @ change) ** 2)), len(rows)
        else:
            deletion = self.deletion(rows)
            change, left, gone = -deletion.pull, self.rss - float(deletion.scores @ deletion.scores), len(deletion.rows)
        return change * self.unit, self.sigma / math.sqrt(max(left, 1e-16 * self.rss) / max(self.df - gone, 1))

    def box_cox(self, powers: Floats) -> Floats:
        """Returns the log-likelihood of each power of the response, up to a constant."""
        return box_cox.profile(self.residuals_of, self.frame.observed, self.root_weights, powers)

    # Repairs. Their arguments are for the frame's rows.

    def without(self, positions: Ints) -> Self:
        if not len(positions):
            return self
        stays = np.ones(self.frame.n, bool)
        stays[positions] = False
        rows = np.flatnonzero(self.take(stays))
        weights = None if self.root_weights is None else self.root_weights[rows]
        columns = self.basis.T.take(rows, axis=1)
        return self.refitted(columns, self.residuals[rows], root_weights=weights, kept=self.positions(rows))

    def adding(self, columns: Floats) -> Self:
        fresh = added.new_directions(self.basis, self.treated(self.take(columns)))
        residuals = self.residuals - (fresh @ self.residuals).dot(fresh)
        return replace(self, basis=np.vstack([self.basis.T, fresh]).T, residuals=residuals)

    def rescaled(self, spread: Floats) -> Self:
        """Weights the rows for these relative SDs."""
        factor = 1 / self.take(spread)
        weights = self.weighted(factor)
        typical = math.sqrt(weights @ weights / self.n)
        return self.refitted(self.basis.T * factor, self.residuals * factor / typical, root_weights=weights / typical)

    def whitened(self, whitener: Whitener) -> Self:
        columns, residuals = whitener.apply(self.basis.T), whitener.apply(self.residuals)
        return self.refitted(columns, residuals, whiteners=(*self.whiteners, whitener))

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        return self.whitened(for_clusters(self.take(codes), self.root_weights, variance_ratio))

    def refitted(self, columns: Floats, response: Floats, **changes: Any) -> Self:
        """`columns`, shape (k, n), may be overwritten."""
        basis = orthonormal(columns.T, may_overwrite=True)
        return replace(self, basis=basis, residuals=response - basis @ (response @ basis), **changes)


@dataclass(frozen=True)
class PlainSolver(Solver):
    patterns: Pools | None = None
    """The rows of the frame that have the same predictors, if there are many such."""

    def refit_test(self, columns: Callable[[], Floats]) -> None:
        return None

    def cluster_test(self, columns: Callable[[], Floats]) -> None:
        """Whatever clusters share shows as a level or a slope, and is repaired as one."""

    def projection(self, columns: Floats) -> Projection:
        if self.patterns is None or self.kept is None:
            return projection_onto(columns, self.patterns)
        return projection_onto(columns, Pools.of(self.take(self.patterns.codes)))
