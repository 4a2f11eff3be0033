"""The real residual plot among plots of residuals simulated under the fitted model (Buja et al. 2009)."""

import zlib
from collections.abc import Iterable

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.models.context import Context
from linecheck.models.fitting import fit_model
from linecheck.models.predictors import Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import EXTREMES_SHARE, Drawing
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import Note
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.plots import Layer, Points
from linecheck.schemas.requests import LineupRequest
from linecheck.stats.deletion import largest
from linecheck.stats.qq import theoretical_quantiles

PANELS = 20
# Twenty small panels cannot show more.
MOST_POINTS = 1000
INSTRUCTIONS = (
    "One of these 20 plots shows the real residuals; the other 19 were simulated from a model that meets every "
    "assumption. Pick the one that looks most different. If you pick the real one without having seen it before, "
    "that is evidence against the model at p = 0.05. If you cannot, what you see in it is within chance."
)


def lineup(table: Table, request: LineupRequest) -> Lineup:
    context = Context(fit_model(table, request.model, request.options.seed), request.options)
    model, frame, options = context.model, context.frame, request.options
    if model.is_perfect or model.working.df < 2:
        raise ModelError("The fit leaves no residuals to hide: it is perfect, or has too few rows.", "/model")
    # Seeded by the data too, or the default seed would put every real plot in the same place.
    rng = np.random.default_rng([options.seed, zlib.crc32(frame.observed.tobytes()), len(request.kind)])
    eligible = np.flatnonzero(model.row_measures.has_residual)
    most, real = min(options.max_points, MOST_POINTS, len(eligible)), int(rng.integers(PANELS))
    samples = (model.residuals if i == real else model.simulate(rng) for i in range(PANELS))
    if request.kind == "qq":
        # A decoy's own refit can pass exactly through a row, whose residual is then zero.
        heights = (np.nan_to_num(residuals.normal[eligible]) for residuals in samples)
        drawings = _qq_panels(heights, len(eligible), most)
    else:
        fitted = Predictor(context.fitted_label, None, context.fitted.column.take(eligible))
        drawings = _residual_panels(fitted, (residuals.plotted[eligible] for residuals in samples), most, rng)
    panels = [drawing.as_plot(request.kind, "Does this one look unlike the others?", frame.n) for drawing in drawings]
    for i, panel in enumerate(panels):
        panel.id = f"panel:{i}"
    message = f"Each panel shows {most:,} of the {frame.n:,} rows: its own most extreme, and a sample of the rest."
    notes = [Note(code="thinned", message=message)] if most < len(eligible) else []
    return Lineup(instructions=INSTRUCTIONS, panels=with_specs(panels, options), real_index=real, notes=notes)


def _residual_panels(
    fitted: Predictor, samples: Iterable[Floats], most: int, rng: np.random.Generator
) -> list[Drawing]:
    """Every panel keeps its own extremes, so an outlier is never lost and the thinning gives nothing away."""
    places, smooth, few = fitted.column.values, layers.smoother(fitted), _extremes_kept(most)
    shared = np.concatenate([largest(places, few), largest(-places, few), rng.permutation(len(places))[:most]])
    clouds, smooths = [], []
    for residuals in samples:
        wanted = np.concatenate([largest(residuals, few), largest(-residuals, few), shared])
        shown = np.sort(list(dict.fromkeys(wanted.tolist()))[:most])
        clouds.append(Points(role="data", name="residuals", x=places[shown], y=residuals[shown]))
        smooths.append(smooth(residuals))
    x = layers.axis_along(fitted)
    y = layers.axis_for("residual", np.concatenate([points.y for points in clouds]))
    zero = layers.level_line(x, [0], "zero")
    return [Drawing(str(i + 1), x, y, [zero, points, *smooths[i]]) for i, points in enumerate(clouds)]


def _qq_panels(samples: Iterable[Floats], n: int, most: int) -> list[Drawing]:
    """Every panel shows the same ranks: the first and last few, and an even spread of those between."""
    few = _extremes_kept(most)
    between = np.linspace(few, n - few - 1, most - 2 * few).round().astype(np.intp)
    ranks = np.concatenate([np.arange(few), between, np.arange(n - few, n)])
    places, heights = theoretical_quantiles(ranks, n), [np.sort(residuals)[ranks] for residuals in samples]
    x, y = layers.axis_for("normal quantile", places), layers.axis_for("standardized residual", np.concatenate(heights))
    line: Layer = layers.sloped_line(x, 0, 1, "normal")
    return [
        Drawing(str(i + 1), x, y, [line, Points(role="data", name="residuals", x=places, y=ordered)])
        for i, ordered in enumerate(heights)
    ]


def _extremes_kept(most: int) -> int:
    return max(int(most * EXTREMES_SHARE), 1)
