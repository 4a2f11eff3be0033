"""Groups' intervals against the pooled estimate."""

import numpy as np

from linecheck.plots import layers
from linecheck.plots.canvas import Drawing
from linecheck.plots.estimates import intervals, upright_line
from linecheck.schemas.base import Note
from linecheck.schemas.coverage import GroupEstimate
from linecheck.schemas.plots import Layer, Plot, Points

MOST_GROUPS = 60
HOW_TO_READ = (
    "Each line is one group's interval, and the dashed line the estimate from all rows. If the groups are random "
    "samples of one population, about as many cross it as the confidence level says. Those that miss are ringed."
)


def forest(groups: list[GroupEstimate], by: str, term: str, pooled: float, n: int) -> tuple[list[Plot], list[Note]]:
    fitted = sorted((group for group in groups if group.covers is not None), key=lambda group: group.estimate or 0)
    if not fitted:
        return [], []
    shown = [fitted[i] for i in np.linspace(0, len(fitted) - 1, min(len(fitted), MOST_GROUPS)).round().astype(int)]
    low, estimates, high = np.array(
        [[g.ci_low for g in shown], [g.estimate for g in shown], [g.ci_high for g in shown]]
    )
    places, names = np.arange(len(shown), dtype=float), [group.level for group in shown]
    x, y = (
        layers.framing(f"coefficient of {term}", min(low.min(), pooled), max(high.max(), pooled)),
        layers.category_axis(by, names),
    )
    misses = np.array([not group.covers for group in shown])
    drawn: list[Layer] = [
        upright_line(y, pooled, "pooled estimate"),
        intervals(low, high, places, "intervals", "data"),
        Points(role="data", name="estimates", x=estimates, y=places, flagged=misses, label=names),
    ]
    message = f"The plot shows {MOST_GROUPS} of the {len(fitted):,} groups, from lowest estimate to highest."
    notes = [Note(code="levels_left_out", message=message)] * (len(shown) < len(fitted))
    return [Drawing(f"{term} within each {by}", x, y, drawn, by).as_plot("forest", HOW_TO_READ, n)], notes
