"""Separation: rows that the predictors tell apart perfectly, so that some estimates run off to infinity.

It exists exactly when some direction of the coefficients moves some rows towards the end of the scale where their
responses lie, and moves no other row at all (Albert and Anderson 1984; Konis 2007).
"""

from dataclasses import dataclass

import numpy as np
import scipy

from linecheck.arrays import Bools, Floats
from linecheck.models.glm.irls import Iterate, Problem, projection_onto

# A row whose score is below this share of the largest is lost in rounding, and proves nothing.
SMALLEST_PROOF = 1e-6
# A direction that moves the rows by less than this share of its length does not move them.
NO_MOVEMENT = 1e-7


@dataclass(frozen=True)
class Separation:
    rows: Bools
    """The rows whose fitted means tend to exactly their responses."""
    free_directions: Floats
    """Shape (p, k), orthonormal: the coordinates in the basis that the other rows leave undetermined."""


def find_separation(point: Iterate, basis: Floats) -> Separation | None:
    """`point` is where the fit ended, and `basis` is an orthonormal basis of the design.

    The fit nearly always proves that there is none. A linear program decides only the rows that it leaves in doubt.
    """
    sides = sides_of(point.problem)
    if not sides.any():
        return None
    in_doubt = ~_proven_to_overlap(point, basis, sides)
    free = _free_directions(basis, in_doubt)
    if not free.shape[1]:
        return None
    moves = sides[in_doubt, None] * (basis[in_doubt] @ free)
    rows = np.zeros(len(sides), bool)
    rows[in_doubt] = _movable(moves, (point.linear - point.problem.offset) @ basis @ free)
    free = _free_directions(basis, rows)
    return Separation(rows, free) if free.shape[1] else None


def sides_of(problem: Problem) -> Floats:
    """-1 for a response that only an infinitely low linear predictor fits, 1 for an infinitely high one, else 0."""
    sides = np.zeros(len(problem.observed))
    for limit in problem.link.limits:
        sides += (problem.observed == limit) * (1.0 if limit else -1.0)
    return sides


def _proven_to_overlap(point: Iterate, basis: Floats, sides: Floats) -> Bools:
    """Rows that no separating direction can move.

    What a least-squares step leaves of the scores is orthogonal to the design. If each of these remainders still
    pulls towards its row's side, then no direction can move one of the rows that way without moving another back.
    """
    project, weights, residuals = projection_onto(basis), point.working_weights, point.working_residuals
    is_proven = (sides == 0) | (np.abs(point.scores) > SMALLEST_PROOF * np.abs(point.scores).max())
    while is_proven.any():
        remainders = residuals - project(residuals, weights * is_proven)
        fails = is_proven & (sides * remainders < sides * residuals / 2)
        if not fails.any():
            break
        is_proven &= ~fails
    return is_proven


def _free_directions(basis: Floats, left_out: Bools) -> Floats:
    """The null space of the other rows. The basis is orthonormal, so it lies wholly in the rows left out."""
    shares, directions = np.linalg.eigh(basis[left_out].T @ basis[left_out])
    nearly = directions[:, shares > 1 - 1e-6]
    if not nearly.shape[1]:
        return nearly
    # Squares lose half the digits, so the few candidates are measured again on the other rows themselves.
    moved = np.vstack([basis[~left_out] @ nearly, np.zeros((nearly.shape[1],) * 2)])
    _, lengths, rotation = np.linalg.svd(moved, full_matrices=False)
    return nearly @ rotation[lengths < NO_MOVEMENT**1.5].T


def _movable(moves: Floats, fitted: Floats) -> Bools:
    """The largest set of rows that one direction moves forwards while it moves none back.

    Row i is moved by `moves[i] @ direction`. The `fitted` direction usually moves them all, and saves the search.
    """
    lengths = np.linalg.norm(moves, axis=1)
    can_move = lengths > NO_MOVEMENT * lengths.max()
    units = moves * (can_move / np.maximum(lengths, 1e-300))[:, None]
    if (units[can_move] @ fitted > NO_MOVEMENT * np.linalg.norm(fitted)).all():
        return can_move
    moved = np.zeros(len(moves), bool)
    # Rows that have been moved need no more care: enough of the earlier direction keeps them ahead.
    while (remaining := can_move & ~moved).any():
        distinct = np.unique(units[remaining].round(12), axis=0)
        best = scipy.optimize.linprog(-distinct.sum(axis=0), -distinct, np.zeros(len(distinct)), bounds=(-1, 1))
        newly = remaining & (units @ best.x > 10 * NO_MOVEMENT) if best.success else np.zeros(len(moves), bool)
        if not newly.any():
            break
        moved |= newly
    return moved
