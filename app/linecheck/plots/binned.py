"""Plots that average over rows, as a yes or no or a small count shows little by itself."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Numeric
from linecheck.memo import cached_property
from linecheck.models.glm.working import GlmWorking
from linecheck.models.predictors import Grouping, Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import MOST_BOXES, Canvas, Drawing
from linecheck.schemas.plots import Axis, Band, Bars, Boxes, Layer, Line, Points, Segments
from linecheck.stats.groups import rough_order

MOST_BINS, CALIBRATION_BINS, MOST_BARS = 40, 10, 30
# Expected frequencies are averaged over this many rows, spread evenly along the fitted values.
MOST_ROWS_AVERAGED = 2000
# A rootogram's last bar holds the counts beyond this quantile.
LAST_BAR_FROM = 0.99


@dataclass(frozen=True)
class _Bins:
    """Rows of about equal number. Rows with the same value always share a bin."""

    codes: Ints
    weights: Floats

    @classmethod
    def along(cls, axis: Predictor, count: int, working: GlmWorking) -> "_Bins":
        tops = axis.tops if axis.distinct <= count else axis.ordered[np.arange(1, count) * working.n // count - 1]
        # An edge has a row on each side, so that no bin is empty.
        below = np.unique(axis.ordered.searchsorted(tops + axis.tie, "right"))
        edges = axis.ordered[below[below < working.n] - 1]
        return cls(_edges_below(edges, axis.column.values), working.point.problem.weights)

    @cached_property
    def totals(self) -> Floats:
        return np.bincount(self.codes, self.weights).astype(float, copy=False)

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.codes, self.weights * values) / self.totals

    def margins(self, working: GlmWorking, confidence: float) -> Floats:
        """How far chance lets each bin's mean response lie from its fitted one, with any overdispersion."""
        variances = working.scatter.variance
        if working.family.has_fixed_variance and not working.outcomes.is_binary:
            variances = variances * max(working.sigma**2, 1)
        if working.frame.weights.are_sampling:
            variances = variances * self.weights / working.outcomes.trials
        sums = np.bincount(self.codes, self.weights**2 * variances)
        return special.ndtri((1 + confidence) / 2) * np.sqrt(sums) / self.totals


def _edges_below(edges: Floats, values: Floats) -> Ints:
    """With so few edges, a pass for each is several times faster than a binary search for each row."""
    counts = np.zeros(len(values), np.min_scalar_type(len(edges)))
    for edge in edges.tolist():
        counts += (values > edge).view(np.uint8)
    return counts.astype(np.intp)


def _fitted(canvas: Canvas, working: GlmWorking) -> Predictor:
    return Predictor(f"fitted {canvas.frame.formula.response.title}", None, Numeric(working.scatter.mean))


