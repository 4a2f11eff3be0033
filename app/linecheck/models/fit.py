"""A fitted model and the measures that follow from its QR. Rows are in the order of `order_by`."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category, Numeric
from linecheck.data.table import Table
from linecheck.formula.design import Block, Design, Frame
from linecheck.formula.evaluate import Scope
from linecheck.formula.terms import Formula
from linecheck.memo import cached_property
from linecheck.models.response_kind import ResponseKind, response_kind
from linecheck.models.rows import Selection
from linecheck.models.series import Series, has_many_ties, infer_period
from linecheck.models.specification import Specification
from linecheck.schemas.requests import ModelSpec
from linecheck.stats.least_squares import LeastSquares
from linecheck.stats.sandwich import FULL_LEVERAGE


@dataclass(frozen=True)
class Fit:
    table: Table
    specification: Specification
    selection: Selection
    scope: Scope
    frame: Frame
    design: Design
    solution: LeastSquares
    observed: Floats
    observed_range: float
    offset: Floats | None
    root_weights: Floats | None
    """Scaled so that the weights average 1; `weight_unit` is their average as given."""
    weight_unit: float
    clusters: Category | None
    times: Numeric | None

    @property
    def spec(self) -> ModelSpec:
        return self.specification.spec

    @property
    def formula(self) -> Formula:
        return self.specification.formula

    @property
    def rows(self) -> Ints:
        return self.selection.rows

    @cached_property
    def n(self) -> int:
        return len(self.observed)

    @cached_property
    def rank(self) -> int:
        return len(self.solution.kept)

    @property
    def df(self) -> int:
        return self.n - self.rank

    @cached_property
    def names(self) -> list[str]:
        """Of the coefficients that are not aliased."""
        return [self.design.names[j] for j in self.solution.kept.tolist()]

    @cached_property
    def positions(self) -> list[tuple[Block, list[int]]]:
        """Where each term's coefficients are among those that are not aliased."""
        position = {column: i for i, column in enumerate(self.solution.kept.tolist())}
        return [(block, [position[j] for j in block.columns if j in position]) for block in self.design.blocks]

    @property
    def slopes(self) -> slice:
        """The coefficients that people ask about: all but the intercept, unless it is the only one."""
        return slice(int(self.formula.intercept and self.rank > 1), None)

    @cached_property
    def rss(self) -> float:
        return float(self.solution.residuals @ self.solution.residuals)

    @cached_property
    def sigma(self) -> float:
        """The residual SD of a row of average weight."""
        return math.sqrt(self.rss / self.df)

    @property
    def reported_sigma(self) -> float:
        """On the scale of the weights as given, as R reports it."""
        return self.sigma * math.sqrt(self.weight_unit)

    @cached_property
    def response_kind(self) -> ResponseKind:
        return response_kind(self.observed)

    @property
    def is_binary(self) -> bool:
        return self.response_kind.is_binary

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are only rounding noise."""
        y, explained = self.weighted(self.observed), self.effects[self.formula.intercept :]
        return bool(self.rss <= 1e-29 * (y @ y) + 1e-22 * (explained @ explained))

    @cached_property
    def rounding_sd(self) -> float:
        """The SD that rounding alone gives a finely recorded response; 0 if it is coarse, or has many digits."""
        for digits in range(3, 7):
            step = 10.0 ** (math.floor(math.log10(self.observed_range)) + 1 - digits)
            steps = self.observed[:200] / step
            if np.abs(steps - steps.round()).max() < 1e-6:
                is_coarser = np.abs(steps / 10 - (steps / 10).round()).max() < 1e-6
                return 0.0 if is_coarser else step / math.sqrt(12)
        return 0.0

    @cached_property
    def effects(self) -> Floats:
        """q'y."""
        y = self.observed if self.offset is None else self.observed - self.offset
        return self.weighted(y - y.sum() / self.n * self.formula.intercept) @ self.solution.q

    @cached_property
    def residuals(self) -> Floats:
        return self.solution.residuals if self.root_weights is None else self.solution.residuals / self.root_weights

    @cached_property
    def reported_residuals(self) -> Floats:
        """Times the root of the weights as given."""
        return self.solution.residuals * math.sqrt(self.weight_unit)

    @cached_property
    def ordered_residuals(self) -> Floats:
        """`reported_residuals`, sorted."""
        return np.sort(self.reported_residuals)

    @cached_property
    def fitted(self) -> Floats:
        return self.observed - self.residuals

    @cached_property
    def standard_errors(self) -> Floats:
        return self.sigma * np.sqrt(np.vecdot(self.solution.contrasts, self.solution.contrasts))

    @cached_property
    def leverage(self) -> Floats:
        h = np.einsum("ij,ij->i", self.solution.q, self.solution.q)
        h[h >= FULL_LEVERAGE] = 1
        return h

    @cached_property
    def is_free(self) -> Bools:
        """False at leverage 1, where the fit passes through the row whatever its response."""
        return self.leverage < 1

    @cached_property
    def _room(self) -> Floats:
        return np.where(self.is_free & (not self.is_perfect), 1 - self.leverage, np.nan)

    @cached_property
    def standardized(self) -> Floats:
        return self.solution.residuals / (self.sigma * np.sqrt(self._room))

    @cached_property
    def studentized(self) -> Floats:
        r = self.standardized
        return r * np.sqrt((self.df - 1 or np.nan) / np.maximum(self.df - r * r, 1e-16 * self.df))

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.standardized**2 * self.leverage / (self._room * self.rank)

    @cached_property
    def log_likelihood(self) -> float:
        if self.is_perfect:
            return math.nan
        from_weights = 0.0 if self.root_weights is None else float(np.log(self.root_weights).sum())
        return from_weights - self.n / 2 * (math.log(2 * math.pi * self.rss / self.n) + 1)

    @cached_property
    def spans_constant(self) -> bool:
        if self.formula.intercept:
            return True
        overlap = self.weighted(np.ones(self.n)) @ self.solution.q
        return bool(overlap @ overlap > self.n * (1 - 1e-10))

    @property
    def is_ordered(self) -> bool:
        return self.times is not None or self.spec.rows_in_time_order

    @cached_property
    def series(self) -> Series:
        return Series(self.n, None if self.clusters is None else self.clusters.codes)

    @cached_property
    def has_usable_order(self) -> bool:
        return self.spec.rows_in_time_order or (
            self.times is not None and not has_many_ties(self.series.steps(self.times))
        )

    @cached_property
    def period(self) -> int | None:
        if self.spec.period is not None:
            period = self.spec.period // math.gcd(self.spec.period, self.spec.every_nth or 1)
            return period if period > 1 else None
        if self.times is None or not self.has_usable_order:
            return None
        return infer_period(self.times, self.series.steps(self.times))

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    def information_criteria(self, log_likelihood: float) -> tuple[float, float]:
        """AIC and BIC, counting σ as R does."""
        return 2 * (self.rank + 1 - log_likelihood), math.log(self.n) * (self.rank + 1) - 2 * log_likelihood
