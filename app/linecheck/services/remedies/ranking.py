"""Which trials to offer, and in what order.

A remedy that keeps the question and the rows comes first. Within that, a trial scores the harm of the problems it
leaves plus the cost of reading its steps, so that a step must remove more harm than it adds in difficulty.
"""

import math
from enum import IntEnum, auto

from linecheck.checks.registry import CHECKS
from linecheck.edits import dynamics, structures
from linecheck.edits.step import Premise
from linecheck.schemas.base import CheckName
from linecheck.services.remedies.trial import MUCH_BETTER_AIC, Alarm, Trial

MOST_REMEDIES = 6
HARM_OF_HINT = 4
# Other standard errors mend the intervals of coefficients, but not the precision or the predictions.
SHARE_LEFT_BY_ERRORS = 0.5
# The verdict's primary issue is the one that the caller was told to repair.
HARM_OF_LEAVING_MAIN = 15
# Harm grows by half with each doubling of a problem's size, up to this size.
HARM_PER_DOUBLING, LARGEST_SIZE = 0.5, 64
# Sizes are in residual SDs, so they hide progress when the residuals shrink. A better fit earns up to this much.
CREDIT_FOR_FIT = 15
MOST_ROWS_LOST = 0.25


class Standing(IntEnum):
    KEEPS_THE_QUESTION = auto()
    ASKS_ABOUT_THE_DESIGN = auto()
    ONLY_A_CHECK = auto()
    ASKS_ANOTHER_QUESTION = auto()
    DISCARDS_ROWS = auto()


def harm(trial: Trial) -> float:
    left, allowed_for = (sum(_harm(*item) for item in alarms.items()) for alarms in (trial.alarms, trial.allowed_for))
    return left + SHARE_LEFT_BY_ERRORS * allowed_for


def _harm(check: CheckName, alarm: Alarm) -> float:
    size = min(max(alarm.size, 1), LARGEST_SIZE)
    return (HARM_OF_HINT if alarm.is_hint else CHECKS[check].remedy_weight) * (1 + HARM_PER_DOUBLING * math.log2(size))


def score(trial: Trial, original: Trial) -> float:
    """Lower is better."""
    points = harm(trial) + trial.cost
    if (main := original.verdict.primary_issue) in trial.alarms:
        # Differences end a shared trend even where their errors carry over, which the standard errors allow for.
        is_eased = dynamics.SUBJECT in trial.subjects and trial.alarms[main].is_allowed_for
        is_eased &= not original.alarms[main].is_allowed_for
        points += -(1 - SHARE_LEFT_BY_ERRORS) * _harm(main, trial.alarms[main]) if is_eased else HARM_OF_LEAVING_MAIN
    if trial.spec.family == "quasipoisson" and original.is_discrete and CheckName.DISTRIBUTION in original.alarms:
        # It gives the counts no distribution, which is no repair of a wrong one.
        points += _harm(CheckName.DISTRIBUTION, original.alarms[CheckName.DISTRIBUTION])
    return points - CREDIT_FOR_FIT * min(trial.gain_over(original), 1)


def best(trials: list[Trial], original: Trial) -> list[Trial]:
    rejections = (_is_outdone, _is_wrong_family, _is_wrong_dynamics)
    trials = [trial for trial in trials if not any(rejects(trial, trials) for rejects in rejections)]
    useful = [trial for trial in trials if _is_useful(trial, original, trials)]
    has_full_repair = any(not trial.alarms and _keeps_everything(trial, original) for trial in useful)
    by_subjects: dict[frozenset[tuple[str, ...]], Trial] = {}

    def rank(trial: Trial) -> tuple[float, ...]:
        # No change of scale is a repair while rows that are plainly wrong still steer the fit.
        keeps_wrong_rows = original.verdict.primary_issue == CheckName.INFLUENCE and CheckName.INFLUENCE in trial.alarms
        is_behind = keeps_wrong_rows and original.has_wrong_rows and not trial.has("exclude_rows")
        return _standing(trial, original, has_full_repair), is_behind, score(trial, original), trial.aic

    for trial in sorted(useful, key=rank):
        # Beside a full repair, one that only fits better is noise.
        if not has_full_repair or trial.repairs(original) or trial.has("exclude_rows"):
            by_subjects.setdefault(trial.subjects, trial)
    ranked = list(by_subjects.values())
    standings = [_standing(trial, original, has_full_repair) for trial in ranked]
    if Standing.KEEPS_THE_QUESTION not in standings and Standing.ASKS_ABOUT_THE_DESIGN not in standings:
        # With nothing to set it beside, it would read as advice to throw most of the data away.
        ranked = [t for t, standing in zip(ranked, standings, strict=True) if standing is not Standing.DISCARDS_ROWS]
    always = [t for t in ranked[MOST_REMEDIES:] if t.steps[0].kind in ("exclude_rows", "standard_errors", "family")]
    return ranked[:MOST_REMEDIES] + always


