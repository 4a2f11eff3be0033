"""The real residual plot among plots of residuals simulated under the fitted model (Buja et al. 2009)."""

import zlib

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.models.context import FITTED, Context
from linecheck.models.fitting import fit_model
from linecheck.models.predictors import Predictor
from linecheck.plots import layers
from linecheck.plots.canvas import Drawing
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import Note
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.plots import Layer, Points
from linecheck.schemas.requests import LineupRequest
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
    context = Context(fit_model(table, request.model), request.options)
    model, frame, options = context.model, context.frame, request.options
    if model.is_perfect or model.working.df < 2:
        raise ModelError("The fit leaves no residuals to hide: it is perfect, or has too few rows.", "/model")
    # Seeded by the data too, or the default seed would put every real plot in the same place.
    rng = np.random.default_rng([options.seed, zlib.crc32(frame.observed.tobytes()), len(request.kind)])
    eligible = np.flatnonzero(model.row_measures.has_residual)
    # A plain random sample: keeping the real extremes would give the real plot away.
    shown = rng.permutation(eligible)[: min(options.max_points, MOST_POINTS)]
    real = int(rng.integers(PANELS))
    samples = (model.residuals if i == real else model.simulate(rng) for i in range(PANELS))
    if request.kind == "qq":
        drawings = _qq_panels([np.sort(residuals.normal[shown]) for residuals in samples])
    else:
        fitted = Predictor(FITTED, None, context.fitted.column.take(shown))
        drawings = _residual_panels(fitted, [residuals.plotted[shown] for residuals in samples])
    panels = [drawing.as_plot(request.kind, "Does this one look unlike the others?", frame.n) for drawing in drawings]
    for i, panel in enumerate(panels):
        panel.id = f"panel:{i}"
    message = f"Every panel shows the same random {len(shown):,} of the {frame.n:,} rows."
    notes = [Note(code="thinned", message=message)] * (len(shown) < len(eligible))
    return Lineup(instructions=INSTRUCTIONS, panels=with_specs(panels, options), real_index=real, notes=notes)


def _residual_panels(fitted: Predictor, samples: list[Floats]) -> list[Drawing]:
    x, y = layers.axis_along(fitted, "fitted value"), layers.axis_for("residual", np.concatenate(samples))
    drawings, smooth = [], layers.smoother(fitted)
    for i, residuals in enumerate(samples):
        points = Points(role="data", name="residuals", x=fitted.column.values, y=residuals)
        drawings.append(Drawing(str(i + 1), x, y, [layers.level_line(x, [0], "zero"), points, *smooth(residuals)]))
    return drawings


def _qq_panels(samples: list[Floats]) -> list[Drawing]:
    places = theoretical_quantiles(np.arange(len(samples[0])), len(samples[0]))
    x, y = layers.axis_for("normal quantile", places), layers.axis_for("standardized residual", np.concatenate(samples))
    line: Layer = layers.sloped_line(x, 0, 1, "normal")
    return [
        Drawing(str(i + 1), x, y, [line, Points(role="data", name="residuals", x=places, y=ordered)])
        for i, ordered in enumerate(samples)
    ]
