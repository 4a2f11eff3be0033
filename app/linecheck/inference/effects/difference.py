"""How far chance alone sets apart two models' estimates of one effect, from the same data (Hausman 1978)."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel


def chance_sd(
    models: tuple[FittedModel, FittedModel], directions: tuple[Floats, Floats], errors: tuple[float, float]
) -> float:
    """Returns the SD of the difference, given each estimate's direction and recommended standard error.

    Each row pulls on both estimates, and the difference is the sum of what its two pulls differ by. Neither model need
    be the more precise one. Rows that the second leaves out are held to be faults, and so are no part of chance.
    """
    first, second = map(_pulls, models, directions)
    is_shared = np.bincount(models[1].frame.rows, minlength=len(first)) > 0
    if mixed := next((model.frame for model in models if model.frame.random), None):
        first, second = _by_cluster(mixed, first * is_shared), _by_cluster(mixed, second)
        is_shared = np.ones(len(first), bool)
    # Dependence between rows widens the difference as it does the estimates, so the pulls are scaled to their errors.
    scales = [error / (np.linalg.norm(pulls) or error) for error, pulls in zip(errors, (first, second), strict=True)]
    if models[1].frame.n < models[0].frame.n:
        scales[0] = scales[1]  # The first error is mostly that of the rows left out.
    return float(np.linalg.norm((scales[0] * first - scales[1] * second)[is_shared]))


def _by_cluster(frame: ModelFrame, pulls: Floats) -> Floats:
    """A mixed model's pulls are shared out within each group, so only the groups' totals can be set side by side."""
    assert frame.clusters is not None
    codes = np.full(len(pulls), len(frame.clusters.levels))
    codes[frame.rows] = frame.clusters.codes
    return np.bincount(codes, pulls).astype(float)


def _pulls(model: FittedModel, direction: Floats) -> Floats:
    """Returns each row's share of an estimate's error, by its index in the data as sent."""
    working, rows, n = model.working, model.frame.rows, model.frame.table.n_rows
    pulls = working.basis @ direction * working.residuals * working.unit
    # A row that frequency weights repeat stands for as many independent ones.
    return np.bincount(rows, pulls, n) / np.sqrt(np.maximum(np.bincount(rows, minlength=n), 1))
