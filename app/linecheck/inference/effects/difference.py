"""How far chance alone sets apart two models' estimates of one effect, from the same data (Hausman 1978)."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.frame import ModelFrame

# With fewer clusters their totals say too little, and the rows' pulls stand in for them.
FEWEST_CLUSTERS = 10


def chance_sd(
    frames: tuple[ModelFrame, ModelFrame], pulls: tuple[Floats, Floats], errors: tuple[float, float]
) -> float:
    """Returns the SD of the difference, given each row's pull on each estimate and their recommended standard errors.

    The difference is the sum of what each row's two pulls differ by, so neither model need be the more precise one.
    """
    first, second = map(_by_row_as_sent, frames, pulls)
    frame, clusters = frames[0], frames[0].clusters
    # A mixed model's pulls are shared out within each group, so only the groups' totals can be set side by side.
    if clusters is not None and (frame.random or len(clusters.levels) >= FEWEST_CLUSTERS):
        codes = np.full(len(first), len(clusters.levels))
        codes[frame.rows] = clusters.codes
        first, second = np.bincount(codes, first).astype(float), np.bincount(codes, second).astype(float)
    elif frame.selection.has_repeats:
        # A row that frequency weights repeat stands for as many independent ones.
        roots = np.sqrt(np.maximum(np.bincount(frame.rows, minlength=len(first)), 1))
        first, second = first / roots, second / roots
    # Dependence between rows widens the difference as it does the estimates, so the pulls are scaled to their errors.
    scales = [error / (np.linalg.norm(each) or error) for error, each in zip(errors, (first, second), strict=True)]
    return float(np.linalg.norm(scales[0] * first - scales[1] * second))


def _by_row_as_sent(frame: ModelFrame, pulls: Floats) -> Floats:
    return np.bincount(frame.rows, pulls, frame.table.n_rows).astype(float)
