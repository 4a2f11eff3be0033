"""Plots of predictions. Their bins and ranges of chance are the ones that the checks tested."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.arrays import NO_ROWS, Floats
from linecheck.memo import cached_property
from linecheck.plots import layers
from linecheck.plots.canvas import MOST_BOXES, Drawing, Emphasis, RowCanvas
from linecheck.plots.registry import known_kinds, note_absent
from linecheck.schemas.plots import Axis, Band, Layer, Line, Plot, Points, Segments
from linecheck.schemas.validate import ValidationCheckName as Name
from linecheck.stats import qq
from linecheck.validation.assessment import Assessment
from linecheck.validation.bins import Bins
from linecheck.validation.checks.distribution import simulated
from linecheck.validation.checks.intervals import outside
from linecheck.validation.errors import Binned, Errors
from linecheck.validation.scores import roc_curve

ROC_POINTS, BAND_POINTS = 200, 41


class Canvas(RowCanvas):
    def __init__(self, assessment: Assessment) -> None:
        self.assessment, self.holdout = assessment, assessment.holdout
        found = assessment.judgements.get(Name.SEGMENTS)
        p_values = {probe.variables[0]: probe.outcome.p for probe in found.evidence.probes[::-1]} if found else {}
        emphasis = Emphasis(NO_ROWS, NO_ROWS, p_values, named=frozenset(self.named_by(Name.SEGMENTS)))
        super().__init__(self.holdout.frame, self.holdout.options, emphasis)

    def named_by(self, check: Name) -> list[str]:
        reported = self.assessment.reported.get(check)
        return [segment.variable for segment in reported.segments] if reported else []

    @cached_property
    def residuals(self) -> Floats:
        return self.holdout.observed - self.holdout.predicted

    @cached_property
    def quantile_residuals(self) -> Floats | None:
        return None if self.holdout.draws is None else simulated(self.holdout, self.holdout.errors).residuals

    def kept_in_sight(self) -> tuple[Sequence[Floats], Sequence[Floats]]:
        return [self.residuals, -self.residuals], [self.holdout.observed, self.holdout.predicted]

    def margins(self, binned: Binned) -> Floats:
        """How far chance lets each bin's mean lie from the expected one."""
        tests = binned.tests
        variances = np.max([tests.variances, *(np.sum(way.influence**2, axis=0) for way in tests.ways)], axis=0)
        reach = special.stdtrit(tests.dfs, (1 + self.options.confidence) / 2)
        return reach * np.sqrt(variances) * binned.information / binned.weights


def observed_against_predicted(canvas: Canvas) -> Iterator[Drawing]:
    holdout, shown = canvas.holdout, canvas.shown
    if holdout.spec.kind == "probability":
        return
    x = layers.axis_for(holdout.spec.predicted, holdout.predicted)
    drawn: list[Layer] = [
        layers.sloped_line(x, 0, 1, "perfect prediction"),
        canvas.points("rows", holdout.predicted[shown], holdout.observed[shown]),
    ]
    if line := canvas.assessment.recalibration:
        drawn.append(layers.sloped_line(x, line.intercept, line.slope, "recalibrated", "fit"))
    y = layers.axis_for(holdout.spec.observed, holdout.observed)
    yield Drawing("Observed against predicted", x, y, drawn)


def reliability(canvas: Canvas) -> Iterator[Drawing]:
    holdout = canvas.holdout
    if holdout.spec.kind == "quantile":
        yield _errors_along(canvas, holdout.by_prediction, "Rows above the quantile, along the predictions")
        return
    binned = holdout.errors.by(holdout.by_prediction.codes.astype(np.intp))
    said, seen, margins = binned.expected, binned.observed, canvas.margins(binned)
    low, high = np.clip([said - margins, said + margins], *((0, 1) if binned.is_rate else (-np.inf, np.inf)))
    x = layers.axis_for(f"average {holdout.spec.predicted}", np.concatenate([seen, low, high]))
    drawn: list[Layer] = [
        layers.sloped_line(x, 0, 1, "perfect calibration"),
        Segments(role="threshold", name="range of chance", x=said, y=low, x_end=said, y_end=high),
        Line(role="smooth", name="reliability curve", x=said, y=seen),
        Points(role="data", name="bins", x=said, y=seen, flagged=np.abs(seen - said) > margins),
    ]
    y = replace(x, label="observed share" if binned.is_rate else "observed average")
    yield Drawing("Reliability: what happened at each prediction", x, y, drawn)


