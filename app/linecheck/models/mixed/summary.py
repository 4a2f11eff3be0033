"""The random part of a fit, as reported."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.formula.design import INTERCEPT
from linecheck.models.mixed.groupings import FEWEST_CLUSTERS
from linecheck.models.mixed.random_part import GroupEffects, RandomPart
from linecheck.prose import listing, shorten
from linecheck.schemas.base import Note
from linecheck.schemas.fit import Correlation, FitStatistics, RandomEffect

# Effects move in lockstep when their correlation matrix has an eigenvalue below this.
LOCKSTEP = 1e-7
# With fewer df than this an SD is too near zero for an interval on the log scale, which would then have no end.
FEWEST_LOG_SCALE_DF = 2


def statistics(part: RandomPart, fixed: Floats, sigma: float) -> FitStatistics:
    """`fixed` is the fixed part of each row. The shares of variance are Nakagawa's, with Johnson's (2014) slopes."""
    pairs = zip((grouping.design for grouping in part.groupings), part.profile.rows.effect_covariances, strict=True)
    random = sum(np.vecdot(design.columns @ covariance, design.columns).mean() for design, covariance in pairs)
    explained, between = float(fixed.var(ddof=1)), float(random) * part.sigma**2
    total = explained + between + part.sigma**2
    return FitStatistics(
        sigma=sigma,
        random_effects=reported_effects(part),
        marginal_r_squared=explained / total,
        conditional_r_squared=(explained + between) / total,
    )


def reported_effects(part: RandomPart) -> list[RandomEffect]:
    return [effect for effects in part.effects for effect in _reported(effects)]


def _reported(effects: GroupEffects) -> list[RandomEffect]:
    grouping, correlations = effects.grouping, _correlations(effects)
    return [
        RandomEffect(
            group=grouping.groups.name,
            levels=len(grouping.groups.levels),
            term=grouping.effects[i],
            sd=float(effects.sds[i]),
            correlations=[
                Correlation(
                    term=grouping.effects[j], correlation=None if np.isnan(r := correlations[i, j]) else float(r)
                )
                for j in range(own.start, i)
            ],
        )
        for own in grouping.design.terms
        for i in range(own.start, own.stop)
    ]


def with_sd_intervals(reported: list[RandomEffect], part: RandomPart, confidence: float) -> list[RandomEffect]:
    if (errors := part.satterthwaite) is None or not errors.is_identified:
        return reported
    intervals = []
    for i, effects in enumerate(part.effects):
        as_written, variance = effects.grouping.standardizer, part.sigma**2
        dfs = errors.df_of(effects.sds**2 / variance, np.vecdot(as_written @ errors.effect_moves[i], as_written))
        # How much the groups' own estimates vary, by their true differences and by noise together.
        totals = np.vecdot(as_written @ np.linalg.pinv(part.profile.rows.information[i].mean(axis=0)), as_written)
        groups = max(min(found.df for found in part.regressions if found.grouping is effects.grouping), 1)
        stretches = groups / special.chdtri(groups, np.array([1 - confidence, 1 + confidence]) / 2) - 1
        for sd, df, total in zip(effects.sds, dfs, totals * variance, strict=True):
            if sd > 0 and df >= FEWEST_LOG_SCALE_DF:
                intervals.append(sd_interval(sd, df, confidence))
            else:
                intervals.append(np.sqrt(np.maximum(sd**2 + total * stretches, 0)).tolist())
    return [replace(line, ci_low=low, ci_high=high) for line, (low, high) in zip(reported, intervals, strict=True)]


def sd_interval(sd: float, df: float, confidence: float) -> tuple[float, float]:
    """Wald's on the log scale, as nlme's `intervals` gives it."""
    factor = math.exp(min(special.ndtri((1 + confidence) / 2) / math.sqrt(2 * df), 100))
    return float(sd / factor), float(sd * factor)


def _correlations(effects: GroupEffects) -> Floats:
    """Return NaN for an effect that does not vary."""
    sds = np.where(effects.sds > 0, effects.sds, np.nan)
    return np.clip(effects.covariance / np.outer(sds, sds), -1, 1)


def notes_on_variances(part: RandomPart) -> list[Note]:
    found = [Note(code="singular_fit", message=message) for effects in part.effects for message in _singular(effects)]
    if part.satterthwaite and not part.satterthwaite.is_identified:
        message = (
            "Some random terms overlap, so other values of their variances would fit exactly as well. "
            "The coefficients and their errors do not depend on the choice."
        )
        found.append(Note(code="variances_not_identified", message=message))
    for groups in (grouping.groups for grouping in part.groupings):
        if len(groups.levels) < FEWEST_CLUSTERS:
            message = (
                f"With {len(groups.levels)} values of {shorten(groups.name)}, the variance between them is little "
                "more than a guess. If only these matter, make it an ordinary term."
            )
            found.append(Note(code="few_groups", message=message))
    return found


def _singular(effects: GroupEffects) -> list[str]:
    grouping, name, messages = effects.grouping, shorten(effects.grouping.groups.name), []
    if constant := [effect for effect, sd in zip(grouping.effects, effects.sds, strict=True) if sd == 0]:
        what = listing(["level" if effect == INTERCEPT else f"effect of {shorten(effect)}" for effect in constant])
        messages.append(
            f"The groups of {name} differ in {'their' if constant == [INTERCEPT] else 'the'} {what} no more than "
            "chance would make them, so that variance is estimated as zero. This is a result, and the fit stands."
        )
    varies = np.flatnonzero(effects.sds > 0)
    if len(varies) > 1 and np.linalg.eigvalsh(_correlations(effects)[np.ix_(varies, varies)])[0] < LOCKSTEP:
        messages.append(
            f"The random effects of {name} are estimated to move in lockstep, as the data are too few to part them. "
            "The fit stands, but their correlations mean little."
        )
    return messages
