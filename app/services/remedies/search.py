"""Tries single steps, then builds on the best of them, within a fixed number of refits."""

import math
from dataclasses import dataclass

from app.errors import RequestError
from app.model.response_scale import log_jacobian, response_column
from app.prose import count, listing, sentence, shorten
from app.schemas.base import CheckName, Note
from app.schemas.checks import Verdict
from app.schemas.remedies import Remedies, Remedy
from app.schemas.requests import ModelSpec, Options
from app.services.diagnose import assess
from app.services.remedies.proposals import proposals
from app.services.remedies.step import Cost, Step
from app.services.remedies.terms import spare_columns
from app.tables.table import Table
from app.verdict import grading
from app.verdict.assessment import Assessment
from app.verdict.overall import verdict_on
from app.verdict.thresholds import FEWEST_RESIDUAL_DF
from app.verdict.wording.common import TITLES

FIRST_STEPS, STEPS_BUILT_ON, SECOND_STEPS = 11, 2, 4
MOST_REMEDIES = 6
WORSE_AIC, MUCH_BETTER_AIC = 2, 10
CHOSEN_AFTER = "It was chosen after seeing the data, so its p-values are somewhat optimistic."
ALLOWED_FOR: tuple[CheckName, ...] = ("equal_variance", "independence")


@dataclass(frozen=True)
class _Trial:
    """What is kept of a refit, whose arrays are too large to hold twenty of."""

    steps: tuple[Step, ...]
    spec: ModelSpec
    verdict: Verdict
    remaining: list[CheckName]
    failures: int
    size: float
    """Of the first remaining problem, over the size from which it warns."""
    rows: int
    aliased: int
    aic: float
    """On the scale of the untransformed response."""

    @property
    def cost(self) -> int:
        return sum(step.cost for step in self.steps)

    @property
    def families(self) -> frozenset[str]:
        return frozenset(step.family or step.action for step in self.steps)

    @property
    def badness(self) -> tuple[int, int]:
        return len(self.remaining), self.failures

    def fits_better_than(self, other: "_Trial") -> bool:
        """A better fit is progress only on a missed curve or season, not on the spread or shape."""
        is_about_mean = other.verdict.primary_issue in ("linearity", "independence") or "linearity" in other.remaining
        return is_about_mean and self.rows == other.rows and self.aic < other.aic - MUCH_BETTER_AIC


def remedies(table: Table, spec: ModelSpec, options: Options) -> Remedies:
    assessment = assess(table, spec, options)
    original = _trial(assessment, ())
    if not original.remaining:
        return Remedies(verdict=original.verdict, remedies=[], notes=_notes_on_sound(assessment))
    search, first_steps = _Search(table, options, original), proposals(assessment)
    del assessment
    search.extend(original, first_steps, FIRST_STEPS)
    if not any(not trial.remaining and trial.cost < Cost.STANDARD_ERRORS for trial in search.trials):
        unfinished = [trial for trial in search.trials if trial.remaining and trial.cost < Cost.STANDARD_ERRORS]
        for trial in sorted(unfinished, key=lambda t: (t.badness, not t.fits_better_than(original), t.size, t.cost))[
            :STEPS_BUILT_ON
        ]:
            search.extend(trial, proposals(assess(table, trial.spec, options)), SECOND_STEPS)
    found = [_remedy(trial, original) for trial in search.best()]
    notes = [Note(code="search", message=f"Refitted and checked {count(len(search.trials), 'changed model')}.")]
    if not found or found[0].remaining:
        message = "No change that linecheck can make ends every problem. Each check's advice names other ways."
        notes.append(Note(code="no_full_remedy", message=message))
    return Remedies(verdict=original.verdict, remedies=found, notes=notes)


def _notes_on_sound(assessment: Assessment) -> list[Note]:
    message = assessment.obstacle or "No problem that matters was found, so there is nothing to repair."
    notes = [Note(code="nothing_to_repair", message=message)]
    if not assessment.obstacle and (spare := [shorten(finding.name) for finding in spare_columns(assessment)]):
        message = f"The residuals are related to {listing(spare)}, outside the model. Use options.candidates to look."
        notes.append(Note(code="spare_columns", message=message))
    return notes


