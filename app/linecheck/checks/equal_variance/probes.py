"""Probes absolute residuals along each axis, from its centre, and by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.equal_variance.own_level import along_own_level, scores_from_other_rows
from linecheck.checks.equal_variance.replicates import among_replicates
from linecheck.checks.equal_variance.spread import (
    Spread,
    SpreadByGroup,
    rough_spread_along,
    spread_along,
    spread_by_group,
)
from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.data.column import Numeric
from linecheck.inference.errors import MISLEADING_RATIO, Inference
from linecheck.models.context import Context
from linecheck.models.predictors import FEW_VALUES, Grouping, Predictor
from linecheck.models.working import WorkingModel
from linecheck.prose import shorten
from linecheck.stats.added import sequential_gains
from linecheck.stats.gram import weighted_gram
from linecheck.stats.groups import anova_of_sums
from linecheck.stats.multiway import is_nested
from linecheck.stats.normal import standardise
from linecheck.stats.outcome import f_test, t_test
from linecheck.stats.sandwich import Covariance
from linecheck.stats.spread import log_linear_trend, log_scale_gain

# The largest residual SD over the smallest.
SD_RATIO = Threshold("sd_ratio", 1.4, 2.5)
# An honest standard error over the classical one.
STANDARD_ERROR_RATIO = Threshold("standard_error_ratio", MISLEADING_RATIO, 1.5)

# Of one axis's share. The tests overlap, so they add to over 1.
TREND_SHARE, SHAPE_SHARE = 0.85, 0.25
# A far-out x must not let one residual decide.
FARTHEST_SCORE = 2.5
SMALLEST_GROUP = 4
# Differences in spread show a noisy group, and ratios a quiet one. The two tests mostly agree, so each gets this share.
BY_GROUP_SHARE = 0.75
# With more groups, the slight error in the null distribution of each ratio adds up.
MOST_FOR_RATIOS = 20
# A trend this suggestive in so few rows gets a costlier test that sees more. With many rows the two agree.
SUGGESTIVE_P, FEW_ROWS = 0.1, 1000


@dataclass(frozen=True, kw_only=True, eq=False)
class UnequalSpread(Finding):
    spread: Spread
    group_sds: Floats | None = None
    """The residual SD in each group, where the spread is by group."""

    @property
    def pattern(self) -> tuple[object, ...]:
        spread = self.spread
        if isinstance(spread, SpreadByGroup):
            return *self.key, spread.by_level.argmin(), spread.by_level.argmax()
        return *self.key, spread.feature.is_bow_tie, spread.ends[0] < spread.ends[1]

    @property
    def allowance(self) -> str:
        return "the unequal spread"

    @property
    def along(self) -> tuple[Predictor | Grouping, ...]:
        return (self.spread.grouping if isinstance(self.spread, SpreadByGroup) else self.spread.axis,)

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.rescaled(self.spread.relative)

    def with_own_sds(self) -> "UnequalSpread | None":
        """Returns it with each group's SD taken at face value, or None if it is not by group or some group has none."""
        spread, sds = self.spread, self.group_sds
        if not isinstance(spread, SpreadByGroup) or sds is None or sds.min() <= 1e-3 * sds.max():
            return None
        return replace(self, spread=replace(spread, by_level=sds / sds.mean()))

    @classmethod
    def repair_all(cls, findings: Sequence[Self], working: WorkingModel) -> WorkingModel:
        return working.rescaled(reduce(np.multiply, (finding.spread.relative for finding in findings)))

    def is_allowed_for(self, inference: Inference) -> bool:
        return inference.method.allows_for_spread


@dataclass
class _Tried:
    probes: list[Probe]
    p: float
    against: Predictor | Grouping
    may_be_bow_tie: bool = False


