"""Tries single steps, then builds on the best of them, within a fixed number of refits."""

from dataclasses import dataclass

from app.errors import RequestError
from app.prose import count, listing, sentence
from app.schemas.base import CheckName, Note
from app.schemas.checks import Verdict
from app.schemas.remedies import Remedies, Remedy
from app.schemas.requests import ModelSpec, Options
from app.services.diagnose import assess
from app.services.remedies.proposals import proposals
from app.services.remedies.step import Cost, Step
from app.tables.table import Table
from app.verdict import grading
from app.verdict.assessment import Assessment
from app.verdict.overall import verdict_on
from app.verdict.wording.common import TITLES

FIRST_STEPS, STEPS_BUILT_ON, SECOND_STEPS = 11, 2, 4
MOST_REMEDIES = 6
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

    @property
    def cost(self) -> int:
        return sum(step.cost for step in self.steps)

    @property
    def badness(self) -> tuple[int, int]:
        return len(self.remaining), self.failures


def remedies(table: Table, spec: ModelSpec, options: Options) -> Remedies:
    assessment = assess(table, spec, options)
    original = _trial(assessment, ())
    if not original.remaining:
        message = assessment.obstacle or "No problem that matters was found, so there is nothing to repair."
        return Remedies(verdict=original.verdict, remedies=[], notes=[Note(code="nothing_to_repair", message=message)])
    search, first_steps = _Search(table, options, original), proposals(assessment)
    del assessment
    search.extend(original, first_steps, FIRST_STEPS)
    if not any(not trial.remaining and trial.cost < Cost.STANDARD_ERRORS for trial in search.trials):
        unfinished = [trial for trial in search.trials if trial.remaining and trial.cost < Cost.STANDARD_ERRORS]
        for trial in sorted(unfinished, key=lambda t: (t.badness, t.size, t.cost))[:STEPS_BUILT_ON]:
            search.extend(trial, proposals(assess(table, trial.spec, options)), SECOND_STEPS)
    found = [_remedy(trial, original) for trial in search.best()]
    notes = [Note(code="search", message=f"Refitted and checked {count(len(search.trials), 'changed model')}.")]
    if not found or found[0].remaining:
        message = "No change that linecheck can make ends every problem. Each check's advice names other ways."
        notes.append(Note(code="no_full_remedy", message=message))
    return Remedies(verdict=original.verdict, remedies=found, notes=notes)


class _Search:
    def __init__(self, table: Table, options: Options, original: _Trial) -> None:
        self.table, self.options, self.original = table, options, original
        self.trials: list[_Trial] = []
        self._tried: list[ModelSpec] = []

    def extend(self, start: _Trial, steps: list[Step], most: int) -> None:
        for step in steps:
            spec = step.applied_to(start.spec)
            if spec in self._tried or not most:
                continue
            most -= 1
            self._tried.append(spec)
            try:
                assessment = assess(self.table, spec, self.options)
            except RequestError:
                continue  # Too few rows for it, or past a limit.
            if not assessment.obstacle:
                self.trials.append(_trial(assessment, (*start.steps, step)))

    def best(self) -> list[_Trial]:
        """Those that end a problem and are no worse overall. A second step must gain something over its first."""
        before, by_steps = (
            self.original,
            {trial.steps[0].action: trial for trial in self.trials if len(trial.steps) == 1},
        )
        useful = [
            trial
            for trial in self.trials
            if set(before.remaining) - set(trial.remaining)
            and (trial.badness <= before.badness or trial.steps[0].kind == "exclude_rows")
            and (len(trial.steps) == 1 or trial.badness < by_steps[trial.steps[0].action].badness)
        ]
        useful.sort(key=lambda t: (len(t.remaining), before.remaining[0] in t.remaining, t.failures, t.cost))
        checks = [
            trial for trial in useful[MOST_REMEDIES:] if trial.steps[0].kind in ("exclude_rows", "standard_errors")
        ]
        return useful[:MOST_REMEDIES] + checks


def _trial(assessment: Assessment, steps: tuple[Step, ...]) -> _Trial:
    verdict, remaining = verdict_on(assessment), assessment.problems
    if any(step.kind == "standard_errors" for step in steps) and not grading.is_alarm(
        verdict.trust.recommended_intervals
    ):
        remaining = [problem for problem in remaining if problem not in ALLOWED_FOR]
    failures = sum(assessment.judgements[problem].status == "fail" for problem in remaining)
    sizes = [grading.deciding_effect(f) for problem in remaining[:1] for f in assessment.causes(problem)[:1]]
    size = max(((effect.value or 0) / effect.warn_at for effect in sizes), default=0.0)
    return _Trial(steps, assessment.fit.spec, verdict, remaining, failures, size, assessment.fit.n)


def _remedy(trial: _Trial, original: _Trial) -> Remedy:
    repairs = [problem for problem in original.remaining if problem not in trial.remaining]
    lost, last = max(original.rows - trial.rows, 0), trial.steps[-1]
    titles = listing([TITLES[problem] for problem in repairs], 5)
    sentences = [sentence(", and ".join(step.action for step in trial.steps)) + "."]
    if last.kind == "standard_errors":
        sentences.append(f"The recommended intervals can then be trusted despite the alarm on {titles}, which stays.")
    elif trial.remaining:
        left = listing([TITLES[problem] for problem in trial.remaining], 5)
        sentences.append(f"That ends the alarm on {titles}, but leaves one on {left}.")
    else:
        sentences.append(f"That ends the alarm on {titles}, and no other is raised.")
    if lost:
        sentences.append(f"It loses {lost:,} of the {count(original.rows, 'row')}.")
    is_exclusion = any(step.kind == "exclude_rows" for step in trial.steps)
    return Remedy(
        kind=last.kind if len(trial.steps) == 1 or is_exclusion else "combined",
        summary=" ".join(sentences),
        model=trial.spec,
        verdict=trial.verdict,
        interpretation=" ".join([*dict.fromkeys(step.reading for step in trial.steps), CHOSEN_AFTER]),
        repairs=repairs,
        remaining=trial.remaining,
        rows_lost=lost,
    )
