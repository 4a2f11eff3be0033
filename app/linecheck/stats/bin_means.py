"""Tests on the means of a few bins of rows, which may depend on one another within clusters."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.stats.outcome import Outcome, f_test, t_test

# A bin with more than this share of its weight in one cluster cannot show how much clusters differ.
LONE_SHARE = 0.999


class Contrast(NamedTuple):
    estimate: float
    standard_error: float
    test: Outcome


@dataclass(frozen=True)
class Clustering:
    """One way in which rows fall into clusters. Arrays have shape (clusters, bins)."""

    shares: Floats
    """Of each bin's weight."""
    influence: Floats
    """How far each cluster moves each bin's mean."""

    @classmethod
    def of(cls, weights: Floats, sums: Floats) -> "Clustering":
        """Takes each cell's weight and weighted sum. The influences are CR2's (Bell and McCaffrey 2002)."""
        totals = weights.sum(axis=0)
        shares, means = weights / totals, sums.sum(axis=0) / totals
        influence = (sums / totals - shares * means) / np.sqrt(np.maximum(1 - shares, 1 - LONE_SHARE))
        # All that sets a lone cluster's bin apart may be that cluster's own luck.
        return cls(shares, np.where(shares > LONE_SHARE, means - sums.sum() / totals.sum(), influence))


@dataclass(frozen=True)
class BinMeans:
    """Each test is run as if rows were independent and again for each way of clustering, and the weakest counts."""

    means: Floats
    variances: Floats
    """Of the means, were the rows independent."""
    dfs: Floats
    ways: list[Clustering]

    def contrast(self, weights: Floats) -> Contrast:
        estimate, parts = float(weights @ self.means), weights**2 * self.variances
        found = [(parts.sum(), _satterthwaite(parts, self.dfs))]
        for way in self.ways:
            found.append((np.sum((way.influence @ weights) ** 2), max(_satterthwaite(way.shares @ parts, 1) - 1, 1)))
        tests = (t_test(estimate / math.sqrt(max(variance, 1e-300)), df) for variance, df in found)
        error = math.sqrt(max(variance for variance, _ in found))
        return Contrast(estimate, error, max(tests, key=lambda test: (test.p, -abs(test.statistic))))

    @property
    def chi_square(self) -> float:
        """How much the means differ, were the rows independent."""
        return float(np.sum((self.means - self._precision_shares @ self.means) ** 2 / self.variances))

    def differ(self) -> Outcome:
        """Welch's test that the means are equal, and under clustering Rao and Scott's (1984) correction of it."""
        bins, statistic = len(self.means), self.chi_square
        noise = float(np.sum((1 - self._precision_shares) ** 2 / self.dfs)) / (bins**2 - 1)
        tests = [f_test(statistic, bins - 1, (1 + 2 * (bins - 2) * noise) / (3 * noise), 1 / (3 * noise))]
        for way in self.ways:
            moves = (way.influence - (way.influence @ self._precision_shares)[:, None]) / np.sqrt(self.variances)
            lengths = np.vecdot(moves, moves)
            if (total := float(lengths.sum())) > 1e-12:
                # Each cluster's product with itself is left out, or noise would pass for a few strong directions.
                own = float(lengths @ lengths)
                directions = (total**2 - own) / max(float(np.sum((moves.T @ moves) ** 2)) - own, 1e-12 * total**2)
                directions = min(max(directions, 1), bins - 1)
                df = max(float(np.sum(1 / np.sum(way.shares**2, axis=0) - 1)) * directions / bins, 1)
                tests.append(f_test(statistic / total * directions, directions, df, df))
        return max(tests, key=lambda test: (test.p, -test.statistic))

    @property
    def _precision_shares(self) -> Floats:
        precisions = self.variances.min() / self.variances
        return precisions / precisions.sum()


def _satterthwaite(parts: Floats, dfs: Floats | float) -> float:
    return 1 / float(np.sum((parts / parts.sum()) ** 2 / dfs))