def examine(context: Context, working: WorkingModel) -> Evidence:
    corrected = _corrected_sizes(working.solver.standardized)
    centred = corrected - corrected.sum() / working.n
    if centred @ centred < 1e-12:
        return Evidence(obstacle="The residuals are all the same size.")
    tried = [*_along_axes(context, working, corrected, centred), *_by_groups(context, working, corrected)]
    if (probe := along_own_level(context, working)) and context.own_fitted:
        tried.append(_Tried([probe], probe.outcome.p, context.own_fitted))
    if probe := among_replicates(context, working):
        tried.append(_Tried([probe], probe.outcome.p, context.fitted))
    if not tried and (modelled := context.frame.variance_groups):
        own = f"Each level of {shorten(modelled.name)} has its own variance"
        return Evidence(obstacle=f"{own}, and the model has nothing else along which the spread could differ.")
    # Spread most often follows the mean, so the fitted values get a larger share in a wide model.
    shares = [max(len(tried) / 3, 1) if found.against is context.fitted else 1 for found in tried]
    total = sum(shares)
    ranked = sorted(
        ((found.p * total / share, found) for found, share in zip(tried, shares, strict=True)), key=_support
    )
    measured = ranked[:1] + [
        item for item in ranked[1:3] if item[0] < context.options.alpha and item[1].against is not ranked[0][1].against
    ]
    return Evidence(
        [probe for _, found in ranked for probe in found.probes],
        [_measure(context, working, min(p, 1.0), found) for p, found in measured],
        "The model has no predictor, and no group large enough, along which the spread could differ.",
    )


def _corrected_sizes(residuals: Floats) -> Floats:
    """With Im's (2000) correction, without which skewed errors would pass for unequal ones."""
    return np.abs(residuals) - float(np.sign(residuals).sum()) / len(residuals) * residuals


def _own_errors(working: WorkingModel) -> tuple[Floats, float]:
    """Returns standardized residuals of the rows' errors alone, and how far their likeness inflates a variance.

    A whitened row also holds a part of its group's effect, which is no larger in a noisy level, and so hides it.
    """
    if (part := working.random_part) is None:
        return working.solver.standardized, working.solver.levels.size_factor
    variances = part.precisions * np.maximum(1 - working.leverage, 1e-9)
    errors = part.profile.rows.finish_solving(working.residuals) / (working.sigma * np.sqrt(variances))
    return errors, float(1 / part.precisions.mean())


def _support(item: tuple[float, _Tried]) -> tuple[float, float]:
    outcome = item[1].probes[-1].outcome
    return item[0], -abs(outcome.statistic) * outcome.df[0]


def _axes(context: Context) -> list[Predictor]:
    frame, axes = context.frame, list(context.axes)
    if (
        len(context.groupings) == 1
        and not context.predictors
        and context.model.coefficients.rank <= FEW_VALUES
        and context.factors
    ):
        axes = []  # The fitted values only rename a few groups, which have a probe of their own.
    if context.timeline and context.timeline.name not in {axis.name for axis in axes}:
        axes.append(context.timeline)
    if (weights := frame.weights.precisions) is not None:
        axes.append(Predictor("the weight", frame.specification.weights, Numeric(weights)))
    grouped = {grouping.name for grouping in context.groupings}
    return [axis for axis in axes if axis.distinct > 1 + (axis.name in grouped)]


def _along_axes(context: Context, working: WorkingModel, sizes: Floats, centred: Floats) -> Iterator[_Tried]:
    if not (axes := _axes(context)):
        return
    scores = [working.take(axis.scores) for axis in axes]

    def level_and_distance(rows: slice) -> Floats:
        z = np.array([values[rows] for values in scores])
        both = np.empty((len(z), 2, z.shape[1]))
        np.abs(z.clip(-FARTHEST_SCORE, FARTHEST_SCORE, out=both[:, 0]), out=both[:, 1])
        return both

    constant = np.full((working.n, 1), working.n**-0.5)
    gains = sequential_gains(constant, centred, level_and_distance, (len(axes), 2))
    # The sizes of residuals are correlated when the model uses up many df.
    inflation = max((working.n / working.df) ** 0.5, working.solver.levels.size_factor)
    total, df = float(centred @ centred) * inflation, working.n - 2
    for axis, (trend, bend), (varies, bends) in zip(axes, gains.scores.tolist(), gains.is_new.tolist(), strict=True):
        if not varies:
            continue
        along = axis.scores
        if axis is context.fitted and context.frame.absorbed:
            along = scores_from_other_rows(context)
            trend = float(centred @ standardise(np.clip(working.take(along), -FARTHEST_SCORE, FARTHEST_SCORE)))
        slope = t_test(trend / (max(total - trend**2, 1e-12) / df) ** 0.5 * (1 if axis.unit > 0 else -1), df)
        if slope.p < SUGGESTIVE_P and working.n < FEW_ROWS:
            rising = np.clip(working.take(along), -FARTHEST_SCORE, FARTHEST_SCORE) * np.sign(axis.unit)
            slope = log_linear_trend(sizes, rising, inflation)
        probes = [Probe("spread_trend", "t test of absolute residuals against the variable", slope, (axis.name,))]
        if not bends:
            yield _Tried(probes, slope.p, axis)
            continue
        both = f_test(trend**2 + bend**2, 2, total - trend**2 - bend**2, df - 1)
        method = "F test of absolute residuals against the variable and the distance from its median"
        probes.append(Probe("spread_shape", method, both, (axis.name,)))
        yield _Tried(probes, min(slope.p / TREND_SHARE, both.p / SHAPE_SHARE), axis, bend**2 * df > 4 * total)


