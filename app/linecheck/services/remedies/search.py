"""Tries single steps, then builds on the best of them, within a fixed number of refits."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from linecheck.data.table import Table
from linecheck.edits import families
from linecheck.edits.step import Cost, Kind, Premise, Step
from linecheck.errors import InputError
from linecheck.progress import announce
from linecheck.schemas.base import CheckName
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.remedies.ranking import score
from linecheck.services.remedies.shortcuts import misses_the_curve, promising, simplest_first, stands_for, unlike
from linecheck.services.remedies.trial import Refit, Slopes, Trial, refit_of, trial_of
from linecheck.verdicts.assessment import FEWEST_RESIDUAL_DF, Assessment, assess

FIRST_STEPS, STEPS_BUILT_ON, SECOND_STEPS = 9, 2, 4
WORSE_AIC = 2
# A generalized mixed model takes several times as long to check as the linear one, and a search tries many.
MOST_ROWS_FOR_MIXED_FAMILY = 10_000
# These are made for the model as it stands, so no other step may follow them.
LAST_STEPS: tuple[Kind, ...] = ("weights", "standard_errors", "subset", "exclude_rows")
# A move is beyond chance from this many SDs of the difference, held within these many of the estimate's own errors.
CHANCE_SDS, SLIGHTEST_MOVE, LARGEST_MOVE = 3.0, 1.0, 2.75
CLEAR_T = 1.96


@dataclass(frozen=True)
class Move:
    """What new weights did to a coefficient."""

    term: str
    before: float
    after: float


def proposals(assessment: Assessment) -> Iterator[Step]:
    """The problems take turns, so that a cap on the count starves none of them. Some steps are costly to work out."""
    queues = [assessment.checks[name].remedies(assessment.case(name)) for name in assessment.problems]
    steps = chain(families.for_response(assessment.context), filter(None, chain.from_iterable(zip_longest(*queues))))
    frame = assessment.frame
    is_too_slow = bool(frame.random) and frame.spec.family == "gaussian" and frame.n > MOST_ROWS_FOR_MIXED_FAMILY
    return (step for step in steps if not (is_too_slow and step.kind == "family"))


def first_steps(original: Trial, steps: list[Step]) -> list[Step]:
    return _new_steps(original, steps, [], FIRST_STEPS + sum(step.kind == "family" for step in steps))


def worth_building_on(trials: list[Trial], original: Trial) -> list[Trial]:
    """A second step is worth trying only where the two could still be simpler than a full repair."""
    open_ended = [trial for trial in trials if _can_build_on(trial)]
    finished = min((trial.cost for trial in open_ended if not trial.alarms), default=math.inf)
    unfinished = [trial for trial in open_ended if trial.alarms and trial.cost + Cost.SQUARE < finished]
    ranked = sorted(unfinished, key=lambda trial: score(trial, original))
    return unlike(promising(ranked, original)[:STEPS_BUILT_ON])


def _new_steps(start: Trial, steps: Iterable[Step], tried: list[ModelSpec], most: int) -> list[Step]:
    """Returns the first few that lead to a model of their own."""
    found, known = [], [*tried]
    for step in steps:
        if (spec := step.applied_to(start.spec)) not in known and step.subject not in start.subjects:
            found.append(step)
            known.append(spec)
        if len(found) == most:
            break
    return found


class Search:
    def __init__(self, table: Table, options: Options, original: Trial) -> None:
        self.table, self.options, self.original = table, options, original
        self.trials: list[Trial] = []
        self.tried: list[ModelSpec] = []
        self.moves: list[Move] = []
        """Why weights for the model as given were turned down."""
        self._checked: list[Refit] = []
        self._best: list[tuple[Trial, Assessment]] = []
        """The few trials most likely to be built on, whose assessments are kept to save making them again."""

    def run(self, steps: list[Step], new_columns: list[Step]) -> None:
        self.extend(self.original, [*first_steps(self.original, steps), *new_columns])
        for trial in worth_building_on(self.trials, self.original):
            self.extend(trial, self.second_steps(trial))

    def second_steps(self, trial: Trial) -> list[Step]:
        kept = next((assessment for known, assessment in self._best if known is trial), None)
        further = proposals(kept or assess(self.table, trial.spec, self.options))
        return _new_steps(trial, (step for step in further if step.premise is Premise.NONE), self.tried, SECOND_STEPS)

    def replay(self, steps: tuple[Step, ...]) -> Trial | None:
        """Returns the trial of these steps, unless one of them is turned down."""
        if not steps:
            return self.original
        if start := self.replay(steps[:-1]):
            self.extend(start, [steps[-1]], is_chosen=True)
        return next((trial for trial in self.trials if trial.steps == steps), None)

    def extend(self, start: Trial, steps: list[Step], is_chosen: bool = False) -> None:
        """A step that `is_chosen` by a rehearsal may be built on next, however it ranks here."""
        for step in simplest_first(_new_steps(start, steps, self.tried, len(steps))):
            self.tried.append(spec := step.applied_to(start.spec))
            if step.reweights and _is_unfit_for_weights(start) and (self.moves or start is not self.original):
                continue  # Its fit could only show how far the weights move an estimate, which is told once.
            announce(f"trying remedy {len(self.tried)}")
            try:
                assessment = assess(self.table, spec, self.options)
            except InputError:
                continue  # There are too few rows for it, or it is past a limit.
            if assessment.model.working.df < FEWEST_RESIDUAL_DF:
                continue
            if not self._deserves_checks(refit := refit_of(assessment, (*start.steps, step)), start):
                continue
            self._checked.append(refit)
            if not _is_premature(step, trial := trial_of(assessment, start, refit), start):
                self.trials.append(trial)
                if start is self.original:
                    leaders = [trial] if is_chosen else worth_building_on(self.trials, start)
                    kept = [*self._best, (trial, assessment)]
                    self._best = [pair for pair in kept if any(pair[0] is leader for leader in leaders)]

    def _deserves_checks(self, refit: Refit, start: Trial) -> bool:
        """The checks cost ten times what the fit does, so whatever the fit alone rules out is spared them."""
        reweights = refit.steps[-1].reweights
        if refit.aliased > start.aliased or misses_the_curve(refit, start):
            return False
        if any(stands_for(other, refit) for other in self._checked):
            return False
        if reweights and (move := _move_beyond_chance(start.slopes, refit.slopes)):
            self.moves += [move] if start is self.original else []
            return False
        return not _only_hides(refit, start) and not (reweights and _is_unfit_for_weights(start))


def _can_build_on(trial: Trial) -> bool:
    return all(
        step.kind not in LAST_STEPS and not step.reweights and step.premise is Premise.NONE for step in trial.steps
    )


def _is_premature(step: Step, trial: Trial, start: Trial) -> bool:
    if step.reweights:
        return _is_unfit_for_weights(trial)
    # A missed curve passes for errors that carry over, which would hide it.
    return step.kind == "error_structure" and CheckName.LINEARITY in start.alarms.keys() - trial.alarms.keys()


def _is_unfit_for_weights(trial: Trial) -> bool:
    """Weights gain precision only where the mean is right and the rows are independent, with them and without."""
    alarms = trial.alarms.items()
    return any(check in (CheckName.LINEARITY, CheckName.INDEPENDENCE) and not alarm.is_hint for check, alarm in alarms)


def _only_hides(refit: Refit, start: Trial) -> bool:
    """A change that fits worse can pass only by drowning the problem in noise."""
    return refit.is_comparable(start) and refit.aic > start.aic + WORSE_AIC and not refit.has("standard_errors")


def _move_beyond_chance(before: Slopes, after: Slopes) -> Move | None:
    """If the mean is right, any weights estimate the same coefficients (DuMouchel and Duncan 1983).

    With efficient weights, the variance of the difference is the difference of the variances (Hausman 1978).
    """
    if before.names != after.names:
        return None
    chance = CHANCE_SDS * np.sqrt(np.abs(before.errors**2 - after.errors**2))
    allowed = np.clip(chance, SLIGHTEST_MOVE * before.errors, LARGEST_MOVE * before.errors)
    excess = np.abs(after.estimates - before.estimates) / (allowed + 1e-300 + 1e-9 * np.abs(before.estimates))
    # Weights that were fitted to the data must not be what makes a result: its new interval could not be believed.
    is_bought = (np.abs(before.estimates) < CLEAR_T * before.errors) & (
        np.abs(after.estimates) > CLEAR_T * after.errors
    )
    excess[is_bought & (np.abs(after.estimates) > CLEAR_T * before.errors)] = np.inf
    if not len(excess) or excess.max() <= 1:
        return None
    j = int(excess.argmax())
    return Move(before.names[j], float(before.estimates[j]), float(after.estimates[j]))
