"""Other standard errors for the same estimates."""

from collections.abc import Iterator
from typing import Any

from linecheck.edits.step import Cost, Premise, Step
from linecheck.inference.methods import choose_method
from linecheck.models.context import Context
from linecheck.prose import listing, shorten

READING = "The estimates and their meaning are unchanged; report each coefficient's recommended interval."
SUBJECT = ("standard errors",)


def errors_step(action: str, changes: dict[str, Any], question: str = "") -> Step:
    premise = Premise.HOW_ROWS_WERE_COLLECTED if question else Premise.NONE
    return Step("standard_errors", action, READING, Cost.STANDARD_ERRORS, changes, SUBJECT, premise, question)


def for_design(context: Context) -> Iterator[Step]:
    """Yields the errors that suit the declared clusters or order, where the caller has asked for others."""
    frame = context.frame
    if frame.spec.standard_errors == "auto":
        return
    if frame.places is not None:
        method, action = "spatial", "use standard errors that allow for likeness between nearby places"
    elif frame.cluster_ways:
        names = listing([shorten(way.name) for way in frame.cluster_ways])
        method, action = "cr2", f"use standard errors clustered by {names}"
    elif frame.has_usable_order:
        method, action = "ar_hac", "use standard errors that allow for autocorrelation"
    else:
        method, action = "hc2_bm", "use standard errors that allow for unequal variance"
    if method != choose_method(context.model)[0]:
        yield errors_step(action, {"standard_errors": method})