def _has_own_variances(context: Context, codes: Ints) -> bool:
    """Whether the model already gives each of these groups its variance, so that no probe of them could alarm."""
    modelled = context.frame.variance_groups
    return modelled is not None and is_nested(modelled.codes, codes)


def _by_groups(context: Context, working: WorkingModel, corrected: Floats) -> Iterator[_Tried]:
    errors, likeness = _own_errors(working)
    sizes = corrected if working.random_part is None else _corrected_sizes(errors)
    for grouping in context.groupings + context.large_levels:
        if _has_own_variances(context, grouping.category.codes):
            continue
        codes = working.take(grouping.category.codes)
        counts = grouping.category.sizes if working.solver.kept is None else np.bincount(codes)
        is_large = counts >= SMALLEST_GROUP
        if is_large.sum() < 2:
            continue
        own = sizes if is_large.all() else sizes[is_large[codes]]
        counts, sums = counts[is_large], np.bincount(codes, sizes, len(counts))[is_large].astype(float)
        centred = own - (mean := sums.sum() / len(own))
        plain = anova_of_sums(counts, sums - mean * counts, float(centred @ centred))
        # Residuals about their own group's mean are alike in size, the more so the smaller the group.
        alike = max(1 + float(np.mean(1 / (counts - 1))), likeness)
        between, within = plain.df
        gain = plain.statistic * between / alike
        test = f_test(gain, between, within, within)
        probe = Probe("spread_by_group", "F test of absolute residuals between groups", test, (grouping.name,))
        if len(counts) > MOST_FOR_RATIOS:
            yield _Tried([probe], test.p, grouping)
            continue
        ratios = f_test(gain * log_scale_gain(counts, sums), between, within, within)
        method = "F test of absolute residuals between groups, by their ratios"
        probes = [probe, Probe("spread_ratio_by_group", method, ratios, (grouping.name,))]
        yield _Tried(probes, min(test.p, ratios.p) / BY_GROUP_SHARE, grouping)


def _measure(context: Context, working: WorkingModel, p: float, found: _Tried) -> UnequalSpread:
    against, sizes = found.against, np.abs(working.solver.standardized)
    is_real = p < context.options.alpha
    # Where most rows share one value, a typical residual says little about the SD; only its square does.
    power = 2 if context.frame.response_kind.is_lumpy else 1
    spread: Spread
    group_sds = None
    if isinstance(against, Grouping):
        codes, levels = working.take(against.category.codes), len(against.category.levels)
        errors = _own_errors(working)[0]
        spread = spread_by_group(against, codes, np.abs(errors) ** power).root(power)
        df, sd = 1 - working.leverage, working.sigma * working.reported_unit
        squares = np.bincount(codes, errors**2 * df, levels)
        group_sds = np.sqrt(squares / np.maximum(np.bincount(codes, df, levels), 1e-9)) * sd
    elif is_real:
        spread = spread_along(against, working, sizes**power, found.may_be_bow_tie).root(power)
    else:
        spread = rough_spread_along(against, working.take(against.column.values), sizes)
    measures = {SD_RATIO: spread.ratio}
    # The second measure takes a pass over the whole design, and can add nothing once the first fails.
    if is_real and (context.options.thresholds or spread.ratio < (SD_RATIO.fail_at or np.inf)):
        measures[STANDARD_ERROR_RATIO] = float(_honest_over_reported(context, spread.relative**2).max())
    return UnequalSpread(key=("spread", against.name), p=p, sizes=measures, spread=spread, group_sds=group_sds)


def _honest_over_reported(context: Context, variances: Floats) -> Floats:
    """Each effect's standard error if the rows have these relative variances, over its classical one."""
    working = context.model.working
    meat = weighted_gram(working.basis, variances) * working.df / (variances @ (1 - working.leverage))
    return Covariance.with_df(meat, working.df).standard_errors(context.comparisons.directions)