def _standing(trial: Trial, original: Trial, has_full_repair: bool) -> Standing:
    if trial.has("exclude_rows"):
        # Leaving rows out competes only where they are the main problem, and no model that keeps them passes.
        main = original.verdict.primary_issue
        if has_full_repair or len(trial.steps) > 1 or main not in (CheckName.INFLUENCE, CheckName.DATA_QUALITY):
            return Standing.ONLY_A_CHECK
    elif trial.rows < (1 - MOST_ROWS_LOST) * original.rows:
        return Standing.DISCARDS_ROWS
    if trial.assumes(Premise.ANOTHER_QUESTION):
        return Standing.ASKS_ANOTHER_QUESTION
    if trial.assumes(Premise.HOW_ROWS_WERE_COLLECTED):
        return Standing.ASKS_ABOUT_THE_DESIGN
    return Standing.KEEPS_THE_QUESTION


def _keeps_everything(trial: Trial, original: Trial) -> bool:
    return trial.span >= original.span and all(step.premise is Premise.NONE for step in trial.steps)


def _is_outdone(trial: Trial, trials: list[Trial]) -> bool:
    """Whether a simpler change to the same thing fits better, as a log does where a cubic must turn to pass."""
    return not trial.has("weights") and any(
        other.subjects == trial.subjects
        and other.models_errors == trial.models_errors
        and other.span == trial.span
        and other.cost < trial.cost
        and other.aic < trial.aic
        and other.alarms.keys() <= {*trial.alarms, CheckName.LINEARITY}
        for other in trials
    )


def _is_wrong_family(trial: Trial, trials: list[Trial]) -> bool:
    """A family that misses the response's distribution drowns other faults, so one that fits far better replaces it."""
    misses = len(trial.steps) == 1 and trial.has("family") and CheckName.DISTRIBUTION in trial.alarms
    return misses and any(len(other.steps) == 1 and other.has("family") and other.gain_over(trial) for other in trials)


def _is_wrong_dynamics(trial: Trial, trials: list[Trial]) -> bool:
    """Where lags fit far better, the response itself carries over, and AR(1) errors pass with the wrong slopes."""
    lagged = (trial.subjects - {structures.CORRELATION}) | {dynamics.SUBJECT}
    return structures.CORRELATION in trial.subjects and any(
        other.subjects == lagged and other.gain_over(trial) for other in trials
    )


def _is_useful(trial: Trial, original: Trial, trials: list[Trial]) -> bool:
    """Whether it improves on the original, and on each of its steps alone."""
    if trial.steps[0].kind == "exclude_rows":
        return True
    main = original.verdict.primary_issue
    column_repairs_it = trial.has("add_variable") and main not in trial.alarms
    family_ends_it = trial.has("family") and main in trial.ends(original)
    if len(trial.steps) == 1 and (column_repairs_it or family_ends_it):
        return True  # A column that explains much, or a family that suits, lets faults show that were there all along.
    parts = [other for other in trials if other.subjects < trial.subjects and other.cost < trial.cost]
    return all(_improves_on(trial, other) for other in (original, *parts))


def _improves_on(trial: Trial, other: Trial) -> bool:
    # Where several effects differ between groups, a term for one is progress, though the next keeps the alarm.
    is_confirmed = trial.is_comparable(other) and trial.aic < other.aic - MUCH_BETTER_AIC
    adds_slopes = all(subject[0] == "random slope" for subject in trial.subjects - other.subjects)
    if adds_slopes and is_confirmed and trial.alarms.keys() <= other.alarms.keys():
        return True
    # Almost any further column fits better, so another question must end a problem to be worth asking.
    gain = 0 if trial.assumes(Premise.ANOTHER_QUESTION) else trial.gain_over(other)
    # Real errors seldom follow a structure exactly, so one that takes up most of a problem is worth having.
    eases = trial.has("error_structure") and any(
        alarm.size < other.alarms[check].size / 2 for check, alarm in trial.alarms.items() if check in other.alarms
    )
    return bool(trial.repairs(other) or gain or eases) and harm(other) > max(
        harm(trial) - CREDIT_FOR_FIT * min(gain, 1), 0
    )
