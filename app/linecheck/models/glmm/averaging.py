"""Means over all the groups that there might be. Under a link that bends, these are not those of a typical group."""

from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.links import LOG, Link
from linecheck.models.glmm.mixture import normal_rule
from linecheck.models.protocol import Predicted, UnseenGroups


def over_groups(link: Link, linear: Floats, variance: Floats) -> Floats:
    """Returns the mean and its first two derivatives by the linear predictor. That by the variance is half the last."""
    if link is LOG:
        return np.broadcast_to(link.inverse(linear + variance / 2), (3, len(linear)))
    totals, sd = np.zeros((3, len(linear))), np.sqrt(variance)
    for draw, share in zip(*normal_rule(variance), strict=True):
        moved = linear + draw * sd
        slope = link.slope(moved, mean := link.inverse(moved))
        totals += share * np.array([mean, slope, slope * link.bend(moved, mean)])
    return totals


@dataclass(frozen=True)
class VarianceErrors:
    """The errors in the variances, as some independent standard normal ones. Those are the first axis."""

    covariances: list[Floats]
    """Each grouping's, between the effects of its standardized design."""
    covariance_moves: list[Floats]
    """What each error moves in those."""
    coordinate_moves: Floats
    """How the coefficients' projections follow each."""
    classical: Floats
    """The covariance of the projections, these moves included."""

    def along_rows(self, columns: Floats) -> tuple[Floats, Floats]:
        """Returns each row's variance between groups, and its moves. `columns` has the groupings' side by side."""
        parts = np.split(columns, np.cumsum([len(covariance) for covariance in self.covariances])[:-1], axis=1)
        variances, moves = (
            np.sum([np.vecdot(part @ matrix, part) for part, matrix in zip(parts, matrices, strict=True)], axis=0)
            for matrices in (self.covariances, self.covariance_moves)
        )
        return np.maximum(variances, 0), moves

    def directions(self, by_coordinates: Floats, by_errors: Floats) -> Floats:
        """Stretches estimates' directions so that their classical variances take in these errors too.

        Both have a row for each estimate. Any other covariance then widens that part as it does the rest.
        """
        alone, following = np.vecdot(by_coordinates @ self.classical, by_coordinates), self.coordinate_moves
        whole = alone + np.vecdot(by_errors, by_errors + 2 * by_coordinates @ following.T)
        return by_coordinates * np.sqrt(np.maximum(whole, 0) / np.where(alone > 0, alone, np.inf))[:, None]

    def averaged(self, link: Link, typical: Predicted, variance: Floats, moves: Floats, df: float) -> Predicted:
        """Returns the prediction as a mean over effects of this variance, which these errors move so much."""
        mean, slope, bend = over_groups(link, typical.linear_predictor, variance)
        linear = np.where(variance > 0, link.of_mean(np.clip(mean, 1e-300, _highest(link))), typical.linear_predictor)
        shrinkage = np.where(variance > 0, slope / link.slope(linear, link.inverse(linear)), 1)
        coordinates = self.directions(typical.coordinates, (moves * bend / (2 * slope)).T)
        return replace(
            typical,
            linear_predictor=linear,
            coordinates=coordinates * shrinkage[:, None],
            further_variance=typical.further_variance * shrinkage**2,
            unseen=UnseenGroups(typical.linear_predictor, variance, df),
        )


@runtime_checkable
class BendsOverGroups(Protocol):
    """A model whose mean over groups differs from that of a typical one."""

    @property
    def variance_errors(self) -> VarianceErrors: ...


def _highest(link: Link) -> float:
    return 1 - 1e-15 if 1 in link.limits else np.inf
