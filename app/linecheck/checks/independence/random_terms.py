"""Likeness within groups that a mixed model's random terms leave out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from linecheck.arrays import Ints
from linecheck.checks.evidence import Finding, Probe
from linecheck.checks.independence import clusters
from linecheck.checks.independence.clusters import STANDARD_ERROR_INFLATION, SharedSlope
from linecheck.models.context import Context
from linecheck.models.groups import Groups
from linecheck.models.working import WorkingModel
from linecheck.stats.multiway import cells_of, is_nested
from linecheck.stats.outcome import CannotRun

MOST_LEVELS = 12

Probed = Iterator[tuple[Probe, Finding]]


@dataclass(frozen=True, kw_only=True, eq=False)
class MissingSlope(SharedSlope):
    """Unlike least squares, a mixed model can take in the slopes, and so show what else they explain."""

    cells: Ints | None = None
    """For a category of several levels, its combinations with the groups."""
    is_affordable: bool = True
    """False where the model has so many crossed effects that more would take far longer than the report itself."""

    @property
    def allowance(self) -> str:
        return f"the effect of {self.variable.name} in each {self.name}" if self.is_affordable else ""

    def repair(self, working: WorkingModel) -> WorkingModel:
        if not self.is_affordable:
            return working
        if self.cells is not None:
            return working.with_random_intercepts(self.cells, 1.0)
        values = clusters.slope_values(self.variable)
        return working.with_random_slopes(self.codes, values - values.mean())


def missing_terms(context: Context, working: WorkingModel, share: float) -> list[tuple[Probe, Finding]]:
    """Probe each random grouping, and any declared cluster that is not one, with equal parts of `share`."""
    frame, found = context.frame, list[tuple[Probe, Finding]]()
    for grouping in frame.random:
        found += _within(context, working, grouping.groups, grouping.has_intercepts, grouping.slope_columns)
    for way in frame.cluster_ways:
        if not any(way.columns == grouping.groups.columns for grouping in frame.random):
            found += _within(context, working, way, False, frozenset())
    return [(probe, replace(finding, p=min(probe.outcome.p * len(found) / share, 1.0))) for probe, finding in found]


def _within(
    context: Context, working: WorkingModel, groups: Groups, has_levels: bool, varying: frozenset[str]
) -> Probed:
    """`varying` names the columns whose effects the model already lets vary between these groups."""
    is_affordable = working.random_part is not None and not working.random_part.profile.sums.is_costly
    if not has_levels and (level := clusters.shared_level(working, groups.name, groups.codes, 1)):
        yield level
    for probe, slope in clusters.shared_slopes(context, working, groups.name, groups.codes, 1, varying):
        yield probe._replace(level=groups.name), MissingSlope(**vars(slope), is_affordable=is_affordable)
    for factor in context.factors:
        if not 2 < len(factor.category.levels) <= MOST_LEVELS or factor.node.columns & varying:
            continue
        cells = cells_of(groups.codes, factor.category.codes)
        # A random term for the cells, or for anything finer, already lets the category's effect vary.
        if any(is_nested(grouping.groups.codes, cells) for grouping in context.frame.random):
            continue
        try:
            effect = working.solver.group_intercepts(cells)
        except CannotRun:
            continue
        (count, rest), ratio = effect.test.df, effect.test.statistic
        method = "F test of giving each cluster its own effect of the category"
        yield (
            Probe("shared_slope", method, effect.test, (factor.name,), groups.name),
            MissingSlope(
                key=("slope", factor.name, groups.name),
                p=effect.test.p,
                sizes={STANDARD_ERROR_INFLATION: math.sqrt(max(ratio * (count + rest) / (ratio * count + rest), 1))},
                name=groups.name,
                codes=groups.codes,
                variable=factor,
                cells=cells,
                is_affordable=is_affordable,
            ),
        )