def errors_by_feature(canvas: Canvas) -> Iterator[Drawing]:
    for bins in canvas.telling(canvas.holdout.by_feature, lambda bins: bins.name):
        yield replace(_errors_along(canvas, bins, f"Errors by {bins.name}"), variable=bins.name)


def errors_over_time(canvas: Canvas) -> Iterator[Drawing]:
    holdout = canvas.holdout
    if (bins := holdout.by_time) is None or bins.along is None:
        return
    drawing = _errors_along(canvas, bins, f"Errors in order of {bins.name}", across_time=False)
    if holdout.spec.kind == "mean":
        times = layers.coordinates(bins.along, bins.along.column.values[canvas.shown])
        drawing.layers = [
            canvas.points("errors", times, canvas.residuals[canvas.shown]),
            *(layer for layer in drawing.layers if layer.name in ("zero", "average")),
        ]
        drawing.x, drawing.y = layers.axis_along(bins.along), layers.axis_for("observed − predicted", canvas.residuals)
    yield drawing


def coverage(canvas: Canvas) -> Iterator[Drawing]:
    holdout = canvas.holdout
    if holdout.bounds is None:
        return
    missed, named = outside(holdout, holdout.errors), canvas.options.plot_variables or canvas.named_by(Name.INTERVALS)
    held = replace(missed, observed=1 - missed.observed, expected=1 - missed.expected)
    others = [bins for bins in (*holdout.by_feature, holdout.by_time) if bins and bins.name in named]
    for bins in {bins.name: bins for bins in (holdout.by_prediction, *others)}.values():
        drawing = _along(canvas, held, bins, holdout.spec.level, "share within the interval")
        variable = None if bins is holdout.by_prediction else bins.name
        yield replace(drawing, title=f"Coverage by {bins.name}", variable=variable)


def roc(canvas: Canvas) -> Iterator[Drawing]:
    if (auc := canvas.assessment.scores.auc) is None:
        return
    false_alarms, hits = roc_curve(canvas.holdout)
    kept = np.unique((false_alarms + hits).searchsorted(np.linspace(0, 2, ROC_POINTS)).clip(max=len(hits) - 1))
    x = layers.framing("share of the noes above a threshold", 0, 1)
    drawn: list[Layer] = [
        layers.sloped_line(x, 0, 1, "guessing"),
        Line(role="fit", name="ROC curve", x=false_alarms[kept], y=hits[kept]),
    ]
    yield Drawing(f"ROC curve (area {auc:.3f})", x, replace(x, label="share of the yeses above it"), drawn)


def quantile_residual_qq(canvas: Canvas) -> Iterator[Drawing]:
    if (residuals := canvas.quantile_residuals) is None:
        return
    n, ranks = len(residuals), np.empty(len(residuals))
    ranks[np.argsort(residuals)] = np.arange(n)
    # Nothing was estimated from these rows, so each rank has its plain beta interval.
    ends = qq.theoretical_quantiles(np.array([0, n - 1]), n)
    steps = np.unique((special.ndtr(np.linspace(ends[0], ends[1], BAND_POINTS)) * n - 0.5).round().clip(0, n - 1))
    tails = (1 + np.array([[-1], [1]]) * canvas.options.confidence) / 2
    low, high = special.ndtri(special.betaincinv(steps + 1, n - steps, tails))
    x = layers.axis_for("normal quantile", ends)
    drawn: list[Layer] = [
        Band(role="reference", name="range of chance", x=qq.theoretical_quantiles(steps, n), y_low=low, y_high=high),
        layers.sloped_line(x, 0, 1, "as the draws scatter"),
        canvas.points("residuals", qq.theoretical_quantiles(ranks[canvas.shown], n), residuals[canvas.shown]),
    ]
    y = layers.axis_for("quantile residual", np.append(residuals, ends))
    yield Drawing("Q-Q plot of the quantile residuals", x, y, drawn)


def _errors_along(canvas: Canvas, bins: Bins, title: str, across_time: bool = True) -> Drawing:
    quantile = canvas.holdout.spec.quantile
    level, label = (0.0, "average observed − predicted") if quantile is None else (1 - quantile, "share above")
    return replace(_along(canvas, canvas.holdout.errors, bins, level, label, across_time), title=title)


