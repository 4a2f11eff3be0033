"""One stress, how far it moves the effect, and how much that matters."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import SEVERITY, Standard, at_most, is_alarm, worst
from linecheck.edits.changes import with_formula
from linecheck.errors import ModelError
from linecheck.formula.terms import Formula
from linecheck.inference.effects.difference import chance_sd
from linecheck.models.frame import ModelFrame
from linecheck.schemas.base import Status
from linecheck.schemas.effects import StressKind
from linecheck.schemas.requests import ModelSpec
from linecheck.services.focus.measured import Figures, Measured
from linecheck.verdicts.thresholds import EFFECT_SHIFT

# A move below this share of the effect only warns, however sure it is. It is the usual line for confounding.
SLIGHT_SHARE = 0.1
# Where a stress only reweights, a move below the first share passes, and one below the second only warns.
REWEIGHTED_SHARES = 0.1, 0.25
# Of a category's contrasts, only those that move furthest are tested.
MOST_TESTED = 3


@dataclass(frozen=True)
class Edit:
    """A change to a model, which can be made together with others."""

    formula: Callable[[Formula], Formula] = lambda formula: formula
    fields: dict[str, Any] = field(default_factory=dict)


def edited(frame: ModelFrame, *edits: Edit) -> ModelSpec:
    formula, zero_part, fields = frame.formula, frame.formula.zero_part, dict[str, Any]()
    for edit in edits:
        formula, fields = edit.formula(formula), fields | edit.fields
        # A zero part with terms of its own bends as the main part does, but gains no others.
        if zero_part and len((bent := edit.formula(zero_part)).terms) >= len(zero_part.terms) > 0:
            zero_part = replace(bent, terms=bent.terms[: len(zero_part.terms)])
    if zero_part and zero_part is not frame.formula.zero_part:
        fields["zero_formula"] = f"~ {zero_part.right_side}"
    return frame.spec.model_copy(update=fields | ({} if formula is frame.formula else with_formula(formula)))


@dataclass(frozen=True)
class Move:
    place: int
    """Which of the effects."""
    size: float
    """In the standard errors as fitted or, as odd rows inflate those, in the ones without such rows."""
    p: float
    """That chance alone would move it so far, after allowing for the other contrasts."""


@dataclass(frozen=True)
class Stressed:
    kind: StressKind
    change: str
    """What was changed, such as "with a curve in age"."""
    figures: Figures
    moves: list[Move]
    """The furthest first."""
    model: ModelSpec | None = None
    edit: Edit | None = None
    advice: str = ""
    """What to do if it alarms. It is empty if its figures are then the ones to report."""
    in_full: str = ""
    """The change as a sentence gives it, where that names more."""
    reweights: bool = False
    """Whether it only averages a varying effect with other weights, so that a modest move shows no fault."""
    doubts_lost_result: bool = True
    """Whether it warns if a clear result is lost. The worst of many changes undoes most results that are not strong."""
    at_least: Status = "pass"
    at_most: Status = "fail"
    remark: str = ""
    """A clause that says why `at_least` or `at_most` holds."""


def refitted(given: Measured, kind: StressKind, change: str, edit: Edit) -> tuple[Stressed, Measured]:
    """Raises `InputError` if the model refuses the change, or cannot then give the same effects."""
    spec = edited(given.frame, edit)
    after = given.under(spec)
    if not after.is_comparable_with(given) or not (found := moves(given, after.figures, after.frame, after.pulls)):
        raise ModelError("The changed model does not give the same effect.")
    return Stressed(kind, change, after.figures, found, spec, edit), after


def moves(given: Measured, after: Figures, frame: ModelFrame, pulls: Callable[[int], Floats]) -> list[Move]:
    """`pulls` gives each row's share of an effect's error in `after`, for the rows of `frame`."""
    before, found = given.figures, []
    for i, size in sizes_of_moves(before, after, before.intervals.standard_errors)[:MOST_TESTED]:
        errors = float(before.intervals.standard_errors[i]), float(after.intervals.standard_errors[i])
        sd = chance_sd((given.frame, frame), (given.pulls(i), pulls(i)), errors)
        p = 2 * float(special.stdtr(after.intervals.df[i], -size * errors[0] / sd)) if sd else 0.0
        found.append(Move(i, size, p * len(before.usable)))
    return found


def sizes_of_moves(before: Figures, after: Figures, errors: Floats) -> list[tuple[int, float]]:
    """Returns the place of each and its size in these standard errors, the largest first."""
    shared = sorted({*before.usable} & {*after.usable})
    sizes = np.abs(after.values[shared] - before.values[shared]) / errors[shared]
    return sorted(zip(shared, sizes.tolist(), strict=True), key=lambda pair: -round(pair[1], 9))


@dataclass(frozen=True)
class Graded:
    stress: Stressed
    status: Status
    place: int
    """The effect that decides the status."""
    size: float
    was: int
    """The conclusion as fitted: the effect's sign, or 0 if it is not clear."""
    becomes: int
    is_slight: bool
    """Whether the move is small beside the effect itself."""
    is_sure: bool
    """Whether it is beyond chance."""

    @property
    def advice(self) -> str:
        """What to do about an alarm. It is empty if the figures under the stress are the ones to report."""
        is_noisier = self.stress.reweights and not (self.is_sure or is_alarm(self.stress.at_least))
        return self.stress.advice or ("Report both." if is_noisier else "")

    @property
    def rank(self) -> tuple[float, ...]:
        return SEVERITY[self.status], self.was != self.becomes, self.size


