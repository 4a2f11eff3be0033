"""Smoothers and densities for plots."""

import math

import numpy as np

from linecheck.arrays import Floats, Ints

GRID = np.linspace(0, 1, 25)
FEWEST_BINS, MOST_BINS = 60, 400
SPAN, FEWEST_NEIGHBOURS = 2 / 3, 20


class Lowess:
    """Local lines with tricube weights over the nearest two thirds of the rows, on a grid, from binned rows.

    `ordered` is `x`, sorted. Leaving out the `ignored` rows stands in for Cleveland's robustness steps.
    """

    def __init__(self, x: Floats, ordered: Floats, ignored: Ints) -> None:
        n, low, high = len(x), ordered.item(0), ordered.item(-1)
        window, count = max(int(SPAN * n), min(n - 1, FEWEST_NEIGHBOURS)), min(max(n // 10, FEWEST_BINS), MOST_BINS)
        # Half the grid follows the data, so that a long tail does not take every point.
        self.grid = grid = (low + (high - low) * GRID + ordered[(GRID * (n - 1)).astype(np.intp)]) / 2
        first = (ordered[: n - window - 1] + ordered[window:-1]).searchsorted(2 * grid)
        unit = count / (high - low)
        reach = np.maximum(grid - ordered[first], ordered[first + window] - grid) * (1.05 * unit) + 1
        u = (x - low) * unit
        self._bins = bins = u.astype(np.intp)
        bins[ignored] = count + 1
        sizes = np.bincount(bins)[: count + 1]
        self._filled = filled = np.flatnonzero(sizes)
        sizes = sizes[filled].astype(float)
        offsets = np.bincount(bins, u)[filled] / sizes - ((grid - low) * unit)[:, None]
        offsets /= reach[:, None]
        squares = offsets * offsets
        weights = np.maximum(1 - squares * np.abs(offsets), 1e-3)
        weights *= weights * weights
        tilted = weights * offsets
        total, lean, spread = weights @ sizes, tilted @ sizes, (weights * squares) @ sizes
        spread += 1e-3 * total
        determinant = total * spread - lean * lean + 1e-300
        self._operator = weights * (spread / determinant)[:, None] - tilted * (lean / determinant)[:, None]

    def heights(self, y: Floats) -> Floats:
        return self._operator @ np.bincount(self._bins, y)[self._filled]


def density(ordered: Floats, spread: float, grid: Floats) -> Floats:
    """A Gaussian kernel density of sorted values, on an even grid that spans them, with Silverman's bandwidth."""
    step = grid[1] - grid[0]
    # The values between two places of the grid are shared out to both, by how near they lie to each.
    ends = np.append(ordered.searchsorted(grid[:-1]), len(ordered))
    counts = np.diff(ends)
    totals = np.diff(np.append(0, np.cumsum(ordered - grid[0]))[ends]) / step
    upper = totals - counts * np.arange(len(counts))
    mass = np.maximum(np.append(counts - upper, 0) + np.append(0, upper), 0)
    bandwidth = max(0.9 * spread * len(ordered) ** -0.2 / step, 0.8)
    kernel = np.exp(-0.5 * (np.arange(1 - len(grid), len(grid)) / bandwidth) ** 2)
    return np.convolve(mass, kernel, "valid") / (len(ordered) * bandwidth * step * math.sqrt(2 * math.pi))