def _along(canvas: Canvas, errors: Errors, bins: Bins, level: float, label: str, across_time: bool = True) -> Drawing:
    """Draws each bin's miss about the level at which it should lie."""
    binned = errors.by(bins.codes.astype(np.intp), across_time)
    x, places, kept = _places(bins, binned.misses)
    heights, margins = level + binned.misses[kept], canvas.margins(binned)[kept]
    low, high = np.clip([level - margins, level + margins], *((0, 1) if level else (-np.inf, np.inf)))
    drawn: list[Layer] = [
        layers.level_line(x, [level], "as claimed" if level else "zero"),
        Segments(role="threshold", name="range of chance", x=places, y=low, x_end=places, y_end=high),
    ]
    if bins.ranges > 2:
        drawn.append(Line(role="smooth", name="average", x=places[: bins.ranges], y=heights[: bins.ranges]))
    drawn.append(Points(role="data", name="bins", x=places, y=heights, flagged=np.abs(heights - level) > margins))
    drawing = Drawing("", x, layers.axis_for(label, np.concatenate([heights, low, high])), drawn)
    if len(kept) < bins.count:
        drawing.remark = f"The {len(kept)} levels that are furthest off are shown, of {bins.count}."
    return drawing


def _places(bins: Bins, misses: Floats) -> tuple[Axis, Floats, np.ndarray]:
    """Returns the axis, the places on it, and the bins that they stand for."""
    if bins.along is not None and not bins.levels:
        places = layers.coordinates(bins.along, bins.centres)
        x = layers.axis_for(bins.name, places)
        x.type = "date" if bins.along.column.is_date else "number"
        return x, places, np.arange(bins.count)
    spans = (bins.span(np.arange(bins.count) == i) for i in range(bins.ranges))
    names = [*(low if low == high else f"{low} to {high}" for low, high in spans), *bins.levels]
    kept = np.sort(np.argsort(-np.abs(misses), kind="stable")[:MOST_BOXES])
    return layers.category_axis(bins.name, [names[i] for i in kept]), np.arange(len(kept), dtype=float), kept


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Canvas], Iterator[Drawing]]
    checks: tuple[Name, ...]
    how_to_read: str


KINDS = {
    "observed_vs_predicted": Kind(
        observed_against_predicted,
        (Name.BIAS, Name.CALIBRATION),
        "The rows should scatter about the diagonal or, for a quantile, leave the right share above it. A cloud off to "
        "one side is bias, and a flatter one means predictions that are too extreme.",
    ),
    "reliability": Kind(
        reliability,
        (Name.CALIBRATION, Name.BIAS),
        "Each point sums up rows with similar predictions, and should keep to the dashed line within its range of "
        "chance. Above the line, the predictions are too low.",
    ),
    "errors_by_feature": Kind(
        errors_by_feature,
        (Name.SEGMENTS,),
        "Each point sums up a group or a range, and should keep to the dashed line within its range of chance. Above "
        "the line, the predictions are too low.",
    ),
    "errors_over_time": Kind(
        errors_over_time,
        (Name.DRIFT,),
        "The average should keep to the dashed line. A step or a steady climb is drift; slow waves are carry-over.",
    ),
    "coverage": Kind(
        coverage,
        (Name.INTERVALS,),
        "Each point is the share of a group or range that its intervals hold. Below the dashed line they are too "
        "narrow, or in the wrong place.",
    ),
    "roc": Kind(
        roc,
        (Name.CALIBRATION,),
        "The further the curve rises above the diagonal, the better the yeses are told from the noes. It says nothing "
        "of whether the probabilities are right.",
    ),
    "quantile_residual_qq": Kind(
        quantile_residual_qq,
        (Name.DISTRIBUTION,),
        "If the model is right the points follow the diagonal, each mostly within the band. A steeper line is more "
        "scatter than the draws have, and a bow is skew.",
    ),
}


def draw(canvas: Canvas) -> list[Plot]:
    asked = canvas.options.plots
    kinds = list(KINDS) if isinstance(asked, str) else known_kinds(asked, KINDS)
    plots = [
        drawing.as_plot(name, KINDS[name].how_to_read, canvas.frame.n)
        for name in (kinds if not canvas.assessment.obstacle else ())
        for drawing in KINDS[name].draw(canvas)
    ]
    note_absent(canvas, kinds, plots)
    return plots
