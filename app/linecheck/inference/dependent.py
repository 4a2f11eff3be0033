"""Covariances for rows that fall in clusters, one way or two, or lie on a map."""

from collections.abc import Callable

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
    first, *others = declared_ways(model.frame)
    return _crossed(model, first, _by_clusters(model, first), others)


def spatial(model: Scored) -> Covariance:
    places, working = model.frame.places, model.working
    assert places is not None
    regions, *others = spatial_ways(model.frame)
    by_region = spatial_covariance(
        working.basis, working.residuals * working.unit, places.regions, working.solver.root_weights, places.occasions
    )
    return _crossed(model, regions, by_region, others)


def _by_clusters(model: Scored, codes: Ints) -> Covariance:
    working = model.working
    return working.solver.clustered(
        working.residuals * working.unit, codes, working.cr2_weights, model.frame.spec.standard_errors == "auto"
    )


def _crossed(model: Scored, first: Ints, by_first: Covariance, others: list[Ints]) -> Covariance:
    """Adds a second way, if there is one. Clusters that lie within the other way's add nothing to them."""
    if not others or multiway.is_nested(second := others[0], first):
        return by_first
    if multiway.is_nested(first, second):
        return _by_clusters(model, second)
    working, cells = model.working, multiway.cells_of(first, second)
    if cells.max() + 1 < working.n:
        by_cell = _by_clusters(model, cells)
    else:
        by_cell = sandwich.heteroskedastic(
            working.basis, working.residuals * working.unit, working.leverage, working.df, 2
        )
    return multiway.two_way(by_first, _by_clusters(model, second), by_cell)
