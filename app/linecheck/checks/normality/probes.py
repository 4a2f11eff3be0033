"""Probes the shape of the residuals, pooled and within each subgroup."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.checks.phrases import kind_of_response
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.working import WorkingModel
from linecheck.stats import normal
from linecheck.stats.groups import Partition
from linecheck.stats.outcome import CannotRun

# How far the Q-Q plot lies from its line, in residual SDs.
QUANTILE_GAP = Threshold("quantile_gap", 0.15, 0.25)
# The share of rows at a floor or ceiling; 1 for a response of two values.
SHARE_AT_A_BOUND = Threshold("share_at_a_bound", 0.15, 0.5)

# The pooled residuals get this part of the check's budget, and the subgroups the rest.
POOLED_SHARE = 0.7
# A flat shape harms little, and chance gives one about a third of the time, so long tails get more of the budget.
FLAT_WEIGHT, LONG_TAIL_WEIGHT = 0.3, 1.15
SMALLEST_GROUP = 10
# Residuals that differ by less than this many SDs have no shape.
ALIKE = 1e-8
Shape = Literal["right_skew", "left_skew", "heavy_tails", "flat", "clumps"]
METHOD = f"Shapiro-Wilk on standardized residuals; Jarque-Bera above {normal.SHAPIRO_MAX_ROWS:,} rows"


@dataclass(frozen=True, kw_only=True, eq=False)
class NonNormality(Finding):
    variable: str | None
    level: str | None
    skewness: float
    kurtosis: float

    @property
    def shape(self) -> Shape:
        """Whichever of skew and tails contributes more to the departure."""
        # To first order, this is how much of the squared gap from the Q-Q line the two moments account for.
        if self.skewness**2 / 18 + self.kurtosis**2 / 96 < max(self.sizes.values()) ** 2 / 4:
            return "clumps"
        if self.skewness**2 >= abs(self.kurtosis) / 3 and abs(self.skewness) > 0.2:
            return "right_skew" if self.skewness > 0 else "left_skew"
        return "heavy_tails" if self.kurtosis > 0 else "flat"

    @property
    def pattern(self) -> tuple[object, ...]:
        return *self.key, self.shape


@dataclass(frozen=True, kw_only=True, eq=False)
class LumpyResponse(Finding):
    """The response has two values, or is piled at a bound, so that no repair could make its residuals normal."""

    is_measured_as_given = True

    def aside(self, frame: ModelFrame) -> str | None:
        return kind_of_response(frame)


@dataclass(frozen=True)
class _Sample:
    standardized: Floats
    """To test."""
    residuals: Floats
    """To describe."""
    variables: tuple[str, ...] = ()
    level: str | None = None

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.standardized)

    @cached_property
    def probe(self) -> Probe:
        is_small = len(self.standardized) <= normal.SHAPIRO_MAX_ROWS
        outcome = normal.shapiro_wilk(self.ordered) if is_small else normal.jarque_bera(self.standardized)
        return Probe("shape", METHOD, outcome, self.variables, self.level)

    @property
    def can_be_probed(self) -> bool:
        try:
            return bool(self.probe)
        except CannotRun:
            return False


def examine(context: Context, working: WorkingModel) -> Evidence:
    if working.is_only_rounding:
        return Evidence(
            obstacle="The residuals are no larger than the rounding of the response, so their shape is the rounding's."
        )
    tried = [sample for sample in _samples(context, working) if sample.can_be_probed]
    if not tried or tried[0].variables:
        return Evidence(obstacle="The residuals are all the same.")
    pooled, groups = tried[0], sorted(tried[1:], key=lambda sample: sample.probe.outcome.p)
    findings = [_measure(pooled, POOLED_SHARE if groups else 1)]
    findings += [
        _measure(sample, (1 - POOLED_SHARE) / len(groups))
        for sample in groups[:3]
        if sample.probe.outcome.p * len(groups) < context.options.alpha
    ]
    kind = context.frame.response_kind
    if working.is_lumpy:
        sizes = {SHARE_AT_A_BOUND: kind.pile.share if kind.pile else 1.0}
        findings.insert(0, LumpyResponse(key=("lumpy",), p=0.0, sizes=sizes))
    return Evidence([sample.probe for sample in [pooled, *groups]], findings)


def shape_of(values: Floats, share: float) -> tuple[Probe, Finding]:
    """Probes values that should be normal, and that no fit has touched."""
    sample = _Sample(values, values)
    return sample.probe, _measure(sample, share)


def _samples(context: Context, working: WorkingModel) -> Iterator[_Sample]:
    """All the rows, and then each subgroup."""
    rows = slice(None) if (is_distinct := working.solver.levels.is_distinct).all() else is_distinct
    standardized, residuals = working.solver.standardized[rows], working.residuals[rows]
    # Unequal leverages can make standardized values differ where the residuals do not.
    if residuals.max() - residuals.min() < ALIKE:
        return
    yield _Sample(standardized, residuals)
    for grouping in context.groupings:
        has_every_row = len(residuals) == context.frame.n
        by = grouping.partition if has_every_row else Partition.of(working.take(grouping.category.codes)[rows])
        to_test, to_describe = standardized.take(by.rows), residuals.take(by.rows)
        varies = np.maximum.reduceat(to_describe, by.starts) - np.minimum.reduceat(to_describe, by.starts) >= ALIKE
        for i in np.flatnonzero(varies & (by.sizes >= SMALLEST_GROUP) & (by.sizes < len(residuals))).tolist():
            own, level = by.spans[i], grouping.category.levels[by.groups[i]]
            yield _Sample(to_test[own], to_describe[own], (grouping.name,), level)


def _measure(sample: _Sample, share: float) -> Finding:
    probe, (skewness, kurtosis) = sample.probe, normal.skewness_and_kurtosis(sample.residuals)
    is_flat = kurtosis < 0 and skewness**2 < -kurtosis / 3
    return NonNormality(
        key=("shape", probe.label, probe.level),
        p=min(probe.outcome.p / (share * (FLAT_WEIGHT if is_flat else LONG_TAIL_WEIGHT)), 1.0),
        sizes={QUANTILE_GAP: normal.quantile_gap(sample.ordered)},
        variable=probe.label,
        level=probe.level,
        skewness=skewness,
        kurtosis=kurtosis,
    )
