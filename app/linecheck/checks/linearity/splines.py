"""The columns of a flexible curve along an axis, and what they would add to a fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.linearity.products import blocks_at_once
from linecheck.data.repeats import Repeats
from linecheck.models.predictors import Predictor
from linecheck.models.working import WorkingModel
from linecheck.stats.added import Gains

TIED = 1e-6

Added = tuple[list[float], list[bool]]
"""For each column of a spline, the signed root of what it gains, and whether it is new."""


@dataclass(frozen=True)
class Splines:
    """Cubic splines with knots at even quantiles, simplest columns first."""

    knot_count: int
    has_constant: bool
    """Whether the model has one. If not, a spline starts with it."""

    @property
    def square(self) -> int:
        """The position of that column."""
        return 2 - self.has_constant

    @property
    def width(self) -> int:
        return self.square + 2 + self.knot_count

    def columns(self, axis: Predictor, wanted: list[int]) -> Floats:
        if repeats := axis.repeats:
            return self._at_each(axis, repeats)[wanted].take(repeats.codes, axis=1)
        knots = self._knots([axis])[:, : max(max(wanted) - self.square - 1, 0)]
        return self._at(axis.scores[None], knots)[0, wanted]

    def gains(self, working: WorkingModel, axes: list[Predictor]) -> list[Added]:
        found: dict[Predictor, Added] = {}
        for batch, gains in self._batches(working, axes):
            found.update(zip(batch, zip(gains.scores.tolist(), gains.is_new.tolist(), strict=True), strict=True))
        return [found[axis] for axis in axes]

    def _batches(self, working: WorkingModel, axes: list[Predictor]) -> Iterator[tuple[list[Predictor], Gains]]:
        by_value = {
            axis: (repeats.codes, self._at_each(axis, repeats))
            for axis in axes
            if not working.solver.mixes_rows and (repeats := axis.repeats)
        }
        if by_value:
            yield list(by_value), working.solver.value_gains(list(by_value.values()))
        by_row, step = [axis for axis in axes if axis not in by_value], blocks_at_once(working, self.width)
        for batch in (by_row[start : start + step] for start in range(0, len(by_row), step)):
            on_rows = partial(self._on_rows, [working.take(axis.scores) for axis in batch], self._knots(batch))
            yield batch, working.solver.gains(on_rows, (len(batch), self.width))

    def _at_each(self, axis: Predictor, repeats: Repeats) -> Floats:
        if self not in axis.splines:
            axis.splines[self] = self._at(axis.scores_at(repeats.values)[None], self._knots([axis]))[0]
        return axis.splines[self]

    def _knots(self, axes: list[Predictor]) -> Floats:
        """On the scale of each one's scores."""
        shares = [(k + 1) / (self.knot_count + 1) for k in range(self.knot_count)]
        return np.array([axis.scores_at(np.array(axis.quantiles(*shares))) for axis in axes])

    def _on_rows(self, scores: list[Floats], knots: Floats, rows: slice) -> Floats:
        return self._at(np.array([values[rows] for values in scores]), knots)

    def _at(self, x: Floats, knots: Floats) -> Floats:
        """Shape (axes, columns, places). The pieces point away from the long tail, which would swamp them."""
        square = self.square
        basis = np.empty((len(x), square + 2 + knots.shape[1], x.shape[1]))
        basis[:, : square - 1] = 1
        basis[:, square - 1] = x
        np.multiply(x, x, out=basis[:, square])
        np.multiply(x, basis[:, square], out=basis[:, square + 1])
        # Rows tied at a knot differ by rounding, which must not pass for a shape of its own.
        pieces = np.subtract(knots[:, :, None] - TIED, x[:, None], out=basis[:, square + 2 :])
        pieces.clip(0, np.inf, out=pieces)
        pieces *= pieces * pieces
        return basis
