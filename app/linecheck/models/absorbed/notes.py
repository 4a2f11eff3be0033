"""What is reported about absorbed levels, and what was taken for granted because of them."""

import numpy as np

from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import Groups
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Action, Note
from linecheck.schemas.fit import AbsorbedLevels
from linecheck.stats.absorption import Absorption


def absorbed_levels(frame: ModelFrame) -> list[AbsorbedLevels]:
    return [AbsorbedLevels(name=g.name, levels=len(g.levels), singletons=_singletons(g)) for g in frame.absorbed]


def absorption_notes(frame: ModelFrame) -> list[Note]:
    notes, guesses, actions = [], [], []
    if frame.clusters is not None and frame.absorbed and frame.spec.cluster_by is None:
        guesses.append(f"{quote(frame.clusters.name)} was taken as the cluster")
        actions.append(Action("Cluster by another column", "/model/cluster_by"))
    if frame.specification.is_order_implied:
        guesses.append(f"{quote(frame.spec.order_by)} was taken as the time")
        actions.append(Action("Name another time", "/model/order_by"))
    if guesses:
        notes.append(
            Note(code="panel_implied", message=f"As is usual in a panel, {listing(guesses)}.", actions=actions)
        )
    if alone := [f"{count(found, 'level')} of {quote(g.name)}" for g in frame.absorbed if (found := _singletons(g))]:
        message = (
            f"There is only one row in {listing(alone)}. Such a row is fitted exactly by its own intercept, so it says "
            "nothing about the coefficients and cannot be checked."
        )
        notes.append(Note(code="singletons", message=message))
    return notes


def absorbed_columns(frame: ModelFrame, coefficients: Coefficients) -> dict[tuple[str, ...], list[int]]:
    """Returns the columns of the design that levels fit entirely, by the names of the groups that do so."""
    found: dict[tuple[str, ...], list[int]] = {}
    if not (frame.absorbed and coefficients.aliased):
        return found
    left, matrix = np.array(coefficients.aliased), frame.design_matrix()
    for groups in [*((one,) for one in frame.absorbed), frame.absorbed]:
        columns = matrix[:, left].T
        columns = Absorption.of([one.codes for one in groups]).residuals(columns - columns[:, :1])
        if not (is_left := columns.any(axis=1)).all():
            found[tuple(one.name for one in groups)], left = left[~is_left].tolist(), left[is_left]
    return found


def _singletons(groups: Groups) -> int:
    return int(np.count_nonzero(groups.sizes == 1))
