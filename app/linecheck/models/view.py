"""A fit's residuals as they would be after a repair: rows set aside, columns added, rescaled or whitened.

Every change works on the orthonormal basis, so none goes back to the formula or the table.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.series import Series
from linecheck.stats.added import Gains, new_directions, row_chunks, sequential_gains
from linecheck.stats.least_squares import orthonormal

ALL_BETWEEN = 0.98

Element = TypeVar("Element", bound=np.generic)


@dataclass(frozen=True)
class Whitener:
    """Takes dependence out of rows."""

    apply: Callable[[Floats], Floats]
    """Acts along the last axis."""
    df_along: Callable[[Floats], float] = lambda _: math.inf
    """How many independent pieces of information the rows hold about a trend in these values."""


@dataclass(frozen=True)
class View:
    context: Context
    q: Floats
    e: Floats
    """In units of the given fit's residual SD."""
    root_weights: Floats | None
    kept: Ints | None = None
    """Positions among the fit's rows, or None for all of them."""
    whiteners: tuple[Whitener, ...] = field(default=())

    @classmethod
    def of(cls, context: Context) -> "View":
        fit = context.fit
        return cls(context, fit.solution.q, fit.solution.residuals / fit.sigma, fit.root_weights)

    @classmethod
    def examined(cls, context: Context) -> "View":
        """Sampling weights say nothing of spread, so the assumptions are examined without them."""
        view, weights = cls.of(context), context.fit.root_weights
        if weights is None or context.fit.spec.weight_type != "sampling":
            return view
        return replace(view.rescaled(weights), root_weights=None)

    @cached_property
    def n(self) -> int:
        return len(self.e)

    @cached_property
    def df(self) -> int:
        return self.n - self.q.shape[1]

    @cached_property
    def rss(self) -> float:
        return float(self.e @ self.e)

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.df)

    @property
    def is_spent(self) -> bool:
        """Whether too little is left in the residuals to examine."""
        return self.df < 3 or self.rss < 1e-22

    @property
    def is_only_rounding(self) -> bool:
        fit = self.context.fit
        sd = self.sigma * fit.sigma
        return sd < 0.01 * fit.observed_range and sd < 1.3 * fit.rounding_sd

    @cached_property
    def leverage(self) -> Floats:
        fit = self.context.fit
        return fit.leverage if self.q is fit.solution.q else np.einsum("ij,ij->i", self.q, self.q)

    @cached_property
    def standardized(self) -> Floats:
        return self.e / (self.sigma * np.sqrt(np.maximum(1 - self.leverage, 1e-9)))

    @cached_property
    def series(self) -> Series:
        series = self.context.fit.series
        if self.kept is None:
            return series
        return Series(self.n, None if series.clusters is None else series.clusters[self.kept])

    def take(self, values: NDArray[Element]) -> NDArray[Element]:
        """This view's part of values given for every row of the fit, along the last axis."""
        return values if self.kept is None else values[..., self.kept]

    def positions(self, rows: Ints) -> Ints:
        """This view's rows → positions among the fit's."""
        return rows if self.kept is None else self.kept[rows]

    def treated(self, columns: Floats, rows: slice = slice(None)) -> Floats:
        """Weighted and whitened like the model's own. They are on this view's rows, or unwhitened on a run of them."""
        if self.root_weights is not None:
            columns = columns * self.root_weights[rows]
        for whitener in self.whiteners:
            columns = whitener.apply(columns)
        return columns

    def df_along(self, values: Floats) -> float:
        """The residual df, or fewer for a variable that changes slowly in time or only between clusters."""
        limits = [self.df, *(whitener.df_along(self.take(values)) for whitener in self.whiteners)]
        if (clusters := self.context.fit.clusters) is not None:
            centred = values - values.mean()
            between = np.sum(np.bincount(clusters.codes, centred) ** 2 / clusters.sizes())
            limits += [len(clusters.levels) - 2] * bool(between > ALL_BETWEEN * (centred @ centred))
        return min(limits)

    def gains(self, blocks: Callable[[slice], Floats], shape: tuple[int, int]) -> Gains:
        """What each block of columns would add. `blocks(rows)` has shape (*shape, rows), on this view's rows."""
        chunks = [slice(0, self.n)] if self.whiteners else row_chunks(self.n, shape[0] * shape[1])
        return sequential_gains(self.q, self.e, ((rows, self.treated(blocks(rows), rows)) for rows in chunks))

    def without(self, positions: Ints) -> "View":
        """`positions` are among the fit's rows."""
        if not len(positions):
            return self
        stays = np.ones(self.context.fit.n, bool)
        stays[positions] = False
        rows = np.flatnonzero(self.take(stays))
        weights = None if self.root_weights is None else self.root_weights[rows]
        return self._refitted(self.q.T.take(rows, axis=1), self.e[rows], weights, kept=self.positions(rows))

    def adding(self, columns: Floats) -> "View":
        fresh = new_directions(self.q, self.treated(self.take(columns)))
        return replace(self, q=np.vstack([self.q.T, fresh]).T, e=self.e - (fresh @ self.e) @ fresh)

    def rescaled(self, spread: Floats) -> "View":
        """Weighted for this relative SD of every row of the fit."""
        factor = 1 / self.take(spread)
        weights = factor if self.root_weights is None else factor * self.root_weights
        unit = math.sqrt(weights @ weights / self.n)
        return self._refitted(self.q.T * factor, self.e * factor / unit, weights / unit)

    def whitened(self, whitener: Whitener) -> "View":
        columns, e = whitener.apply(self.q.T), whitener.apply(self.e)
        return self._refitted(columns, e, self.root_weights, whiteners=(*self.whiteners, whitener))

    def _refitted(
        self,
        columns: Floats,
        y: Floats,
        root_weights: Floats | None,
        kept: Ints | None = None,
        whiteners: tuple[Whitener, ...] = (),
    ) -> "View":
        q = orthonormal(columns.T)
        kept = self.kept if kept is None else kept
        return View(self.context, q, y - q @ (y @ q), root_weights, kept, whiteners or self.whiteners)
