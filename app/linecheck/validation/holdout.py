"""A model as validation knows it: what it said of each row, and what happened."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Predictor
from linecheck.schemas.requests import Options
from linecheck.schemas.validate import PredictionSpec
from linecheck.stats.calibration_line import Line, LineProblem
from linecheck.validation.bins import Bins, bins_of, cut_at, cuts_between_ties
from linecheck.validation.errors import SMALLEST_RATE, Errors, Sampling

MOST_MOMENTS = 200
# Further clusters are dealt out among these, which keeps the tests valid and their memory small.
MOST_CLUSTERS = 2000
# Where events are rare, each one tells about as much as this many rows of measurements.
ROWS_AN_EVENT = 5
# A probability of exactly 0 or 1 has no log odds, so it is taken to be at most this far from that end.
NEAR_CERTAIN = 1e-3
ROW_ORDER = "the row index"


@dataclass(frozen=True, eq=False)
class Holdout:
    """Arrays are for the frame's rows, in its order."""

    frame: ModelFrame
    spec: PredictionSpec
    """With `kind` and `features` filled in."""
    options: Options
    observed: Floats
    predicted: Floats
    bounds: tuple[Floats, Floats] | None
    """An open end is infinite."""
    draws: Floats | None
    """Shape (draws, n)."""
    features: dict[str, Column]

    @property
    def n(self) -> int:
        return self.frame.n

    @cached_property
    def sampling(self) -> Sampling:
        weights = self.frame.weights
        clusters = [groups.codes % MOST_CLUSTERS for groups in self.frame.cluster_ways]
        given = None if weights.roots is None else weights.roots**2
        return Sampling(given, not weights.are_sampling, clusters, self._moments)

    @cached_property
    def errors(self) -> Errors:
        if (quantile := self.spec.quantile) is not None:
            is_above, is_on = self.observed > self.predicted, self.observed == self.predicted
            return Errors.of_crossings(self.sampling, is_above, is_on, 1 - quantile)
        if self.spec.kind == "probability":
            return Errors(self.sampling, self.observed, self.chances.clip(SMALLEST_RATE, 1 - SMALLEST_RATE), True)
        return Errors(self.sampling, self.observed, self.predicted)

    def shift(self, errors: Errors) -> Floats | None:
        """Returns how far the repairs behind these errors move the predicted means."""
        if errors.expected is self.predicted or errors.is_rate:
            return None
        return errors.expected - self.predicted

    @cached_property
    def chances(self) -> Floats:
        """The predicted probabilities, with 0 and 1 moved to half as far from their end as any other lies."""
        given = self.predicted
        low, high = (float(np.min(gap, where=gap > 0, initial=1)) / 2 for gap in (given, 1 - given))
        return given.clip(min(low, NEAR_CERTAIN), 1 - min(max(high, 1e-15), NEAR_CERTAIN)).clip(1e-300)

    @cached_property
    def linear(self) -> Floats:
        """The predictions on the scale on which they are recalibrated."""
        return special.logit(self.chances) if self.spec.kind == "probability" else self.predicted

    @cached_property
    def regression(self) -> LineProblem:
        weights = np.ones(self.n) if self.sampling.weights is None else self.sampling.weights
        return LineProblem(self.linear, self.observed, weights, is_logistic=self.spec.kind == "probability")

    @cached_property
    def calibration_line(self) -> Line | None:
        return None if self.spec.kind == "quantile" else self.regression.fit()

    @cached_property
    def covered(self) -> Bools | None:
        if self.bounds is None:
            return None
        return (self.bounds[0] <= self.observed) & (self.observed <= self.bounds[1])

    @cached_property
    def is_amount(self) -> bool:
        """Whether a miss can be told as a share of the mean."""
        return self.spec.kind == "mean" and self.observed.min() >= 0 and self.observed.max() > 0

    @cached_property
    def by_prediction(self) -> Bins:
        return self._bins(self.spec.predicted, Numeric(self.predicted))

    @cached_property
    def by_feature(self) -> list[Bins]:
        found = (self._bins(name, column) for name, column in self.features.items() if not column.missing().all())
        return [bins for bins in found if bins.count > 1]

    @cached_property
    def by_time(self) -> Bins | None:
        return None if self._time is None else self._bins(self._time.name, self._time.column)

    @property
    def every_way(self) -> list[Bins]:
        ways = [self.by_prediction, *self.by_feature, *filter(None, [self.by_time])]
        return [bins for bins in ways if bins.count > 1]

    def source_rows(self, rows: Ints) -> list[int] | None:
        return None if self.frame.table.source_rows is None else self.frame.table.source_rows[rows].tolist()

    def _bins(self, name: str, column: Column) -> Bins:
        return bins_of(name, column, self._telling_rows)

    @cached_property
    def _telling_rows(self) -> int:
        if self.spec.kind == "mean":
            return self.n
        rate = self.spec.quantile or float(self.observed.mean())
        return int(self.n * min(ROWS_AN_EVENT * min(rate, 1 - rate), 1))

    @cached_property
    def _time(self) -> Predictor | None:
        frame = self.frame
        if not frame.is_ordered:
            return None
        return Predictor(frame.spec.order_by or ROW_ORDER, None, frame.times or Numeric(frame.rows.astype(float)))

    @cached_property
    def _moments(self) -> Bins | None:
        """Each time by itself or, if there are many, runs of about equally many rows."""
        if (time := self._time) is None:
            return None
        cuts = np.flatnonzero(np.diff(time.ordered)) + 1
        if len(cuts) >= MOST_MOMENTS:
            cuts = cuts_between_ties(time.ordered, np.arange(1, MOST_MOMENTS) * self.n / MOST_MOMENTS)
        return cut_at(time, time.column, cuts, fewest=1)
