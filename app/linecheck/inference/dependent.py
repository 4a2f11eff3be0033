"""Covariances for rows that fall in clusters, one way or two, or lie on a map."""

from collections.abc import Callable
from dataclasses import replace

from linecheck.arrays import Floats, Ints
from linecheck.models.estimating import Scored
from linecheck.models.frame import ModelFrame
from linecheck.models.working import WorkingModel
from linecheck.stats import multiway, sandwich
from linecheck.stats.absorbed_errors import beside_dummies
from linecheck.stats.sandwich import Covariance
from linecheck.stats.spatial_errors import spatial_covariance


def with_levels(working: WorkingModel, covariance_of: Callable[[Floats], Covariance]) -> Covariance:
    """Returns a covariance that is worked out from a basis, with any absorbed levels in it if they are few."""
    dummies = working.solver.levels.basis
    return covariance_of(working.basis) if dummies is None else beside_dummies(working.basis, dummies, covariance_of)


def declared_ways(frame: ModelFrame) -> list[Ints]:
    return [clusters.codes for clusters in frame.cluster_ways]


def spatial_ways(frame: ModelFrame) -> list[Ints]:
    """Returns the regions of the map, and the first clusters that spread over several of them."""
    assert frame.places is not None
    regions = frame.places.regions.codes
    return [regions, *(codes for codes in declared_ways(frame) if not multiway.is_nested(codes, regions))][:2]


def cr1(model: Scored) -> Covariance:
    working = model.working
    return multiway.cr1(working.basis, working.residuals * working.unit, declared_ways(model.frame), working.df)


def cr2(model: Scored) -> Covariance:
    ways = _crossing(declared_ways(model.frame))
    if len(ways) == 1:
        return _by_clusters(model.working, ways[0])
    by_cell = _by_cells(model.working, cells := multiway.cells_of(*ways))
    first, second = (_one_of_two(model.working, codes, cells, by_cell) for codes in ways)
    return multiway.two_way(first, second, by_cell)


def spatial(model: Scored) -> Covariance:
    places, working = model.frame.places, model.working
    assert places is not None
    regions, *others = spatial_ways(model.frame)
    by_region = spatial_covariance(
        working.basis, working.residuals * working.unit, places.regions, working.solver.root_weights, places.occasions
    )
    if not others:
        return by_region
    by_cluster = _by_clusters(working, others[0])
    if multiway.is_nested(regions, others[0]):
        return by_cluster
    return multiway.two_way(by_region, by_cluster, _by_cells(working, multiway.cells_of(regions, others[0])))


def _crossing(ways: list[Ints]) -> list[Ints]:
    """Clusters that lie within the other way's add nothing to them."""
    if len(ways) == 1 or multiway.is_nested(ways[1], ways[0]):
        return ways[:1]
    return ways[1:] if multiway.is_nested(*ways) else ways


def _by_clusters(working: WorkingModel, codes: Ints) -> Covariance:
    fills_absorbed = working.frame.spec.standard_errors == "auto"
    return working.solver.clustered(working.residuals * working.unit, codes, working.cr2_weights, fills_absorbed)


def _by_cells(working: WorkingModel, cells: Ints) -> Covariance:
    if cells.max() + 1 < working.n:
        return _by_clusters(working, cells)
    return sandwich.heteroskedastic(working.basis, working.residuals * working.unit, working.leverage, working.df, 2)


def _one_of_two(working: WorkingModel, codes: Ints, cells: Ints, by_cell: Covariance) -> Covariance:
    """What a cluster's rows share counts for as much as they can move the estimates, and the rest as its cells do."""
    if (reach := working.solver.reach_within(codes)) is None:
        return _by_clusters(working, codes)
    narrowed = working.solved_by(replace(working.solver, basis=reach))
    shared = _by_clusters(narrowed, codes)
    return replace(shared, meat=shared.meat - _by_cells(narrowed, cells).meat + by_cell.meat)
