"""How few rows would overturn the result, and how strong an unmeasured cause would have to be."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.phrases import name
from linecheck.errors import InputError
from linecheck.inference.effects.comparisons import effects_of
from linecheck.inference.effects.scale import ResponseScale
from linecheck.models.protocol import Capability
from linecheck.prose import count, percent, sentence
from linecheck.schemas.checks import MOST_ROWS
from linecheck.schemas.effects import Fragility
from linecheck.services.focus.measured import Measured

# A result that needs more than this share of its rows to go is not one that a few rows overturn.
MOST_LOST = 0.1
ALWAYS_TRIED, MOST_REFITS = 5, 8
# Small fits near the answer from below, in several refits. Larger ones aim just past it, to need only one or two.
SMALL_CELLS, UNDER, OVER = 20_000, 0.8, 1.05


def fragility_of(given: Measured) -> Fragility:
    if len(given.figures.effects) > 1 or not given.figures.usable:
        return Fragility()
    found, sentences = _against_unmeasured(given), []
    if given.figures.conclusion(0):
        if (lost := _overturning(given)) is None:
            sentences.append("No small share of the rows was found whose loss would undo it.")
        else:
            rows = list(dict.fromkeys(given.frame.rows[lost].tolist()))[:MOST_ROWS]
            found = replace(found, rows_to_overturn=len(lost), rows=rows)
            sentences.append(
                f"Leaving out {count(len(lost), 'row')} of {given.frame.n:,}, chosen against it, would undo it."
            )
    if found.robustness_value is not None:
        beside = ""
        if found.strongest_measured and found.measured_strength is not None:
            term, strength = name(found.strongest_measured), percent(found.measured_strength)
            beside = f"; the strongest measured one, {term}, is worth {strength}"
        sentences.append(
            sentence(
                f"to bring it to zero, an unmeasured cause would have to explain {percent(found.robustness_value)} of "
                f"what is left of both {name(given.found.variable.title)} and the response{beside}."
            )
        )
    return replace(found, summary=" ".join(sentences) or None)


def _against_unmeasured(given: Measured) -> Fragility:
    """Cinelli and Hazlett's (2020) robustness value, which holds for least squares on the formula's own scale."""
    model, working = given.model, given.model.working
    if Capability.ONE_VARIANCE not in model.capabilities:
        return Fragility()
    estimates = given.found.estimates
    if given.found.scale.smearing:
        plain = replace(given.averages, scale=ResponseScale(model, given.averages.shares, model.frame.formula.response))
        estimates = effects_of(plain, given.found.variable).estimates
    t = float(estimates.values[0] / model.classical.standard_errors(estimates.directions)[0])
    direction, strengths = estimates.directions[0] / np.linalg.norm(estimates.directions[0]), {}
    for term in given.context.terms:
        if len(term.basis) and all(node.columns.isdisjoint(given.found.variable.columns) for node in term.block.term):
            explained = float(np.sum((term.basis @ model.coefficients.projections / working.unit) ** 2))
            of_response, of_focus = explained / (explained + working.rss), float(np.sum((term.basis @ direction) ** 2))
            strengths[term.label] = _equal_strength(of_response * of_focus / max(1 - of_focus, 1e-12))
    strongest = max(strengths, key=strengths.__getitem__, default=None)
    return Fragility(
        robustness_value=_equal_strength(t * t / working.df),
        strongest_measured=strongest,
        measured_strength=None if strongest is None else strengths[strongest],
    )


def _equal_strength(squared_bias: float) -> float:
    """Returns the partial R² with both sides that gives this bias, in units of the SE times the root of the df."""
    return 2 / (1 + math.sqrt(1 + 4 / squared_bias)) if squared_bias > 0 else 0.0


def _overturning(given: Measured) -> Ints | None:
    """Takes the rows that favour the result most, and confirms by refitting (Broderick, Giordano and Meager 2020)."""
    frame, sign, current = given.frame, given.figures.conclusion(0), given
    kept, lost, most = np.arange(frame.n), np.zeros(0, np.intp), max(int(MOST_LOST * frame.n), ALWAYS_TRIED)
    aim = UNDER if frame.n * given.model.working.width < SMALL_CELLS else OVER
    with suppress(InputError):
        for refit in range(MOST_REFITS):
            if not len(needed := _seem_needed(current, sign, most - len(lost))):
                return None
            chosen = needed[: math.ceil(len(needed) * (aim if refit < MOST_REFITS - 2 else OVER) / OVER)]
            lost, kept = np.append(lost, kept[chosen]), np.delete(kept, chosen)
            current = given.under(frame.take(kept))
            if not (current.intervals.low[0] if sign > 0 else -current.intervals.high[0]) > 0:
                return lost
            if current.frame.n < len(kept):  # The fit has itself let rows go.
                kept = kept[np.isin(frame.rows[kept], current.frame.rows)]
    return None


def _seem_needed(current: Measured, sign: int, most: int) -> Ints:
    """Returns a few more than the rows that would do it if their pulls added up, or none if over `most` would."""
    working, intervals = current.model.working, current.intervals
    if (most := min(most, working.df - 2)) < 1:
        return np.zeros(0, np.intp)
    pulls = sign * current.pulls(0)
    moves = pulls / np.maximum(1 - working.leverage, 1e-9)
    order = np.argpartition(-moves, most)[:most]
    order = order[np.argsort(-moves[order], kind="stable")]
    # The rows that go take their part of the standard error with them.
    margins = (
        (intervals.high[0] - intervals.low[0])
        / 2
        * np.sqrt(np.maximum(1 - np.cumsum(pulls[order] ** 2) / (pulls @ pulls), 0))
    )
    reach = current.reach(0)
    left = 1 - np.cumsum(reach[order] ** 2) / (reach @ reach)
    is_undone = sign * current.estimates.values[0] * left - np.cumsum(moves[order]) <= margins
    return order[: math.floor((int(is_undone.argmax()) + 1) * OVER)] if is_undone.any() else order[:0]
