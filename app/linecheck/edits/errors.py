"""Other standard errors for the same estimates."""

from collections.abc import Iterator
from typing import Any

from linecheck.edits.step import Cost, Premise, Step
from linecheck.inference.methods import method_for_design
from linecheck.models.context import Context
from linecheck.prose import listing, shorten

READING = "The estimates and their meaning are unchanged; report each coefficient's recommended interval."
SUBJECT = ("standard errors",)


def errors_step(action: str, changes: dict[str, Any], question: str = "") -> Step:
    premise = Premise.HOW_ROWS_WERE_COLLECTED if question else Premise.NONE
    return Step("standard_errors", action, READING, Cost.STANDARD_ERRORS, changes, SUBJECT, premise, question)


def for_design(context: Context) -> Iterator[Step]:
    """Yields the errors that suit the declared clusters or order, where the caller has asked for others."""
    frame, method = context.frame, method_for_design(context.model)[0]
    if frame.spec.standard_errors not in ("auto", method):
        phrases = {
            "spatial": "that allow for likeness between nearby places",
            "cr2": f"clustered by {listing([shorten(way.name) for way in frame.cluster_ways])}",
            "survey": "that allow for the survey's design",
            "ar_hac": "that allow for autocorrelation",
            "classical": "that follow the family",
        }
        which = phrases.get(method, "that allow for unequal variance")
        yield errors_step(f"use standard errors {which}", {"standard_errors": method})
