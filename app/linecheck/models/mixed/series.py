"""How much of the likeness between neighbours in time a group's own random effects can pass for."""

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.models.mixed.random_design import RandomDesign


def share_left_to_lag(design: RandomDesign, earlier: Ints | slice, later: Ints | slice) -> float:
    """Return the share of the information on a lag that is left once the variances are estimated.

    With a random intercept and T rows in each group it is 1 − 2/T, so two rows say nothing of their order.
    """
    n, pairs = len(design.codes), len(design.codes[later])
    taken, overlaps, effects = 0.0, 0.0, 0
    for column, groups in _orthonormal_within_groups(design):
        overlap = float(column[earlier] @ column[later])
        taken, overlaps, effects = taken + overlap**2 / max(groups, 1), overlaps + overlap, effects + groups
    return 1 - 2 * (taken + overlaps**2 / max(n - effects, 1)) / pairs


def _orthonormal_within_groups(design: RandomDesign) -> list[tuple[Floats, int]]:
    """Return each effect's column net of the earlier ones, with the number of groups in which any of it is left."""
    codes, found = design.codes, list[tuple[Floats, int]]()
    for column in design.columns.T:
        for earlier, _ in found:
            column = column - earlier * np.bincount(codes, earlier * column)[codes]
        squares = np.bincount(codes, column**2)
        is_left = squares > 1e-12
        found.append((column / np.sqrt(np.where(is_left, squares, np.inf))[codes], int(is_left.sum())))
    return found
