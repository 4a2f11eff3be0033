"""The effect without the few rows, or the one cluster, that pull it most. Each is the largest move of many."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats, Ints
from linecheck.checks.data_quality.missing_codes import MissingCodes
from linecheck.checks.influence.findings import Outliers
from linecheck.edits.changes import without_rows
from linecheck.prose import count, quote, shorten
from linecheck.schemas.effects import StressKind
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.stress import Edit, Move, Stressed, edited, is_nearly_clear, sizes_of_moves
from linecheck.verdicts.assessment import Assessment

MOST_ROWS, ROWS_FOR_EACH = 3, 20
# The largest pulls come from the largest residuals, so only so many are dealt out again.
SHUFFLES, LARGEST_RESIDUALS = 2000, 60
# Rows that are chosen to move an unclear effect often make it just clear, so it must become far clearer than that.
PLAIN_P = 0.001
FEWEST_CLUSTERS, CLUSTERS_TRIED = 4, 4


def rows(given: Measured, assessment: Assessment) -> Stressed | None:
    working, usable = given.model.working, given.figures.usable
    errors, free = given.intervals.standard_errors, np.sqrt(np.maximum(1 - working.leverage, 1e-9))
    most = int(np.clip(working.n // ROWS_FOR_EACH, 1, MOST_ROWS))
    i = max(usable, key=lambda i: np.abs(given.pulls(i) / free**2).max() / errors[i])
    reach, residuals = (each / free for each in given.equations.along(given.estimates.directions[i]))
    positions = _strongest(reach * residuals, most)
    pull = abs(float(reach[positions] @ residuals[positions]))
    # Rows that hide each other pull little one by one, and the checks have found them with a null of their own.
    for finding in assessment.causes:
        if isinstance(finding, MissingCodes) or (isinstance(finding, Outliers) and finding.is_apart):
            change = finding.change if isinstance(finding, Outliers) else None
            if change is None or (np.abs(given.estimates.directions[usable, : len(change)] @ change) >= pull / 2).any():
                is_error = isinstance(finding, MissingCodes) or finding.is_gross
                return _without_rows(
                    given, finding.positions, finding.p, is_error, 1 - given.context.options.confidence
                )
    p = _chance_of_pull(reach, residuals, most, pull, given.context.options.seed)
    return _without_rows(given, positions, p * len(usable), False, PLAIN_P)


def cluster(given: Measured, _: Assessment) -> Stressed | None:
    clusters = given.frame.clusters
    if clusters is None or not FEWEST_CLUSTERS <= len(clusters.levels) < given.frame.n:
        return None
    usable, errors = given.figures.usable, given.intervals.standard_errors
    i = max(usable, key=lambda i: np.abs(np.bincount(clusters.codes, given.pulls(i))).max() / errors[i])
    shares = np.bincount(clusters.codes, given.reach(i) ** 2)
    # A cluster that steers the fit has its own residuals fitted away, so it is also sought by its weight.
    suspects = (
        np.argsort(-np.abs(each))[:CLUSTERS_TRIED] for each in (np.bincount(clusters.codes, given.pulls(i)), shares)
    )
    code = max(np.union1d(*suspects).tolist(), key=lambda code: abs(_move_without(given, i, clusters.codes == code)))
    which = f"{shorten(clusters.name)} {quote(clusters.levels[code])}"
    stress = _without(given, "cluster", which, np.flatnonzero(clusters.codes == code), PLAIN_P)
    share, after, moves = shares[code] / shares.sum(), stress.figures, []
    for move in stress.moves:
        # Two nested estimates differ by the share of the information that the cluster holds.
        distance = abs(after.values[move.place] - given.figures.values[move.place])
        t = distance / (after.intervals.standard_errors[move.place] * math.sqrt(max(share, 1 / len(shares))))
        p = 2 * float(special.stdtr(after.intervals.df[move.place], -t))
        # Half the allowance is spread evenly over the clusters, and half by how much each can move the effect.
        moves.append(replace(move, p=p * len(usable) * 2 / (share + 1 / len(shares))))
    return replace(stress, moves=moves, advice=f"Look into {which}, and report both.")


def _strongest(pulls: Floats, most: int) -> Ints:
    """Returns the rows that together pull furthest one way."""
    up, down = (np.argpartition(-side * pulls, most)[:most] for side in (1, -1))
    return up if pulls[up].sum() >= -pulls[down].sum() else down


def _chance_of_pull(reach: Floats, residuals: Floats, most: int, pull: float, seed: int) -> float:
    """Returns how often the strongest rows would pull so far if the residuals fell on the rows at random."""
    sizes = np.sort(np.abs(residuals))[-LARGEST_RESIDUALS:]
    rng, reaches = np.random.default_rng(seed), np.sort(np.abs(reach))
    if sizes[-most:].sum() * reaches[-1] < pull:
        return 0.0
    # One draw gives both the row and the sign.
    draws = rng.integers(2 * len(reaches), size=(SHUFFLES, len(sizes)))
    dealt = np.sort(np.concatenate([reaches, -reaches])[draws] * sizes, axis=1)
    return float(np.mean(np.maximum(dealt[:, -most:].sum(axis=1), -dealt[:, :most].sum(axis=1)) >= pull))


def _move_without(given: Measured, i: int, is_own: Bools) -> float:
    move = 0.0
    for working, direction in given.equations.by_block(given.estimates.directions[i]):
        basis = working.basis[is_own]
        left = np.eye(working.width) * (1 + 1e-6) - basis.T @ basis
        move += float(direction @ np.linalg.solve(left, working.residuals[is_own] @ basis))
    return move


def _without_rows(given: Measured, positions: Ints, p: float, is_error: bool, level: float) -> Stressed:
    which = count(len(positions), "row")
    stress = _without(given, "rows", which, positions, level)
    if len(positions) <= MOST_ROWS:
        stress = replace(stress, in_full=f"without {given.context.rows_in_words(positions)}")
    them = "that row" if len(positions) == 1 else "those rows"
    return replace(
        stress,
        moves=[replace(move, p=p) for move in stress.moves],
        advice="" if is_error and stress.moves else f"Look into {them}, and report both.",
        doubts_lost_result=False,
    )


def _without(given: Measured, kind: StressKind, which: str, positions: Ints, level: float) -> Stressed:
    """A move is no alarm if the effect was unclear, and does not become clear at this level."""
    frame, edit = given.frame, Edit(fields=without_rows(given.frame, positions))
    # No model can leave out only some of the copies of a row that frequency weights repeat.
    spec = edited(frame, edit) if np.isin(frame.rows, frame.rows[positions]).sum() == len(positions) else None
    after = given.under(spec) if spec else None
    if after is None or not after.is_comparable_with(given):
        after = given.under(frame.take(np.delete(np.arange(frame.n), positions)))
    before, figures = given.figures, after.figures
    sizes = []
    if after.is_comparable_with(given):
        errors = np.fmin(before.intervals.standard_errors, figures.intervals.standard_errors)
        sizes = sizes_of_moves(before, figures, errors)
    stress = Stressed(kind, f"without {which}", figures, [Move(i, size, 1.0) for i, size in sizes[:1]], spec, edit)
    if not sizes:
        return replace(stress, at_least="warn")
    return stress if is_nearly_clear(given, before) or figures.p_value() < level else replace(stress, at_most="pass")
