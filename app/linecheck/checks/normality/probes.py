"""Probes the shape of the residuals, pooled and within each subgroup."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.checks.phrases import kind_of_response
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.working import WorkingModel
from linecheck.stats import normal
from linecheck.stats.groups import SortedGroups
from linecheck.stats.outcome import CannotRun, Outcome

# How far the Q-Q plot lies from its line, in residual SDs.
QUANTILE_GAP = Threshold("quantile_gap", 0.15, 0.25)
# The share of rows at a floor or ceiling; 1 for a response of two values.
SHARE_AT_A_BOUND = Threshold("share_at_a_bound", 0.15, 0.5)

# The pooled residuals get this part of the check's budget, and the subgroups the rest.
POOLED_SHARE = 0.7
# A flat shape harms little, and chance gives one about a third of the time, so long tails get more of the budget.
FLAT_WEIGHT, LONG_TAIL_WEIGHT = 0.3, 1.15
SMALLEST_GROUP = 10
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


def examine(context: Context, working: WorkingModel) -> Evidence:
    if working.is_only_rounding:
        return Evidence(
            obstacle="The residuals are no larger than the rounding of the response, so their shape is the rounding's."
        )
    tried = []
    for variable, level, ordered, residuals in _samples(context, working):
        if residuals.max() - residuals.min() < 1e-8:
            continue  # Unequal leverages can still make their standardized values differ.
        try:
            tried.append(
                (Probe("shape", METHOD, _test(ordered), (variable,) if variable else (), level), ordered, residuals)
            )
        except CannotRun:
            continue
    if not tried or tried[0][0].variables:
        return Evidence(obstacle="The residuals are all the same.")
    pooled, groups = tried[0], sorted(tried[1:], key=lambda item: item[0].outcome.p)
    findings = [_measure(*pooled, POOLED_SHARE if groups else 1)]
    findings += [
        _measure(probe, ordered, residuals, (1 - POOLED_SHARE) / len(groups))
        for probe, ordered, residuals in groups[:3]
        if probe.outcome.p * len(groups) < context.options.alpha
    ]
    kind = context.frame.response_kind
    if working.is_lumpy:
        sizes = {SHARE_AT_A_BOUND: kind.pile.share if kind.pile else 1.0}
        findings.insert(0, LumpyResponse(key=("lumpy",), p=0.0, sizes=sizes))
    return Evidence([probe for probe, *_ in [pooled, *groups]], findings)


def shape_of(values: Floats, share: float) -> tuple[Probe, Finding]:
    """Probes values that should be normal, and that no fit has touched."""
    ordered = np.sort(values)
    probe = Probe("shape", METHOD, _test(ordered))
    return probe, _measure(probe, ordered, values, share)


def _samples(context: Context, working: WorkingModel) -> Iterator[tuple[str | None, str | None, Floats, Floats]]:
    """Each with its sorted standardized residuals, to test, and its plain ones, to describe."""
    rows = slice(None) if (is_distinct := working.solver.levels.is_distinct).all() else is_distinct
    standardized, residuals = working.solver.standardized[rows], working.residuals[rows]
    yield None, None, np.sort(standardized), residuals
    for grouping in context.groupings:
        groups = SortedGroups.of(standardized, working.take(grouping.category.codes)[rows])
        for i in np.flatnonzero((groups.sizes >= SMALLEST_GROUP) & (groups.sizes < len(residuals))).tolist():
            level, span = grouping.category.levels[groups.groups[i]], groups.span(i)
            yield grouping.name, level, groups.values[span], residuals[groups.rows[span]]


def _test(ordered: Floats) -> Outcome:
    return normal.shapiro_wilk(ordered) if len(ordered) <= normal.SHAPIRO_MAX_ROWS else normal.jarque_bera(ordered)


def _measure(probe: Probe, ordered: Floats, residuals: Floats, share: float) -> Finding:
    skewness, kurtosis = normal.skewness_and_kurtosis(residuals)
    is_flat = kurtosis < 0 and skewness**2 < -kurtosis / 3
    return NonNormality(
        key=("shape", probe.label, probe.level),
        p=min(probe.outcome.p / (share * (FLAT_WEIGHT if is_flat else LONG_TAIL_WEIGHT)), 1.0),
        sizes={QUANTILE_GAP: normal.quantile_gap(ordered)},
        variable=probe.label,
        level=probe.level,
        skewness=skewness,
        kurtosis=kurtosis,
    )
