"""Which rows are held out together. Every model gets the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category
from linecheck.models.frame import ModelFrame
from linecheck.schemas.compare import HeldOut
from linecheck.stats.groups import places_in_groups

FOLDS = 5
# With one cluster held out, a fit needs two more.
FEWEST_CLUSTERS = 3
# In time, this share of the rows is only ever fitted to, so that the first forecasts rest on enough.
FIRST_SHARE = 0.5
# Folds are of use if this share of their rows can be predicted. A level that only held-out rows have cannot be.
LEAST_PREDICTABLE = 0.5
# In place of a fold: for rows that every fit sees, and for those whose cluster or time the folds do not know.
ONLY_FITTED, UNPLACED = -1, -2


@dataclass(frozen=True)
class Folds:
    held_out: HeldOut
    of_row: Ints
    """For each row of the table, its fold, `ONLY_FITTED` or `UNPLACED`."""
    grouping: str = ""
    """The name of the clusters that are held out whole."""

    @property
    def numbers(self) -> list[int]:
        return [fold for fold in np.unique(self.of_row).tolist() if fold >= 0]

    def is_unseen(self, fold: int) -> Bools:
        """Return the table's rows that the fit for this fold must not see, which in time are all from then on."""
        is_held_out = self.of_row >= fold if self.held_out == "later_rows" else self.of_row == fold
        return np.asarray(is_held_out | (self.of_row == UNPLACED))

    def predictable(self, frame: ModelFrame, fold: int) -> Ints:
        """Return the positions in the frame of this fold's rows, less those with a level that its fit lacks."""
        is_seen, is_scored = ~self.is_unseen(fold)[frame.rows], self.of_row[frame.rows] == fold
        for value in (*frame.variables.values(), *frame.absorbed):
            if isinstance(value, Category):
                is_scored &= np.bincount(value.codes[is_seen], minlength=len(value.levels))[value.codes] > 0
        return frame.selection.without_repeats(np.flatnonzero(is_scored))


def choose_folds(frames: list[ModelFrame], rng: np.random.Generator) -> Folds:
    """Hold out whole clusters or regions, or later rows, or single rows: the first that every model can predict."""
    for folds in _dependent_folds(frames, rng):
        if all(_share_predictable(folds, frame) >= LEAST_PREDICTABLE for frame in frames):
            return folds
    table, rows = frames[0].table, np.unique(np.concatenate([frame.rows for frame in frames]))
    return Folds("rows", _on_table(table.n_rows, rows, rng.permutation(len(rows)) % FOLDS))


def _dependent_folds(frames: list[ModelFrame], rng: np.random.Generator) -> Iterator[Folds]:
    for frame in frames:
        if (clusters := frame.clusters) is not None and len(clusters.levels) >= FEWEST_CLUSTERS:
            of_cluster = rng.permutation(len(clusters.levels)) % FOLDS
            yield Folds(
                "clusters", _on_table(frame.table.n_rows, frame.rows, of_cluster[clusters.codes]), clusters.name
            )
    for frame in frames:
        if frame.places is not None:
            regions = frame.places.regions.codes
            of_region = rng.permutation(regions.max() + 1) % FOLDS
            yield Folds("clusters", _on_table(frame.table.n_rows, frame.rows, of_region[regions]), "region of the map")
    for frame in frames:
        if frame.is_ordered:
            yield Folds("later_rows", _on_table(frame.table.n_rows, frame.rows, _blocks(_share_before(frame))))


def _share_before(frame: ModelFrame) -> Floats:
    """Return the share of the rows that come before each one. Without times, each series is counted by itself."""
    if frame.times is not None:
        return np.searchsorted(frame.times.values, frame.times.values) / frame.n
    units = np.zeros(frame.n, np.intp) if frame.units is None else frame.units.codes
    return places_in_groups(units) / np.bincount(units)[units]


def _blocks(share_before: Floats) -> Ints:
    blocks = np.floor((share_before - FIRST_SHARE) / (1 - FIRST_SHARE) * FOLDS + 1e-9).astype(np.intp)
    return np.maximum(blocks, ONLY_FITTED)


def _on_table(n_rows: int, rows: Ints, folds: Ints) -> Ints:
    of_row = np.full(n_rows, UNPLACED)
    of_row[rows] = folds
    return of_row


def _share_predictable(folds: Folds, frame: ModelFrame) -> float:
    held_out = np.count_nonzero(folds.of_row[np.unique(frame.rows)] >= 0)
    return sum(len(folds.predictable(frame, fold)) for fold in folds.numbers) / max(int(held_out), 1)
