"""Probes the groups: levels that follow a predictor, groups that stand out or steer, and the shape of the rest."""

from dataclasses import replace

from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.random_effects import levels, odd_groups
from linecheck.checks.random_effects.findings import LevelsFollowPredictor, OddGroups
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

# Fewer groups than this cannot show which of them is odd, or what they follow.
FEWEST_GROUPS = 5
# Each kind of probe's part of the budget. Bias does most harm, and the last two mostly see what the second does.
LEVELS_SHARE, ODD_SHARE, STEERING_SHARE, SHAPE_SHARE = 0.5, 0.4, 0.15, 0.1

Probed = list[tuple[Probe, Finding]]


def examine(context: Context, working: WorkingModel) -> Evidence:
    given = context.model.working.random_part
    assert working.random_part is not None and given is not None
    regressions = [found for found in working.random_part.regressions if found.count >= FEWEST_GROUPS and found.df > 2]
    finely_measured = [found for found in regressions if found.grouping.groups.name not in given.coarse]
    kinds: list[tuple[float, Probed]] = [
        (LEVELS_SHARE, [item for found in regressions for item in levels.following(context, working, found)]),
        (ODD_SHARE, [item for found in regressions for item in odd_groups.outlying(context, found)]),
        (STEERING_SHARE, [item for found in regressions for item in odd_groups.steering(context, found)]),
        (SHAPE_SHARE, [item for found in finely_measured for item in odd_groups.shape(found)]),
    ]
    probed = [
        (probe, replace(finding, p=min(finding.p * len(items) / share, 1.0)))
        for share, items in kinds
        for probe, finding in items
    ]
    probed.sort(key=lambda item: item[1].p)
    obstacle = f"It takes {FEWEST_GROUPS} groups, and more than the terms that compare them, to see anything in them."
    return Evidence([probe for probe, _ in probed], [finding for _, finding in probed], obstacle)


def clearest(alarms: list[Finding]) -> list[Finding]:
    """Keep the best of each kind. Either of the other two would bend the Q-Q plot, so its shape comes last."""
    odd = [finding for finding in alarms if isinstance(finding, OddGroups)][:1]
    following = [finding for finding in alarms if isinstance(finding, LevelsFollowPredictor)][:1]
    return [finding for finding in alarms if finding in (*odd, *following)] or alarms[:1]