def with_shares(canvas: Canvas, variable: Predictor | Grouping, drawn: list[Layer]) -> list[Layer]:
    """Boxes say nothing of a yes or no, so they give way to the share of yeses in each group, with its interval."""
    working = canvas.model.working
    if not isinstance(working, GlmWorking) or not working.outcomes.is_binary:
        return drawn
    if isinstance(variable, Predictor):
        bins = _Bins.along(variable, max(min(CALIBRATION_BINS, working.n // 5), 2), working)
        places = layers.coordinates(variable, bins.means(variable.column.values))
    else:
        category = variable.category.with_missing_level().compact()
        bins, places = _Bins(category.codes, working.point.problem.weights), np.arange(float(len(category.levels)))
        if len(places) > MOST_BOXES:
            return drawn
    shares, rows = bins.means(working.observed), bins.totals
    # Jeffreys's interval, which keeps some width where a group has no yes or no no.
    tails = (1 + np.array([[-1], [1]]) * canvas.context.options.confidence) / 2
    low, high = special.betaincinv(shares * rows + 0.5, (1 - shares) * rows + 0.5, tails)
    return [
        *(layer for layer in drawn if not isinstance(layer, Boxes)),
        Segments(role="smooth", name="interval of the share", x=places, y=low, x_end=places, y_end=high),
        Points(role="smooth", name="share", x=places, y=shares),
    ]


def binned_residuals(canvas: Canvas) -> Iterator[Drawing]:
    if not isinstance(working := canvas.model.working, GlmWorking):
        return
    # Other responses show a bend well enough in their own residuals.
    predictors = [v for v in canvas.variables if isinstance(v, Predictor)] * working.outcomes.is_binary
    count, options = min(max(math.isqrt(working.n), 2), MOST_BINS), canvas.context.options
    for axis in (axis for axis in (_fitted(canvas, working), *predictors) if axis.distinct > 2):
        bins = _Bins.along(axis, options.bins or count, working)
        middles = bins.means(axis.column.values)
        x = layers.axis_along(Predictor(axis.name, axis.node, Numeric(middles, axis.column.is_date)))
        places = layers.coordinates(axis, middles)
        heights, margins = (
            bins.means(working.observed - working.scatter.mean),
            bins.margins(working, options.confidence),
        )
        y = layers.axis_for("average residual", np.concatenate([heights, margins, -margins]))
        drawn: list[Layer] = [
            Band(role="reference", name="range of chance", x=places, y_low=-margins, y_high=margins),
            layers.level_line(x, [0], "zero"),
            Points(role="data", name="bins", x=places, y=heights, flagged=np.abs(heights) > margins),
        ]
        yield Drawing(f"Binned residuals against {axis.name}", x, y, drawn, axis.name if axis.node else None)


def calibration(canvas: Canvas) -> Iterator[Drawing]:
    working, confidence = canvas.model.working, canvas.context.options.confidence
    if not isinstance(working, GlmWorking) or working.family.measures != "successes":
        return
    bins = _Bins.along(_fitted(canvas, working), max(min(CALIBRATION_BINS, working.n // 3), 2), working)
    fitted, observed, margins = (
        bins.means(working.scatter.mean),
        bins.means(working.observed),
        bins.margins(working, confidence),
    )
    low, high = np.maximum(fitted - margins, 0), np.minimum(fitted + margins, 1)
    x = layers.axis_for("fitted probability", np.concatenate([observed, low, high]))
    drawn: list[Layer] = [
        layers.sloped_line(x, 0, 1, "perfect calibration"),
        Segments(role="threshold", name="range of chance", x=fitted, y=low, x_end=fitted, y_end=high),
        Line(role="smooth", name="calibration curve", x=fitted, y=observed),
        Points(role="data", name="bins", x=fitted, y=observed, flagged=np.abs(observed - fitted) > margins),
    ]
    yield Drawing("Calibration: observed against fitted probability", x, replace(x, label="observed share"), drawn)


def rootogram(canvas: Canvas) -> Iterator[Drawing]:
    """Tukey's, as Kleiber and Zeileis (2016) extend it to regression."""
    working = canvas.model.working
    if not isinstance(working, GlmWorking) or not working.outcomes.is_whole or working.outcomes.is_binary:
        return
    totals = np.sort(working.scatter.totals(working.observed))
    last = max(totals[int(LAST_BAR_FROM * (working.n - 1))], 2)
    width = math.ceil(last / MOST_BARS)
    # The largest count of each bar. Zero has a bar of its own, and the last bar takes whatever is left.
    tops = np.arange(0, last + width, width)
    observed = np.diff(totals.searchsorted(tops[:-1], "right"), prepend=0, append=working.n)
    step = -(-working.n // MOST_ROWS_AVERAGED)
    scatter = working.scatter.take(rough_order(working.scatter.mean)[step // 2 :: step])
    below = scatter.distribution.shares_at_most(tops[:-1])
    heights, expected = np.sqrt(observed), np.sqrt(working.n * np.maximum(np.diff(below, prepend=0, append=1), 0))
    middles = tops - (width - 1) / 2
    counted = "successes" if working.family.measures == "successes" else canvas.frame.formula.response.title
    x = layers.framing(counted, middles[0] - width / 2, middles[-1] + width / 2)
    y = Axis(label="√rows", domain=(0.0, float(max(heights.max(), expected.max())) * (1 + layers.MARGIN)))
    drawn: list[Layer] = [
        Bars(
            role="data",
            name="observed",
            x_low=middles - width / 2,
            x_high=middles + width / 2,
            y=heights,
            count=observed,
        ),
        Line(role="fit", name="expected", x=middles, y=expected),
    ]
    yield Drawing("Rootogram: how often each count occurs", x, y, drawn)
