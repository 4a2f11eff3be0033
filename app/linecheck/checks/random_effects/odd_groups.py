"""Groups that stand out or steer the fit, and the shape of the groups' effects."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.checks.random_effects.findings import (
    GROUP_QUANTILE_GAP,
    GROUP_SD_INFLATION,
    GROUP_SHIFT,
    SHIFT_BY_ONE_GROUP,
    GroupsNotNormal,
    OddGroups,
)
from linecheck.models.context import Context
from linecheck.models.mixed.random_part import GroupRegression
from linecheck.stats import normal
from linecheck.stats.deletion import Deletion, largest
from linecheck.stats.outcome import CannotRun, Outcome

# More odd groups than this, or than this share of them, are a shape and no longer exceptions.
MOST_ODD, MOST_ODD_SHARE = 10, 0.15
# Each group is named with the odd ones when its own p-value is below this.
CLEAR_P = 0.01
FEWEST_FOR_SHAPE = 15
# Only so many groups, those of most leverage, could move a coefficient far.
MOST_STEERING = 200

Probed = Iterator[tuple[Probe, Finding]]


def outlying(context: Context, regression: GroupRegression) -> Probed:
    """Judge each of the most extreme groups with all larger ones gone, against the spread of the rest (Rosner 1983)."""
    most = max(min(int(MOST_ODD_SHARE * regression.df), MOST_ODD), 1)
    deletion = Deletion.of(regression.basis, regression.residuals, largest(np.abs(regression.standardized), most))
    steps = [deletion.first(count) for count in range(1, len(deletion.rows) + 1)]
    if not steps:
        return
    gone = np.arange(1, len(steps) + 1)
    t = deletion.scores / np.array([_sd_without(regression, step) for step in steps])
    p = 2 * special.stdtr(regression.df - gone, -np.abs(t)) * (regression.count + 1 - gone) * gone
    best = int(p.argmin())
    test = Outcome(float(t[best]), min(float(p[best]), 1.0), (regression.df - best - 1,))
    flagged = steps[max([best, *np.flatnonzero(p < CLEAR_P).tolist()])]
    method = "Generalised ESD test on the groups' standardized effects, Bonferroni-adjusted"
    yield _probe("odd_groups", method, test, regression), _measure(context, regression, flagged, test.p)


def steering(context: Context, regression: GroupRegression) -> Probed:
    """A group that is far out in a predictor pulls the line to itself, so its own effect looks ordinary."""
    given = _as_given(context, regression)
    candidates = largest(given.leverage, MOST_STEERING)
    room = np.where(given.leverage[candidates] < 1 - 1e-6, 1 - given.leverage[candidates], np.inf)
    reach = np.abs(given.basis[candidates] @ context.comparisons.directions.T).max(axis=1) / np.sqrt(room)
    shifts = reach * np.abs(regression.standardized[candidates])
    if (shift := float(shifts.max())) < GROUP_SHIFT.warn_at:
        return
    # A squared standardized effect over the df is Beta(1/2, (df − 1)/2), whatever the design.
    needed = np.minimum((shift / reach[reach > 0]) ** 2 / regression.df, 1)
    test = Outcome(shift, min(float(special.betaincc(0.5, (regression.df - 1) / 2, needed).sum()), 1.0))
    deletion = Deletion.of(regression.basis, regression.residuals, candidates[[shifts.argmax()]])
    is_decisive = shift >= SHIFT_BY_ONE_GROUP.warn_at and test.p >= CLEAR_P
    finding = _measure(context, regression, deletion, 0.0 if is_decisive else test.p, is_decisive)
    method = "The largest move of a coefficient without one group, against its null distribution for this design"
    yield _probe("steering_group", method, test, regression), finding


def shape(regression: GroupRegression) -> Probed:
    effects = regression.standardized[regression.standardized != 0]
    if regression.df < FEWEST_FOR_SHAPE:
        return
    ordered = np.sort(effects)
    try:
        test = normal.shapiro_wilk(ordered) if len(ordered) <= normal.SHAPIRO_MAX_ROWS else normal.jarque_bera(ordered)
    except CannotRun:
        return
    skewness, kurtosis = normal.skewness_and_kurtosis(effects)
    method = f"Shapiro-Wilk on the groups' standardized effects; Jarque-Bera above {normal.SHAPIRO_MAX_ROWS:,} groups"
    yield (
        _probe("group_shape", method, test, regression),
        GroupsNotNormal(
            key=("group shape", regression.grouping.groups.name, regression.effect),
            p=test.p,
            sizes={GROUP_QUANTILE_GAP: normal.quantile_gap(ordered)},
            grouping=regression.grouping,
            effect=regression.effect,
            skewness=skewness,
            kurtosis=kurtosis,
        ),
    )


def _probe(name: str, method: str, test: Outcome, regression: GroupRegression) -> Probe:
    grouping = regression.grouping
    return Probe(name, method, test, (grouping.effects[regression.effect],), grouping.groups.name)


def _sd_without(regression: GroupRegression, deletion: Deletion) -> float:
    """Return the SD of the other groups, which is taken as no less than their rows' noise alone would make it."""
    others = np.delete(regression.residuals + regression.basis @ deletion.pull, deletion.rows)
    variance = float(others @ others) / (regression.df - len(deletion.rows))
    return math.sqrt(max(variance, regression.noise_shares[deletion.rows[-1]], 1e-16))


def _as_given(context: Context, regression: GroupRegression) -> GroupRegression:
    """Return the same effect in the model as given, whose basis the reader's comparisons lie in."""
    part = context.model.working.random_part
    assert part is not None
    return next(r for r in part.regressions if r.grouping is regression.grouping and r.effect == regression.effect)


def _measure(
    context: Context,
    regression: GroupRegression,
    deletion: Deletion,
    p: float,
    is_by_design: bool = False,
) -> OddGroups:
    given, sd = _as_given(context, regression), _sd_without(regression, deletion)
    moves = np.abs(context.comparisons.directions @ Deletion.of(given.basis, given.residuals, deletion.rows).pull)
    term, order = context.comparisons.terms[int(moves.argmax())], np.argsort(-np.abs(deletion.standardized_misses))
    inflation = math.sqrt(regression.residuals @ regression.residuals / regression.df) / sd
    sizes: dict[Threshold, float] = {GROUP_SD_INFLATION: inflation, GROUP_SHIFT: float(moves.max())}
    return OddGroups(
        key=("groups", regression.grouping.groups.name, *sorted(deletion.rows.tolist())),
        p=p,
        sizes={SHIFT_BY_ONE_GROUP: sizes[GROUP_SHIFT]} if is_by_design else sizes,
        grouping=regression.grouping,
        effect=regression.effect,
        codes=deletion.rows[order],
        distances=deletion.standardized_misses[order] / sd,
        moved_term=term.label if term else None,
    )