class _Search:
    def __init__(self, table: Table, options: Options, original: _Trial) -> None:
        self.table, self.options, self.original = table, options, original
        self.trials: list[_Trial] = []
        self._tried: list[ModelSpec] = []

    def extend(self, start: _Trial, steps: list[Step], most: int) -> None:
        for step in steps:
            spec = step.applied_to(start.spec)
            if spec in self._tried or not most or step.family in start.families:
                continue
            most -= 1
            self._tried.append(spec)
            try:
                assessment = assess(self.table, spec, self.options)
            except RequestError:
                continue  # Too few rows for it, or past a limit.
            trial = _trial(assessment, (*start.steps, step))
            # A transform that fits worse can pass only by drowning the problem in noise.
            hides_it = trial.rows == start.rows and trial.aic > start.aic + WORSE_AIC
            if assessment.fit.df >= FEWEST_RESIDUAL_DF and not hides_it and trial.aliased <= start.aliased:
                self.trials.append(trial)

    def best(self) -> list[_Trial]:
        """Fewest problems left, the first ended, fewest failures, best fit if the first is left, then simplest."""
        first = self.original.remaining[0]

        def rank(trial: _Trial) -> tuple[float, ...]:
            is_left = first in trial.remaining
            gain = self.original.aic - trial.aic if is_left and trial.fits_better_than(self.original) else 0
            return len(trial.remaining), is_left, trial.failures, -(gain // MUCH_BETTER_AIC), trial.cost

        ranked = sorted(self.trials, key=rank)
        by_family: dict[frozenset[str], _Trial] = {}
        for trial in filter(self._is_useful, ranked):
            by_family.setdefault(trial.families, trial)
        useful = list(by_family.values())
        if any(not trial.remaining for trial in useful):
            # Beside a full repair, one that only fits better is noise.
            problems = set(self.original.remaining)
            useful = [t for t in useful if problems - set(t.remaining) or t.steps[0].kind == "exclude_rows"]
        always = [t for t in useful[MOST_REMEDIES:] if t.steps[0].kind in ("exclude_rows", "standard_errors")]
        return useful[:MOST_REMEDIES] + always

    def _is_useful(self, trial: _Trial) -> bool:
        """No worse overall, it ends a problem or follows the mean better, and beats its steps alone."""
        if trial.steps[0].kind == "exclude_rows":
            return True
        before = self.original
        parts = [t for t in self.trials if t.families < trial.families]
        gains = bool(set(before.remaining) - set(trial.remaining)) or trial.fits_better_than(before)
        beats_parts = all(
            trial.badness < t.badness or (trial.badness == t.badness and trial.fits_better_than(t)) for t in parts
        )
        return gains and trial.badness <= before.badness and beats_parts


def _trial(assessment: Assessment, steps: tuple[Step, ...]) -> _Trial:
    verdict, remaining = verdict_on(assessment), assessment.problems
    if any(step.kind == "standard_errors" for step in steps) and not grading.is_alarm(
        verdict.trust.recommended_intervals
    ):
        remaining = [problem for problem in remaining if problem not in ALLOWED_FOR]
    failures = sum(assessment.judgements[problem].status == "fail" for problem in remaining)
    sizes = [grading.deciding_effect(f) for problem in remaining[:1] for f in assessment.causes(problem)[:1]]
    size = max(((effect.value or 0) / effect.warn_at for effect in sizes), default=0.0)
    fit = assessment.fit
    likelihood = fit.log_likelihood + log_jacobian(fit, response_column(fit))
    aic = fit.information_criteria(likelihood)[0] if math.isfinite(likelihood) else math.nan
    return _Trial(steps, fit.spec, verdict, remaining, failures, size, fit.n, len(fit.design.names) - fit.rank, aic)


def _remedy(trial: _Trial, original: _Trial) -> Remedy:
    repairs = [problem for problem in original.remaining if problem not in trial.remaining]
    lost, last = max(original.rows - trial.rows, 0), trial.steps[-1]
    titles = listing([TITLES[problem] for problem in repairs], 5)
    sentences = [sentence(", and ".join(step.action for step in trial.steps)) + "."]
    if trial.verdict.status == "not_assessed":
        sentences.append("The model then fits every row exactly.")
    elif not repairs:
        better = (
            f"That fits better (AIC falls by {original.aic - trial.aic:,.0f}), but"
            if trial.fits_better_than(original)
            else "Even so,"
        )
        sentences.append(f"{better} the alarm on {listing([TITLES[problem] for problem in trial.remaining], 5)} stays.")
    elif trial.remaining:
        left = listing([TITLES[problem] for problem in trial.remaining], 5)
        sentences.append(f"That ends the alarm on {titles}, but leaves one on {left}.")
    elif last.kind == "standard_errors":
        sentences.append(
            "The statuses describe the model and so an alarm stays, but the recommended intervals can be trusted."
        )
    else:
        sentences.append(f"That ends the alarm on {titles}, and no other is raised.")
    if lost:
        sentences.append(f"It loses {lost:,} of the {count(original.rows, 'row')}.")
    return Remedy(
        kind=last.kind if len(trial.steps) == 1 else "combined",
        summary=" ".join(sentences),
        model=trial.spec,
        verdict=trial.verdict,
        interpretation=" ".join([*dict.fromkeys(step.reading for step in trial.steps), CHOSEN_AFTER]),
        repairs=repairs,
        remaining=trial.remaining,
        rows_lost=lost,
    )