def grade(given: Measured, stress: Stressed, standard: Standard) -> Graded:
    if not stress.moves:
        place = given.figures.usable[0]
        return Graded(
            stress, stress.at_least, place, math.inf, conclusion(given, given.figures, place), 0, False, False
        )
    return max((_grade(given, stress, move, standard) for move in stress.moves), key=lambda graded: graded.rank)


def conclusion(given: Measured, figures: Figures, i: int) -> int:
    """A category's is that of its joint test, and has no sign."""
    if len(given.figures.effects) == 1:
        return figures.conclusion(i)
    return int(figures.p_value() < 1 - given.context.options.confidence)


def is_nearly_clear(given: Measured, figures: Figures) -> bool:
    """Such a result is read as a finding too."""
    return figures.p_value() < 2 * (1 - given.context.options.confidence)


def _grade(given: Measured, stress: Stressed, move: Move, standard: Standard) -> Graded:
    before, after, i = given.figures, stress.figures, move.place
    old, new = float(before.values[i]), float(after.values[i])
    was, becomes = conclusion(given, before, i), conclusion(given, after, i)
    status = standard.grade(Finding(key=(), p=move.p, sizes={EFFECT_SHIFT: move.size}))
    # A category's contrasts are all measured against one level, so a move is set beside their whole range.
    whole = max(np.ptp([0, *figures.values[figures.usable]]) for figures in (before, after))
    harmless, slight = REWEIGHTED_SHARES if stress.reweights else (0, SLIGHT_SHARE)
    is_slight = bool(abs(new - old) < slight * whole)
    if is_slight or not (was or becomes):
        status = at_most(status, "warn")
    is_lost = was not in (0, becomes) or (is_nearly_clear(given, before) and not is_nearly_clear(given, after))
    are_apart = all(
        not f.intervals.low[i] <= value <= f.intervals.high[i] for f, value in ((before, new), (after, old))
    )
    if stress.doubts_lost_result and (is_lost or are_apart):
        # The two tell different stories, so the effect is in doubt even if chance could have moved it so far.
        wider = max(float(figures.intervals.standard_errors[i]) for figures in (before, after))
        status = worst([status, at_most(standard.size_status(EFFECT_SHIFT, abs(new - old) / wider), "warn")])
    status = at_most(status, "pass" if abs(new - old) < harmless * whole else stress.at_most)
    status = worst([status, stress.at_least])
    return Graded(stress, status, i, move.size, was, becomes, is_slight, move.p < standard.level or are_apart)
