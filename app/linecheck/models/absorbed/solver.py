"""The solver of a fit with absorbed levels, which every probe and repair must keep absorbed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.absorbed import lags
from linecheck.models.glm.irls import Projection
from linecheck.models.levels import OwnLevels
from linecheck.models.solver import Solver
from linecheck.models.whitening import Whitener
from linecheck.stats import added
from linecheck.stats.absorbed_errors import MOST_CELLS, absorbed_cr2
from linecheck.stats.absorption import Absorption, dummies_of
from linecheck.stats.autoregressive import LagCorrelation
from linecheck.stats.clustered import cr2
from linecheck.stats.deletion import Deletion
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.multiway import is_nested
from linecheck.stats.outcome import CannotRun, Outcome, f_test
from linecheck.stats.quadratic_forms import Block
from linecheck.stats.sandwich import FULL_LEVERAGE, Covariance
from linecheck.stats.wald import wald_test

# With fewer clusters, a test that allows for them would miss too many real curves.
MANY_CLUSTERS = 20


@dataclass(frozen=True, kw_only=True)
class AbsorbedSolver(Solver):
    """The first column of `basis` is the constant, which the levels span too. The others have the levels taken out."""

    absorption: Absorption

    @property
    def rank(self) -> int:
        return self.width - 1 + self.absorption.rank

    @property
    def mixes_rows(self) -> bool:
        return True

    @cached_property
    def leverage(self) -> Floats:
        leverage = self._leverage_within + self.absorption.leverage
        leverage[leverage >= FULL_LEVERAGE] = 1
        return leverage

    @cached_property
    def leverage_on_estimates(self) -> Floats:
        within = self._leverage_within
        return np.where(within > 1 - FULL_LEVERAGE, within, 0) / np.maximum(within + (1 - self.leverage), 1e-300)

    @cached_property
    def _leverage_within(self) -> Floats:
        return np.einsum("ij,ij->i", self.basis[:, 1:], self.basis[:, 1:])

    @cached_property
    def levels(self) -> OwnLevels:
        return OwnLevels(self.absorption, self.basis[:, 0], self.root_weights)

    @cached_property
    def basis_blocks(self) -> list[Block]:
        """Levels beside the largest factor's are left out of large data, where each has too many rows to matter."""
        further = self.absorption.further_basis(MOST_CELLS)
        return [self.absorption.leading, self.basis[:, 1:], *([] if further is None else [further])]

    def spans(self, codes: Ints) -> bool:
        """Whether each of these groups already has a level of its own, or is made up of levels."""
        return any(is_nested(factor, codes) for factor in self.absorption.factors)

    def treated(self, columns: Floats, rows: slice = slice(None)) -> Floats:
        return self.absorption.residuals(super().treated(columns, rows))

    def residuals_of(self, values: Floats) -> Floats:
        return super().residuals_of(self.absorption.residuals(values))

    def cluster_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """A unit's rows may be alike in ways that no probe names, so a term must show across the units."""
        if (clusters := self.frame.clusters) is None or len(clusters.levels) < MANY_CLUSTERS:
            return None
        fresh = added.new_directions(self.basis, self.treated(self.take(columns())))
        codes, scores = self.take(clusters.codes), fresh @ self.residuals
        if not 0 < len(fresh) <= len(clusters.levels) / 4:
            return None
        covariance = cr2(fresh.T, self.residuals - scores @ fresh, codes, None, fill_absorbed=True)
        return wald_test(np.eye(len(fresh)), scores, covariance, fresh.T, codes)

    def refit_test(self, columns: Callable[[], Floats]) -> None:
        return None

    def projection(self, columns: Floats) -> Projection:
        return projection_within(self.absorption.factors, columns)

    def group_intercepts(self, codes: Ints) -> added.GroupEffect:
        if self.spans(self.take(codes)):
            raise CannotRun("the absorbed levels already give each group its own intercept")
        larger, sizes = self._absorbing(codes), np.bincount(self.take(codes))
        test = f_test(self.rss - larger.rss, self.df - larger.df, larger.rss, larger.df)
        rows_a_group = (self.n - sizes @ sizes / self.n) / (np.count_nonzero(sizes) - 1)
        return added.GroupEffect(test, max(test.statistic - 1, 0) / rows_a_group)

    def group_slopes(self, codes: Ints) -> added.GroupSlopes:
        own = self.take(codes)
        df = self.df + int(np.count_nonzero(np.bincount(own))) * self.spans(own)
        slopes = added.GroupSlopes.of(self.residuals, own, self.root_weights, df)
        return _SlopesWithin(**vars(slopes), within_levels=lambda values: self.unweighted(self.treated(values)))

    def lag_correlations(self, wanted: list[int]) -> tuple[Floats, Floats]:
        correlations, pairs = super().lag_correlations(wanted)
        if (units := self._absorbed_series) is not None:
            correlations -= lags.pull_of_demeaning(units, wanted) / self.df
        # The correction is right for independent errors, and overshoots for very persistent ones.
        return np.minimum(correlations, 1), pairs

    def autocorrelation(self, lag: int) -> LagCorrelation:
        return lags.autocorrelation(self, lag, self._absorbed_series)

    @cached_property
    def _absorbed_series(self) -> Ints | None:
        """The length of each series, if each has had its own mean taken out."""
        units = self.series.clusters
        return np.bincount(units) if units is not None and self.spans(units) else None

    def deletion(self, rows: Ints) -> Deletion:
        constant = self.basis[rows, 0]
        return Deletion.of(
            self.basis, self.residuals, rows, self.absorption.hat_block(rows) - np.outer(constant, constant)
        )

    def residuals_after(self, deletion: Deletion) -> Floats:
        misses = np.zeros(self.n)
        misses[deletion.rows] = deletion.misses
        return self.residuals + misses - self.residuals_of(misses)

    def clustered(self, residuals: Floats, codes: Ints, sampling: Floats | None, fill_absorbed: bool) -> Covariance:
        return absorbed_cr2(self.basis, residuals, codes, self.absorption, self.root_weights, sampling, fill_absorbed)

    # Repairs.

    def whitened(self, whitener: Whitener) -> Self:
        columns, residuals = whitener.apply(self.basis.T), whitener.apply(self.residuals)
        if whitener.matrix is not None:
            levels = self.absorption.transformed(whitener.matrix())
        else:
            # Such a whitener nearly keeps the levels' span, so it is enough to take them out before it and after.
            apply, levels = whitener.apply, self.absorption
            whitener = replace(whitener, apply=lambda columns: apply(levels.residuals(columns)))
        return self.refitted(columns, residuals, absorption=levels, whiteners=(*self.whiteners, whitener))

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        """A few large groups would be shrunk very little, so they are absorbed too, which is exact."""
        if codes.max() <= max(factor.max() for factor in self.absorption.factors):
            return self._absorbing(codes)
        return super().with_random_intercepts(codes, variance_ratio)

    def _absorbing(self, codes: Ints) -> Self:
        own = self.take(codes)
        levels = Absorption(
            (*self.absorption.factors, own), (*self.absorption.dummies, dummies_of(own, self.root_weights))
        )
        return self.refitted(self.basis.T, self.residuals, absorption=levels)

    def refitted(self, columns: Floats, response: Floats, **changes: Any) -> Self:
        """Unless they are given, the levels follow the rows that stay and their new weights."""
        if (levels := changes.pop("absorption", None)) is None:
            stays = slice(None) if "kept" not in changes else np.searchsorted(self._positions, changes["kept"])
            levels = Absorption.of([codes[stays] for codes in self.absorption.factors], changes["root_weights"])
        constant = levels.dummies[0].sum(axis=1)
        within = levels.residuals(columns)
        within = within[within.any(axis=1)]
        slopes = orthonormal(within.T).T if len(within) else within
        basis = np.vstack([constant / math.sqrt(constant @ constant), slopes])
        left = levels.residuals(response)
        return replace(self, basis=basis.T, residuals=left - (basis @ left) @ basis, absorption=levels, **changes)

    @property
    def _positions(self) -> Ints:
        return self.positions(np.arange(self.n))


@dataclass(frozen=True, kw_only=True)
class _SlopesWithin(added.GroupSlopes):
    """Only the part of a variable that the levels leave bears on its slope."""

    within_levels: Callable[[Floats], Floats]

    def test(self, values: Floats) -> Outcome:
        return super().test(self.within_levels(values))


def projection_within(factors: Sequence[Ints], columns: Floats) -> Projection:
    return partial(_project, factors, columns)


def _project(factors: Sequence[Ints], columns: Floats, target: Floats, weights: Floats) -> Floats:
    """The fit is built up from its coefficients, as a row may have no weight to divide by."""
    roots = np.sqrt(weights)
    levels = Absorption.of(factors, roots)
    within = levels.residuals(columns.T * roots)
    along_columns = columns @ np.linalg.lstsq(within @ within.T, within @ (target * roots), rcond=1e-13)[0]
    effects = levels.effects(((target - along_columns) * roots)[None])[0]
    return along_columns + levels.sums_of(effects)
