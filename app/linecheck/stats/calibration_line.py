"""The regression of an outcome on one number, by least squares or logistic, with its cross-validation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property

MOST_STEPS = 50
# Newton's steps square their error, so after one this small the line is right to ten digits.
SETTLED = 1e-5


class Line(NamedTuple):
    intercept: float
    slope: float


@dataclass(frozen=True)
class LineProblem:
    x: Floats
    y: Floats
    weights: Floats
    is_logistic: bool

    def fit(self) -> Line | None:
        """None if x is constant, or parts the yeses from the noes."""
        if np.ptp(self.x) <= 1e-12 * np.abs(self.x).max() or self._is_separated:
            return None
        # From a flat line Newton's steps fall short, where from a steep one they can overshoot.
        mean = float(np.average(self.y, weights=self.weights))
        line, (middle, spread, _) = np.array([special.logit(mean) if self.is_logistic else mean, 0]), self._scaled
        for _ in range(MOST_STEPS):
            gradients, curvatures = self._derivatives(line, None)
            line = line + (step := np.linalg.lstsq(curvatures[0], gradients[0])[0])
            if not self.is_logistic or np.abs(step).max() < SETTLED:
                return Line(float(line[0] - line[1] * middle / spread), float(line[1] / spread))
        return None

    def without_own_fold(self, line: Line, folds: Ints) -> Floats:
        """Returns each row's height on the line of the other folds, which is a Newton step from that of all."""
        middle, spread, scaled = self._scaled
        start = np.array([line.intercept + line.slope * middle, line.slope * spread])
        gradients, curvatures = self._derivatives(start, folds)
        steps = np.linalg.pinv(curvatures.sum(axis=0) - curvatures) @ (gradients.sum(axis=0) - gradients)[:, :, None]
        intercepts, slopes = (start + steps[:, :, 0]).T
        return intercepts[folds] + slopes[folds] * scaled

    @property
    def _is_separated(self) -> bool:
        if not self.is_logistic:
            return False
        yes, no = self.x[self.y == 1], self.x[self.y == 0]
        return not (len(yes) and len(no)) or bool(yes.min() >= no.max() or no.min() >= yes.max())

    @cached_property
    def _scaled(self) -> tuple[float, float, Floats]:
        middle, spread = float(np.average(self.x, weights=self.weights)), float(np.std(self.x))
        return middle, spread, (self.x - middle) / spread

    def _derivatives(self, line: Floats, folds: Ints | None) -> tuple[Floats, Floats]:
        """Returns the gradient and the curvature of the likelihood in each fold, or in all the rows as one."""
        x = self._scaled[2]
        fitted, bends = line[0] + line[1] * x, self.weights
        if self.is_logistic:
            fitted = special.expit(fitted)
            bends = bends * fitted * (1 - fitted)
        pulls, tilted = self.weights * (self.y - fitted), bends * x
        terms = pulls, pulls * x, bends, tilted, tilted * x
        sums = np.array([[term.sum()] if folds is None else np.bincount(folds, term) for term in terms]).T
        return sums[:, :2], sums[:, [[2, 3], [3, 4]]]
