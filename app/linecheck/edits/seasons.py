"""Waves that follow a season."""

from collections.abc import Iterator

import numpy as np

from linecheck.edits.changes import with_terms
from linecheck.edits.step import Cost, Step
from linecheck.models.context import Context
from linecheck.prose import listing

DAYS_A_YEAR = 365.25
# More waves than this are too long to type.
MOST_WAVES = 2


def waves(context: Context, period: int | None) -> Iterator[Step]:
    frame, time = context.frame, context.timeline
    if not period or time is None or time.node is None or not frame.has_usable_order:
        return
    length = period * float(np.median(frame.series.steps(time.column)))
    if time.column.is_date and abs(length / DAYS_A_YEAR - 1) < 0.03:
        length = DAYS_A_YEAR
    elif abs(length - round(length)) < 0.01 * length:
        length = round(length)
    reading = "The other coefficients now compare rows at the same point of the season."
    added: list[str] = []
    for k in range(1, min(period // 2, MOST_WAVES) + 1):
        angle = f"{2 * k} * pi * {time.node.text}" + f"/{length:.10g}" * (length != 1)
        # At half the period one of a sine and a cosine is enough, as the two alternate together.
        added += [f"{function}({angle})" for function in ("cos", "sin")[: 1 + (2 * k < period)]]
        action = f"add {listing(added)} for the season of {period} rows"
        yield Step(
            "add_term", action, reading, Cost.SEASON + 2 * (k - 1), with_terms(frame.formula, *added), ("season",)
        )
