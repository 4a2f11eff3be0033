"""Independence on a map: likeness between near neighbours, and within wider patches."""

import math
from contextlib import suppress
from dataclasses import dataclass

from linecheck.arrays import Ints
from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.checks.independence.clusters import STANDARD_ERROR_INFLATION, shared_level
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.neighbourhood import Neighbourhood
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import CannotRun, Outcome

# Moran's I above its null mean, which is about the correlation between a place and each of its neighbours. A place has
# more neighbours than a moment in time, so the same harm comes at a smaller correlation.
SPATIAL_CORRELATION = Threshold("spatial_correlation", 0.08, 0.2)
# In patches of this many rows, a likeness too faint to see between neighbours adds up. They get this share.
ROWS_A_PATCH, PATCH_SHARE = 6, 0.3
# The root mean square of what a slope that changes over the map would explain, in residual SDs.
SLOPE_DRIFT = Threshold("slope_drift", 0.1, None)
FEWEST_DF_FOR_DRIFT = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class Nearby(Finding):
    is_dependence = True
    plot_kinds = ("residual_map", "correlogram")
    neighbourhood: Neighbourhood
    morans_i: float
    expected: float
    patches: Ints | None
    """Each row's patch, if the patches were probed."""
    design_effect: float

    @property
    def allowance(self) -> str:
        return "the likeness of nearby places"

    def is_allowed_for(self, inference: Inference) -> bool:
        return inference.method.allows_for_places

    def repair(self, working: WorkingModel) -> WorkingModel:
        """Takes out what rows share with their own place, with its neighbours, and with their patch."""
        working = _with_levels_of(working, self.neighbourhood.sites.codes)
        working = working.whitened(self.neighbourhood.whitener(working))
        return working if self.patches is None else _with_levels_of(working, self.patches)


@dataclass(frozen=True, kw_only=True, eq=False)
class DriftingSlope(Finding):
    """Neighbouring regions share such a slope too, so that errors by region are too small."""

    is_dependence = True

    variable: str


def drifting_slopes(context: Context, working: WorkingModel, share: float) -> list[tuple[Probe, Finding]]:
    """Where a slope drifts, neighbours pull its coefficient the same way, which unequal spread alone never makes."""
    if (places := context.frame.places) is None or working.df < FEWEST_DF_FOR_DRIFT:
        return []
    found, neighbourhood = list[tuple[Probe, Finding]](), Neighbourhood(places.compared)
    predictors = [p for p in context.predictors if p.node and p.node.columns.isdisjoint(places.names)]
    for predictor in predictors:
        x = working.solver.treated(working.take(predictor.scores - predictor.scores.mean()))
        test, variance = neighbourhood.shared_pull(working, x)
        probe = Probe("drifting_slope", "z test of neighbours' pulls on the slope being alike", test, (predictor.name,))
        p, key = min(test.p * len(predictors) / share, 1.0), ("drifting slope", predictor.name)
        size = math.sqrt(variance * (x @ x) / working.rss)
        found.append((probe, DriftingSlope(key=key, p=p, sizes={SLOPE_DRIFT: size}, variable=predictor.name)))
    return found


def nearby(working: WorkingModel, share: float) -> list[tuple[Probe, Finding]]:
    if (places := working.frame.places) is None:
        return []
    neighbourhood = Neighbourhood(places.compared)
    try:
        likeness = neighbourhood.morans_i(working)
    except CannotRun:
        return []
    test = Outcome(likeness.z, likeness.p)
    probes = [Probe("spatial_correlation", "z test of Moran's I between nearest neighbours", test)]
    p, sizes = likeness.p, {SPATIAL_CORRELATION: max(likeness.observed - likeness.expected, 0)}
    patches, wide = places.regions.patches, None
    if working.n >= ROWS_A_PATCH * (patches.max() + 1) or working.n >= 2 * len(places.sites):
        wide = shared_level(working, "patch", patches, PATCH_SHARE)
    if wide:
        probes.append(
            Probe("shared_patch", "F test of giving each patch of the map its own intercept", wide[0].outcome)
        )
        p, sizes[STANDARD_ERROR_INFLATION] = min(p / (1 - PATCH_SHARE), wide[1].p), math.sqrt(wide[1].design_effect)
    finding = Nearby(
        key=("places",),
        p=min(p / share, 1.0),
        sizes=sizes,
        neighbourhood=neighbourhood,
        morans_i=likeness.observed,
        expected=likeness.expected,
        patches=patches if wide else None,
        design_effect=wide[1].design_effect if wide else 1.0,
    )
    return [(probe, finding) for probe in probes]


def _with_levels_of(working: WorkingModel, codes: Ints) -> WorkingModel:
    with suppress(CannotRun):
        if codes.max() + 1 < len(codes) and (ratio := working.solver.group_intercepts(codes).variance_ratio):
            return working.with_random_intercepts(codes, ratio)
    return working
