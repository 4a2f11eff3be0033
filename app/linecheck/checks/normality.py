"""Are the residuals bell-shaped, pooled and within each subgroup?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.models.view import View
from linecheck.stats import normal
from linecheck.stats.groups import SortedGroups
from linecheck.stats.outcome import CannotRun, Outcome

POOLED_SHARE = 0.7
SMALLEST_GROUP = 10
METHOD = f"Shapiro-Wilk on standardized residuals; Jarque-Bera above {normal.SHAPIRO_MAX_ROWS:,} rows"


@dataclass(frozen=True, kw_only=True, eq=False)
class Misshape(Finding):
    variable: str | None
    level: str | None
    skewness: float
    kurtosis: float


def examine(view: View) -> Evidence:
    if view.is_only_rounding:
        return Evidence(
            obstacle="The residuals are no larger than the rounding of the response, so their shape is the rounding's."
        )
    tried = []
    for variable, level, ordered in _samples(view):
        try:
            tried.append((Probe("shape", METHOD, _test(ordered), variable, level), ordered))
        except CannotRun:
            continue
    if not tried or tried[0][0].variable is not None:
        return Evidence(obstacle="The residuals are all the same.")
    pooled, groups = tried[0], sorted(tried[1:], key=lambda item: item[0].outcome.p)
    findings = [_measure(*pooled, POOLED_SHARE if groups else 1)]
    findings += [
        _measure(probe, ordered, (1 - POOLED_SHARE) / len(groups))
        for probe, ordered in groups[:3]
        if probe.outcome.p * len(groups) < view.context.options.alpha
    ]
    return Evidence([probe for probe, _ in [pooled, *groups]], findings)


def _samples(view: View) -> Iterator[tuple[str | None, str | None, Floats]]:
    yield None, None, np.sort(view.standardized)
    for grouping in view.context.groupings:
        groups = SortedGroups.of(view.standardized, view.take(grouping.category.codes))
        for i in np.flatnonzero((groups.sizes >= SMALLEST_GROUP) & (groups.sizes < view.n)).tolist():
            yield grouping.name, grouping.category.levels[groups.groups[i]], groups.values[groups.span(i)]


def _test(ordered: Floats) -> Outcome:
    return normal.shapiro_wilk(ordered) if len(ordered) <= normal.SHAPIRO_MAX_ROWS else normal.jarque_bera(ordered)


def _measure(probe: Probe, ordered: Floats, share: float) -> Finding:
    skewness, kurtosis = normal.skewness_and_kurtosis(ordered)
    return Misshape(
        key=("shape", probe.variable, probe.level),
        p=min(probe.outcome.p / share, 1.0),
        effects={"quantile_gap": normal.quantile_gap(ordered)},
        variable=probe.variable,
        level=probe.level,
        skewness=skewness,
        kurtosis=kurtosis,
    )
