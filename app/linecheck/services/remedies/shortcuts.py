"""What a search can skip in a table of many rows, where a fit alone foretells what its checks would say."""

import math

from linecheck.edits.step import Step
from linecheck.schemas.base import CheckName
from linecheck.services.remedies.ranking import score
from linecheck.services.remedies.trial import Refit, Trial

MANY_ROWS = 1000
# A tenth, and a half, of what the smallest curve that matters gains in AIC.
SLIGHT_GAIN_A_ROW, NO_GAIN_A_ROW = 0.001, 0.005
# A curve of this many times the size that matters is not ended by a gain so small.
CLEAR_CURVE = 1.5
# About one problem's harm.
FAR_BEHIND = 20


def simplest_first(steps: list[Step]) -> list[Step]:
    """Among those with one subject, so that a simple one can stand for the others."""
    subjects = [step.subject for step in steps]
    return sorted(steps, key=lambda step: (subjects.index(step.subject), step.cost))


def stands_for(checked: Refit, refit: Refit) -> bool:
    """A change to the same thing that is no simpler, and fits no better, leaves the same problems."""
    if refit.rows < MANY_ROWS or refit.has("standard_errors"):
        return False
    is_alike = checked.subjects == refit.subjects and checked.models_errors == refit.models_errors
    fits_as_well = checked.is_comparable(refit) and checked.aic <= refit.aic + SLIGHT_GAIN_A_ROW * refit.rows
    return is_alike and checked.cost <= refit.cost and fits_as_well


def misses_the_curve(refit: Refit, start: Trial) -> bool:
    """A new shape for the mean that gains nothing leaves a clear curve as it was, and so every other problem too."""
    # A log can still draw far-out rows in, and a mixed model's curve can be large between groups yet gain little.
    if refit.rows < MANY_ROWS or CheckName.INFLUENCE in start.alarms or refit.formula.random:
        return False
    step, curve = refit.steps[-1], start.alarms.get(CheckName.LINEARITY)
    is_a_shape = step.kind == "link" or step.subject[0] in ("curve", "interaction", "zero part")
    return is_a_shape and curve is not None and curve.size > CLEAR_CURVE and _gains_nothing(refit, start)


def promising(ranked: list[Trial], original: Trial) -> list[Trial]:
    """Returns the first steps that a second could turn into the best remedy."""
    if original.rows < MANY_ROWS:
        return ranked
    ranked = [trial for trial in ranked if not _changes_nothing(trial, original)]
    return [trial for trial in ranked if score(trial, original) <= score(ranked[0], original) + FAR_BEHIND]


def unlike(starts: list[Trial]) -> list[Trial]:
    """Second steps fare alike after two first ones that leave the same problems, and fit alike or change one thing."""

    def is_like(trial: Trial, other: Trial) -> bool:
        fits_alike = trial.is_comparable(other) and abs(trial.aic - other.aic) < NO_GAIN_A_ROW * trial.rows
        # Only the best of one subject is offered. A family with no likelihood, or the wrong one, may not stay the best.
        is_rival = trial.subjects == other.subjects and math.isfinite(other.aic)
        is_alike = fits_alike or (is_rival and CheckName.DISTRIBUTION not in other.alarms)
        return trial.rows >= MANY_ROWS and is_alike and trial.alarms.keys() == other.alarms.keys()

    return [trial for i, trial in enumerate(starts) if not any(is_like(trial, other) for other in starts[:i])]


def _changes_nothing(trial: Trial, original: Trial) -> bool:
    """A second step would then fare just as it does alone."""
    return _gains_nothing(trial, original) and not trial.repairs(original)


def _gains_nothing(refit: Refit, start: Refit) -> bool:
    return refit.is_comparable(start) and start.aic - refit.aic < NO_GAIN_A_ROW * refit.rows
