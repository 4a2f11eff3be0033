"""What every kind of model is fitted to: the rows used, the response, the design, and how the rows were collected."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.formula.design import Design, Frame
from linecheck.formula.evaluate import Scope
from linecheck.formula.terms import Formula
from linecheck.memo import cached_property
from linecheck.models.groups import Groups, series_among
from linecheck.models.history import History
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.models.places import Places
from linecheck.models.response_kind import ResponseKind, response_kind
from linecheck.models.rows import Selection
from linecheck.models.series import Series, has_many_ties, infer_period
from linecheck.models.specification import Specification
from linecheck.models.variables import check_magnitudes
from linecheck.schemas.requests import ModelSpec
from linecheck.stats.multiway import is_nested


@dataclass(frozen=True)
class Weights:
    """The caller's weights. Frequency weights are not among them, as they repeat rows."""

    roots: Floats | None = None
    """The roots of the weights once they are scaled to average 1, or None if they are all equal."""
    average: float = 1.0
    are_sampling: bool = False

    def take(self, positions: Ints) -> "Weights":
        if self.roots is None:
            return self
        average = float(np.mean(self.roots[positions] ** 2))
        return Weights(self.roots[positions] / math.sqrt(average), self.average * average, self.are_sampling)

    @property
    def precisions(self) -> Floats | None:
        """The weights as given, if they are unequal and claim to be 1/variance."""
        return None if self.roots is None or self.are_sampling else self.roots**2 * self.average

    @property
    def sampling(self) -> Floats | None:
        """How much of the population each row stands for, if they are unequal survey weights."""
        return self.roots**2 if self.roots is not None and self.are_sampling else None


@dataclass(frozen=True)
class ModelFrame:
    """Rows are in the order of `order_by`. A position is an index into these rows, not into the data as sent."""

    table: Table
    specification: Specification
    selection: Selection
    scope: Scope
    variables: Frame
    design: Design
    observed: Floats
    offset: Floats | None
    weights: Weights
    cluster_ways: tuple[Groups, ...]
    """The clusters, in no way, one way or two."""
    absorbed: tuple[Groups, ...]
    random: tuple[RandomGrouping, ...]
    places: Places | None
    times: Numeric | None
    history: History | None
    """Where `lag` and `diff` look, if the model uses them."""
    trials: Floats | None = None
    """For cbind(successes, failures), where `observed` is the share of successes."""
    with_zeros: "ModelFrame | None" = None
    """The frame as it was before the rows went that absorbed levels fit as zero, if any did."""

    def take(self, positions: Ints) -> "ModelFrame":
        """Returns some of the rows, with the same design and knots, so that coefficients keep their meaning.

        Clusters and random terms go if they are left with one group.
        """
        scope = replace(self.scope, columns={n: c.take(positions) for n, c in self.scope.columns.items()})
        ways = (groups.among(positions) for groups in self.cluster_ways)
        random = (grouping.take(positions) for grouping in self.random)
        return replace(
            self,
            selection=replace(self.selection, rows=self.rows[positions], dropped=[*self.selection.dropped]),
            scope=replace(scope, n=len(positions)),
            variables={text: value.take(positions) for text, value in self.variables.items()},
            observed=self.observed[positions],
            offset=None if self.offset is None else self.offset[positions],
            weights=self.weights.take(positions),
            cluster_ways=tuple(groups for groups in ways if len(groups.levels) > 1),
            absorbed=tuple(groups.among(positions) for groups in self.absorbed),
            random=tuple(g for g in random if 1 < len(g.groups.levels) <= len(positions) - g.has_residual_variance),
            places=self.places and self.places.take(positions),
            times=self.times and self.times.take(positions),
            trials=None if self.trials is None else self.trials[positions],
            with_zeros=None,
        )

    @cached_property
    def spec(self) -> ModelSpec:
        return self.specification.spec

    @cached_property
    def formula(self) -> Formula:
        return self.specification.formula

    @property
    def rows(self) -> Ints:
        """Each row's index in the data as sent."""
        return self.selection.rows

    @cached_property
    def n(self) -> int:
        return len(self.observed)

    def design_matrix(self) -> Floats:
        """Builds the matrix anew each time, as it is too large to keep beside a fit's basis."""
        matrix = self.design.matrix(self.variables, self.n)
        check_magnitudes(matrix, list(self.design.names))
        return matrix

    @cached_property
    def observed_range(self) -> float:
        return float(self.observed.max() - self.observed.min())

    @cached_property
    def response_kind(self) -> ResponseKind:
        return response_kind(self.observed)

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

    @property
    def is_ordered(self) -> bool:
        return self.times is not None or self.spec.rows_in_time_order

    @property
    def clusters(self) -> Groups | None:
        """The first way in which the rows are clustered."""
        return next(iter(self.cluster_ways), None)

    @cached_property
    def units(self) -> Groups | None:
        """The groups that each make a series in time. With errors clustered by state, they may be its counties."""
        if self.spec.correlation is not None and self.random:
            innermost = self.random[0].groups
            return next((way for way in self.cluster_ways if is_nested(way.codes, innermost.codes)), innermost)
        outermost_first = [grouping.groups for grouping in reversed(self.random)]
        if self.spec.rows_in_time_order and self.clusters is not None:
            named = (groups for groups in (*self.absorbed, *outermost_first) if len(groups.columns) == 1)
            return next((groups for groups in named if is_nested(groups.codes, self.clusters.codes)), self.clusters)
        if self.times is None or not has_many_ties(np.diff(self.times.values)):
            return self.clusters
        return series_among((*self.cluster_ways, *self.absorbed, *outermost_first), self.times) or self.clusters

    @cached_property
    def variance_groups(self) -> Groups | None:
        """The levels that each have a residual variance."""
        if (name := self.spec.variance_by) is None:
            return None
        category = self.table.category(name).take(self.rows).compact()
        return Groups(category.codes, category.levels, name=name, columns=frozenset({name}))

    @cached_property
    def series(self) -> Series:
        return Series(self.n, None if self.units is None else self.units.codes)

    @cached_property
    def has_usable_order(self) -> bool:
        return self.spec.rows_in_time_order or (
            self.times is not None and not has_many_ties(self.series.steps(self.times))
        )

    @cached_property
    def period(self) -> int | None:
        """The number of rows in a season, if there is one."""
        if self.spec.period is not None:
            period = self.spec.period // math.gcd(self.spec.period, self.spec.every_nth or 1)
            return period if period > 1 else None
        if self.times is None or not self.has_usable_order:
            return None
        return infer_period(self.times, self.series.steps(self.times))
