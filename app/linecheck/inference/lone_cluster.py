"""Estimates that rest on one cluster, as that of a law in one state does.

That cluster's own error is fitted away, so no cluster-robust covariance sees it. The same pattern of times is tried in
each other cluster instead, as a placebo (Conley and Taber 2011).
"""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import Groups
from linecheck.models.terms import TermSpace
from linecheck.stats.multiway import is_nested
from linecheck.stats.sandwich import Covariance

# An estimate rests on a cluster whose rows give it this share of its classical variance.
LONE_SHARE = 0.6
FEWEST_PLACEBOS = 2


@dataclass(frozen=True)
class LoneCluster:
    term: str
    cluster: int
    direction: Floats
    """The estimate's, in the working model's basis."""


def lone_clusters(context: Context) -> list[LoneCluster]:
    """Returns one for each term and cluster. Terms that only give each cluster its own level or trend do not count."""
    clusters, comparisons, basis = context.frame.clusters, context.comparisons, context.model.working.basis
    if clusters is None:
        return []
    labels = {term.label for term in context.terms if not _is_for_each(context.frame, term, clusters)}
    is_read = np.array([term is not None and term.label in labels for term in comparisons.terms])
    found: dict[tuple[str, int], LoneCluster] = {}
    for cluster in np.flatnonzero(np.bincount(clusters.codes, np.vecdot(basis, basis)) > LONE_SHARE).tolist():
        pulls = basis[clusters.codes == cluster] @ comparisons.directions[is_read].T
        for j in np.flatnonzero(is_read)[np.vecdot(pulls.T, pulls.T) > LONE_SHARE].tolist():
            label = (term := comparisons.terms[j]) and term.label
            found.setdefault((str(label), cluster), LoneCluster(str(label), cluster, comparisons.directions[j]))
    return list(found.values())


def _is_for_each(frame: ModelFrame, term: TermSpace, clusters: Groups) -> bool:
    values = (frame.variables[variable.text] for variable in term.block.term)
    return any(isinstance(value, Category) and is_nested(value.codes, clusters.codes) for value in values)


def with_placebos(context: Context, lone: LoneCluster, covariance: Covariance) -> Covariance:
    """Raises the estimate's variance to that of its placebos, if rows can be matched in time across the clusters."""
    working, clusters, times = context.model.working, context.frame.clusters, _occasions(context.frame)
    if clusters is None or times is None:
        return covariance
    is_own, pulls = clusters.codes == lone.cluster, working.basis @ lone.direction
    pattern = np.bincount(times[is_own], pulls[is_own], times.max() + 1)[times]
    cells = np.unique(clusters.codes * (times.max() + 1) + times, return_inverse=True)[1]
    weights = pattern / np.bincount(cells)[cells]
    # A cluster that lacks some of the times gives part of a placebo, and counts as that part of one.
    parts = np.bincount(clusters.codes, weights * pattern)
    placebos = np.delete(np.bincount(clusters.codes, weights * working.residuals * working.unit), lone.cluster)
    count = float(parts.sum() / (parts[lone.cluster] or np.inf)) - 1
    if count < FEWEST_PLACEBOS:
        return covariance
    own = pulls[is_own] @ working.basis[is_own]
    share = float(own @ lone.direction)
    wanted = float(placebos @ placebos) / (count - 1) / share
    lacking = max(wanted - float(covariance.standard_errors(lone.direction[None])[0]) ** 2, 0)
    own /= share

    def df(contrasts: Floats) -> Floats:
        is_alike = (contrasts @ own) ** 2 > LONE_SHARE * np.vecdot(contrasts, contrasts) * (own @ own)
        return np.where(is_alike, np.fmin(covariance.df(contrasts), count - 1), covariance.df(contrasts))

    return replace(covariance.plus(lacking * np.outer(own, own)), df=df)


def _occasions(frame: ModelFrame) -> Ints | None:
    if frame.times is not None:
        return np.unique(frame.times.values, return_inverse=True)[1]
    assert frame.clusters is not None
    return next((groups.codes for groups in frame.absorbed if not is_nested(groups.codes, frame.clusters.codes)), None)
