"""The fixed list of stresses. Each returns None, or raises `InputError`, where it does not apply."""

from collections.abc import Callable

from linecheck.services.focus.measured import Measured
from linecheck.services.focus.stress import Stressed
from linecheck.services.focus.stresses import leaving_out, panels, scale, series, shapes
from linecheck.verdicts.assessment import Assessment

STRESSES: tuple[Callable[[Measured, Assessment], Stressed | None], ...] = (
    shapes.curve,
    shapes.controls,
    scale.scale,
    leaving_out.rows,
    leaving_out.cluster,
    series.trend,
    series.one_break,
    panels.before,
    panels.timing,
)
