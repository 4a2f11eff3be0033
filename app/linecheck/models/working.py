"""The weighted least-squares problem that the probes see, as fitted or as it would be after a repair.

A repair sets rows aside, adds columns, rescales or whitens. Each works on the orthonormal basis, so none goes back to
the formula or the table.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from linecheck.arrays import Bools, Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.series import Series
from linecheck.models.whitening import Whitener, for_clusters
from linecheck.stats import added, box_cox
from linecheck.stats.autoregressive import LagCorrelation, unbiased_correlation
from linecheck.stats.clustered import cr2
from linecheck.stats.deletion import Deletion
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome
from linecheck.stats.quadratic_forms import Block
from linecheck.stats.sandwich import FULL_LEVERAGE, Covariance

# A variable changes only between clusters when this share of its variance lies between them.
ALL_BETWEEN = 0.98
# Beyond this many rows, a refit is cheaper than deleting them one after another.
MOST_DELETED = 500

Element = TypeVar("Element", bound=np.generic)


@dataclass(frozen=True)
class WorkingModel:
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

    @property
    def reported_unit(self) -> float:
        """`unit` on the scale of the weights as they were given, which is how R reports it."""
        return self.unit * math.sqrt(self.frame.weights.average)

    @property
    def scale(self) -> str:
        """What the linear predictor is, with a place for the response's name."""
        return "{}"

    @property
    def effect_scale(self) -> float:
        """The SD, on the scale of the linear predictor, in which `size_of` measures."""
        return self.unit

    @property
    def is_lumpy(self) -> bool:
        """Whether many rows share one value of the response, and the model does not expect them to."""
        return self.frame.response_kind.is_lumpy

    @property
    def has_known_variance(self) -> bool:
        """Whether each row's variance must be right if its mean is, as that of a yes or no must."""
        return False

    @property
    def least_variance(self) -> float | None:
        """A floor for a sandwich, where skewed rows make it too small whenever a sample lacks its largest values."""
        return None

    @property
    def on_normal_scale(self) -> Self:
        """With residuals that are normal under a sound model, for the probes of spread, shape and outliers."""
        return self

    def qualified(self, covariance: Covariance) -> Covariance:
        """Adds to a covariance what the residuals cannot show."""
        return covariance

    @property
    def is_exhausted(self) -> bool:
        """Whether too little is left in the residuals to examine."""
        return self.df < 3 or self.rss < 1e-22

    @property
    def is_only_rounding(self) -> bool:
        sd = self.sigma * self.unit
        return sd < 0.01 * self.frame.observed_range and sd < 1.3 * self.frame.rounding_sd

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

    # What absorbed levels change, as they are fitted but have no columns in the basis.

    @property
    def mixes_rows(self) -> bool:
        """Whether `treated` needs whole columns."""
        return bool(self.whiteners)

    @property
    def leverage_on_estimates(self) -> Floats:
        """The leverage on the reported coefficients."""
        return self.leverage

    @property
    def is_distinct(self) -> Bools:
        """False for the second of two rows that share a level, whose residual only mirrors the first's."""
        return np.ones(self.n, bool)

    @property
    def shared_size_factor(self) -> float:
        """The variance of a sum of the residuals' sizes, over what it would be if rows shared no level."""
        return 1.0

    @property
    def absorbed_leverage(self) -> Floats:
        return np.zeros(self.n)

    def level_noise(self, positions: Ints, weights: Floats) -> float:
        """Returns how many times less sure the intercepts of a weighted sum of these rows are than one common one."""
        return 1.0

    @property
    def absorbed_basis(self) -> Floats | None:
        """The orthonormal columns that complete the basis, or None if they are too many to make."""
        return self.basis[:, :0]

    @property
    def basis_blocks(self) -> list[Block]:
        """All that is fitted, as orthonormal columns, some of which may be sparse."""
        return [self.basis]

    @property
    def random_part(self) -> RandomPart | None:
        """A mixed model's variances and group effects, as they are with these repairs."""
        return None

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
            between = np.sum(np.bincount(clusters.codes, centred) ** 2 / clusters.sizes())
            limits += [len(clusters.levels) - 2] if between > ALL_BETWEEN * (centred @ centred) else []
        return min(limits)

    def gains(self, blocks: Callable[[slice], Floats], shape: tuple[int, int]) -> added.Gains:
        """Returns what each block of columns would add. `blocks(rows)` has shape (*shape, rows)."""
        whole = self.treated(blocks(slice(None))) if self.mixes_rows else None

        def treated_on(rows: slice) -> Floats:
            return self.treated(blocks(rows), rows) if whole is None else whole[..., rows]

        return added.sequential_gains(self.basis, self.residuals, treated_on, shape)

    def columns_test(self, columns: Floats) -> Outcome:
        """Returns the F test of adding these columns, shape (k, n)."""
        return added.added_columns_test(self.basis, self.residuals, self.treated(columns), self.df)

    def unexplained(self, gain: float, added: int) -> float:
        """Returns the sum of squares that a test sets the gain from so many added columns against."""
        return self.rss - gain

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """Returns the test of adding these columns by a refit, where `gains` only approximates that."""
        return None

    def robust_p(self, columns: Callable[[], Floats]) -> float:
        """Returns the p-value of adding these columns by a more cautious test, or 0 where there is none."""
        return 0.0

    def missed_without(self, columns: Floats) -> Floats:
        """Returns how much each fitted value would rise if these columns were added."""
        return self.unweighted((self.residuals - self.adding(columns).residuals) * self.unit)

    def group_intercepts(self, codes: Ints) -> added.GroupEffect:
        """Returns the gain from an intercept for each group. `codes` are for every row of the frame."""
        return added.added_groups(self.basis, self.residuals, self.take(codes), self.root_weights)

    def group_slopes(self, codes: Ints) -> added.GroupSlopes:
        """Returns what tests a slope for each group, beside an intercept for each."""
        return added.GroupSlopes.of(self.residuals, self.take(codes), self.root_weights, self.df)

    def size_of(self, test: Outcome) -> float:
        """Returns the root mean square of what added columns fit beyond chance, in SDs of what they leave."""
        return math.sqrt(max(test.statistic - 1, 0) * test.df[0] / self.n)

    def change_from_adding(self, columns: Floats) -> Floats:
        """Returns how the model's own projections change if these columns, shape (k, n), are added."""
        treated = self.treated(columns)
        inside = treated @ self.basis
        outside = treated - inside @ self.basis.T
        lengths = np.linalg.norm(treated, axis=1) + 1e-300
        coefficients = np.linalg.lstsq(outside.T / lengths, self.residuals * self.unit, rcond=1e-9)[0] / lengths
        return -coefficients @ inside

    def deletion(self, rows: Ints) -> Deletion:
        return Deletion.of(self.basis, self.residuals, rows)

    def residuals_after(self, deletion: Deletion) -> Floats:
        """Returns every row's distance from the fit made without the deleted ones."""
        return self.residuals + self.basis @ deletion.pull

    @property
    def cr2_weights(self) -> Floats | None:
        """The root weights that CR2 takes to say nothing of spread. As in clubSandwich, these are all of an `lm`'s."""
        return self.root_weights

    def clustered(self, residuals: Floats, codes: Ints, fill_absorbed: bool) -> Covariance:
        return cr2(self.basis, residuals, codes, self.cr2_weights, fill_absorbed)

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

    def sd_of_shifts(self, sd_ratio: float) -> float:
        """Returns the standard error in which to measure the move from deleting rows that had this `sd_ratio`."""
        return self.unit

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
        return self._refitted(columns, self.residuals[rows], root_weights=weights, kept=self.positions(rows))

    def adding(self, columns: Floats) -> Self:
        fresh = added.new_directions(self.basis, self.treated(self.take(columns)))
        residuals = self.residuals - (fresh @ self.residuals) @ fresh
        return replace(self, basis=np.vstack([self.basis.T, fresh]).T, residuals=residuals)

    def rescaled(self, spread: Floats) -> Self:
        """Weights the rows for these relative SDs."""
        factor = 1 / self.take(spread)
        weights = self.weighted(factor)
        typical = math.sqrt(weights @ weights / self.n)
        return self._refitted(self.basis.T * factor, self.residuals * factor / typical, root_weights=weights / typical)

    def whitened(self, whitener: Whitener) -> Self:
        columns, residuals = whitener.apply(self.basis.T), whitener.apply(self.residuals)
        return self._refitted(columns, residuals, whiteners=(*self.whiteners, whitener))

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        return self.whitened(for_clusters(self.take(codes), self.root_weights, variance_ratio))

    def with_random_slopes(self, codes: Ints, column: Floats) -> Self:
        """Only a mixed model can take them in."""
        return self

    def without_sampling_weights(self) -> Self:
        """Sampling weights say nothing of spread, so the assumptions are examined without them."""
        weights = self.frame.weights
        if weights.roots is None or not weights.are_sampling:
            return self
        unweighted = self.rescaled(weights.roots)
        return replace(unweighted, root_weights=None) if self.root_weights is weights.roots else unweighted

    def _refitted(self, columns: Floats, response: Floats, **changes: Any) -> Self:
        basis = orthonormal(columns.T)
        return replace(self, basis=basis, residuals=response - basis @ (response @ basis), **changes)
