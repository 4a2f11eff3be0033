"""Smoothers and densities for plots."""

import math

import numpy as np

from app.arrays import Floats, Ints

GRID = np.linspace(0, 1, 40)
BINS = 400
SPAN, FEWEST_NEIGHBOURS = 2 / 3, 20


def lowess(x: Floats, y: Floats, ordered: Floats, ignored: Ints) -> tuple[Floats, Floats]:
    """Local lines with tricube weights over the nearest two thirds of the rows, on a grid; binned when large.

    `ordered` is `x`, sorted. Leaving out the `ignored` rows stands in for Cleveland's robustness steps.
    """
    low, width = ordered[0], ordered[-1] - ordered[0]
    ordered, u = (ordered - low) / width, (x - low) / width
    window = max(int(SPAN * len(x)), min(len(x) - 1, FEWEST_NEIGHBOURS))
    # Half the grid follows the data, so that a long tail does not take every point.
    grid = (GRID + ordered[(GRID * (len(x) - 1)).astype(np.intp)]) / 2
    first = np.minimum(np.searchsorted(ordered[: len(x) - window] + ordered[window:], 2 * grid), len(x) - window - 1)
    reach = np.maximum(grid - ordered[first], ordered[first + window] - grid) * 1.05 + 1e-6
    counts = np.ones(len(x))
    counts[ignored] = 1e-6
    y = y * counts
    if len(x) > BINS:
        bins = (u * BINS).astype(np.intp)
        counts, u, y = (np.bincount(bins, values).astype(float) for values in (counts, u * counts, y))
        u /= counts + 1e-300
        reach += 1 / BINS
    distance = np.abs(u - grid[:, None])
    distance /= reach[:, None]
    weights = np.maximum(1 - distance * distance * distance, 0)
    weights *= weights * weights
    total, sum_u, sum_uu, sum_y, sum_uy = np.array([counts, counts * u, counts * u * u, y, u * y]) @ weights.T
    mean_u, mean_y = sum_u / total, sum_y / total
    slope = (sum_uy / total - mean_u * mean_y) / (sum_uu / total - mean_u**2 + 1e-3 * reach**2)
    return low + width * grid, mean_y + slope * (grid - mean_u)


def density(values: Floats, spread: float, grid: Floats) -> Floats:
    """A Gaussian kernel density on an even grid, with Silverman's bandwidth."""
    step = grid[1] - grid[0]
    position = np.clip((values - grid[0]) / step, 0, len(grid) - 1.000001)
    below = position.astype(np.intp)
    share = position - below
    mass = np.bincount(below, 1 - share, len(grid)) + np.bincount(below + 1, share, len(grid))
    bandwidth = max(0.9 * spread * len(values) ** -0.2 / step, 0.8)
    kernel = np.exp(-0.5 * (np.arange(1 - len(grid), len(grid)) / bandwidth) ** 2)
    return np.convolve(mass, kernel, "valid") / (len(values) * bandwidth * step * math.sqrt(2 * math.pi))
